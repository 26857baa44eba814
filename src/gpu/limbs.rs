//! Arithmetic on sums of f32 limbs, in the ways that keep a driver from simplifying it away.

use super::shader::Shader;
use rug::Float;

/// The bits of 1.0 and of 0, which a compiler cannot know because they come in a buffer.
pub const OPAQUE: [u32; 2] = [1f32.to_bits(), 0];

/// How a rounded value is hidden from the driver's algebra.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// A sum is a fused multiply-add by an unseen 1, which costs nothing.
    Fma,
    /// Each result's bits are XORed with an unseen 0.
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    pub guard: Guard,
    /// Whether exact products come from `fma` rather than from splitting the factors.
    pub fused: bool,
}

impl Variant {
    /// The fastest comes first.
    pub const CANDIDATES: [Self; 3] = [
        Self { guard: Guard::Fma, fused: true },
        Self { guard: Guard::Xor, fused: true },
        Self { guard: Guard::Xor, fused: false },
    ];

    /// Gives `shader` this variant of `limbs/exact`. Its module `uniforms` must have
    /// `opaque() -> vec2<u32>`, which reads [`OPAQUE`] from a buffer; the tile runner's does.
    pub fn apply(self, shader: Shader) -> Shader {
        let lines = Shader::file("limbs/exact").split_inclusive('\n');
        let code: String = lines.filter(|line| !line.starts_with("//")).collect();
        let mut source = String::new();
        let mut rest = code.as_str();
        while let Some((before, call)) = rest.split_once("keep(") {
            let (operation, after) = call.split_once(')').expect("each bracket is closed");
            source.extend([before, &self.guard.hide(operation)]);
            rest = after;
        }
        shader.constant("FUSED", self.fused).module("limbs/exact", source + rest)
    }
}

impl Guard {
    fn hide(self, operation: &str) -> String {
        const ONE: &str = "bitcast<f32>(unseen.x)";
        match (self, &operation.split(' ').collect::<Vec<_>>()[..]) {
            (Self::Fma, [a, "+", b]) => format!("fma({a}, {ONE}, {b})"),
            (Self::Fma, [a, "-", b]) => format!("fma({b}, -{ONE}, {a})"),
            (Self::Xor, _) => format!("bitcast<f32>(bitcast<u32>({operation}) ^ unseen.y)"),
            _ => format!("({operation})"),
        }
    }
}

impl std::fmt::Display for Variant {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let guard = match self.guard {
            Guard::Fma => "sums guarded by fma",
            Guard::Xor => "sums guarded by XOR",
        };
        write!(formatter, "{guard}, products by {}", if self.fused { "fma" } else { "splitting" })
    }
}

/// The limbs whose sum is nearest to `value`, the largest first.
pub fn split<const LIMBS: usize>(value: &Float) -> [f32; LIMBS] {
    let mut rest = value.clone();
    [(); LIMBS].map(|()| {
        let limb = rest.to_f32();
        rest -= limb;
        limb
    })
}

/// The exact sum of the limbs.
pub fn join(limbs: &[f32]) -> Float {
    /// More than lie between f32's largest and smallest numbers.
    const EXACT_BITS: u32 = 320;
    limbs.iter().fold(Float::new(EXACT_BITS), |sum, &limb| sum + limb)
}
