//! What follows the layers: slopes, light and grading. Twin: `shaders/colour/lighting.wesl`.

use super::blend::Colours;
use super::fit::Fit;
use super::signals::Signals;
use super::vector_math::{argument, each, exp2, log2, mix, saturate};
use super::{Colouring, Differences, Height, srgb};
use crate::gpu::{Shader, shader_struct};
use std::f64::consts::LN_2;

/// The widest that the classic look draws a filament, in pixels.
const FILAMENT_PIXELS: f64 = 0.3;
/// The distance from the set at which the classic look's ground slopes by 45°, in frame heights.
const RELIEF: f64 = 0.02;
/// The classic look leaves narrower slopes unlit, since they would show only as grain.
const GRAIN_PIXELS: f32 = 0.5;
/// A lamp leaves narrower slopes unlit. This is in frame heights, so that a poster resembles its
/// preview.
const GRAIN: f64 = 1.0 / 3000.0;
/// Contrast leaves this grey as it is.
const MIDDLE_GREY: f32 = 0.18;
/// Highlights that are rolled off stay below this, which is level 253 in eight bits.
const BRIGHTEST: f32 = 0.985;
/// How quickly the light that a roll-off removes turns a highlight white.
const WHITENING: f32 = 0.15;

shader_struct! {
    /// The slopes, the lights and the grading of a colouring, fitted to a frame.
    #[derive(Debug)]
    pub struct Lighting {
        /// The direction of the lamp, divided by the sine of its elevation so that level ground has
        /// a light of 1.
        lamp: [f32; 3],
        /// How far from the set the slopes reach, in pixels. It is zero if there is no lamp.
        reach: f32,
        /// Blinn's direction halfway between the lamp and the eye.
        halfway: [f32; 3],
        depth: f32,
        lamp_colour: [f32; 3],
        /// Added to the distance, so that the slope stays finite at the set.
        edge: f32,
        grain: f32,
        diffuse: f32,
        specular: f32,
        shininess: f32,
        metallic: f32,
        slope_ratio: f32,
        /// Where Kalles Fraktaler's shadows fall, times their power.
        shadow: [f32; 2],
        classic_light: [f32; 2],
        classic_lighting: f32,
        classic_relief: f32,
        classic_shading: f32,
        classic_filament: f32,
        exposure: f32,
        contrast: f32,
        saturation: f32,
        roll_off: f32,
        softness: f32,
        bounce: f32,
        occlusion: f32,
        /// log₂ of the distance in pixels at which occlusion begins, and the halvings below that at
        /// which it is half complete.
        dense_edge: f32,
        dense_depth: f32,
        padding: f32,
    }
}

impl Lighting {
    /// Gives a shader the layout and the constants of its twin.
    pub fn declare(shader: Shader) -> Shader {
        shader
            .constant("GRAIN_PIXELS", GRAIN_PIXELS)
            .constant("MIDDLE_GREY", MIDDLE_GREY)
            .constant("BRIGHTEST", BRIGHTEST)
            .constant("WHITENING", WHITENING)
            .layout(Self::LAYOUT)
    }

