//! `hadal bookmarks`.

use super::facts::{Facts, JsonFlag, one_line};
use super::frame_flags::LocationFlags;
use super::location::{LocationArg, needed};
use super::streams::print;
use crate::error::{LibraryError, Result};
use crate::library::{Bookmark, Library};
use serde_json::Value;

const NOUN: &str = "bookmark";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hadal bookmarks                      list the name, the zoom and the tags of each
  hadal bookmarks add Spiral deep.kfr --tags 'spirals, to print'
  hadal bookmarks add Needle --re -2 --im 0 --zoom 1e9
  hadal bookmarks remove Spiral")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    output: JsonFlag,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List them, as when no command is given
    List,
    /// Keep a location under a name
    Add(Box<Addition>),
    /// Delete the bookmark of this name
    Remove { name: String },
}

#[derive(clap::Args)]
struct Addition {
    name: String,
    #[command(flatten)]
    location: LocationArg,
    #[command(flatten)]
    changes: LocationFlags,
    /// Tags, with commas between them
    #[arg(long, value_name = "TAGS")]
    tags: Option<String>,
    /// Replace the bookmark of that name
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    let library = Library::of_user()?;
    let changed = match args.action.unwrap_or(Action::List) {
        Action::List => return list(&library, args.output.json),
        Action::Add(addition) => {
            let Addition { name, location, changes, tags, force } = *addition;
            let location = changes.open_or(&location, || Err(needed()))?;
            let known = library.named(&name)?;
            if known.is_some() && !force {
                return Err(LibraryError::NameTaken { noun: NOUN, name }.into());
            }
            library.keep(&name, &location, tags.as_deref(), known)?
        }
        Action::Remove { name } => {
            let found = library.named(&name)?;
            let bookmark = found.ok_or(LibraryError::NotOwned { noun: NOUN, name })?;
            library.delete(&bookmark).map(|_| bookmark)?
        }
    };
    if args.output.json { print(format!("{:#}", as_json(&changed))) } else { Ok(()) }
}

fn list(library: &Library, is_json: bool) -> Result<()> {
    let listing = library.listing();
    listing.damaged.iter().for_each(|line| eprintln!("hadal: warning: {line}"));
    if is_json {
        return print(format!("{:#}", Value::from_iter(listing.bookmarks.iter().map(as_json))));
    }
    listing.bookmarks.iter().try_for_each(|Bookmark { name, location, filing, .. }| {
        let zoom = location.view.zoom.to_float_exp().to_float();
        print(format!("{}\t{zoom:.3e}\t{}", one_line(name), one_line(&filing.tags.join(", "))))
    })
}

fn as_json(bookmark: &Bookmark) -> Value {
    Facts::default()
        .with("name", &bookmark.name)
        .with("slot", bookmark.slot)
        .with("tags", &bookmark.filing.tags)
        .with("added", bookmark.filing.added)
        .with("file", bookmark.path.to_string_lossy())
        .with_place(&bookmark.location)
        .into_json()
}
