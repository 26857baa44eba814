//! A program's format as data: which keys give the view, and by what rule. One reader follows it.

use crate::colour::Colouring;
use crate::error::{Error, FormatError, Result};
use crate::formats::formula::{describe, other_formula};
use crate::formats::geometry::{ZOOM_PRECISION, derived_zoom};
use crate::formats::location::{Opened, dropped};
use crate::formats::number::{parse_decimal, parse_finite, parse_iterations};
use crate::formats::review::{Certainty, review};
use crate::formats::syntax::fields::{Field, Fields};
use crate::formats::text::excerpt;
use crate::numeric::Decimal;
use crate::view::{Centre, View};
use rug::Float;

/// The values of a switch that is off.
pub const OFF: &str = "0|false|no|off|#f";
/// The key of a picture's width over its height, for a text that was inside one.
pub const PICTURE_ASPECT: &str = "the picture's aspect";

/// A format whose files are one list of fields. Descriptions start from [`Self::PLAIN`].
///
/// Wherever a key or a value has several spellings, `|` stands between them.
pub struct Program {
    pub name: &'static str,
    /// Finds the fields of a text that bears this program's signature. Formats that have none are
    /// recognised by their keys.
    pub parse: fn(&str) -> Option<Fields>,
    pub certainty: fn(&Fields) -> Certainty,
    /// What must hold for the formula to be z² + c.
    pub formula: &'static [Neutral],
    /// What must hold for it to be the Mandelbrot set, and else the two parts of the Julia set's c.
    pub julia: Option<(Neutral, Key, Key)>,
    /// What must hold for nothing to be left out.
    pub left_out: &'static [Neutral],
    /// Keys that look as if they bore on the view, and do not.
    pub ignored: &'static [&'static str],
    pub re: Key,
    pub im: Key,
    /// The first of these that is given decides the zoom.
    pub scales: &'static [(Key, Scale, Side)],
    /// The picture's width over its height.
    pub aspect: Key,
    pub limit: Key,
    /// With the degrees, in Hadal's sense, that one of its units stands for.
    pub rotation: (Key, f64),
    pub is_axis_down: bool,
    /// For what the keys above cannot say. It may build on [`Self::by_keys`].
    pub view: fn(&Self, &Fields) -> Result<Opened>,
    /// Gets the list that its warnings go to.
    pub colours: fn(&Fields, &mut Vec<String>) -> Result<Option<Colouring>>,
    pub is_palette: fn(&Fields) -> bool,
}

/// A key, the values at which it changes nothing, and what any other value makes of the picture.
/// There `{}` stands for the value. A key that is absent changes nothing.
pub type Neutral = (&'static str, &'static str, &'static str);

/// Where a number is found.
#[derive(Clone, Copy)]
pub struct Key {
    names: &'static str,
    /// Its index in a value that lists several, and their number.
    item: Option<(usize, usize)>,
    default: Option<&'static str>,
}

/// How a number x gives a length in the plane.
#[derive(Clone, Copy)]
pub enum Scale {
    /// It is this factor times x.
    Length(f64),
    /// It is this length over x.
    Zoom(f64),
    /// It is this length over 2ˣ.
    Doublings(f64),
}

/// What that length measures.
#[derive(Clone, Copy)]
pub enum Side {
    Height,
    Width,
    Longer,
    /// The picture is at least so high, and at least as wide as this other key says.
    HeightOrWidth(Key),
    /// One pixel, in a window that is assumed to have so many rows.
    Pixel(u32),
}

/// A zoom, and why it is a guess if it is one.
pub type Zoom = (Decimal, Option<String>);

pub const fn key(names: &'static str) -> Key {
    Key { names, item: None, default: None }
}

impl Key {
    const NONE: Self = key("");

    pub const fn item(self, index: usize, count: usize) -> Self {
        Self { item: Some((index, count)), ..self }
    }

    /// With the value that the program takes if the key is absent.
    pub const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    fn field(self, fields: &Fields) -> Result<Option<&Field>> {
        fields.get_any(&Vec::from_iter(self.names.split_terminator('|')))
    }

    fn is_in(self, fields: &Fields) -> bool {
        self.names.split('|').any(|name| fields.has(name))
    }

    fn name(self) -> &'static str {
        self.names.split('|').next().unwrap_or_default()
    }

    pub fn get<T>(self, fields: &Fields, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        let Some(field) = self.field(fields)? else {
            return self.default.map(parse).transpose();
        };
        let Some((index, count)) = self.item else {
            return field.parse(parse).map(Some);
        };
        let items = field.value.split([',', ' ']).filter(|item| !item.is_empty());
        match Vec::from_iter(items.take(count + 1)) {
            items if items.len() == count => field.parse(|_| parse(items[index])).map(Some),
            _ => Err(field.error(FormatError::NeedsNumbers(count))),
        }
    }

    pub fn decimal(self, fields: &Fields) -> Result<Decimal> {
        match self.default {
            Some(default) => fields.decimal_or(self.names, default),
            None => self.get(fields, parse_decimal)?.ok_or_else(|| self.missing()),
        }
    }

    fn missing(self) -> Error {
        FormatError::Missing(self.name().into()).into()
    }
}

