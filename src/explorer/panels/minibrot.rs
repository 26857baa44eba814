//! What the finder has found, and how far to go towards it.

use super::overlay::cross_hairs;
use super::widgets::{self, form, row};
use crate::explorer::actions::Action;
use crate::explorer::keys::{Command, Panel};
use crate::explorer::morphing::Found;
use crate::explorer::session::Session;
use crate::explorer::wording::{count, magnitude};
use crate::orbit::minibrot::DOUBLING;
use crate::render::limit;
use egui::{Button, Key, Slider, Ui, vec2};
use indicatif::HumanDuration;
use std::rc::Rc;

const USUAL_FRACTIONS: [(f64, &str); 3] = [
    (DOUBLING, "Halfway: the shape doubled"),
    (0.75, "Three quarters: fourfold"),
    (1.0, "All the way"),
];

#[derive(Default)]
pub struct MinibrotPanel {
    offer: Option<Rc<Found>>,
    /// How much of the way to go. A new offer proposes all of it.
    fraction: f64,
}

impl MinibrotPanel {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        picture: &egui::Painter,
        session: &Session,
    ) -> Option<Action> {
        let found = session.finder().offer()?;
        if self.offer.replace(found.clone()).is_none_or(|old| !Rc::ptr_eq(&old, found)) {
            self.fraction = 1.0;
        }
        let place =
            found.located.place().moved_between(found.located.view(), &session.screen().view);
        let nucleus = session.layout().position(place);
        if session.layout().picture.contains(nucleus) {
            cross_hairs(picture, nucleus);
        }
        let root = found.located.root;
        let zoom = |fraction| magnitude(found.located.zoom(fraction));
        let mut is_sliding = false;
        form(ui, "minibrot", |ui| {
            row(ui, "Period", |ui| ui.label(count(root.period)));
            row(ui, "Size", |ui| ui.label(magnitude(root.size)));
            let slider = Slider::new(&mut self.fraction, 0.0..=1.0).max_decimals(6);
            is_sliding = row(ui, "Fraction", |ui| ui.add(slider))
                .on_hover_text("How much of the way to go, in the logarithm of the zoom")
                .has_focus();
            row(ui, "Destination", |ui| ui.label(format!("zoom {}", zoom(self.fraction))));
            let raised = |present| count(limit::after_morph(present, root.period, self.fraction));
            let limit = session.fixed_limit().map_or("automatic".into(), raised);
            row(ui, "Iterations", |ui| ui.label(limit));
            let time = match found.pace.estimate(self.fraction) {
                time if time.as_secs() == 0 => "under a second".into(),
                time => format!("about {}", HumanDuration(time)),
            };
            row(ui, "Time", |ui| ui.label(time)).on_hover_text("Until the picture can begin");
        });
        let has_enter = is_sliding
            || session.panel() == Some(Panel::Minibrot)
                && ui.memory(|memory| memory.focused().is_none());
        let is_entered = has_enter && ui.input(|input| input.key_pressed(Key::Enter));
        let goes = widgets::main_button(ui, "Go that far")
            .on_hover_text("As far as the fraction says (Enter)")
            .clicked()
            || is_entered;
        let mut chosen = goes.then_some(self.fraction);
        ui.separator();
        for (fraction, text) in USUAL_FRACTIONS {
            let button = Button::new(text).shortcut_text(zoom(fraction));
            let button = ui
                .add(button.min_size(vec2(ui.available_width(), 28.0)))
                .on_hover_text("Go there; the zoom will be as shown");
            chosen = chosen.or(widgets::named(button, text).clicked().then_some(fraction));
        }
        let halfway = session.key(Command::Morph);
        widgets::caption(ui, format!("Enter goes as far as the fraction · {halfway} goes halfway"));
        chosen.map(Action::Approach)
    }
}
