//! `hadal render`.

use super::engine_flags::EngineFlags;
use super::export_flags::{ExportFlags, PictureFlags};
use super::frame_flags::FrameFlags;
use super::location::LocationArg;
use super::verify::BudgetFlag;
use super::watch::watch;
use crate::api::Control;
use crate::error::Result;
use crate::export::{FileKind, Still};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    mut_arg("budget", |budget| budget.requires("verify")),
    after_help = "\
Examples:
  hadal render -o deep.png
  hadal render ferns -o poster.png --size 7680x4320 --samples 4 --palette ember
  hadal render crab -o detail.png --size 7680x4320 --crop 3000,2000,640,360 --verify
  hadal render poster.png -o counts.npy --size 640x360

An export that was interrupted resumes when the same command is given again."
)]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    /// The file to write: .png, .exr, or .npy for the smooth counts
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    frame: FrameFlags,
    #[command(flatten)]
    picture: PictureFlags,
    /// Check a spread of the picture's own samples by direct iteration, and record the verdict
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    budget: BudgetFlag,
    #[command(flatten)]
    export: ExportFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn run(args: Args) -> Result<()> {
    let conclusion = args.export.stats.begin(args.export.force);
    let location = args.frame.open_or_default(&args.location)?;
    let request = args.engine.request(location, args.frame.size());
    let mut request = request.with_overwriting(args.export.force).with_checkpoints();
    // The library's interface has no words for these.
    request.still = Still {
        verify: args.verify.then(|| args.budget.or_default()),
        shard: args.export.shard,
        output: args.output.clone(),
        ..args.picture.applied_to(request.still, args.frame.size)?
    };
    request.still.check_with(conclusion.claim(args.frame.inputs(&args.location)))?;
    args.picture.warn_of_unused(FileKind::of_path(&args.output)?);
    let context = args.engine.context()?;
    let report =
        watch(|control| context.export(&request, &args.output, &Control(control.clone())))?;
    conclusion.of_still(&report.0)
}
