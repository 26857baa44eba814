//! Turns the pointer and the keys into moves and actions.

mod keyboard;
mod pointer;

use super::session::Session;

#[derive(Default)]
pub struct Steering {
    pointer: pointer::Pointer,
    keyboard: keyboard::Keyboard,
}

impl Steering {
    /// Returns the picture, as a widget.
    pub fn steer(&mut self, ui: &mut egui::Ui, session: &mut Session) -> egui::Response {
        let seconds = session.navigator.advance(ui.input(|input| input.time));
        let picture = self.pointer.steer(ui, session);
        self.keyboard.steer(ui.ctx(), session, seconds, || self.pointer.abandon_drag());
        for file in ui.input(|input| input.raw.dropped_files.clone()) {
            if let Err(error) = session.open(file.path()) {
                session.notices.warn(error);
            }
        }
        picture
    }
}
