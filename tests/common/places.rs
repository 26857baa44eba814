//! Locations that the explorer's and the library's tests share.

use hadal::unsupported::formats::Location;
use hadal::unsupported::view::View;

/// A per-user folder with settings, a history and tags, each in its first format.
pub const LATER_HOME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/home-2");
/// Past four f32 limbs, in seahorse valley.
pub const VALLEY: [&str; 2] = [
    "-0.7453106915583508015258474886847971528230812",
    "0.1125531765846753943580094159705811912540581",
];

pub fn at(re: &str, im: &str, zoom: &str) -> Location {
    View::new(re, im, zoom).unwrap().into()
}

/// A view with no symmetry, so that a flip or a turn shows.
pub fn lopsided() -> Location {
    at("-0.16", "1.035", "50")
}
