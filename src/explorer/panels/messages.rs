//! Jobs, notices, and the reason for a missing picture. They show even while panels are hidden.

use super::{theme, widgets};
use crate::control::{Control, Progress};
use crate::explorer::keys::Panel;
use crate::explorer::session::Session;
use crate::explorer::wording::capitalised;
use egui::{Align2, Area, Color32, Id, RichText, Sense, Ui, accesskit::Live};
use indicatif::HumanDuration;
use std::time::Duration;

const GAP: f32 = 10.0;

pub fn show(screen: &Ui, session: &mut Session) {
    let (context, picture) = (screen.ctx(), session.layout.picture);
    let widest = (picture.width() - 2.0 * GAP).clamp(100.0, 520.0);
    let area = |name: &str, pivot: Align2| {
        let at = pivot.pos_in_rect(&picture.shrink(GAP));
        Area::new(Id::unique(name)).pivot(pivot).fixed_pos(at).fade_in(false)
    };
    if let Some(failure) = &session.report.failure {
        screen.painter().rect_filled(picture, 0, Color32::from_black_alpha(200));
        area("failure", Align2::CENTER_CENTER).show(context, |ui| {
            ui.set_max_width(widest);
            theme::card().show(ui, |ui| widgets::fault(ui, Some(failure)));
        });
    }
    if let Some(seconds) = session.notices.age(context.input(|input| input.time)) {
        context.request_repaint_after_secs(seconds as f32);
    }
    let (notices, mut jobs) = (session.notices.current().to_vec(), session.jobs.running());
    if session.panel == Some(Panel::Exports) {
        jobs.truncate(session.jobs.brief().count());
    }
    if notices.is_empty() && jobs.is_empty() {
        return;
    }
    // Plain confirmations must not catch a drag or the wheel.
    let is_solid = !jobs.is_empty() || notices.iter().any(|notice| notice.is_warning);
    area("messages", Align2::LEFT_BOTTOM).interactable(is_solid).show(context, |ui| {
        ui.set_max_width(widest);
        for notice in notices {
            let colour = if notice.is_warning { theme::WARNING } else { ui.visuals().text_color() };
            let label = egui::Label::new(RichText::new(&notice.text).color(colour));
            let label = theme::card().show(ui, |ui| ui.add(label.sense(Sense::CLICK))).inner;
            context.accesskit_node_builder(label.id, |node| node.set_live(Live::Polite));
            if label.clicked() {
                session.notices.dismiss(&notice.text);
            }
        }
        for (name, _, control) in jobs {
            theme::card().show(ui, |ui| {
                ui.set_width((widest - 30.0).min(300.0));
                job(ui, &name, &control);
            });
        }
    });
}

/// What a job is doing, how long it has left, and a button to stop it.
pub fn job(ui: &mut Ui, name: &str, control: &Control) {
    let progress = control.progress();
    let stop = |ui: &mut Ui| widgets::named(ui.button("Stop"), &format!("Stop: {name}")).clicked();
    if egui::Sides::new().shrink_left().truncate().show(ui, |ui| ui.label(name), stop).1 {
        control.cancel();
    }
    let bar = egui::ProgressBar::new(progress.fraction as f32);
    widgets::named(
        ui.add(bar.desired_height(4.0).fill(theme::ACCENT)),
        &format!("{name}: progress"),
    );
    let (stage, percent) = (capitalised(progress.stage), 100.0 * progress.fraction);
    let left = time_left(ui, name, progress).unwrap_or_default();
    widgets::caption(ui, format!("{stage} {percent:.0}%{left}").trim_start());
}

/// From the pace since the job's present stage was first shown, once that is a second ago.
fn time_left(ui: &Ui, job: &str, progress: Progress) -> Option<String> {
    let (now, frame) = ((ui.input(|input| input.time), progress), ui.cumulative_frame_nr());
    let (began, first) = ui.data_mut(|data| {
        let (first, seen) = data.get_temp_mut_or(Id::unique(job), (now, frame));
        let is_another_job = std::mem::replace(seen, frame) + 1 < frame;
        if is_another_job || first.1.stage != progress.stage || first.1.fraction > progress.fraction
        {
            *first = now;
        }
        *first
    });
    let (spent, done) = (now.0 - began, progress.fraction - first.fraction);
    let left = Duration::try_from_secs_f64(spent * (1.0 - progress.fraction) / done).ok()?;
    (spent >= 1.0).then(|| format!(", {} left", HumanDuration(left)))
}
