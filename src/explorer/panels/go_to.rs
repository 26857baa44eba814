//! Coordinates as text, with every digit.

use super::widgets::{self, FirstFocus, form, row};
use crate::error::Result;
use crate::explorer::actions::Action;
use crate::explorer::keys::Panel;
use crate::explorer::session::Session;
use crate::formats::{Location, Opened};
use crate::formats::{
    parse_decimal, parse_degrees, parse_finite, parse_iterations, parse_julia, parse_zoom,
};
use crate::view::{Centre, Stretch, View};
use egui::Ui;
use std::rc::Rc;

#[derive(Default)]
pub struct GoToPanel {
    texts: Texts,
    /// The window's location when the texts were filled from it.
    followed: Option<Location>,
    /// The ambiguous paste or file that the texts were filled from instead.
    unconfirmed: Option<Rc<Opened>>,
    fault: Option<String>,
    focus: FirstFocus,
}

#[derive(Default)]
struct Texts {
    re: String,
    im: String,
    zoom: String,
    rotation: String,
    iterations: String,
    stretch: String,
    stretch_angle: String,
    julia: String,
    flip: bool,
}

impl GoToPanel {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) -> Vec<Action> {
        self.fill(session);
        for warning in self.unconfirmed.iter().flat_map(|opened| &opened.warnings) {
            widgets::fault(ui, Some(warning));
        }
        let mut is_confirmed = false;
        let Texts { re, im, zoom, rotation, iterations, stretch, stretch_angle, julia, flip } =
            &mut self.texts;
        form(ui, "go to", |ui| {
            let fields = [
                ("Real", re, "", "The centre's real part, with every digit"),
                ("Imaginary", im, "", "The centre's imaginary part"),
                ("Zoom", zoom, "", "At 1 the picture is 4 high"),
                (
                    "Rotation",
                    rotation,
                    "",
                    "In degrees; a positive one turns the picture clockwise",
                ),
                (
                    "Iterations",
                    iterations,
                    "automatic",
                    "A fixed limit, or nothing for the automatic one",
                ),
                ("Stretch", stretch, "none", "The ratio by which one direction is drawn out"),
                ("Stretch angle", stretch_angle, "", "That direction, in degrees"),
                ("Julia set of", julia, "none, or RE,IM", "The constant c, for its Julia set"),
            ];
            let fields = fields.map(|(label, text, hint, tip)| {
                row(ui, label, |ui| widgets::field(ui, label, text, hint)).on_hover_text(tip)
            });
            self.focus.give(&fields[0]);
            is_confirmed = fields.iter().any(widgets::entered);
        });
        ui.checkbox(flip, "The imaginary axis points down").on_hover_text("Mirror the picture");
        widgets::fault(ui, self.fault.as_deref());
        if widgets::main_button(ui, "Go").on_hover_text("Go to this place (Enter)").clicked()
            || is_confirmed
        {
            match self.texts.parse() {
                Ok(location) => {
                    return vec![Action::Jump(Box::new(location)), Action::Close(Panel::GoTo)];
                }
                Err(fault) => self.fault = Some(fault),
            }
        }
        Vec::new()
    }

    /// The texts show a location that waits to be confirmed, and otherwise follow the window's.
    fn fill(&mut self, session: &Session) {
        match session.workspace().unconfirmed() {
            Some(opened) if self.unconfirmed.iter().any(|shown| Rc::ptr_eq(shown, opened)) => {}
            Some(opened) => {
                let texts = Texts::of(&opened.location);
                *self = Self { texts, unconfirmed: Some(opened.clone()), ..Self::default() };
            }
            None if self.followed == Some(session.location()) => {}
            None => {
                self.texts = Texts::of(&session.location());
                self.followed = Some(session.location());
                self.unconfirmed = None;
                self.fault = None;
            }
        }
    }
}

impl Texts {
    fn of(location: &Location) -> Self {
        let View { centre, zoom, rotation, flip, stretch, julia } = &location.view;
        let if_stretched = |number: f64| (!stretch.is_none()).then(|| number.to_string());
        Self {
            re: centre.re.to_string(),
            im: centre.im.to_string(),
            zoom: zoom.to_string(),
            rotation: rotation.to_string(),
            iterations: location.iterations.map(|limit| limit.to_string()).unwrap_or_default(),
            stretch: if_stretched(stretch.ratio).unwrap_or_default(),
            stretch_angle: if_stretched(stretch.angle).unwrap_or_default(),
            julia: julia.as_ref().map(Centre::to_string).unwrap_or_default(),
            flip: *flip,
        }
    }

    /// A fault is a line that names its field.
    fn parse(&self) -> Result<Location, String> {
        let re = in_field("Real", parse_decimal(&self.re))?;
        let im = in_field("Imaginary", parse_decimal(&self.im))?;
        let zoom = in_field("Zoom", parse_zoom(&self.zoom))?;
        let rotation = in_field("Rotation", given(&self.rotation).map_or(Ok(0.0), parse_degrees))?;
        let iterations = given(&self.iterations).map(parse_iterations).transpose();
        let iterations = in_field("Iterations", iterations)?;
        let ratio = in_field("Stretch", given(&self.stretch).map_or(Ok(1.0), parse_finite))?;
        let angle = given(&self.stretch_angle).map_or(Ok(0.0), parse_degrees);
        let stretch = Stretch { ratio, angle: in_field("Stretch angle", angle)? };
        let julia = in_field("Julia set of", given(&self.julia).map(parse_julia).transpose())?;
        let centre = Centre { re, im };
        let view = View { centre, zoom, rotation, flip: self.flip, stretch, julia };
        let view = view.checked().map_err(|error| error.to_string())?;
        Ok(Location { iterations, ..view.into() })
    }
}

fn given(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

fn in_field<T>(label: &str, parsed: Result<T>) -> Result<T, String> {
    parsed.map_err(|error| format!("{label}: {error}"))
}
