//! The points that an engine samples.
//!
//! Each point is a site, two integers, of a lattice laid over the plane. Integers are exact on
//! every device, so a point is the same whichever tile it falls in, and a grid costs no upload.

use super::Matrix;
use crate::numeric::{ComplexExp, FloatExp};
use std::ops::Range;

/// Lattice units in a pixel.
pub const SUBPIXELS: i32 = 256;

/// Site `[i, j]` lies at `origin + unit × stretch(i + j√−1)` from the plan's reference point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    pub origin: ComplexExp,
    /// In a Julia set, how far the points' c is from the one that was planned for.
    pub c_offset: ComplexExp,
    pub unit: ComplexExp,
    /// It is symmetric and shortens nothing. An error that is small beside the [pitch](Self::pitch)
    /// is therefore small in the picture, whatever its direction.
    pub stretch: Matrix,
}

impl Lattice {
    #[inline(always)]
    pub fn offset(&self, site: [i32; 2]) -> ComplexExp {
        self.origin + self.unit * self.stretch.at_site(site)
    }

    /// The steps from one site to the next, over two to the power of the unit's exponent.
    pub fn steps(&self) -> Matrix {
        self.stretch.map(|axis| self.unit.mantissa * axis)
    }

    /// The same two steps, at their true size.
    pub fn axes(&self) -> [ComplexExp; 2] {
        [self.stretch.across, self.stretch.up].map(|axis| self.unit * axis)
    }

    /// The step of one pixel along the first axis, before the stretch. Engines measure in it.
    pub fn pixel(&self) -> ComplexExp {
        self.unit * f64::from(SUBPIXELS)
    }

    pub fn pitch(&self) -> FloatExp {
        self.pixel().norm()
    }
}

/// Moves each site of a grid within its pixel. Twin: `shaders/points.wesl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jitter {
    pub seed: u32,
    /// Which of a pixel's samples this is.
    pub sample: u32,
}

impl Jitter {
    /// A pixel's samples follow Roberts's R2 sequence, from a start that is hashed from the site.
    #[inline(always)]
    pub fn apply(self, [i, j]: [i32; 2]) -> [i32; 2] {
        let across = mix(mix(self.seed ^ i as u32) ^ j as u32);
        let shift = |start: u32, step: u32| {
            (start.wrapping_add(self.sample.wrapping_mul(step)) >> 24) as i32 - SUBPIXELS / 2
        };
        [i + shift(across, 0xc13f_a9a9), j + shift(mix(across), 0x91e1_0da5)]
    }
}

/// Wellons's lowbias32 hash.
#[inline(always)]
fn mix(bits: u32) -> u32 {
    let bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
    bits ^ (bits >> 16)
}

/// Evenly spaced sites, row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub first: [i32; 2],
    pub step: [i32; 2],
    pub columns: u32,
    pub rows: u32,
    pub jitter: Option<Jitter>,
}

impl Grid {
    #[inline(always)]
    pub fn site(&self, column: u32, row: u32) -> [i32; 2] {
        let site = [
            self.first[0] + column as i32 * self.step[0],
            self.first[1] + row as i32 * self.step[1],
        ];
        self.jitter.map_or(site, |jitter| jitter.apply(site))
    }

    fn part(&self, columns: Range<u32>, rows: Range<u32>) -> Self {
        Self {
            first: Self { jitter: None, ..*self }.site(columns.start, rows.start),
            columns: columns.len() as u32,
            rows: rows.len() as u32,
            ..*self
        }
    }
}

/// Sites on circles about site zero, a circle to a row. Twin: `shaders/points.wesl`.
///
/// Both coordinates are odd, so that no ray runs along an axis, which may be the real one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polar {
    /// The direction of each column, as a vector of length [`Self::ONE`].
    pub directions: Vec<[i32; 2]>,
    /// The radius of each row, in lattice units and below [`Self::ONE`].
    pub radii: Vec<i32>,
}

impl Polar {
    pub const ONE: i32 = 1 << 23;

    #[inline(always)]
    pub fn site(&self, column: usize, row: usize) -> [i32; 2] {
        let radius = i64::from(self.radii[row]);
        let scaled = |part: i32| ((radius * i64::from(part)) >> Self::ONE.ilog2()) as i32;
        self.directions[column].map(|part| scaled(part) | 1)
    }
}

/// The same `offsets` from each of the `centres`, an offset to a row. Twin: `shaders/points.wesl`.
///
/// A hash of each centre mirrors and transposes its offsets, so that they make no moiré.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clusters {
    pub centres: Vec<[i32; 2]>,
    /// Each is shorter than a pixel.
    pub offsets: Vec<[i32; 2]>,
}

impl Clusters {
    #[inline(always)]
    pub fn site(&self, column: usize, row: usize) -> [i32; 2] {
        let [i, j] = self.centres[column];
        let [x, y] = self.offsets[row];
        let bits = mix(mix(i as u32) ^ j as u32);
        let x = if bits & 1 == 0 { x } else { -x };
        if bits & 2 == 0 { [i + x, j + y] } else { [i + y, j + x] }
    }
}

/// Which sites of a lattice are meant.
#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    Grid(Grid),
    Polar(Polar),
    Clusters(Clusters),
    List(Vec<[i32; 2]>),
}

/// Sites of a lattice, in a fixed order.
#[derive(Clone, Debug, PartialEq)]
pub struct Points {
    pub lattice: Lattice,
    pub layout: Layout,
}

