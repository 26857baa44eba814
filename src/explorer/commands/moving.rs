//! What the keys do that act for as long as they are down.

use crate::explorer::keys::Held;
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;

/// Window heights a second.
const PAN_RATE: f64 = 0.8;
/// Degrees a second.
const TURN_RATE: f64 = 60.0;
/// Half-heights a second.
const CURSOR_RATE: f64 = 0.9;
/// How long a menu holds a key for, in seconds.
const NUDGE: f64 = 0.25;

impl Session {
    pub(super) fn nudge(&mut self, effect: Held) {
        match effect {
            Held::Preview => self.keep_morph(),
            effect => self.hold(effect, NUDGE),
        }
    }

    pub fn hold(&mut self, effect: Held, seconds: f64) {
        let (focus, flight) = (self.focus(), self.settings.flight_speed * seconds);
        match effect {
            Held::FlyIn => self.navigator.zoom(flight, focus),
            Held::FlyOut => self.navigator.zoom(-flight, focus),
            Held::Pan(right, down) => {
                let pixels = PAN_RATE * seconds * f64::from(self.size.height);
                self.navigator.drag([right, down].map(|way| -f64::from(way) * pixels), self.size);
            }
            Held::Turn(way) => self.navigator.turn(f64::from(way) * TURN_RATE * seconds),
            Held::Cursor(right, down) => {
                let moved = |from: f64, way: i8, reach: f64| {
                    (from + f64::from(way) * CURSOR_RATE * seconds).clamp(-reach, reach)
                };
                let right = moved(focus.right, right, self.layout.reach());
                let cursor = Place { right, up: moved(focus.up, -down, 1.0) };
                (self.cursor, self.is_cursor_keyed) = (Some(cursor), true);
            }
            Held::Preview => self.is_previewing = true,
        }
    }
}
