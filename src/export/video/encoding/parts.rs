//! Encodes each part with an ffmpeg process of its own, and joins them without encoding again.
//!
//! ffmpeg runs in the folder of parts and writes only to names of Hadal's making, so nothing in a
//! user's file name can be read as an option, a protocol or a pattern.

use super::{Codec, Container, Encoding, Recorder, ffmpeg};
use crate::control::Control;
use crate::error::{Result, io_error};
use crate::export::part_folder::PartFolder;
use crate::export::video::{VideoFrame, VideoSettings};
use crate::files::Draft;
use std::io::Write;
use std::path::Path;
use std::process::Command;

pub struct EncodedParts<'a>(pub &'a VideoSettings, pub Encoding);

impl Recorder for EncodedParts<'_> {
    fn record(
        &self,
        frames: &mut dyn Iterator<Item = VideoFrame>,
        folder: &PartFolder,
    ) -> Result<Vec<u8>> {
        let (Self(settings, encoding), draft) = (self, folder.draft(&folder.output, true)?);
        let mut command = ffmpeg::command(&encoding.arguments(settings.end.size, settings.fps));
        let format = if encoding.codec == Codec::Prores { "mov" } else { "mp4" };
        ffmpeg::run(write_to(&mut command, format, &draft), |input| {
            frames.map(|frame| frame.bytes).try_for_each(|bytes| input.write_all(&bytes))
        })?;
        std::fs::read(draft.path()).map_err(io_error("read", draft.path()))
    }

    fn join(&self, folder: &PartFolder, control: &Control) -> Result<Option<Draft>> {
        control.report("joining", 0.0);
        let Self(settings @ VideoSettings { container, fps, .. }, encoding) = self;
        // A part is read through its index, so the checksum that ends a stored one is not seen.
        let mut command =
            ffmpeg::command("-f concat -safe 0 -protocol_whitelist pipe,file -i pipe:0");
        if let Some(audio) = &settings.audio {
            audio.add_to(&mut command, *container, f64::from(settings.frames) / fps);
        }
        command.args(["-c:v", "copy"]);
        if encoding.codec == Codec::Hevc && *container != Container::Mkv {
            // Apple's players take no other.
            command.args(["-tag:v", "hvc1"]);
        }
        let draft = folder.draft(&folder.output, folder.overwrite)?;
        ffmpeg::run(write_to(&mut command, container.arguments()[0], &draft), |list| {
            (0..settings.part_count()).try_for_each(|part| {
                // A part's own length is rounded to milliseconds, which would add up.
                let frames = settings.frames_of(part);
                let [start, end] =
                    [frames.start, frames.end].map(|frame| (f64::from(frame) * 1e6 / fps).round());
                let name = name_of(&folder.part_path(part));
                writeln!(list, "file file:{name}\nduration {}us", end - start)
            })
        })?;
        Ok(Some(draft))
    }
}

fn write_to<'a>(command: &'a mut Command, format: &str, draft: &Draft) -> &'a mut Command {
    command.args(format!("-f {format} -y file:{}", name_of(draft.path())).split(' '));
    command.current_dir(draft.path().parent().expect("a draft is in a folder"))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
