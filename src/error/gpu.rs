//! Faults of the graphics adapter.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GpuError {
    #[error("no graphics adapter was found")]
    NoAdapter,
    #[error("cannot open {adapter} ({reason})")]
    CannotOpen { adapter: String, reason: String },
    #[error("the graphics adapter cannot draw to this display")]
    CannotPresent,
    #[error("the graphics device was lost ({0})")]
    Lost(String),
    #[error("the graphics adapter is out of memory, which other programs may hold")]
    OutOfMemory,
    #[error("the graphics adapter refused the work ({0})")]
    Refused(String),
    #[error("the orbit is too long for the graphics adapter")]
    OrbitTooLong,
    #[error("the graphics adapter has no f64")]
    NoF64,
    #[error("the graphics adapter fails the floating-point self-test")]
    FailsSelfTest,
    #[error("this graphics adapter and driver have given wrong samples before")]
    Distrusted,
    #[error("the graphics adapter left {missing} of {of} samples uncomputed")]
    Uncomputed { missing: usize, of: usize },
    #[error("the graphics adapter disagrees with the CPU on {wrong} of {of} samples")]
    WrongSamples { wrong: usize, of: usize },
    #[error("the graphics adapter disagrees with the CPU on {wrong} of {of} colours")]
    WrongColours { wrong: usize, of: usize },
    #[error("the graphics adapter disagrees with the CPU on a step of the orbit")]
    WrongOrbit,
}

impl GpuError {
    /// Whether the adapter claimed success for a wrong result, so that none of its work is safe.
    pub fn is_wrong_result(&self) -> bool {
        matches!(
            self,
            Self::Uncomputed { .. } | Self::WrongSamples { .. } | Self::WrongColours { .. }
        )
    }
}
