//! Fractint's colours: the `colors=` of a `.par`, and `.map` files.
//!
//! A point that escapes at count n gets entry (n − 1) mod 255 + 1, so entry 0 is never one of its.

use crate::colour::{Blend, Colouring, FixedTransfer, Gradient, LogMap, LogMapCurve, Palette};
use crate::colour::{Signal, Srgb, Transfer};
use crate::engine::{Escape, Smoothing};
use crate::error::{FormatError, Result};
use crate::formats::location::{OpenedPalette, dropped};
use crate::formats::syntax::fields::{Fields, line_error};
use crate::formats::text::plain_characters;

const MAP_LENGTH: usize = 256;
const BANDS: u64 = 255;
const MISSING_COLOUR: [u8; 3] = [40; 3];
pub const DEFAULT_ITERATIONS: u64 = 150;
/// A limit on |z|².
const DEFAULT_BAILOUT: f64 = 4.0;
/// A fixed transfer turns the palette once in this many units.
const TURN: f64 = 1024.0;

/// A palette, which always has [`MAP_LENGTH`] entries.
struct MapFile(Vec<[u8; 3]>);

impl MapFile {
    fn padded(mut colours: Vec<[u8; 3]>) -> Self {
        colours.resize(MAP_LENGTH, MISSING_COLOUR);
        Self(colours)
    }

    fn of_count(&self, count: u64) -> Srgb {
        Srgb(self.0[count.checked_sub(1).map_or(0, |count| count % BANDS + 1) as usize])
    }

    fn palette(&self) -> Palette {
        let colours = (1..=BANDS).map(|count| self.of_count(count)).collect();
        Palette::Custom(Gradient::even(colours, Blend::Steps))
    }

    /// One band for each count, which is the layer's signal plus `shift`, rounded down.
    fn banded(&self, shift: f64, least: f64) -> Colouring {
        let fixed = FixedTransfer { shift, least, whole: true, ..Default::default() };
        Colouring {
            density: TURN / BANDS as f64,
            // Count 1 then falls in the middle of the first band.
            offset: 1.0 - 0.5 / BANDS as f64,
            ..Colouring::flat(self.palette()).with_transfer(Transfer::Fixed(fixed))
        }
    }
}

/// `None` if the value is unknown or leaves no counts to spread.
fn parse_logmap(value: &str, limit: u64, is_before_20_02: bool) -> Option<LogMap> {
    let number = match value {
        "y" | "yes" => 1,
        "old" => -1,
        other => other.parse::<i32>().ok()?,
    };
    let curve = match number {
        0.. => LogMapCurve::Log,
        -1 => LogMapCurve::Old,
        _ => LogMapCurve::Root,
    };
    let start = Some(number.unsigned_abs().into()).filter(|start| *start > 1).unwrap_or(0);
    let early = is_before_20_02 && start > 0 && curve == LogMapCurve::Log;
    (limit >= start + 2).then_some(LogMap { curve, start, limit, early })
}

/// A bare `reset` is the oldest of all. Iterated Dynamics began to count its versions again.
fn is_before_20_02(reset: &str) -> bool {
    reset.is_empty() || reset.parse().is_ok_and(|version: u32| (1000..2002).contains(&version))
}

