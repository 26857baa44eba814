//! The precision, the size and the ending of reference orbits.

use crate::{levels, location, orbit_of, seeded};
use fearless_simd::Level;
use hadal::unsupported::numeric::{ComplexExp, FloatExp};
use hadal::unsupported::orbit::{Ending, exact};
use hadal::unsupported::view::{Centre, View};
use proptest::prelude::*;
use rug::Float;

fn step([re, im]: [Float; 2], c: &(Float, Float)) -> [Float; 2] {
    [re.clone().square() - im.clone().square() + &c.0, re * im * 2 + &c.1]
}

/// Next to i every step is chaotic and gains 1.25 bits, so an error in any bit that should have
/// been kept shows before the orbit escapes.
fn assert_keeps(bits: u32, offset: [f64; 2], level: Level) {
    let [re, im] = offset.map(|part| Float::with_val(bits + 64, part) >> (bits - 50));
    let centre = Centre::from_floats(&re, &(im + 1), FloatExp::new(1.0, -i64::from(bits)));
    let c = centre.to_floats(bits + 128);
    let mut orbit = exact::start(&centre, bits, level, None);
    let mut z = [0; 2].map(|zero| Float::with_val(bits + 128, zero));
    for taken in 0.. {
        z = step(z, &c);
        // Now and then more than is needed, so that the length also grows.
        let spare = if taken % 7 == 0 { 500 } else { 0 };
        let found = orbit.step(bits.saturating_sub(taken * 5 / 4).max(50) + spare);
        let truth = ComplexExp::from_floats(&z[0], &z[1]);
        let error = (found - truth).norm().to_f64();
        assert!(error < 1e-8, "{bits} bits: off by {error} at step {taken}");
        if truth.norm().to_f64() > 2.0 {
            return assert!(taken + 60 > bits * 4 / 5, "escaped early, at {taken}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn exact_orbits_keep_the_bits_asked_for(bits in 60u32..3500, re in 1.0..2.0, im in -2.0..2.0) {
        levels().into_iter().for_each(|level| assert_keeps(bits, [re, im], level));
    }
}

#[test]
fn long_orbits_keep_their_bits_where_nearly_all_cancel() {
    // The real nucleus of period 3 is a root of c³ + 2c² + c + 1.
    for bits in [11_000, 38_000, 38_001] {
        let mut root = Float::with_val(bits + 128, -1.75);
        for _ in 0..20 {
            let value = ((root.clone() + 2u32) * &root + 1u32) * &root + 1u32;
            root -= value / ((root.clone() * 3u32 + 4u32) * &root + 1u32);
        }
        // The third step then cancels every digit but the last few.
        let nudge = Float::with_val(64, 1.3) >> (bits - 40);
        let scale = FloatExp::new(1.0, -i64::from(bits));
        let centre = Centre::from_floats(&(root + &nudge), &nudge, scale);
        let c = centre.to_floats(bits + 128);
        let mut orbit = exact::start(&centre, bits, Level::new(), None);
        let mut z = [0; 2].map(|zero| Float::with_val(bits + 128, zero));
        for taken in 1..=9 {
            z = step(z, &c);
            let found = orbit.step(bits);
            let truth = ComplexExp::from_floats(&z[0], &z[1]);
            let error = ((found - truth).norm() / truth.norm()).to_f64();
            assert!(error < if taken % 3 == 0 { 1e-10 } else { 1e-15 }, "{bits}, {taken}: {error}");
        }
    }
}

#[test]
fn a_minibrots_orbit_ends_at_its_period_and_costs_under_30_bytes_a_step() {
    for (name, period) in [("minibrot-1e254", 2023), ("minibrot-1e533", 6909)] {
        let orbit = orbit_of(location(&format!("tests/fixtures/{name}.toml")).view, 1 << 40);
        assert_eq!(orbit.length(), period);
        assert!(orbit.bytes() as u64 <= 30 * period, "{name}: {} bytes", orbit.bytes());
    }
}

#[test]
fn orbits_end_for_the_right_reason() {
    let ending = |re, im| orbit_of(View::new(re, im, "1e30").unwrap(), 5000).ending;
    assert_eq!(ending("0.3", "0"), Ending::Escapes);
    assert_eq!(ending("-0.2", "0.1"), Ending::Attracted);
    assert!(matches!(ending("0.25", "0"), Ending::InTower { .. }));
    assert_eq!(ending("-1.401155189092050600523826787893861", "0"), Ending::Unfinished);
    assert!(matches!(ending("-1", "0"), Ending::Returns { .. }));
}
