//! The bar above the picture, for the project, and the one below it, for playing.

use super::clock;
use crate::explorer::keys::{Command, Panel};
use crate::explorer::panels::widgets::{self, quantity};
use crate::explorer::session::Session;
use crate::explorer::studio::edit::{Edit, Page};
use crate::explorer::studio::preview::Preview;
use crate::explorer::studio::state::State;
use crate::explorer::theme;
use crate::explorer::wording::magnitude;
use crate::numeric::FloatExp;
use egui::{Align, Button, Label, Layout, RichText, Ui, vec2};

pub fn project(ui: &mut Ui, state: &State, session: &Session) -> Vec<Edit> {
    let hint = |about: &str, command: Command| format!("{about} ({})", session.key(command));
    let page = |page: Page, about: &str, panel: Panel| {
        (true, hint(about, Command::Toggle(panel)), Edit::ShowPage(page))
    };
    let buttons = [
        ("‹ Explorer", (true, "Back to the explorer (Escape)".into(), Command::Studio.into())),
        ("New", (true, "Start another video of this place".into(), Edit::StartAfresh)),
        ("Open…", page(Page::Open, "Open a project or a timeline", Panel::Open)),
        ("Save as…", page(Page::SaveAs, "Give the project a file of your choice", Panel::Save)),
        ("Undo", (state.history.can_undo(), hint("Undo an edit", Command::Undo), Edit::Undo)),
        ("Redo", (state.history.can_redo(), hint("Redo an edit", Command::Redo), Edit::Redo)),
        ("Keys", page(Page::Keys, "The studio's keys", Panel::Help)),
    ];
    let mut edits = Vec::new();
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (name, (is_enabled, about, edit)) in buttons {
            let is_open = matches!(edit, Edit::ShowPage(page) if page == state.page);
            let button = ui.add_enabled(is_enabled, Button::selectable(is_open, name));
            edits.extend(button.on_hover_text(about).clicked().then_some(edit));
        }
        let path = state.storage.path();
        let name = path.as_ref().and_then(|path| path.file_name()).unwrap_or_default().display();
        let text = match (&path, state.storage.has_failed()) {
            (_, true) => RichText::new("Not saved").color(theme::WARNING),
            (Some(_), _) => RichText::new(format!("Saved as {name}")).weak(),
            (None, _) => RichText::new("Edits are saved as you go").weak(),
        };
        let label = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(Label::new(text).truncate())
        });
        path.map(|path| label.inner.on_hover_text(path.display().to_string()));
    });
    edits
}

pub fn transport(ui: &mut Ui, state: &State, preview: &Preview) -> Vec<Edit> {
    let script = &state.script;
    let mut playhead = state.transport.playhead();
    let mut edits = Vec::new();
    ui.horizontal(|ui| {
        let verb = if state.transport.run().is_some() { "Pause" } else { "Play" };
        let play = Button::new(verb).fill(ui.visuals().selection.bg_fill);
        let play = ui.add(play.min_size(vec2(widgets::button_width(ui, "Pause"), 0.0)));
        edits.extend(
            play.on_hover_text("Play or pause (Space)").clicked().then_some(Edit::TogglePlay),
        );

        let time = quantity(&mut playhead, " s").speed(0.05).fixed_decimals(2);
        let time = widgets::named(ui.add_sized([72.0, 24.0], time), "Playhead");
        let is_moved = time.on_hover_text("The playhead's time (Left, Right)").changed();
        edits.extend(is_moved.then_some(Edit::Seek(playhead)));
        ui.weak(format!("of {}", clock(script.length(), 1)));
        ui.separator();
        for (name, about, edit) in [
            ("Add waypoint", "Keep this zoom at this time (W)", Edit::AddWaypoint),
            ("Add hold", "Rest the camera from here on (H)", Edit::AddHold),
            ("Add morphs", "Rest on each morph that led to this place (M)", Edit::AddMorphs),
        ] {
            edits.extend(ui.button(name).on_hover_text(about).clicked().then_some(edit));
        }
        let mut snaps = state.snaps;
        let snap = ui.checkbox(&mut snaps, "Snap").on_hover_text("Snap to beats and landmarks (S)");
        edits.extend(snap.changed().then_some(Edit::ToggleSnapping));

        let frame = script.frame_at(playhead);
        let zoom = magnitude(FloatExp::from_log2(script.dive().pose(frame).depth));
        let [before, after] =
            [frame.max(1) - 1, frame + 1].map(|frame| script.dive().pose(frame).depth);
        let speed = (after - before) * script.video().fps / 2.0;
        let quality = if preview.is_sharp(frame) { "Sharp" } else { "Draft" };
        let text = format!("{quality} at zoom {zoom} · {:.1} doublings a second", speed.abs());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(text).weak()).truncate())
        });
    });
    edits
}
