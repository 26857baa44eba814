//! Paints one layer over those below. Twin: `shaders/colour/layer.wesl`.

use super::blend::Colours;
use super::fit::Fit;
use super::mapping::Mapping;
use super::palette::TABLE_LENGTH;
use super::signals::Signals;
use super::srgb::nearest_whole;
use super::vector_math::{each, fract, mix, saturate, sine};
use super::{Blend, Colouring, Layer, Mode};
use crate::gpu::{Shader, shader_struct};

/// A mask whose ends are the same is this wide.
const MIN_MASK_WIDTH: f64 = 1e-9;

shader_struct! {
    /// One layer of a colouring, fitted to a frame.
    #[derive(Debug)]
    pub struct LayerPainter {
        /// The layer's mapping and its mask's. The second runs from 0 to 1 as the layer fades in,
        /// and has a gain of zero if there is no mask.
        mappings: [Mapping; 2],
        /// Hue, saturation and lightness, before the waves are added.
        middles: [f32; 3],
        wave_count: u32,
        mode: u32,
        is_ring: u32,
        is_inside: u32,
        opacity: f32,
        /// 1 to blend neighbouring entries of the table, 0 for steps.
        smoothing: f32,
        /// Turns of the palette for each turn of the final angle.
        twist: f32,
        padding: [f32; 2],
        waves: [WaveTerm; Layer::MAX_WAVES],
        /// The palette, as sRGB and alpha.
        table: [[u16; 4]; TABLE_LENGTH],
    }

    /// One wave: `swing × sin(2π × (phase + frequency × curve))`
    #[derive(Debug)]
    struct WaveTerm {
        channel: u32,
        frequency: f32,
        phase: f32,
        swing: f32,
    }
}

impl LayerPainter {
    /// Gives a shader the layouts and the constants of its twin.
    pub fn declare(mut shader: Shader) -> Shader {
        for mode in Mode::ALL {
            shader = shader.constant(&format!("MODE_{mode:?}").to_uppercase(), mode as u32);
        }
        shader
            .constant("PALETTE_LENGTH", TABLE_LENGTH)
            .constant("MAX_WAVES", Layer::MAX_WAVES)
            .layout(WaveTerm::LAYOUT)
            .layout(Self::LAYOUT)
    }

    /// Fills this in from the colouring's layer of that `index`. It is too large to return by
    /// value.
    pub fn set(&mut self, colouring: &Colouring, index: usize, fit: &Fit) {
        let layer = &colouring.layers[index];
        let mut fitted = fit.of(layer.signal, layer.transfer);
        if index == 0 || layer.signal.is_count() {
            let offset = if layer.repeat { colouring.offset } else { 0.0 };
            fitted = fitted.turned(colouring.density, offset);
        }
        let fitted = fitted.turned(layer.density, layer.offset);
        self.mappings[0] = fitted.mapping(layer.repeat);
        if let Some(mask) = layer.mask {
            let span = mask.to - mask.from;
            let gain = span.abs().max(MIN_MASK_WIDTH).recip().copysign(span);
            let fade = fit.of(mask.signal, mask.transfer).turned(gain, -mask.from * gain);
            self.mappings[1] = fade.mapping(false);
        }
        for (term, wave) in self.waves.iter_mut().zip(&layer.waves) {
            let peers =
                layer.waves.iter().filter(|peer| peer.channel == wave.channel).count() as f64;
            self.middles[wave.channel as usize] += (wave.middle / peers) as f32;
            *term = WaveTerm {
                channel: wave.channel as u32,
                frequency: (fitted.gain / wave.period).clamp(-1e18, 1e18) as f32,
                phase: (fitted.start / wave.period).rem_euclid(1.0) as f32,
                swing: (wave.swing / peers) as f32,
            };
        }
        let gradient = layer.palette.gradient();
        self.wave_count = layer.waves.len() as u32;
        self.mode = colouring.mode_of(index) as u32;
        self.is_ring = layer.repeat.into();
        self.is_inside = layer.signal.is_inside().into();
        self.opacity = layer.opacity as f32;
        self.smoothing = (!matches!(gradient.blend, Blend::Steps | Blend::CosineSteps)).into();
        self.twist = layer.phase as f32;
        if layer.waves.is_empty() {
            for (packed, entry) in self.table.iter_mut().zip(gradient.entries(layer.repeat)) {
                *packed = entry.map(|channel| nearest_whole(channel * 65535.0) as u16);
            }
        }
    }

