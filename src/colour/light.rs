//! The ways to light a picture, as location files store them.

use super::Srgb;
use super::ranges::{self, ANY_NUMBER, SHARE};
use super::transfer::is_default;
use crate::error::Result;
use serde::{Deserialize, Serialize};

/// One distant lamp over a relief, with Lambert's diffuse term and Blinn's specular one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Light {
    pub height: Height,
    /// How steep the relief is. Above zero the set stands out, and below zero it is sunk.
    pub depth: f64,
    /// How far from the set the slopes reach, as a multiple of the frame's open spaces.
    pub reach: f64,
    /// The lamp's direction, in degrees anticlockwise from the picture's right.
    pub angle: f64,
    /// The lamp's height, in degrees above the picture.
    pub elevation: f64,
    pub colour: Srgb,
    /// The lamp's share of the light. The rest is white, and comes from all sides.
    pub diffuse: f64,
    pub specular: f64,
    /// Blinn's exponent.
    pub shininess: f64,
    /// How far highlights take the colour of the surface.
    pub metallic: f64,
    /// How far the lamp's light wraps round into the shadows, which otherwise begin at a crease.
    #[serde(skip_serializing_if = "is_default")]
    pub softness: f64,
    /// How much of the light in shadows has bounced off the surface, and so deepens its colour.
    #[serde(skip_serializing_if = "is_default")]
    pub bounce: f64,
    /// How much light is lost deep inside dense areas, where slopes are too fine to show.
    #[serde(skip_serializing_if = "is_default")]
    pub occlusion: f64,
}

/// What gives the relief its height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Height {
    /// Ridges that end in an edge at the set.
    Distance,
    /// Slopes that steepen without end towards the set.
    Count,
}

/// Kalles Fraktaler's slopes, in its own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Slopes {
    pub power: f64,
    /// How strongly slopes are shaded, in percent.
    pub ratio: f64,
    /// Where shadows fall, in degrees clockwise from the picture's right.
    pub angle: f64,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            height: Height::Distance,
            depth: 1.0,
            reach: 1.0,
            angle: 125.0,
            elevation: 40.0,
            colour: Srgb([255; 3]),
            diffuse: 0.7,
            specular: 0.3,
            shininess: 30.0,
            metallic: 0.5,
            softness: 0.0,
            bounce: 0.0,
            occlusion: 0.0,
        }
    }
}

impl Default for Slopes {
    fn default() -> Self {
        Self { power: 50.0, ratio: 50.0, angle: 45.0 }
    }
}

impl Light {
    pub(super) fn check(self) -> Result<()> {
        ranges::check(&[
            ("depth", self.depth, -100.0..=100.0),
            ("reach", self.reach, 0.001..=1000.0),
            ("angle", self.angle, ANY_NUMBER),
            ("elevation", self.elevation, 5.0..=90.0),
            ("diffuse", self.diffuse, SHARE),
            ("specular", self.specular, 0.0..=10.0),
            ("shininess", self.shininess, 1.0..=500.0),
            ("metallic", self.metallic, SHARE),
            ("softness", self.softness, 0.0..=4.0),
            ("bounce", self.bounce, SHARE),
            ("occlusion", self.occlusion, SHARE),
        ])
    }
}

impl Slopes {
    pub(super) fn check(self) -> Result<()> {
        ranges::check(&[
            ("power", self.power, -1e10..=1e10),
            ("ratio", self.ratio, 0.0..=1000.0),
            ("angle", self.angle, ANY_NUMBER),
        ])
    }
}
