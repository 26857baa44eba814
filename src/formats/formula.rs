//! Recognises the names of formulas other than z² + c.

use super::labels::{Role, is_in};
use super::number::parse_finite;
use super::syntax::fields::Field;
use super::text::{excerpt, plain_characters, words};
use crate::error::{Error, FormatError, Result};

pub const JULIA: &str = "a Julia set";
/// These mean a formula wherever they stand.
const DISTINCT_NAMES: [(&str, &str); 9] = [
    ("burningship", "the Burning Ship"),
    ("burningships", "the Burning Ship"),
    ("julia", JULIA),
    ("tricorn", "the Tricorn"),
    ("mandelbar", "the Mandelbar"),
    ("multibrot", "a Multibrot"),
    ("mandelbulb", "the Mandelbulb"),
    ("mandelbox", "the Mandelbox"),
    ("buddhabrot", "the Buddhabrot"),
];
/// These are also ordinary words, so they count only on a line alone or beside a word of `NOUNS`.
const COMMON_NAMES: &str = "barnsley buffalo celtic collatz cubic lambda lyapunov magnet manowar \
    newton nova perpendicular phoenix quartic quintic ship sierpinski spider tetration zubieta";
const NOUNS: &str = "fractal formula function location mandelbrot set type zoom";
/// Any other word that ends in "brot" is a variant, such as the Simonbrot.
const OWN_BROTS: &str = "brot mandelbrot minibrot microbrot minimandelbrot";
/// These name shapes in the Mandelbrot set.
const SHAPES: &str = "deep dendrite double elephant embedded julia midget minibrot morph seahorse \
    spiral tree valley zoom";
const ORDINALS: &str = "3rd 4th 5th 6th 7th 8th 9th third fourth fifth sixth";
/// Next to these a name describes a shape in the Mandelbrot set, or a person.
const HARMLESS_BEFORE: &str = "by cheers dear double embedded from hello hey hi like mini \
    miniature morphed morphing not regards resembles resembling thanks unlike";
const HARMLESS_AFTER: &str = "ish island islands like medallion medallions morph morphed morphing \
    morphings morphs s said says shaped style wrote writes";

pub fn other_formula(name: &str) -> Error {
    FormatError::OtherFormula(name.into()).into()
}

/// Refuses fields that give another formula. Those that it cannot judge stay unread.
pub fn check_fields<'a>(fields: impl Iterator<Item = (&'a Field, Option<Role>)>) -> Result<()> {
    for (field, role) in fields.filter(|(field, _)| !field.value.trim().is_empty()) {
        let name = match role {
            Some(Role::Formula | Role::Kind) if is_mandelbrot(&field.value) => None,
            // A coordinate names no formula, though it may follow the word "fractal".
            Some(Role::Formula)
                if Field::is_bare_number(&field.value) && field.value.contains('.') =>
            {
                continue;
            }
            Some(Role::Formula) => Some(describe(&field.value)),
            Some(Role::Kind) => match named_in(&field.value) {
                None if !words(&field.value).iter().all(|word| is_shape(word)) => continue,
                name => name,
            },
            Some(Role::Power) => match parse_finite(&field.value) {
                Ok(power) => (power != 2.0).then(|| format!("power {power}")),
                Err(_) => continue,
            },
            Some(Role::Julia) => field.flag().unwrap_or(true).then(|| JULIA.to_owned()),
            _ => continue,
        };
        field.mark_read();
        name.map_or(Ok(()), |name| Err(other_formula(&name)))?;
    }
    Ok(())
}

/// Refuses free text that names another formula.
pub fn check_text(text: &str) -> Result<()> {
    named_in(text).map_or(Ok(()), |name| Err(other_formula(&name)))
}

/// A formula's name as it was given, after its usual name if that is spelt otherwise.
pub fn describe(value: &str) -> String {
    match named_in(value).filter(|name| !value.contains(name.trim_start_matches("the "))) {
        Some(name) => format!("{name} ({})", excerpt(value)),
        None => excerpt(value),
    }
}

