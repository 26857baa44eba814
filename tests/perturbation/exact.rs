//! Exact orbits against rug, on every path: limbs, long multiplication, each shape of transform,
//! GMP, and segments side by side.

use crate::{levels, location, seeded};
use fearless_simd::Level;
use hadal::unsupported::numeric::{ComplexExp, FloatExp};
use hadal::unsupported::orbit::exact::{self, ExactOrbit, FixedComplex};
use hadal::unsupported::view::Centre;
use proptest::prelude::*;
use rug::{Float, Integer};

/// The square roots of most numbers have digits as good as random.
pub fn roots(squares: [f64; 2], bits: u32) -> FixedComplex {
    let [re, im] = squares.map(|square| {
        (Integer::from_f64(square.abs() * 1e18).unwrap() << (2 * bits - 60)).sqrt()
            * square.signum() as i32
    });
    FixedComplex { re, im, bits }
}

/// Both have the same bits.
pub fn step(z: &FixedComplex, c: &FixedComplex) -> FixedComplex {
    let re = (Integer::from(&z.re + &z.im) * Integer::from(&z.re - &z.im)) >> c.bits;
    let im = Integer::from(&z.re * &z.im) >> (c.bits - 1);
    FixedComplex { re: re + &c.re, im: im + &c.im, bits: c.bits }
}

/// log₂ of the distance, rounded up.
pub fn distance(found: &FixedComplex, truth: &FixedComplex) -> i64 {
    let found = found.with_bits(truth.bits);
    let length = |a: Integer, b: &Integer| i64::from((a - b).significant_bits());
    length(found.re, &truth.re).max(length(found.im, &truth.im)) - i64::from(truth.bits)
}

/// Each step starts from the last one's own result, and returns it.
fn assert_steps(c: &FixedComplex, bits: &[u32], level: Level) -> FixedComplex {
    let mut orbit = exact::start_on_one_core(c, *bits.iter().max().unwrap(), level);
    orbit.set_z(c);
    for &bits in bits {
        let truth = step(&orbit.z().with_bits(c.bits), c);
        let rounded = orbit.step(bits);
        let value = truth.to_complex_exp();
        let error = distance(&orbit.z(), &truth);
        assert!(error <= -i64::from(bits), "{bits} bits on {level:?}: off by 2^{error}");
        assert!((rounded - value).exponent <= (value.exponent - 51).max(error), "{bits} bits");
        let leading = distance(&orbit.leading().to_fixed(), &truth);
        assert!(leading <= (value.exponent - 112).max(error + 1), "{bits} bits");
    }
    orbit.z()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn steps_of_any_length_follow_rug_and_long_ones_agree_on_all_vectors(
        log2_factor in 6.0..17.5f64,
        parts in prop::array::uniform3(0.05..1.0),
        squares in prop::array::uniform2(-0.5..0.5),
    ) {
        let most = log2_factor.exp2() as u32;
        let [a, b, c] = parts.map(|part: f64| (f64::from(most) * part) as u32);
        let centre = roots(squares, most + 500);
        let ends: Vec<_> = (levels().into_iter())
            .map(|level| assert_steps(&centre, &[most, a, b, most, c][..4 + most as usize % 2], level))
            .collect();
        prop_assert!(most < 7000 || ends.iter().all(|end| *end == ends[0]));
    }
}

#[test]
fn steps_follow_rug_as_deep_as_a_minibrot_under_the_deepest_view() {
    for bits in [380_000, 1_000_000, 6_700_000] {
        assert_steps(&roots([-0.3, 0.2], bits + 500), &[bits, bits / 3], Level::new());
    }
}

#[test]
fn digits_that_repeat_or_are_all_at_their_largest_follow_rug() {
    for (bits, width) in [(2700u32, 23u32), (2790, 22), (22_000, 22), (250_000, 21), (400_000, 20)]
    {
        let whole = Integer::from(1) << (bits + 500);
        let ones: Integer = whole.clone() / ((1 << width) - 1);
        let largest: Integer = ones * ((1 << (width - 1)) - 1);
        // The square of the last has its largest columns among those that are dropped.
        let late: Integer = largest.clone() >> (bits / 2);
        for (re, im) in
            [(largest.clone(), largest), (whole.clone() / 3, -whole / 10), (late.clone(), late)]
        {
            let c = FixedComplex { re, im, bits: bits + 500 };
            levels().into_iter().for_each(|level| _ = assert_steps(&c, &[bits; 3], level));
        }
    }
}

