//! The kinds of view that the survey draws from.

use crate::edges::Component;
use hadal::unsupported::numeric::{Complex, FloatExp};
use hadal::unsupported::view::View;
use std::f64::consts::TAU;

const FAMILIES: usize = 7;
const DOUBLINGS: usize = 8;
/// Rotation numbers whose continued fractions are all ones, and all twos.
const SIEGEL_TURNS: [f64; 2] = [0.618_033_988_749_894_9, 0.414_213_562_373_095_05];

/// Steele, Lea and Flood's SplitMix64.
pub struct Random(pub u64);

impl Random {
    /// From 0 to 1.
    fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.share() * bound as f64) as usize
    }
}

/// The sets whose features are surveyed, each with the end of its period doublings.
pub struct Survey(Vec<(&'static str, Component, Component)>);

impl Survey {
    pub fn new() -> Self {
        let sets = [
            ("the whole set", Component::cardioid()),
            ("a straight minibrot", Component::within("-1.9999", "0", "3e4")),
            ("a deep minibrot", Component::within("-0.04947002906", "-0.67478757584", "1e9")),
            ("a bent minibrot", Component::within("-0.16", "1.035", "100")),
            ("a minibrot in a valley", Component::within("-0.7453", "0.1127", "1e4")),
        ];
        let with_doublings = |(name, set): (&'static str, Component)| {
            let last = (0..DOUBLINGS).fold(set.clone(), |bulb, _| bulb.doubled());
            (name, set, last)
        };
        Self(sets.into_iter().map(with_doublings).collect())
    }

    /// The families take turns. Depths are in digits below the size of the set.
    pub fn view(&self, number: usize, random: &mut Random) -> (String, View) {
        let (name, set, last_doubling) = &self.0[random.below(self.0.len())];
        let at = |component: &Component, root: (u32, u32), turns: f64| {
            component.edge(root, Complex::new(0.0, TAU * turns + 1e-30), 1.0).view
        };
        let size = at(set, (1, 3), 0.01).half_height();
        let mut digits = 1.0 + 7.0 * random.share();
        let (family, view) = match number % FAMILIES {
            0 => ("edge".into(), at(set, (0, 1), random.share())),
            1 => ("cusp".into(), at(set, (0, 1), 0.0)),
            2 => {
                let petals = 2 + random.below(39) as u32;
                let turn = if random.below(2) == 0 { 1 } else { (petals - 1) / 2 };
                let turn =
                    if (2..=turn).any(|by| turn % by + petals % by == 0) { 1 } else { turn.max(1) };
                (format!("root {turn}/{petals}"), at(set, (turn, petals), 0.0))
            }
            3 => ("Siegel point".into(), at(set, (0, 1), SIEGEL_TURNS[random.below(2)])),
            4 => {
                digits *= 0.75;
                ("Feigenbaum point".into(), at(last_doubling, (1, 2), 0.0))
            }
            5 => {
                digits = size.log10() * (0.1 + 0.4 * random.share());
                ("embedded Julia set".into(), at(set, (0, 1), 0.0))
            }
            _ => {
                // The tip is this far from the cusp, in steps from there to the neck.
                let [cusp, neck] = [(0, 1), (1, 2)].map(|root| at(set, root, 0.0));
                (
                    "tip".into(),
                    cusp.moved(neck.centre.offset_from(&cusp.centre, size * 1e-20) * 2.25),
                )
            }
        };
        let view = view.with_zoom(FloatExp::from(10f64.powf(digits)) / size);
        let is_centred = random.below(2) == 0;
        let [right, up] =
            [(); 2].map(|()| if is_centred { 0.0 } else { 1.8 * random.share() - 0.9 });
        let place = if is_centred { "" } else { ", off centre" };
        (
            format!("{family} of {name}, {digits:.1} digits{place}"),
            view.moved(view.offset(right, up)),
        )
    }
}
