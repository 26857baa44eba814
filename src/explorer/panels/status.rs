//! The status line.

use super::{readout, widgets};
use crate::engine::Device;
use crate::explorer::actions::Action;
use crate::explorer::canvas::Phase;
use crate::explorer::keys::{Command, Panel};
use crate::explorer::session::Session;
use crate::explorer::theme;
use crate::explorer::wording::{count, magnitude};
use crate::render::limit::NOTABLE_UNDECIDED;
use egui::{Align, Layout, RichText, Ui, accesskit::Role, vec2};

struct Fact {
    text: RichText,
    kind: FactKind,
    /// Where there is no room for all, the facts of the lowest rank go first.
    rank: u8,
}

#[derive(Clone, Copy)]
enum FactKind {
    /// A click gives this command.
    Link(Command),
    Plain,
    /// A part of the readout, with its tooltip.
    Reading(&'static str),
}

pub fn bar(screen: &mut Ui, session: &Session) -> Option<Action> {
    let rect = session.layout().status;
    screen.painter().rect_filled(rect, 0, theme::BAR);
    if session.drawing().is_busy() && session.navigator().is_still() {
        let done = vec2(rect.width() * session.drawing().report().fraction as f32, 2.0);
        let strength = if session.drawing().report().phase == Phase::Drawing { 1.0 } else { 0.35 };
        let colour = theme::ACCENT.gamma_multiply(strength);
        screen.painter().rect_filled(egui::Rect::from_min_size(rect.min, done), 0, colour);
    }
    let mut ui = widgets::region(screen, rect, vec2(4.0, 3.0), Role::Group, "Status line");
    ui.spacing_mut().item_spacing.x = 0.0;
    let mut facts = facts(session);
    let width = |fact: &Fact| widgets::button_width(&ui, fact.text.text());
    while facts.len() > 1 && facts.iter().map(width).sum::<f32>() > ui.available_width() {
        let lowest = facts.iter().map(|fact| fact.rank).min();
        facts.retain(|fact| Some(fact.rank) != lowest);
    }
    let (readings, own): (Vec<_>, Vec<_>) =
        facts.into_iter().partition(|fact| matches!(fact.kind, FactKind::Reading(_)));
    let mut chosen = None;
    let mut show = |ui: &mut Ui, Fact { text, kind, .. }| match kind {
        FactKind::Link(command) => {
            chosen =
                chosen.or(widgets::link(ui, text, command, session).clicked().then_some(command));
        }
        FactKind::Plain | FactKind::Reading(_) => {
            let padding = ui.spacing().button_padding.x;
            ui.add_space(padding);
            let label = ui.label(text);
            ui.add_space(padding);
            if let FactKind::Reading(tip) = kind {
                label.on_hover_text(tip);
            }
        }
    };
    ui.horizontal(|ui| {
        own.into_iter().for_each(|fact| show(ui, fact));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            readings.into_iter().rev().for_each(|fact| show(ui, fact));
        });
    });
    chosen.map(Action::from)
}

fn facts(session: &Session) -> Vec<Fact> {
    let view = session.view();
    let report = session.drawing().report();
    let mut facts = Vec::new();
    let mut add = |rank, text: RichText, kind| facts.push(Fact { text, kind, rank });
    let mut place = format!("Zoom {}", magnitude(view.zoom.to_float_exp()));
    if view.rotation != 0.0 {
        place += &format!(", {:.0}°", view.rotation.rem_euclid(360.0));
    }
    if view.flip {
        place += ", mirrored";
    }
    if !view.stretch.is_none() {
        place += ", stretched";
    }
    add(8, place.into(), FactKind::Link(Command::Toggle(Panel::GoTo)));
    if view.julia.is_some() {
        add(
            7,
            RichText::new("Julia set").color(theme::ACCENT),
            FactKind::Link(Command::EnterJulia),
        );
    }
    let kind = if session.fixed_limit().is_some() { "fixed" } else { "auto" };
    let limit = session.iterations().map_or("…".into(), count);
    let rendering = FactKind::Link(Command::Toggle(Panel::Rendering));
    add(3, RichText::new(format!("{limit} iterations, {kind}")).weak(), rendering);
    if let Some(plan) = &report.plan {
        let device = if plan.device == Device::Gpu { "GPU" } else { "CPU" };
        add(0, RichText::new(format!("{} on the {device}", plan.engine)).weak(), rendering);
    }
    if session.colouring().is_locked_by_user() {
        let text = RichText::new("colours locked").color(theme::ACCENT);
        add(6, text, FactKind::Link(Command::Toggle(Panel::Colour)));
    }
    if report.undecided > NOTABLE_UNDECIDED {
        let text = format!("{:.0}% ran out of iterations", 100.0 * report.undecided);
        add(7, RichText::new(text).color(theme::WARNING), FactKind::Link(Command::MoreIterations));
    }
    if session.drawing().is_stopped() && report.phase != Phase::Finished {
        add(2, RichText::new("stopped").color(theme::WARNING), FactKind::Plain);
    } else if session.drawing().is_busy() && session.navigator().is_still() {
        let progress = format!("{} {:.0}%", report.stage, 100.0 * report.fraction);
        add(2, RichText::new(progress).weak(), FactKind::Plain);
    }
    let parts = session.readout().reading().into_iter().flat_map(readout::parts);
    // The last part is about minibrots.
    let ranks = if view.julia.is_some() { &[1, 4][..] } else { &[1, 4, 5] };
    for ((text, tip), &rank) in parts.zip(ranks) {
        add(rank, RichText::new(text).weak(), FactKind::Reading(tip));
    }
    facts
}
