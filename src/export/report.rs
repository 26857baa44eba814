//! How an export was made, and what was found in it.

use super::shard::Shard;
use crate::render::limit::{self, MAX_UNDECIDED, NOTABLE_UNDECIDED};
use crate::render::verify::Verdict;
use crate::render::{Plan, Totals};
use crate::view::Size;
use std::fmt;
use std::time::Duration;

/// A limit that ran out is advised to be this many times higher.
const ADVISED_FACTOR: u64 = 10;

/// The times and `parts_rendered` are this run's. The findings cover all of the output, or of the
/// shard, whichever runs made its parts.
#[derive(Clone, Debug)]
pub struct Report {
    /// The size of the whole frame.
    pub size: Size,
    /// The plan that was in force at the end.
    pub plan: Plan,
    pub totals: Totals,
    /// The time from the last part until the file was complete.
    pub joining: Duration,
    /// How many parts the whole output has.
    pub parts: u32,
    pub parts_rendered: u32,
    /// `None` for a shard that has no parts.
    pub undecided: Option<Undecided>,
    /// The lowest and the highest count of a still's escaped samples.
    pub count_range: Option<[u64; 2]>,
    pub verdict: Option<Verdict>,
}

/// The samples that neither escaped nor were proven interior. It displays as a warning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Undecided {
    /// Their share of a picture, or their largest share of any frame of a video.
    pub share: f64,
    /// The iteration limit that they reached.
    pub limit: u64,
    /// Whether Hadal chose the limit, because neither the request nor its location gave one.
    pub is_automatic: bool,
    /// The location's own limit. A video's earlier frames may have lower ones.
    pub(super) location_limit: u64,
    pub(super) is_of_video: bool,
    pub(super) shard: Option<Shard>,
}

impl Undecided {
    /// Whether the user should be told.
    pub fn is_notable(&self) -> bool {
        self.share > NOTABLE_UNDECIDED
    }

    /// Whether the output must count as wrong. A limit that the user gave is the user's choice, and
    /// shards are judged together when they are assembled.
    pub fn is_failure(&self) -> bool {
        self.is_automatic && self.shard.is_none() && self.share > MAX_UNDECIDED
    }

    /// A limit to try next, unless the highest has run out.
    pub fn higher_limit(&self) -> Option<u64> {
        let highest = self.limit.max(self.location_limit);
        limit::raised(highest, ADVISED_FACTOR).or((highest > self.limit).then_some(highest))
    }
}

impl fmt::Display for Undecided {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{:.0}% of {} ran out of iterations at {}, and is drawn as interior",
            100.0 * self.share,
            if self.is_of_video { "one frame" } else { "the picture" },
            self.limit
        )
    }
}
