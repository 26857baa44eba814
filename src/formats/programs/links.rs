//! The links of web viewers. They are only parsed, never fetched.

use super::xaos;
use crate::error::{FormatError, Result};
use crate::formats::formula::other_formula;
use crate::formats::geometry::{
    ASSUMED_ASPECT, ZOOM_PRECISION, derived_zoom, zoom_of_pixel, zoom_of_spans,
};
use crate::formats::labels::role_of;
use crate::formats::location::Opened;
use crate::formats::number::{parse_decimal, parse_finite, starts_as_number};
use crate::formats::paste::reader::Paste;
use crate::formats::review::{Certainty, review};
use crate::formats::syntax::fields::{Field, Fields};
use crate::formats::syntax::json;
use crate::formats::text::{LineIndex, excerpt, short_list};
use crate::numeric::Decimal;
use crate::view::{Centre, View};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use rug::{Float, Integer};
use std::ops::Range;

type Reader = fn(&Fields) -> Result<Opened>;

const XAOS: &str = "xaos.app";
const CSL: &str = "csl.name";
const BERTBARON: &str = "bertbaron.github.io";
const SITE: &str = "mandelbrot.site";
const VIEWERS: [(&str, Reader); 4] =
    [(XAOS, read_xaos), (CSL, read_csl), (BERTBARON, read_bertbaron), (SITE, read_site)];
const OTHER_VIEWER: &str = "an unknown viewer";

pub struct Link {
    /// The viewer's host name.
    pub viewer: &'static str,
    /// Where it stands in the text.
    pub span: Range<usize>,
    parameters: Fields,
}

/// The links in the text that lead to a known viewer, or that have a centre among their parameters.
pub fn find(text: &str) -> Vec<Link> {
    const MAX_LINKS: usize = 16;
    let mut links = Vec::new();
    let mut start = 0;
    let lines = LineIndex::of(text);
    let is_edge = |c: char| c.is_whitespace() || "<>\"()[]".contains(c);
    while start < text.len() && links.len() < MAX_LINKS {
        let rest = &text[start..];
        let word = rest.split(is_edge).next().unwrap_or_default();
        let address = word.split_once("://").map_or(word, |(_, address)| address);
        let host = address.split(['/', '?', '#']).next().unwrap_or_default().to_lowercase();
        let known = VIEWERS
            .iter()
            .map(|(viewer, _)| *viewer)
            .find(|viewer| *viewer == host.trim_start_matches("www."));
        // XaoS leaves its brackets and spaces as they are.
        let is_xaos = known == Some(XAOS);
        let link = if is_xaos {
            rest.lines().next().unwrap_or_default()
        } else {
            word.trim_end_matches(['.', ',', '!'])
        };
        let is_address = known.is_some() || word.contains("://") || is_host_name(&host);
        if let Some((page, query)) = link.split_once(['?', '#']).filter(|_| is_address) {
            let line = lines.line_at(start);
            let mut parameters =
                if is_xaos { xaos_commands(query) } else { parameters(query, line) };
            // The page's name may be the only thing that names the formula.
            parameters.add_comment(&page.replace(['/', '.'], "\n"));
            let is_coordinate =
                |field: &Field| role_of(&field.key).is_some() && field.value.contains('.');
            if known.is_some() || parameters.list.iter().any(is_coordinate) {
                let span = start..start + link.len();
                links.push(Link { viewer: known.unwrap_or(OTHER_VIEWER), span, parameters });
            }
        }
        start = text.ceil_char_boundary((start + link.len().max(word.len()) + 1).min(text.len()));
    }
    links
}

fn is_host_name(word: &str) -> bool {
    let is_domain = |domain: &str| !domain.is_empty() && domain.chars().all(char::is_alphabetic);
    !word.contains(['=', ':']) && word.rsplit_once('.').is_some_and(|(_, domain)| is_domain(domain))
}

fn parameters(query: &str, line: usize) -> Fields {
    // Viewers write the plus of an exponent as it is, though a form would mean a space by it.
    let query = query.replace('+', "%2b").replace(['#', '?', ';'], "&");
    let pairs = form_urlencoded::parse(query.as_bytes());
    Vec::from_iter(pairs.map(|(key, value)| Field::new(&key, &value, line))).into()
}

fn xaos_commands(query: &str) -> Fields {
    xaos::parse(&percent_encoding::percent_decode_str(query).decode_utf8_lossy())
}

impl Link {
    pub fn read(&self) -> Result<Opened> {
        let Some((_, read)) = VIEWERS.iter().find(|(viewer, _)| *viewer == self.viewer) else {
            let mut opened = Paste::of_fields(self.parameters.clone())?.read(false)?;
            opened.warn_of_scale(
                "the link is of an unknown viewer, whose scale and axis may differ from Hadal's",
            );
            return Ok(opened);
        };
        let mut opened = read(&self.parameters)?;
        review(&self.parameters, Certainty::Weak, &mut opened.warnings)?;
        opened.format = self.viewer;
        Ok(opened)
    }
}

/// The first link, with a warning of the other links and of the numbers around them.
pub fn read_first(links: &[Link], around: &Paste) -> Result<Opened> {
    let mut opened = links[0].read()?;
    around.check_formula()?;
    let numbers = around.fields.unread().filter(|field| starts_as_number(&field.value));
    let numbers = short_list(numbers.map(Field::quoted));
    opened.warnings.extend((!numbers.is_empty()).then(|| format!("not used: {numbers}")));
    if links.len() > 1 {
        let others = short_list(links[1..].iter().map(|link| link.viewer.to_owned()));
        opened.warnings.push(format!("the first link was opened, and not those to {others}"));
    }
    Ok(opened)
}