/// The colouring of a `.par` entry, if it has a palette. Warns of what was left out either way.
pub fn read(fields: &Fields, warnings: &mut Vec<String>) -> Result<Option<Colouring>> {
    const METHODS: [&str; 7] =
        ["potential", "decomp", "distest", "ranges", "biomorph", "outside", "bailoutest"];
    let word = |key| Ok::<_, crate::error::Error>(fields.text(key)?.map(str::to_lowercase));
    let limit = fields.iterations("maxiter")?.unwrap_or(DEFAULT_ITERATIONS);
    let bailout = Some(fields.number_or("bailout", 0.0)?)
        .filter(|given| *given != 0.0)
        .unwrap_or(DEFAULT_BAILOUT);
    let logmap_word = word("logmap")?.filter(|word| !["n", "no", "0"].contains(&word.as_str()));
    let is_old = fields.find("reset").is_some_and(|field| is_before_20_02(&field.value));
    let logmap = logmap_word.as_ref().and_then(|word| parse_logmap(word, limit, is_old));
    let inside = match word("inside")?.as_deref() {
        None => Some(1),
        Some("maxiter" | "-1") => Some(logmap.map_or(limit, LogMap::last_band)),
        Some(word) => word.parse().ok(),
    };
    let colours = fields.get("colors")?.filter(|field| !field.value.starts_with('@'));
    let map = colours.map(|field| {
        decode_colours(&field.value).ok_or_else(|| field.error(FormatError::DamagedValue))
    });
    let map = map.transpose()?.map(MapFile::padded);

    let has_map = map.is_some();
    let mut left_out = vec![
        (!has_map && fields.has_any(&["colors", "map"]), "colours from another file"),
        (fields.has("inside") && (inside.is_none() || !has_map && inside != Some(0)), "inside"),
        (bailout < DEFAULT_BAILOUT || !has_map && bailout != DEFAULT_BAILOUT, "bailout"),
        (logmap_word.is_some() && (!has_map || logmap.is_none()), "logmap"),
    ];
    left_out.extend(METHODS.map(|key| (fields.has(key), key)));
    warnings.extend(dropped(&left_out));
    let Some(map) = map else {
        return Ok(None);
    };
    // Fractint does not count the first step.
    let mut colouring = logmap.map_or_else(
        || map.banded(-1.0, 1.0),
        |logmap| Colouring::flat(map.palette()).with_transfer(Transfer::Logmap(logmap)),
    );
    let radius = bailout.max(DEFAULT_BAILOUT).sqrt().min(Escape::MAX_RADIUS);
    colouring.layers[0].signal = Signal::WholeCount;
    colouring.escape = Some(Escape { radius, smoothing: Smoothing::Log });
    colouring.interior = inside.map_or(Srgb([0; 3]), |entry| map.of_count(entry));
    colouring.checked().map(Some)
}

/// Three six-bit characters or `#rrggbb` for each colour, and `<n>` for n blended ones between.
fn decode_colours(mut text: &str) -> Option<Vec<[u8; 3]>> {
    const DIGITS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_`abcdefghijklmnopqrstuvwxyz";
    let mut colours: Vec<[u8; 3]> = Vec::new();
    while !text.is_empty() && colours.len() < MAP_LENGTH {
        let mut between = 0;
        if let Some((count, rest)) = text.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
            between = count.parse::<u8>().ok()?.into();
            text = rest;
        }
        let (code, rest) = text.split_at_checked(if text.starts_with('#') { 7 } else { 3 })?;
        let channel = |index: usize| match code.strip_prefix('#') {
            Some(hex) => u8::from_str_radix(hex.get(2 * index..2 * index + 2)?, 16).ok(),
            None => DIGITS.find(code.get(index..=index)?).map(|level| (level * 255 / 63) as u8),
        };
        let next = [channel(0)?, channel(1)?, channel(2)?];
        let last = colours.last().copied().unwrap_or(next);
        colours.extend((1..=between + 1).map(|step: i32| {
            let blend = |from: i32, to: i32| (from + (to - from) * step / (between + 1)) as u8;
            std::array::from_fn(|k| blend(last[k].into(), next[k].into()))
        }));
        text = rest;
    }
    (!colours.is_empty()).then_some(colours)
}

/// `None` unless the text starts with two lines of three channels; a lone one may be a location.
pub fn parse_map(text: &str) -> Option<Result<OpenedPalette>> {
    /// Some real maps have it, where 255 was meant.
    const OVERFLOW: u16 = 256;
    let colour = |line: &str| {
        let mut channels = line
            .split_whitespace()
            .map(|word| word.parse().ok().filter(|level| *level <= OVERFLOW));
        Some([channels.next()??, channels.next()??, channels.next()??])
    };
    let text = plain_characters(text);
    let is_content = |line: &str| !line.trim().is_empty() && !line.trim().starts_with(['#', ';']);
    let lines = || text.lines().zip(1..).filter(|(line, _)| is_content(line));
    (lines().take(2).filter_map(|(line, _)| colour(line)).count() == 2).then(|| {
        let checked = |(line, number)| {
            colour(line).ok_or_else(|| line_error(number, FormatError::MalformedColours))
        };
        let colours: Vec<[u16; 3]> =
            lines().take(MAP_LENGTH).map(checked).collect::<Result<_>>()?;
        let overflows = colours.as_flattened().contains(&OVERFLOW);
        let warnings = Vec::from_iter(overflows.then(|| "a channel of 256 was read as 255".into()));
        let map = MapFile::padded(
            colours.iter().map(|colour| colour.map(|channel| channel.min(255) as u8)).collect(),
        );
        // A map says nothing of counts, so ours serve, which need no tracing.
        Ok(OpenedPalette { colouring: map.banded(-1.0, 0.0).checked()?, warnings })
    })
}
