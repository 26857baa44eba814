//! The tour's card. Its buttons never take the keys: a lesson ends when it is done, and Esc ends
//! the tour.

use super::{guide, widgets};
use crate::explorer::actions::Action;
use crate::explorer::keys::{Command, Panel};
use crate::explorer::session::Session;
use crate::explorer::theme;
use crate::explorer::tour::Lesson;
use crate::explorer::user_library::built_in;
use crate::library::gallery;
use egui::{Align2, Area, Button, Id, RichText, Sense, Ui, accesskit::Live};

const WIDTH: f32 = 290.0;
/// The gallery's place that the first lesson offers, which has a shape for the second to morph.
const FIRST_PLACE: &str = "crab";

pub fn show(screen: &Ui, session: &Session) -> Option<Action> {
    let lesson = session.tour().lesson().filter(|_| !session.workspace().hides_panels())?;
    let picture = session.layout().picture.shrink(12.0);
    let area = Area::new(Id::unique("tour")).pivot(Align2::RIGHT_BOTTOM).fade_in(false);
    let card = |ui: &mut Ui| {
        ui.set_width(WIDTH.min(picture.width() - 30.0).max(60.0));
        contents(ui, lesson, session)
    };
    let frame = theme::card().inner_margin(14).stroke((1.0, theme::ACCENT.gamma_multiply(0.5)));
    area.fixed_pos(picture.right_bottom()).show(screen.ctx(), |ui| frame.show(ui, card).inner).inner
}

fn contents(ui: &mut Ui, lesson: Lesson, session: &Session) -> Option<Action> {
    let (title, text) = guide::lesson(lesson, session);
    let number = format!("{} of {}", lesson as usize + 1, Lesson::ALL.len());
    let title = RichText::new(title).heading().color(theme::ACCENT);
    egui::Sides::new().show(ui, |ui| ui.label(title), |ui| widgets::caption(ui, number));
    let text = ui.label(text);
    ui.ctx().accesskit_node_builder(text.id, |node| node.set_live(Live::Polite));
    let (verb, shown) = match lesson {
        Lesson::Zoom => {
            let place = gallery::find(FIRST_PLACE).expect("it is in the gallery");
            ("Take me down", Action::Visit(place.title.into(), Box::new(built_in(place))))
        }
        Lesson::Morph => ("Surprise me", Command::Discover.into()),
        Lesson::Colour => ("Show the looks", Action::OpenPanel(Panel::Colour)),
        Lesson::Export => ("Set one up", Action::OpenPanel(Panel::Export)),
    };
    let buttons = [
        (Button::new(verb).fill(ui.visuals().selection.bg_fill), "Let Hadal do it", shown),
        (Button::new("Skip"), "Go on to the next lesson", Action::SkipLesson),
        (Button::new("End tour"), "The Help menu starts it again (Esc)", Command::Tour.into()),
    ];
    let row = ui.horizontal_wrapped(|ui| {
        let clicked = |(button, tip, action): (Button<'_>, &str, Action)| {
            ui.add(button.sense(Sense::CLICK)).on_hover_text(tip).clicked().then_some(action)
        };
        buttons.into_iter().map(clicked).fold(None, Option::or)
    });
    row.inner
}
