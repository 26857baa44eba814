//! Rings and ramps of colour.

use super::built_in::PALETTES;
use super::{Srgb, oklab, srgb};
use crate::error::{ColourError, Result};
use serde::de::{self, value::MapAccessDeserializer};
use serde::{Deserialize, Serialize};

/// Entries in the table that painters read, as in Kalles Fraktaler.
pub(super) const TABLE_LENGTH: usize = 1024;

/// A ring or a ramp of colours. Files hold it as a name or as a table.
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
    /// Each colour's opacity, from 0 to 1. Empty means opaque.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opacities: Vec<f64>,
}

/// One colour of a gradient, and where it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    pub position: f64,
    pub colour: Srgb,
    pub opacity: f64,
}

/// What lies between neighbouring colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blend {
    /// A smooth curve through Oklab.
    #[default]
    Oklab,
    /// A straight line in sRGB.
    Linear,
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

    /// The palette's colours. An unknown name, which a checked colouring never has, gives the
    /// default's colours.
    pub fn gradient(&self) -> Gradient {
        match self {
            Self::Custom(gradient) => gradient.clone(),
            Self::BuiltIn(name) => {
                let (_, colours) = built_in(name).unwrap_or(&PALETTES[0]);
                Gradient::even(colours.iter().copied().map(Srgb::from_hex).collect(), Blend::Oklab)
            }
        }
    }

    pub fn check(&self) -> Result<()> {
        match self {
            Self::Custom(gradient) => gradient.check(),
            Self::BuiltIn(name) if built_in(name).is_some() => Ok(()),
            Self::BuiltIn(name) => {
                let built_in = Self::names().collect();
                Err(ColourError::UnknownPalette { name: name.clone(), built_in }.into())
            }
        }
    }
}

fn built_in(name: &str) -> Option<&'static (&'static str, &'static [u32])> {
    PALETTES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
}

// This is written out because an untagged enum would hide what is wrong with a table.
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
        Self { blend, colours, positions: Vec::new(), opacities: Vec::new() }
    }

    /// The gradient of these stops, which may come in any order.
    pub fn from_stops(mut stops: Vec<Stop>, blend: Blend) -> Self {
        stops.sort_by(|a, b| a.position.total_cmp(&b.position));
        let is_opaque = stops.iter().all(|stop| stop.opacity == 1.0);
        Self {
            blend,
            colours: stops.iter().map(|stop| stop.colour).collect(),
            positions: stops.iter().map(|stop| stop.position).collect(),
            opacities: stops.iter().map(|stop| stop.opacity).filter(|_| !is_opaque).collect(),
        }
    }

    /// Evenly spaced colours reach both ends of a ramp, and leave a gap that closes a ring.
    pub fn stops(&self, is_ring: bool) -> Vec<Stop> {
        let is_closed = is_ring || self.blend == Blend::Steps;
        let gaps = (self.colours.len() - usize::from(!is_closed)).max(1) as f64;
        let stop = |(index, &colour): (usize, &Srgb)| Stop {
            position: self.positions.get(index).copied().unwrap_or(index as f64 / gaps),
            colour,
            opacity: self.opacities.get(index).copied().unwrap_or(1.0),
        };
        self.colours.iter().enumerate().map(stop).collect()
    }

    /// One turn of the ring in 1024 steps, as sRGB from 0 to 1.
    pub fn table(&self) -> Vec<[f32; 3]> {
        self.entries(true).into_iter().map(|[red, green, blue, _]| [red, green, blue]).collect()
    }

    /// As [`Self::table`], with alpha. A ramp's last entry is its end.
    pub fn entries(&self, is_ring: bool) -> Vec<[f32; 4]> {
        let stops = self.stops(is_ring);
        let point = |stop: &Stop| {
            let [a, b, c] = match self.blend {
                Blend::Oklab => oklab::from_linear(stop.colour.to_linear()),
                _ => stop.colour.0.map(f64::from),
            };
            [a, b, c, stop.opacity]
        };
        let path = Path { points: stops.iter().map(point).collect(), stops, is_ring };
        let entry = |index: usize| {
            let place = index as f64 / (TABLE_LENGTH - usize::from(!is_ring)) as f64;
            let stop = path.stops.partition_point(|stop| stop.position <= place) as isize - 1;
            let along = (place - path.position(stop)) / path.span(stop);
            let cosine = || (1.0 - (std::f64::consts::PI * along).cos()) / 2.0;
            let [a, b, c, alpha] = match self.blend {
                Blend::Oklab => path.curved(stop, along),
                Blend::Linear => path.straight(stop, along),
                Blend::Steps => path.point(stop),
                Blend::Cosine | Blend::CosineSteps => path.straight(stop, cosine()),
            };
            let [red, green, blue] = match self.blend {
                Blend::Oklab => oklab::to_linear([a, b, c]).map(srgb::encode),
                Blend::Linear => [a, b, c].map(|level| level as f32 / 255.0),
                _ => [a, b, c].map(|level| level.floor() as f32 / 255.0),
            };
            [red, green, blue, alpha as f32].map(|channel| channel.clamp(0.0, 1.0))
        };
        (0..TABLE_LENGTH).map(entry).collect()
    }

    fn check(&self) -> Result<()> {
        let fault = if !(1..=Self::MAX_COLOURS).contains(&self.colours.len()) {
            ColourError::ColourCount { max: Self::MAX_COLOURS }
        } else if !self.positions.is_empty() && self.positions.len() != self.colours.len() {
            ColourError::PositionCount
        } else if !self.positions.is_sorted()
            || !self.positions.iter().all(|position| (0.0..=1.0).contains(position))
        {
            ColourError::PositionOrder
        } else if ![0, self.colours.len()].contains(&self.opacities.len())
            || !self.opacities.iter().all(|opacity| (0.0..=1.0).contains(opacity))
        {
            ColourError::Opacities
        } else {
            return Ok(());
        };
        Err(fault.into())
    }
}

