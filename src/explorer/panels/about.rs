//! What Hadal is, and what it runs on here.

use super::widgets::{self, form, row};
use crate::explorer::actions::Action;
use crate::explorer::session::Session;
use egui::{Label, Ui};

pub fn show(ui: &mut Ui, session: &Session) -> Option<Action> {
    ui.label(concat!(env!("CARGO_PKG_DESCRIPTION"), "."));
    let folder = session.library().folder().path("");
    let adapter = session
        .workers()
        .hardware
        .gpu()
        .map(|gpu| format!("{} ({})", gpu.name(), gpu.abilities.info.backend));
    let facts = [
        ("Version", env!("CARGO_PKG_VERSION").into()),
        ("Licence", env!("CARGO_PKG_LICENSE").into()),
        ("Graphics", adapter.unwrap_or_else(|error| error.to_string())),
        ("Threads", rayon::current_num_threads().to_string()),
        ("Your files", folder.display().to_string()),
    ];
    form(ui, "about", |ui| {
        for (label, text) in &facts {
            row(ui, label, |ui| ui.add(Label::new(text).truncate()));
        }
    });
    widgets::caption(
        ui,
        "It rests on K. I. Martin's perturbation and on Zhuoran's rebasing and bilinear \
         approximation, and is built with wgpu, egui, GMP and MPFR.",
    );
    let opens = ui.horizontal(|ui| {
        if widgets::button(ui, "Copy these facts", "For a report of a fault") {
            ui.copy_text(facts.map(|(label, text)| format!("{label}: {text}\n")).concat());
        }
        widgets::button(ui, "Open your folder", "Bookmarks, looks, recipes, history and settings")
    });
    opens.inner.then_some(Action::Launch(folder))
}
