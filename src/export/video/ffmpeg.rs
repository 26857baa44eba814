//! Encodes each part with an ffmpeg process of its own, and joins them without encoding again.
//!
//! ffmpeg runs in the folder of parts and is given only names of Hadal's making, so nothing in a
//! user's file name can be read as an option, a protocol or a pattern.

use super::frames::VideoFrame;
use super::recorder::Recorder;
use super::settings::{Container, VideoSettings};
use crate::control::Control;
use crate::error::{Error, Result, io_error};
use crate::export::part_folder::PartFolder;
use crate::files::Draft;
use crate::view::Size;
use std::io::{self, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};

/// The frames are sRGB. Without these, ffmpeg would convert by one matrix and players by another.
/// From version 7.1 it takes the tags from the frames, and before that from the encoder's options.
const COLOUR: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv \
    -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 \
    -color_range tv";
/// The encoders' output depends on their threads, which must not differ between hosts.
const THREADS: u32 = 16;
const MOST_MESSAGES: usize = 3;
const TRIAL_SIZE: Size = Size { width: 16, height: 16 };

pub struct Ffmpeg<'a>(pub &'a VideoSettings);

impl Ffmpeg<'_> {
    /// Encodes one tiny frame, to learn that ffmpeg is there and has the encoder.
    pub fn check(&self) -> Result<()> {
        let mut command = command(&format!("{} -f null -", self.encoding(TRIAL_SIZE)));
        run(&mut command, |input| input.write_all(&vec![0; 4 * TRIAL_SIZE.pixels() as usize]))
    }

    fn encoding(&self, size: Size) -> String {
        let VideoSettings { fps, crf, container, .. } = self.0;
        let codec = match container {
            Container::Webm => "libvpx-vp9 -b:v 0 -cpu-used 3 -row-mt 1",
            _ => "libx264",
        };
        format!(
            "-f rawvideo -pixel_format rgb0 -video_size {size} -framerate {fps} -i pipe:0 \
            {COLOUR} -c:v {codec} -crf {crf} -threads {THREADS}"
        )
    }
}

impl Recorder for Ffmpeg<'_> {
    fn record(
        &self,
        frames: &mut dyn Iterator<Item = VideoFrame>,
        folder: &PartFolder,
    ) -> Result<Vec<u8>> {
        let draft = folder.draft(&folder.output, true)?;
        let arguments = format!("{} -f mp4", self.encoding(self.0.end.size));
        run(&mut writing_to(&draft, &arguments), |input| {
            frames.map(|frame| frame.picture).try_for_each(|it| input.write_all(it.as_flattened()))
        })?;
        std::fs::read(draft.path()).map_err(io_error("read", draft.path()))
    }

    fn join(&self, folder: &PartFolder, control: &Control) -> Result<Option<Draft>> {
        control.report("joining", 0.0);
        let format = match self.0.container {
            Container::Mkv => "matroska",
            Container::Webm => "webm",
            Container::Mov => "mov -movflags +faststart",
            _ => "mp4 -movflags +faststart",
        };
        // An MP4 is read through its index, so the checksum that ends a stored part is not seen.
        let arguments = format!(
            "-f concat -safe 0 -protocol_whitelist pipe,file -i pipe:0 -c copy -f {format}"
        );
        let draft = folder.draft(&folder.output, folder.overwrite)?;
        run(&mut writing_to(&draft, &arguments), |list| {
            (0..self.0.part_count()).try_for_each(|part| {
                // A part's own length is rounded to milliseconds, which would add up.
                let frames = self.0.frames_of(part);
                let [start, end] = [frames.start, frames.end]
                    .map(|frame| (f64::from(frame) * 1e6 / self.0.fps).round());
                let name = name_of(&folder.part_path(part));
                writeln!(list, "file file:{name}\nduration {}us", end - start)
            })
        })?;
        Ok(Some(draft))
    }
}

/// `arguments` holds only Hadal's own words and numbers.
fn command(arguments: &str) -> Command {
    let mut command = Command::new("ffmpeg");
    // Without -xerror, it may exit with 0 after failing to write.
    command.args(["-nostdin", "-xerror", "-loglevel", "error"]).args(arguments.split_whitespace());
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    command
}

fn writing_to(draft: &Draft, arguments: &str) -> Command {
    let mut command = command(&format!("{arguments} -y file:{}", name_of(draft.path())));
    command.current_dir(draft.path().parent().expect("a draft is in a folder"));
    command
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn run(command: &mut Command, feed: impl FnOnce(&mut ChildStdin) -> io::Result<()>) -> Result<()> {
    let mut child = command.spawn().map_err(|error| {
        Error::Failed(format!(
            "cannot start ffmpeg: {error}; install it, or write numbered pictures with -o NAME.png"
        ))
    })?;
    let mut input = child.stdin.take().expect("the input is piped");
    // Its messages are read meanwhile, since a full pipe would stop it.
    let (fed, ended) = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| child.wait_with_output());
        let fed = feed(&mut input);
        drop(input);
        (fed, waiter.join().expect("waiting does not panic"))
    });
    let failed = |why: &dyn std::fmt::Display| Error::Failed(format!("ffmpeg failed: {why}"));
    let ended = ended.map_err(|error| failed(&error))?;
    if ended.status.success() {
        return fed.map_err(|error| failed(&error));
    }
    let messages = String::from_utf8_lossy(&ended.stderr);
    let first: Vec<&str> = messages.lines().take(MOST_MESSAGES).collect();
    Err(if first.is_empty() { failed(&ended.status) } else { failed(&first.join("; ")) })
}
