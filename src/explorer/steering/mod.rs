//! Turns the pointer and the keys into actions.
//!
//! Each action is applied at once, because what a key means can depend on the key before it.

mod keyboard;
mod pointer;

use super::actions::Action;
use super::session::Session;

#[derive(Default)]
pub struct Steering {
    pointer: pointer::Pointer,
    keyboard: keyboard::Keyboard,
}

impl Steering {
    /// Held keys act for so many `seconds`. Returns the picture, as a widget.
    pub fn steer(&mut self, ui: &egui::Ui, session: &mut Session, seconds: f64) -> egui::Response {
        let picture = self.pointer.steer(ui, session);
        self.keyboard.steer(ui.ctx(), session, seconds, || self.pointer.abandon_drag());
        for file in ui.input(|input| input.raw.dropped_files.clone()) {
            session.apply(Action::OpenDropped(file.path().into()), ui.ctx());
        }
        picture
    }
}
