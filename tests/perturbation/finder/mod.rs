//! The minibrot finder, against plain iteration at a higher precision.

mod lowest;

use crate::{CPU, frame, location, renderer};
use hadal::unsupported::control::Control;
use hadal::unsupported::error::Error;
use hadal::unsupported::formats::Location;
use hadal::unsupported::numeric::{Complex, ComplexExp, FloatExp};
use hadal::unsupported::orbit::minibrot::{self, Minibrot, Search};
use hadal::unsupported::render::limit::after_morph;
use hadal::unsupported::view::{Centre, View};
use rug::Float;

fn find(view: &View, [right, up]: [f64; 2], radius: f64) -> Option<Minibrot> {
    let (offset, radius) = (view.offset(right, up), view.half_height() * radius);
    minibrot::find(view, offset, radius, 10_000_000, &Control::default()).unwrap()
}

/// The smooth counts of a small square picture, row by row.
fn counts(location: &Location, side: u32) -> Vec<f64> {
    let frame = frame(location.view.clone(), side, side);
    let renderer = renderer(&frame, location.iterations.unwrap(), CPU);
    let tile = renderer.render(&frame, &Control::default()).unwrap();
    tile.samples.iter().map(|sample| sample.smooth_count()).collect()
}

/// At twice the precision, a Newton step is tiny beside the size at this period and at no lower.
fn assert_is_nucleus(found: &Minibrot) {
    let precision = 2 * Centre::precision_for(found.size);
    let (re, im) = found.nucleus.to_floats(precision);
    let (mut x, mut y) = (re.clone(), im.clone());
    let (mut product, mut sum) = (ComplexExp::ONE, ComplexExp::ONE);
    for step in 1..=found.period {
        let z = ComplexExp::from_floats(&x, &y);
        let distance = (z / (product * sum)).norm() / found.size;
        assert_eq!(distance < FloatExp::from(1e-9), step == found.period, "at step {step}");
        if step < found.period {
            product = product * z * 2.0;
            sum = sum + ComplexExp::ONE / product;
            let twice: Float = x.clone() * &y * 2;
            (x, y) = (x.square() - y.square() + &re, twice + &im);
        }
    }
    let ratio = ((sum * product * product).norm() * found.size).to_f64();
    assert!((ratio - 1.0).abs() < 1e-6, "the size is off by {ratio}");
}

/// Where a user would point: at the busiest place that is well off the centre. A blank picture
/// fails.
fn point_of_interest(location: &Location) -> [f64; 2] {
    const SIDE: usize = 12;
    let along = |index: usize| (2 * index + 1) as f64 / SIDE as f64 - 1.0;
    let places = (0..SIDE * SIDE).map(|pixel| [along(pixel % SIDE), -along(pixel / SIDE)]);
    let mut pixels: Vec<_> = counts(location, SIDE as u32).into_iter().zip(places).collect();
    pixels.retain(|(count, [right, up])| count.is_finite() && right.hypot(*up) > 0.5);
    pixels.sort_by(|a, b| b.0.total_cmp(&a.0));
    assert!(pixels.len() > 100 && pixels[0].0 - pixels[100].0 > 1.0, "{pixels:?}");
    pixels[0].1
}

fn morph_five_times(mut location: Location) {
    let mut period = 0;
    let mut place = point_of_interest(&location);
    for _ in 0..5 {
        let view = &location.view;
        let found = find(view, place, 0.4).expect("a minibrot");
        assert_is_nucleus(&found);
        let offset = found.nucleus.offset_from(&view.centre, view.half_height());
        assert!((offset - view.offset(place[0], place[1])).norm() <= view.half_height() * 0.4);
        assert!(found.period > period);
        period = found.period;
        let deeper = found.view(view, 0.5);
        let limit = after_morph(location.iterations.unwrap(), period, 0.5);
        assert!(deeper.zoom.to_float_exp() > view.zoom.to_float_exp());
        location = Location { iterations: Some(limit), ..deeper.into() };
        place = point_of_interest(&location);
    }
}

#[test]
fn five_morphs_from_the_valley_at_1e29() {
    let re = "-0.7453106915583508015258474886847971528230812";
    let im = "0.1125531765846753943580094159705811912540581";
    let view = View::new(re, im, "1e29").unwrap();
    morph_five_times(Location { iterations: Some(40_000), ..view.into() });
}

