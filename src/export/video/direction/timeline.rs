//! Waypoints in time, and the TOML file that lists them.

use crate::colour::Colouring;
use crate::error::{Error, Result};
use crate::formats::{MAX_TEXT_BYTES, decode_text, parse_degrees, parse_finite, parse_zoom};
use crate::numeric::Decimal;
use crate::view::View;
use serde::{Deserialize, Serialize};
use std::io::Read;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const VERSION: u32 = 1;
/// Stands for the location's zoom.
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
    /// In seconds.
    pub time: f64,
    pub zoom: Option<Decimal>,
    /// In degrees, as a location has it.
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

/// A cause, and the byte at which it lies.
type Fault = (usize, String);

impl Timeline {
    pub const MAX_WAYPOINTS: usize = 10_000;
    pub const MAX_LOOKS: usize = 32;

    /// For a video of `location`.
    pub fn read(path: &Path, location: &View, find_look: FindLook<'_>) -> Result<Self> {
        let named =
            |why: &dyn std::fmt::Display| Error::Input(format!("{}: {why}", path.display()));
        let (mut bytes, most) = (Vec::new(), MAX_TEXT_BYTES as u64 + 1);
        let read = std::fs::File::open(path).and_then(|it| it.take(most).read_to_end(&mut bytes));
        read.map_err(|error| named(&error))?;
        let text = decode_text(&bytes).map_err(|error| named(&error))?;
        Self::parse(&text, location, find_look).map_err(|(at, why)| {
            let line = 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
            named(&format!("line {line}: {}", why.replace(char::is_control, " ")))
        })
    }

    fn parse(text: &str, location: &View, find_look: FindLook<'_>) -> Result<Self, Fault> {
        let table = DeTable::parse(text)
            .map_err(|error| (error.span().map_or(0, |it| it.start), error.message().to_owned()))?;
        let mut timeline = Self::default();
        for (key, value) in table.get_ref() {
            let at = key.span().start;
            match (key.get_ref().to_lowercase().as_str(), value.get_ref()) {
                ("version", _) if text[value.span()] == VERSION.to_string() => {}
                ("version", _) => return Err((at, format!("this Hadal reads version {VERSION}"))),
                ("waypoint" | "waypoints", DeValue::Array(list)) => {
                    list.iter().try_for_each(|it| timeline.add(text, it, location, find_look))?;
                }
                _ => {
                    return Err((
                        at,
                        format!("expected [[waypoint]], and found {:?}", key.get_ref()),
                    ));
                }
            }
        }
        match timeline.waypoints.is_empty() {
            true => Err((0, "it has no [[waypoint]]".into())),
            false => Ok(timeline),
        }
    }

    fn add(
        &mut self,
        text: &str,
        entry: &Spanned<DeValue>,
        location: &View,
        find_look: FindLook<'_>,
    ) -> Result<(), Fault> {
        let (start, mut waypoint) = (entry.span().start, Waypoint::default());
        let DeValue::Table(table) = entry.get_ref() else {
            return Err((start, "a waypoint is a table".into()));
        };
        let mut time_at = None;
        for (key, value) in table {
            let (name, at) = (key.get_ref().to_lowercase(), key.span().start);
            // A number stays text, since a zoom need not fit in an f64.
            let word = value.get_ref().as_str().unwrap_or(&text[value.span()]).trim();
            let known = |name: &str| self.looks().find(|it| it.name == name).cloned();
            let look = || {
                let found = || Ok(Look { name: word.into(), colouring: find_look(word)? });
                known(word).map_or_else(found, Ok)
            };
            let stored = match name.as_str() {
                "time" => seconds_of(word).map(|time| (waypoint.time, time_at) = (time, Some(at))),
                "zoom" => Waypoint::parse_zoom(word, location).map(|it| waypoint.zoom = Some(it)),
                "rotation" => parse_degrees(word).map(|it| waypoint.rotation = Some(it)),
                "offset" => parse_finite(word).map(|it| waypoint.offset = Some(it)),
                "look" => look().map(|it| waypoint.look = Some(it)),
                _ => {
                    Err(Error::Input("a waypoint has time, zoom, rotation, look and offset".into()))
                }
            };
            stored.map_err(|error| (at, format!("{name}: {error}")))?;
        }
        let time_at = time_at.ok_or((start, "this waypoint has no time".to_owned()))?;
        self.waypoints.push(waypoint);
        self.check_one(self.waypoints.len() - 1, location)
            .map_err(|error| (time_at, error.to_string()))
    }

    pub fn check(&self, location: &View) -> Result<()> {
        (0..self.waypoints.len()).try_for_each(|index| {
            let named = |error| Error::Input(format!("waypoint {}: {error}", index + 1));
            self.check_one(index, location).map_err(named)
        })
    }

