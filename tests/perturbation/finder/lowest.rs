//! The period is the lowest in the disc, by searches in plain f64 that share nothing with the
//! finder's.

use hadal::unsupported::control::Control;
use hadal::unsupported::numeric::{Complex, ComplexExp};
use hadal::unsupported::orbit::minibrot;
use hadal::unsupported::view::View;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::f64::consts::TAU;
use std::sync::LazyLock;

const MAX_PERIOD: u64 = 1000;
const LISTED_PERIODS: u64 = 10;

#[derive(Clone, Copy, Debug)]
struct Disc {
    centre: Complex,
    radius: f64,
}

impl Disc {
    fn holds(self, point: Complex) -> bool {
        (point - self.centre).norm() <= self.radius
    }

    /// What the finder gives, once its nucleus is seen to be one and to lie inside.
    fn found_period(self) -> Option<u64> {
        let [re, im, zoom] =
            [self.centre.re, self.centre.im, 2.0 / self.radius].map(|it| it.to_string());
        let (view, control) = (View::new(&re, &im, &zoom).unwrap(), Control::default());
        let found =
            minibrot::find(&view, ComplexExp::ZERO, view.half_height(), MAX_PERIOD, &control);
        let found = found.unwrap()?;
        let (re, im) = found.nucleus.to_floats(53);
        let nucleus = Complex::new(re.to_f64(), im.to_f64());
        assert!(self.holds(nucleus) && is_nucleus(nucleus, found.period), "{self:?}");
        Some(found.period)
    }

    /// Newton's method from every point of a fine grid, for every period that looks near.
    fn searched_period(self, most: u64) -> Option<u64> {
        const SIDE: i32 = 30;
        let spacing = self.radius / f64::from(SIDE);
        let grid = (-SIDE..=SIDE)
            .flat_map(|x| (-SIDE..=SIDE).map(move |y| Complex::new(x.into(), y.into())));
        let mut lowest = most + 1;
        for c in grid.map(|site| self.centre + site * spacing) {
            let is_root = |period| {
                let root = (0..12).fold(c, |c, _| c - newton_step(c, period));
                self.holds(root) && is_nucleus(root, period)
            };
            let orbit = (1..lowest).zip(orbit(c)).take_while(|(_, (z, _))| z.norm() < 100.0);
            let mut near = orbit.filter(|(_, (z, slope))| z.norm() < 2.0 * spacing * slope.norm());
            lowest = near.find(|&(period, _)| is_root(period)).map_or(lowest, |(period, _)| period);
        }
        (lowest <= most).then_some(lowest)
    }
}

fn over(a: Complex, b: Complex) -> Complex {
    a * b.conjugate() * b.norm_squared().recip()
}

/// z₁ and on, with dz/dc.
fn orbit(c: Complex) -> impl Iterator<Item = (Complex, Complex)> {
    let next =
        move |&(z, slope): &(Complex, Complex)| Some((z * z + c, z * slope * 2.0 + Complex::ONE));
    std::iter::successors(Some((c, Complex::ONE)), next)
}

fn newton_step(c: Complex, period: u64) -> Complex {
    let mut orbit = orbit(c).zip((0..period).rev());
    // Far out each step only squares, and so halves the quotient.
    let ((z, slope), left) = orbit.find(|&((z, _), left)| left == 0 || z.norm() > 1e20).unwrap();
    over(z, slope) * (-(left as f64)).exp2()
}

fn is_nucleus(c: Complex, period: u64) -> bool {
    let (z, slope) = orbit(c).nth(period as usize - 1).unwrap();
    z.norm() < 1e-12 * slope.norm().min(1e11)
}

/// All 2ⁿ⁻¹ roots of zₙ for each low n, by Aberth's method.
static NUCLEI: LazyLock<Vec<Vec<Complex>>> = LazyLock::new(|| {
    let roots_of = |period: u64| {
        let count = 1 << (period - 1);
        let around = |root| Complex::from_degrees(360.0 * f64::from(root) / f64::from(count) + 1.0);
        let mut roots: Vec<_> =
            (0..count).map(|root| around(root) * 1.4 - Complex::ONE * 0.7).collect();
        while roots.iter().any(|&root| newton_step(root, period).norm() > 1e-14) {
            for own in 0..roots.len() {
                let others = roots.iter().filter(|&&other| other != roots[own]);
                let push = others
                    .fold(Complex::ZERO, |sum, &it| sum + over(Complex::ONE, roots[own] - it));
                let step = newton_step(roots[own], period);
                roots[own] = roots[own] - over(step, Complex::ONE - step * push);
            }
        }
        let is_alone = |a: &Complex| roots.iter().filter(|&&b| (*a - b).norm() < 1e-9).count() == 1;
        assert!(roots.iter().all(is_alone));
        roots
    };
    (1..=LISTED_PERIODS).map(roots_of).collect()
});

/// A disc that the set's edge crosses, or nearly does.
fn near_the_edge() -> impl Strategy<Value = Disc> {
    (0.0..TAU, 0.5..6.0f64, -1.2..1.2, -1.2..1.2, 12..400usize).prop_map(
        |(angle, decades, x, y, count)| {
            let (mut inside, mut outside) =
                (Complex::new(-0.5, 0.0), Complex::new(angle.cos(), angle.sin()) * 2.5);
            for _ in 0..40 {
                let middle = (inside + outside) * 0.5;
                let escapes = orbit(middle).take(count).any(|(z, _)| z.norm() > 2.0);
                *(if escapes { &mut outside } else { &mut inside }) = middle;
            }
            let radius = 10f64.powf(-decades);
            Disc { centre: outside + Complex::new(x, y) * radius, radius }
        },
    )
}

proptest! {
    #![proptest_config(Config {
        cases: 600, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn it_agrees_with_the_list_of_all_low_nuclei(re in -2.2..0.7, im in -1.4..1.4, decades in 0.0..1.7f64) {
        let disc = Disc { centre: Complex::new(re, im), radius: 10f64.powf(-decades) };
        let listed = NUCLEI.iter().position(|roots| roots.iter().any(|&root| disc.holds(root)));
        let found = disc.found_period().filter(|&period| period <= LISTED_PERIODS);
        prop_assert_eq!(found, listed.map(|at| at as u64 + 1));
    }

    #[test]
    fn a_search_of_a_fine_grid_finds_none_lower(disc in near_the_edge()) {
        let found = disc.found_period();
        prop_assert_eq!(disc.searched_period(found.map_or(MAX_PERIOD, |period| period - 1)), None);
    }
}

#[test]
fn nuclei_near_the_rim_are_not_missed() {
    for (re, im, zoom, period) in [
        (-1.141_961_171_241_092_5, -0.210_898_446_453_646, 631.11, 53),
        (-0.840_444_271_222_501, 1.118_406_041_536_993, 4.04236, 7),
    ] {
        let disc = Disc { centre: Complex::new(re, im), radius: 2.0 / zoom };
        assert_eq!([disc.found_period(), disc.searched_period(MAX_PERIOD)], [Some(period); 2]);
    }
}
