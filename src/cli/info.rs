//! `hadal info`.

use super::facts::{Facts, JsonFlag};
use super::location::{LocationArg, Source, needed};
use super::streams::print;
use crate::colour::Colouring;
use crate::error::Result;
use crate::formats::{Document, Location};
use serde_json::json;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hadal info old.par --entry 3
  hadal info picture.png --json")]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    #[command(flatten)]
    output: JsonFlag,
}

pub fn run(args: Args) -> Result<()> {
    let facts = describe(&args.location)?;
    print(if args.output.json { format!("{:#}", facts.into_json()) } else { facts.into_lines() })
}

fn describe(argument: &LocationArg) -> Result<Facts> {
    let source = argument.location.as_deref().map(Source::of).transpose()?;
    let (kind, name, location) = match source {
        Some(Source::File(document)) => return of_file(&document, argument),
        _ if argument.place.entry.is_some() => return Err(argument.has_no_entries()),
        Some(Source::Bookmark(location)) => ("bookmark", None, *location),
        Some(Source::BuiltIn(built_in)) => ("built-in", Some(built_in.title), built_in.location()),
        None => ("flags", None, argument.place.starting_point(|| Err(needed()))?),
    };
    let facts = Facts::default().with("source", kind).with("name", name);
    Ok(with_location(facts, &argument.place.applied_to(location)?).with("warnings", json!([])))
}

fn of_file(document: &Document, argument: &LocationArg) -> Result<Facts> {
    let entry = argument.place.entry.as_deref().into();
    let facts = Facts::default().with("source", "file");
    let (facts, warnings) = if document.is_palette() {
        let opened = document.palette(entry)?;
        let facts = facts.with("format", document.program());
        (facts.with("colouring", in_brief(&opened.colouring)), opened.warnings)
    } else {
        let opened = document.location(entry)?;
        let facts = facts
            .with("format", opened.format)
            .with("inside", document.picture_name())
            .with("name", opened.name)
            .with("tags", opened.filing.tags);
        (with_location(facts, &argument.place.applied_to(opened.location)?), opened.warnings)
    };
    let entries = document.entries().into_iter();
    let entries = entries.map(|entry| json!({ "number": entry.number, "name": entry.name }));
    Ok(facts.with("entries", Vec::from_iter(entries)).with("warnings", warnings))
}

fn with_location(facts: Facts, location: &Location) -> Facts {
    facts
        .with_place(location)
        .with("colouring", location.colouring.as_ref().map(in_brief))
        .with("picture", location.picture)
}

fn in_brief(colouring: &Colouring) -> serde_json::Value {
    json!({
        "layers": colouring.layers.len(),
        "colours": colouring.palette().gradient().colours.len(),
    })
}