    pub fn new(colouring: &Colouring, fit: &Fit) -> Self {
        let towards = |degrees: f64, length: f64| {
            let (up, right) = degrees.to_radians().sin_cos();
            [(right * length) as f32, (up * length) as f32]
        };
        let light = colouring.light.unwrap_or_default();
        let (rise, run) = light.elevation.to_radians().sin_cos();
        let halfway_length = run.hypot(rise + 1.0);
        let [[x, y], [half_x, half_y]] =
            [rise, halfway_length].map(|divisor| towards(light.angle, run / divisor));
        let reach = light.reach * fit.scale.open_distance() * fit.height;
        let slopes = colouring.slopes.unwrap_or_default();
        let per_count = if colouring.differences == Differences::Analytic { 1.0 } else { LN_2 };
        let filament = fit.scale.typical_distance() * fit.height / 8.0;
        let (dense_edge, dense_depth) = fit.scale.dense_distances();
        Self {
            lamp: [x, y, 1.0],
            reach: colouring.light.map_or(0.0, |_| reach as f32),
            halfway: [half_x, half_y, ((rise + 1.0) / halfway_length) as f32],
            depth: light.depth as f32,
            lamp_colour: light.colour.to_linear(),
            edge: if light.height == Height::Distance { reach } else { GRAIN * fit.height } as f32,
            grain: (GRAIN * fit.height) as f32,
            diffuse: light.diffuse as f32,
            specular: light.specular as f32,
            shininess: light.shininess as f32,
            metallic: light.metallic as f32,
            slope_ratio: colouring.slopes.map_or(0.0, |slopes| slopes.ratio as f32 / 100.0),
            shadow: towards(-slopes.angle, slopes.power * fit.width / 640.0 / per_count),
            classic_light: towards(colouring.light_angle, 1.0),
            classic_lighting: colouring.slope_lighting as f32,
            classic_relief: (RELIEF * fit.height) as f32,
            classic_shading: colouring.distance_shading as f32,
            classic_filament: FILAMENT_PIXELS.min(filament) as f32,
            exposure: colouring.exposure.exp2() as f32,
            contrast: colouring.contrast as f32,
            saturation: colouring.saturation as f32,
            roll_off: colouring.roll_off as f32,
            softness: light.softness as f32,
            bounce: light.bounce as f32,
            occlusion: light.occlusion as f32,
            dense_edge: (dense_edge + fit.height.log2()) as f32,
            dense_depth: dense_depth as f32,
            padding: 0.0,
        }
    }

    /// Takes sRGB to linear light. Samples with no distance are only graded.
    #[inline(always)]
    pub fn finish<const N: usize>(&self, signals: &Signals<'_, N>, colours: &mut Colours<N>) {
        if self.slope_ratio != 0.0 {
            self.add_slopes(signals, colours);
        }
        for channel in colours.iter_mut() {
            *channel = each(|k| srgb::decode(channel[k]));
        }
        if self.classic_lighting != 0.0 || self.classic_shading != 0.0 {
            self.shade_classically(signals, colours);
        }
        if self.reach != 0.0 {
            self.shine(signals, colours);
        }
        if [self.exposure, self.contrast, self.saturation] != [1.0; 3] {
            self.grade(colours);
        }
        if self.roll_off != 0.0 {
            self.roll_highlights_off(colours);
        }
        for channel in colours {
            *channel = each(|k| saturate(channel[k]));
        }
    }

    #[inline(always)]
    fn add_slopes<const N: usize>(&self, signals: &Signals<'_, N>, colours: &mut Colours<N>) {
        let gap = |k: usize| signals.gap[k].max(1e-20);
        let falls: [f32; N] = each(|k| {
            let along = signals.right[k] / gap(k) * self.shadow[0]
                + signals.up[k] / gap(k) * self.shadow[1];
            (along / gap(k)).clamp(-1e6, 1e6)
        });
        let shares: [f32; N] = each(|k| argument(1.0, falls[k].abs()) * 4.0 * self.slope_ratio);
        for channel in colours {
            *channel = each(|k| saturate(mix(channel[k], (falls[k] < 0.0).into(), shares[k])));
        }
    }

    #[inline(always)]
    fn shade_classically<const N: usize>(
        &self,
        signals: &Signals<'_, N>,
        colours: &mut Colours<N>,
    ) {
        let Self { classic_light: [x, y], classic_relief: relief, classic_filament, .. } = *self;
        let mut gains = [1.0; N];
        let mut glints = [0.0; N];
        for k in 0..N {
            let gap = signals.gap[k];
            let facing = (signals.right[k] * x + signals.up[k] * y) / (gap + GRAIN_PIXELS);
            let lit = self.classic_lighting * facing * relief / (relief + gap);
            let shade = 1.0 - self.classic_shading * classic_filament / (classic_filament + gap);
            let shade = if gap == 0.0 { 1.0 } else { shade * shade };
            gains[k] = (1.0 + lit) * shade;
            glints[k] = 0.25 * lit.max(0.0) * lit.max(0.0) * shade;
        }
        for channel in colours {
            *channel = each(|k| channel[k] * gains[k] + glints[k]);
        }
    }

