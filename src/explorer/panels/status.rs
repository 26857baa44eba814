//! The status line, and the messages above it.

use super::{GAP, theme, widgets};
use crate::control::Progress;
use crate::engine::Device;
use crate::explorer::canvas::Phase;
use crate::explorer::keys::{Action, Panel, name_of};
use crate::explorer::session::Session;
use crate::explorer::wording::{capitalised, count, magnitude};
use crate::render::NOTABLE_UNDECIDED;
use egui::{Align, Align2, Area, Button, Color32, Id, Layout, RichText, Ui, vec2};
use indicatif::HumanDuration;
use std::time::Duration;

pub const HEIGHT: f32 = 32.0;
/// In a narrower window there is no room for the buttons.
const ROOM_FOR_BUTTONS: f32 = 900.0;

pub const BUTTONS: [(&str, Action); 6] = [
    ("Open", Action::Toggle(Panel::Open)),
    ("Bookmarks", Action::Toggle(Panel::Bookmarks)),
    ("Colour", Action::Toggle(Panel::Colour)),
    ("Verify", Action::Verify),
    ("Export", Action::Toggle(Panel::Export)),
    ("Keys", Action::Toggle(Panel::Help)),
];

pub fn bar(context: &egui::Context, session: &mut Session) {
    let screen = context.content_rect();
    let rect = screen.with_min_y(screen.max.y - HEIGHT);
    Area::new(Id::unique("status")).fixed_pos(rect.min).constrain(false).show(context, |ui| {
        ui.painter().rect_filled(rect, 0, theme::GLASS);
        if session.is_drawing() && session.navigator.is_still() {
            let done = vec2(rect.width() * session.report.fraction as f32, 2.0);
            let strength = if session.report.phase == Phase::Drawing { 1.0 } else { 0.35 };
            let colour = theme::ACCENT.gamma_multiply(strength);
            ui.painter().rect_filled(egui::Rect::from_min_size(rect.min, done), 0, colour);
        }
        ui.spacing_mut().item_spacing.x = 2.0;
        let row = egui::UiBuilder::new().max_rect(rect.shrink2(vec2(6.0, 4.0)));
        let mut right = ui.new_child(row.clone().layout(Layout::right_to_left(Align::Center)));
        let roomy = rect.width() >= ROOM_FOR_BUTTONS;
        let pressed = roomy.then(|| buttons(&mut right, session)).flatten();
        let mut left = ui.new_child(row.layout(Layout::left_to_right(Align::Center)));
        left.set_clip_rect(rect.with_max_x(right.min_rect().left()));
        let chosen = facts(&mut left, session).or(pressed);
        ui.advance_cursor_after_rect(rect);
        if let Some(action) = chosen {
            session.perform(action, context);
        }
    });
}

fn facts(ui: &mut Ui, session: &Session) -> Option<Action> {
    let view = session.view();
    let mut place = format!("Zoom {}", magnitude(view.zoom.to_wide()));
    if view.rotation != 0.0 {
        place += &format!(", {:.0}°", view.rotation.rem_euclid(360.0));
    }
    if view.flip {
        place += ", mirrored";
    }
    let kind = if session.navigator.stop().iterations.is_some() { "fixed" } else { "auto" };
    let iterations =
        format!("{} iterations, {kind}", session.iterations().map_or("…".into(), count));
    let engine = session.report.plan.as_ref().map(|plan| {
        let device = if plan.device == Device::Gpu { "GPU" } else { "CPU" };
        format!("{} on the {device}", plan.engine)
    });
    let mut chosen = link(ui, RichText::new(place), Action::Toggle(Panel::GoTo), false);
    for fact in [Some(iterations), engine].into_iter().flatten() {
        chosen = chosen.or(link(
            ui,
            RichText::new(fact).weak(),
            Action::Toggle(Panel::Rendering),
            false,
        ));
    }
    let report = &session.report;
    if report.undecided > NOTABLE_UNDECIDED {
        let text = format!("{:.0}% ran out of iterations", 100.0 * report.undecided);
        let text = RichText::new(text).color(theme::WARNING);
        chosen = chosen.or(link(ui, text, Action::MoreIterations, false));
    }
    ui.add_space(10.0);
    if session.is_stopped() && report.phase != Phase::Finished {
        ui.colored_label(theme::WARNING, "stopped");
    } else if session.is_drawing() && session.navigator.is_still() {
        ui.weak(format!("{} {:.0}%", report.stage, 100.0 * report.fraction));
    }
    chosen
}

