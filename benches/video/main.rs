//! Times the frames of zoom videos, from the request to their bytes in memory, with no encoder.

use clap::Parser;
use hadal::unsupported::cli::engine_flags::EngineFlags;
use hadal::unsupported::cli::location::LocationArg;
use hadal::unsupported::cli::stats::peak_memory_kib;
use hadal::unsupported::control::Control;
use hadal::unsupported::error::Result;
use hadal::unsupported::export::Video;
use hadal::unsupported::export::video::{Dive, FrameRenderer, VideoFrame};
use hadal::unsupported::formats::Location;
use hadal::unsupported::library::gallery::{GALLERY, default_location};
use hadal::unsupported::render::{DeviceChoice, Scheduler};
use hadal::unsupported::view::Size;
use std::time::Instant;

const FULL_HD: Size = Size { width: 1920, height: 1080 };
const SMALL: Size = Size { width: 320, height: 180 };
const DEEP_DOUBLINGS: f64 = 40.0;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Case {
    /// 60 s at 60 fps and 1920×1080, to 1e50
    Dive,
    /// The last 40 doublings of a dive past 1e1000, at the usual pace, 60 fps and 1920×1080
    Deep,
    /// 60 s at 15 fps and 320×180, to 1e50, on the CPU
    Cpu,
}

#[derive(Parser)]
struct Args {
    #[arg(long, value_enum, default_value = "cpu")]
    case: Case,
    #[command(flatten)]
    location: LocationArg,
    #[command(flatten)]
    engine: EngineFlags,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

impl Args {
    fn video(&self) -> Result<Video> {
        let location = self.location.open()?.map_or_else(|| self.built_in(), Ok)?;
        let mut video = Video::new(location, FULL_HD, "unwritten.mp4".into());
        video.choices = self.engine.choices();
        video.seconds = (self.case != Case::Deep).then_some(60.0);
        if self.case == Case::Cpu {
            (video.size, video.fps, video.choices.device) = (SMALL, 15.0, DeviceChoice::Cpu);
        }
        Ok(video)
    }

    fn built_in(&self) -> Result<Location> {
        let mut location = GALLERY.last().expect("the gallery has places").location();
        if self.case != Case::Deep {
            location = default_location();
            location.view.zoom = "1e50".parse()?;
        }
        Ok(location)
    }

    fn first_frame(&self, dive: &Dive) -> u32 {
        let behind = |index: &u32| (1.0 - dive.progress(*index)) * dive.doublings();
        let first = (0..dive.frames()).find(|index| behind(index) <= DEEP_DOUBLINGS);
        first.filter(|_| self.case == Case::Deep).unwrap_or(0)
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (settings, mut hardware, control) =
        (args.video()?.settings()?, args.engine.hardware()?, Control::default());
    hardware.cache = None;
    let dive = settings.dive();
    let frames = args.first_frame(&dive)..settings.frames;
    let (count, mut early_memory) = (frames.len() as f64, None);

    let began = Instant::now();
    let scheduler = Scheduler::new(&hardware, settings.choices);
    let video = FrameRenderer::new(&settings, None, &scheduler, &control)?;
    let ready = began.elapsed().as_secs_f64();
    let mut discard = |frame: VideoFrame| {
        if frame.index == frames.start + frames.len() as u32 / 4 {
            early_memory = peak_memory_kib();
        }
        std::hint::black_box(frame.picture);
        Ok(())
    };
    scheduler
        .run(&control, |attempt| video.compositor(attempt)?.render(frames.clone(), &mut discard))?;
    let total = began.elapsed().as_secs_f64();

    let (plan, totals) = (video.as_ref().plan(), scheduler.totals());
    let doublings = dive.doublings() * (1.0 - dive.progress(frames.start));
    let (sampling, composing) = (totals.pixels, totals.output);
    let device = plan.adapter.clone().unwrap_or(format!("{} cores", rayon::current_num_threads()));
    println!("{count} frames of {}, {doublings:.0} doublings, on {device}", settings.end.size);
    println!(
        "total       {total:.2} s, {:.2} times as fast as it plays",
        count / settings.fps / total
    );
    println!("start       {ready:.2} s, with the reference orbit");
    println!("keyframes   {sampling:.2?} for {:?}", video.keyframes_sampled);
    println!("checked     {} samples, in {:.2?}", totals.cross_checked, totals.cross_check);
    println!("frames      {composing:.2?}");
    let filming = total - ready;
    println!("a second    {:.1} frames, {:.2} doublings", count / filming, doublings / filming);
    if let Some((early, last)) = early_memory.zip(peak_memory_kib()) {
        println!(
            "peak memory {} MiB after a quarter, {} MiB at the end",
            early / 1024,
            last / 1024
        );
    }
    control.take_notices().iter().for_each(|notice| println!("notice      {notice}"));
    Ok(())
}
