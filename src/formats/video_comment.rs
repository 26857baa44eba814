//! The location that a video file carries in its comment.
//!
//! MP4, QuickTime, Matroska and WebM all store a comment as plain UTF-8, near one end of the file.
//! So it is found by the lines around it, with no reader for each container and no ffmpeg, even
//! after the video has been copied into another of them.

use std::io::{self, Read, Seek, SeekFrom};

/// Both are comments in TOML, so the whole can be pasted.
const OPENING: &str = "# Hadal location\n";
const CLOSING: &str = "# End of the location";
/// An MP4's comment follows its index, which for a million frames with sound is about half of this.
const SEARCHED_BYTES: u64 = 64 << 20;

/// The comment for a location's `toml`.
#[cfg(feature = "app")]
pub fn video_comment(toml: &str) -> String {
    format!("{OPENING}{toml}{CLOSING}")
}

pub fn read(mut file: impl Read + Seek) -> io::Result<Option<Vec<u8>>> {
    let tail = file.seek(SeekFrom::End(0))?.saturating_sub(SEARCHED_BYTES);
    for start in [0, tail] {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(SEARCHED_BYTES).read_to_end(&mut bytes)?;
        let text = find(&bytes, OPENING).map(|opens| &bytes[opens..]);
        if let Some(text) = text.and_then(|text| Some(&text[..find(text, CLOSING)?])) {
            return Ok(Some(text.to_vec()));
        }
    }
    Ok(None)
}

fn find(bytes: &[u8], wanted: &str) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window == wanted.as_bytes())
}
