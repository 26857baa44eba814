//! Errors of a decimal number.

/// Why a text is not a usable decimal number. Each variant has the text's `start`, escaped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NumberError {
    /// It is not of the form `-12.5e-3`.
    #[error("\"{start}\" is not a decimal number")]
    NotDecimal {
        /// How the text begins.
        start: String,
    },
    /// It has more digits than any view can use.
    #[error("\"{start}\" has more than {max} digits")]
    TooManyDigits {
        /// How the text begins.
        start: String,
        /// The most digits that a number may have.
        max: usize,
    },
    /// Its exponent is out of range.
    #[error("\"{start}\" has an exponent beyond ±{max}")]
    ExponentTooLarge {
        /// How the text begins.
        start: String,
        /// The greatest exponent that a number may have.
        max: i64,
    },
}
