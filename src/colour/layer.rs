//! One layer of a colouring, as location files store it.

use super::ranges::{self, ANY_NUMBER, SHARE};
use super::transfer::is_default;
use super::{Mode, Palette, Transfer};
use crate::error::{ColourError, Result};
use serde::{Deserialize, Serialize};

/// A signal goes through the transfer to a place on the palette, whose colour is blended with the
/// layers below.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layer {
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// If any layers are soloed, only those are painted, and the lowest in the normal mode.
    #[serde(skip_serializing_if = "is_default")]
    pub solo: bool,
    pub signal: Signal,
    pub density: f64,
    pub offset: f64,
    /// Turns of the palette for each turn of the final angle.
    #[serde(skip_serializing_if = "is_default")]
    pub phase: f64,
    /// Whether the palette is a ring. Otherwise it is a ramp, which holds its colours past its
    /// ends.
    pub repeat: bool,
    pub opacity: f64,
    pub mode: Mode,
    pub transfer: Transfer,
    pub palette: Palette,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mask: Option<Mask>,
    /// These take the palette's place if the signal is [`Signal::Waves`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waves: Vec<Wave>,
}

/// What a layer measures of each sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signal {
    #[default]
    Count,
    WholeCount,
    Waves,
    Distance,
    /// The direction away from the set.
    Slope,
    /// The argument of the final z.
    Angle,
    /// A wave of the final angle that runs on unbroken from one count to the next.
    FieldLines,
    Stripes,
    Trap,
    /// The iteration at which |z| was least.
    Atom,
    /// This and the next two belong to the attracting cycle of a point inside the set.
    Period,
    Multiplier,
    MultiplierAngle,
}

/// The layer fades in as the signal's transfer goes from `from` to `to`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mask {
    pub signal: Signal,
    pub from: f64,
    pub to: f64,
    pub transfer: Transfer,
}

/// The wave `middle + swing × sin(2π × turns / period)`. A channel is the mean of its waves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wave {
    pub channel: Channel,
    pub period: f64,
    pub middle: f64,
    pub swing: f64,
}

/// A channel of HSV.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Channel {
    Hue,
    Saturation,
    Lightness,
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            name: String::new(),
            hidden: false,
            solo: false,
            signal: Signal::Count,
            density: 1.0,
            offset: 0.0,
            phase: 0.0,
            repeat: true,
            opacity: 1.0,
            mode: Mode::Normal,
            transfer: Transfer::Auto,
            palette: Palette::default(),
            mask: None,
            waves: Vec::new(),
        }
    }
}

impl Default for Mask {
    fn default() -> Self {
        Self { signal: Signal::Distance, from: 0.0, to: 1.0, transfer: Transfer::Auto }
    }
}

impl Default for Wave {
    fn default() -> Self {
        Self { channel: Channel::Lightness, period: 1.0, middle: 0.5, swing: 0.5 }
    }
}

impl Layer {
    /// This leaves room for all that Kalles Fraktaler allows.
    pub const MAX_WAVES: usize = 32;

    /// The signals that it reads, each with its transfer.
    pub(super) fn inputs(&self) -> impl Iterator<Item = (Signal, Transfer)> {
        let phase = (self.phase != 0.0).then_some((Signal::Angle, Transfer::Linear));
        let mask = self.mask.map(|mask| (mask.signal, mask.transfer));
        [(self.signal, self.transfer)].into_iter().chain(phase).chain(mask)
    }

    pub(super) fn check(&self) -> Result<()> {
        ranges::check(&[
            ("density", self.density, ANY_NUMBER),
            ("offset", self.offset, ANY_NUMBER),
            ("phase", self.phase, -1000.0..=1000.0),
            ("opacity", self.opacity, SHARE),
        ])?;
        self.signal.check(self.transfer)?;
        self.palette.check()?;
        if let Some(mask) = self.mask {
            mask.check(self.signal).map_err(ranges::inside("mask"))?;
        }
        let allowed = if self.signal == Signal::Waves { 1..=Self::MAX_WAVES } else { 0..=0 };
        if !allowed.contains(&self.waves.len()) {
            return Err(ColourError::WaveCount { max: Self::MAX_WAVES }.into());
        }
        (1..).zip(&self.waves).try_for_each(|(number, wave)| {
            ranges::check(&[
                ("period", wave.period, 1e-9..=1e12),
                ("middle", wave.middle, -1e9..=1e9),
                ("swing", wave.swing, -100.0..=100.0),
            ])
            .map_err(ranges::inside(format!("wave {number}")))
        })
    }
}

impl Mask {
    fn check(self, masked: Signal) -> Result<()> {
        ranges::check(&[("from", self.from, ANY_NUMBER), ("to", self.to, ANY_NUMBER)])?;
        if !masked.masks().any(|signal| signal == self.signal) {
            return Err(ColourError::UnsuitableMask.into());
        }
        self.signal.check(self.transfer)
    }
}

impl Signal {
    pub const ALL: [Self; 13] = [
        Self::Count,
        Self::WholeCount,
        Self::Waves,
        Self::Distance,
        Self::Slope,
        Self::Angle,
        Self::FieldLines,
        Self::Stripes,
        Self::Trap,
        Self::Atom,
        Self::Period,
        Self::Multiplier,
        Self::MultiplierAngle,
    ];

    pub fn is_count(self) -> bool {
        matches!(self, Self::Count | Self::WholeCount | Self::Waves)
    }

    /// Whether it is a signal of the points that do not escape.
    pub fn is_inside(self) -> bool {
        matches!(self, Self::Period | Self::Multiplier | Self::MultiplierAngle)
    }

    /// The signals that can mask a layer of this one.
    pub fn masks(self) -> impl Iterator<Item = Self> {
        let suits = move |mask: &Self| *mask != Self::Waves && mask.is_inside() == self.is_inside();
        Self::ALL.into_iter().filter(suits)
    }

    /// Whether the transfer is defined for this signal.
    pub fn takes(self, transfer: Transfer) -> bool {
        self.is_count()
            || match transfer {
                Transfer::Histogram => matches!(self, Self::Distance | Self::Stripes | Self::Trap),
                Transfer::Fixed(_) => {
                    self == Self::Distance && transfer == Transfer::Fixed(Default::default())
                }
                other => other.is_fitted(),
            }
    }

    fn check(self, transfer: Transfer) -> Result<()> {
        if !self.takes(transfer) {
            return Err(ColourError::UnsuitableTransfer.into());
        }
        transfer.check()
    }
}
