//! The colours of a `.kfr` or a `.kfp`, which are stored blue first.

use crate::colour::{Blend, Channel, Colouring, Curve, Differences, FixedTransfer, Gradient};
use crate::colour::{Layer, Mask, Mode, Palette, Signal, Slopes, Srgb, Transfer, Wave};
use crate::engine::{ESCAPE_RADIUS, Escape, Smoothing};
use crate::error::{FormatError, Result};
use crate::formats::location::dropped;
use crate::formats::syntax::fields::{Field, Fields};

const TABLE_LENGTH: f64 = 1024.0;
/// The curve of each `ColorMethod`.
const CURVES: [Curve; 12] = [
    Curve::Linear,
    Curve::SquareRoot,
    Curve::CubeRoot,
    Curve::Log,
    Curve::Stretched,
    Curve::Distance,
    Curve::DistanceRoot,
    Curve::DistanceLog,
    Curve::DistanceRoot,
    Curve::LogLog,
    Curve::Arctangent,
    Curve::FourthRoot,
];
/// The method that takes the count instead, wherever its curve exceeds `IterDiv`.
const DISTANCE_OR_COUNT: usize = 6;
const CHANNELS: [Channel; 3] = [Channel::Hue, Channel::Saturation, Channel::Lightness];
const HIGH_RADIUS: f64 = 10_000.0;

/// What a file holds, in its own terms.
struct KallesSettings {
    method: usize,
    divisor: f64,
    offset: f64,
    /// In percent of the palette, for a turn of the final angle.
    phase: f64,
    is_flat: bool,
    gradient: Gradient,
    interior: Srgb,
    escape: Escape,
    differences: Differences,
    slopes: Option<Slopes>,
    /// Each wave's period and channel, and whether the waves are averaged with the palette.
    waves: Option<(Vec<(i64, Channel)>, bool)>,
}

pub fn read(fields: &Fields, warnings: &mut Vec<String>) -> Result<Option<Colouring>> {
    let Some(keys) = fields.get("Colors")?.filter(|keys| !keys.value.is_empty()) else {
        return Ok(None);
    };
    let index = |key, length: usize| -> Result<_> {
        let number = fields.number_or(key, 0.0)?;
        Ok((0.0..length as f64).contains(&number).then_some(number as usize))
    };
    let method = index("ColorMethod", CURVES.len())?;
    let differences = index("Differences", Differences::ALL.len())?;
    warnings.extend(dropped(&[
        (method.is_none(), "the colour method"),
        (differences.is_none(), "the method of differences"),
        (fields.differs("TextureEnabled", 0.0)?, "the texture"),
        (fields.differs("UseOpenGL", 0.0)?, "the colouring shader"),
    ]));
    let is_blended = fields.number_or("Smooth", 1.0)? != 0.0;
    let blend = if is_blended { Blend::Cosine } else { Blend::CosineSteps };
    let interior = fields.get("InteriorColor")?.map(colours).transpose()?;
    let settings = KallesSettings {
        method: method.unwrap_or_default(),
        divisor: Some(fields.number_or("IterDiv", 1.0)?)
            .filter(|given| *given != 0.0)
            .unwrap_or(1.0),
        offset: fields.number_or("ColorOffset", 0.0)?,
        phase: fields.number_or("ColorPhaseStrength", 0.0)?,
        is_flat: fields.flag("Flat")?,
        gradient: Gradient::even(colours(keys)?, blend),
        interior: interior.map_or(Srgb([0; 3]), |colours| colours[0]),
        escape: escape(fields)?,
        differences: Differences::ALL[differences.unwrap_or_default()],
        slopes: fields.differs("Slopes", 0.0)?.then(|| slopes(fields)).transpose()?,
        waves: fields.differs("MultiColor", 0.0)?.then(|| waves(fields)).transpose()?,
    };
    settings.colouring().checked().map(Some)
}

fn colours(field: &Field) -> Result<Vec<Srgb>> {
    Ok(field.triples()?.into_iter().map(|[blue, green, red]| Srgb([red, green, blue])).collect())
}

fn escape(fields: &Fields) -> Result<Escape> {
    let older_method = fields.number_or("SmoothMethod", 0.0)?;
    let radius = match fields.number_or("BailoutRadiusPreset", older_method)? {
        0.0 => HIGH_RADIUS,
        3.0 => fields.number_or("BailoutRadiusCustom", 2.0)?.clamp(2.0, Escape::MAX_RADIUS),
        _ => 2.0,
    };
    let is_linear = fields.number_or("SmoothingMethod", older_method)? != 0.0;
    Ok(Escape { radius, smoothing: if is_linear { Smoothing::Linear } else { Smoothing::Log } })
}

fn slopes(fields: &Fields) -> Result<Slopes> {
    let usual = Slopes::default();
    Ok(Slopes {
        power: fields.number_or("SlopePower", usual.power)?,
        ratio: fields.number_or("SlopeRatio", usual.ratio)?,
        angle: fields.number_or("SlopeAngle", usual.angle)?,
    })
}

