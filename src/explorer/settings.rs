//! What the explorer remembers of its set-up, in `settings.toml`.

use super::keys::{Keymap, Panel};
use crate::discover;
use crate::error::{Result, WindowError};
use crate::export::print::Unit;
use crate::formats::{BitDepth, Dpi, PictureSettings, Samples};
use crate::library::Library;
use crate::render::{Choices, DeviceChoice, EngineChoice};
use crate::stored::{StoredFormat, read_text};
use crate::view::Size;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const FILE: &str = "settings.toml";
/// The second version gave videos a size of their own, lets the samples be automatic, and has a
/// second panel, the grid and the readout.
const FORMAT: StoredFormat = StoredFormat { name: "settings", version: 2 };
const MAX_RECENT_FILES: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: u32,
    /// This multiplies the system's own scale factor.
    pub interface_scale: f64,
    /// In doublings for a notch.
    pub wheel_speed: f64,
    /// In doublings a second.
    pub flight_speed: f64,
    /// The exponent of the zoom that Discover aims at.
    pub discover_depth: f64,
    /// The newest comes first.
    pub recent_files: Vec<PathBuf>,
    pub window: Option<WindowSettings>,
    pub panels: PanelSettings,
    pub rendering: RenderingSettings,
    pub export: ExportSettings,
    pub keys: Keymap,
}

/// The window's size, in the system's logical pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WindowSettings {
    pub width: u32,
    pub height: u32,
    #[serde(default)]
    pub maximised: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PanelSettings {
    /// The panel that was opened last, and the one beside it.
    pub open: Option<Panel>,
    pub also_open: Option<Panel>,
    /// Whether the controls are on the left, and so the lists on the right.
    pub on_left: bool,
    pub width: f64,
    pub bookmark_order: BookmarkOrder,
    /// Whether places are shown as a grid of large thumbnails.
    pub grid: bool,
    pub readout: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BookmarkOrder {
    Name,
    Depth,
    Date,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RenderingSettings {
    pub engine: EngineChoice,
    pub device: DeviceChoice,
    pub no_f64: bool,
    pub antialias: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExportSettings {
    pub width: u32,
    pub height: u32,
    pub samples: Samples,
    pub sixteen_bits: bool,
    pub verify: bool,
    pub dpi: Option<Dpi>,
    pub unit: Unit,
    /// The folder of the last export.
    pub folder: Option<PathBuf>,
    pub video_size: Size,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: FORMAT.version,
            interface_scale: 1.0,
            wheel_speed: 0.5,
            flight_speed: 2.0,
            discover_depth: 100.0,
            recent_files: Vec::new(),
            window: None,
            panels: PanelSettings::default(),
            rendering: RenderingSettings::default(),
            export: ExportSettings::default(),
            keys: Keymap::default(),
        }
    }
}

impl Default for PanelSettings {
    fn default() -> Self {
        Self {
            open: None,
            also_open: None,
            on_left: false,
            width: 360.0,
            bookmark_order: BookmarkOrder::Name,
            grid: false,
            readout: true,
        }
    }
}

impl Default for RenderingSettings {
    fn default() -> Self {
        Self::of(Choices::default(), true)
    }
}

impl Default for ExportSettings {
    fn default() -> Self {
        Self {
            width: 1920,
            height: 1080,
            samples: Samples::Auto,
            sixteen_bits: false,
            verify: false,
            dpi: None,
            unit: Unit::default(),
            folder: None,
            video_size: Size { width: 1920, height: 1080 },
        }
    }
}

impl Settings {
    pub const SCALES: RangeInclusive<f64> = 0.5..=3.0;
    pub const WHEEL_SPEEDS: RangeInclusive<f64> = 0.05..=4.0;
    pub const FLIGHT_SPEEDS: RangeInclusive<f64> = 0.1..=20.0;
    pub const PANEL_WIDTHS: RangeInclusive<f64> = 340.0..=800.0;

    pub fn path(library: &Library) -> PathBuf {
        library.path(FILE)
    }

    /// Gives the usual settings if there is no file.
    pub fn load(library: &Library) -> Result<Self> {
        let path = Self::path(library);
        read_text(&path)?.map_or_else(|| Ok(Self::default()), |text| Self::parse(&path, &text))
    }

    /// Refuses to replace a file that cannot be loaded, which the user may be about to mend.
    pub fn save(&self, library: &Library) -> Result<()> {
        Self::load(library)?;
        library.save(FILE, &toml::to_string(self).expect("every path is storable"), Self::parse)
    }

    pub fn add_recent_file(&mut self, path: &Path) {
        if let Some(path) = storable(path) {
            self.recent_files.retain(|other| *other != path);
            self.recent_files.insert(0, path);
            self.recent_files.truncate(MAX_RECENT_FILES);
        }
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let mut settings: Self = FORMAT.parse_toml(text).map_err(|cause| cause.at(path))?;
        if std::mem::replace(&mut settings.version, FORMAT.version) == 1 {
            settings.export.video_size = settings.export.size();
        }
        let in_file = |cause| WindowError::InSettings { path: path.into(), cause: Box::new(cause) };
        Ok(settings.checked().map_err(in_file)?)
    }

    fn checked(self) -> Result<Self> {
        for (key, value, range) in [
            ("interface_scale", self.interface_scale, Self::SCALES),
            ("wheel_speed", self.wheel_speed, Self::WHEEL_SPEEDS),
            ("flight_speed", self.flight_speed, Self::FLIGHT_SPEEDS),
            ("discover_depth", self.discover_depth, discover::DEPTHS),
            ("panels.width", self.panels.width, Self::PANEL_WIDTHS),
        ] {
            if !range.contains(&value) {
                return Err(WindowError::SettingOutOfRange { key, range }.into());
            }
        }
        for Size { width, height } in [self.export.size(), self.export.video_size] {
            Size::new(width, height)?;
        }
        Ok(self)
    }
}

impl RenderingSettings {
    pub fn of(Choices { engine, device, no_f64, .. }: Choices, antialias: bool) -> Self {
        Self { engine, device, no_f64, antialias }
    }

    pub fn choices(self) -> Choices {
        Choices {
            engine: self.engine,
            device: self.device,
            no_f64: self.no_f64,
            ..Choices::default()
        }
    }
}

impl ExportSettings {
    pub fn size(&self) -> Size {
        Size { width: self.width, height: self.height }
    }

    pub fn bit_depth(&self) -> BitDepth {
        if self.sixteen_bits { BitDepth::Sixteen } else { BitDepth::Eight }
    }

    /// Takes over the settings of a picture that has been opened.
    pub fn follow(&mut self, picture: Option<PictureSettings>) {
        if let Some(PictureSettings { width, height, samples, bit_depth, dpi }) = picture {
            let sixteen_bits = bit_depth == BitDepth::Sixteen;
            *self = Self { width, height, samples, sixteen_bits, dpi, ..self.clone() };
        }
    }

    pub fn set_size(&mut self, size: Size) {
        self.width = size.width;
        self.height = size.height;
    }

    pub fn remember_folder_of(&mut self, output: &Path) {
        self.folder = output.parent().and_then(storable);
    }
}

/// The absolute path, if TOML can spell it.
fn storable(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok().filter(|path| path.to_str().is_some())
}
