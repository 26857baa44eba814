//! What a video does to its looks at one moment.

use super::waypoint::Waypoint;
use crate::colour::Colouring;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adjustment {
    /// Turns of the palette, added to the look's own offset.
    pub offset: f64,
    /// Stops, added to the look's own exposure.
    pub exposure: f64,
    /// Degrees by which the look's lights move anticlockwise.
    pub light: f64,
    /// It multiplies the look's own density.
    pub density: f64,
}

impl Adjustment {
    pub const NONE: Self = Self { offset: 0.0, exposure: 0.0, light: 0.0, density: 1.0 };

    pub fn apply_to(self, look: &mut Colouring) {
        let (darkest, brightest) = Waypoint::EXPOSURES.into_inner();
        look.offset += self.offset;
        look.exposure = (look.exposure + self.exposure).clamp(darkest, brightest);
        look.density *= self.density;
        look.light_angle += self.light;
        look.light.iter_mut().for_each(|light| light.angle += self.light);
        // Kalles Fraktaler's angles run clockwise.
        look.slopes.iter_mut().for_each(|slopes| slopes.angle -= self.light);
    }
}
