//! Where one frame's pixels lie in another.

use crate::numeric::Complex;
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
        let own = sheet.lattice(&sheet.view.centre);
        let seen = screen.lattice(&sheet.view.centre);
        let magnification = (own.pitch() / seen.pitch()).to_f64();
        if !USEFUL_MAGNIFICATIONS.contains(&magnification)
            || seen.origin.norm() > (sheet.radius() + screen.radius()) * 64.0
        {
            return None;
        }
        let [middle, step] = [seen.origin, seen.pixel()].map(|z| (z / own.pixel()).to_complex());
        let downward = |frame: &Frame| if frame.view.flip { 1.0 } else { -1.0 };
        let half =
            |frame: &Frame| [frame.size.width, frame.size.height].map(|n| f64::from(n) / 2.0);
        let in_sheet = |z: Complex| [z.re, z.im * downward(sheet)];
        let [left, top] = half(screen);
        let [width, height] = half(sheet);
        let [x, y] = in_sheet(middle + step * Complex::new(-left, -top * downward(screen)));
        let corner = [x + width, y + height];
        let from = &sheet.view;
        let to = &screen.view;
        let is_pan = sheet.size == screen.size
            && (&from.zoom, from.rotation, from.flip) == (&to.zoom, to.rotation, to.flip)
            && corner.iter().all(|at| (at - at.round()).abs() < PAN_TOLERANCE);
        Some(Self {
            corner,
            across: in_sheet(step),
            down: in_sheet(step * Complex::new(0.0, downward(screen))),
            magnification,
            pan: is_pan.then(|| corner.map(|at| at.round() as i32)),
        })
    }

    pub fn in_sheet(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.corner[axis] + x * self.across[axis] + y * self.down[axis])
    }
}