impl Program {
    pub const PLAIN: Self = Self {
        name: "",
        parse: |_| None,
        certainty: |_| Certainty::Strong,
        formula: &[],
        julia: None,
        left_out: &[],
        ignored: &[],
        re: Key::NONE,
        im: Key::NONE,
        scales: &[],
        aspect: Key::NONE,
        limit: Key::NONE,
        rotation: (Key::NONE, 1.0),
        is_axis_down: false,
        view: Self::by_keys,
        colours: |_, _| Ok(None),
        is_palette: |_| false,
    };

    /// Reads a location, and accounts for every field that it does not use.
    pub fn read(&self, fields: &Fields) -> Result<Opened> {
        if let Some(formula) = self.formula.iter().find_map(|neutral| effect_of(neutral, fields)) {
            return Err(other_formula(&formula));
        }
        fields.skip(self.ignored);
        let julia = self.julia_c(fields)?;
        let mut opened = Opened { format: self.name, ..(self.view)(self, fields)? };
        opened.location.view.julia = julia;
        let left_out = self.left_out.iter().filter_map(|neutral| effect_of(neutral, fields));
        let mut left_out = Vec::from_iter(left_out);
        left_out.dedup();
        opened.warnings.extend(dropped(&Vec::from_iter(left_out.iter().map(|it| (true, &**it)))));
        opened.location.colouring = (self.colours)(fields, &mut opened.warnings)?;
        review(fields, (self.certainty)(fields), &mut opened)?;
        Ok(opened)
    }

    fn julia_c(&self, fields: &Fields) -> Result<Option<Centre>> {
        match self.julia.filter(|(switch, ..)| effect_of(switch, fields).is_some()) {
            None => Ok(None),
            Some((_, re, im)) if re.is_in(fields) && im.is_in(fields) => {
                Ok(Some(Centre { re: re.decimal(fields)?, im: im.decimal(fields)? }))
            }
            Some(_) => Err(FormatError::JuliaWithoutC.into()),
        }
    }

    /// The view and the limit, as the description gives them.
    pub fn by_keys(&self, fields: &Fields) -> Result<Opened> {
        // A default must not stand in for a key that is only misspelt.
        let has_defaults = self.re.default.is_some();
        let names = if has_defaults { self.view_keys() } else { Vec::new() };
        fields.check_spelling(&names)?;
        let mut opened = self.at(self.centre(fields)?, self.zoom(fields)?, fields)?;
        let needed = names.into_iter().filter(|name| *name != self.rotation.0.names);
        opened.warnings.extend(fields.defaults_used(&Vec::from_iter(needed)));
        Ok(opened)
    }

