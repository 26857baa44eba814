//! Jobs, notices, and the reason for a missing picture. They show even while panels are hidden.

use super::widgets;
use crate::control::{Control, Progress};
use crate::explorer::actions::Action;
use crate::explorer::keys::Panel;
use crate::explorer::session::Session;
use crate::explorer::theme;
use crate::explorer::wording::capitalised;
use egui::{Align2, Area, Color32, Context, Id, Rect, RichText, Sense, Ui, accesskit::Live};
use indicatif::HumanDuration;
use std::time::Duration;

const GAP: f32 = 10.0;

pub fn show(screen: &Ui, session: &Session) -> Vec<Action> {
    let picture = session.layout().picture;
    if let Some(failure) = &session.drawing().report().failure {
        screen.painter().rect_filled(picture, 0, Color32::from_black_alpha(200));
        card_in_middle(screen.ctx(), picture, |ui| widgets::fault(ui, Some(failure)));
    }
    notices_and_jobs(screen.ctx(), picture, session, session.workspace().is_open(Panel::Exports))
}

pub fn card_in_middle(context: &Context, picture: Rect, contents: impl FnOnce(&mut Ui)) {
    area_in(picture, "card", Align2::CENTER_CENTER).interactable(false).show(context, |ui| {
        ui.set_max_width(widest_in(picture));
        theme::card().show(ui, contents);
    });
}

/// Stacks them in a corner of the `picture`. A running export is among them unless it `is_listed`.
pub fn notices_and_jobs(
    context: &Context,
    picture: Rect,
    session: &Session,
    is_listed: bool,
) -> Vec<Action> {
    let widest = widest_in(picture);
    let notices = session.notices().current();
    let export = session.exports().running().filter(|_| !is_listed);
    let mut jobs = session.brief_jobs();
    jobs.extend(export.iter().map(|control| ("Exporting", control)));
    let mut actions = Vec::new();
    if notices.is_empty() && jobs.is_empty() {
        return actions;
    }
    // Plain confirmations must not catch a drag or the wheel.
    let is_solid = !jobs.is_empty() || notices.iter().any(|notice| notice.is_warning);
    area_in(picture, "messages", Align2::LEFT_BOTTOM).interactable(is_solid).show(context, |ui| {
        ui.set_max_width(widest);
        for notice in notices {
            let colour = if notice.is_warning { theme::WARNING } else { ui.visuals().text_color() };
            let label = egui::Label::new(RichText::new(&notice.text).color(colour));
            let label = theme::card().show(ui, |ui| ui.add(label.sense(Sense::CLICK))).inner;
            context.accesskit_node_builder(label.id, |node| node.set_live(Live::Polite));
            if label.on_hover_text("Click to dismiss").clicked() {
                actions.push(Action::Dismiss(notice.text.clone()));
            }
        }
        for (name, control) in jobs {
            theme::card().show(ui, |ui| {
                ui.set_width((widest - 30.0).min(300.0));
                actions.extend(job(ui, name, control));
            });
        }
    });
    actions
}

fn area_in(picture: Rect, name: &str, pivot: Align2) -> Area {
    let at = pivot.pos_in_rect(&picture.shrink(GAP));
    Area::new(Id::unique(name)).pivot(pivot).fixed_pos(at).fade_in(false)
}

fn widest_in(picture: Rect) -> f32 {
    (picture.width() - 2.0 * GAP).clamp(100.0, 520.0)
}

/// Shows what a job is doing, how long it has left, and a button to stop it.
pub fn job(ui: &mut Ui, name: &str, control: &Control) -> Option<Action> {
    let progress = control.progress();
    let stop = |ui: &mut Ui| {
        widgets::named(ui.button("Stop"), &format!("Stop: {name}"))
            .on_hover_text("End this work")
            .clicked()
    };
    let (_, stops) =
        egui::Sides::new().shrink_left().truncate().show(ui, |ui| ui.label(name), stop);
    let bar = egui::ProgressBar::new(progress.fraction as f32);
    widgets::named(
        ui.add(bar.desired_height(4.0).fill(theme::ACCENT)),
        &format!("{name}: progress"),
    );
    let stage = capitalised(progress.stage);
    let percent = 100.0 * progress.fraction;
    let left = time_left(ui, name, progress).unwrap_or_default();
    widgets::caption(ui, format!("{stage} {percent:.0}%{left}").trim_start());
    stops.then(|| Action::Cancel(control.clone()))
}

/// The first that was seen of a job's present stage.
#[derive(Clone, Copy)]
struct StageStart {
    time: f64,
    progress: Progress,
    last_shown_in_frame: u64,
}

/// An estimate from the pace since the job's stage was first shown, once that is a second ago.
fn time_left(ui: &Ui, job: &str, progress: Progress) -> Option<String> {
    let frame = ui.cumulative_frame_nr();
    let now =
        StageStart { time: ui.input(|input| input.time), progress, last_shown_in_frame: frame };
    let start = ui.data_mut(|data| {
        let start = data.get_temp_mut_or(Id::unique(job), now);
        let is_another_job = std::mem::replace(&mut start.last_shown_in_frame, frame) + 1 < frame;
        let is_another_stage =
            start.progress.stage != progress.stage || start.progress.fraction > progress.fraction;
        if is_another_job || is_another_stage {
            *start = now;
        }
        *start
    });
    let spent = now.time - start.time;
    let done = progress.fraction - start.progress.fraction;
    let left = Duration::try_from_secs_f64(spent * (1.0 - progress.fraction) / done).ok()?;
    (spent >= 1.0).then(|| format!(", {} left", HumanDuration(left)))
}
