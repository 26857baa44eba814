//! Picks the centre, the scale and the limit from labelled numbers.

use super::scanner::AFTER_CENTRE;
use crate::error::{FormatError, Result};
use crate::formats::geometry::{ZOOM_PRECISION, view_of_bounds, zoom_of_height, zoom_of_radius};
use crate::formats::labels::{Meaning, Role, is_in, meaning_of};
use crate::formats::number::{parse_decimal, parse_iterations, parse_zoom, starts_as_number};
use crate::formats::syntax::fields::{Field, Fields, UNLABELLED, agreed};
use crate::formats::text::words;
use crate::numeric::Decimal;
use crate::view::{Centre, View};

/// The whole set fits in this radius, so a larger unlabelled number is a zoom.
const MAX_RADIUS: f64 = 4.0;
/// A larger width or height is a count of pixels.
const MAX_SPAN: f64 = 16.0;
/// People round the zoom and the radius, so two that differ by less than this factor agree.
const AGREEMENT: f64 = 1.05;

/// The fields whose labels have a clear meaning.
pub struct PasteParts<'a>(Vec<(&'a Field, Meaning)>);

/// A scale whose label does not say how it is meant, and what it was taken for.
pub type Guess<'a> = (&'a Field, Reading);

impl<'a> PasteParts<'a> {
    pub fn of(fields: impl Iterator<Item = &'a Field>) -> Self {
        let labelled = fields.filter_map(|field| Some((field, meaning_of(&field.key)?)));
        Self(labelled.filter(|(_, meaning)| meaning.is_clear).collect())
    }

    pub fn get(&self, role: Role) -> Result<Option<&'a Field>> {
        self.get_if(role, |_| true)
    }

    /// The usable field of this role. Numbers come before words, so that a reply's `Re: your post`
    /// is passed over, and exact labels come before others.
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
        agreed(candidates.filter(|part| Some(rank(part)) == best).map(|(field, _)| *field))
    }

    pub fn view(&self, fields: &'a Fields) -> Result<(View, Option<Guess<'a>>)> {
        let is_numeric = |field: &Field| starts_as_number(&field.value);
        let re = self.get(Role::Re)?;
        let im = self.get(Role::Im)?;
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
                return Err(FormatError::Missing("the imaginary part".into()).into());
            }
            _ => return Ok((self.bounds()?.ok_or(FormatError::NoLocation)?, None)),
        };
        if let Some(zoom) = self.stated_zoom()? {
            return Ok((View::upright(centre, zoom), None));
        }
        // Mu-Ency calls the limit Nmax, and gives the picture's whole size after its `@`.
        let is_mu_encys = fields.has("nmax") && fields.prose.contains('@');
        if let Some(size) = fields.find(AFTER_CENTRE).filter(|_| is_mu_encys) {
            return Ok((View::upright(centre, Reading::Height.of(size)?), None));
        }
        let missing = || FormatError::Missing("the zoom or radius".into());
        let (field, reading) = self.guess_scale(fields)?.ok_or_else(missing)?;
        Ok((View::upright(centre, reading.of(field)?), Some((field, reading))))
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

    /// The zoom, if it is given as a zoom or as a radius.
    fn stated_zoom(&self) -> Result<Option<Decimal>> {
        let read =
            |role, reading: Reading| self.get(role)?.map(|field| reading.of(field)).transpose();
        let zoom = read(Role::Zoom, Reading::Zoom)?;
        let of_radius = read(Role::Radius, Reading::Radius)?;
        if let (Some(zoom), Some(of_radius)) = (&zoom, &of_radius)
            && (zoom.to_float_exp().log2() - of_radius.to_float_exp().log2()).abs()
                > AGREEMENT.log2()
        {
            return Err(FormatError::ConflictingViews("the zoom", "the radius").into());
        }
        Ok(zoom.or(of_radius))
    }

    /// The least ambiguous of the other scales. Labels such as `z` and `zoom level` often count
    /// doublings, so no guess is made at them.
    fn guess_scale(&self, fields: &'a Fields) -> Result<Option<Guess<'a>>> {
        let at_most = |field: &Field, limit: f64| {
            parse_zoom(&field.value).is_ok_and(|number| number.to_float_exp() <= limit.into())
        };
        let by_size = |field: &'a Field, max_radius| {
            let is_radius = at_most(field, max_radius) && !field.value.ends_with(['x', '×']);
            (field, if is_radius { Reading::Radius } else { Reading::Zoom })
        };
        let is_named = |field: &Field, names: &str| {
            let words = words(&field.key);
            words.iter().any(|word| is_in(names, word)) && !words.iter().any(|word| word == "half")
        };
        let span = |names| {
            self.get_if(Role::Span, move |field| at_most(field, MAX_SPAN) && is_named(field, names))
        };
        let is_scale = |field: &Field| starts_as_number(&field.value) && is_named(field, "scale");
        Ok(if let Some(field) = self.get_if(Role::Scale, is_scale)? {
            Some(by_size(field, MAX_RADIUS))
        } else if let Some(field) = span("height")? {
            // The width then gives only the picture's shape.
            span("width")?;
            Some((field, Reading::Height))
        } else if let Some(field) = span("size width diameter span")? {
            Some((field, Reading::Height))
        } else if let Some(field) = fields.unread().find(|field| field.key == UNLABELLED) {
            // Under labelled coordinates, as in Mandel Machine's posts, a bare number is a zoom.
            Some(by_size(field, View::MIN_ZOOM))
        } else {
            self.get_if(Role::Depth, has_exponent)?.map(|field| (field, Reading::Zoom))
        })
    }

    /// The iteration limit, or `None` if it is automatic.
    pub fn limit(&self, warnings: &mut Vec<String>) -> Result<Option<u64>> {
        if let Some(field) = self.get(Role::Limit)? {
            let is_automatic = is_in("auto automatic null", &field.value.to_lowercase());
            return (!is_automatic).then(|| field.parse(parse_iterations)).transpose();
        }
        let is_count = |field: &Field| {
            !field.is_read() && !has_exponent(field) && parse_iterations(&field.value).is_ok()
        };
        let Some(depth) = self.get_if(Role::Depth, is_count)? else {
            return Ok(None);
        };
        warnings.push(format!("{} was taken for the iteration limit", depth.quoted()));
        depth.parse(parse_iterations).map(Some)
    }
}

/// What a scale is taken for.
#[derive(Clone, Copy)]
pub enum Reading {
    Zoom,
    Radius,
    Height,
}

impl Reading {
    pub fn description(self) -> &'static str {
        match self {
            Self::Zoom => "the zoom",
            Self::Radius => "the radius, which is half the picture's height",
            Self::Height => "the picture's whole height",
        }
    }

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
