//! The colour controls, which act at once. Each tab edits a copy of the colouring.

mod controls;
mod gradient_editor;
mod layers;
mod looks;
mod palettes;
mod previews;
mod settings;
mod shelf;
mod spread;

use super::widgets::{self, button_if, form};
use crate::colour::Colouring;
use crate::explorer::actions::{Action, ColourAction};
use crate::explorer::keys::Panel;
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;
use crate::explorer::user_library::OwnColours;
use crate::explorer::workspace::title_of;
use controls::slide;
use egui::Ui;
use palettes::Palettes;
use previews::Previews;
use spread::ScreenSamples;
use std::rc::Rc;

/// In turns a second.
const USUAL_CYCLE: f64 = 0.1;
const TABS: [(Tab, &str); 6] = [
    (Tab::Looks, "Whole colourings, tried on this view"),
    (Tab::Layers, "What each layer reads, and how they blend"),
    (Tab::Palette, "The colours of a layer"),
    (Tab::Light, "The lamp, exposure and contrast"),
    (Tab::More, "Stripes, traps and other programs' settings"),
    (Tab::Library, "Your own looks and palettes"),
];

#[derive(Default)]
pub struct ColourPanel {
    tab: Tab,
    layers: layers::Layers,
    shelf: shelf::Shelf,
    /// The user's colours for which the swatches and the previews were made.
    own_colours: Option<Rc<OwnColours>>,
    palettes: Palettes,
    previews: Previews,
    screen: ScreenSamples,
    /// Why the latest edit was refused.
    fault: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Looks,
    Layers,
    Palette,
    Light,
    More,
    Library,
}

impl ColourPanel {
    pub fn forget_previews(&mut self) {
        self.previews = Previews::default();
        self.screen = ScreenSamples::default();
    }

    /// `click` is where the picture has just been clicked.
    pub fn show(&mut self, ui: &mut Ui, session: &Session, click: Option<Place>) -> Vec<Action> {
        let own = session.library().colours();
        if self.own_colours.replace(own.clone()).is_none_or(|old| !Rc::ptr_eq(&old, own)) {
            self.palettes = Palettes::new(&own.palettes);
            self.forget_previews();
        }
        let mut actions = buttons(ui, session);
        ui.horizontal_wrapped(|ui| {
            actions.extend(lock(ui, session));
            actions.extend(cycle(ui, session));
        });
        let mut colouring = session.colouring();
        form(ui, "colouring", |ui| {
            slide(
                ui,
                "Density",
                &mut colouring.density,
                0.03..=30.0,
                "How often the palette repeats",
            );
            slide(ui, "Offset", &mut colouring.offset, 0.0..=1.0, "Turns the palette");
        });
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.spacing_mut().button_padding.x = 6.0;
            for (tab, tip) in TABS {
                ui.selectable_value(&mut self.tab, tab, format!("{tab:?}")).on_hover_text(tip);
            }
        });
        widgets::fault(ui, self.fault.as_deref());
        if matches!(self.tab, Tab::Layers | Tab::Palette) {
            self.layers.list(ui, session, &mut self.previews, &mut colouring);
        }
        match self.tab {
            Tab::Looks => looks::show(ui, session, &mut self.previews, &mut colouring),
            Tab::Layers => self.layers.settings(ui, &mut colouring),
            Tab::Palette => {
                let spread = self.screen.spread(session, self.layers.selected(), click);
                actions.extend(self.layers.palette(
                    ui,
                    &mut colouring,
                    &mut self.palettes,
                    &spread,
                ));
            }
            Tab::Light => settings::light(ui, &mut colouring),
            Tab::More => settings::more(ui, &mut colouring),
            Tab::Library => actions.extend(self.shelf.show(ui, session, self.layers.selected())),
        }
        // The edit was made on the colouring from before any button of this frame.
        self.edit(ui, session, colouring).into_iter().map(Action::from).chain(actions).collect()
    }

    /// What the tabs have done to the colouring, if it can be painted.
    fn edit(&mut self, ui: &Ui, session: &Session, edited: Colouring) -> Vec<ColourAction> {
        let mut actions = Vec::new();
        let is_changed = edited != session.colouring();
        if is_changed {
            let checked = edited.checked();
            self.fault = checked.as_ref().err().map(ToString::to_string);
            actions.extend(checked.map(|colouring| ColourAction::Drag(Box::new(colouring))));
        }
        let is_dragging = is_changed || session.colour_edits().is_dragging();
        if is_dragging && !ui.input(|input| input.pointer.any_down()) {
            actions.push(ColourAction::EndDrag);
        }
        actions
    }
}

fn buttons(ui: &mut Ui, session: &Session) -> Vec<Action> {
    let mut actions = Vec::new();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let edits = session.colour_edits();
        for (text, is_enabled, action, tip) in [
            (
                "Undo",
                edits.can_undo(),
                ColourAction::Undo.into(),
                "Take back the last change of colour",
            ),
            ("Redo", edits.can_redo(), ColourAction::Redo.into(), "Make it again"),
            ("Reset", true, ColourAction::Set(Box::default()).into(), "Go back to the usual look"),
            ("Load…", true, Action::OpenPanel(Panel::OpenColours), "Take the colours of a file"),
            (
                "Save…",
                true,
                Action::OpenPanel(Panel::Save),
                "Write the colours to a file, with this place",
            ),
        ] {
            actions.extend(button_if(ui, is_enabled, text, tip).then_some(action));
        }
    });
    if let Some(entries) = session.workspace().entries().filter(|entries| entries.is_for_colours) {
        let button = egui::Button::new(format!("Palettes of {}…", title_of(&entries.document)));
        actions.extend(
            ui.add(button.truncate())
                .on_hover_text("Choose another from that file")
                .clicked()
                .then_some(Action::OpenPanel(Panel::Entries)),
        );
    }
    actions
}

fn lock(ui: &mut Ui, session: &Session) -> Option<Action> {
    let mut is_locked = session.colouring().is_locked_by_user();
    let checkbox = ui.checkbox(&mut is_locked, "Lock colours");
    let checkbox = checkbox.on_hover_text("Keep this view's fit while moving");
    checkbox.changed().then(|| ColourAction::Lock(is_locked).into())
}

fn cycle(ui: &mut Ui, session: &Session) -> Option<Action> {
    let cycle = session.colour_edits().cycle();
    let mut is_cycling = cycle.is_some();
    let mut speed = cycle.map_or(USUAL_CYCLE, |cycle| cycle.turns_per_second);
    let mut is_changed =
        ui.checkbox(&mut is_cycling, "Cycle").on_hover_text("Turn the palette steadily").changed();
    if is_cycling {
        let field = egui::DragValue::new(&mut speed).range(-2.0..=2.0).speed(0.005);
        is_changed |= widgets::named(ui.add(field.suffix(" turns/s")), "Cycle speed")
            .on_hover_text("Below zero it turns backwards")
            .changed();
    }
    is_changed.then(|| ColourAction::Cycle(is_cycling.then_some(speed)).into())
}