#[test]
fn five_morphs_from_1e50() {
    morph_five_times(Location {
        iterations: Some(2000),
        ..View::new("0", "1", "1e50").unwrap().into()
    });
}

#[test]
fn a_deep_minibrot_is_found_from_far_above_and_framed() {
    let target = location("tests/fixtures/minibrot-1e254.toml").view;
    let above = target.with_zoom(FloatExp::from(1e200));
    let above = above.moved(above.offset(0.4, -0.3));
    let found = find(&above, [0.0; 2], 1.0).unwrap();
    assert_eq!(found.period, 2023);
    assert_is_nucleus(&found);
    let iterations = Some(after_morph(1000, found.period, 1.0));
    let picture = counts(&Location { iterations, ..found.view(&above, 1.0).into() }, 16);
    let inside = picture.iter().filter(|count| count.is_infinite()).count();
    assert!((8..32).contains(&inside), "{inside} of 256 pixels");
}

#[test]
fn any_number_of_threads_gives_the_same_nucleus_and_a_morph_only_its_digits() {
    let target = location("tests/fixtures/minibrot-1e533.toml").view;
    let above = target.with_zoom(FloatExp::new(1.0, 1400));
    let view = &above.moved(above.offset(0.4, -0.3));
    let search = |fraction: f64, threads: usize| {
        let (offset, radius) = (ComplexExp::ZERO, view.half_height());
        let search = Search { fraction, ..Search::new(view, offset, radius, 10_000) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| search.run(&Control::default())).unwrap().unwrap()
    };
    let whole = search(1.0, 1);
    assert_is_nucleus(&whole);
    for threads in [3, 16] {
        assert_eq!(search(1.0, threads).nucleus, whole.nucleus);
    }
    let morph = search(0.5, 16);
    let scale = morph.view(view, 0.5).half_height();
    assert!(morph.nucleus.offset_from(&whole.nucleus, whole.size).norm() < scale * 1e-12);
    assert!((morph.nucleus.re.places() as f64) < 15.0 - scale.log10());
}

#[test]
fn a_disc_that_grazes_a_component_from_inside_is_searched_to_the_end() {
    // The cardioid's nearest point is 1.0392 half-heights away.
    let view = View::new("0.08055865029487769", "0.5970182016211133", "164.8252").unwrap();
    assert_eq!(find(&view, [0.0; 2], 1.038), None);
    assert_is_nucleus(&find(&view, [0.0; 2], 1.04).unwrap());
}