    fn check_one(&self, index: usize, location: &View) -> Result<()> {
        let Waypoint { time, zoom, rotation, offset, .. } = &self.waypoints[index];
        zoom.iter().try_for_each(|zoom| Waypoint::check_zoom(zoom, location))?;
        let earlier = self.waypoints[..index].last().map(|it| it.time);
        let fault = if index >= Self::MAX_WAYPOINTS {
            format!("there may be at most {} waypoints", Self::MAX_WAYPOINTS)
        } else if !(0.0..f64::INFINITY).contains(time) {
            "the time must be 0 or more seconds".to_owned()
        } else if let Some(earlier) = earlier.filter(|earlier| earlier >= time) {
            format!("the times must rise, and {time} comes after {earlier}")
        } else if rotation.iter().chain(offset).any(|it| !(0.0..=MAX_ANGLE).contains(&it.abs())) {
            format!("the rotation and the offset must be within {MAX_ANGLE}")
        } else {
            return Ok(());
        };
        Err(Error::Input(fault))
    }

    pub fn to_toml(&self) -> String {
        let mut text = format!("version = {VERSION}\n");
        for Waypoint { time, zoom, rotation, look, offset } in &self.waypoints {
            let word = |word: &str| toml::Value::from(word);
            let fields = [
                ("time", Some((*time).into())),
                ("zoom", zoom.as_ref().map(|it| word(it.as_str()))),
                ("rotation", rotation.map(Into::into)),
                ("look", look.as_ref().map(|it| word(&it.name))),
                ("offset", offset.map(Into::into)),
            ];
            text += "\n[[waypoint]]\n";
            text.extend(
                fields.into_iter().filter_map(|(key, it)| Some(format!("{key} = {}\n", it?))),
            );
        }
        text
    }

    /// The last waypoint's time, unless that is zero.
    pub fn seconds(&self) -> Option<f64> {
        self.waypoints.last().map(|it| it.time).filter(|time| *time > 0.0)
    }

    fn looks(&self) -> impl Iterator<Item = &Look> {
        self.waypoints.iter().filter_map(|it| it.look.as_ref())
    }

    /// Each once, in order. `None` is the location's, if the video starts with that.
    fn distinct_looks(&self) -> Vec<Option<&Look>> {
        let first = self.waypoints.first().filter(|it| it.time == 0.0);
        let mut distinct = vec![first.and_then(|it| it.look.as_ref())];
        for look in self.looks().map(Some) {
            distinct.extend((!distinct.contains(&look)).then_some(look));
        }
        distinct
    }

    /// All that the video uses, where the location has `own`.
    pub fn colourings(&self, own: &Colouring) -> Vec<Colouring> {
        let colouring = |look: Option<&Look>| look.map_or(own, |it| &it.colouring).clone();
        self.distinct_looks().into_iter().map(colouring).collect()
    }

    /// Times from zero on, each with a number among the [colourings](Self::colourings).
    pub(super) fn look_changes(&self) -> Vec<(f64, usize)> {
        let distinct = self.distinct_looks();
        let number = |look: &Look| distinct.iter().position(|it| *it == Some(look));
        let changes =
            self.waypoints.iter().filter_map(|it| Some((it.time, number(it.look.as_ref()?)?)));
        std::iter::once((0.0, 0)).chain(changes).collect()
    }
}

impl Waypoint {
    /// A zoom for a video of `location`.
    pub fn parse_zoom(text: &str, location: &View) -> Result<Decimal> {
        if text.trim().eq_ignore_ascii_case(OWN_ZOOM) {
            return Ok(location.zoom.clone());
        }
        parse_zoom(text).and_then(|zoom| Self::check_zoom(&zoom, location).map(|()| zoom))
    }

    pub fn check_zoom(zoom: &Decimal, location: &View) -> Result<()> {
        View { zoom: zoom.clone(), ..location.clone() }.checked()?;
        if zoom.to_wide() > location.zoom.to_wide() * (1.0 + SLACK) {
            let deepest = &location.zoom;
            return Err(Error::Input(format!("{zoom} is deeper than the location, at {deepest}")));
        }
        Ok(())
    }
}

/// Seconds, or minutes and seconds as in `1:07.5`.
fn seconds_of(text: &str) -> Result<f64> {
    match text.split_once(':') {
        Some((minutes, seconds)) if !seconds.contains(':') => {
            Ok(60.0 * parse_finite(minutes)? + parse_finite(seconds)?)
        }
        _ => parse_finite(text.trim_end_matches(['s', ' '])),
    }
}
