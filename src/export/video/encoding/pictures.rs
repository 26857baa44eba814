//! A video as numbered PNGs. Each is written under its own name, and a part lists their checksums.

use super::Recorder;
use crate::colour::Srgb;
use crate::control::Control;
use crate::error::{Result, io_error};
use crate::export::file_kind::{Band, BitDepth, Encoder, Parts};
use crate::export::part_folder::PartFolder;
use crate::export::png::Png;
use crate::export::video::{VideoFrame, VideoSettings};
use crate::files::{Draft, check_writable};
use crate::formats::Format;
use rayon::prelude::*;
use std::path::{Path, PathBuf};

const MIN_DIGITS: usize = 5;

pub struct Pictures<'a> {
    settings: &'a VideoSettings,
    output: &'a Path,
}

impl<'a> Pictures<'a> {
    pub fn new(settings: &'a VideoSettings, output: &'a Path) -> Self {
        Self { settings, output }
    }

    /// For `dive.png`, the first is `dive-00001.png`.
    pub fn path(&self, index: u32) -> PathBuf {
        let digits = self.settings.frames.to_string().len().max(MIN_DIGITS);
        let mut name = self.output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{:0digits$}.", index + 1));
        name.push(self.output.extension().unwrap_or_default());
        self.output.with_file_name(name)
    }

    /// Refuses names that could not be written.
    pub fn check(&self, overwrite: bool) -> Result<()> {
        let taken =
            (0..self.settings.frames).map(|index| self.path(index)).find(|path| path.exists());
        check_writable(&taken.unwrap_or_else(|| self.path(0)), overwrite)
    }

    fn write(&self, frame: &VideoFrame, folder: &PartFolder) -> Result<PathBuf> {
        let (area, path) = (self.settings.end.size.rect(), self.path(frame.index));
        let location = frame.location.as_ref().expect("the frames of PNGs have one");
        let kfr = Format::KallesFraktaler.write(location).text;
        let png =
            Png { dpi: None, area, bit_depth: BitDepth::Eight, location: location.to_toml(), kfr };

        // The encoder's dither leaves alone any colour that bytes can hold.
        let levels: Vec<f32> = (0..=u8::MAX).map(|byte| Srgb([byte; 3]).to_linear()[0]).collect();
        let linear = |pixel: &[u8; 3]| pixel.map(|byte| levels[usize::from(byte)]);
        let colours = frame.bytes.as_chunks().0.par_iter().map(linear).collect();
        let encoded = png.encode(&Band { rect: area, colours, centres: Default::default() })?;

        let mut draft = folder.draft(&path, true)?;
        png.write(draft.file(), &path, &mut Whole(Some(encoded)))?;
        draft.publish()?;
        Ok(path)
    }
}

impl Recorder for Pictures<'_> {
    fn record(
        &self,
        frames: &mut dyn Iterator<Item = VideoFrame>,
        folder: &PartFolder,
    ) -> Result<Vec<u8>> {
        // At once, so that a later run knows the frames for its own.
        folder.save_manifest()?;
        let checksums = frames.map(|frame| checksum(&self.write(&frame, folder)?));
        Ok(checksums.collect::<Result<Vec<_>>>()?.concat())
    }

    fn is_intact(&self, part: u32, folder: &PartFolder) -> bool {
        let found = self.settings.frames_of(part).map(|index| checksum(&self.path(index)));
        let found = found.collect::<Result<Vec<_>>>().map(|checksums| checksums.concat());
        found.is_ok_and(|found| folder.load(part).is_ok_and(|stored| stored == found))
    }

    fn join(&self, _: &PartFolder, control: &Control) -> Result<Option<Draft>> {
        let beyond = self.path(self.settings.frames);
        if beyond.exists() {
            control.notify(format!("{} and on are from another video", beyond.display()));
        }
        Ok(None)
    }
}

fn checksum(path: &Path) -> Result<[u8; 4]> {
    let contents = std::fs::read(path).map_err(io_error("read", path))?;
    Ok(crc32fast::hash(&contents).to_le_bytes())
}

/// A picture in one band.
struct Whole(Option<Vec<u8>>);

impl Parts for Whole {
    fn next(&mut self) -> Result<Option<Vec<u8>>> {
        Ok(self.0.take())
    }
}
