//! Searches a disc in the [tower](crate::orbit::Tower), where a step may stand for millions.

use super::jets::{self, CONVERGED, Jet, Maps};
use super::newton::Root;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{ComplexExp, FloatExp};
use crate::orbit::{LevelRules, Orbit, Span, TowerRules};
use crate::view::Centre;

/// The disc's radius, in the pixels that the tower is made for.
const RADIUS_PIXELS: f64 = 256.0;
/// A level that is not exact serves a cell whose image in it has at least this radius.
const MIN_IMAGE: f64 = 1.0 / (1 << 26) as f64;
/// So many turns of a cell take a core some seconds.
const MAX_TURNS: usize = 1 << 16;

struct TowerMaps<'a> {
    tower: TowerRules<'a>,
    /// The disc's.
    radius: FloatExp,
}

/// The nucleus of the lowest period that was found, if the tower has levels that serve the disc.
pub fn lowest_in_tower(
    centre: &Centre,
    radius: FloatExp,
    max_period: u64,
    control: &Control,
) -> Result<Option<Root>> {
    let pitch = radius * RADIUS_PIXELS.recip();
    let orbit = Orbit::new(centre, pitch, Span::Open, control)?;
    let tower = orbit.tower.rules(pitch, f64::MANTISSA_DIGITS.into());
    if tower.levels.len() == 1 {
        return Ok(None);
    }
    Ok(jets::lowest(&TowerMaps { tower, radius }, radius, max_period, MAX_TURNS, control)?.root())
}

impl Maps for TowerMaps<'_> {
    type Position = ();
    const CELLS_IN_ROUND: usize = 16;
    const SETTLES: bool = true;

    /// Steps by the deepest level that holds the orbits.
    fn step(&self, jet: Jet<()>, radius: FloatExp, longest: u64) -> Option<Jet<()>> {
        let image = jet.by_c.norm() * radius;
        let log2_z = (jet.z.norm() + image).log2();
        let pixels = ((jet.offset.norm() + radius) / self.radius).to_f64() * RADIUS_PIXELS;
        let holds = |rules: &&LevelRules| {
            rules.level.period <= longest && log2_z < rules.log2_radius && pixels < rules.reach
        };
        let rules = self.tower.levels.iter().rfind(holds)?;
        let level = rules.level;
        (pixels < rules.exact_reach || (image * level.scale.norm()).to_f64() > MIN_IMAGE).then(
            || {
                let map = level.at((jet.offset * level.factor).to_complex());
                let w = (jet.z * level.scale).to_complex();
                let [next, by_w, by_ww] = map.step(w);
                let [by_offset, by_both] = map.slope(w);
                let bending = jet.by_c * level.scale * by_ww + level.factor * by_both * 2.0;
                Jet {
                    iteration: jet.iteration + level.period,
                    z: ComplexExp::from(next) / level.scale,
                    by_c: jet.by_c * by_w + rules.outward[1] * by_offset,
                    by_cc: jet.by_cc * by_w + jet.by_c * bending,
                    by_start: if jet.iteration == 0 { level.scale } else { jet.by_start * by_w },
                    ..jet
                }
            },
        )
    }

    /// Only the exact levels count.
    fn error(&self) -> FloatExp {
        let exact = self.tower.levels.iter().filter(|rules| rules.exact_reach > 0.0);
        let shifts = exact.map(|rules| rules.level.shift() * 4.0);
        shifts.fold(self.radius * CONVERGED, FloatExp::max)
    }
}
