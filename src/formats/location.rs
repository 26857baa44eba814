//! What readers and writers return.

use super::picture_settings::PictureSettings;
use crate::colour::Colouring;
use crate::view::View;
use serde::{Deserialize, Serialize};

/// Everything that a location file holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub view: View,
    /// The iteration limit, or `None` for the automatic one.
    pub iterations: Option<u64>,
    /// `None` is the default colouring.
    pub colouring: Option<Colouring>,
    /// How the picture that carries this location was made.
    pub picture: Option<PictureSettings>,
}

impl From<View> for Location {
    fn from(view: View) -> Self {
        Self { view, iterations: None, colouring: None, picture: None }
    }
}

impl Location {
    /// The lines of `keys` with the limit, for a format that has no automatic one. Without a limit
    /// there are none.
    pub(super) fn limit_lines(&self, keys: &[&str], warnings: &mut Vec<String>) -> String {
        let Some(limit) = self.iterations else {
            warnings
                .push("this format has no automatic iteration limit, and none was written".into());
            return String::new();
        };
        keys.iter().map(|key| format!("{key} {limit}\n")).collect()
    }
}

/// What a bookmark's file holds besides its name and its location.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filing {
    pub tags: Vec<String>,
    /// When it was added, in seconds since 1970.
    pub added: Option<u64>,
}

impl Filing {
    /// The tags in a text that separates them with commas, sorted and without repeats.
    pub fn parse_tags(text: &str) -> Vec<String> {
        let tags = text.split(',').map(str::trim).filter(|tag| !tag.is_empty());
        std::collections::BTreeSet::from_iter(tags).into_iter().map(String::from).collect()
    }
}

/// A location as it was read.
#[derive(Clone, Debug, PartialEq)]
pub struct Opened {
    pub location: Location,
    pub name: Option<String>,
    pub filing: Filing,
    /// Whose format it was taken for, such as "Kalles Fraktaler".
    pub format: &'static str,
    /// What was dropped or is doubtful, one line each.
    pub warnings: Vec<String>,
    /// The input allows more than one zoom. A warning says how it was read.
    pub is_scale_ambiguous: bool,
}

impl Opened {
    pub(super) fn new(format: &'static str, view: View, iterations: Option<u64>) -> Self {
        let location = Location { iterations, ..view.into() };
        Self {
            location,
            name: None,
            filing: Filing::default(),
            format,
            warnings: Vec::new(),
            is_scale_ambiguous: false,
        }
    }

    /// Warns that the scale is ambiguous. `reading` says which of the possible scales was taken.
    pub(super) fn warn_of_scale(&mut self, reading: impl std::fmt::Display) {
        self.is_scale_ambiguous = true;
        self.warnings.push(format!("the scale is ambiguous: {reading}"));
    }
}

/// Colours as they were read.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenedPalette {
    pub colouring: Colouring,
    pub warnings: Vec<String>,
}

/// A location as the text of some format.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    pub text: String,
    /// What the format could not hold.
    pub warnings: Vec<String>,
}

/// The warning that lists the features which are present but were left out, if there are any.
pub fn dropped(features: &[(bool, &str)]) -> Option<String> {
    let present: Vec<_> = features.iter().filter(|(on, _)| *on).map(|(_, name)| *name).collect();
    (!present.is_empty()).then(|| format!("not supported, and left out: {}", present.join(", ")))
}
