//! Times whole runs of `hadal render`, taking turns between the variants of a case.

mod table;
mod variant;

use clap::Parser;
use hadal::unsupported::library::gallery::GALLERY;
use std::path::PathBuf;
use std::time::Duration;
use table::Table;
use variant::{Figures, Variant};

/// A driver goes on tidying up after its process has ended.
const SETTLING: Duration = Duration::from_millis(100);

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Case {
    /// 1920×1080, one sample a pixel, to .npy
    Frame,
    /// The same to PNG
    Picture,
    /// A frame on each device, and as `auto` chooses
    Devices,
    /// The same on one core and on all
    Cores,
    /// The same with iteration limits of 10⁶ and 10⁹
    Limits,
    /// The same with ten times the pixels
    Pixels,
    /// The same with the cache of orbits empty, as in every other case; full; and unused
    Cache,
    /// 7680×4320, four samples a pixel, to PNG
    Poster,
}

#[derive(Parser)]
struct Args {
    /// Location files, or folders of them; by default the built-in locations
    locations: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "frame")]
    case: Case,
    /// More flags for `hadal render`, as in --flags='--device cpu'
    #[arg(long, value_delimiter = ' ', allow_hyphen_values = true)]
    flags: Vec<String>,
    /// Another program to take turns with, as in --peer='other {location} 1920x1080'
    #[arg(long, value_delimiter = ' ')]
    peer: Vec<String>,
    /// Each figure is the median of this many
    #[arg(long, default_value = "3")]
    runs: std::num::NonZeroUsize,
    #[arg(long, default_value = env!("CARGO_BIN_EXE_hadal"))]
    hadal: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Outcome<()> {
    let args = Args::parse();
    let variants = args.variants();
    let home = tempfile::tempdir()?;
    let mut tables: Vec<Table> = variants.iter().map(|variant| Table::new(variant.name)).collect();
    for location in args.locations()? {
        let mut runs: Vec<Vec<Figures>> = vec![Vec::new(); variants.len()];
        for round in 0..args.runs.get() {
            // A run disturbs the one after it, so no variant always follows the same other.
            let mut turns: Vec<_> = variants.iter().zip(&mut runs).collect();
            if round % 2 == 1 {
                turns[1..].reverse();
            }
            for (variant, runs) in turns {
                std::thread::sleep(SETTLING);
                runs.push(variant.run(&location, home.path())?);
            }
        }
        let name = location.file_stem().unwrap_or_default().to_string_lossy();
        tables.iter_mut().zip(&runs).for_each(|(table, runs)| table.add(&name, runs));
    }
    tables.iter().for_each(Table::print);
    tables[1..].iter().for_each(|table| tables[0].print_ratios_to(table));
    Ok(())
}

impl Args {
    fn variants(&self) -> Vec<Variant> {
        let hadal = |name, flags| Variant::hadal(name, &self.hadal, flags, &self.flags);
        let mut variants = match self.case {
            Case::Frame => vec![hadal("hadal", "")],
            Case::Picture => vec![hadal("picture", "").writing_png()],
            Case::Devices => {
                vec![hadal("auto", ""), hadal("cpu", "--device cpu"), hadal("gpu", "--device gpu")]
            }
            Case::Cores => vec![
                hadal("one core", "--device cpu").on_one_core(),
                hadal("all cores", "--device cpu"),
            ],
            Case::Limits => vec![
                hadal("limit 1e9", "--iterations 1000000000"),
                hadal("limit 1e6", "--iterations 1000000"),
            ],
            Case::Pixels => vec![hadal("6072x3415", "--size 6072x3415"), hadal("1920x1080", "")],
            Case::Cache => vec![
                hadal("cold", ""),
                hadal("warm", "").with_warm_cache(),
                hadal("no cache", "--no-cache"),
            ],
            Case::Poster => vec![hadal("poster", "--size 7680x4320 --samples 4").writing_png()],
        };
        variants.extend((!self.peer.is_empty()).then(|| Variant::peer(&self.peer)));
        variants
    }

    fn locations(&self) -> Outcome<Vec<PathBuf>> {
        if self.locations.is_empty() {
            return Ok(GALLERY.iter().map(|built_in| built_in.name.into()).collect());
        }
        let mut found = Vec::new();
        for path in &self.locations {
            if !path.is_dir() {
                found.push(path.clone());
                continue;
            }
            let start = found.len();
            for entry in path.read_dir()? {
                found.extend(
                    Some(entry?.path()).filter(|file| file.extension() == Some("toml".as_ref())),
                );
            }
            found[start..].sort();
        }
        Ok(found)
    }
}
