//! The list of recipes, and the naming of a new one.

use super::widgets::{self, FirstFocus};
use crate::explorer::actions::{Action, LibraryAction, Submission};
use crate::explorer::keys::{Command, Panel};
use crate::explorer::session::Session;
use crate::explorer::wording::capitalised;
use crate::library::SavedRecipe;
use egui::{Align, Button, Layout, Ui, vec2};

#[derive(Default)]
pub struct RecipeNamePanel {
    name: String,
    has_submitted: bool,
    focus: FirstFocus,
}

pub fn show(ui: &mut Ui, session: &Session) -> Vec<Action> {
    let carry_out = session.key(Command::CarryOutMorphs);
    widgets::caption(
        ui,
        format!(
            "Put a shape in the middle of the picture, and choose a recipe to preview it. {carry_out} then carries it out."
        ),
    );
    let listing = session.library().recipes();
    let mut actions = Vec::from_iter(listing.recipes.iter().filter_map(|saved| row(ui, saved)));
    listing.damaged.iter().for_each(|fault| widgets::fault(ui, Some(fault)));
    ui.separator();
    let is_previewed = session.preview().chain().is_some();
    if widgets::button_if(
        ui,
        is_previewed,
        "Carry out the preview",
        "Go to the real place that it shows",
    ) {
        actions.push(Command::CarryOutMorphs.into());
    }
    let has_morphs = session.preview().latest_chain().is_some();
    let tip = "Keep the morphs in the preview, or the last that were carried out";
    if widgets::button_if(ui, has_morphs, "Save as a recipe…", tip) {
        actions.push(Action::OpenPanel(Panel::SaveRecipe));
    }
    let keep = session.key(Command::KeepMorph);
    widgets::caption(
        ui,
        format!("For your own, point at the picture and press {keep} for each morph."),
    );
    actions
}

fn row(ui: &mut Ui, saved: &SavedRecipe) -> Option<Action> {
    let recipe = &saved.recipe;
    let name = capitalised(&recipe.name);
    let mut chosen = None;
    ui.horizontal(|ui| {
        let delete = widgets::button_width(ui, "Delete") + ui.spacing().item_spacing.x;
        let width = ui.available_width() - if saved.path.is_some() { delete } else { 0.0 };
        let button = Button::new(&name).shortcut_text(morphs(recipe.morphs.len())).truncate();
        let size = vec2(width.max(0.0), 28.0);
        let button =
            ui.allocate_ui_with_layout(size, Layout::top_down_justified(Align::Min), |ui| {
                ui.add(button.min_size(size))
            });
        if widgets::named(button.inner, &name)
            .on_hover_text("Preview it on the shape in view")
            .clicked()
        {
            chosen = Some(Action::PreviewRecipe(recipe.clone()));
        }
        if saved.path.is_some() {
            let button = widgets::named(ui.button("Delete"), &format!("Delete {name}"));
            if button.on_hover_text("That can be undone").clicked() {
                chosen = Some(LibraryAction::DeleteRecipe(saved.clone()).into());
            }
        }
    });
    if !recipe.about.is_empty() {
        ui.add_space(-4.0);
        widgets::caption(ui, &recipe.about);
    }
    chosen
}

fn morphs(count: usize) -> String {
    if count == 1 { "1 morph".into() } else { format!("{count} morphs") }
}

impl RecipeNamePanel {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) -> Option<Action> {
        let field = widgets::field(ui, "Name", &mut self.name, "A name for the recipe");
        let field = field.on_hover_text("The command line knows it by this name too");
        self.focus.give(&field);
        self.has_submitted &= !field.changed();
        widgets::fault(ui, session.workspace().refusal().filter(|_| self.has_submitted));
        if let Some(chain) = session.preview().latest_chain() {
            widgets::caption(
                ui,
                format!(
                    "{}, measured against the shape that they start from",
                    morphs(chain.places.len())
                ),
            );
        }
        let button =
            widgets::main_button(ui, "Save").on_hover_text("Add it to your recipes (Enter)");
        let is_confirmed = button.clicked() || widgets::entered(&field);
        self.has_submitted |= is_confirmed;
        is_confirmed.then(|| Submission::SaveRecipe(self.name.clone()).into())
    }
}
