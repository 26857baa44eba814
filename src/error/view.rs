//! Errors of a centre, a zoom or a size.

/// An error of a centre, a zoom or a size.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ViewError {
    /// The zoom is zero or negative.
    #[error("zoom must be greater than 0")]
    ZoomNotPositive,
    /// The zoom is so low that the whole set would be less than a speck.
    #[error("zoom must be at least {min}")]
    ZoomTooLow { min: f64 },
    /// The zoom is deeper than a decimal's exponent can say.
    #[error("zoom must be at most 1e{max_exponent}")]
    ZoomTooDeep { max_exponent: i64 },
    /// A coordinate of the centre is far outside the set.
    #[error("the centre must be within {max} of the origin")]
    CentreTooFar { max: f64 },
    /// A part of a Julia set's c is far outside the Mandelbrot set.
    #[error("each part of a Julia set's c must be from -{max} to {max}")]
    JuliaTooFar { max: f64 },
    /// Text does not give the two parts of a Julia set's c.
    #[error("a Julia set's c is written RE,IM, as in -0.8,0.156")]
    MalformedJulia,
    /// Something was asked of a Julia set that only the Mandelbrot set has.
    #[error("{task} needs the Mandelbrot set, and this is a Julia set")]
    NeedsMandelbrot { task: &'static str },
    /// The rotation is infinite or NaN.
    #[error("rotation must be a finite number of degrees")]
    RotationNotFinite,
    /// The stretch's ratio is too far from 1, or its angle is not finite.
    #[error("the stretch must be from 1/{max} to {max}, at a finite angle")]
    StretchOutOfRange { max: f64 },
    /// A picture's width or height is zero or too large.
    #[error("each side must be from 1 to {max} pixels")]
    SideOutOfRange { max: u32 },
    /// Text does not give a width and a height.
    #[error("a size is written WIDTHxHEIGHT, as in 1920x1080")]
    MalformedSize,
}

impl ViewError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
