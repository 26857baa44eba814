//! The built-in locations.

use crate::counts;
use hadal::unsupported::library::gallery::{self, GALLERY};

#[test]
fn the_gallery_runs_from_shallow_to_beyond_1e1000() {
    let depths: Vec<_> =
        GALLERY.iter().map(|each| each.location().view.zoom.to_float_exp().log10()).collect();
    assert!(depths.is_sorted() && depths[0] < 1.0 && depths[depths.len() - 1] > 1000.0);
    assert!(gallery::default_location().view.zoom.to_float_exp().log10() > 100.0);
}

#[test]
fn each_has_a_picture_within_its_iteration_limit() {
    for built_in in GALLERY {
        assert_eq!(gallery::find(&built_in.name.to_uppercase()), Some(built_in));
        let picture = counts(&built_in.location(), 8);
        let escaped: Vec<_> = picture.iter().filter(|count| count.is_finite()).collect();
        let is_varied = escaped.iter().any(|count| (*count - escaped[0]).abs() > 1.0);
        assert!(escaped.len() > 40 && is_varied, "{}", built_in.name);
    }
}
