//! The built-in locations.

use crate::formats::{Location, parse_own_location};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuiltIn {
    /// What the command line calls it.
    pub name: &'static str,
    pub title: &'static str,
    toml: &'static str,
}

macro_rules! gallery {
    ($($name:literal: $title:literal,)*) => {
        &[$(BuiltIn {
            name: $name,
            title: $title,
            toml: include_str!(concat!("../../assets/gallery/", $name, ".toml")),
        }),*]
    };
}

/// The built-in locations, from shallow to deep.
pub const GALLERY: &[BuiltIn] = gallery! {
    "whole-set": "The whole set",
    "seahorses": "Seahorse valley",
    "ammonites": "Ammonites",
    "minibrot": "A minibrot",
    "crab": "Crab",
    "anemone": "Anemone",
    "eddies": "Eddies",
    "maelstrom": "Maelstrom",
    "starfish": "Starfish",
    "nautilus": "Nautilus",
    "sea-lilies": "Sea lilies",
    "ferns": "Ferns",
};

const DEFAULT: &str = "maelstrom";

impl BuiltIn {
    pub fn location(&self) -> Location {
        parse_own_location(self.toml).expect("a test opens each of them").location
    }
}

/// The built-in location of this name or title, in any letter case.
pub fn find(name: &str) -> Option<&'static BuiltIn> {
    let is_meant = |own: &str| own.eq_ignore_ascii_case(name.trim());
    GALLERY.iter().find(|built_in| is_meant(built_in.name) || is_meant(built_in.title))
}

/// What is rendered when no location is given.
pub fn default_location() -> Location {
    find(DEFAULT).expect("the default is in the gallery").location()
}
