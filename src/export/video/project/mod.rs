//! The files that direct a video: a project, which holds all of it, and a timeline, which holds only
//! its waypoints.
//!
//! A project is a location's own file, followed by the tables `[video]`, `[[waypoint]]` and
//! `[[look]]`.

mod entry;
mod settings;
mod waypoints;

pub use settings::{parse_fps, parse_shutter};

use super::direction::{Look, Timeline};
use super::encoding::{Audio, Container};
use super::request::Video;
use crate::colour::Colouring;
use crate::error::{FormatError, Result, TimelineError, VideoError};
use crate::formats::{Location, MAX_TEXT_BYTES, ProjectText, decode_text, parse_own_location};
use crate::view::{Size, View};
use entry::{Entry, Fault};
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};
use std::io::Read;
use std::path::{Path, PathBuf};

/// Gives the look of a name.
pub type FindLook<'a> = &'a dyn Fn(&str) -> Result<Colouring>;

/// All that makes a video what it is, on any machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    /// It has no audio, and its output is only a name with the container's ending.
    pub video: Video,
    /// The sound's file. Reading a project does not open it.
    pub audio: Option<PathBuf>,
}

/// A look that a project holds, so that it needs nothing from the user's folder.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredLook {
    name: String,
    colouring: Colouring,
}

impl Project {
    const USUAL_SIZE: Size = Size { width: 1920, height: 1080 };

    /// The usual dive to `location`.
    pub fn new(location: Location) -> Self {
        let location = Location { picture: None, ..location };
        let output = Path::new("video").with_extension(Container::EXTENSIONS[0]);
        Self { video: Video::new(location, Self::USUAL_SIZE, output), audio: None }
    }

    /// Gives `None` if there is no project at `path`, though there may be a location.
    pub fn read(path: &Path, find_look: FindLook<'_>) -> Result<Option<Self>> {
        // A pipe could not be read a second time, as a location.
        let text = path.is_file().then(|| read_text(path).ok()).flatten();
        let Some(text) = text.as_deref().and_then(ProjectText::split) else {
            return Ok(None);
        };
        let opened = parse_own_location(&text.location).map_err(FormatError::in_file(path))?;
        let folder = path.parent().unwrap_or(path);
        let project = Self::parse(&text.video, opened.location, folder, find_look);
        project.map(Some).map_err(|fault| fault.in_file(path, &text.video))
    }

    fn parse(
        text: &str,
        location: Location,
        folder: &Path,
        find_look: FindLook<'_>,
    ) -> Result<Self, Fault> {
        let document = entry::parse(text)?;
        let sections = Entry::all_in(text, document.get_ref());
        let named = |names: &'static [&str]| {
            sections.iter().filter(move |section| names.contains(&section.key.as_str()))
        };
        let settings = named(&["video"]).next().map_or(Ok(Vec::new()), Entry::entries)?;
        let mut project = Self::new(location);
        settings::read(&settings, &mut project, folder)?;

        let is_known =
            |key: &str| ["video", "look"].contains(&key) || waypoints::SECTIONS.contains(&key);
        if let Some(stray) = sections.iter().find(|section| !is_known(&section.key)) {
            return Err(stray.fault(TimelineError::UnknownSection(stray.key.clone())));
        }

        let mut stored = Vec::new();
        for section in named(&["look"]) {
            stored.extend(stored_looks(section)?);
        }
        // A name that the project does not define meant the built-in look when it was saved.
        let find_look = |name: &str| match stored.iter().find(|look| look.name == name) {
            Some(look) => Ok(look.colouring.clone()),
            None => Colouring::look(name).or_else(|_| find_look(name)),
        };
        let Video { location, direction, .. } = &mut project.video;
        for section in named(waypoints::SECTIONS) {
            waypoints::read(section, &location.view, &find_look, &mut direction.timeline)?;
        }
        settings::check(&settings, &project)?;
        Ok(project)
    }

    /// The text for a file at `path`.
    pub fn to_toml(&self, path: &Path) -> String {
        #[derive(Serialize)]
        struct StoredLooks {
            #[serde(skip_serializing_if = "Vec::is_empty")]
            look: Vec<StoredLook>,
        }
        let timeline = &self.video.direction.timeline;
        let stored = |look: &Look| match look {
            Look::Named { name, colouring }
                if Colouring::look(name).ok().as_ref() != Some(colouring) =>
            {
                Some(StoredLook { name: name.clone(), colouring: Colouring::clone(colouring) })
            }
            _ => None,
        };
        let looks = StoredLooks { look: timeline.looks().into_iter().filter_map(stored).collect() };
        let sections = [
            self.video.location.to_toml(),
            settings::write(self, path.parent().unwrap_or(path)),
            waypoints::write(timeline),
            toml::to_string(&looks).expect("every part of a colouring has a TOML form"),
        ];
        Vec::from_iter(sections.into_iter().filter(|text| !text.is_empty())).join("\n")
    }

    /// The request for its video, with the `audio` that its sound's file was opened as.
    pub fn request(&self, audio: Option<Audio>) -> Video {
        Video { audio, ..self.video.clone() }
    }

    /// Where the project in the file at `path` is rendered to, unless it is told otherwise.
    pub fn output_beside(&self, path: &Path) -> PathBuf {
        path.with_extension(self.video.output.extension().unwrap_or_default())
    }
}

impl Timeline {
    /// Whether the file at `path` is meant as one, though it may have faults.
    pub fn is_in(path: &Path) -> bool {
        let text = path.is_file().then(|| read_text(path).ok()).flatten();
        text.is_some_and(|text| text.to_lowercase().contains("[[waypoint"))
    }

    /// Reads the timeline for a video of `location`.
    pub fn read(path: &Path, location: &View, find_look: FindLook<'_>) -> Result<Self> {
        let text = read_text(path)?;
        waypoints::parse_timeline(&text, location, find_look)
            .map_err(|fault| fault.in_file(path, &text))
    }
}

fn stored_looks(section: &Entry<'_>) -> Result<Vec<StoredLook>, Fault> {
    let looks = Vec::<StoredLook>::deserialize(section.value.clone().into_deserializer());
    let looks = looks.map_err(|error| Fault {
        at: error.span().map_or(section.at, |span| span.start),
        cause: TimelineError::Syntax(error.message().into()),
    })?;
    let checked = |StoredLook { name, colouring }| {
        let colouring = colouring.checked().map_err(|cause| section.bad(cause))?.unlocked();
        Ok(StoredLook { name, colouring })
    };
    looks.into_iter().map(checked).collect()
}

fn read_text(path: &Path) -> Result<String> {
    let unreadable =
        |reason: String| VideoError::UnreadableTimeline { path: path.to_owned(), reason };
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(error.to_string()))?;
    Ok(decode_text(&bytes).map_err(|error| unreadable(error.to_string()))?)
}
