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
use crate::formats::video_comment;
use crate::stored::checksum_of_file;
use std::ffi::OsString;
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

/// Gives the draft of the whole video, with its sound and its location.
pub fn join(video: &Video, encoding: Encoding, folder: &PartFolder) -> Result<Draft> {
    let container = Container::of_path(&video.output)?;
    let list = scratch_file(&list_of_clips(video), folder)?;
    let tags = scratch_file(&tags_of(video), folder)?;
    let mut command = ffmpeg::command("-f concat -safe 0 -protocol_whitelist file -i");
    command.arg(name_of(&list)).args(["-f", "ffmetadata", "-i"]).arg(name_of(&tags));
    if video.audio.is_some() {
        let sound =
            format!("-f nut -i pipe:0 -map 0:v -map 2:a -c:a {}", container.audio_arguments());
        command.args(sound.split(' '));
    }
    command.args(["-map_metadata", "1", "-c:v", "copy"]);
    if encoding.codec == Codec::Hevc && container != Container::Mkv {
        // Apple's players take no other tag.
        command.args(["-tag:v", "hvc1"]);
    }
    let draft = folder.draft(&video.output, video.overwrite)?;
    write_to(&mut command, container.format_arguments(), &draft, video)?;
    let seconds = f64::from(video.frames()) / video.fps;
    let mut sounds = video.audio.iter();
    ffmpeg::run(&mut command, |input| sounds.try_for_each(|audio| audio.feed(input, seconds)))?;
    Ok(draft)
}

fn list_of_clips(video: &Video) -> String {
    let parts = Parts::of(video);
    let microseconds = |frame: u32| (f64::from(frame) * 1e6 / video.fps).round();
    let entry = |part: u32| {
        // A clip's own length is rounded to milliseconds, and those errors would add up.
        let frames = parts.frames_of(part);
        let duration = microseconds(frames.end) - microseconds(frames.start);
        format!("file file:{}\nduration {duration}us\n", PartFile::Clip(part).name())
    };
    (0..parts.count()).map(entry).collect()
}

/// The video's tags, as ffmpeg reads them from a file. A deep location is too long for an argument.
fn tags_of(video: &Video) -> String {
    let mut tags = String::from(";FFMETADATA1\ncomment=");
    for character in video_comment(&video.location.to_toml()).chars() {
        tags.extend("=;#\\\n".contains(character).then_some('\\'));
        tags.push(character);
    }
    tags + "\n"
}

/// A file in the folder of parts, which is removed when it is dropped.
fn scratch_file(text: &str, folder: &PartFolder) -> Result<Draft> {
    let mut draft = folder.draft(&folder.path_of(PartFile::Clip(0)), true)?;
    draft.file().write_all(text.as_bytes()).map_err(io_error("write", draft.path()))?;
    Ok(draft)
}

fn name_of(scratch_file: &Draft) -> OsString {
    ffmpeg::file_argument(scratch_file.path().file_name().unwrap_or_default().as_ref())
}

fn write_to(command: &mut Command, format: &str, draft: &Draft, video: &Video) -> Result<()> {
    let path = std::path::absolute(draft.path()).map_err(io_error("write", draft.path()))?;
    command.arg("-f").args(format.split(' ')).arg("-y").arg(ffmpeg::file_argument(&path));
    command.current_dir(PartFolder::path_for(&video.output));
    Ok(())
}
