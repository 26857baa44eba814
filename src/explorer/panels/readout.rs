//! The readout's words, for the end of the status line.

use crate::engine::Status;
use crate::explorer::readout::Reading;
use crate::explorer::wording::{count, magnitude};
use crate::numeric::FloatExp;

/// Each part's text and its tooltip, in the order in which they are shown.
pub fn parts(reading: &Reading) -> [(String, &'static str); 3] {
    let [re, im] = &reading.coordinates;
    let point = match im.strip_prefix('−') {
        Some(im) => format!("{re} − {im} i"),
        None => format!("{re} + {im} i"),
    };
    let sample = reading.sample;
    let escape = if sample.is(Status::Escaped) {
        let distance = match reading.distance {
            ..0.001 => "on the edge".into(),
            pixels => format!("{} px away", magnitude(FloatExp::from(pixels))),
        };
        let tenths = (10.0 * sample.smooth_count().max(0.0)).round() as u64;
        format!("count {}.{}, {distance}", count(tenths / 10), tenths % 10)
    } else if sample.is(Status::Interior) {
        "inside the set".into()
    } else {
        "undecided".into()
    };
    let minibrot = reading.minibrot.as_ref().map_or("no minibrot near".into(), |located| {
        format!("period {}, size {}", count(located.root.period), magnitude(located.root.size))
    });
    [
        (point, "The point under the cursor, down to the digits that tell pixels apart"),
        (escape, "Its smooth count, and its estimated distance from the set"),
        (minibrot, "The minibrot of lowest period near the cursor, which the ring marks"),
    ]
}
