//! Runs ffmpeg.

use crate::error::{Result, VideoError};
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};

/// Only ffmpeg's first messages name the cause of a failure.
const MAX_MESSAGES: usize = 3;

/// `arguments` holds only Hadal's own words and numbers.
pub fn command(arguments: &str) -> Command {
    // Without -xerror, it may exit with 0 after failing to write.
    lenient_command(&format!("-xerror {arguments}"))
}

/// As [`command`], but it skips what it cannot decode, as players do. It must write only to a pipe.
pub fn lenient_command(arguments: &str) -> Command {
    let mut command = crate::platform::helper("ffmpeg");
    command.args(["-nostdin", "-loglevel", "error"]).args(arguments.split_whitespace());
    // SVT-AV1 has a log of its own, whose banner would stand before any error.
    command.env("SVT_LOG", "1").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    command
}

/// A path as an argument that cannot be read as an option or a protocol.
pub fn file_argument(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// Runs it to its end, while `feed` writes its input.
pub fn run(
    command: &mut Command,
    feed: impl FnOnce(&mut ChildStdin) -> io::Result<()>,
) -> Result<()> {
    outcome(command, feed)?.map(drop).map_err(|why| VideoError::Ffmpeg(why).into())
}

/// Fails if ffmpeg does not start. Otherwise it gives what ffmpeg wrote to a piped output, or why
/// ffmpeg failed.
pub fn outcome(
    command: &mut Command,
    feed: impl FnOnce(&mut ChildStdin) -> io::Result<()>,
) -> Result<Result<Vec<u8>, String>> {
    let mut child = command.spawn().map_err(VideoError::NoFfmpeg)?;
    let mut input = child.stdin.take().expect("the input is piped");
    // Its messages are read meanwhile, since a full pipe would stop it.
    let (fed, ended) = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| child.wait_with_output());
        let fed = feed(&mut input);
        drop(input);
        (fed, waiter.join().expect("waiting does not panic"))
    });
    Ok(ended.map_err(|error| error.to_string()).and_then(|ended| {
        if ended.status.success() {
            return fed.map(|()| ended.stdout).map_err(|error| error.to_string());
        }
        let messages = String::from_utf8_lossy(&ended.stderr);
        let first: Vec<&str> = messages.lines().take(MAX_MESSAGES).collect();
        Err(if first.is_empty() { ended.status.to_string() } else { first.join("; ") })
    }))
}
