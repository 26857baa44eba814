//! Errors of an engine that cannot do the job.

/// An error of an engine that cannot do the job.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// One of the engines that iterate in f32 limbs cannot resolve the view's pixels.
    #[error(
        "the {engine} engine's limit is a pixel pitch of {finest_pitch:.1e} \
         (zoom {deepest_zoom:.1e} at 1080 rows), and this view is deeper"
    )]
    TooDeepForFloats {
        /// The name of the engine that was asked for.
        engine: String,
        /// The finest pixel pitch that it resolves.
        finest_pitch: f64,
        /// The zoom that has that pitch at 1080 rows.
        deepest_zoom: f64,
        /// The name of the cheapest direct engine that would do.
        sufficient_engine: String,
    },
    /// The fixed-point engine has too few bits for the view's pixels.
    #[error(
        "the fixed engine's limit is a pixel pitch of 1e-{digits} ({bits} bits after the point), \
         and this view is deeper"
    )]
    TooDeepForFixedPoint {
        /// The decimal places of the finest pitch that it resolves.
        digits: u32,
        /// The most bits that it keeps after the point.
        bits: u32,
    },
    /// A point is too far out for the fixed-point engine's whole part.
    #[error("the fixed engine takes points within {max_distance} of the centre; zoom in")]
    TooWideForFixedPoint {
        /// How far from the centre a point may be.
        max_distance: f64,
    },
    /// One of Hadal's own shaders cannot be composed, which is a bug.
    #[error("the shader {name} is faulty: {reason}")]
    FaultyShader {
        /// The shader's main module.
        name: &'static str,
        /// What the compiler said.
        reason: String,
    },
}

impl EngineError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::FaultyShader { .. })
    }
}
