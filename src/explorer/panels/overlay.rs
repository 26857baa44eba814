//! What is drawn on the picture while morphing: the marks, the cursor and its minibrot, and a line
//! that tells a preview from a real picture.

use super::widgets;
use crate::explorer::keys::Command;
use crate::explorer::morphing::Mark;
use crate::explorer::session::Session;
use crate::explorer::theme;
use crate::explorer::wording::{count, magnitude};
use egui::{Align2, Area, FontId, Id, Painter, Pos2, Rect, Ui, Vec2, accesskit::Role, vec2};

const MARK_RADIUS: f32 = 6.0;
/// A label keeps this far from the middle of any mark, in points.
const LABEL_GAP: f32 = 11.0;
/// The sides of its mark that a label tries, in turn.
const LABEL_SIDES: [Align2; 4] =
    [Align2::CENTER_BOTTOM, Align2::CENTER_TOP, Align2::RIGHT_CENTER, Align2::LEFT_CENTER];

pub fn show(ui: &Ui, picture: &Painter, session: &Session) {
    let previewed = session.previewed_morphs().len();
    if !session.preview().is_key_down() {
        marks(ui, picture, &session.preview().marks(), session);
        if let Some(located) = session.readout().reading().and_then(|it| it.minibrot.as_ref()) {
            for (width, colour) in theme::OUTLINE {
                picture.circle_stroke(
                    session.layout().position(located.place()),
                    4.0,
                    (0.5 * width, colour),
                );
            }
        }
        if session.cursor().is_keyed() {
            cross_hairs(picture, session.layout().position(session.focus()));
        }
    }
    if previewed > 0 {
        banner(ui, previewed, session);
    }
}

pub fn cross_hairs(picture: &Painter, at: Pos2) {
    for stroke in theme::OUTLINE {
        picture.circle_stroke(at, 12.0, stroke);
        for arm in [Vec2::LEFT, Vec2::RIGHT, Vec2::UP, Vec2::DOWN] {
            picture.line_segment([at + 12.0 * arm, at + 22.0 * arm], stroke);
        }
    }
}

/// Lower periods choose first where their labels go. A label that fits nowhere is left out.
fn marks(ui: &Ui, picture: &Painter, marks: &[Mark], session: &Session) {
    let middles = Vec::from_iter(marks.iter().map(|mark| session.layout().position(mark.place)));
    for &at in &middles {
        for (width, colour) in theme::OUTLINE {
            picture.circle_stroke(at, MARK_RADIUS, (0.7 * width, colour));
        }
    }
    // A morph changes both the period and the depth, so a preview's marks have no labels.
    if !session.preview().kept().is_empty() {
        return;
    }
    let around = |at: Pos2, gap: f32| Rect::from_center_size(at, Vec2::splat(2.0 * gap));
    let mut taken = Vec::from_iter(middles.iter().map(|&at| around(at, LABEL_GAP - 1.0)));
    for (index, (mark, &at)) in marks.iter().zip(&middles).enumerate() {
        let text = format!("{} · {}", count(mark.period), magnitude(mark.zoom));
        let galley = picture.layout_no_wrap(text.clone(), FontId::proportional(11.0), theme::TEXT);
        let padding = vec2(4.0, 1.0);
        let beside = |side: Align2| {
            side.flipped().anchor_size(
                side.pos_in_rect(&around(at, LABEL_GAP)),
                galley.size() + 2.0 * padding,
            )
        };
        let is_free = |rect: &Rect| {
            picture.clip_rect().contains_rect(*rect)
                && !taken.iter().any(|other| other.intersects(*rect))
        };
        let Some(rect) = LABEL_SIDES.map(beside).into_iter().find(is_free) else { continue };
        taken.push(rect.expand(2.0));
        picture.rect_filled(rect, 4, theme::GLASS);
        picture.galley(rect.min + padding, galley, theme::TEXT);
        // Screen readers get the label too. It must not catch the pointer.
        let label = ui.interact(rect, Id::unique(("mark", index)), egui::Sense::hover());
        label.widget_info(|| egui::WidgetInfo::labeled(Role::Mark, true, &text));
    }
}

fn banner(ui: &Ui, morphs: usize, session: &Session) {
    let [keep, drop, carry_out] = [Command::KeepMorph, Command::DropMorph, Command::CarryOutMorphs]
        .map(|command| session.key(command));
    let (what, them) = match morphs {
        1 => ("a morph".into(), "it"),
        _ => (format!("{morphs} morphs"), "them"),
    };
    let next = match session.preview().is_key_down() {
        true => format!("{keep} keeps this one"),
        false => format!("Zoom and drag to look closer · {drop} drops the last"),
    };
    let zoom = session
        .readout()
        .final_zoom()
        .map(|zoom| zoom * session.preview().shown_lens().magnification);
    let depth =
        zoom.map(|zoom| format!(", to a zoom of about 1e{:.0}", zoom.log10())).unwrap_or_default();
    let picture = session.layout().picture.shrink(10.0);
    let area = Area::new(Id::unique("preview")).pivot(Align2::CENTER_TOP).interactable(false);
    area.fixed_pos(picture.center_top()).fade_in(false).show(ui.ctx(), |ui| {
        ui.set_max_width(picture.width().max(100.0));
        theme::card().show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.label(format!("Preview of {what}{depth}"));
            widgets::caption(ui, format!("{next} · {carry_out} carries {them} out"));
        });
    });
}
