//! Waypoints in time, and the TOML file that lists them.

use crate::colour::Colouring;
use crate::error::{Error, Result, TimelineError, VideoError};
use crate::formats::{MAX_TEXT_BYTES, decode_text, parse_degrees, parse_finite, parse_zoom};
use crate::numeric::Decimal;
use crate::view::View;
use serde::{Deserialize, Serialize};
use std::io::Read;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const VERSION: u32 = 1;
/// This word stands for the location's zoom.
const OWN_ZOOM: &str = "location";
/// A zoom may exceed the location's by this share, which is rounding.
const SLACK: f64 = 1e-9;
const MAX_ANGLE: f64 = 1e6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub waypoints: Vec<Waypoint>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// The time in seconds.
    pub time: f64,
    pub zoom: Option<Decimal>,
    /// The rotation in degrees, as a location has it.
    pub rotation: Option<f64>,
    pub look: Option<Look>,
    /// Turns of the palette, added to the look's own offset.
    pub offset: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub name: String,
    pub colouring: Colouring,
}

type FindLook<'a> = &'a dyn Fn(&str) -> Result<Colouring>;

/// The offset of a byte in the text, and what is wrong there.
type Fault = (usize, TimelineError);

impl Timeline {
    pub const MAX_WAYPOINTS: usize = 10_000;
    pub const MAX_LOOKS: usize = 32;

