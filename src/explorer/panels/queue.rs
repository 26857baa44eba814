//! The queue of exports, and the question before quitting in the middle of it.

use super::{messages, theme, widgets};
use crate::explorer::exports::State;
use crate::explorer::keys::{Action, Panel};
use crate::explorer::session::{Quitting, Session};
use egui::{Context, Ui};

pub fn show(ui: &mut Ui, session: &mut Session) {
    if session.quitting == Quitting::AfterExports {
        widgets::caption(ui, "Hadal will quit when these are done");
    }
    let (mut resumed, mut removed) = (None, None);
    for (index, entry) in session.exports.entries.iter().enumerate() {
        let name = entry.export.name();
        let button = |ui: &mut Ui, verb: &str| {
            widgets::named(ui.button(verb), &format!("{verb}: {name}")).clicked()
        };
        let (state, is_bad) = match &entry.state {
            State::Running => {
                session.jobs.export.iter().for_each(|it| messages::job(ui, &name, &it.control));
                ui.separator();
                continue;
            }
            State::Waiting => ("Waiting", false),
            State::Halted(why) => (why.as_str(), true),
            State::Finished((outcome, is_good)) => (outcome.as_str(), !is_good),
        };
        ui.label(&name).on_hover_text(entry.export.output().display().to_string());
        match is_bad {
            true => widgets::fault(ui, Some(state)),
            false => widgets::caption(ui, state),
        }
        ui.horizontal(|ui| {
            if matches!(entry.state, State::Halted(_)) && button(ui, "Resume") {
                resumed = Some(entry.export.clone());
            }
            if button(ui, "Remove") {
                removed = Some(index);
            }
        });
        ui.separator();
    }
    if session.exports.entries.is_empty() {
        ui.weak("Nothing is being exported");
    }
    if ui.button("New export…").clicked() {
        session.perform(Action::Toggle(Panel::Export), ui.ctx());
    }
    if let Some(index) = removed {
        session.exports.entries.remove(index).forget();
    }
    if let Some(Err(error)) = resumed.map(|export| session.queue(export)) {
        session.notices.warn(error);
    }
}

pub fn ask_before_quitting(context: &Context, session: &mut Session) {
    if session.quitting != Quitting::Asking {
        return;
    }
    let id = egui::Id::unique("quitting");
    let modal = egui::Modal::new(id).frame(theme::card().inner_margin(18));
    modal.show(context, |ui| {
        ui.set_max_width(400.0);
        ui.heading(match session.exports.due() {
            1 => "An export is unfinished".into(),
            due => format!("{due} exports are unfinished"),
        });
        ui.label("What is done so far is kept, and the next start offers to resume.");
        ui.horizontal_wrapped(|ui| {
            let answers = [
                ("Keep working", Quitting::No),
                ("Quit when done", Quitting::AfterExports),
                ("Quit now", Quitting::Now),
            ]
            .map(|(text, answer)| (ui.button(text), answer));
            if !answers.iter().any(|(button, _)| button.has_focus()) {
                answers[0].0.request_focus();
            }
            if let Some((_, answer)) = answers.into_iter().find(|(button, _)| button.clicked()) {
                session.quitting = answer;
                if answer == Quitting::AfterExports {
                    session.open_panel(Panel::Exports);
                }
                context.request_repaint();
            }
        });
    });
}
