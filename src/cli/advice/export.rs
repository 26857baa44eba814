//! Advice on errors of paths, pictures and videos.

use crate::error::{Error, ExportError, PathError, RenderError, Role, VideoError};

pub fn advice(error: &Error) -> Option<String> {
    let advice = match error {
        Error::Path(PathError::Exists { .. }) => "--force replaces it",
        Error::Path(PathError::NoRoom { role: Role::Strips, .. }) => {
            "lower --size or --samples, or leave out --strips"
        }
        Error::Path(PathError::NoRoom { .. }) => "make room, or write to another drive",
        Error::Export(ExportError::Undecided { .. }) => "add --force when you try again",
        Error::Export(ExportError::MissingSignal { .. }) => "`hadal render` iterates it again",
        Error::Render(RenderError::NotEnoughMemory { what: "this video", .. }) => {
            "lower --size or --samples"
        }
        Error::Video(
            VideoError::NotAStrip { .. }
            | VideoError::NewerStrip { .. }
            | VideoError::StripOfOtherPlace { .. },
        ) => "give --strips another folder",
        Error::Video(VideoError::NoFfmpeg(_)) => {
            "install it, or write numbered pictures with -o NAME.png"
        }
        Error::Video(VideoError::NoHardwareEncoder { .. }) => {
            "name one with --encoder to see why, or leave that out"
        }
        _ => return None,
    };
    Some(advice.to_owned())
}
