//! A colouring as files hold it.

use super::transfer::is_default;
use super::{Colouring, Differences, Layer, Light, Lock, Palette, Slopes, Srgb, Transfer};
use crate::engine::{Escape, Window};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Keys that are absent keep the values of the look. `transfer` and `palette` are the first
/// layer's.
macro_rules! stored {
    ($($key:ident: $kind:ty,)*) => {
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        struct Stored {
            $(#[serde(skip_serializing_if = "Option::is_none")] $key: Option<$kind>,)*
        }

        impl Colouring {
            /// The keys of its table.
            pub const KEYS: &[&str] = &[$(stringify!($key)),*];
        }
    };
}

stored! {
    look: String,
    density: f64,
    offset: f64,
    interior: Srgb,
    distance_shading: f64,
    slope_lighting: f64,
    light_angle: f64,
    exposure: f64,
    contrast: f64,
    saturation: f64,
    roll_off: f64,
    differences: Differences,
    transfer: Transfer,
    palette: Palette,
    layers: Layers,
    light: Light,
    slopes: Slopes,
    orbit: Window,
    escape: Escape,
    lock: Lock,
}

#[derive(Serialize)]
struct Layers(Vec<Layer>);

// Each layer is read as a table first, so that an error can name its layer and its key.
impl<'de> Deserialize<'de> for Layers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let layer = |(table, number): (toml::Table, u32)| {
            table.try_into().map_err(|error: toml::de::Error| {
                D::Error::custom(format!("layer {number}: {}", error.to_string().trim()))
            })
        };
        let tables = Vec::<toml::Table>::deserialize(deserializer)?;
        tables.into_iter().zip(1..).map(layer).collect::<Result<_, _>>().map(Self)
    }
}

impl Colouring {
    /// The earliest version of the location format that has all the keys which it needs.
    pub fn version(&self) -> u32 {
        let is_marked = |layer: &Layer| !layer.name.is_empty() || layer.hidden || layer.solo;
        let Light { softness, bounce, occlusion, .. } = self.light.unwrap_or_default();
        let is_toned = [self.roll_off, softness, bounce, occlusion] != [0.0; 4];
        if is_toned || self.lock.is_some() || self.layers.iter().any(is_marked) { 3 } else { 2 }
    }
}

impl Serialize for Colouring {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let blank = Self::of_layers(Vec::new());
        let changed = |own: f64, usual: f64| (own != usual).then_some(own);
        let stored = Stored {
            look: None,
            density: Some(self.density),
            offset: Some(self.offset),
            interior: Some(self.interior),
            distance_shading: changed(self.distance_shading, blank.distance_shading),
            slope_lighting: changed(self.slope_lighting, blank.slope_lighting),
            light_angle: changed(self.light_angle, blank.light_angle),
            exposure: changed(self.exposure, blank.exposure),
            contrast: changed(self.contrast, blank.contrast),
            saturation: changed(self.saturation, blank.saturation),
            roll_off: changed(self.roll_off, blank.roll_off),
            differences: Some(self.differences).filter(|differences| !is_default(differences)),
            transfer: None,
            palette: None,
            layers: Some(Layers(self.layers.clone())),
            light: self.light,
            slopes: self.slopes,
            orbit: Some(self.orbit).filter(|orbit| !is_default(orbit)),
            escape: self.escape,
            lock: self.lock.clone(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Colouring {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let own = Stored::deserialize(deserializer)?;
        let base = match (&own.look, &own.layers) {
            (Some(name), _) => Self::look(name).map_err(D::Error::custom)?,
            (None, Some(_)) => Self::of_layers(Vec::new()),
            (None, None) => Self::classic(),
        };
        let mut layers = own.layers.map_or(base.layers, |layers| layers.0);
        if let Some(first) = layers.first_mut() {
            first.transfer = own.transfer.unwrap_or(first.transfer);
            own.palette.into_iter().for_each(|palette| first.palette = palette);
        }
        Ok(Self {
            density: own.density.unwrap_or(base.density),
            offset: own.offset.unwrap_or(base.offset),
            interior: own.interior.unwrap_or(base.interior),
            layers,
            distance_shading: own.distance_shading.unwrap_or(base.distance_shading),
            slope_lighting: own.slope_lighting.unwrap_or(base.slope_lighting),
            light_angle: own.light_angle.unwrap_or(base.light_angle),
            light: own.light.or(base.light),
            exposure: own.exposure.unwrap_or(base.exposure),
            contrast: own.contrast.unwrap_or(base.contrast),
            saturation: own.saturation.unwrap_or(base.saturation),
            roll_off: own.roll_off.unwrap_or(base.roll_off),
            orbit: own.orbit.unwrap_or(base.orbit),
            escape: own.escape.or(base.escape),
            differences: own.differences.unwrap_or(base.differences),
            slopes: own.slopes.or(base.slopes),
            lock: own.lock,
        })
    }
}
