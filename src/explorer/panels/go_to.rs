//! Coordinates as text, with every digit.

use super::widgets::{self, FirstFocus, form, row};
use crate::error::{Error, Result};
use crate::explorer::session::Session;
use crate::formats::{Location, parse_decimal, parse_degrees, parse_iterations, parse_zoom};
use crate::view::{Centre, View};
use egui::Ui;

const LABELS: [&str; 5] = ["Real", "Imaginary", "Zoom", "Rotation", "Iterations"];

#[derive(Default)]
pub struct Form {
    texts: [String; 5],
    flip: bool,
    /// The window's location when the texts were filled.
    source: Option<Location>,
    /// How an ambiguous paste or file was read, if the texts came from one.
    warnings: Vec<String>,
    fault: Option<String>,
    focus: FirstFocus,
}

impl Form {
    pub fn of(session: &Session) -> Self {
        Self::showing(&session.location(), session)
    }

    fn showing(location: &Location, session: &Session) -> Self {
        let View { centre, zoom, rotation, flip } = &location.view;
        let iterations = location.iterations.map(|limit| limit.to_string()).unwrap_or_default();
        let [re, im, zoom] = [&centre.re, &centre.im, zoom].map(ToString::to_string);
        let texts = [re, im, zoom, rotation.to_string(), iterations];
        Self { texts, flip: *flip, source: Some(session.location()), ..Self::default() }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        if let Some(opened) = session.unconfirmed.take() {
            *self = Self { warnings: opened.warnings, ..Self::showing(&opened.location, session) };
        } else if self.warnings.is_empty() && self.source != Some(session.location()) {
            *self = Self { focus: std::mem::take(&mut self.focus), ..Self::of(session) };
        }
        self.warnings.iter().for_each(|warning| widgets::fault(ui, Some(warning)));
        let mut confirmed = false;
        form(ui, "go to", |ui| {
            for (label, text) in LABELS.into_iter().zip(&mut self.texts) {
                let hint = if label == "Iterations" { "automatic" } else { "" };
                let field = row(ui, label, |ui| widgets::field(ui, label, text, hint));
                if label == LABELS[0] {
                    self.focus.give(&field);
                }
                confirmed |= widgets::entered(&field);
            }
        });
        ui.checkbox(&mut self.flip, "The imaginary axis points down");
        widgets::fault(ui, self.fault.as_deref());
        if widgets::main_button(ui, "Go").clicked() || confirmed {
            match self.location() {
                Ok(location) => {
                    session.jump(location);
                    session.panel = None;
                }
                Err(error) => self.fault = Some(error.to_string()),
            }
        }
    }

    fn location(&self) -> Result<Location> {
        let within =
            |field: usize| move |error| Error::Input(format!("{}: {error}", LABELS[field]));
        let decimal = |field: usize| parse_decimal(&self.texts[field]).map_err(within(field));
        let given = |field: usize| Some(self.texts[field].trim()).filter(|text| !text.is_empty());
        let view = View {
            centre: Centre { re: decimal(0)?, im: decimal(1)? },
            zoom: parse_zoom(&self.texts[2]).map_err(within(2))?,
            rotation: given(3).map_or(Ok(0.0), parse_degrees).map_err(within(3))?,
            flip: self.flip,
        };
        let iterations = given(4).map(parse_iterations).transpose().map_err(within(4))?;
        Ok(Location { view: view.checked()?, iterations, colouring: None })
    }
}
