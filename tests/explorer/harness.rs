//! Drives the panels through their labels, with egui_kittest.

use crate::driver::Acting;
use crate::driver::{FORMAT, wait_for};
use crate::hardware;
use egui::{Event, Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::explorer::canvas::Phase;
use hadal::unsupported::explorer::{Explorer, Session, Start, install_theme};
use hadal::unsupported::formats::Location;
use hadal::unsupported::library::Library;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Window(pub Harness<'static, Explorer>);

impl Acting for Window {
    fn session(&self) -> &Session {
        self.0.state().session()
    }

    fn apply(&mut self, action: impl Into<Action>) {
        let context = self.0.ctx.clone();
        self.0.state_mut().apply(action, &context);
    }
}

impl Window {
    pub fn open(home: &Path, location: Option<Location>) -> Self {
        let start = Start { location, choices: None, library: Library::at(home) };
        let explorer = Explorer::new(start, hardware(), FORMAT, Arc::new(|| ())).unwrap();
        // Few pixels to a point leave the panels their room, and keep the picture small.
        let builder = Harness::builder().with_size([1000.0, 800.0]).with_pixels_per_point(0.25);
        let builder = builder.with_context_setup(install_theme).with_step_dt(1.0 / 60.0);
        let mut window = Self(builder.build_ui_state(|ui, explorer| explorer.ui(ui), explorer));
        window.apply(Action::SetAntialias(false));
        window.0.run_steps(4);
        window
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(4);
    }

    pub fn send(&mut self, event: Event) {
        self.0.event(event);
        self.0.run_steps(4);
    }

    pub fn enter(&mut self, text: &str) {
        self.send(Event::Text(text.into()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn click(&mut self, label: &str) {
        // A form's row has a caption and then a control of the same name.
        self.0.get_all_by_label(label).last().unwrap().click();
        self.0.run_steps(4);
    }

    /// As a screen reader does, so it need not be in sight.
    pub fn activate(&mut self, label: &str) {
        self.0.get_by_label(label).click_accesskit();
        self.0.run_steps(4);
    }

    /// The label of the control that has the keys.
    pub fn focused(&self) -> Option<String> {
        self.0.query_by(|node| node.is_focused_in_tree())?.accesskit_node().label()
    }

    pub fn fill(&mut self, label: &str, text: &str) {
        self.0.get_all_by_label(label).last().unwrap().focus();
        self.0.run_steps(2);
        self.press(Modifiers::COMMAND, Key::A);
        self.enter(text);
    }

    pub fn drop_file(&mut self, path: &Path, text: &str) {
        std::fs::write(path, text).unwrap();
        self.0.input_mut().dropped_files.push(Arc::new(Dropped(path.into())));
        self.0.run_steps(4);
    }

    pub fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    pub fn settle(&mut self) {
        wait_for("the picture", || {
            self.0.step();
            self.session().drawing().report().phase == Phase::Finished
        });
    }

    #[track_caller]
    pub fn expect(&mut self, text: &str) {
        wait_for(text, || {
            self.0.step();
            self.shows(text)
        });
    }
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}
