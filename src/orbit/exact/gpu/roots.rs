//! The constants of the transform, modulo each of its two primes. Twin: `shaders/orbit/`.

use rug::Integer;

/// The greatest primes below 2²⁸ that are one more than a multiple of 2¹⁹.
pub const PRIMES: [i64; 2] = [260_571_137, 257_949_697];
/// They have roots of unity for so many stages.
pub const MAX_STAGES: u32 = 19;
/// It has no square root modulo either prime, so its powers include those roots.
const NON_RESIDUE: i64 = 5;

fn power(base: i64, exponent: i64, prime: i64) -> i64 {
    let power = Integer::from(base).pow_mod(&exponent.into(), &prime.into());
    power.expect("the base is no multiple of the prime").to_i64_wrapping()
}

fn least(residue: i64, prime: i64) -> i32 {
    ((residue + prime / 2) % prime - prime / 2) as i32
}

/// For each block of the last stage, its root and the root's inverse, both times 2¹⁶. The order is
/// bit-reversed, so each earlier stage uses the beginning of the list.
pub fn roots(stages: u32) -> Vec<[i32; 4]> {
    let list = |prime: i64, sign: i64| {
        let mut roots = vec![1 << 16];
        for stage in 2..=stages {
            let root = power(NON_RESIDUE, sign * ((prime - 1) >> stage), prime);
            let turned: Vec<i64> = roots.iter().map(|earlier| earlier * root % prime).collect();
            roots.extend(turned);
        }
        roots.into_iter().map(|root| least(root, prime)).collect::<Vec<i32>>()
    };
    let lists = [1, -1].map(|sign| PRIMES.map(|prime| list(prime, sign)));
    let [[a, b], [c, d]] = &lists;
    (0..a.len()).map(|block| [a[block], b[block], c[block], d[block]]).collect()
}

/// What makes a square's coefficients plain again.
///
/// Each stage divides by 2¹⁶ on the way forward, which the square doubles, and by 2¹⁵ on the way
/// back. Squaring divides by 2⁶⁴, and multiplying by this number by 2³².
pub fn unscale(stages: u32) -> [i32; 2] {
    PRIMES.map(|prime| least(power(2, 47 * i64::from(stages) + 96, prime), prime))
}

/// 2³² over the first prime, modulo the second.
pub fn inverse_of_first_prime() -> i32 {
    let [first, second] = PRIMES;
    least(power(first, -1, second) * power(2, 32, second), second)
}
