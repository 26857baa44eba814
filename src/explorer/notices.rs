//! Messages that show for a while, and then go.

const MOST: usize = 5;
const SECONDS_A_LETTER: f64 = 0.04;

#[derive(Clone, Debug)]
pub struct Notice {
    pub text: String,
    pub is_warning: bool,
    seconds: f64,
    shown_since: Option<f64>,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    /// Confirms an action, in place of the last confirmation.
    pub fn say(&mut self, text: impl ToString) {
        self.0.retain(|notice| notice.is_warning);
        self.add(text.to_string(), false, 2.0);
    }

    /// Tells of work that has ended, perhaps while the user looked away.
    pub fn announce(&mut self, text: String) {
        self.add(text, false, 8.0);
    }

    pub fn warn(&mut self, text: impl ToString) {
        self.add(text.to_string(), true, 8.0);
    }

    /// Says what was done, or warns of why it was not.
    pub fn tell(&mut self, outcome: crate::error::Result<String>) {
        match outcome {
            Ok(done) => self.say(done),
            Err(error) => self.warn(error),
        }
    }

    pub fn conclude(&mut self, (text, is_good): super::jobs::Outcome) {
        self.add(text, !is_good, 8.0);
    }

    pub fn dismiss(&mut self, text: &str) {
        self.0.retain(|notice| notice.text != text);
    }

    /// Oldest first.
    pub fn current(&self) -> &[Notice] {
        &self.0
    }

    /// Drops those that have been shown for long enough by `now`, and returns the seconds until
    /// the next one goes.
    pub fn age(&mut self, now: f64) -> Option<f64> {
        let left = |it: &mut Notice| *it.shown_since.get_or_insert(now) + it.seconds - now;
        self.0.retain_mut(|notice| left(notice) > 0.0);
        self.0.iter_mut().map(left).reduce(f64::min)
    }

    fn add(&mut self, text: String, is_warning: bool, least_seconds: f64) {
        let text = super::wording::capitalised(&text);
        let seconds = least_seconds + SECONDS_A_LETTER * text.chars().count().min(300) as f64;
        self.dismiss(&text);
        self.0.push(Notice { text, is_warning, seconds, shown_since: None });
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }
}