/// From the right.
fn buttons(ui: &mut Ui, session: &Session) -> Option<Action> {
    BUTTONS.into_iter().rev().fold(None, |chosen, (text, action)| {
        let open = session.panel.map(Action::Toggle) == Some(action);
        chosen.or(link(ui, text.into(), action, open))
    })
}

fn link(ui: &mut Ui, text: RichText, action: Action, open: bool) -> Option<Action> {
    let button = ui.add(Button::selectable(open, text));
    button.on_hover_text(name_of(action)).clicked().then_some(action)
}

/// Jobs, notices, and the reason for a missing picture. They show even while panels are hidden.
pub fn messages(screen: &Ui, session: &mut Session) {
    let (context, rect) = (screen.ctx(), screen.ctx().content_rect());
    let widest = (rect.width() - 6.0 * GAP).clamp(60.0, 520.0);
    let pill = || theme::card().inner_margin(vec2(14.0, 8.0));
    if let Some(failure) = &session.report.failure {
        screen.painter().rect_filled(rect, 0, Color32::from_black_alpha(200));
        Area::new(Id::unique("failure")).anchor(Align2::CENTER_CENTER, [0.0; 2]).show(
            context,
            |ui| {
                ui.set_max_width(widest);
                pill().show(ui, |ui| widgets::fault(ui, Some(failure)));
            },
        );
    }
    if let Some(seconds) = session.notices.age(context.input(|input| input.time)) {
        context.request_repaint_after_secs(seconds as f32);
    }
    let (notices, jobs) = (session.notices.current().to_vec(), session.jobs.running());
    if notices.is_empty() && jobs.is_empty() {
        return;
    }
    let area = Area::new(Id::unique("messages")).order(egui::Order::Foreground).fade_in(false);
    // Plain confirmations must not catch a drag or the wheel.
    let area = area.interactable(!jobs.is_empty() || notices.iter().any(|it| it.is_warning));
    area.anchor(Align2::LEFT_BOTTOM, vec2(GAP, -HEIGHT - GAP)).show(context, |ui| {
        ui.set_max_width(widest);
        for notice in notices {
            let colour = if notice.is_warning { theme::WARNING } else { ui.visuals().text_color() };
            let label = egui::Label::new(RichText::new(&notice.text).color(colour));
            if pill().show(ui, |ui| ui.add(label.sense(egui::Sense::CLICK))).inner.clicked() {
                session.notices.dismiss(&notice.text);
            }
        }
        for (name, progress, control) in jobs {
            let row = |ui: &mut Ui| {
                ui.label(name);
                let bar = egui::ProgressBar::new(progress.fraction as f32);
                let bar = bar.desired_width(120.0).desired_height(4.0).fill(theme::ACCENT);
                widgets::named(ui.add(bar), &format!("{name}: progress"));
                if widgets::named(ui.button("Stop"), &format!("Stop {}", name.to_lowercase()))
                    .clicked()
                {
                    control.cancel();
                }
                let stage = Some(capitalised(progress.stage)).filter(|stage| stage != name);
                let percent = 100.0 * progress.fraction;
                let left = time_left(ui, name, progress).unwrap_or_default();
                widgets::caption(ui, format!("{} {percent:.0}%{left}", stage.unwrap_or_default()));
            };
            pill().show(ui, |ui| ui.horizontal(row));
        }
    });
}

/// From the pace since the job's present stage was first shown, once that is a second ago.
fn time_left(ui: &Ui, job: &str, progress: Progress) -> Option<String> {
    let now = (ui.input(|input| input.time), progress);
    let (began, first) = ui.data_mut(|data| {
        let first = data.get_temp_mut_or(Id::unique(job), now);
        if first.1.stage != progress.stage || first.1.fraction > progress.fraction {
            *first = now;
        }
        *first
    });
    let (spent, done) = (now.0 - began, progress.fraction - first.fraction);
    let left = Duration::try_from_secs_f64(spent * (1.0 - progress.fraction) / done).ok()?;
    (spent >= 1.0).then(|| format!(", {} left", HumanDuration(left)))
}