    #[inline(always)]
    fn shine<const N: usize>(&self, signals: &Signals<'_, N>, colours: &mut Colours<N>) {
        let mut lamberts = [0.0; N];
        let mut glints = [0.0; N];
        // A hyperbola rounds the corner of max(x, 0), and leaves level ground its light of 1.
        let rounded = |x: f32| x + (x * x + self.softness * self.softness).sqrt();
        let diffuse = self.diffuse / rounded(1.0);
        for k in 0..N {
            let gap = signals.gap[k];
            let tilt = self.depth * self.reach / (self.edge + gap) / (self.grain + gap);
            let x = signals.right[k] * tilt;
            let y = signals.up[k] * tilt;
            let unit = (x * x + y * y + 1.0).sqrt().recip();
            let facing = |to: [f32; 3]| (x * to[0] + y * to[1] + to[2]) * unit;
            lamberts[k] = diffuse * rounded(facing(self.lamp));
            glints[k] = self.specular * exp2(self.shininess * log2(facing(self.halfway).max(0.0)));
        }
        let open: [f32; N] = each(|k| {
            let depth = (self.dense_edge - log2(signals.gap[k])).max(0.0) / self.dense_depth;
            1.0 - self.occlusion * depth * depth / (1.0 + depth * depth)
        });
        let bounced: [f32; N] =
            each(|k| self.bounce * saturate(1.0 - open[k] * (1.0 - self.diffuse + lamberts[k])));
        let peaks = peaks_of(colours);
        for (channel, tint) in colours.iter_mut().zip(self.lamp_colour) {
            *channel = each(|k| {
                let surface = channel[k] * mix(1.0, channel[k] / peaks[k], bounced[k]);
                let lit = surface * (1.0 - self.diffuse + tint * lamberts[k])
                    + tint * glints[k] * mix(1.0, channel[k], self.metallic);
                if signals.gap[k] == 0.0 { channel[k] } else { lit * open[k] }
            });
        }
    }

    /// Eases the brightest channel along a hyperbola, and scales the others with it so that the hue
    /// stays. The method is that of Khronos's PBR Neutral tone mapper.
    #[inline(always)]
    fn roll_highlights_off<const N: usize>(&self, colours: &mut Colours<N>) {
        let room = self.roll_off * BRIGHTEST;
        let peaks = peaks_of(colours);
        let losses: [f32; N] = each(|k| {
            let excess = (peaks[k] - (BRIGHTEST - room)).max(0.0);
            excess * excess / (excess + room)
        });
        for channel in colours {
            *channel = each(|k| {
                let whiteness = 1.0 - (1.0 + WHITENING * losses[k]).recip();
                (peaks[k] - losses[k]) * mix(channel[k] / peaks[k], 1.0, whiteness)
            });
        }
    }

    #[inline(always)]
    fn grade<const N: usize>(&self, colours: &mut Colours<N>) {
        let [red, green, blue] = &*colours;
        let greys: [f32; N] = each(|k| 0.2126 * red[k] + 0.7152 * green[k] + 0.0722 * blue[k]);
        let gains: [f32; N] = each(|k| {
            let level = (greys[k] * self.exposure / MIDDLE_GREY).max(1e-6);
            self.exposure * exp2((self.contrast - 1.0) * log2(level))
        });
        for channel in colours {
            *channel = each(|k| mix(greys[k], channel[k], self.saturation) * gains[k]);
        }
    }
}

/// The brightest channel of each colour. It is never zero, so that it can divide.
#[inline(always)]
fn peaks_of<const N: usize>([red, green, blue]: &Colours<N>) -> [f32; N] {
    each(|k| red[k].max(green[k]).max(blue[k]).max(1e-9))
}
