//! `hadal render`.

use super::batch::{Batch, is_folder_of_locations};
use super::engine_flags::EngineFlags;
use super::export_flags::{ExportFlags, PictureFlags};
use super::frame_flags::FrameFlags;
use super::location::{LOCATION_HELP, LocationArg, PlaceFlags};
use super::stats::Conclusion;
use super::streams::{check_takes_picture, copy_to_output, is_standard};
use super::verify::BudgetFlag;
use super::watch::watch;
use crate::error::{CommandError, Result, creation_error};
use crate::export::{FileKind, Report, Still};
use crate::formats::Location;
use crate::library::gallery;
use std::path::{Path, PathBuf};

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
  hadal render --re -0.743644786 --im 0.131825253 --zoom 1e6 -o - > spiral.png
  hadal render places/ crab ferns -o thumbnails/ --size 320x180

An export that was interrupted resumes when the same command is given again. In a folder, each
picture is named after its location, and only those that are missing are made."
)]
pub struct Args {
    #[arg(value_name = "LOCATION", help = format!("{LOCATION_HELP}. Several, or a folder of them, go to -o FOLDER/"))]
    locations: Vec<PathBuf>,
    #[command(flatten)]
    place: PlaceFlags,
    /// The file to write: .png, .jpg, .tif, .exr, or .npy for the smooth counts. Or FOLDER/, or -
    /// for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The ending that stands for the format in a folder or on standard output [default: png]
    #[arg(long, value_name = "ENDING", value_parser = parse_ending)]
    format: Option<String>,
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
    let output = &args.output;
    let is_named_as_folder = output.to_string_lossy().ends_with(std::path::is_separator)
        || output.is_dir() && !is_standard(output) && FileKind::of_path(output).is_err();
    let has_many =
        args.locations.len() > 1 || args.locations.iter().any(|it| is_folder_of_locations(it));
    if has_many && !is_named_as_folder && (is_standard(output) || FileKind::of_path(output).is_ok())
    {
        Err(CommandError::NeedsFolder.into())
    } else if has_many || is_named_as_folder {
        args.render_batch(&conclusion)
    } else if is_standard(output) {
        args.render_to_pipe(&conclusion.piped()?)
    } else if args.format.is_some() && FileKind::of_path(output)? != args.kind()? {
        Err(CommandError::FormatDiffers.into())
    } else {
        conclusion.of_still(&args.render_one(output, &conclusion)?)
    }
}

impl Args {
    fn render_one(&self, output: &Path, conclusion: &Conclusion<'_>) -> Result<Report> {
        let argument = self.argument(self.locations.first().map(PathBuf::as_path));
        let location = self.frame.changes.open_or(&argument, || Ok(gallery::default_location()))?;
        let still = self.still(location, output)?;
        still.check_with(conclusion.claim(self.frame.inputs(&argument)))?;
        self.picture.warn_of_unused(FileKind::of_path(output)?);
        let hardware = self.engine.hardware()?;
        watch(|control| still.export(&hardware, control))
    }

    /// The picture passes through a file, so that a reader gets all of it or nothing.
    fn render_to_pipe(&self, conclusion: &Conclusion<'_>) -> Result<()> {
        self.refuse_shard()?;
        check_takes_picture()?;
        let folder = tempfile::tempdir().map_err(creation_error(&std::env::temp_dir()))?;
        let file = folder.path().join("picture").with_added_extension(self.ending());
        let report = self.render_one(&file, conclusion)?;
        copy_to_output(&file)?;
        conclusion.of_still(&report)
    }

    fn render_batch(&self, conclusion: &Conclusion<'_>) -> Result<()> {
        if self.locations.is_empty() {
            return Err(CommandError::NothingToName.into());
        }
        self.refuse_shard()?;
        self.picture.warn_of_unused(self.kind()?);
        let changes = &self.frame.changes;
        let colours = changes.colours.read(None)?;
        let request = |source: &Path, output: &Path| {
            let location = self.argument(Some(source)).require()?;
            self.still(changes.limited(colours.applied_to(location)), output)
        };
        let batch = Batch::new(&self.locations, &self.output, self.ending())?;
        batch.render(request, changes.colours.inputs(), conclusion, &self.engine.hardware()?)
    }

    fn argument(&self, location: Option<&Path>) -> LocationArg {
        LocationArg { location: location.map(Into::into), place: self.place.clone() }
    }

    fn still(&self, location: Location, output: &Path) -> Result<Still> {
        let still = Still::new(location, self.frame.size(), output.into());
        Ok(Still {
            choices: self.engine.choices(),
            verify: self.verify.then(|| self.budget.or_default()),
            shard: self.export.shard,
            overwrite: self.export.force,
            checkpoints: !is_standard(&self.output),
            ..self.picture.applied_to(still, self.frame.size)?
        })
    }

    fn ending(&self) -> &str {
        self.format.as_deref().unwrap_or("png")
    }

    fn kind(&self) -> Result<FileKind> {
        FileKind::of_path(&Path::new("NAME").with_added_extension(self.ending()))
    }

    fn refuse_shard(&self) -> Result<()> {
        self.export.shard.map_or(Ok(()), |_| Err(CommandError::ShardNeedsFile.into()))
    }
}

fn parse_ending(text: &str) -> Result<String> {
    let ending = text.rsplit('.').next().unwrap_or_default();
    FileKind::of_path(format!("NAME.{ending}").as_ref()).map(|_| ending.into())
}