/// Whether a word in lower case names a shape in the Mandelbrot set, as in `Type: spiral`.
pub fn is_shape(word: &str) -> bool {
    is_in(SHAPES, word.trim_end_matches('s'))
}

/// Whether the value of a key such as `formula` is z² + c.
pub fn is_mandelbrot(value: &str) -> bool {
    const WORDS: &str = "the standard classic normal quadratic mandelbrot mandel mset m set \
        fractal power z zn z2 n c 0 1 2";
    let plain = plain_characters(value);
    let words = words(&plain);
    // Programs number their formulas from 0, which is this one.
    let is_other_number = matches!(&words[..], [number] if is_in("1 2", number));
    !plain.contains(['|', '/']) && !is_other_number && words.iter().all(|word| is_in(WORDS, word))
}

/// The first other formula that free text names.
pub fn named_in(text: &str) -> Option<String> {
    let plain = plain_characters(text);
    let mut previous_line = Vec::new();
    for line in plain.lines() {
        // A link's path and query are not prose.
        let prose: Vec<_> = line.split(' ').filter(|word| !word.contains("://")).collect();
        let mut words = words(&prose.join(" "));
        words.retain(|word| !is_in("a an the", word));
        let name_at = |at| name_at(&words, at, previous_line.last());
        if let Some(name) = (0..words.len()).find_map(name_at).or_else(|| written_out(line)) {
            return Some(name);
        }
        previous_line = words;
    }
    None
}

/// The formula that the word at this index of a line names, if it names one.
fn name_at(words: &[String], at: usize, line_before: Option<&String>) -> Option<String> {
    let word = |at: usize| words.get(at).map_or("", String::as_str);
    let (name, end) = match (word(at), word(at + 1)) {
        ("burning", ship @ ("ship" | "ships")) => (format!("burning{ship}"), at + 2),
        (name, _) => (name.to_owned(), at + 1),
    };
    let before = words[..at].last().or(line_before).map_or("", String::as_str);
    let after = if is_in("set sets", word(end)) { word(end + 1) } else { word(end) };
    let is_switched_off = is_in("false no off 0", after) && words.len() <= end + 2;
    if is_in(HARMLESS_BEFORE, before) || is_in(HARMLESS_AFTER, after) || is_switched_off {
        return None;
    }
    if name == "power" && is_in(ORDINALS, before) {
        return Some(format!("of the {before} power"));
    }
    let distinct = DISTINCT_NAMES.iter().find(|(known, _)| *known == name);
    let stands_out = words.len() == 1 || is_in(NOUNS, word(end)) || at > 0 && is_in(NOUNS, before);
    let is_variant = name.is_ascii() && name.ends_with("brot") && !is_in(OWN_BROTS, &name);
    let common = (stands_out && is_in(COMMON_NAMES, &name) || is_variant)
        .then(|| name[..1].to_uppercase() + &name[1..]);
    distinct.map(|(_, title)| (*title).to_owned()).or(common)
}

/// A formula that a line writes out, such as `z^3 + c` or `sin(z) + c`, unless it is z² + c.
fn written_out(line: &str) -> Option<String> {
    const SQUARES: [&str; 6] = ["z^2", "z*z", "zn^2", "z_n^2", "z(n)^2", "z_{n}^2"];
    let tight = line.to_lowercase().replace(' ', "").replace("**", "^");
    let (before, _) = tight.split_once("+c")?;
    let power = before.rsplit_once("z^").and_then(|(_, power)| power.parse::<f64>().ok());
    let has_z = ["z^", "(z", "|z"].iter().any(|mark| before.contains(mark));
    match power {
        Some(power) => {
            (power != 2.0).then(|| format!("power {power:?}").trim_end_matches(".0").to_owned())
        }
        None => {
            (has_z && !SQUARES.iter().any(|square| before.ends_with(square))).then(|| excerpt(line))
        }
    }
}
