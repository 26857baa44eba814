//! Where one frame's pixels lie in another.

use crate::explorer::navigation::Place;
use crate::view::Frame;

/// Beyond these magnifications a picture is a speck or a blur, and shows nothing.
const USEFUL_MAGNIFICATIONS: std::ops::RangeInclusive<f64> = 1.0 / 64.0..=2048.0;
/// How near to whole pixels a shift must be to count as a pan.
const PAN_TOLERANCE: f64 = 1e-4;

/// The screen's point `[x, y]` is the sheet's `corner + x·across + y·down`, all in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub corner: [f64; 2],
    pub across: [f64; 2],
    pub down: [f64; 2],
    /// Screen pixels in one of the sheet's.
    pub magnification: f64,
    /// The corner, if the screen's pixels are the sheet's own.
    pub pan: Option<[i32; 2]>,
}

impl Placement {
    /// Returns `None` if the sheet is out of sight, or too small or too large to show anything.
    pub fn of(sheet: &Frame, screen: &Frame) -> Option<Self> {
        let from = &sheet.view;
        let to = &screen.view;
        let apart = to.centre.offset_from(&from.centre, screen.pitch());
        let magnification = (sheet.pitch() / screen.pitch()).to_f64();
        if !USEFUL_MAGNIFICATIONS.contains(&magnification)
            || apart.norm() > (sheet.radius() + screen.radius()) * 64.0
        {
            return None;
        }
        let Place { right, up } = Place::of_pixel([0.0; 2], screen.size);
        let corner = Place::of_offset(apart + to.offset(right, up), from).to_pixel(sheet.size);
        let heights = f64::from(sheet.size.height) / f64::from(screen.size.height);
        let step = |right: f64, up: f64| {
            let Place { right, up } = Place::of_offset(to.offset(right, up), from);
            [right * heights, -up * heights]
        };
        let is_pan = sheet.size == screen.size
            && (&from.zoom, from.rotation, from.flip) == (&to.zoom, to.rotation, to.flip)
            && from.stretch == to.stretch
            && corner.iter().all(|at| (at - at.round()).abs() < PAN_TOLERANCE);
        Some(Self {
            corner,
            across: step(1.0, 0.0),
            down: step(0.0, -1.0),
            magnification,
            pan: is_pan.then(|| corner.map(|at| at.round() as i32)),
        })
    }

    pub fn in_sheet(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.corner[axis] + x * self.across[axis] + y * self.down[axis])
    }
}
