//! `hadal recolour`.

use super::colour_flags::ColourFlags;
use super::location::warn;
use super::watch::watch;
use crate::error::Result;
use crate::export::still::ExrRecolouring;
use crate::files::Role;
use crate::formats::{BitDepth, read_location};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hadal render ferns -o ferns.exr --size 7680x4320
  hadal recolour ferns.exr -o gilt.png --look gilt

An EXR holds one sample for each pixel, and no traced signals.")]
pub struct Args {
    /// An EXR with the counts, and the distances that the colouring needs
    file: PathBuf,
    /// The file to write: .png, .jpg, .tif or .exr
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    colours: ColourFlags,
    /// Bits in each channel of a PNG
    #[arg(long, value_enum, value_name = "BITS")]
    bit_depth: Option<BitDepth>,
    /// Replace the output if it exists
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    let Args { file: source, output, colours, bit_depth, force: overwrite } = args;
    let opened = read_location(&source, None)?;
    warn(&source, &opened.warnings);
    let location = colours.read(None)?.applied_to(opened.location);
    let inputs = colours.inputs().reads(Role::Location, Some(&source));
    let recolouring = ExrRecolouring { source, location, bit_depth, output, overwrite };
    watch(|control| recolouring.export(inputs, control))
}
