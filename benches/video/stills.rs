//! Compares a video's frames with stills of the same views, and measures its flashing.

use hadal::unsupported::colour::Colouring;
use hadal::unsupported::control::Control;
use hadal::unsupported::error::Result;
use hadal::unsupported::export::video::{Flashes, FrameRenderer, StripCache};
use hadal::unsupported::export::{Channels, Still, Video};
use hadal::unsupported::formats::{Location, Samples};
use hadal::unsupported::render::{Hardware, Job};
use image::{RgbImage, imageops};
use std::path::Path;
use std::sync::Arc;

/// So many frames of each video are compared, and so many of those are shown.
const COMPARED: u32 = 30;
const SHOWN: u32 = 15;
const STILL_SAMPLES: Samples = Samples::Fixed(9);
/// A frame is near its still within this many 8-bit levels, as a root mean square.
const NEAR: f64 = 30.0;
/// The looks share up to this much of their strips.
const CACHE_BYTES: u64 = 1 << 30;

pub fn compare(
    mut video: Video,
    looks: &[String],
    sheet: Option<&Path>,
    hardware: &Hardware,
) -> Result<()> {
    let control = &Control::default();
    let (size, frames) = (video.size, video.frames());
    let compared = Vec::from_iter((0..COMPARED).map(|at| (2 * at + 1) * frames / (2 * COMPARED)));
    let mut picture = RgbImage::new(SHOWN * size.width, looks.len() as u32 * (2 * size.height + 4));
    video.output = "unwritten.png".into();
    let job = Job::new(hardware, video.choices);
    let mut earlier = None::<FrameRenderer>;
    let mut cache = Arc::<StripCache>::default();
    println!("look        near  median  worst   step  swings");
    for (row, name) in (0..).zip(looks) {
        video.location.colouring = Some(Colouring::look(name)?);
        let renderer = FrameRenderer::draft(&video, earlier.as_ref(), &job, control)?
            .with_colour_plan(control)?;
        if earlier.is_none_or(|earlier| !Arc::ptr_eq(&earlier.sampler, &renderer.sampler)) {
            cache = StripCache::new(CACHE_BYTES).into();
        }
        let mut flashes = Flashes::default();
        let mut kept = Vec::new();
        job.run(control, |attempt| {
            renderer.compositor(attempt)?.with_cache(cache.clone()).render(
                0..frames,
                &mut |frame| {
                    flashes.add(frame.index, frame.measurements.luma, video.fps);
                    kept.extend(compared.contains(&frame.index).then_some(frame));
                    Ok(())
                },
            )
        })?;
        let mut distances = Vec::new();
        for (number, frame) in (0..).zip(kept) {
            let own = frame.location.expect("pictures have their location");
            let location = Location { colouring: video.location.colouring.clone(), ..own };
            let still = Still {
                samples: STILL_SAMPLES,
                choices: video.choices,
                ..Still::in_memory(location, size)
            };
            let still = still.render(Channels::COLOUR, hardware, control)?.rgb;
            let squares =
                still.iter().zip(&frame.bytes).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2));
            distances.push((squares.sum::<f64>() / still.len() as f64).sqrt());
            for (half, bytes) in (0..).zip([frame.bytes, still]) {
                let tile = RgbImage::from_raw(size.width, size.height, bytes).expect("it is whole");
                let x = number * SHOWN / COMPARED * size.width;
                let y = row * (2 * size.height + 4) + half * size.height;
                imageops::replace(&mut picture, &tile, x.into(), y.into());
            }
        }
        distances.sort_by(f64::total_cmp);
        let near = 100 * distances.partition_point(|it| *it <= NEAR) / distances.len();
        let (median, worst) = (distances[distances.len() / 2], distances[distances.len() - 1]);
        let Flashes { largest_step, most_swings, .. } = flashes;
        println!("{name:11} {near:3}% {median:7.1} {worst:6.1} {largest_step:6.1} {most_swings:7}");
        earlier = Some(renderer);
    }
    sheet.iter().for_each(|path| picture.save(path).expect("the sheet can be written"));
    Ok(())
}
