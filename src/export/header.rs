//! What the files of pictures have in common.

use crate::colour::srgb;
use crate::formats::{BitDepth, Dpi, Location};
use crate::view::Rect;
use rayon::prelude::*;

/// All that a picture's file holds besides its pixels.
#[derive(Clone)]
pub struct Header {
    /// The part of the frame that it shows, which places the dither.
    pub area: Rect,
    pub bit_depth: BitDepth,
    pub dpi: Option<Dpi>,
    pub location: Location,
}

/// The name of the program that wrote a file.
pub const SOFTWARE: &str = concat!("Hadal ", env!("CARGO_PKG_VERSION"));

/// The dithered sRGB bytes of the pixels of `rect`, whose `colours` are in linear light.
pub fn to_8_bits(rect: Rect, colours: &[[f32; 3]]) -> Vec<u8> {
    let width = rect.width as usize;
    let mut pixels = vec![[0; 3]; colours.len()];
    let rows = pixels.par_chunks_mut(width).zip(colours.par_chunks(width));
    rows.enumerate().for_each(|(row, (pixels, colours))| {
        for ((x, pixel), &colour) in (rect.x..).zip(pixels).zip(colours) {
            *pixel = srgb::to_8_bits(colour, x, rect.y + row as u32);
        }
    });
    pixels.into_flattened()
}
