//! Measures how the mean luma of consecutive frames changes, in levels of 255.

use std::collections::VecDeque;

#[derive(Clone, Debug, Default)]
pub struct Flashes {
    /// The largest change from one frame to the next.
    pub largest_step: f64,
    /// The most swings in any second. Each is opposite to the one before.
    pub most_swings: u32,
    /// The frame that ended that second.
    pub worst_frame: u32,
    /// The last frame that was added, and its luma.
    last: Option<(u32, f64)>,
    /// The lowest and the highest luma since the last swing.
    range: [f64; 2],
    /// Whether that swing was a rise.
    rose: Option<bool>,
    /// The frames of the last second's swings.
    swings: VecDeque<u32>,
}

impl Flashes {
    /// A rise or a fall of more than a tenth of the range is a swing.
    pub const SWING: f64 = 25.5;
    /// The usual limit for photosensitive viewers.
    pub const MAX_SAFE_SWINGS: u32 = 3;

    /// Frames must come in order. The count starts afresh after a gap, as between a shard's runs.
    /// If this frame ends a swing, it gives the number in the last second, and otherwise zero.
    pub fn add(&mut self, frame: u32, luma: f64, fps: f64) -> u32 {
        let before = self.last.replace((frame, luma)).filter(|(last, _)| last + 1 == frame);
        let Some((_, before)) = before else {
            self.range = [luma; 2];
            self.rose = None;
            self.swings.clear();
            return 0;
        };
        self.largest_step = self.largest_step.max((luma - before).abs());
        self.range = [self.range[0].min(luma), self.range[1].max(luma)];
        let rises = self.rose != Some(true) && luma - self.range[0] > Self::SWING;
        if rises || self.rose != Some(false) && self.range[1] - luma > Self::SWING {
            self.range = [luma; 2];
            self.rose = Some(rises);
            self.swings.retain(|&at| f64::from(frame - at) < fps);
            self.swings.push_back(frame);
            if self.swings.len() as u32 > self.most_swings {
                self.most_swings = self.swings.len() as u32;
                self.worst_frame = frame;
            }
            return self.swings.len() as u32;
        }
        0
    }
}
