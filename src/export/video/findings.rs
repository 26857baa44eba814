//! What is measured in a video's frames. It is stored with their parts, so that a resumed or an
//! assembled video reports the same as one made in a single run.

use super::flashes::Flashes;
use super::frames::{Measurements, VideoPlan};
use super::parts::Parts;
use super::request::Video;
use crate::error::Result;
use crate::export::part_folder::{PartFile, PartFolder};
use crate::export::report::{Report, Undecided};
use serde::{Deserialize, Serialize};

/// How a video was made, and what was found in it.
#[derive(Clone, Debug)]
pub struct VideoReport {
    pub export: Report,
    /// How many frames the whole video has.
    pub frames: u32,
    /// How many full strips this run sampled.
    pub strips_rendered: u32,
    pub flashes: Flashes,
}

/// What is stored of one part.
#[derive(Serialize, Deserialize)]
pub struct PartRecord {
    pub frames: Vec<Measurements>,
    /// The checksum of ffmpeg's file. Numbered pictures have none.
    pub clip_checksum: Option<u32>,
}

/// What was found in some stored parts.
#[derive(Default)]
pub struct Findings {
    pub flashes: Flashes,
    /// That of the frame with the largest undecided share.
    pub undecided: Option<Undecided>,
}

impl Findings {
    pub fn read(
        video: &Video,
        plan: &VideoPlan,
        parts: &[u32],
        folder: &PartFolder,
    ) -> Result<Self> {
        let mut findings = Self::default();
        let cut = Parts::of(video);
        for &part in parts {
            let (record, _) = folder.load::<PartRecord>(PartFile::Part(part))?;
            for (index, frame) in cut.frames_of(part).zip(record.frames) {
                findings.flashes.add(index, frame.luma, video.fps);
                if findings.undecided.is_none_or(|worst| frame.undecided > worst.share) {
                    findings.undecided = Some(Undecided {
                        share: frame.undecided,
                        limit: frame.limit,
                        is_automatic: video.location.iterations.is_none(),
                        location_limit: plan.sampling.task.iterations,
                        is_of_video: true,
                        shard: video.shard,
                    });
                }
            }
        }
        Ok(findings)
    }
}
