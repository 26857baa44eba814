//! A place in the set.

use super::error::Error;
use crate::colour::Colouring;
use crate::formats;
use crate::numeric::Decimal;
use crate::view::{Centre, View};
use std::path::Path;

/// A place in the Mandelbrot set or a Julia set, with its iteration limit and its colouring.
#[derive(Clone, Debug)]
pub struct Location {
    pub(crate) contents: formats::Location,
    warnings: Vec<String>,
}

impl Location {
    /// From decimal numbers of any length. At a zoom of 1 the picture is 4 high.
    pub fn new(re: &str, im: &str, zoom: &str) -> Result<Self, Error> {
        Ok(Self::of(View::new(re, im, zoom)?.into()))
    }

    /// Reads a location file in any format that `hadal` opens, or a picture that carries one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let opened = formats::read_location(path.as_ref(), None)?;
        Ok(Self { contents: opened.location, warnings: opened.warnings })
    }

    pub(crate) fn of(contents: formats::Location) -> Self {
        Self { contents, warnings: Vec::new() }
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

    /// Replaces the rotation, which turns each pixel's offset from the centre anticlockwise.
    pub fn with_rotation(mut self, degrees: f64) -> Result<Self, Error> {
        self.contents.view = View { rotation: degrees, ..self.contents.view }.checked()?;
        Ok(self)
    }

    /// Shows the Julia set of this c, in which the centre and the zoom place z₀.
    pub fn with_julia(mut self, re: &str, im: &str) -> Result<Self, Error> {
        let part = |text: &str| text.parse::<Decimal>();
        let julia = Some(Centre { re: part(re)?, im: part(im)? });
        self.contents.view = View { julia, ..self.contents.view }.checked()?;
        Ok(self)
    }

    /// Replaces the colouring with a built-in look, such as `"gilt"`. The error lists their names.
    pub fn with_look(mut self, name: &str) -> Result<Self, Error> {
        let present = self.contents.colouring.take().unwrap_or_default();
        self.contents.colouring = Some(present.with_look(Colouring::look(name)?));
        Ok(self)
    }

    /// The real part of the centre, with every digit.
    pub fn re(&self) -> &str {
        self.contents.view.centre.re.as_str()
    }

    /// The imaginary part of the centre, with every digit.
    pub fn im(&self) -> &str {
        self.contents.view.centre.im.as_str()
    }

    /// The zoom, whose exponent may be beyond any float's.
    pub fn zoom(&self) -> &str {
        self.contents.view.zoom.as_str()
    }

    /// The two parts of a Julia set's c, with every digit. `None` is the Mandelbrot set.
    pub fn julia(&self) -> Option<(&str, &str)> {
        self.contents.view.julia.as_ref().map(|c| (c.re.as_str(), c.im.as_str()))
    }

    /// The text of a location file, which [`Self::open`] and `hadal` read.
    pub fn to_toml(&self) -> String {
        self.contents.to_toml()
    }
}
