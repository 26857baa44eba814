//! The shapes of transforms, and their roots of unity.

use crate::numeric::Complex;
use crate::orbit::exact::vectors::{Aligned, MAX_LANES};
use std::f64::consts::FRAC_PI_2;
use std::sync::OnceLock;

/// A number is cut into four to seven pieces, each a power of two long.
const MIN_PIECES: usize = 4;
const MIN_PIECE_DIGITS: usize = 32;
/// The stages stop at polynomials of this many terms, which are squared one to a lane.
pub const LEAF_TERMS: usize = 8;

#[derive(Clone, Copy)]
pub struct TransformShape {
    pub pieces: usize,
    pub piece_digits: usize,
}

impl TransformShape {
    /// The smallest that holds this many digits.
    #[inline(always)]
    pub fn holding(digits: usize) -> Self {
        let min_piece = digits.div_ceil(2 * MIN_PIECES - 1);
        let piece_digits = min_piece.next_power_of_two().max(MIN_PIECE_DIGITS);
        let pieces = (digits + piece_digits - 1) >> piece_digits.ilog2();
        Self { pieces: pieces.max(MIN_PIECES), piece_digits }
    }

    pub fn digits(self) -> usize {
        self.pieces * self.piece_digits
    }

    /// Each plan is made once in a process. Together they take about three times the largest.
    pub fn plan(self) -> &'static TransformPlan {
        static PLANS: [[OnceLock<TransformPlan>; MIN_PIECES]; u32::BITS as usize] =
            [const { [const { OnceLock::new() }; _] }; _];
        let of_this_piece = &PLANS[self.piece_digits.ilog2() as usize];
        of_this_piece[self.pieces - MIN_PIECES].get_or_init(|| TransformPlan::new(self))
    }
}

/// Splits each remainder modulo `xⁿ − wʳ` into r remainders, modulo `x^(n/r)` less w times a root
/// of unity.
pub struct Stage {
    pub radix: usize,
    /// log₂ n.
    pub log2_block_terms: u32,
    /// For each block, w to wʳ⁻¹.
    pub powers: Vec<Complex>,
}

pub struct TransformPlan {
    /// The pieces are the coefficients of a polynomial, which is evaluated at ±ρ and their
    /// conjugates. For each ρ in the first quadrant, this has one power for each piece.
    pub piece_powers: Vec<Complex>,
    pub stages: Vec<Stage>,
    /// For each eight leaves, the parts of their w, w² and w³, a vector of each.
    pub leaf_powers: Aligned,
}

impl TransformPlan {
    fn new(shape: TransformShape) -> Self {
        // Angles are whole numbers of this part of a turn.
        let turn = 4 * shape.digits();
        let power = |angle: usize, exponent: usize| root_of_unity(angle * exponent, turn);
        let quadrant = (1..=shape.pieces).step_by(2).map(|odd| odd * shape.piece_digits);
        let piece_powers = (quadrant.clone())
            .flat_map(|angle| (0..shape.pieces).map(move |exponent| power(angle, exponent)));
        let mut angles: Vec<usize> = quadrant
            .flat_map(|angle| [angle, turn - angle, turn / 2 + angle, turn / 2 - angle])
            .take(2 * shape.pieces)
            .collect();

        let mut stages = Vec::new();
        let mut log2_block_terms = shape.piece_digits.ilog2();
        while let left @ 1.. = log2_block_terms - LEAF_TERMS.ilog2() {
            let radix: usize = if left.is_multiple_of(3) { 8 } else { 4 };
            let powers = (angles.iter())
                .flat_map(|angle| (1..radix).map(move |exponent| power(angle / radix, exponent)));
            stages.push(Stage { radix, log2_block_terms, powers: powers.collect() });
            let split = |angle: usize| (0..radix).map(move |root| (angle + root * turn) / radix);
            angles = angles.into_iter().flat_map(split).collect();
            log2_block_terms -= radix.ilog2();
        }

        let mut leaf_powers = Aligned::zeros(6 * angles.len());
        for (leaf, angle) in angles.into_iter().enumerate() {
            let powers = [1, 2, 3].map(|exponent| power(angle / 4, exponent));
            for (row, &part) in bytemuck::cast_slice::<_, f64>(&powers).iter().enumerate() {
                leaf_powers[(leaf / MAX_LANES * 6 + row) * MAX_LANES + leaf % MAX_LANES] = part;
            }
        }
        Self { piece_powers: piece_powers.collect(), stages, leaf_powers }
    }
}

/// Takes out whole quarter turns first, since the angle's rounding grows with its size.
fn root_of_unity(angle: usize, turn: usize) -> Complex {
    let quarter = turn / 4;
    let quarters = (angle + quarter / 2) / quarter;
    let rest = angle as f64 - (quarters * quarter) as f64;
    let (sin, cos) = (rest / quarter as f64 * FRAC_PI_2).sin_cos();
    (0..quarters % 4).fold(Complex::new(cos, sin), |z, _| Complex::new(-z.im, z.re))
}
