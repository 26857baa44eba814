//! The built-in looks: whole colourings, from `assets/looks`. The first is the default.
//!
//! Hand-written files refer to these by name, so a released look is never renamed or changed.

use super::Colouring;
use crate::error::{ColourError, Result};
use serde::Deserialize;
use std::sync::LazyLock;

macro_rules! looks {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../assets/looks/", $name, ".toml")))),*]
    };
}

const FILES: &[(&str, &str)] = looks! {
    "reef" "steel" "carnival" "vitrail" "abyss" "classic" "gilt" "porcelain" "magma" "frost" "opal"
    "verdigris" "neon" "chrome" "atlas" "engraving" "harlequin" "silk" "thorns" "lantern"
};

static LOOKS: LazyLock<Vec<Colouring>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        colouring: Colouring,
    }
    let read = |text| toml::from_str::<File>(text).expect("a test reads each of them").colouring;
    FILES.iter().map(|(_, text)| read(text)).collect()
});

pub fn names() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|(name, _)| *name)
}

pub fn all() -> impl Iterator<Item = (&'static str, &'static Colouring)> {
    names().zip(LOOKS.iter())
}

impl Colouring {
    /// The built-in look of that name, in any case.
    pub fn look(name: &str) -> Result<Self> {
        let found = all().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        found.map(|(_, look)| look.clone()).ok_or_else(|| {
            ColourError::UnknownLook { name: name.into(), built_in: names().collect() }.into()
        })
    }
}

impl Default for Colouring {
    fn default() -> Self {
        LOOKS[0].clone()
    }
}
