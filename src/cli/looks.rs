//! `hadal looks`.

use super::streams::{print, read_document};
use crate::colour::photograph::{is_photograph, palette_of};
use crate::colour::{Colouring, Palette, looks};
use crate::error::{LibraryError, Result};
use crate::library::{ColourKind, Library};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hadal looks                          list the looks and the palettes
  hadal looks import palettes/         add a folder of .kfp, .map and .ugr files
  hadal looks save dusk picture.png    keep a picture's colouring, for --look dusk
  hadal looks show abyss > mine.toml   write a look out, to edit it")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a .kfp as a look, a .map or each entry of a .ugr as a palette, or a folder of them
    Import { source: PathBuf },
    /// Keep the colouring of a file under a name
    Save {
        #[command(flatten)]
        named: Named,
        file: PathBuf,
        /// Which entry of a file that has several, by name or by number from 1
        #[arg(long, value_name = "NAME")]
        entry: Option<String>,
        /// Replace the one of that name
        #[arg(short, long)]
        force: bool,
    },
    /// Print a look as a file of colours
    Show { name: String },
    /// Delete one of your own
    Remove(Named),
}

#[derive(clap::Args)]
struct Named {
    name: String,
    /// A palette, and not a whole look
    #[arg(long)]
    palette: bool,
}

impl Named {
    fn kind(&self) -> ColourKind {
        if self.palette { ColourKind::Palette } else { ColourKind::Look }
    }
}

pub fn run(args: Args) -> Result<()> {
    let library = Library::of_user()?;
    let warn = |line: &String| eprintln!("hadal: warning: {line}");
    match args.action {
        None => {
            let built_in: [Vec<_>; 2] = [looks::names().collect(), Palette::names().collect()];
            for (kind, names) in [ColourKind::Look, ColourKind::Palette].into_iter().zip(built_in) {
                let noun = kind.noun();
                let listing = library.colours(kind);
                for name in names {
                    print(format!("{noun}\tbuilt-in\t{name}"))?;
                }
                for saved in &listing.saved {
                    print(format!("{noun}\town\t{}", saved.name))?;
                }
                listing.damaged.iter().for_each(warn);
            }
            Ok(())
        }
        Some(Action::Import { source }) => {
            let imported = library.import_colours(&source)?;
            imported.warnings.iter().chain(&imported.failures).for_each(warn);
            match imported.looks + imported.palettes + imported.known {
                0 => Err(LibraryError::NothingImported(source).into()),
                _ => print(imported),
            }
        }
        Some(Action::Save { named, file, entry, force }) => {
            let colouring = match read_document(&file) {
                Err(error) if named.palette && is_photograph(&error) => {
                    Colouring::flat(palette_of(&file)?)
                }
                document => {
                    let opened = document?.palette(entry.as_deref().into())?;
                    opened.warnings.iter().for_each(warn);
                    opened.colouring
                }
            };
            library.keep_colours(named.kind(), &named.name, &colouring, force).map(drop)
        }
        Some(Action::Show { name }) => {
            let look = crate::library::find_look(&name)?;
            print(crate::formats::colours_to_toml(&name, &look).trim_end())
        }
        Some(Action::Remove(named)) => {
            let listing = library.colours(named.kind());
            let none =
                || LibraryError::NotOwned { noun: named.kind().noun(), name: named.name.clone() };
            library.remove_colours(listing.find(&named.name).ok_or_else(none)?).map(drop)
        }
    }
}
