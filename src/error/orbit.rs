//! Errors of a reference orbit or a search for a minibrot.

/// An error of a reference orbit or a search for a minibrot.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OrbitError {
    /// The reference orbit would take more memory than any orbit may.
    #[error(
        "the reference orbit needs more memory than the {} allowed{}; set an iteration limit \
         below {iteration}",
        gigabytes(*max_bytes as f64),
        whole_orbit(*whole)
    )]
    TooLong {
        /// The most that an orbit may take.
        max_bytes: u64,
        /// The iteration limit, if there is one, and the bytes that the orbit may need for it.
        whole: Option<(u64, f64)>,
        /// The iteration at which the orbit no longer fits.
        iteration: u64,
    },
    /// The system refused more memory for the reference orbit.
    #[error(
        "memory ran out for the reference orbit, which needs over {}; set an iteration limit \
         below {iteration}",
        gigabytes(*bytes as f64)
    )]
    OutOfMemory {
        /// What the orbit needed so far.
        bytes: u64,
        /// The iteration that it had reached.
        iteration: u64,
    },
    /// The orbit that a search follows no longer fits in memory.
    #[error("a search beyond period {period} does not fit in memory")]
    SearchTooLong {
        /// The period that the search had reached.
        period: u64,
    },
    /// A minibrot was located, but refining its nucleus did not converge.
    #[error("the minibrot's nucleus could not be refined; try from a little deeper")]
    NucleusDiverged,
}

impl OrbitError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        false
    }
}

fn gigabytes(bytes: f64) -> String {
    format!("{:.1} GB", bytes / 1e9)
}

fn whole_orbit(whole: Option<(u64, f64)>) -> String {
    let words = |(limit, bytes)| format!(", and up to {} for {limit} iterations", gigabytes(bytes));
    whole.map(words).unwrap_or_default()
}
