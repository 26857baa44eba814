//! Accounts for what a program's reader did not look at, so that nothing is dropped silently.

use super::formula;
use super::labels::{Role, exact_role, is_about_something_else, is_remark, role_of_key};
use super::location::Opened;
use super::number::starts_as_number;
use super::paste::scanner::scan;
use super::syntax::fields::{Field, Fields, UNLABELLED, not_understood};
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

/// How sure it is that a file is of the program that it was taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// It has something that only that program writes. The program ignores the keys that our reader
    /// does, so they cannot move the view.
    Strong,
    /// It has only the program's form, which another program or a person might also use.
    Weak,
}

/// Refuses another formula, and warns of unread keys that bear on the view or the limit. On weak
/// evidence, one that gives a place or a kind of fractal is refused.
pub fn review(fields: &Fields, evidence: Certainty, opened: &mut Opened) -> Result<()> {
    let warnings = &mut opened.warnings;
    let prose = scan(&plain_characters(&fields.prose))?.fields;
    let keyed = fields.unread().map(|field| (field, role_of_key(&field.key)));
    let unread: Vec<_> =
        keyed.chain(prose.iter().map(|field| (field, exact_role(&field.key)))).collect();
    formula::check_fields(unread.iter().copied())?;

    let remarks = fields.unread().filter(|field| is_remark(&field.key));
    let remarks: String = remarks.flat_map(|field| [&field.value, "\n"]).collect();
    let mut text = [&fields.comments, &fields.prose, &remarks].map(String::as_str).join("\n");
    if opened.location.view.julia.is_some() {
        // That name is no other formula here.
        text = text.to_lowercase().replace("julia", "");
    }
    if !fields.has_any(FORMULA_KEYS) {
        formula::check_text(&text)?;
    } else if let Some(name) = formula::named_in(&text) {
        // The file states z² + c, so the name describes a shape.
        warnings.push(format!("its text mentions {name}, but its formula is z² + c"));
    }
    if evidence == Certainty::Weak {
        check_nothing_else_is_meant(fields)?;
    }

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

fn check_nothing_else_is_meant(fields: &Fields) -> Result<()> {
    use Role::*;
    let settings = || {
        fields.unread().filter(|field| !is_remark(&field.key) && !is_in_other_section(&field.key))
    };
    settings().try_for_each(|field| formula::check_text(field.name_given()))?;
    let is_of_view = |field: &&Field| match role_of_key(&field.key) {
        Some(Re | Im | Centre | Zoom | Radius | Left | Right | Bottom | Top | Rotation | Flip) => {
            true
        }
        Some(Power) => true,
        // In other sections it is a kind of colouring or the like.
        Some(Kind) => {
            field.key.rsplit_once('.').is_none_or(|(section, _)| exact_role(section).is_some())
        }
        _ => false,
    };
    not_understood(settings().filter(is_of_view))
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
    let name = key.rsplit('.').next().unwrap_or_default().to_lowercase();
    !is_in_other_section(key)
        && OPTIONAL_KEYS.iter().any(|known| {
            let edits = if known.len() > 8 { 2 } else { 1 };
            name.len() <= known.len() + edits && strsim::osa_distance(&name, known) <= edits
        })
}

/// Whether a dotted key lies in a section that is not about the view, as in `palette.image`.
fn is_in_other_section(key: &str) -> bool {
    key.rsplit_once('.').is_some_and(|(section, _)| is_about_something_else(section))
}
