//! Samples to pixels. Nothing here iterates.

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Colouring {}
