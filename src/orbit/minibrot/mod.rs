//! Finds the minibrot of lowest period in a disc.
//!
//! One precise orbit, of the disc's centre, gives the period and the first digits of the nucleus.
//! A few more give as many digits as are wanted.

mod cell;
mod centre;
mod component;
mod in_table;
mod in_tower;
mod jets;
mod linear_bla;
mod newton;
mod nucleus;
mod pace;
mod period;
mod point;

pub use in_table::lowest_in_table;
pub use in_tower::lowest_in_tower;
pub use newton::Root;
pub use pace::Pace;
pub use period::Progress;

use crate::control::Control;
use crate::error::Result;
use crate::numeric::{ComplexExp, FloatExp};
use crate::threads::Pool;
use crate::view::{Centre, View};
use nucleus::Refinement;
use period::PeriodSearch;

/// The nucleus is right to this many bits below the view that it is wanted for, which is far more
/// than a centre keeps.
const SPARE_BITS: i64 = 72;
/// Above this period more digits take many seconds, and so these spare bits will do.
const LONG_PERIOD: u64 = 1 << 22;
const MIN_SPARE_BITS: i64 = 14;
/// After so many moves, which take a core about half a second, the search turns to the tower.
const PROVING_MOVES: u64 = 1 << 21;
/// The zoom at which the whole set fills the view.
pub const FRAMING_ZOOM: f64 = 0.8;
/// The share of the way to a minibrot at which the shape around it is doubled.
pub const DOUBLING: f64 = 0.5;
/// After a morph of [`DOUBLING`], the place `u` of the new picture shows what was at this times
/// `u²` from the nucleus in the old one, both in half-heights.
pub const DOUBLING_SCALE: f64 = 2.0 / FRAMING_ZOOM;

/// A minibrot that a [`Search`] has found.
#[derive(Clone, Debug, PartialEq)]
pub struct Minibrot {
    /// The nucleus, with as many digits as the search's fraction needs.
    pub nucleus: Centre,
    pub period: u64,
    /// The size, relative to the whole set.
    pub size: FloatExp,
}

/// A search for the minibrot of lowest period in a disc.
pub struct Search<'a> {
    pub view: &'a View,
    /// The offset of the disc's centre from the view's.
    pub offset: ComplexExp,
    pub radius: FloatExp,
    pub max_period: u64,
    /// The furthest [view](Minibrot::view) that the nucleus must serve.
    pub fraction: f64,
}

/// Runs a [`Search`] for all the digits of the nucleus.
pub fn find(
    view: &View,
    offset: ComplexExp,
    radius: FloatExp,
    max_period: u64,
    control: &Control,
) -> Result<Option<Minibrot>> {
    Search::new(view, offset, radius, max_period).run(control)
}

impl<'a> Search<'a> {
    /// A search for all the digits of the nucleus.
    pub fn new(view: &'a View, offset: ComplexExp, radius: FloatExp, max_period: u64) -> Self {
        Self { view, offset, radius, max_period, fraction: 1.0 }
    }

    /// `None` means that the disc holds no nucleus up to the highest period.
    pub fn run(&self, control: &Control) -> Result<Option<Minibrot>> {
        self.locate(control)?.map(|root| self.refine(root, control)).transpose()
    }

    /// The first half of [`Self::run`], which costs about one orbit whatever the fraction.
    pub fn locate(&self, control: &Control) -> Result<Option<Root>> {
        self.view.check_mandelbrot("finding a minibrot")?;
        let centre = self.centre();
        own_threads()?.install(|| {
            let mut proving = PeriodSearch::new(&centre, self.radius, self.max_period, control);
            let mut progress = proving.run(PROVING_MOVES)?;
            if let Progress::Unfinished = progress {
                if let Some(root) = lowest_in_tower(&centre, self.radius, self.max_period, control)?
                {
                    control.notify(format!(
                        "period {} is the lowest found, but not proven so",
                        root.period
                    ));
                    return Ok(Some(root));
                }
                progress = proving.run(u64::MAX)?;
            }
            Ok(progress.root())
        })
    }

    /// The second half of [`Self::run`], for the root that was located in this disc.
    pub fn refine(&self, root: Root, control: &Control) -> Result<Minibrot> {
        let zoom = root.zoom(self.view, self.fraction);
        let scale = self.radius.min(FloatExp::from(FRAMING_ZOOM) / zoom);
        let spare_bits = if root.period > LONG_PERIOD { MIN_SPARE_BITS } else { SPARE_BITS };
        let log2_error = scale.exponent.min(0) - spare_bits;
        let refinement = Refinement::new(&self.centre(), root);
        let nucleus = own_threads()?.install(|| refinement.finish(log2_error, control))?;
        let (re, im) = nucleus.to_floats();
        let nucleus = Centre::from_floats(&re, &im, scale);
        Ok(Minibrot { nucleus, period: root.period, size: root.size })
    }

    fn centre(&self) -> Centre {
        self.view.centre.moved(self.offset, self.radius)
    }
}

/// In the shared pool, each of a search's many short rounds would queue behind a picture's tiles.
pub fn own_threads() -> Result<Pool> {
    Pool::borrow(rayon::current_num_threads())
}

fn zoom_towards(size: FloatExp, from: &View, fraction: f64) -> FloatExp {
    let start = from.zoom.to_float_exp();
    let end = FloatExp::from(FRAMING_ZOOM) / size;
    start * FloatExp::from_log2((end / start).log2() * fraction)
}

impl Minibrot {
    /// The view that is `fraction` of the way from `from` to the minibrot, in the logarithm of the
    /// zoom. At a half the shape around it is doubled, at three quarters fourfold, and at 1 the
    /// minibrot fills the view.
    pub fn view(&self, from: &View, fraction: f64) -> View {
        let zoom = zoom_towards(self.size, from, fraction);
        View { centre: self.nucleus.clone(), ..from.with_zoom(zoom) }
    }
}

impl Root {
    /// The zoom that the minibrot's [view](Minibrot::view) will have.
    pub fn zoom(&self, from: &View, fraction: f64) -> FloatExp {
        zoom_towards(self.size, from, fraction)
    }

    /// The precision that the nucleus will need for that view.
    pub fn bits(&self, from: &View, fraction: f64) -> u32 {
        (self.zoom(from, fraction).exponent.max(0) + SPARE_BITS) as u32
    }

    /// The rotation at which [`DOUBLING_SCALE`] holds with no turn. Near the nucleus, the orbit at
    /// an offset δ does a period later what the orbit at δ² over the minibrot's complex size did.
    pub fn doubling_rotation(&self, from: &View) -> f64 {
        ((from.rotation + self.angle) / 2.0).rem_euclid(180.0)
    }
}
