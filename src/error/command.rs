//! Errors of the command line. Only these may name flags.

/// An error of the command line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum CommandError {
    /// The value of `--budget` is no duration.
    #[error("a budget is a number of seconds above 0, such as 60")]
    BadBudget,
    /// `HADAL_CACHE_GIB` is no size.
    #[error("HADAL_CACHE_GIB must be a number of GiB, such as 4 or 0.5, not {text:?}")]
    BadCacheSize {
        /// What the variable holds.
        text: std::ffi::OsString,
    },
    /// The value of `--at` is not two numbers.
    #[error("write X,Y, as in 0.5,-0.25")]
    BadPlace,
    /// The first word is no command and no location, but resembles a command.
    #[error("{typed:?} is neither a command nor a location; did you mean `hadal {meant}`?")]
    Mistyped { typed: String, meant: String },
    /// Several pictures were to go to one file.
    #[error("several locations need a folder to go to, as in -o pictures/")]
    NeedsFolder,
    /// A picture was to go to a folder, with no LOCATION to take its name from.
    #[error("a picture in a folder is named after its LOCATION; give one, or name a file with -o")]
    NothingToName,
    /// A folder that was given as a LOCATION has no file that might be one.
    #[error("{} holds no location files", .0.display())]
    NoLocationsIn(std::path::PathBuf),
    /// `--format` and the output's ending disagree.
    #[error("--format differs from the ending of the output's name")]
    FormatDiffers,
    /// A shard has no file to be assembled into.
    #[error("--shard needs -o to name one file")]
    ShardNeedsFile,
    /// This flag asks for standard output, which a file goes to.
    #[error("{0} cannot share standard output with a file")]
    OutputTaken(&'static str),
    /// A picture's bytes would garble the terminal.
    #[error("standard output is a terminal; send the picture to a file or a program")]
    PictureToTerminal,
    /// Some pictures of a batch failed, and each has been reported.
    #[error("{failed} of {total} failed")]
    SomeFailed { failed: usize, total: usize, is_bad_input: bool },
    /// The system does not say where the user's folders are.
    #[error("cannot find your home folder: set HADAL_HOME to any folder")]
    NoHome,
    /// The search ended without a minibrot.
    #[error(
        "there is no minibrot there up to period {max_period}, where the search stops; try nearer the set's edge, or give the location a higher iteration limit"
    )]
    NoMinibrot {
        /// Where the search stopped.
        max_period: u64,
    },
    /// The picture failed its check.
    #[error("the picture disagrees with direct iteration")]
    Disagrees,
    /// The check proves nothing, since too much of the picture reached the limit.
    #[error("too much of the picture is undecided; try {}", match higher_limit {
        Some(limit) => format!("--iterations {limit}"),
        None => "a wider view".to_owned(),
    })]
    UndecidedUnverified {
        /// A limit to try, unless the highest has been.
        higher_limit: Option<u64>,
    },
    /// The check ran out of time.
    #[error("too few pixels were checked; allow more seconds with --budget")]
    CheckOutOfTime,
    /// The picture has too few pixels to check.
    #[error("too few pixels could be checked; try a larger --size")]
    TooFewToCheck,
}

impl CommandError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        match *self {
            Self::SomeFailed { is_bad_input, .. } => is_bad_input,
            Self::NoHome
            | Self::NoMinibrot { .. }
            | Self::Disagrees
            | Self::UndecidedUnverified { .. }
            | Self::CheckOutOfTime
            | Self::TooFewToCheck => false,
            _ => true,
        }
    }
}
