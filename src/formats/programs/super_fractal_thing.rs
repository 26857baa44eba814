//! SuperFractalThing's four lines, in which `r` is the real part and `s` is the radius.

use crate::error::Result;
use crate::formats::geometry::{upright, zoom_of_radius};
use crate::formats::location::Opened;
use crate::formats::number::parse_decimal;
use crate::formats::syntax::fields::Fields;

pub const PROGRAM: &str = "SuperFractalThing";

pub fn recognises(fields: &Fields) -> bool {
    fields.has_all(&["r", "i"])
        && fields.has_any(&["s", "iteration_limit"])
        && !fields.has_any(&["x", "re", "real"])
}

pub fn read(fields: &Fields) -> Result<Opened> {
    fields.check_all_labelled()?;
    let zoom = fields.require("s")?.parse(|radius| zoom_of_radius(&parse_decimal(radius)?))?;
    let view = upright(fields.centre("r", "i")?, zoom);
    Ok(Opened::new(PROGRAM, view, fields.iterations("iteration_limit")?))
}