/// Stops that go on without end, so that any index has neighbours: a ring's repeat, and a ramp's
/// first and last hold.
struct Path {
    stops: Vec<Stop>,
    /// Each stop in the space in which it is blended, and its opacity.
    points: Vec<[f64; 4]>,
    is_ring: bool,
}

impl Path {
    fn index(&self, stop: isize) -> usize {
        let length = self.stops.len() as isize;
        (if self.is_ring { stop.rem_euclid(length) } else { stop.clamp(0, length - 1) }) as usize
    }

    fn point(&self, stop: isize) -> [f64; 4] {
        self.points[self.index(stop)]
    }

    fn position(&self, stop: isize) -> f64 {
        self.stops[self.index(stop)].position + stop.div_euclid(self.stops.len() as isize) as f64
    }

    fn span(&self, stop: isize) -> f64 {
        (self.position(stop + 1) - self.position(stop)).max(1e-9)
    }

    fn straight(&self, stop: isize, weight: f64) -> [f64; 4] {
        let from = self.point(stop);
        let to = self.point(stop + 1);
        std::array::from_fn(|k| from[k] + (to[k] - from[k]) * weight)
    }

    /// A monotone cubic, whose tangents are the harmonic means of the slopes. Straight blends would
    /// show a crease at each stop.
    fn curved(&self, stop: isize, t: f64) -> [f64; 4] {
        let points = [-1, 0, 1, 2].map(|k| self.point(stop + k));
        let spans = [-1, 0, 1].map(|k| self.span(stop + k));
        std::array::from_fn(|axis| {
            let slope = |k: usize| (points[k + 1][axis] - points[k][axis]) / spans[k] * spans[1];
            let tangent = |a: f64, b: f64| if a * b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 };
            let leaving = tangent(slope(0), slope(1));
            let arriving = tangent(slope(1), slope(2));
            points[1][axis]
                + slope(1) * t * t * (3.0 - 2.0 * t)
                + t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t)
        })
    }
}
