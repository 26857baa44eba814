//! Times the frames of zoom videos, from the request to their bytes in memory, with no encoder.

mod stills;

use clap::Parser;
use hadal::unsupported::cli::engine_flags::EngineFlags;
use hadal::unsupported::cli::location::LocationArg;
use hadal::unsupported::cli::stats::peak_memory_kib;
use hadal::unsupported::colour::{Colouring, looks};
use hadal::unsupported::control::Control;
use hadal::unsupported::error::Result;
use hadal::unsupported::export::Video;
use hadal::unsupported::export::video::{Dive, Flashes, FrameRenderer, VideoFrame};
use hadal::unsupported::formats::Location;
use hadal::unsupported::library::gallery::{GALLERY, default_location};
use hadal::unsupported::numeric::{Decimal, FloatExp};
use hadal::unsupported::render::{DeviceChoice, Hardware, Job};
use hadal::unsupported::view::Size;
use std::path::PathBuf;
use std::time::Instant;

const FULL_HD: Size = Size { width: 1920, height: 1080 };
const HD: Size = Size { width: 1280, height: 720 };
const TINY: Size = Size { width: 128, height: 72 };
const SMALL: Size = Size { width: 320, height: 180 };
const DEEP_DOUBLINGS: i64 = 40;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Case {
    /// 60 s at 60 fps and 1920×1080, to 1e50
    Dive,
    /// The last 40 doublings of a dive past 1e1000, at the usual pace, 60 fps and 1920×1080
    Deep,
    /// The dive as the studio plays it on a GPU: 1280×720 in RGB, with one sample
    Preview,
    /// 60 s at 15 fps and 320×180, to 1e50, on the CPU
    Cpu,
    /// The usual pace at 60 fps and 128×72, once in each look, for how near the frames are to
    /// stills and how their brightness changes
    Stills,
}

#[derive(Parser)]
struct Args {
    #[arg(long, value_enum, default_value = "cpu")]
    case: Case,
    #[command(flatten)]
    location: LocationArg,
    /// Built-in looks, a video for each [default: the location's, or all for stills]
    #[arg(long, value_delimiter = ',')]
    look: Vec<String>,
    #[arg(long, value_name = "FOLDER")]
    strips: Option<PathBuf>,
    /// For stills: film only so many of the last doublings
    #[arg(long, value_name = "N")]
    doublings: Option<i64>,
    /// For stills: a picture of each look's frames above their stills
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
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
        video.strips = self.strips.clone();
        video.seconds = matches!(self.case, Case::Dive | Case::Preview | Case::Cpu).then_some(60.0);
        let doublings = self.doublings.or((self.case == Case::Deep).then_some(DEEP_DOUBLINGS));
        let first =
            doublings.map(|it| video.location.view.zoom.to_float_exp() * FloatExp::new(1.0, -it));
        video.direction.from = first.filter(|it| *it > FloatExp::ONE).map(Decimal::from_float_exp);
        match self.case {
            Case::Dive | Case::Deep => {}
            Case::Preview => {
                (video.size, video.samples, video.output) = (HD, 1, "unwritten.png".into())
            }
            Case::Cpu => {
                (video.size, video.fps, video.choices.device) = (SMALL, 15.0, DeviceChoice::Cpu)
            }
            Case::Stills => video.size = TINY,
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
}

fn main() -> Result<()> {
    let mut args = Args::parse();
    if args.case == Case::Stills && args.look.is_empty() {
        args.look = looks::names().map(str::to_owned).collect();
    }
    let mut video = args.video()?;
    let mut hardware = args.engine.hardware()?;
    hardware.cache = None;
    if args.case == Case::Stills {
        return stills::compare(video, &args.look, args.sheet.as_deref(), &hardware);
    }
    if args.look.is_empty() {
        return measure(&video, &hardware);
    }
    args.look.iter().try_for_each(|name| {
        println!("look        {name}");
        video.location.colouring = Some(Colouring::look(name)?);
        measure(&video, &hardware)
    })
}

fn measure(request: &Video, hardware: &Hardware) -> Result<()> {
    let control = Control::default();
    let mut flashes = Flashes::default();
    let count = f64::from(request.frames());
    let mut early_memory = None;

    let began = Instant::now();
    let job = Job::new(hardware, request.choices);
    let video = FrameRenderer::new(request, None, &job, &control)?;
    let ready = began.elapsed().as_secs_f64();
    let mut discard = |frame: VideoFrame| {
        if frame.index == request.frames() / 4 {
            early_memory = peak_memory_kib();
        }
        flashes.add(frame.index, frame.measurements.luma, request.fps);
        std::hint::black_box(frame.bytes);
        Ok(())
    };
    job.run(&control, |attempt| {
        let mut compositor = video.compositor(attempt)?;
        compositor.render(0..request.frames(), &mut discard)?;
        compositor.complete_folder(None)
    })?;
    let total = began.elapsed().as_secs_f64();

    let plan = video.sampler.deepest.plan();
    let totals = job.totals();
    let doublings = Dive::doublings(&request.end(), &request.direction);
    let sampling = totals.pixels;
    let composing = totals.output;
    let device = plan.adapter.clone().unwrap_or(format!("{} cores", rayon::current_num_threads()));
    println!("{count} frames of {}, {doublings:.0} doublings, on {device}", request.size);
    println!(
        "total       {total:.2} s, {:.2} times as fast as it plays",
        count / request.fps / total
    );
    println!("start       {ready:.2} s, with the reference orbit and the survey");
    println!("strips      {sampling:.2?} for {}", video.sampler.strips_rendered());
    println!("checked     {} samples, in {:.2?}", totals.cross_checked, totals.cross_check);
    println!("frames      {composing:.2?}");
    let Flashes { largest_step, most_swings, .. } = flashes;
    println!("luma        {largest_step:.2} levels in a frame, {most_swings} swings in a second");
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
