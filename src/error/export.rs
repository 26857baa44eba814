//! Errors of exporting a picture, and of the parts and shards that videos have too.

use std::path::PathBuf;

/// An error of exporting a picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum ExportError {
    /// The output's name gives no format.
    #[error("{} must end in .png, .jpg, .tif, .exr or .npy", path.display())]
    UnknownFormat { path: PathBuf },
    /// A side of the picture is longer than a JPEG can have.
    #[error("a JPEG holds at most {max} pixels a side; write a .png or a .tif")]
    TooLargeForJpeg { max: u32 },
    /// An EXR cannot be read, for this reason.
    #[error("cannot read {} as an EXR of scan lines: {reason}", path.display())]
    UnreadableExr { path: PathBuf, reason: String },
    /// An EXR lacks something that the colouring reads.
    #[error("{} has no {signal}, which this colouring needs", path.display())]
    MissingSignal { path: PathBuf, signal: &'static str },
    /// The number of samples in a pixel is out of range.
    #[error("samples must be from 1 to {max}, or auto")]
    Samples { max: u32 },
    /// The bit depth is neither of those that are written.
    #[error("the bit depth must be 8 or 16")]
    BitDepth,
    /// The picture would take too many samples.
    #[error("pixels times samples must be at most {max:e}")]
    TooManyPoints { max: u64 },
    /// The iteration limit is out of range.
    #[error("iterations must be from 1 to {max:e}")]
    Iterations { max: u64 },
    /// The crop is empty, or reaches outside the frame.
    #[error("the crop must be at least 1x1, and lie within the frame of {width}x{height}")]
    CropOutsideFrame { width: u32, height: u32 },
    /// The text is not a crop.
    #[error("a crop is written X,Y,W,H in pixels, as in 0,0,640,360")]
    MalformedCrop,
    /// The resolution in print is out of range.
    #[error("the dpi must be from {min} to {max}")]
    Dpi { min: f64, max: f64 },
    /// The text is not a size on paper.
    #[error(
        "a print size is written WIDTHxHEIGHT and cm, mm or in, or as a paper: 60x40cm, A3, letter-portrait"
    )]
    MalformedPrintSize,
    /// The text or the numbers are not a shard's.
    #[error("a shard is written I/N, with I from 1 to N and N up to {max_count}")]
    MalformedShard { max_count: u32 },
    /// Another process holds the output's folder of parts.
    #[error("another process is writing {}", path.display())]
    Busy { path: PathBuf },
    /// There is nothing to assemble.
    #[error("there are no shards in {}", folder.display())]
    NoShards { folder: PathBuf },
    /// The folder of parts holds work that this job can neither use nor discard.
    #[error(
        "{} holds the work of a different command; remove it to start afresh",
        folder.display()
    )]
    OtherJob { folder: PathBuf },
    /// The description of the job in a folder of parts cannot be used.
    #[error(
        "{} holds a job that is damaged or from another release; remove it to start afresh",
        folder.display()
    )]
    DamagedJob { folder: PathBuf },
    /// Some of `count` shards must be run again. `faults` is sorted, and gives their numbers.
    #[error("{}render each again, then assemble", list_faults(faults, *count))]
    IncompleteShards { faults: Vec<(ShardFault, u32)>, count: u32 },
    /// A part passed its checksum, and still makes no sense.
    #[error("a stored part does not fit this picture")]
    MalformedPart,
    /// The library for the file's format refused the picture.
    #[error("cannot encode the {format}: {reason}")]
    Encoding { format: &'static str, reason: String },
    /// The output was written, but the automatic limit left too much of it undecided.
    #[error(
        "the output was written, but the automatic iteration limit left over {:.0}% of it undecided",
        100.0 * max_share
    )]
    Undecided { max_share: f64 },
}

/// Why a shard's work cannot be assembled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum ShardFault {
    /// A part is not there.
    #[error("missing or unfinished")]
    Missing,
    /// A numbered picture is not as the shard wrote it.
    #[error("frames are missing or damaged")]
    BadFrames,
    /// A part fails its checksum.
    #[error("damaged or from another job")]
    Damaged,
    /// The shard was asked for a verdict, and stopped before it had one.
    #[error("not verified yet")]
    Unverified,
}

impl ExportError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::MalformedPart | Self::Encoding { .. } | Self::Undecided { .. })
    }
}

fn list_faults(faults: &[(ShardFault, u32)], count: u32) -> String {
    let describe = |alike: &[(ShardFault, u32)]| {
        let names: Vec<_> = alike.iter().map(|(_, number)| format!("{number}/{count}")).collect();
        format!("{}: shard {}; ", alike[0].0, names.join(", "))
    };
    faults.chunk_by(|one, other| one.0 == other.0).map(describe).collect()
}
