//! Syntaxes that several programs share. Each reduces text to [`fields::Fields`].

pub mod entries;
pub mod fields;
pub mod flags;
pub mod ini;
pub mod json;
pub mod labelled;
pub mod markup;
pub mod toml;
pub mod wrapping;