fn assert_carries_run_through_and_the_largest_z_fits(level: Level) {
    for bits in [300, 2000, 6600, 9000] {
        let one = Integer::from(1) << (bits + 500u32);
        let nudge = roots([0.3, -0.2], 700);
        // The first square cancels all but the last bits, from above or from below.
        for sign in [-1, 1] {
            let re = nudge.re.clone() * sign - &one;
            let im = nudge.im.clone() * sign;
            assert_steps(
                &FixedComplex { re, im, bits: bits + 500 },
                &[bits, bits, bits / 2],
                level,
            );
        }
        for (re, im) in [(181, 181), (-181, 181), (-180, -180), (256, 0), (0, -255)] {
            let [re, im] = [re, im].map(|whole| one.clone() * whole - 1);
            assert_steps(&FixedComplex { re, im, bits: bits + 500 }, &[bits], level);
        }
    }
}

#[test]
fn carries_run_through_whole_numbers_and_the_largest_z_fits() {
    levels().into_iter().for_each(assert_carries_run_through_and_the_largest_z_fits);
}

/// The other tests cover only the vectors that this processor has, so this one shows what they
/// miss.
#[cfg(target_arch = "x86_64")]
#[test]
#[ignore = "needs AVX-512 with IFMA"]
fn avx512_steps_follow_rug_at_every_length_of_limbs_and_beyond() {
    let level = crate::avx512();
    for bits in (100..7500).step_by(200).chain([22_000, 250_000]) {
        assert_steps(&roots([-0.3, 0.2], bits + 500), &[bits, bits / 3, bits], level);
    }
    assert_carries_run_through_and_the_largest_z_fits(level);
}

fn assert_follows_on_threads(centre: &Centre, bits: u32, steps: u32, threads: usize) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mut orbit = pool.install(|| exact::start(centre, bits, Level::new(), None));
    assert_follows(&mut *orbit, centre, bits, steps);
}

/// Tapers as a reference orbit does. Every value is checked, and now and then the whole of z.
pub fn assert_follows(orbit: &mut dyn ExactOrbit, centre: &Centre, bits: u32, steps: u32) {
    let c = FixedComplex::from_centre(centre, bits + 500);
    let mut z = FixedComplex::default().with_bits(c.bits);
    let mut dz_dc = ComplexExp::ZERO;
    for taken in 1..=steps {
        dz_dc = dz_dc * z.to_complex_exp() * 2.0 + ComplexExp::ONE;
        z = step(&z, &c);
        let needed = bits - dz_dc.exponent.max(0) as u32;
        // Once, more than was foreseen.
        orbit.step(if taken == steps / 2 { bits } else { needed });
        let allowed = 16 - i64::from(needed);
        let leading = distance(&orbit.leading().to_fixed(), &z);
        assert!(leading <= allowed.max(z.to_complex_exp().exponent - 111), "at {taken}");
        if taken % 1777 == 0 || taken == steps {
            assert!(distance(&orbit.z(), &z) <= allowed, "at {taken}");
        }
        if taken == steps / 4 {
            orbit.set_z(&z);
        }
    }
}

#[test]
fn an_orbit_on_many_threads_follows_rug_through_minima_and_chaos() {
    let minibrot = location("tests/fixtures/minibrot-1e533.toml").view.centre;
    assert_follows_on_threads(&minibrot, 3500, 14_000, 16);
    assert_follows_on_threads(&minibrot, 30_000, 7000, 8);

    // Next to i every step loses 1.25 bits.
    let nudge = Float::with_val(12_000, 2).sqrt() >> 9000u32;
    let beside_i = Centre::from_floats(&nudge, &(nudge.clone() + 1), FloatExp::new(1.0, -12_000));
    assert_follows_on_threads(&beside_i, 11_000, 7000, 11);
}