fn waves(fields: &Fields) -> Result<(Vec<(i64, Channel)>, bool)> {
    let wave = |triple: &str| {
        let numbers: Option<Vec<i32>> =
            triple.split_whitespace().map(|number| number.parse().ok()).collect();
        let [period, _, channel] = numbers?.try_into().ok()?;
        Some((period.into(), *CHANNELS.get(usize::try_from(channel).ok()?)?))
    };
    let list = |field: &Field| {
        let triples = field.value.split(',').filter(|triple| !triple.trim().is_empty());
        let fault = || field.error(FormatError::MalformedWave);
        triples.map(wave).collect::<Option<_>>().ok_or_else(fault)
    };
    let waves = fields.get("MultiColors")?.map(list).transpose()?;
    Ok((waves.unwrap_or_default(), fields.flag("BlendMC")?))
}

impl KallesSettings {
    fn colouring(&self) -> Colouring {
        let curve = CURVES[self.method];
        let escape = self.escape;
        // Otherwise its count is ours plus a constant, which the transfer's shift can say.
        let has_own_escape = escape.radius < ESCAPE_RADIUS
            || escape.smoothing != Smoothing::Log
            || self.phase != 0.0;
        let shift = if has_own_escape { 0.0 } else { escape.count_shift() };
        let fixed =
            |curve, whole| Transfer::Fixed(FixedTransfer { curve, shift, whole, least: 0.0 });
        let transfer = fixed(curve, self.is_flat);
        let mut layers = self.layers(transfer, None);
        if self.method == DISTANCE_OR_COUNT {
            let edge = self.divisor / TABLE_LENGTH;
            let mask = Mask { signal: Signal::Count, from: edge, to: edge, transfer };
            layers.extend(self.layers(fixed(Curve::Linear, false), Some(mask)));
        }
        let has_differences = curve.is_by_distance() || self.slopes.is_some();
        Colouring {
            density: self.divisor.recip(),
            offset: self.offset / TABLE_LENGTH,
            interior: self.interior,
            escape: has_own_escape.then_some(escape),
            differences: if has_differences { self.differences } else { Differences::default() },
            slopes: self.slopes,
            ..Colouring::of_layers(layers)
        }
    }

    fn layers(&self, transfer: Transfer, mask: Option<Mask>) -> Vec<Layer> {
        let palette = Palette::Custom(self.gradient.clone());
        let plain =
            Layer { transfer, palette, mask, phase: self.phase / 100.0, ..Layer::default() };
        let Some((waves, is_averaged)) = &self.waves else {
            return vec![plain];
        };
        let wave = |&(period, channel): &(i64, Channel)| match period as f64 {
            level @ ..=0.0 => {
                Wave { channel, period: 1.0, middle: level.abs() / 100.0, swing: 0.0 }
            }
            half => Wave { channel, period: 2.0 * half / TABLE_LENGTH, ..Wave::default() },
        };
        let black = waves.is_empty().then_some(&(0, Channel::Lightness));
        let waves = waves.iter().chain(black).map(wave).collect();
        let own = Layer { signal: Signal::Waves, waves, ..plain.clone() };
        if *is_averaged { vec![plain, Layer { opacity: 0.5, ..own }] } else { vec![own] }
    }

    /// The settings that come nearest to a colouring.
    fn of(colouring: &Colouring) -> Self {
        let layers = &colouring.layers;
        let first = &colouring.layers[0];
        let fixed = match first.transfer {
            Transfer::Fixed(fixed) => fixed,
            _ => FixedTransfer { shift: HIGH_RADIUS.log2().log2() - 1.0, ..Default::default() },
        };
        let is_split = |mask: Mask| mask.transfer == first.transfer && mask.from == mask.to;
        let method = match layers.last().and_then(|layer| layer.mask).is_some_and(is_split) {
            true if fixed.curve == Curve::DistanceRoot => DISTANCE_OR_COUNT,
            _ => CURVES.iter().rposition(|curve| *curve == fixed.curve).unwrap_or_default(),
        };
        let wave = |wave: &Wave| {
            let period = if wave.swing == 0.0 {
                -100.0 * wave.middle
            } else {
                wave.period * TABLE_LENGTH / 2.0
            };
            (period.round() as i64, wave.channel)
        };
        let waved = layers.iter().take(2).position(|layer| layer.signal == Signal::Waves);
        let radius = (fixed.shift + 1.0).clamp(0.0, 6.0).exp2().exp2().round();
        let turns = colouring.offset * first.density + first.offset;
        Self {
            method,
            divisor: (colouring.density * first.density).recip().clamp(-1e15, 1e15),
            offset: (turns.rem_euclid(1.0) * TABLE_LENGTH).round() % TABLE_LENGTH,
            phase: first.phase * 100.0,
            is_flat: fixed.whole || first.signal == Signal::WholeCount,
            gradient: keys_of(first),
            interior: colouring.interior,
            escape: colouring.escape.unwrap_or(Escape { radius, smoothing: Smoothing::Log }),
            differences: match fixed.curve.is_by_distance() || colouring.slopes.is_some() {
                true => colouring.differences,
                false => Differences::Traditional,
            },
            slopes: colouring.slopes,
            waves: waved.map(|index| {
                let waves = layers[index].waves.iter().map(wave);
                (waves.filter(|(period, _)| *period != 0).collect(), index > 0)
            }),
        }
    }

