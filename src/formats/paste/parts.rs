//! Picks the centre, the scale and the limit from labelled numbers.

use super::scanner::IN_PROSE;
use crate::error::{Error, Result};
use crate::formats::geometry::{
    ZOOM_PRECISION, upright, view_of_bounds, zoom_of_height, zoom_of_radius,
};
use crate::formats::labels::{Meaning, Role, is_in, meaning_of, role_of};
use crate::formats::location::Opened;
use crate::formats::number::{parse_decimal, parse_iterations, parse_zoom, starts_as_number};
use crate::formats::syntax::fields::{Field, Fields, UNLABELLED, agreed};
use crate::formats::text::{excerpt, short_list};
use crate::numeric::Decimal;
use crate::view::{Centre, View};

/// The whole set fits in this radius, so a larger unlabelled number is a zoom.
const LARGEST_RADIUS: f64 = 4.0;
/// A larger width or height is a count of pixels.
const LARGEST_SPAN: f64 = 16.0;

pub fn not_a_location() -> Error {
    Error::Input("no location was found in it: one needs Re, Im and a zoom or a radius".into())
}

/// The fields whose labels have a meaning.
pub struct Parts<'a>(Vec<(&'a Field, Meaning)>);

impl<'a> Parts<'a> {
    pub fn of(fields: impl Iterator<Item = &'a Field>) -> Self {
        Self(fields.filter_map(|field| Some((field, meaning_of(&field.key)?))).collect())
    }

