//! The user's choice of colours.

use super::ranges::{self, ANY_NUMBER, FINITE, SHARE};
use super::{Differences, Layer, Light, Lock, Mode, Palette, Signal, Slopes, Srgb, Transfer};
use crate::engine::{ESCAPE_RADIUS, Escape, Tracing, Window};
use crate::error::{ColourError, Result};

/// Layers, light and grading. Its stored form is in `stored.rs`, and its default is the first of
/// the [looks](super::looks).
#[derive(Clone, Debug, PartialEq)]
pub struct Colouring {
    /// Multiplies how fast the palettes turn: the first layer's, and those of the count.
    pub density: f64,
    /// Turns those of the same palettes that are rings, before their own densities apply. 1 is a
    /// whole turn.
    pub offset: f64,
    pub interior: Srgb,
    /// The layers, from the bottom up.
    pub layers: Vec<Layer>,
    /// From 0 to 1: how dark the set's filaments are drawn, a third of a pixel wide.
    pub distance_shading: f64,
    /// From 0 to 1: how strongly slopes are lit, in the classic look's way.
    pub slope_lighting: f64,
    /// Where that light stands, in degrees anticlockwise from the picture's right.
    pub light_angle: f64,
    pub light: Option<Light>,
    /// Brightens the picture, in photographic stops.
    pub exposure: f64,
    pub contrast: f64,
    pub saturation: f64,
    /// The share of the range below white into which all brighter light is eased. With 0 it clips.
    pub roll_off: f64,
    /// The part of the orbit that stripes and traps look at.
    pub orbit: Window,
    /// Takes counts and angles as another program does.
    pub escape: Option<Escape>,
    pub differences: Differences,
    pub slopes: Option<Slopes>,
    pub lock: Option<Lock>,
}

impl Colouring {
    pub const MAX_LAYERS: usize = 8;

    /// One layer of a palette, with neither shading nor lighting.
    pub fn flat(palette: Palette) -> Self {
        Self::of_layers(vec![Layer { palette, ..Layer::default() }])
    }

    pub fn of_layers(layers: Vec<Layer>) -> Self {
        Self {
            density: 1.0,
            offset: 0.0,
            interior: Srgb([0, 0, 0]),
            layers,
            distance_shading: 0.0,
            slope_lighting: 0.0,
            light_angle: 125.0,
            light: None,
            exposure: 0.0,
            contrast: 1.0,
            saturation: 1.0,
            roll_off: 0.0,
            orbit: Window::default(),
            escape: None,
            differences: Differences::default(),
            slopes: None,
            lock: None,
        }
    }

    /// What a `[colouring]` table starts from, if it has neither a look nor layers.
    pub fn classic() -> Self {
        Self { distance_shading: 0.7, slope_lighting: 0.5, ..Self::flat(Palette::default()) }
    }

    /// The first layer's palette.
    pub fn palette(&self) -> &Palette {
        &self.layers[0].palette
    }

    /// The first layer's transfer.
    pub fn transfer(&self) -> Transfer {
        self.layers[0].transfer
    }

    #[must_use]
    pub fn with_palette(mut self, palette: Palette) -> Self {
        self.layers[0].palette = palette;
        self
    }

    #[must_use]
    pub fn with_transfer(mut self, transfer: Transfer) -> Self {
        self.layers[0].transfer = transfer;
        self
    }

    /// One layer by itself and opaque, with neither light nor grading.
    #[must_use]
    pub fn only_layer(&self, index: usize) -> Self {
        let layers = self.layers.iter().enumerate();
        let layers =
            layers.map(|(at, layer)| Layer { solo: at == index, opacity: 1.0, ..layer.clone() });
        let Self { density, offset, orbit, escape, differences, .. } = *self;
        let lock = self.lock.clone();
        Self {
            density,
            offset,
            orbit,
            escape,
            differences,
            lock,
            ..Self::of_layers(layers.collect())
        }
    }

    fn inputs(&self) -> impl Iterator<Item = (Signal, Transfer)> {
        self.visible_layers().flat_map(|(_, layer)| layer.inputs())
    }

