//! Rings of colour.

use super::built_in::PALETTES;
use super::{Srgb, oklab, srgb};
use crate::error::{Error, Result};
use serde::de::{self, value::MapAccessDeserializer};
use serde::{Deserialize, Serialize};

/// Entries in the table that painters read, as in Kalles Fraktaler.
pub(super) const TABLE_LENGTH: usize = 1024;

/// Stored as a name or as a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Palette {
    BuiltIn(String),
    Custom(Gradient),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gradient {
    #[serde(default)]
    pub blend: Blend,
    pub colours: Vec<Srgb>,
    /// Where each colour stands on the ring, in order from 0 to 1. Empty means evenly spaced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub positions: Vec<f64>,
}

/// What lies between neighbouring colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blend {
    /// A smooth curve through Oklab.
    #[default]
    Oklab,
    /// Each colour holds until the next, as in Fractint.
    Steps,
    /// Kalles Fraktaler's: a cosine on sRGB bytes, truncated into 1024 entries that are blended.
    Cosine,
    /// The same entries, unblended.
    CosineSteps,
}

impl Default for Palette {
    fn default() -> Self {
        Self::BuiltIn(PALETTES[0].0.to_owned())
    }
}

impl Palette {
    pub fn names() -> impl Iterator<Item = &'static str> {
        PALETTES.iter().map(|(name, _)| *name)
    }

    /// The built-in palette of that name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        built_in(name).map(|(name, _)| Self::BuiltIn((*name).to_owned()))
    }

    /// An unknown name, which a checked colouring never has, gives the default's colours.
    pub fn gradient(&self) -> Gradient {
        match self {
            Self::Custom(gradient) => gradient.clone(),
            Self::BuiltIn(name) => {
                let (_, colours) = built_in(name).unwrap_or(&PALETTES[0]);
                Gradient::even(colours.iter().copied().map(Srgb::from_hex).collect(), Blend::Oklab)
            }
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Custom(gradient) => gradient.check(),
            Self::BuiltIn(name) if built_in(name).is_some() => Ok(()),
            Self::BuiltIn(name) => Err(Error::Input(format!(
                "there is no palette {name:?}; the built-in ones are {}",
                Self::names().collect::<Vec<_>>().join(", ")
            ))),
        }
    }
}

fn built_in(name: &str) -> Option<&'static (&'static str, &'static [u32])> {
    PALETTES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
}

// By hand, because an untagged enum would hide what is wrong with a table.
impl<'de> Deserialize<'de> for Palette {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameOrTable;
        impl<'de> de::Visitor<'de> for NameOrTable {
            type Value = Palette;
            fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str("a palette's name, or a table with its colours")
            }
            fn visit_str<E: de::Error>(self, name: &str) -> Result<Palette, E> {
                Ok(Palette::BuiltIn(name.to_lowercase()))
            }
            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Palette, A::Error> {
                Gradient::deserialize(MapAccessDeserializer::new(table)).map(Palette::Custom)
            }
        }
        deserializer.deserialize_any(NameOrTable)
    }
}

impl Gradient {
    pub const MAX_COLOURS: usize = TABLE_LENGTH;

    pub fn even(colours: Vec<Srgb>, blend: Blend) -> Self {
        Self { blend, colours, positions: Vec::new() }
    }

    /// From positions and colours in any order. Positions are taken around the ring.
    pub fn from_stops(mut stops: Vec<(f64, Srgb)>, blend: Blend) -> Self {
        stops.iter_mut().for_each(|(position, _)| *position = position.rem_euclid(1.0));
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (positions, colours) = stops.into_iter().unzip();
        Self { blend, colours, positions }
    }

    pub fn stops(&self) -> Vec<(f64, Srgb)> {
        let even = |index: usize| index as f64 / self.colours.len() as f64;
        let position = |index: usize| self.positions.get(index).copied().unwrap_or(even(index));
        self.colours.iter().enumerate().map(|(index, &colour)| (position(index), colour)).collect()
    }

    /// One turn of the ring in 1024 steps, as sRGB from 0 to 1.
    pub fn table(&self) -> Vec<[f32; 3]> {
        let ring = Ring(self.stops());
        if ring.0.is_empty() {
            return vec![[0.0; 3]; TABLE_LENGTH];
        }
        let entry = |index: usize| {
            let place = index as f64 / TABLE_LENGTH as f64;
            let stop = ring.0.partition_point(|(position, _)| *position <= place) as isize - 1;
            let along = (place - ring.position(stop)) / ring.span(stop);
            match self.blend {
                Blend::Oklab => ring.through_oklab(stop, along),
                Blend::Steps => ring.colour(stop).0.map(|byte| f32::from(byte) / 255.0),
                Blend::Cosine | Blend::CosineSteps => ring.by_cosine(stop, along),
            }
        };
        (0..TABLE_LENGTH).map(entry).collect()
    }

    fn check(&self) -> Result<()> {
        let fault = if !(1..=Self::MAX_COLOURS).contains(&self.colours.len()) {
            format!("a palette must have from 1 to {} colours", Self::MAX_COLOURS)
        } else if !self.positions.is_empty() && self.positions.len() != self.colours.len() {
            "a palette must have one position for each colour, or none".to_owned()
        } else if !self.positions.is_sorted()
            || !self.positions.iter().all(|position| (0.0..=1.0).contains(position))
        {
            "a palette's positions must run in order from 0 to 1".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Input(fault))
    }
}

/// Stops that repeat without end, so that any index has neighbours.
struct Ring(Vec<(f64, Srgb)>);

impl Ring {
    fn colour(&self, stop: isize) -> Srgb {
        self.0[stop.rem_euclid(self.0.len() as isize) as usize].1
    }

    fn position(&self, stop: isize) -> f64 {
        let length = self.0.len() as isize;
        self.0[stop.rem_euclid(length) as usize].0 + stop.div_euclid(length) as f64
    }

    fn span(&self, stop: isize) -> f64 {
        (self.position(stop + 1) - self.position(stop)).max(1e-9)
    }

    fn by_cosine(&self, stop: isize, along: f64) -> [f32; 3] {
        let weight = (1.0 - (std::f64::consts::PI * along).cos()) / 2.0;
        let [from, to] = [stop, stop + 1].map(|stop| self.colour(stop).0.map(f64::from));
        std::array::from_fn(|k| (from[k] + (to[k] - from[k]) * weight).floor() as f32 / 255.0)
    }

    /// A monotone cubic: straight blends would show a crease at each stop.
    fn through_oklab(&self, stop: isize, t: f64) -> [f32; 3] {
        let points = [-1, 0, 1, 2].map(|k| oklab::from_linear(self.colour(stop + k).to_linear()));
        let spans = [-1, 0, 1].map(|k| self.span(stop + k));
        let blended = std::array::from_fn(|axis| {
            let slope = |k: usize| (points[k + 1][axis] - points[k][axis]) / spans[k] * spans[1];
            let tangent = |a: f64, b: f64| if a * b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 };
            let (leaving, arriving) = (tangent(slope(0), slope(1)), tangent(slope(1), slope(2)));
            points[1][axis]
                + slope(1) * t * t * (3.0 - 2.0 * t)
                + t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t)
        });
        oklab::to_linear(blended).map(srgb::encode)
    }
}
