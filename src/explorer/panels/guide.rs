//! Short answers on how to do the usual things, with the keys as the user has them.

use super::widgets;
use crate::explorer::actions::Action;
use crate::explorer::keys::{Command, Held, Panel};
use crate::explorer::session::Session;
use crate::explorer::tour::Lesson;
use egui::Ui;

/// A lesson's title and text, which the tour shows too.
pub fn lesson(lesson: Lesson, session: &Session) -> (&'static str, String) {
    let key = |command| session.key(command);
    let panel = |panel| session.key(Command::Toggle(panel));
    match lesson {
        Lesson::Zoom => (
            "Zoom",
            format!(
                "Point at the edge of the set and turn the wheel, or hold {} to fly. Drag to pan. {} steps back.",
                key(Command::Held(Held::FlyIn)),
                key(Command::Undo),
            ),
        ),
        Lesson::Morph => (
            "Morph",
            format!(
                "Point at a knot in the picture, and hold {} to see it doubled. {} takes you there. {} finds a new shape by itself.",
                key(Command::Held(Held::Preview)),
                key(Command::Morph),
                key(Command::Discover),
            ),
        ),
        Lesson::Colour => (
            "Colour",
            format!(
                "{} tries the next look, and {} the next palette. {} shows them all, with layers and light.",
                key(Command::NextLook),
                key(Command::NextPalette),
                panel(Panel::Colour),
            ),
        ),
        Lesson::Export => (
            "Export",
            format!(
                "{} saves a snapshot at once. {} makes a picture of any size, and {} a video.",
                key(Command::Snapshot),
                panel(Panel::Export),
                key(Command::Studio),
            ),
        ),
    }
}

pub fn show(ui: &mut Ui, session: &Session) -> Vec<Action> {
    let key = |command| session.key(command);
    let panel = |panel| session.key(Command::Toggle(panel));
    let mut actions = Vec::new();
    ui.horizontal_wrapped(|ui| {
        for (text, tip, action) in [
            ("Take the tour", "Four lessons, in about a minute", Command::Tour.into()),
            ("All keys", "Every command and gesture", Action::OpenPanel(Panel::Help)),
            ("About", "The version and the licence", Action::OpenPanel(Panel::About)),
        ] {
            actions.extend(widgets::button(ui, text, tip).then_some(action));
        }
    });
    let more = [
        (
            "Build a shape",
            format!(
                "{} keeps a morph in the preview, where you can zoom and keep another. {} carries them out. {} has recipes for trees, lines and crosses.",
                key(Command::KeepMorph),
                key(Command::CarryOutMorphs),
                panel(Panel::Recipes),
            ),
        ),
        (
            "See a Julia set",
            format!(
                "{} shows the one of the point under the cursor. {} enters it, and goes back.",
                key(Command::JuliaInset),
                key(Command::EnterJulia),
            ),
        ),
        (
            "Keep a place",
            format!(
                "{} bookmarks it. {} shows everywhere that you have been. Any exported picture opens at its place again.",
                panel(Panel::AddBookmark),
                panel(Panel::History),
            ),
        ),
        (
            "Mend grey blots",
            format!(
                "Those pixels ran out of iterations. {} doubles the limit, and {} makes it automatic.",
                key(Command::MoreIterations),
                key(Command::AutomaticIterations),
            ),
        ),
        (
            "Open other programs' files",
            format!("Drop one on the window, paste its text, or press {}.", panel(Panel::Open)),
        ),
        ("Find anything else", format!("{} searches the commands.", panel(Panel::Commands))),
    ];
    for (title, text) in Lesson::ALL.map(|own| lesson(own, session)).into_iter().chain(more) {
        widgets::subheading(ui, title);
        ui.add_space(-5.0);
        ui.label(text);
    }
    actions
}
