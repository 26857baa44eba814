//! Takes the counts and distances of a frame as arrays, and has them checked.

use hadal::{Context, Control, Location, Request};
use std::time::Duration;

fn main() -> Result<(), hadal::Error> {
    let location = Location::new("-0.7453106915583508", "0.1125531765846754", "1e9")?;
    let request = Request::new(&location, 640, 360).with_counts().with_distances();
    let context = Context::new();
    let control = Control::new();

    let image = context.render(&request, &control)?;
    let lowest = image.counts().iter().copied().fold(f64::INFINITY, f64::min);
    let near = image.distances().iter().filter(|&&distance| distance < 1.0).count();
    println!("The lowest count is {lowest:.3}, and {near} pixels lie within a pixel of the set.");
    println!("{}", context.verify(&request, Duration::from_secs(5), &control)?);
    Ok(())
}
