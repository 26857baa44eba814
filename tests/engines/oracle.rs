//! The oracle itself, against pixels that another program iterated.

use crate::common::oracle::{Score, truths};
use hadal::unsupported::formats::parse_location;
use hadal::unsupported::view::{Frame, Size};

#[test]
fn no_point_is_forgiven_among_few() {
    let holds = |checked, off| Score { checked, off, worst_shift: 1.0 }.holds();
    assert_eq!(
        [(19, 1), (20, 1), (99, 2), (100, 2)].map(|(of, off)| holds(of, off)),
        [false, true, false, true]
    );
}

#[test]
#[ignore = "needs ../shared"]
fn shared_truth_files_agree_with_the_oracle() {
    for name in ["whole-set", "valley-rotated", "misiurewicz-1e1000"] {
        let read = |ending| std::fs::read(format!("../shared/locations/ladder/{name}.{ending}"));
        let location = parse_location(&read("toml").unwrap(), None).unwrap().location;
        let frame = Frame { view: location.view, size: Size::new(320, 180).unwrap() };
        let table = String::from_utf8(read("truth.tsv").unwrap()).unwrap();
        for row in table.lines().skip(1).step_by(20) {
            let cells: Vec<f64> = row.split('\t').map(|cell| cell.parse().unwrap()).collect();
            let site = frame.site(cells[0] as u32, cells[1] as u32);
            let truth = truths(&frame, &[site], location.iterations.unwrap())[0];
            if truth.count.is_finite() || cells[2].is_finite() {
                assert!((truth.count - cells[2]).abs() < 1e-4, "{name} {row}: {truth:?}");
                assert!(
                    (truth.distance() / cells[3] - 1.0).abs() < 1e-2,
                    "{name} {row}: {truth:?}"
                );
            }
        }
    }
}
