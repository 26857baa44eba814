//! One morph: the minibrot near a place, and the view halfway to it.

use super::place::Place;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::FloatExp;
use crate::orbit::Orbit;
use crate::orbit::minibrot::{DOUBLING, Minibrot, Progress, Root, Search, lowest_in_table};
use crate::view::View;

/// The radii around a place that are searched in turn, in half-heights.
pub const SEARCH_RADII: [f64; 2] = [0.025, 0.12];
/// The most morphs in a preview or a recipe. They multiply the depth by over a hundred.
pub const MAX_MORPHS: usize = 12;
/// A search through a table that has so many turns ends in about a frame.
const QUICK_TURNS: usize = 1 << 9;
/// A disc that cannot be searched through a table is shrunk by each of these factors in turn.
const SHRINKINGS: [f64; 5] = [1.0, 4.0, 8.0, 32.0, 32.0];

/// A disc of a picture, in which to look for the minibrot of lowest period.
#[derive(Clone)]
pub struct SearchDisc {
    pub view: View,
    pub middle: Place,
    /// In half-heights.
    pub radius: f64,
    pub max_period: u64,
}

/// A minibrot, and the disc in which it was found.
#[derive(Clone)]
pub struct Located {
    pub root: Root,
    pub disc: SearchDisc,
}

impl SearchDisc {
    /// The discs to search in turn, for a place that was chosen at this `magnification` of the view.
    pub fn around(view: &View, middle: Place, magnification: f64, max_period: u64) -> [Self; 2] {
        SEARCH_RADII.map(|radius| Self {
            view: view.clone(),
            middle,
            radius: radius / magnification,
            max_period,
        })
    }

    /// Follows a precise orbit of its own, and proves the period the lowest where it can.
    pub fn locate(self, control: &Control) -> Result<Option<Located>> {
        let root = self.search(0.0).locate(control)?;
        Ok(root.map(|root| Located { root, disc: self }))
    }

    /// Goes through the table of an `orbit` that serves the view, which is far quicker.
    pub fn look_up(&self, orbit: &Orbit, max_turns: usize, control: &Control) -> Result<Progress> {
        self.view.check_mandelbrot("finding a minibrot")?;
        let Search { offset, radius, .. } = self.search(0.0);
        let origin = self.view.centre.offset_from(&orbit.centre, radius) + offset;
        lowest_in_table(orbit, origin, radius, self.max_period, max_turns, control)
    }

    /// What [`Self::look_up`] finds. Where the picture is too dense for that, a smaller disc has
    /// nuclei enough, and fewer to rule out.
    pub fn locate_in(mut self, orbit: &Orbit, control: &Control) -> Result<Option<Located>> {
        for factor in SHRINKINGS {
            self.radius /= factor;
            match self.look_up(orbit, QUICK_TURNS, control)? {
                Progress::Unfinished => {}
                progress => return Ok(progress.root().map(|root| Located { root, disc: self })),
            }
        }
        Ok(None)
    }

    fn search(&self, fraction: f64) -> Search<'_> {
        let offset = self.view.offset(self.middle.right, self.middle.up);
        let radius = self.view.half_height() * self.radius;
        Search { fraction, ..Search::new(&self.view, offset, radius, self.max_period) }
    }
}

impl Located {
    /// The first minibrot that `locate` finds in one of the `discs`.
    pub fn first(
        discs: impl IntoIterator<Item = SearchDisc>,
        locate: impl Fn(SearchDisc) -> Result<Option<Self>>,
    ) -> Result<Option<Self>> {
        discs.into_iter().find_map(|disc| locate(disc).transpose()).transpose()
    }

    /// The view that was searched.
    pub fn view(&self) -> &View {
        &self.disc.view
    }

    /// Where the nucleus lies in that view.
    pub fn place(&self) -> Place {
        let Place { right, up } = Place::of_offset(self.root.offset, self.view());
        Place { right: self.disc.middle.right + right, up: self.disc.middle.up + up }
    }

    /// The zoom after going this `fraction` of the way.
    pub fn zoom(&self, fraction: f64) -> FloatExp {
        self.root.zoom(self.view(), fraction)
    }

    /// The minibrot, with the digits that a jump of this `fraction` of the way needs.
    pub fn refine(&self, fraction: f64, control: &Control) -> Result<Minibrot> {
        self.disc.search(fraction).refine(self.root, control)
    }

    /// The view halfway to the `refined` minibrot, turned so that [`Place::doubled`] holds.
    pub fn morphed_view(&self, refined: &Minibrot) -> View {
        let rotation = self.root.doubling_rotation(self.view());
        View { rotation, ..refined.view(self.view(), DOUBLING) }
    }
}