    pub(super) fn visible_layers(&self) -> impl Iterator<Item = (usize, &Layer)> {
        let has_solo = self.layers.iter().any(|layer| layer.solo);
        let is_shown = move |layer: &Layer| if has_solo { layer.solo } else { !layer.hidden };
        let layers = self.layers.iter().enumerate();
        layers.filter(move |(_, layer)| is_shown(layer) && layer.opacity > 0.0)
    }

    /// The mode in which a layer is painted. The lowest soloed one has nothing to blend with.
    pub(super) fn mode_of(&self, index: usize) -> Mode {
        let lowest_solo = self.layers.iter().position(|layer| layer.solo);
        if lowest_solo == Some(index) { Mode::Normal } else { self.layers[index].mode }
    }

    pub fn uses(&self, wanted: Signal) -> bool {
        self.inputs().any(|(signal, _)| signal == wanted)
    }

    /// Whether painting reads each sample's `Detail`, which costs extra to compute.
    pub fn needs_detail(&self) -> bool {
        self.inputs().any(|(signal, transfer)| !signal.is_count() || transfer.is_by_distance())
            || self.distance_shading > 0.0
            || self.slope_lighting > 0.0
            || self.light.is_some()
            || self.slopes.is_some()
            || self.tracing().is_needed()
    }

    /// Whether painting reads the final angle.
    pub fn needs_angle(&self) -> bool {
        self.uses(Signal::Angle) || self.uses(Signal::FieldLines)
    }

    /// What must be found by following each point again.
    pub fn tracing(&self) -> Tracing {
        let reads_escape = |(signal, transfer): (Signal, Transfer)| {
            signal == Signal::Angle || signal.is_count() && !transfer.is_by_distance()
        };
        let is_early = |escape: &Escape| escape.radius < ESCAPE_RADIUS;
        Tracing {
            window: (self.uses(Signal::Stripes) || self.uses(Signal::Trap)).then_some(self.orbit),
            escape: self
                .escape
                .filter(|escape| is_early(escape) && self.inputs().any(reads_escape)),
            atom: self.uses(Signal::Atom),
            cycle: self.inputs().any(|(signal, _)| signal.is_inside()),
        }
    }

    /// Refuses a colouring that cannot be painted.
    pub fn checked(self) -> Result<Self> {
        ranges::check(&[
            ("density", self.density, ANY_NUMBER),
            ("offset", self.offset, FINITE),
            ("distance_shading", self.distance_shading, SHARE),
            ("slope_lighting", self.slope_lighting, SHARE),
            ("light_angle", self.light_angle, FINITE),
            ("exposure", self.exposure, -10.0..=10.0),
            ("contrast", self.contrast, 0.25..=4.0),
            ("saturation", self.saturation, 0.0..=4.0),
            ("roll_off", self.roll_off, SHARE),
        ])?;
        if !(1..=Self::MAX_LAYERS).contains(&self.layers.len()) {
            return Err(ColourError::LayerCount { max: Self::MAX_LAYERS }.into());
        }
        for (number, layer) in (1..).zip(&self.layers) {
            layer.check().map_err(ranges::inside(format!("layer {number}")))?;
        }
        let Window { iterations, stripes, trap_centre: [re, im], trap_radius, .. } = self.orbit;
        let orbit = ranges::check(&[
            ("iterations", iterations.into(), 2.0..=Window::MAX_ITERATIONS.into()),
            ("stripes", stripes.into(), 1.0..=Window::MAX_STRIPES.into()),
            ("trap_centre", re, -4.0..=4.0),
            ("trap_centre", im, -4.0..=4.0),
            ("trap_radius", trap_radius, 0.0..=16.0),
        ]);
        let escape =
            |escape: Escape| ranges::check(&[("radius", escape.radius, 2.0..=Escape::MAX_RADIUS)]);
        let tables = [
            ("orbit", Some(orbit)),
            ("light", self.light.map(Light::check)),
            ("slopes", self.slopes.map(Slopes::check)),
            ("escape", self.escape.map(escape)),
            ("lock", self.lock.as_ref().map(Lock::check)),
        ];
        for (table, outcome) in tables {
            outcome.transpose().map_err(ranges::inside(table))?;
        }
        Ok(self)
    }
}