fn read_xaos(commands: &Fields) -> Result<Opened> {
    /// The limit that a link leaves out.
    const DEFAULT_ITERATIONS: u64 = 1000;
    let mut opened = xaos::read(commands)?;
    opened.location.iterations.get_or_insert(DEFAULT_ITERATIONS);
    Ok(opened)
}

/// Reads a link to csl.name, whose `zoom` is the picture's whole width and height.
fn read_csl(parameters: &Fields) -> Result<Opened> {
    let pair = |key| {
        let field = parameters.require(key)?;
        let (first, second) = field
            .value
            .split_once(',')
            .ok_or_else(|| field.error(FormatError::Needs("two numbers")))?;
        field.parse(|_| Ok((parse_decimal(first)?, parse_decimal(second)?)))
    };
    let (re, im) = pair("lookAt")?;
    let (width, height) = pair("zoom")?;
    let (zoom, is_by_width) = zoom_of_spans(&width, &height)?;
    let view = View { flip: true, ..View::upright(Centre { re, im }, zoom) };
    let mut opened = Opened::new(CSL, view, parameters.iterations("iterations")?);
    if is_by_width {
        opened.warn_of_scale("the view's width was fitted to a 16:9 window");
    }
    Ok(opened)
}

/// Reads a link to bertbaron's viewer. `params` is JSON in base64, and the picture is 4 wide at a
/// zoom of 1.
fn read_bertbaron(parameters: &Fields) -> Result<Opened> {
    let field = parameters.require("params")?;
    let bytes = STANDARD_NO_PAD.decode(field.value.trim_end_matches('=')).ok();
    let fields = bytes.and_then(|bytes| json::parse(str::from_utf8(&bytes).ok()?));
    let fields = fields.ok_or_else(|| field.error(FormatError::DamagedValue))?;
    let [re, im] = fixed_point(&fields, "center")?
        .try_into()
        .map_err(|_| field.error(FormatError::Needs("a center")))?;
    let [zoom] = fixed_point(&fields, "zoom")?
        .try_into()
        .map_err(|_| field.error(FormatError::Needs("a zoom")))?;
    let zoom = derived_zoom(&(zoom.to_float(ZOOM_PRECISION) * ASSUMED_ASPECT))?;
    let view = View { flip: true, ..View::upright(Centre { re, im }, zoom) };
    let mut opened = Opened::new(BERTBARON, view, fields.iterations("max_iter")?);
    opened.warn_of_scale("the link gives only the width, which was fitted to a 16:9 window");
    review(&fields, Certainty::Strong, &mut opened.warnings)?;
    Ok(opened)
}

/// The numbers under a key, each stored as `bigInt` / 2^`scale`.
fn fixed_point(fields: &Fields, key: &str) -> Result<Vec<Decimal>> {
    const MAX_BITS: u32 = 3_000_000;
    const SPARE_PLACES: usize = 12;
    let all = |part: &str| {
        let key = format!("{key}.{part}");
        fields.list.iter().filter(move |field| field.is(&key)).take(3)
    };
    let number = |(whole, scale): (&Field, &Field)| {
        let bits = scale.mark_read().value.parse().ok().filter(|bits| *bits <= MAX_BITS);
        let bits: u32 = bits.ok_or_else(|| {
            scale.error(FormatError::OutOfRange { min: 0.0, max: MAX_BITS.into() })
        })?;
        let digits = whole.parse(parse_decimal)?;
        let digits: Integer = digits
            .as_str()
            .parse()
            .map_err(|_| whole.error(FormatError::Needs("a whole number")))?;
        let value = Float::with_val(digits.significant_bits() + 2, digits) >> bits;
        let places = (f64::from(bits) * std::f64::consts::LOG10_2) as usize + SPARE_PLACES;
        // Parsing applies the limit on digits.
        Decimal::from_float(&value, places).as_str().parse()
    };
    all("bigInt").zip(all("scale")).map(number).collect()
}

/// Reads a link to mandelbrot.site, whose `z` counts doublings from a pixel of 2⁻⁵.
fn read_site(parameters: &Fields) -> Result<Opened> {
    const ASSUMED_ROWS: u32 = 1080;
    /// Its settings for colour and sampling, some of whose names would suggest a size.
    const COLOUR_KEYS: [&str; 6] = ["c", "r", "h", "s", "l", "m"];
    if let Some(power) =
        parameters.get("e")?.filter(|_| parameters.number_or("e", 2.0).ok() != Some(2.0))
    {
        return Err(other_formula(&format!("power {}", excerpt(&power.value).trim_matches('"'))));
    }
    parameters.skip(&COLOUR_KEYS);
    let zoom =
        parameters.require("z")?.parse(|z| zoom_of_pixel(-(parse_finite(z)? + 5.0), ASSUMED_ROWS));
    let view = View::upright(parameters.centre("re", "im")?, zoom?);
    let mut opened = Opened::new(SITE, view, parameters.iterations("i")?);
    opened.warn_of_scale(format_args!(
        "the link gives only a pixel's size, and the window's height is a guess, {ASSUMED_ROWS} \
         pixels; links from before April 2026 show upside down"
    ));
    Ok(opened)
}
