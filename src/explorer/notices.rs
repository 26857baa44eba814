//! Messages that show for a while, and then go.

use std::time::{Duration, Instant};

const MOST: usize = 5;

#[derive(Clone, Debug)]
pub struct Notice {
    pub text: String,
    pub is_warning: bool,
    pub until: Instant,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    /// Confirms an action, in place of the last confirmation.
    pub fn say(&mut self, text: impl ToString) {
        self.0.retain(|notice| notice.is_warning);
        self.add(text.to_string(), false, 2);
    }

    /// Tells of work that has ended, perhaps while the user looked away.
    pub fn announce(&mut self, text: String) {
        self.add(text, false, 8);
    }

    pub fn warn(&mut self, text: impl ToString) {
        self.add(text.to_string(), true, 8);
    }

    /// Says what was done, or warns of why it was not.
    pub fn tell(&mut self, outcome: crate::error::Result<String>) {
        match outcome {
            Ok(done) => self.say(done),
            Err(error) => self.warn(error),
        }
    }

    pub fn dismiss(&mut self, text: &str) {
        self.0.retain(|notice| notice.text != text);
    }

    /// Oldest first.
    pub fn current(&mut self) -> &[Notice] {
        self.0.retain(|notice| notice.until > Instant::now());
        &self.0
    }

    fn add(&mut self, text: String, is_warning: bool, seconds: u64) {
        let text = super::wording::capitalised(&text);
        let reading = Duration::from_millis(40) * text.chars().count().min(300) as u32;
        let least = Duration::from_secs(seconds);
        self.dismiss(&text);
        self.0.push(Notice { text, is_warning, until: Instant::now() + least + reading });
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }
}
