//! Locations and palettes, ours and other programs'.

use crate::colour::Colouring;
use crate::view::View;

/// Everything that a location file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub view: View,
    /// `None` is automatic.
    pub iterations: Option<u64>,
    /// `None` is the default colouring.
    pub colouring: Option<Colouring>,
}