impl Points {
    pub fn grid(lattice: Lattice, grid: Grid) -> Self {
        Self { lattice, layout: Layout::Grid(grid) }
    }

    pub fn polar(lattice: Lattice, polar: Polar) -> Self {
        Self { lattice, layout: Layout::Polar(polar) }
    }

    pub fn clusters(lattice: Lattice, clusters: Clusters) -> Self {
        Self { lattice, layout: Layout::Clusters(clusters) }
    }

    pub fn list(lattice: Lattice, sites: Vec<[i32; 2]>) -> Self {
        Self { lattice, layout: Layout::List(sites) }
    }

    /// The numbers of columns and rows. A list is one row.
    pub fn shape(&self) -> (usize, usize) {
        match &self.layout {
            Layout::Grid(grid) => (grid.columns as usize, grid.rows as usize),
            Layout::Polar(polar) => (polar.directions.len(), polar.radii.len()),
            Layout::Clusters(clusters) => (clusters.centres.len(), clusters.offsets.len()),
            Layout::List(sites) => (sites.len(), 1),
        }
    }

    pub fn len(&self) -> usize {
        let (columns, rows) = self.shape();
        columns * rows
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn site(&self, index: usize) -> [i32; 2] {
        match &self.layout {
            Layout::Grid(grid) => {
                let columns = grid.columns as usize;
                grid.site((index % columns) as u32, (index / columns) as u32)
            }
            Layout::Polar(polar) => {
                let columns = polar.directions.len();
                polar.site(index % columns, index / columns)
            }
            Layout::Clusters(clusters) => {
                let columns = clusters.centres.len();
                clusters.site(index % columns, index / columns)
            }
            Layout::List(sites) => sites[index],
        }
    }

    /// The lower and upper corners of a box that holds every site. `None` if there are none.
    pub fn bounds(&self) -> Option<[[i32; 2]; 2]> {
        let span = |sites: &[[i32; 2]], margin: i32| {
            let along = |axis: usize| sites.iter().map(move |site| site[axis]);
            let lower = [along(0).min()? - margin, along(1).min()? - margin];
            let upper = [along(0).max()? + margin, along(1).max()? + margin];
            Some([lower, upper])
        };
        match &self.layout {
            Layout::Grid(_) => {
                let last = self.len().checked_sub(1)?;
                span(&[self.site(0), self.site(last)], SUBPIXELS)
            }
            Layout::Polar(polar) => span(&[[0; 2]], polar.radii.iter().max()? + 1),
            Layout::Clusters(clusters) => span(&clusters.centres, SUBPIXELS),
            Layout::List(sites) => span(sites, 0),
        }
    }

    /// The offset of a point from the plan's reference point.
    #[inline(always)]
    pub fn offset(&self, index: usize) -> ComplexExp {
        self.lattice.offset(self.site(index))
    }

    /// The indices of up to `max_points` points. Any run of them from the first is spread evenly,
    /// since they advance by the golden ratio.
    pub fn spread(&self, max_points: usize) -> Vec<u32> {
        let len = self.len() as u64;
        let [i, j] = if self.is_empty() { [0; 2] } else { self.site(0) };
        let is_coprime = |step: &u64| rug::Integer::from(*step).gcd(&len.max(1).into()) == 1;
        let step = ((len as f64 * 0.618_033_988_749_895) as u64..).find(is_coprime).unwrap_or(1);
        let first = u64::from(mix(mix(i as u32) ^ j as u32));
        (0..len.min(max_points as u64))
            .map(|number| ((first + number * step) % len) as u32)
            .collect()
    }

    /// The points of these indices.
    pub fn select(&self, indices: &[u32]) -> Self {
        Self::list(self.lattice, indices.iter().map(|&index| self.site(index as usize)).collect())
    }

    /// The same points in the same order, in parts of at most `max_points`.
    pub fn split(&self, max_points: usize) -> Vec<Self> {
        let spans = |total: u32, each: u32| {
            (0..total).step_by(each as usize).map(move |at| at..total.min(at.saturating_add(each)))
        };
        let blocks = || {
            let (columns, rows) = self.shape();
            let max_points = u32::try_from(max_points).unwrap_or(u32::MAX);
            spans(rows as u32, (max_points / (columns as u32).max(1)).max(1)).flat_map(
                move |rows| {
                    spans(columns as u32, max_points).map(move |columns| (columns, rows.clone()))
                },
            )
        };
        match &self.layout {
            Layout::Grid(grid) => blocks()
                .map(|(across, down)| Self::grid(self.lattice, grid.part(across, down)))
                .collect(),
            Layout::Polar(polar) => {
                let part = |(across, down): (Range<u32>, Range<u32>)| Polar {
                    directions: polar.directions[across.start as usize..across.end as usize].into(),
                    radii: polar.radii[down.start as usize..down.end as usize].into(),
                };
                blocks().map(|block| Self::polar(self.lattice, part(block))).collect()
            }
            Layout::Clusters(Clusters { centres, offsets }) => {
                let part = |(across, down): (Range<u32>, Range<u32>)| Clusters {
                    centres: centres[across.start as usize..across.end as usize].into(),
                    offsets: offsets[down.start as usize..down.end as usize].into(),
                };
                blocks().map(|block| Self::clusters(self.lattice, part(block))).collect()
            }
            Layout::List(sites) => sites
                .chunks(max_points)
                .map(|part| Self::list(self.lattice, part.to_vec()))
                .collect(),
        }
    }
}
