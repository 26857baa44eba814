//! SuperFractalThing's four lines, in which `r` is the real part and `s` is the radius.

use crate::error::Result;
use crate::formats::geometry::zoom_of_radius;
use crate::formats::labels::is_remark;
use crate::formats::location::Opened;
use crate::formats::number::parse_decimal;
use crate::formats::syntax::fields::{Fields, UNLABELLED};
use crate::view::View;

pub const PROGRAM: &str = "SuperFractalThing";
const KEYS: [&str; 4] = ["s", "r", "i", "iteration_limit"];

pub fn recognises(fields: &Fields) -> bool {
    fields.has_all(&["r", "i"])
        && fields.has_any(&["s", "iteration_limit"])
        && fields.unknown(&KEYS).all(|field| field.key == UNLABELLED || is_remark(&field.key))
}

pub fn read(fields: &Fields) -> Result<Opened> {
    fields.check_all_labelled()?;
    let zoom = fields.require("s")?.parse(|radius| zoom_of_radius(&parse_decimal(radius)?))?;
    let view = View::upright(fields.centre("r", "i")?, zoom);
    Ok(Opened::new(PROGRAM, view, fields.iterations("iteration_limit")?))
}
