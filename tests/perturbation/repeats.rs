//! Orbits that repeat their prefixes.

use crate::common::oracle::{Truth, assert_accurate, truths};
use crate::{EVERY_WAY, counts, frame, morphed, orbit_of, renderer, seeded, spread};
use hadal::unsupported::control::Control;
use hadal::unsupported::error::Error;
use hadal::unsupported::numeric::{Complex, ComplexExp, FloatExp};
use hadal::unsupported::orbit::{Orbit, Span, minibrot};
use hadal::unsupported::view::{Centre, Frame, SUBPIXELS, View};
use proptest::prelude::*;
use rug::Float;
use std::f64::consts::LN_2;

type Pair = [Float; 2];

fn times([a, b]: &Pair, [c, d]: &Pair) -> Pair {
    [a.clone() * c - b.clone() * d, a.clone() * d + b.clone() * c]
}

fn over(a: &Pair, [c, d]: &Pair) -> Pair {
    let size = c.clone().square() + d.clone().square();
    times(a, &[c.clone() / &size, -d.clone() / &size])
}

fn plus([a, b]: Pair, [c, d]: &Pair) -> Pair {
    [a + c, b + d]
}

fn rounded([re, im]: &Pair) -> ComplexExp {
    ComplexExp::from_floats(re, im)
}

fn has_repeats(orbit: &Orbit) -> bool {
    orbit.steps().len() as u64 <= orbit.length()
}

/// Every value that a BLA step starts from, against rug with 200 more bits than the pixels need.
fn assert_is_the_true_orbit(orbit: &Orbit) {
    let bits = (200 - orbit.pitch.exponent) as u32;
    let c: Pair = orbit.centre.to_floats(bits).into();
    let mut z = [0; 2].map(|_| Float::new(bits));
    let mut dz_dc = ComplexExp::ZERO;
    let mut iteration = 0;
    for bla in &orbit.bla_table {
        for _ in std::mem::replace(&mut iteration, bla.iteration)..bla.iteration {
            dz_dc = dz_dc * rounded(&z) * 2.0 + ComplexExp::ONE;
            z = plus(times(&z, &z), &c);
        }
        let error = (ComplexExp::new(bla.z, bla.z_exponent.into()) - rounded(&z)).norm();
        let allowed = rounded(&z).norm() * 4e-16 + dz_dc.norm() * orbit.pitch * 6e-5;
        assert!(error <= allowed, "at {iteration}: {error:?}, not within {allowed:?}");
    }
}

proptest! {
    #![proptest_config(seeded(4))]

    /// At some scales points skip the repeats, and at others they must leave them for the prefixes.
    #[test]
    fn chains_of_morphings_are_right_at_every_scale(
        hops in prop::collection::vec((0.3..0.9, -0.9..0.9, 0.5..0.7), 4),
        outward in prop::collection::vec(0.0..0.7, 3),
    ) {
        let (view, limit) = morphed(20, &hops);
        let deepest = frame(view.moved(view.offset(0.2, 0.1)), 1920, 1080);
        let orbit = orbit_of(deepest.view.clone(), limit);
        prop_assert!(has_repeats(&orbit));
        assert_is_the_true_orbit(&orbit);
        let renderers = EVERY_WAY.map(|choices| renderer(&deepest, limit, choices));
        for share in outward.into_iter().chain([0.0]) {
            let zoom = FloatExp::from_log2(view.zoom.to_float_exp().log2() * (1.0 - share));
            let frame = frame(deepest.view.with_zoom(zoom), 1920, 1080);
            let sites = spread(&frame, 24);
            let truths = truths(&frame, &sites, limit);
            for renderer in &renderers {
                assert_accurate(&format!("{zoom:?}"), counts(renderer, &frame, &sites), &truths);
            }
        }
    }
}

const NESTED_BITS: u32 = 3600;

/// A minibrot near i, so small that a period is `w² + c′` to more digits than its zoom has, for
/// `w = gain·z`.
struct Level {
    period: u64,
    gain: Pair,
    /// The c at which c′ is zero, and dc′/dc.
    nucleus: Pair,
    scale: Pair,
}

