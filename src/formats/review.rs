//! Accounts for what a program's reader did not look at, so that nothing is dropped silently.

use super::formula;
use super::labels::{Role, exact_role, is_about_something_else, is_in, role_of_key};
use super::number::starts_as_number;
use super::paste::scanner::scan;
use super::syntax::fields::{Field, Fields, UNLABELLED};
use super::text::{plain_characters, short_list};
use crate::error::Result;

/// A file with one of these keys says what its formula is, or was written by its program.
const FORMULA_KEYS: &[&str] = &[
    "FractalType",
    "fractal_type",
    "fractal",
    "formula",
    "formula.power",
    "formula.opcodes",
    "type",
    "entry",
    "program",
    "version",
];
/// Their values are free text.
const NOTE_KEYS: &str = "title note notes comment description caption";

/// Refuses another formula, and warns of unread keys that bear on the view or the limit.
pub fn review(fields: &Fields, warnings: &mut Vec<String>) -> Result<()> {
    let prose = scan(&plain_characters(&fields.prose))?.fields;
    let keyed = fields.unread().map(|field| (field, role_of_key(&field.key)));
    let unread: Vec<_> =
        keyed.chain(prose.iter().map(|field| (field, exact_role(&field.key)))).collect();
    formula::check_fields(unread.iter().copied())?;

    let notes = fields.unread().filter(|field| is_in(NOTE_KEYS, &field.key.to_lowercase()));
    let notes: String = notes.flat_map(|field| [&field.value, "\n"]).collect();
    let text = [&fields.comments, &fields.prose, &notes].map(String::as_str).join("\n");
    formula::check_text(&text, fields.has_any(FORMULA_KEYS), warnings)?;

    let is_relevant = |(field, role): &&(&Field, Option<Role>)| {
        let is_setting =
            starts_as_number(&field.value) || matches!(role, Some(Role::Flip | Role::Distortion));
        !field.is_read()
            && is_setting
            && (role.is_some() || is_misspelt(&field.key) || field.key == UNLABELLED)
    };
    let list = short_list(unread.iter().filter(is_relevant).map(|(field, _)| field.quoted()));
    warnings.extend((!list.is_empty()).then(|| format!("not used: {list}")));
    Ok(())
}

/// Whether a key is nearly one of the optional keys, whose loss would otherwise go unnoticed.
fn is_misspelt(key: &str) -> bool {
    const OPTIONAL_KEYS: [&str; 8] = [
        "iterations",
        "iteration_limit",
        "maxiter",
        "depth",
        "rotateangle",
        "rotate",
        "angle",
        "imagpointsup",
    ];
    let (section, name) = key.rsplit_once('.').unwrap_or(("", key));
    let name = name.to_lowercase();
    !is_about_something_else(section)
        && OPTIONAL_KEYS.iter().any(|known| {
            let edits = if known.len() > 8 { 2 } else { 1 };
            name.len() <= known.len() + edits && strsim::osa_distance(&name, known) <= edits
        })
}
