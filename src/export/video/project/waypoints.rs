//! The tables `[[waypoint]]`, which projects and timelines share.

use super::FindLook;
use super::entry::{self, Entry, Fault};
use crate::error::{Result, TimelineError};
use crate::export::video::direction::{Look, Timeline, Waypoint, Zoom};
use crate::formats::{parse_degrees, parse_finite, parse_zoom};
use crate::view::View;
use toml::Value;

pub const SECTIONS: &[&str] = &["waypoint", "waypoints"];
const TIMELINE_VERSION: u32 = 1;
/// This word stands for the location's zoom, or its look.
const OWN: &str = "location";

/// Parses a file that holds nothing but waypoints.
pub fn parse_timeline(
    text: &str,
    location: &View,
    find_look: FindLook<'_>,
) -> Result<Timeline, Fault> {
    let document = entry::parse(text)?;
    let mut timeline = Timeline::default();
    for section in Entry::all_in(text, document.get_ref()) {
        match section.key.as_str() {
            "version" => section.check_version(TIMELINE_VERSION)?,
            key if SECTIONS.contains(&key) => read(&section, location, find_look, &mut timeline)?,
            key => return Err(section.fault(TimelineError::UnknownSection(key.into()))),
        }
    }
    let is_empty = timeline.waypoints.is_empty();
    if is_empty { Err(Fault { at: 0, cause: TimelineError::Empty }) } else { Ok(timeline) }
}

/// Adds the waypoints that a `section` lists to the `timeline`.
pub fn read(
    section: &Entry<'_>,
    location: &View,
    find_look: FindLook<'_>,
    timeline: &mut Timeline,
) -> Result<(), Fault> {
    let not_a_list = || section.fault(TimelineError::UnknownSection(section.key.clone()));
    for item in section.items().ok_or_else(not_a_list)? {
        let entries = item.entries()?;
        let mut waypoint = Waypoint::default();
        for entry in &entries {
            set(&mut waypoint, entry, |name| look_named(name, timeline, find_look))?;
            waypoint.check(location).map_err(|cause| entry.fault(cause))?;
        }
        let time = entries.iter().find(|entry| entry.key == "time");
        let time = time.ok_or_else(|| item.fault(TimelineError::NoTime))?;
        timeline.waypoints.push(waypoint);
        timeline.check_time(timeline.waypoints.len() - 1).map_err(|cause| time.fault(cause))?;
    }
    Ok(())
}

fn set(
    waypoint: &mut Waypoint,
    entry: &Entry<'_>,
    look_named: impl FnOnce(&str) -> Result<Look>,
) -> Result<(), Fault> {
    match entry.key.as_str() {
        "time" => waypoint.time = entry.seconds()?,
        "zoom" if entry.word().eq_ignore_ascii_case(OWN) => waypoint.zoom = Some(Zoom::Location),
        "zoom" => waypoint.zoom = Some(Zoom::At(entry.parse(parse_zoom)?)),
        "rotation" => waypoint.rotation = Some(entry.parse(parse_degrees)?),
        "pan" => match entry.items().as_deref() {
            Some([right, up]) => {
                waypoint.pan = Some([right.parse(parse_finite)?, up.parse(parse_finite)?]);
            }
            _ => return Err(entry.is_not("two numbers, as in [0.5, -0.25]")),
        },
        "look" => waypoint.look = Some(entry.parse(look_named)?),
        "offset" => waypoint.offset = Some(entry.parse(parse_finite)?),
        "exposure" => waypoint.exposure = Some(entry.parse(parse_finite)?),
        "light" => waypoint.light = Some(entry.parse(parse_degrees)?),
        "density" => waypoint.density = Some(entry.parse(parse_finite)?),
        key => return Err(entry.fault(TimelineError::UnknownKey(key.into()))),
    }
    Ok(())
}

/// Each name is looked up only once. A look that is called "location" still answers to that.
fn look_named(name: &str, timeline: &Timeline, find_look: FindLook<'_>) -> Result<Look> {
    let mut known = timeline.waypoints.iter().filter_map(|waypoint| waypoint.look.as_ref());
    if let Some(look) = known.find(|look| look.name().unwrap_or(OWN) == name) {
        return Ok(look.clone());
    }
    match find_look(name) {
        Err(_) if name.eq_ignore_ascii_case(OWN) => Ok(Look::Location),
        found => Ok(Look::named(name, found?)),
    }
}

pub fn write(timeline: &Timeline) -> String {
    let table = |waypoint: &Waypoint| {
        let Waypoint { time, zoom, rotation, pan, look, offset, exposure, light, density } =
            waypoint;
        let zoom = zoom.as_ref().map(|zoom| match zoom {
            Zoom::Location => OWN,
            Zoom::At(zoom) => zoom.as_str(),
        });
        let lines = entry::write([
            ("time", Some(Value::from(*time))),
            ("zoom", zoom.map(Value::from)),
            ("rotation", rotation.map(Value::from)),
            ("pan", pan.map(|pan| pan.to_vec().into())),
            ("look", look.as_ref().map(|look| look.name().unwrap_or(OWN).into())),
            ("offset", offset.map(Value::from)),
            ("exposure", exposure.map(Value::from)),
            ("light", light.map(Value::from)),
            ("density", density.map(Value::from)),
        ]);
        format!("[[waypoint]]\n{lines}")
    };
    Vec::from_iter(timeline.waypoints.iter().map(table)).join("\n")
}
