//! One machine's share of a job.

use crate::error::{Error, ExportError, Result};

/// Share `number` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u32,
    count: u32,
}

impl Shard {
    pub const MAX_COUNT: u32 = 10_000;

    pub fn new(number: u32, count: u32) -> Result<Self> {
        if count <= Self::MAX_COUNT && (1..=count).contains(&number) {
            return Ok(Self { number, count });
        }
        Err(ExportError::MalformedShard { max_count: Self::MAX_COUNT }.into())
    }

    /// The shard that makes a part. Parts are dealt out in turn, since neighbours cost about the
    /// same.
    pub fn of_part(part: u32, count: u32) -> Self {
        Self { number: part % count + 1, count }
    }

    pub fn owns(self, part: u32) -> bool {
        Self::of_part(part, self.count) == self
    }

    pub fn number(self) -> u32 {
        self.number
    }

    pub fn count(self) -> u32 {
        self.count
    }
}

impl std::str::FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (number, count) = text.split_once('/').unwrap_or_default();
        Self::new(number.trim().parse().unwrap_or(0), count.trim().parse().unwrap_or(0))
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}
