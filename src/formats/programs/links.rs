//! The links of web viewers. They are only parsed, never fetched.

use super::program::{Program, Scale, Side, assumed_shape, key};
use super::xaos::{self, XAOS};
use crate::error::{FormatError, Result};
use crate::formats::geometry::{ZOOM_PRECISION, derived_zoom};
use crate::formats::labels::role_of;
use crate::formats::location::Opened;
use crate::formats::number::{parse_decimal, starts_as_number};
use crate::formats::paste::reader::Paste;
use crate::formats::review::{Certainty, review};
use crate::formats::syntax::fields::{Field, Fields};
use crate::formats::syntax::json;
use crate::formats::text::{LineIndex, short_list};
use crate::numeric::Decimal;
use crate::view::Centre;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use rug::ops::Pow;
use rug::{Float, Integer};
use std::ops::Range;

const XAOS_HOST: &str = "xaos.app";
const OTHER_VIEWER: &str = "an unknown viewer";
/// A viewer's host may have other pages, so only its parameters vouch for a link.
const VIEWER: Program = Program { certainty: |_| Certainty::Weak, ..Program::PLAIN };

/// Each is named by its host.
static VIEWERS: [Program; 6] = [
    Program {
        name: XAOS_HOST,
        certainty: VIEWER.certainty,
        limit: key("maxiter").or("1000"),
        ..XAOS
    },
    Program {
        name: "csl.name",
        re: key("lookAt").item(0, 2),
        im: key("lookAt").item(1, 2),
        scales: &[(
            key("zoom").item(1, 2),
            Scale::Length(1.0),
            Side::HeightOrWidth(key("zoom").item(0, 2)),
        )],
        limit: key("iterations"),
        is_axis_down: true,
        ..VIEWER
    },
    Program {
        name: "bertbaron.github.io",
        limit: key("max_iter"),
        is_axis_down: true,
        view: read_bertbaron,
        ..VIEWER
    },
    Program {
        name: "mandelbrot.site",
        formula: &[("e", "2", "power {}")],
        ignored: &["c", "r", "h", "s", "l", "m"],
        re: key("re"),
        im: key("im"),
        scales: &[(key("z"), Scale::Doublings(1.0 / 32.0), Side::Pixel(1080))],
        limit: key("i"),
        view: |viewer, parameters| {
            let mut opened = viewer.by_keys(parameters)?;
            opened.warnings[0] += "; links from before April 2026 show upside down";
            Ok(opened)
        },
        ..VIEWER
    },
    Program {
        name: "mandelbrot.page",
        formula: &[("exponent", "2", "power {}")],
        ignored: &["h"],
        aspect: key("a").or("1"),
        limit: key("maxiter"),
        view: read_page,
        ..VIEWER
    },
    Program {
        name: "hastingsgreer.github.io",
        re: key("re"),
        im: key("im"),
        scales: &[(key("r"), Scale::Length(2.0), Side::Height)],
        limit: key("iterations"),
        ..VIEWER
    },
];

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
    let is_edge = |c: char| c.is_whitespace() || "<>\"()[]`*".contains(c);
    while start < text.len() && links.len() < MAX_LINKS {
        let rest = &text[start..];
        let word = rest.split(is_edge).next().unwrap_or_default();
        let address = word.split_once("://").map_or(word, |(_, address)| address);
        let host = address.split(['/', '?', '#']).next().unwrap_or_default().to_lowercase();
        let known = VIEWERS
            .iter()
            .map(|viewer| viewer.name)
            .find(|viewer| *viewer == host.trim_start_matches("www."));
        // XaoS leaves its brackets and spaces as they are.
        let is_xaos = known == Some(XAOS_HOST);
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
    Vec::from_iter(pairs.map(|(key, value)| Field::new(key.trim(), &value, line))).into()
}

fn xaos_commands(query: &str) -> Fields {
    xaos::parse(&percent_encoding::percent_decode_str(query).decode_utf8_lossy())
}

impl Link {
    pub fn read(&self) -> Result<Opened> {
        let Some(viewer) = VIEWERS.iter().find(|viewer| viewer.name == self.viewer) else {
            let mut opened = Paste::of_fields(self.parameters.clone())?.read(false)?;
            opened.warn_of_scale(
                "the link is of an unknown viewer, whose scale and axis may differ from Hadal's",
            );
            return Ok(opened);
        };
        viewer.read(&self.parameters)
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

/// Reads a link to bertbaron's viewer. `params` is JSON in base64, and the picture is 4 wide at a
/// zoom of 1.
fn read_bertbaron(viewer: &Program, parameters: &Fields) -> Result<Opened> {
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
    let zoom = derived_zoom(&(zoom.to_float(ZOOM_PRECISION) * 16 / 9))?;
    let mut opened = viewer.at(Centre { re, im }, (zoom, Some(assumed_shape())), &fields)?;
    review(&fields, Certainty::Strong, &mut opened)?;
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

/// Reads a link to mandelbrot.page. Its `c` is a chain of centres, each five times deeper, in which
/// an empty one repeats the one before. At a zoom of 1 the picture is at least 3 by 2.5.
fn read_page(viewer: &Program, parameters: &Fields) -> Result<Opened> {
    let read_chain = |chain: &str| {
        let last = chain.rsplit(',').find(|centre| !centre.is_empty()).unwrap_or("-0.5");
        Ok((parse_complex(last)?, chain.matches(',').count() as u32))
    };
    let (centre, steps) = key("c").or("").get(parameters, read_chain)?.expect("it has a default");
    let aspect = viewer.aspect(parameters)?.expect("it has a default");
    let number = |key: &str| parameters.decimal_or(key, "1").map(|it| it.to_float(ZOOM_PRECISION));
    let height = match parameters.has("s") {
        true => number("s")? / aspect,
        false => (3u32 / aspect).max(&Float::with_val(ZOOM_PRECISION, 2.5)) / number("z")?,
    };
    let zoom = derived_zoom(&(Float::with_val(ZOOM_PRECISION, 5).pow(steps) * 4 / height))?;
    viewer.at(centre, (zoom, None), parameters)
}

/// Parses `a`, `bi` or `a+bi`. A server may have turned the plus into a space.
fn parse_complex(text: &str) -> Result<Centre> {
    let text = text.trim().to_lowercase().replace(' ', "+");
    let Some(sum) = text.strip_suffix('i') else {
        return Ok(Centre { re: parse_decimal(&text)?, im: "0".parse()? });
    };
    let is_between = |(at, _): &(usize, &str)| *at > 0 && !sum[..*at].ends_with('e');
    let sign = sum.rmatch_indices(['+', '-']).find(is_between);
    let (re, im) = sign.map_or(("0", sum), |(at, _)| sum.split_at(at));
    Ok(Centre { re: parse_decimal(re)?, im: parse_decimal(im.trim_start_matches('+'))? })
}
