//! The probe: a sparse grid that stands for a frame. A job's colour scale, its automatic iteration
//! limit and the forecast of its cost all come from sampling it.

use crate::view::{Frame, Grid, SUBPIXELS, Size};

const STANDARD_ROWS: u32 = 72;
const POINTS: f64 = 128.0 * STANDARD_ROWS as f64;
/// A rough probe takes at most every third point each way.
const ROUGH_STRIDE: f64 = 3.0;
/// It has so many columns in frames from 3:4 to 4:1.
const USUAL_COLUMNS: std::ops::RangeInclusive<u32> = 18..=96;

/// Its points lie at the same places whatever the resolution, so that a preview and a poster get
/// the same colours.
pub fn grid(size: Size) -> Grid {
    let aspect = f64::from(size.width) / f64::from(size.height);
    let axis = |pixels: u32, stretch: f64| {
        let count = (POINTS * stretch).sqrt().round().clamp(8.0, 256.0) as i32;
        let step = pixels as i32 * SUBPIXELS / count;
        (-step * (count - 1) / 2, step, count as u32)
    };
    let (left, across, columns) = axis(size.width, aspect);
    let (top, down, rows) = axis(size.height, aspect.recip());
    Grid { first: [left, top], step: [across, down], columns, rows, jitter: None }
}

/// About a thousand points, or as many as a smaller frame has. It misses the middle row, which may
/// be the real axis, whose points are unlike the frame's.
pub fn rough_grid(size: Size) -> Grid {
    let rows = STANDARD_ROWS / ROUGH_STRIDE as u32;
    let columns = size.width * rows / size.height / 2 * 2;
    if USUAL_COLUMNS.contains(&columns) && u64::from(columns * rows) <= size.pixels() {
        // A wider frame only adds columns, so it finds every slow point that a narrower one does.
        let step = size.height as i32 * SUBPIXELS / rows as i32;
        let first = [columns, rows].map(|count| -step * (count as i32 - 1) / 2);
        return Grid { first, step: [step; 2], columns, rows, jitter: None };
    }
    let whole = grid(size);
    let stride = (POINTS / size.pixels() as f64).sqrt().max(ROUGH_STRIDE) as u32;
    let [column, row] = [whole.columns, whole.rows].map(|count| (count / 2 + 1) % stride);
    Grid {
        first: whole.site(column, row),
        step: whole.step.map(|step| step * stride as i32),
        columns: (whole.columns - column).div_ceil(stride),
        rows: (whole.rows - row).div_ceil(stride),
        jitter: None,
    }
}

/// The frame that stands for all sizes of a view in one shape. At 16:9 its pixels are the probe's
/// points.
pub fn standard_frame(frame: &Frame) -> Frame {
    let aspect = f64::from(frame.size.width) / f64::from(frame.size.height);
    let width = (aspect * f64::from(STANDARD_ROWS)).round().clamp(1.0, Size::MAX_SIDE.into());
    Frame { view: frame.view.clone(), size: Size { width: width as u32, height: STANDARD_ROWS } }
}