/// Takes about a minute, nearly all of it in rug.
#[test]
#[ignore = "needs ../shared"]
fn the_five_deep_minibrots_are_confirmed_at_twice_the_precision() {
    for (name, period) in DEEP_PLACES {
        assert_finds(name, period);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn shared_quick_minibrots_are_confirmed_at_twice_the_precision() {
    for (name, period) in &DEEP_PLACES[..2] {
        assert_finds(name, *period);
    }
}

const DEEP_PLACES: [(&str, u64); 5] = [
    ("public/e533", 52_859),
    ("public/e1086", 179_301),
    ("public/e8000", 44_899),
    ("hard/wfs", 542_080),
    ("hard/view-13", 69_078),
];

fn assert_finds(name: &str, period: u64) {
    let view = location(&format!("../shared/locations/{name}.toml")).view;
    let found = find(&view, [0.0; 2], 1.0).unwrap();
    assert_eq!(found.period, period);
    assert!(
        found.nucleus.offset_from(&view.centre, view.half_height()).norm() <= view.half_height()
    );
    assert_is_nucleus(&found);
}

#[test]
fn the_shallow_components_are_exact() {
    for (re, zoom, nucleus, period) in
        [("-0.75", "1.4", "0", 1), ("-1.1", "8", "-1", 2), ("-1.76", "50", "-1.7548776662466", 3)]
    {
        let found = find(&View::new(re, "0", zoom).unwrap(), [0.0; 2], 1.0).unwrap();
        assert!(
            found.nucleus.re.as_str().starts_with(nucleus) && found.period == period,
            "{found:?}"
        );
    }
}

/// The number of nuclei in a disc whose period divides n is the winding of zₙ around its rim.
fn lowest_period_by_winding(centre: Complex, radius: f64) -> Option<u64> {
    let rim: Vec<_> =
        (0..=720).map(|k| centre + Complex::from_degrees(f64::from(k) / 2.0) * radius).collect();
    let mut orbit = rim.clone();
    for period in 1..200 {
        let turn = |pair: &[Complex]| {
            let ratio = pair[1] * pair[0].conjugate();
            ratio.im.atan2(ratio.re)
        };
        if orbit.iter().any(|z| z.norm() > 1e6) {
            return None;
        } else if orbit.windows(2).map(turn).sum::<f64>() > 3.0 {
            return Some(period);
        }
        orbit.iter_mut().zip(&rim).for_each(|(z, c)| *z = *z * *z + *c);
    }
    None
}

#[test]
fn the_period_is_the_lowest_in_the_disc() {
    let (mut compared, mut missed) = (0, Vec::new());
    for (re, im, zoom) in
        [(-0.1, 0.96, 100.0), (-1.25, 0.38, 300.0), (-0.75, 0.2, 100.0), (0.0, 1.0, 1e6)]
    {
        let view = View::new(&re.to_string(), &im.to_string(), &zoom.to_string()).unwrap();
        for cell in 0..49 {
            let place = [cell % 7, cell / 7].map(|index| f64::from(index - 3) * 0.3);
            let centre = Complex::new(re, im) + view.offset(place[0], place[1]).to_complex();
            if let Some(period) = lowest_period_by_winding(centre, 1.0 / zoom) {
                compared += 1;
                let found = find(&view, place, 0.5).map(|found| found.period);
                missed.extend((found != Some(period)).then_some((centre, period, found)));
            }
        }
    }
    assert!(compared > 80 && missed.is_empty(), "of {compared}: {missed:?}");
}

#[test]
fn nothing_is_found_outside_the_set_or_inside_a_component() {
    for (re, im, zoom) in [("1", "1", "10"), ("-0.1", "0.1", "1e30"), ("-2.01", "0", "1e400")] {
        assert_eq!(find(&View::new(re, im, zoom).unwrap(), [0.0; 2], 1.0), None);
    }
}

#[test]
fn an_endless_search_reports_and_can_be_cancelled() {
    let cusp = View::new("0.25", "0", "1e100").unwrap();
    let control = Control::default();
    std::thread::scope(|scope| {
        let search = scope.spawn(|| {
            minibrot::find(&cusp, ComplexExp::ZERO, cusp.half_height(), u64::MAX, &control)
        });
        while control.progress().fraction == 0.0 && !search.is_finished() {
            std::thread::yield_now();
        }
        control.cancel();
        assert!(matches!(search.join().unwrap(), Err(Error::Cancelled)));
    });
}

#[test]
fn the_search_in_the_tower_agrees_with_the_one_that_proves() {
    for (re, im, zoom) in [
        ("-1.40115519", "0.000000003", "2e9"),
        ("-1.40115518909205", "0", "1e8"),
        ("0.35699200673852539", "0.06914110052824461", "3e11"),
    ] {
        let view = View::new(re, im, zoom).unwrap();
        let control = Control::default();
        let proven = minibrot::find(&view, ComplexExp::ZERO, view.half_height(), 1 << 20, &control);
        assert!(control.take_notices().is_empty(), "{re}");
        let proven = proven.unwrap().unwrap();
        let found = minibrot::lowest_in_tower(&view.centre, view.half_height(), 1 << 20, &control);
        let found = found.unwrap().unwrap();
        assert_eq!(found.period, proven.period, "{re}");
        assert!(((found.size / proven.size).to_f64() - 1.0).abs() < 0.5, "{re}");
    }
}

/// The nuclei there have periods of 2ⁿ, and are 4.669 times nearer to the limit each.
#[test]
fn a_period_of_millions_is_found_and_not_called_proven() {
    let view = View::new("-1.4011551890920506005238267878938613", "0", "1e16").unwrap();
    let control = Control::default();
    let search = Search::new(&view, ComplexExp::ZERO, view.half_height(), 1 << 40);
    let root = search.locate(&control).unwrap().unwrap();
    assert_eq!(root.period, 1 << 24);
    assert!(control.take_notices()[0].contains("not proven"));
}