    fn text(&self) -> String {
        let Self { method, divisor, offset, phase, escape: Escape { radius, smoothing }, .. } =
            self;
        let listed = |&Srgb([red, green, blue]): &Srgb| format!("{blue},{green},{red},");
        let Slopes { power, ratio, angle } = self.slopes.unwrap_or_default();
        let (waves, is_averaged) = self.waves.clone().unwrap_or_default();
        let wave = |(period, channel): (i64, Channel)| format!("{period}\t0\t{},", channel as u8);
        let flags = [
            ("SmoothMethod", *smoothing == Smoothing::Linear),
            ("SmoothingMethod", *smoothing == Smoothing::Linear),
            ("Smooth", self.gradient.blend == Blend::Cosine),
            ("Flat", self.is_flat),
            ("MultiColor", self.waves.is_some()),
            ("BlendMC", is_averaged),
            ("Slopes", self.slopes.is_some()),
        ];
        format!(
            "IterDiv: {divisor}\nBailoutRadiusPreset: {}\nBailoutRadiusCustom: {radius}\n\
             ColorMethod: {method}\nDifferences: {}\nColorOffset: {offset}\n\
             ColorPhaseStrength: {phase}\nColors: {}\nInteriorColor: {}\nMultiColors: {}\n{}\
             SlopePower: {power}\nSlopeRatio: {ratio}\nSlopeAngle: {angle}\n",
            [HIGH_RADIUS, 2.0].iter().position(|preset| preset == radius).unwrap_or(3),
            self.differences as u8,
            self.gradient.colours.iter().map(listed).collect::<String>(),
            listed(&self.interior),
            waves.into_iter().map(wave).collect::<String>(),
            flags.map(|(key, is_set)| format!("{key}: {}\n", u8::from(is_set))).concat(),
        )
    }
}

/// Evenly spaced keys: the palette's own if it has such, and else one for each entry of the table.
fn keys_of(layer: &Layer) -> Gradient {
    let gradient = layer.palette.gradient();
    let is_cosine = matches!(gradient.blend, Blend::Cosine | Blend::CosineSteps);
    let is_stepped = matches!(gradient.blend, Blend::CosineSteps | Blend::Steps);
    let to_bytes =
        |[r, g, b, _]: [f32; 4]| Srgb([r, g, b].map(|level| (level * 255.0).round() as u8));
    let keys = match is_cosine && gradient.positions.is_empty() {
        true => gradient.colours,
        false => gradient.entries(layer.repeat).into_iter().map(to_bytes).collect(),
    };
    Gradient::even(keys, if is_stepped { Blend::CosineSteps } else { Blend::Cosine })
}

pub fn write(colouring: &Colouring, warnings: &mut Vec<String>) -> String {
    let settings = KallesSettings::of(colouring);
    let kept = settings.colouring();
    let is_kept = |(own, kept): (&Layer, &Layer)| {
        let make_up = |layer: &Layer| {
            (layer.repeat, layer.opacity, layer.mask.is_some(), layer.waves.clone())
        };
        own.signal.is_count()
            && own.mode == Mode::Normal
            && make_up(own) == make_up(kept)
            && own.palette.gradient().opacities.is_empty()
            && own.palette == *colouring.palette()
    };
    let Colouring { distance_shading, slope_lighting, exposure, contrast, saturation, .. } =
        *colouring;
    let losses = [
        (
            colouring.layers.len() != kept.layers.len()
                || !colouring.layers.iter().zip(&kept.layers).all(is_kept),
            "layers",
        ),
        (distance_shading > 0.0 || slope_lighting > 0.0 || colouring.light.is_some(), "shading"),
        ([exposure, contrast, saturation] != [0.0, 1.0, 1.0], "grading"),
        (colouring.transfer().is_fitted(), "fit to the frame"),
        (matches!(colouring.transfer(), Transfer::Logmap(_)), "logmap"),
    ];
    let lost: Vec<_> =
        losses.iter().filter(|(is_lost, _)| *is_lost).map(|(_, name)| *name).collect();
    if !lost.is_empty() {
        warnings.push(format!("a .kfr keeps the palette, but not its {}", lost.join(" or its ")));
    }
    settings.text()
}
