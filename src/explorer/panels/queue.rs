//! The queue of exports, and the question before quitting in the middle of it.

use super::{messages, widgets};
use crate::explorer::actions::Action;
use crate::explorer::exports::{ExportState, QueuedExport};
use crate::explorer::keys::Panel;
use crate::explorer::session::Session;
use crate::explorer::theme;
use crate::explorer::workspace::Quitting;
use egui::{Context, Ui};

pub fn show(ui: &mut Ui, session: &Session) -> Vec<Action> {
    if session.workspace().quitting() == Quitting::AfterExports {
        widgets::caption(ui, "Hadal will quit when these are done");
    }
    let entries = session.exports().entries();
    let mut actions = Vec::new();
    for entry in &entries {
        actions.extend(row(ui, entry));
        ui.separator();
    }
    if entries.is_empty() {
        ui.weak("Nothing is being exported");
    }
    if widgets::button(ui, "New export…", "Render this view at any size") {
        actions.push(Action::OpenPanel(Panel::Export));
    }
    actions
}

fn row(ui: &mut Ui, entry: &QueuedExport) -> Option<Action> {
    let name = entry.export.name();
    let (state, is_good) = match &entry.state {
        ExportState::Running(control) => return messages::job(ui, &name, control),
        ExportState::Waiting => ("Waiting", true),
        ExportState::Halted(why) => (why.as_str(), false),
        ExportState::Finished(outcome) => (outcome.text.as_str(), outcome.is_good),
    };
    ui.label(&name).on_hover_text(entry.export.output().display().to_string());
    match is_good {
        true => widgets::caption(ui, state),
        false => widgets::fault(ui, Some(state)),
    }
    entry.warnings.iter().for_each(|warning| widgets::fault(ui, Some(warning)));
    let output = entry.export.output();
    let is_finished = matches!(entry.state, ExportState::Finished(_));
    let folder = output.parent().unwrap_or(output);
    let buttons = [
        (
            "Resume",
            matches!(entry.state, ExportState::Halted(_)),
            Action::ResumeExport(entry.number),
            "Go on from where it stopped",
        ),
        // A video of numbered pictures has no file of its own name.
        (
            "Open",
            is_finished && output.is_file(),
            Action::Launch(output.to_owned()),
            "In the program that the system has for it",
        ),
        (
            "Show in folder",
            is_finished,
            Action::Launch(folder.to_owned()),
            "Open the folder that holds it",
        ),
        (
            "Remove",
            true,
            Action::RemoveExport(entry.number),
            "Take it off this list; a finished file stays",
        ),
    ];
    let mut chosen = None;
    ui.horizontal(|ui| {
        for (verb, _, action, tip) in buttons.into_iter().filter(|&(_, is_offered, ..)| is_offered)
        {
            if widgets::named(ui.button(verb), &format!("{verb}: {name}"))
                .on_hover_text(tip)
                .clicked()
            {
                chosen = Some(action);
            }
        }
    });
    chosen
}

pub fn ask_before_quitting(context: &Context, session: &Session) -> Option<Action> {
    if session.workspace().quitting() != Quitting::Asking {
        return None;
    }
    let modal =
        egui::Modal::new(egui::Id::unique("quitting")).frame(theme::card().inner_margin(18));
    let question = |ui: &mut Ui| {
        ui.set_max_width(400.0);
        ui.heading(match session.exports().due() {
            1 => "An export is unfinished".into(),
            due => format!("{due} exports are unfinished"),
        });
        ui.label("What is done so far is kept, and the next start offers to resume.");
        ui.horizontal_wrapped(answer).inner
    };
    modal.show(context, question).inner.map(Action::Quit)
}

fn answer(ui: &mut Ui) -> Option<Quitting> {
    let answers = [
        ("Keep working", Quitting::No, "Do not quit"),
        ("Quit when done", Quitting::AfterExports, "Finish the exports first"),
        ("Quit now", Quitting::Now, "Stop the exports where they are"),
    ];
    let buttons = answers.map(|(text, answer, tip)| (ui.button(text).on_hover_text(tip), answer));
    if !buttons.iter().any(|(button, _)| button.has_focus()) {
        buttons[0].0.request_focus();
    }
    buttons.into_iter().find_map(|(button, answer)| button.clicked().then_some(answer))
}