    pub fn get(&self, role: Role) -> Result<Option<&'a Field>> {
        self.get_if(role, |_| true)
    }

    /// Numbers come before words, so that a reply's `Re: your post` is passed over, and exact
    /// labels before others.
    fn get_if(&self, role: Role, is_usable: impl Fn(&Field) -> bool) -> Result<Option<&'a Field>> {
        let rank = |(field, meaning): &(&Field, Meaning)| {
            (starts_as_number(&field.value), meaning.is_exact)
        };
        let candidates =
            self.0.iter().filter(|(field, meaning)| meaning.role == role && is_usable(field));
        let best = candidates
            .clone()
            .map(rank)
            .max()
            .filter(|&(is_number, is_exact)| is_number || is_exact);
        agreed(candidates.filter(|it| Some(rank(it)) == best).map(|(field, _)| *field))
    }

    pub fn view(&self, fields: &'a Fields, opened: &mut Opened) -> Result<View> {
        let is_numeric = |field: &Field| starts_as_number(&field.value);
        let (re, im) = (self.get(Role::Re)?, self.get(Role::Im)?);
        let centre = match (re, im) {
            (Some(re), Some(im)) => {
                let im = im.parse(|value| parse_decimal(value.trim_end_matches(['i', 'j'])))?;
                Centre { re: re.parse(parse_decimal)?, im }
            }
            (Some(re), None)
                if is_numeric(re)
                    && (re.key.len() > 1 || fields.has("zoom"))
                    && !fields.has(UNLABELLED) =>
            {
                return Err(missing("the imaginary part", fields));
            }
            _ => return self.bounds()?.ok_or_else(not_a_location),
        };
        let zoom =
            self.zoom(fields, opened)?.ok_or_else(|| missing("the zoom or radius", fields))?;
        Ok(upright(centre, zoom))
    }

    fn bounds(&self) -> Result<Option<View>> {
        let edge = |role| self.get(role)?.map(|field| field.parse(parse_decimal)).transpose();
        match [edge(Role::Left)?, edge(Role::Right)?, edge(Role::Bottom)?, edge(Role::Top)?] {
            [Some(left), Some(right), Some(bottom), Some(top)] => {
                view_of_bounds(&[left, right, bottom, top]).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// From the least ambiguous of the scales that are given.
    fn zoom(&self, fields: &'a Fields, opened: &mut Opened) -> Result<Option<Decimal>> {
        if let Some(field) = self.get(Role::Zoom)? {
            return Reading::Zoom.of(field).map(Some);
        } else if let Some(field) = self.get(Role::Radius)? {
            return Reading::Radius.of(field).map(Some);
        }
        let Some((field, reading)) = self.ambiguous_scale(fields)? else {
            return Ok(None);
        };
        let meaning = match reading {
            Reading::Zoom => "the zoom",
            Reading::Radius => "the radius, which is half the picture's height",
            Reading::Height => "the picture's whole height",
        };
        opened.warn_of_scale(format_args!("{} was taken for {meaning}", excerpt(&field.value)));
        reading.of(field).map(Some)
    }

    fn ambiguous_scale(&self, fields: &'a Fields) -> Result<Option<(&'a Field, Reading)>> {
        let at_most = |field: &Field, limit: f64| {
            parse_zoom(&field.value).is_ok_and(|it| it.to_wide() <= limit.into())
        };
        let by_size = |field: &'a Field, largest_radius| {
            let is_radius = at_most(field, largest_radius) && !field.value.ends_with(['x', '×']);
            (field, if is_radius { Reading::Radius } else { Reading::Zoom })
        };
        let is_span = |field: &Field| at_most(field, LARGEST_SPAN);
        let is_height =
            |field: &Field| is_span(field) && field.key.to_lowercase().ends_with("height");
        Ok(if let Some(field) = self.get_if(Role::Scale, |it| starts_as_number(&it.value))? {
            Some(by_size(field, LARGEST_RADIUS))
        } else if let Some(field) = self.get_if(Role::Span, is_height)? {
            Some((field, Reading::Height))
        } else if let Some(field) = self.get_if(Role::Span, is_span)? {
            Some((field, Reading::Height))
        } else if let Some(field) = fields.unread().find(|field| field.key == UNLABELLED) {
            // Under labelled coordinates, as in Mandel Machine's posts, a bare number is a zoom.
            Some(by_size(field, View::MIN_ZOOM))
        } else {
            self.get_if(Role::Depth, has_exponent)?.map(|field| (field, Reading::Zoom))
        })
    }

    pub fn limit(&self, warnings: &mut Vec<String>) -> Result<Option<u64>> {
        if let Some(field) = self.get(Role::Limit)? {
            let is_automatic = is_in("auto automatic null", &field.value.to_lowercase());
            return (!is_automatic).then(|| field.parse(parse_iterations)).transpose();
        }
        let is_count =
            |it: &Field| !it.is_read() && !has_exponent(it) && parse_iterations(&it.value).is_ok();
        let depth = self.get_if(Role::Depth, is_count)?;
        warnings
            .extend(depth.map(|it| format!("{} was taken for the iteration limit", it.quoted())));
        depth.map(|field| field.parse(parse_iterations)).transpose()
    }

    /// A label such as "minibrot radius" was used for want of a better one, and may mean otherwise.
    pub fn loose_labels(&self) -> Option<String> {
        let is_loose = |(field, meaning): &&(&Field, Meaning)| {
            let is_checked = matches!(meaning.role, Role::Radius | Role::Limit | Role::Rotation);
            field.is_read() && !meaning.is_exact && is_checked
        };
        let list = short_list(self.0.iter().filter(is_loose).map(|(field, _)| field.quoted()));
        (!list.is_empty()).then(|| format!("read by the last words of the label: {list}"))
    }
}

/// What a scale is taken for.
#[derive(Clone, Copy)]
enum Reading {
    Zoom,
    Radius,
    Height,
}

impl Reading {
    /// The zoom that the field then gives.
    fn of(self, field: &Field) -> Result<Decimal> {
        field.parse(|value| match (self, parse_zoom(value)?) {
            (Self::Zoom, zoom) => Ok(zoom),
            (Self::Radius, radius) => zoom_of_radius(&radius),
            (Self::Height, height) => zoom_of_height(height.to_float(ZOOM_PRECISION)),
        })
    }
}

fn has_exponent(field: &Field) -> bool {
    field.value.contains(['e', 'E', '^'])
}

fn missing(what: &str, fields: &Fields) -> Error {
    let unknown =
        fields.unread().filter(|field| field.key != IN_PROSE && starts_as_number(&field.value));
    let unknown = short_list(
        unknown.filter(|it| role_of(&it.key) != Some(Role::Limit)).map(Field::quoted).take(4),
    );
    let others = if unknown.is_empty() { unknown } else { format!("; not understood: {unknown}") };
    Error::Input(format!("{what} is missing{others}"))
}
