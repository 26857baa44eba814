//! Cuts points into compact patches, each a batch for one thread. A list counts as one row.

use crate::control::lock;
use crate::view::{Layout, Points};
use std::ops::Range;
use std::sync::Mutex;

/// Enough points to refill the lanes from, and few enough to stay in the nearest caches.
pub const BATCH_POINTS: usize = 512;
const BATCH_ROWS: usize = 16;

pub struct Patches {
    columns: usize,
    rows: usize,
    width: usize,
    height: usize,
}

pub struct Patch {
    band: usize,
    columns: Range<usize>,
    rows: Range<usize>,
    stride: usize,
}

impl Patches {
    pub fn new(points: &Points) -> Self {
        let (columns, rows) = points.shape();
        // Small tiles get small patches, so that every thread has a few.
        let share = points.len() / (4 * rayon::current_num_threads());
        let area = share.clamp(4 * BATCH_ROWS, BATCH_POINTS);
        let height = rows.clamp(1, BATCH_ROWS);
        Self { columns, rows, width: area / height, height }
    }

    pub fn count(&self) -> usize {
        self.columns.div_ceil(self.width) * self.rows.div_ceil(self.height)
    }

    /// The numbers run down the picture first, so that threads seldom write to the same band at
    /// once.
    pub fn get(&self, number: usize) -> Patch {
        let bands = self.rows.div_ceil(self.height);
        let band = number % bands;
        let left = number / bands * self.width;
        Patch {
            band,
            columns: left..self.columns.min(left + self.width),
            rows: band * self.height..self.rows.min((band + 1) * self.height),
            stride: self.columns,
        }
    }

    pub fn bands<'a, T>(&self, values: &'a mut [T]) -> Vec<Mutex<&'a mut [T]>> {
        values.chunks_mut((self.columns * self.height).max(1)).map(Mutex::new).collect()
    }
}

impl Patch {
    pub fn sites(&self, points: &Points) -> Vec<[i32; 2]> {
        match &points.layout {
            Layout::Grid(grid) => {
                let mut sites = Vec::with_capacity(self.columns.len() * self.rows.len());
                for row in self.rows.clone() {
                    sites.extend(self.columns.clone().map(|at| grid.site(at as u32, row as u32)));
                }
                sites
            }
            Layout::Polar(polar) => {
                let circle = |row| self.columns.clone().map(move |column| polar.site(column, row));
                self.rows.clone().flat_map(circle).collect()
            }
            Layout::Clusters(clusters) => {
                let row = |row| self.columns.clone().map(move |column| clusters.site(column, row));
                self.rows.clone().flat_map(row).collect()
            }
            Layout::List(sites) => sites[self.columns.clone()].to_vec(),
        }
    }

    pub fn scatter<T: Copy>(&self, values: &[T], bands: &[Mutex<&mut [T]>]) {
        let Some(band) = bands.get(self.band) else { return };
        let mut band = lock(band);
        for (row, values) in band.chunks_mut(self.stride).zip(values.chunks(self.columns.len())) {
            row[self.columns.clone()].copy_from_slice(values);
        }
    }
}
