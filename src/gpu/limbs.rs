//! Arithmetic on sums of f32 limbs, in the ways that keep a driver from simplifying it away.

use rug::Float;

/// `Double` and its operations. They need a [`Variant`]'s source.
pub const DOUBLE_WGSL: &str = include_str!("../../shaders/limbs/double.wgsl");
/// `Quad` and its operations. They need a [`Variant`]'s source.
pub const QUAD_WGSL: &str = include_str!("../../shaders/limbs/quad.wgsl");
const EXACT_WGSL: &str = include_str!("../../shaders/limbs/exact.wgsl");

/// How a rounded value is hidden from the driver's algebra.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// A sum is a fused multiply-add by an unseen 1, which costs nothing.
    Fma,
    /// Each result's bits are XORed with an unseen 0.
    Xor,
    /// For showing that the tests notice.
    None,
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

    /// `two_sum`, `two_product` and their kin. The shader must define `opaque_one() -> f32` and
    /// `opaque_zero() -> u32`, read from a buffer; the tile runner does.
    pub fn source(self) -> String {
        let keep = |value: &str| match self.guard {
            Guard::Xor => format!("bitcast<f32>(bitcast<u32>({value}) ^ opaque_zero())"),
            Guard::Fma | Guard::None => value.to_owned(),
        };
        let (sum, difference) = match self.guard {
            Guard::Fma => ("fma(a, opaque_one(), b)".into(), "fma(b, -opaque_one(), a)".into()),
            _ => (keep("a + b"), keep("a - b")),
        };
        let product = keep("a * b");
        let method = if self.fused { "fma" } else { "halves" };
        format!(
            "fn kept_sum(a: f32, b: f32) -> f32 {{ return {sum}; }}
            fn kept_difference(a: f32, b: f32) -> f32 {{ return {difference}; }}
            fn kept_product(a: f32, b: f32) -> f32 {{ return {product}; }}
            fn two_product(a: f32, b: f32) -> vec2<f32> {{ return two_product_by_{method}(a, b); }}
            {EXACT_WGSL}"
        )
    }
}

impl std::fmt::Display for Variant {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let guard = match self.guard {
            Guard::Fma => "sums guarded by fma",
            Guard::Xor => "sums guarded by XOR",
            Guard::None => "unguarded sums",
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
