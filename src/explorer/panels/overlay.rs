//! What is drawn on the picture while morphing: the marks, the keyboard's cursor, and a line that
//! tells a preview from a real picture.

use crate::explorer::keys::Command;
use crate::explorer::morphing::Mark;
use crate::explorer::session::Session;
use crate::explorer::theme;
use crate::explorer::wording::{count, magnitude};
use egui::{Align2, Area, FontId, Id, Painter, Pos2, Ui, Vec2, vec2};

pub fn show(ui: &Ui, picture: &Painter, session: &Session) {
    let previewed = session.previewed_morphs().len();
    if !session.preview().is_key_down() {
        session.preview().marks().iter().for_each(|shown| mark(picture, shown, session));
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

fn mark(picture: &Painter, mark: &Mark, session: &Session) {
    let at = session.layout().position(mark.place);
    for (width, colour) in theme::OUTLINE {
        picture.circle_stroke(at, 6.0, (0.7 * width, colour));
    }
    // A morph changes both the period and the depth, so a preview's marks have no labels.
    if !session.preview().kept().is_empty() {
        return;
    }
    let text = format!("{} · {}", count(mark.period), magnitude(mark.zoom));
    let text = picture.layout_no_wrap(text, FontId::proportional(11.0), theme::TEXT);
    let rect = Align2::CENTER_TOP.anchor_size(at + vec2(0.0, 15.0), text.size());
    picture.rect_filled(rect.expand2(vec2(4.0, 1.0)), 4, theme::GLASS);
    picture.galley(rect.min, text, theme::TEXT);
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
        false => format!("{drop} drops the last"),
    };
    let picture = session.layout().picture.shrink(10.0);
    let area = Area::new(Id::unique("preview")).pivot(Align2::CENTER_TOP).interactable(false);
    area.fixed_pos(picture.center_top()).fade_in(false).show(ui.ctx(), |ui| {
        ui.set_max_width(picture.width().max(100.0));
        let text = format!("Preview of {what} · {next} · {carry_out} carries {them} out");
        theme::card().show(ui, |ui| ui.label(text));
    });
}