impl Level {
    fn near_i(zoom: &str) -> Self {
        let view = View::new("0", "1", zoom).unwrap();
        let offset = view.offset(0.6, 0.3);
        let radius = view.half_height();
        let found = minibrot::find(&view, offset, radius, 10_000, &Control::default());
        let minibrot = found.unwrap().unwrap();
        let c: Pair = minibrot.nucleus.to_floats(NESTED_BITS).into();
        let one = [1, 0].map(|part| Float::with_val(NESTED_BITS, part));
        let mut z = c.clone();
        let mut gain = one.clone();
        let mut dz_dc = one.clone();
        for _ in 1..minibrot.period {
            let twice = plus(z.clone(), &z);
            gain = times(&gain, &twice);
            dz_dc = plus(times(&dz_dc, &twice), &one);
            z = plus(times(&z, &z), &c);
        }
        let nucleus = plus(over(&z, &dz_dc).map(|part| -part), &c);
        Self { period: minibrot.period, scale: times(&gain, &dz_dc), gain, nucleus }
    }

    fn outer_c(&self, inner: &Pair) -> Pair {
        plus(over(inner, &self.scale), &self.nucleus)
    }
}

/// Iterates in the innermost minibrot's own plane, and after each escape in the next one out.
fn nested_count(levels: &[Level], mut c: Pair) -> f64 {
    let mut z = [0; 2].map(|_| Float::new(200));
    let mut count = 0;
    for depth in (0..=levels.len()).rev() {
        let period: u64 = levels[..depth].iter().map(|level| level.period).product();
        while rounded(&z).norm().to_f64() <= 256.0 {
            z = plus(times(&z, &z), &c);
            count += period;
        }
        if let Some(level) = levels[..depth].last() {
            z = over(&z.map(|part| part + Float::new(200)), &level.gain);
            c = level.outer_c(&c);
            z.iter_mut().for_each(|part| part.set_prec(NESTED_BITS));
        }
    }
    count as f64 + 1.0 - rounded(&z).norm().log2().log2()
}

#[test]
fn an_orbit_of_nested_periods_passes_2_to_the_32_steps_in_a_few_megabytes() {
    let levels = ["1e320", "1e106", "1e35"].map(Level::near_i);
    let inner = [-0.743_643_887_037_151, 0.131_825_904_205_33]
        .map(|part| Float::with_val(NESTED_BITS, part));
    let [re, im] = levels.iter().rfold(inner.clone(), |c, level| level.outer_c(&c));
    let scale = levels.iter().fold(ComplexExp::ONE, |scale, level| scale * rounded(&level.scale));
    let zoom = scale.norm() * 1e23;
    let centre = Centre::from_floats(&re, &im, FloatExp::ONE / zoom);
    let frame: Frame = frame(View { centre, ..View::home().with_zoom(zoom) }, 320, 180);

    let limit = 1 << 48;
    let orbit = orbit_of(frame.view.clone(), limit);
    assert!(orbit.length() > 1 << 32, "{} steps", orbit.length());
    assert!(orbit.bytes() < 4 << 20, "{} bytes", orbit.bytes());

    let pixel = scale * frame.pitch();
    let count_at = |x: f64, y: f64| {
        let offset = pixel * Complex::new(x, y);
        nested_count(
            &levels,
            plus(inner.clone(), &[offset.re(), offset.im()].map(FloatExp::to_float)),
        )
    };
    let truth = |site: &[i32; 2]| {
        const NUDGE: f64 = 1e-3;
        let [x, y] = site.map(|units| f64::from(units) / f64::from(SUBPIXELS));
        let count = count_at(x, y);
        let rise = (count_at(x + NUDGE, y) - count).hypot(count_at(x, y + NUDGE) - count);
        Truth { count, vector: [NUDGE / rise / LN_2, 0.0], angle: 0.0 }
    };
    let sites = spread(&frame, 24);
    let truths: Vec<Truth> = sites.iter().map(truth).collect();
    for choices in EVERY_WAY {
        let counts = counts(&renderer(&frame, limit, choices), &frame, &sites);
        assert_accurate(&format!("{choices:?}"), counts, &truths);
    }
}

/// It would take π × 10¹⁰ steps to pass the cusp, none of them near zero, and the pixels are too
/// fine for crossing the passage at once.
#[test]
fn an_orbit_that_cannot_fit_is_refused_with_the_memory_that_it_needs() {
    let frame = frame(View::new("0.25000000000000000001", "0", "1e60").unwrap(), 320, 180);
    let span = Span::UpTo(100_000_000_000);
    let refused = Orbit::new(&frame.view.centre, frame.pitch(), span, &Control::default());
    let Err(Error::Orbit(error)) = refused else { panic!("not refused") };
    let message = error.to_string();
    assert!(message.contains("7.5 GB") && message.contains("2800.0 GB"), "{message}");
}
