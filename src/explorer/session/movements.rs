//! Gestures, which move the view or else a preview of morphs.

use super::Session;
use crate::explorer::actions::Movement;
use crate::explorer::navigation::{Lens, Place};

/// The largest box that is zoomed to, as a share of the frame.
const MAX_BOX: f64 = 0.99;

impl Session {
    /// While morphs are kept, zooms and pans are of their preview.
    pub(super) fn make_movement(&mut self, movement: Movement) {
        let size = self.layout().size;
        let lens = self.preview.chain().map(|_| self.preview.lens());
        let mut set = |lens: Lens| self.preview.set_lens(lens);
        match (movement, lens) {
            (
                Movement::Glide(doublings, anchor) | Movement::Zoom(doublings, anchor),
                Some(lens),
            ) => {
                set(lens.zoomed(doublings, anchor));
            }
            (Movement::Glide(doublings, anchor), None) => self.navigator.glide(doublings, anchor),
            (Movement::Zoom(doublings, anchor), None) => self.navigator.zoom(doublings, anchor),
            (Movement::Drag(pixels), Some(lens)) => {
                let [right, down] = pixels.map(|pixels| 2.0 * pixels / f64::from(size.height));
                set(lens.centred_on(Place { right: -right, up: down }));
            }
            (Movement::Drag(pixels), None) => self.navigator.drag(pixels, size),
            (Movement::CloseIn(middle, share), Some(lens)) => {
                set(lens.centred_on(middle).zoomed(-share.log2(), Place::default()));
            }
            (Movement::CloseIn(middle, share), None) => self.navigator.close_in(middle, share),
            (Movement::Centre(place), Some(lens)) => set(lens.centred_on(place)),
            (Movement::Centre(place), None) => self.navigator.centre_on(place),
            (Movement::Enclose(from, to), _) => {
                let across = (to.right - from.right).abs() / self.layout().reach();
                let share = across.max((to.up - from.up).abs()) / 2.0;
                let middle =
                    Place { right: from.right.midpoint(to.right), up: from.up.midpoint(to.up) };
                self.make_movement(Movement::CloseIn(middle, share.min(MAX_BOX)));
            }
            (Movement::Turn(degrees), _) => self.navigator.turn(degrees),
            (Movement::Linger, _) => self.navigator.linger(),
        }
    }
}
