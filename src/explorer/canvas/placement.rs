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
        if from.julia != to.julia
            || !USEFUL_MAGNIFICATIONS.contains(&magnification)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::{Size, Stretch, View};

    fn frame(zoom: &str, rotation: f64, flip: bool, stretch: Stretch, size: Size) -> Frame {
        let view = View::new("-0.75", "0.1", zoom).unwrap();
        Frame { view: View { rotation, flip, stretch, ..view }, size }
    }

    #[test]
    fn a_pixel_is_placed_on_the_sheets_pixel_of_the_same_point() {
        let stretches = [(3.0, 20.0), (0.5, -70.0)].map(|(ratio, angle)| Stretch { ratio, angle });
        let sheet = frame("1e500", 30.0, true, stretches[0], Size { width: 300, height: 200 });
        let mut screen =
            frame("3e500", -100.0, false, stretches[1], Size { width: 80, height: 50 });
        screen.view = screen.view.moved(screen.view.offset(0.3, -0.2));
        let placement = Placement::of(&sheet, &screen).unwrap();
        for [x, y] in [[0, 0], [79, 7], [31, 49]] {
            let point = screen.lattice(&sheet.view.centre).offset(screen.site(x, y));
            let [x, y] = placement.in_sheet([x, y].map(|at| f64::from(at) + 0.5));
            let found = sheet.view.offset((x - 150.0) / 100.0, (100.0 - y) / 100.0);
            assert!(((found - point).norm() / screen.pitch()).to_f64() < 1e-6);
        }
    }

    #[test]
    fn a_stretched_view_pans_by_whole_pixels_until_its_stretch_changes() {
        let stretch = Stretch { ratio: 40.0, angle: 20.0 };
        let sheet = frame("1e500", 30.0, true, stretch, Size { width: 300, height: 200 });
        let view = sheet.view.moved(sheet.view.offset(0.07, 0.03));
        let mut screen = Frame { view, ..sheet.clone() };
        assert_eq!(Placement::of(&sheet, &screen).unwrap().pan, Some([7, -3]));
        screen.view.stretch.angle = 21.0;
        assert_eq!(Placement::of(&sheet, &screen).unwrap().pan, None);
    }
}
