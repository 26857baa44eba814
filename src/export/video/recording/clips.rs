//! Encodes each part as a clip, with an ffmpeg process of its own, and joins the clips without
//! encoding again.
//!
//! ffmpeg runs in the folder of parts, and every name that it is given starts with `file:`. So
//! nothing in a user's file name can be read as an option, a protocol or a pattern.

use crate::error::{Result, io_error};
use crate::export::part_folder::{PartFile, PartFolder};
use crate::export::video::encoding::{Codec, Container, Encoding, ffmpeg};
use crate::export::video::frames::VideoFrame;
use crate::export::video::parts::Parts;
use crate::export::video::request::Video;
use crate::files::Draft;
use crate::stored::checksum_of_file;
use std::io::Write;
use std::process::Command;

/// Gives the draft of a part's clip.
pub fn encode(
    video: &Video,
    encoding: Encoding,
    part: u32,
    mut frames: impl Iterator<Item = VideoFrame>,
    folder: &PartFolder,
) -> Result<Draft> {
    let draft = folder.draft(&folder.path_of(PartFile::Clip(part)), true)?;
    let mut command = ffmpeg::command(&encoding.arguments(video.size, video.fps));
    let format = if encoding.codec == Codec::Prores { "mov" } else { "mp4" };
    write_to(&mut command, format, &draft, video)?;
    ffmpeg::run(&mut command, |input| frames.try_for_each(|frame| input.write_all(&frame.bytes)))?;
    Ok(draft)
}

/// Gives a finished clip its name, and returns its checksum.
pub fn keep(clip: Draft, folder: &PartFolder) -> Result<u32> {
    // The manifest comes first, since saving it removes the clips of any earlier job.
    folder.save_manifest()?;
    let checksum = checksum_of_file(clip.path()).map_err(io_error("read", clip.path()))?;
    clip.publish().map(|()| checksum)
}

/// Gives the draft of the whole video, with its sound.
pub fn join(video: &Video, encoding: Encoding, folder: &PartFolder) -> Result<Draft> {
    let container = Container::of_path(&video.output)?;
    let mut command = ffmpeg::command("-f concat -safe 0 -protocol_whitelist pipe,file -i pipe:0");
    if let Some(audio) = &video.audio {
        audio.add_to(&mut command, container, f64::from(video.frames()) / video.fps);
    }
    command.args(["-c:v", "copy"]);
    if encoding.codec == Codec::Hevc && container != Container::Mkv {
        // Apple's players take no other tag.
        command.args(["-tag:v", "hvc1"]);
    }
    let draft = folder.draft(&video.output, video.overwrite)?;
    write_to(&mut command, container.format_arguments(), &draft, video)?;
    let parts = Parts::of(video);
    let microseconds = |frame: u32| (f64::from(frame) * 1e6 / video.fps).round();
    ffmpeg::run(&mut command, |list| {
        (0..parts.count()).try_for_each(|part| {
            // A clip's own length is rounded to milliseconds, and those errors would add up.
            let frames = parts.frames_of(part);
            let duration = microseconds(frames.end) - microseconds(frames.start);
            writeln!(list, "file file:{}\nduration {duration}us", PartFile::Clip(part).name())
        })
    })?;
    Ok(draft)
}

fn write_to(command: &mut Command, format: &str, draft: &Draft, video: &Video) -> Result<()> {
    let path = std::path::absolute(draft.path()).map_err(io_error("write", draft.path()))?;
    command.arg("-f").args(format.split(' ')).arg("-y").arg(ffmpeg::file_argument(&path));
    command.current_dir(PartFolder::path_for(&video.output));
    Ok(())
}
