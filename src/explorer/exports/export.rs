//! One export, of either kind.

use crate::control::Control;
use crate::error::Result;
use crate::explorer::notices::Outcome;
use crate::explorer::wording::count;
use crate::export::{Still, Undecided, Video};
use crate::render::Hardware;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// It has its own copy of everything, so nothing done in the window can alter it.
#[derive(Clone, Serialize, Deserialize)]
pub enum Export {
    Still(Box<Still>),
    Video(Box<Video>),
}

impl Export {
    pub fn output(&self) -> &Path {
        match self {
            Self::Still(still) => &still.output,
            Self::Video(video) => &video.output,
        }
    }

    pub fn name(&self) -> String {
        self.output().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Refuses an export that could not be made, and writes nothing.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Still(still) => still.check().map(drop),
            Self::Video(video) => video.check().map(drop),
        }
    }

    pub(super) fn run(&self, hardware: &Hardware, control: &Control) -> Result<Outcome> {
        let output = self.output().display();
        let (mut text, report) = match self {
            Self::Still(still) => (format!("Exported {output}"), still.export(hardware, control)?),
            Self::Video(video) => {
                let report = video.export(hardware, control)?;
                let frames = count(report.frames.into());
                (format!("Exported {frames} frames as {output}"), report.export)
            }
        };
        let mut is_good = true;
        match report.undecided.filter(Undecided::is_notable) {
            Some(undecided) if undecided.is_failure() => {
                text += &format!(", but {undecided}. Set a higher limit and export it again");
                is_good = false;
            }
            Some(undecided) => control.notify(format!("In {}, {undecided}", self.name())),
            None => {}
        }
        if let Some(verdict) = report.verdict {
            text += &format!(". Verification {verdict}");
            is_good &= verdict.passed();
        }
        Ok(Outcome { text, is_good })
    }
}
