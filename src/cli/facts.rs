//! What a command has found, as lines for people or as JSON for scripts.

use crate::formats::Location;
use crate::view::Centre;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct JsonFlag {
    /// Print JSON, with coordinates and zooms as strings that keep every digit
    #[arg(long, global = true)]
    pub json: bool,
}

/// Named values, in the order in which people read them.
#[derive(Default)]
pub struct Facts(Vec<(&'static str, Value)>);

impl Facts {
    #[must_use]
    pub fn with(mut self, key: &'static str, value: impl serde::Serialize) -> Self {
        self.0.push((key, json!(value)));
        self
    }

    /// Adds the view and the limit, under the keys of a location file.
    #[must_use]
    pub fn with_place(self, location: &Location) -> Self {
        let view = &location.view;
        self.with("julia", view.julia.as_ref().map(Centre::to_string))
            .with("re", &view.centre.re)
            .with("im", &view.centre.im)
            .with("zoom", &view.zoom)
            .with("rotation", view.rotation)
            .with("flip", view.flip)
            .with("stretch", view.stretch.ratio)
            .with("stretch_angle", view.stretch.angle)
            .with("iterations", location.iterations)
    }

    pub fn into_json(self) -> Value {
        Value::from_iter(self.0)
    }

    /// A line for each value, or for each item of a list. A value that is `null` has none.
    pub fn into_lines(self) -> String {
        let mut lines = Vec::new();
        for (key, value) in &self.0 {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let items = items.iter().filter(|item| !item.is_null());
            lines.extend(items.map(|item| format!("{key:14}{}", one_line(&in_words(item)))));
        }
        lines.join("\n")
    }
}

fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Object(members) => {
            let given = members.iter().filter(|(_, value)| !value.is_null());
            Vec::from_iter(given.map(|(key, value)| format!("{key} {value}"))).join(", ")
        }
        other => other.to_string(),
    }
}

/// A user's text, fit to stand in one line or one column of a terminal.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
