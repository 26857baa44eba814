//! What the studio shows. A view reads the state, and returns the edits that the user has asked for.

mod bars;
mod files;
mod lanes;
mod picture;
mod settings;
mod track;
mod waypoint;

use super::edit::{Edit, Page};
use super::keys;
use super::preview::Preview;
use super::state::State;
use crate::explorer::panels::{queue, widgets};
use crate::explorer::session::Session;
use crate::explorer::theme;
use egui::accesskit::Role;
use egui::{Rect, Ui, vec2};

/// In points.
const BAR_HEIGHT: f32 = 40.0;
const TRACK_HEIGHT: f32 = 176.0;
const SIDE_WIDTH: f32 = 330.0;

/// The pages that have a tab, each with its name and what it is for.
const TABS: [(Page, &str, &str); 4] = [
    (Page::Waypoint, "Waypoint", "The camera and the colours at the playhead"),
    (Page::Video, "Video", "The size, the length and the motion"),
    (Page::Sound, "Sound", "The music that the video is cut to"),
    (Page::Export, "Export", "The encoding and the file"),
];

/// What only the views need, such as half-typed text.
#[derive(Default)]
pub struct Views {
    files: files::FilePages,
    track: track::Track,
    /// The page that was shown in the last frame.
    page: Page,
    picture_side: u32,
}

impl Views {
    /// The longer side of the video on the screen, in pixels.
    pub fn picture_side(&self) -> u32 {
        self.picture_side
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        state: &State,
        preview: &Preview,
        session: &Session,
    ) -> Vec<Edit> {
        let window = ui.ctx().viewport_rect();
        let (bar, rest) = window.split_top_bottom_at_y(window.top() + BAR_HEIGHT);
        let (rest, track) =
            rest.split_top_bottom_at_y(rest.bottom() - TRACK_HEIGHT.min(0.3 * window.height()));
        let (rest, transport) = rest.split_top_bottom_at_y(rest.bottom() - BAR_HEIGHT);
        let (stage, side) =
            rest.split_left_right_at_x(rest.right() - SIDE_WIDTH.min(window.width() / 2.0));
        for (rect, colour) in [(window, theme::BAR), (stage, theme::BACKDROP), (side, theme::PANEL)]
        {
            ui.painter().rect_filled(rect, 0, colour);
        }
        let picture = picture::rect_in(stage, state.script.video().size, ui.pixels_per_point());
        self.picture_side = (picture.size().max_elem() * ui.pixels_per_point()).round() as u32;

        let mut region = |rect: Rect, role: Role, name: &str| {
            widgets::region(ui, rect, vec2(12.0, 8.0), role, name)
        };
        let mut edits = bars::project(&mut region(bar, Role::Toolbar, "Project"), state, session);
        edits.extend(picture::show(
            &mut region(stage, Role::Region, "Preview"),
            picture,
            state,
            preview,
            session,
        ));
        edits.extend(self.side_panel(&mut region(side, Role::Region, "Settings"), state, session));
        edits.extend(bars::transport(
            &mut region(transport, Role::Toolbar, "Transport"),
            state,
            preview,
        ));
        edits.extend(self.track.show(&mut region(track, Role::Region, "Timeline"), state));
        edits.extend(queue::ask_before_quitting(ui.ctx(), session).map(Edit::from));
        widgets::ring_focus(ui.ctx());
        edits
    }

    fn side_panel(&mut self, ui: &mut Ui, state: &State, session: &Session) -> Vec<Edit> {
        if std::mem::replace(&mut self.page, state.page) != state.page {
            self.files.prepare(state, session);
        }
        let mut edits = Vec::new();
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (page, name, about) in TABS {
                let tab = ui.selectable_label(state.page == page, name).on_hover_text(about);
                edits.extend(tab.clicked().then_some(Edit::ShowPage(page)));
            }
        });
        ui.separator();
        let page = |ui: &mut Ui| match state.page {
            Page::Waypoint => waypoint::show(ui, state, session),
            Page::Video => settings::video(ui, state, session),
            Page::Sound => self.files.sound(ui, state, session),
            Page::Export => self.files.export(ui, state, session),
            Page::Open => self.files.open(ui, session),
            Page::SaveAs => Vec::from_iter(self.files.save_as(ui, session)),
            Page::Keys => {
                list_keys(ui);
                Vec::new()
            }
        };
        edits.extend(ui.push_id(state.page as u8, |ui| widgets::scrolled(ui, page)).inner);
        edits
    }
}

fn list_keys(ui: &mut Ui) {
    egui::Grid::new("keys").num_columns(2).min_row_height(0.0).show(ui, |ui| {
        for (keys, effect) in keys::LISTED {
            ui.colored_label(theme::ACCENT, keys);
            ui.add(egui::Label::new(effect).wrap());
            ui.end_row();
        }
    });
}

/// A row of a form, with a menu of `options` and a tooltip `about` it.
fn choice<T: PartialEq>(
    ui: &mut Ui,
    (label, about): (&str, &str),
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) {
    widgets::choice(ui, label, value, options, name).on_hover_text(about);
}

/// Minutes and seconds, with so many `decimals`.
fn clock(seconds: f64, decimals: usize) -> String {
    let unit = 10f64.powi(decimals as i32);
    let seconds = (seconds * unit).round() / unit;
    let width = if decimals == 0 { 2 } else { 3 + decimals };
    format!("{}:{:0width$.decimals$}", (seconds / 60.0).floor(), seconds % 60.0)
}
