//! Colours the samples of an EXR anew, without iterating.

use super::bands::{Band, Census};
use super::encoder::BandEncoder;
use super::exr_reader::ExrReader;
use super::file_kind::FileKind;
use crate::colour::{Colouring, Painter, Scale};
use crate::control::Control;
use crate::engine::Tile;
use crate::error::{ExportError, Result};
use crate::export::header::Header;
use crate::files::{Draft, Preflight, Role};
use crate::formats::{BitDepth, Location, PictureSettings, Samples};
use crate::view::{Frame, Size};
use std::path::PathBuf;

/// An EXR that has no scale is given one from about so many of its pixels.
const FITTED_PIXELS: u64 = 1 << 16;

pub struct ExrRecolouring {
    pub source: PathBuf,
    /// The EXR's own location, with the colouring that is wanted.
    pub location: Location,
    /// `None` keeps the depth that the EXR remembers.
    pub bit_depth: Option<BitDepth>,
    pub output: PathBuf,
    pub overwrite: bool,
}

impl ExrRecolouring {
    /// `others` has the caller's own files, which are checked together with the output.
    pub fn export(&self, others: Preflight, control: &Control) -> Result<()> {
        let Self { source, location, output, overwrite, .. } = self;
        let kind = FileKind::of_path(output)?;
        let reader = ExrReader::open(source, location)?;
        let colouring = location.colouring.clone().unwrap_or_default().checked()?;
        if let Some(signal) = missing_signal(&reader, &colouring) {
            return Err(ExportError::MissingSignal { path: source.clone(), signal }.into());
        }
        let area = reader.size.rect();
        kind.check_area(area)?;
        let settings = self.settings(reader.size);
        let bytes = kind.expected_bytes(reader.size.pixels(), settings.bit_depth);
        let files = others.writes(Role::Output, output, *overwrite);
        files.needs_room(Role::Output, output, bytes).check()?;

        let frame = Frame { view: location.view.clone(), size: settings.size() };
        let scale = reader.scale()?.map_or_else(|| fit(&reader, frame.size, control), Ok)?;
        let painter = Painter::for_frame(&colouring, &scale, &frame);
        let location =
            Location { colouring: Some(colouring), picture: Some(settings), ..location.clone() };
        let header = Header { area, bit_depth: settings.bit_depth, dpi: settings.dpi, location };
        let encoder = BandEncoder::new(kind, header, Some(&scale));
        let bands = reader.bands()?.map(|band| {
            let (rect, centres) = band?;
            control.check()?;
            control.report("colouring", f64::from(rect.y) / f64::from(area.height));
            let colours = painter.paint_tile(&centres);
            encoder.encode(&Band { rect, colours, centres, census: Census::default() })
        });
        let mut draft = Draft::create(output, *overwrite)?;
        encoder.write(draft.file(), output, bands, || None)?;
        draft.publish()
    }

    /// An EXR holds one sample for each pixel, however many its own colours had.
    fn settings(&self, Size { width, height }: Size) -> PictureSettings {
        let usual = PictureSettings { width, height, ..PictureSettings::default() };
        let own = self.location.picture.unwrap_or(usual);
        let bit_depth = self.bit_depth.unwrap_or(own.bit_depth);
        PictureSettings { samples: Samples::ONE, bit_depth, ..own }
    }
}

/// The first thing that the colouring reads and the file lacks.
fn missing_signal(reader: &ExrReader<'_>, colouring: &Colouring) -> Option<&'static str> {
    let has = |names: &[&str]| names.iter().all(|name| reader.has_channel(name));
    let lacks = [
        (!has(&["N", "NF"]) && !has(&["N0", "N1", "NF"]), "counts"),
        (colouring.tracing().is_needed(), "traced signals"),
        (colouring.needs_detail() && !has(&["DEX", "DEY"]), "distances"),
        (colouring.needs_angle() && !has(&["T"]), "angles"),
    ];
    lacks.into_iter().find_map(|(is_lacking, signal)| is_lacking.then_some(signal))
}

/// The scale of a spread of the file's pixels, which are those of a frame of `size`.
fn fit(reader: &ExrReader<'_>, size: Size, control: &Control) -> Result<Scale> {
    let stride = (reader.size.pixels() / FITTED_PIXELS) as usize | 1;
    let mut spread = Tile::default();
    for band in reader.bands()? {
        control.check()?;
        let (_, tile) = band?;
        spread.samples.extend(tile.samples.iter().step_by(stride));
        spread.details.extend(tile.details.iter().step_by(stride));
    }
    Ok(Scale::of_samples(&spread, size))
}