    /// Where a sample lies on the palette, from 0 to 1. `None` if the signal has no value there.
    pub fn place(&self, signals: &Signals<'_, 1>) -> Option<f32> {
        let mapping = &self.mappings[0];
        let [curve] = mapping.curves(signals);
        let turns = mapping.phase + mapping.gain * curve + self.twist * signals.angle[0];
        let place = if self.is_ring == 0 { saturate(turns) } else { fract(turns) };
        (self.coverage(signals) != [0.0]).then_some(place)
    }

    /// 1 for the samples on the signal's side of the set's edge, and otherwise 0.
    #[inline(always)]
    fn coverage<const N: usize>(&self, signals: &Signals<'_, N>) -> [f32; N] {
        match self.is_inside {
            0 => signals.escaped,
            _ => {
                let has_cycle: [f32; N] =
                    signals.of_details(|detail| (detail.trace.period != 0).into());
                each(|k| has_cycle[k] * (1.0 - signals.escaped[k]))
            }
        }
    }

    #[inline(always)]
    pub fn lay<const N: usize>(&self, signals: &Signals<'_, N>, below: &mut Colours<N>) {
        let [mapping, mask] = &self.mappings;
        let mut alpha = self.coverage(signals);
        if mask.gain != 0.0 {
            let curves = mask.curves(signals);
            alpha = each(|k| {
                let share = saturate(mask.phase + mask.gain * curves[k]);
                alpha[k] * share * share * (3.0 - 2.0 * share)
            });
        }
        let curves = mapping.curves(signals);
        let turns = each(|k| mapping.phase + mapping.gain * curves[k]);
        let [red, green, blue, own_alpha] = match self.wave_count {
            0 => self.look_up(&each(|k| turns[k] + self.twist * signals.angle[k])),
            _ => self.sum_waves(&curves, &turns),
        };
        let alpha = each(|k| alpha[k] * own_alpha[k] * self.opacity);
        Mode::ALL[self.mode as usize].lay(below, &[red, green, blue], &alpha);
    }

    #[inline(always)]
    fn look_up<const N: usize>(&self, turns: &[f32; N]) -> [[f32; N]; 4] {
        const LENGTH: f32 = TABLE_LENGTH as f32;
        let places: [f32; N] = match self.is_ring {
            0 => each(|k| saturate(turns[k]) * (LENGTH - 1.0)),
            _ => each(|k| fract(turns[k]) * LENGTH),
        };
        // Fetching has a loop of its own, so that the unpacking is sure to run in vectors.
        let mut befores = [0u64; N];
        let mut afters = [0u64; N];
        for k in 0..N {
            let entry = nearest_whole(places[k].floor()) as usize;
            befores[k] = bytemuck::cast(self.table[entry % TABLE_LENGTH]);
            afters[k] = bytemuck::cast(self.table[(entry + 1) % TABLE_LENGTH]);
        }
        let mut channels = [[0.0; N]; 4];
        for (shift, channel) in [0, 16, 32, 48].into_iter().zip(&mut channels) {
            let level = |packed: u64| f32::from((packed >> shift) as u16);
            *channel = each(|k| {
                let along = fract(places[k]) * self.smoothing;
                mix(level(befores[k]), level(afters[k]), along) * (1.0 / 65535.0)
            });
        }
        channels
    }

    #[inline(always)]
    fn sum_waves<const N: usize>(&self, curves: &[f32; N], turns: &[f32; N]) -> [[f32; N]; 4] {
        // With steps, waves too hold still for each entry of the table.
        let gain = self.mappings[0].gain;
        let entry = match self.smoothing == 0.0 && gain != 0.0 {
            true => (gain * TABLE_LENGTH as f32).recip(),
            false => 0.0,
        };
        let held: [f32; N] = each(|k| curves[k] - entry * fract(turns[k] * TABLE_LENGTH as f32));
        let mut sums = [[self.middles[0]; N], [self.middles[1]; N], [self.middles[2]; N]];
        for wave in &self.waves[..self.wave_count as usize] {
            let sum = &mut sums[wave.channel as usize];
            *sum = each(|k| sum[k] + wave.swing * sine(wave.phase + wave.frequency * held[k]));
        }
        let [hue, saturation, value] = &sums;
        let mut channels = [[1.0; N]; 4];
        for (third, channel) in [0.0, 2.0 / 3.0, 1.0 / 3.0].into_iter().zip(&mut channels) {
            *channel = each(|k| {
                let pure = saturate((fract(hue[k] + third) * 6.0 - 3.0).abs() - 1.0);
                saturate(value[k]) * mix(1.0, pure, saturate(saturation[k]))
            });
        }
        channels
    }
}
