//! The list of a file's locations or gradients.

use super::colour::gradient;
use super::widgets;
use crate::explorer::opening::Entries;
use crate::explorer::session::Session;
use egui::{Color32, Ui, vec2};
use std::collections::HashMap;
use std::rc::Rc;

/// The share of a row that its gradient takes.
const STRIP_SHARE: f32 = 0.4;

#[derive(Default)]
pub struct List {
    source: Option<Rc<Entries>>,
    /// By entry number, worked out when its row is first seen. `None` if it has no colours.
    strips: HashMap<usize, Option<Vec<Color32>>>,
}

impl List {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(entries) = session.entries.clone() else {
            return;
        };
        if self.source.replace(entries.clone()).is_none_or(|old| !Rc::ptr_eq(&old, &entries)) {
            self.strips.clear();
        }
        widgets::caption(ui, format!("{} entries in {}", entries.listed.len(), entries.title()));
        for entry in &entries.listed {
            let row =
                egui::Button::new(&entry.name).truncate().min_size(vec2(ui.available_width(), 0.0));
            let row = ui.add(row);
            if (entries.is_for_colours || entry.is_palette) && ui.is_rect_visible(row.rect) {
                let strip = self.strips.entry(entry.number).or_insert_with(|| {
                    let opened = entries.document.palette(Some(entry).into()).ok()?;
                    Some(gradient::shades(&opened.colouring.palette().gradient(), true))
                });
                let (_, place) = row.rect.split_left_right_at_fraction(1.0 - STRIP_SHARE);
                strip.iter().for_each(|shades| gradient::paint(ui, place.shrink(4.0), shades));
            }
            if row.clicked()
                && let Err(error) = session.open_entry(&entries, entry)
            {
                session.notices.warn(error);
            }
        }
    }
}
