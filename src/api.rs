//! What the library offers to other programs. It stays supported, so it is small.

use crate::control::Control;
use crate::files::write_atomically;
use crate::render::{Choices, Hardware};
use crate::view::{Size, View};
use crate::{error, export, formats};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Error>;

/// An image is held whole in memory; `hadal render` streams larger ones.
const MAX_PIXELS: u64 = 1 << 27;

/// A place in the Mandelbrot set, with its iteration limit and its colouring.
#[derive(Clone, Debug)]
pub struct Location {
    contents: formats::Location,
    warnings: Vec<String>,
}

/// A picture in 8-bit sRGB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    size: Size,
    rgb: Vec<u8>,
}

/// Why something could not be done. The text is one line, written for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request or a file is at fault, and nothing was started.
    #[error("{0}")]
    Input(String),
    /// The file system refused.
    #[error("cannot {action} {}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// A verb, such as "write".
        action: &'static str,
        /// The file or folder concerned.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// The graphics adapter is missing, lost, out of memory or wrong.
    #[error("{0}")]
    Gpu(String),
    /// The work was stopped on request.
    #[error("stopped before the work was finished")]
    Cancelled,
    /// Any other failure.
    #[error("{0}")]
    Failed(String),
}

#[doc(hidden)]
impl From<error::Error> for Error {
    fn from(error: error::Error) -> Self {
        match error {
            error::Error::Io { action, path, source } => Self::Io { action, path, source },
            error::Error::Gpu(_) => Self::Gpu(error.to_string()),
            error::Error::Cancelled => Self::Cancelled,
            _ if error.is_bad_input() => Self::Input(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl Location {
    /// From decimal numbers of any length. At a zoom of 1 the picture is 4 high.
    pub fn new(re: &str, im: &str, zoom: &str) -> Result<Self> {
        Ok(Self { contents: View::new(re, im, zoom)?.into(), warnings: Vec::new() })
    }

    /// Reads a location file in any format that `hadal` opens, or a picture that carries one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let opened = formats::read_location(path.as_ref(), None)?;
        Ok(Self { contents: opened.location, warnings: opened.warnings })
    }

    /// What was dropped from the file or is doubtful in it, one line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Replaces the iteration limit, which is otherwise the file's or automatic.
    #[must_use]
    pub fn with_iterations(mut self, limit: u64) -> Self {
        self.contents.iterations = Some(limit);
        self
    }

    /// Renders up to 2²⁷ pixels, one sample each, with the fastest accurate engine and device.
    pub fn render(&self, width: u32, height: u32) -> Result<Image> {
        let size = Size::new(width, height)?;
        if size.pixels() > MAX_PIXELS {
            return Err(Error::Input(format!("an image may have at most {MAX_PIXELS} pixels")));
        }
        let (hardware, control) = (Hardware::default(), Control::default());
        let rgb =
            export::render_image(&self.contents, size, Choices::default(), &hardware, &control)?;
        Ok(Image { size, rgb })
    }
}

impl Image {
    /// In pixels.
    pub fn width(&self) -> u32 {
        self.size.width
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.size.height
    }

    /// Red, green and blue for each pixel, row by row from the top.
    pub fn rgb(&self) -> &[u8] {
        &self.rgb
    }

    /// Writes a PNG. A file of that name is replaced, but only by a complete one.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut png = Vec::new();
        PngEncoder::new(&mut png)
            .write_image(&self.rgb, self.width(), self.height(), image::ExtendedColorType::Rgb8)
            .map_err(|error| Error::Failed(error.to_string()))?;
        Ok(write_atomically(path.as_ref(), &png, true)?)
    }
}
