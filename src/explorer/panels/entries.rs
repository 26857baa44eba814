//! The list of a file's locations or gradients.

use super::{gradient_strip, widgets};
use crate::explorer::actions::Action;
use crate::explorer::session::Session;
use crate::explorer::workspace::{Entries, title_of};
use egui::{Color32, Ui, vec2};
use std::collections::HashMap;
use std::rc::Rc;

/// The share of a row that its gradient takes.
const STRIP_SHARE: f32 = 0.4;

#[derive(Default)]
pub struct EntryList {
    source: Option<Rc<Entries>>,
    /// The shades of each entry that has colours, worked out when its row is first seen.
    strips: HashMap<usize, Option<Vec<Color32>>>,
}

impl EntryList {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) -> Option<Action> {
        let entries = session.workspace().entries()?;
        if self.source.replace(entries.clone()).is_none_or(|old| !Rc::ptr_eq(&old, entries)) {
            self.strips.clear();
        }
        let title = title_of(&entries.document);
        widgets::caption(ui, format!("{} entries in {title}", entries.listed.len()));
        let mut chosen = None;
        for (index, entry) in entries.listed.iter().enumerate() {
            let row = egui::Button::new(&entry.name).truncate();
            let row = ui.add(row.min_size(vec2(ui.available_width(), 0.0)));
            if (entries.is_for_colours || entry.is_palette) && ui.is_rect_visible(row.rect) {
                let strip = self.strips.entry(index).or_insert_with(|| {
                    let opened = entries.document.palette(Some(entry).into()).ok()?;
                    Some(gradient_strip::shades(&opened.colouring.palette().gradient(), true))
                });
                let (_, rect) = row.rect.split_left_right_at_fraction(1.0 - STRIP_SHARE);
                strip.iter().for_each(|shades| gradient_strip::paint(ui, rect.shrink(4.0), shades));
            }
            if row.on_hover_text(format!("Open {}", entry.name)).clicked() {
                chosen = Some(Action::OpenEntry(index));
            }
        }
        chosen
    }
}