    /// Reads the timeline for a video of `location`.
    pub fn read(path: &Path, location: &View, find_look: FindLook<'_>) -> Result<Self> {
        let unreadable =
            |reason: String| VideoError::UnreadableTimeline { path: path.to_owned(), reason };
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| unreadable(error.to_string()))?;
        let text = decode_text(&bytes).map_err(|error| unreadable(error.to_string()))?;
        Self::parse(&text, location, find_look).map_err(|(at, cause)| {
            let line = 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
            VideoError::TimelineLine { path: path.to_owned(), line, cause }.into()
        })
    }

    /// Serde would not do here: keys may be in any case, and a zoom may be a bare number that no
    /// f64 holds.
    fn parse(text: &str, location: &View, find_look: FindLook<'_>) -> Result<Self, Fault> {
        let table = DeTable::parse(text).map_err(|error| {
            (
                error.span().map_or(0, |span| span.start),
                TimelineError::Syntax(error.message().into()),
            )
        })?;
        let mut timeline = Self::default();
        for (key, value) in table.get_ref() {
            let at = key.span().start;
            match (key.get_ref().to_lowercase().as_str(), value.get_ref()) {
                ("version", _) if text[value.span()] == VERSION.to_string() => {}
                ("version", _) => return Err((at, TimelineError::Version { known: VERSION })),
                ("waypoint" | "waypoints", DeValue::Array(list)) => {
                    list.iter()
                        .try_for_each(|entry| timeline.add(text, entry, location, find_look))?;
                }
                _ => return Err((at, TimelineError::UnknownSection(key.get_ref().to_string()))),
            }
        }
        if timeline.waypoints.is_empty() { Err((0, TimelineError::Empty)) } else { Ok(timeline) }
    }

    fn add(
        &mut self,
        text: &str,
        entry: &Spanned<DeValue>,
        location: &View,
        find_look: FindLook<'_>,
    ) -> Result<(), Fault> {
        let start = entry.span().start;
        let DeValue::Table(table) = entry.get_ref() else {
            return Err((start, TimelineError::NotATable));
        };
        let mut waypoint = Waypoint::default();
        let mut time_at = None;
        for (key, value) in table {
            let at = key.span().start;
            let key = key.get_ref().to_lowercase();
            // A number stays text, since a zoom need not fit in an f64.
            let word = value.get_ref().as_str().unwrap_or(&text[value.span()]).trim();
            let bad =
                |cause: Error| (at, TimelineError::Value { key: key.clone(), cause: cause.into() });
            match key.as_str() {
                "time" => {
                    waypoint.time = seconds_of(word).map_err(bad)?;
                    time_at = Some(at);
                }
                "zoom" => waypoint.zoom = Some(Waypoint::parse_zoom(word, location).map_err(bad)?),
                "rotation" => waypoint.rotation = Some(parse_degrees(word).map_err(bad)?),
                "offset" => waypoint.offset = Some(parse_finite(word).map_err(bad)?),
                "look" => waypoint.look = Some(self.look_named(word, find_look).map_err(bad)?),
                _ => return Err((at, TimelineError::UnknownKey(key))),
            }
        }
        let time_at = time_at.ok_or((start, TimelineError::NoTime))?;
        self.waypoints.push(waypoint);
        self.check_waypoint(self.waypoints.len() - 1, location).map_err(|cause| (time_at, cause))
    }

    /// Each name is looked up only once.
    fn look_named(&self, name: &str, find_look: FindLook<'_>) -> Result<Look> {
        match self.looks().find(|look| look.name == name) {
            Some(known) => Ok(known.clone()),
            None => Ok(Look { name: name.into(), colouring: find_look(name)? }),
        }
    }

    pub fn check(&self, location: &View) -> Result<(), VideoError> {
        (0..self.waypoints.len()).try_for_each(|index| {
            let numbered = |cause| VideoError::Waypoint { number: index + 1, cause };
            self.check_waypoint(index, location).map_err(numbered)
        })
    }

    fn check_waypoint(&self, index: usize, location: &View) -> Result<(), TimelineError> {
        let &Waypoint { time, ref zoom, rotation, offset, .. } = &self.waypoints[index];
        if let Some(Err(cause)) = zoom.as_ref().map(|zoom| Waypoint::check_zoom(zoom, location)) {
            return Err(TimelineError::Value { key: "zoom".into(), cause: cause.into() });
        }
        let earlier = self.waypoints[..index].last().map(|waypoint| waypoint.time);
        let is_too_far = |angle: f64| !(0.0..=MAX_ANGLE).contains(&angle.abs());
        Err(if index >= Self::MAX_WAYPOINTS {
            TimelineError::TooManyWaypoints { max: Self::MAX_WAYPOINTS }
        } else if !(0.0..f64::INFINITY).contains(&time) {
            TimelineError::Time
        } else if let Some(earlier) = earlier.filter(|&earlier| earlier >= time) {
            TimelineError::TimesFall { time, earlier }
        } else if rotation.is_some_and(is_too_far) || offset.is_some_and(is_too_far) {
            TimelineError::Angle { max: MAX_ANGLE }
        } else {
            return Ok(());
        })
    }

    pub fn to_toml(&self) -> String {
        let mut text = format!("version = {VERSION}\n");
        for Waypoint { time, zoom, rotation, look, offset } in &self.waypoints {
            let word = |word: &str| toml::Value::from(word);
            let fields = [
                ("time", Some((*time).into())),
                ("zoom", zoom.as_ref().map(|zoom| word(zoom.as_str()))),
                ("rotation", rotation.map(Into::into)),
                ("look", look.as_ref().map(|look| word(&look.name))),
                ("offset", offset.map(Into::into)),
            ];
            text += "\n[[waypoint]]\n";
            text.extend(
                fields.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))),
            );
        }
        text
    }

    /// The last waypoint's time, unless that is zero.
    pub fn seconds(&self) -> Option<f64> {
        self.waypoints.last().map(|last| last.time).filter(|time| *time > 0.0)
    }

    fn looks(&self) -> impl Iterator<Item = &Look> {
        self.waypoints.iter().filter_map(|waypoint| waypoint.look.as_ref())
    }

    /// The looks in order, each once. `None` stands for the location's, if the video starts with it.
    fn distinct_looks(&self) -> Vec<Option<&Look>> {
        let first = self.waypoints.first().filter(|first| first.time == 0.0);
        let mut distinct = vec![first.and_then(|waypoint| waypoint.look.as_ref())];
        for look in self.looks().map(Some) {
            distinct.extend((!distinct.contains(&look)).then_some(look));
        }
        distinct
    }

    /// All the colourings that the video uses. `own` is the location's.
    pub fn colourings(&self, own: &Colouring) -> Vec<Colouring> {
        let colouring = |look: Option<&Look>| look.map_or(own, |look| &look.colouring).clone();
        self.distinct_looks().into_iter().map(colouring).collect()
    }

    /// The times at which a look is given, from zero on, each with its index among the [colourings](Self::colourings).
    pub(super) fn look_changes(&self) -> Vec<(f64, usize)> {
        let distinct = self.distinct_looks();
        let number = |look: &Look| distinct.iter().position(|known| *known == Some(look));
        let changes = self
            .waypoints
            .iter()
            .filter_map(|point| Some((point.time, number(point.look.as_ref()?)?)));
        std::iter::once((0.0, 0)).chain(changes).collect()
    }
}

impl Waypoint {
    /// Parses a zoom for a video of `location`.
    pub fn parse_zoom(text: &str, location: &View) -> Result<Decimal> {
        if text.trim().eq_ignore_ascii_case(OWN_ZOOM) {
            return Ok(location.zoom.clone());
        }
        parse_zoom(text).and_then(|zoom| Self::check_zoom(&zoom, location).map(|()| zoom))
    }

    pub fn check_zoom(zoom: &Decimal, location: &View) -> Result<()> {
        View { zoom: zoom.clone(), ..location.clone() }.checked()?;
        if zoom.to_float_exp() > location.zoom.to_float_exp() * (1.0 + SLACK) {
            let deepest = location.zoom.to_string();
            return Err(VideoError::DeeperThanLocation { zoom: zoom.to_string(), deepest }.into());
        }
        Ok(())
    }
}

/// Parses seconds, or minutes and seconds as in `1:07.5`.
fn seconds_of(text: &str) -> Result<f64> {
    match text.split_once(':') {
        Some((minutes, seconds)) if !seconds.contains(':') => {
            Ok(60.0 * parse_finite(minutes)? + parse_finite(seconds)?)
        }
        _ => parse_finite(text.trim_end_matches(['s', ' '])),
    }
}