    /// The keys of the centre, the scale, the limit and any rotation, in that order.
    pub fn view_keys(&self) -> Vec<&'static str> {
        let scales = self.scales.iter().map(|(key, ..)| *key);
        let keys =
            [self.re, self.im].into_iter().chain(scales).chain([self.limit, self.rotation.0]);
        keys.map(Key::name).filter(|name| !name.is_empty()).collect()
    }

    pub fn centre(&self, fields: &Fields) -> Result<Centre> {
        fields.check_all_labelled()?;
        Ok(Centre { re: self.re.decimal(fields)?, im: self.im.decimal(fields)? })
    }

    /// The location with this centre and zoom, and the rest as the description gives it.
    pub fn at(&self, centre: Centre, (zoom, guess): Zoom, fields: &Fields) -> Result<Opened> {
        let (rotation, degrees) = self.rotation;
        let rotation = degrees * rotation.get(fields, parse_finite)?.unwrap_or(0.0);
        let view = View { rotation, flip: self.is_axis_down, ..View::upright(centre, zoom) };
        let mut opened = Opened::new(self.name, view, self.limit.get(fields, parse_iterations)?);
        guess.into_iter().for_each(|guess| opened.warn_of_scale(guess));
        Ok(opened)
    }

    /// `None` if neither the text nor a picture around it gives one.
    pub fn aspect(&self, fields: &Fields) -> Result<Option<Float>> {
        const MAX: f64 = 1e6;
        let is_the_pictures = !self.aspect.is_in(fields) && fields.has(PICTURE_ASPECT);
        let source = if is_the_pictures { key(PICTURE_ASPECT) } else { self.aspect };
        source.get(fields, |text| {
            // It is a number, or a width and a height.
            let (width, height) = text.split_once([':', ',']).unwrap_or((text, "1"));
            let [width, height] = [width, height].map(parse_decimal);
            let aspect = width?.to_float(ZOOM_PRECISION) / height?.to_float(ZOOM_PRECISION);
            let is_in_range = (MAX.recip()..=MAX).contains(&aspect.to_f64());
            let out_of_range = FormatError::OutOfRange { min: MAX.recip(), max: MAX };
            is_in_range.then_some(aspect).ok_or_else(|| out_of_range.into())
        })
    }

    pub fn zoom(&self, fields: &Fields) -> Result<Zoom> {
        // Browser windows are often a little wider than 16:9, and their spans are in proportion.
        const MAX_WINDOW_ASPECT: f64 = 2.5;
        let given = self.scales.iter().find(|(key, ..)| key.is_in(fields));
        let &(key, scale, side) = given.unwrap_or(&self.scales[0]);
        let number = key.decimal(fields)?;
        if let (Scale::Zoom(4.0), Side::Height) = (scale, side) {
            return Ok((number, None));
        }
        let number = number.to_float(ZOOM_PRECISION);
        let length: Float = match scale {
            Scale::Length(factor) => number * factor,
            Scale::Zoom(length) => length / number,
            Scale::Doublings(length) => length / number.exp2(),
        };
        let fitted = |width: Float| (width * 9 / 16, Some(assumed_shape()));
        let (height, guess) = match side {
            Side::Height => (length, None),
            Side::Width => match self.aspect(fields)? {
                Some(aspect) => (length / aspect, None),
                None => fitted(length),
            },
            Side::Longer => {
                let aspect = self.aspect(fields)?.ok_or_else(|| self.aspect.missing())?;
                (if aspect > 1 { length / aspect } else { length }, None)
            }
            Side::HeightOrWidth(width) => match width.decimal(fields)?.to_float(ZOOM_PRECISION) {
                width if width > length.clone() * MAX_WINDOW_ASPECT => fitted(width),
                _ => (length, None),
            },
            Side::Pixel(rows) => (length * rows, Some(assumed_rows(rows))),
        };
        let zoom = derived_zoom(&(4 / height));
        let in_field = key.field(fields)?;
        Ok((zoom.map_err(|error| in_field.iter().fold(error, |it, at| at.error(it)))?, guess))
    }
}

pub fn assumed_shape() -> String {
    "the window's shape is not given, and was taken to be 16:9".into()
}

pub fn assumed_rows(rows: u32) -> String {
    format!("only a pixel's size is given, and the window's height is a guess, {rows} pixels")
}

/// What the fields of this key do, if any is not neutral. An animation may have several.
fn effect_of(&(names, values, effect): &Neutral, fields: &Fields) -> Option<String> {
    let is_neutral = |field: &Field| {
        let value = field.mark_read().value.trim();
        values.split('|').any(|neutral| {
            let is_same = |item: &str| parse_finite(item).ok() == neutral.parse().ok();
            let is_number = neutral.parse::<f64>().is_ok() && !value.is_empty();
            let words = Vec::from_iter(value.split_whitespace());
            words.join(" ").eq_ignore_ascii_case(neutral)
                || is_number && words.into_iter().all(is_same)
        })
    };
    let mut named = fields.list.iter().filter(|field| names.split('|').any(|name| field.is(name)));
    let value = named.find(|field| !is_neutral(field))?.value.trim().trim_start_matches('\'');
    Some(match effect {
        "{}" => describe(value),
        _ => effect.replace("{}", excerpt(value).trim_matches('"')),
    })
}
