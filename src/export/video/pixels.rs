//! A frame's bytes, as its encoder takes them. Twin: `shaders/video/pixels.wesl`.
//!
//! YUV is by the BT.709 matrix, in video range. Chroma lies on the even columns, between the rows.

use crate::colour::srgb;
use crate::view::Size;
use rayon::prelude::*;
use std::ops::Range;

/// A pixel in 16-bit sRGB.
pub type Encoded = [u16; 3];

/// The weights of red, green and blue in BT.709's luma.
pub const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelFormat {
    /// Three bytes for each pixel. The others are in planes.
    Rgb,
    Yuv420,
    Yuv420Ten,
    Yuv422Ten,
}

impl PixelFormat {
    /// ffmpeg's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rgb => "rgb24",
            Self::Yuv420 => "yuv420p",
            Self::Yuv420Ten => "yuv420p10le",
            Self::Yuv422Ten => "yuv422p10le",
        }
    }

    pub fn value_bytes(self) -> usize {
        if matches!(self, Self::Rgb | Self::Yuv420) { 1 } else { 2 }
    }

    /// The rows of pixels that share one of chroma; zero without chroma.
    pub fn chroma_rows(self) -> usize {
        match self {
            Self::Rgb => 0,
            Self::Yuv422Ten => 1,
            Self::Yuv420 | Self::Yuv420Ten => 2,
        }
    }

    pub fn bytes(self, size: Size) -> usize {
        let pixels = size.pixels() as usize;
        self.value_bytes() * (pixels + pixels.checked_div(self.chroma_rows()).unwrap_or(2 * pixels))
    }

    /// Luma is dithered, and chroma is not.
    pub fn convert(self, pixels: &[Encoded], size: Size) -> Vec<u8> {
        let mut bytes = vec![0; self.bytes(size)];
        let width = size.width as usize;
        let colour =
            |x: usize, y: usize| pixels[y * width + x].map(|level| f32::from(level) / 65535.0);
        let dither = |x: usize, y: usize| srgb::dither(x as u32, y as u32);
        if self == Self::Rgb {
            self.fill(&mut bytes, 3 * width, |at, y| {
                255.0 * colour(at / 3, y)[at % 3] + dither(at / 3, y)
            });
            return bytes;
        }
        let gain = if self.value_bytes() == 1 { 1.0 } else { 4.0 };
        let rows = self.chroma_rows();
        let (luma, chroma) = bytes.split_at_mut(self.value_bytes() * pixels.len());
        self.fill(luma, width, |x, y| gain * (16.0 + 219.0 * luma_of(colour(x, y))) + dither(x, y));
        for (plane, channel) in chroma.chunks_mut(chroma.len() / 2).zip([2, 0]) {
            self.fill(plane, width / 2, |x, y| {
                let mut sum = 0.0;
                for y in rows * y..rows * (y + 1) {
                    for (x, weight) in [((2 * x).max(1) - 1, 0.25), (2 * x, 0.5), (2 * x + 1, 0.25)]
                    {
                        sum += weight * (colour(x, y)[channel] - luma_of(colour(x, y)));
                    }
                }
                gain * (128.0 + 112.0 * sum / rows as f32 / (1.0 - LUMA[channel]))
            });
        }
        bytes
    }

    fn fill(self, plane: &mut [u8], width: usize, value: impl Fn(usize, usize) -> f32 + Sync) {
        let rows = plane.par_chunks_mut(width * self.value_bytes()).with_min_len(16).enumerate();
        rows.for_each(|(y, row)| {
            let level = |x: usize| (value(x, y) + 0.5) as u16;
            if self.value_bytes() == 1 {
                row.iter_mut().enumerate().for_each(|(x, byte)| *byte = level(x) as u8);
            } else {
                let pairs = row.as_chunks_mut().0.iter_mut().enumerate();
                pairs.for_each(|(x, pair)| *pair = level(x).to_le_bytes());
            }
        });
    }

    /// The values of all planes that belong to some `rows` of a frame. The rows must not part any
    /// that share chroma.
    pub fn values_in(self, bytes: &[u8], size: Size, rows: Range<u32>) -> Vec<u16> {
        let pixels = size.pixels() as usize;
        let [start, end] = [rows.start, rows.end].map(|row| (row * size.width) as usize);
        let value = |at: usize| match self.value_bytes() {
            1 => u16::from(bytes[at]),
            _ => u16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]]),
        };
        if self == Self::Rgb {
            return (3 * start..3 * end).map(value).collect();
        }
        let sharing = 2 * self.chroma_rows();
        let chroma = |first: usize| first + start / sharing..first + end / sharing;
        (start..end)
            .chain(chroma(pixels))
            .chain(chroma(pixels + pixels / sharing))
            .map(value)
            .collect()
    }

    /// The mean luma of a frame, from 0 to 255.
    pub fn mean_luma(self, bytes: &[u8], size: Size) -> f64 {
        let pixels = size.pixels() as usize;
        let mean = |sum: u64| sum as f64 / pixels as f64;
        if self == Self::Rgb {
            let sum = |k: usize| bytes[k..].iter().step_by(3).map(|&byte| u64::from(byte)).sum();
            return (0..3).map(|k| f64::from(LUMA[k]) * mean(sum(k))).sum();
        }
        let rows =
            bytes[..self.value_bytes() * pixels].chunks(self.value_bytes() * size.width as usize);
        let sum = |row: &[u8]| -> u32 {
            match self.value_bytes() {
                1 => 4 * row.iter().map(|&byte| u32::from(byte)).sum::<u32>(),
                _ => {
                    row.as_chunks().0.iter().map(|&pair| u32::from(u16::from_le_bytes(pair))).sum()
                }
            }
        };
        (mean(rows.map(|row| u64::from(sum(row))).sum()) / 4.0 - 16.0) * 255.0 / 219.0
    }
}

#[inline(always)]
pub fn luma_of([red, green, blue]: [f32; 3]) -> f32 {
    LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue
}
