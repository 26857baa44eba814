//! Many pictures from one command: their names, and rendering those that are missing.

use super::advice::explain;
use super::location::Source;
use super::stats::{Conclusion, remarks_on, verdict_on};
use super::streams::is_standard;
use super::watch::watch;
use crate::control::{Control, lock};
use crate::error::{CommandError, Error, Result, creation_error, io_error};
use crate::export::{Report, Still};
use crate::files::{Preflight, Role, is_same_file};
use crate::formats::{LOCATION_EXTENSIONS, read_location};
use crate::library::{files_in, stem_for};
use crate::render::Hardware;
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// A picture of up to so many pixels spends much of its time on one core, and gains little from a
/// GPU. Such pictures are made side by side.
const MAX_LIGHT_PIXELS: u64 = 1 << 19;
/// Up to this limit and this depth, so many reference orbits at once take little memory.
const MAX_LIGHT_ITERATIONS: u64 = 1 << 22;
const MAX_LIGHT_LOG10_ZOOM: f64 = 300.0;

/// Locations, each with the file in one folder that its picture goes to.
pub struct Batch<'a> {
    folder: &'a Path,
    pictures: Vec<(PathBuf, PathBuf)>,
}

/// What has become of the pictures so far.
#[derive(Default)]
struct Outcomes {
    written: Vec<(PathBuf, Report)>,
    kept: usize,
    /// For each failure, whether its input was at fault.
    failures: Vec<bool>,
}

impl<'a> Batch<'a> {
    /// Each of the `arguments` is a LOCATION, or a folder of location files.
    pub fn new(arguments: &[PathBuf], folder: &'a Path, ending: &str) -> Result<Self> {
        let mut sources = Vec::new();
        for argument in arguments {
            match is_folder_of_locations(argument) {
                true => sources.extend(locations_in(argument)?),
                false => sources.push(argument.clone()),
            }
        }
        let mut seen = HashSet::new();
        sources.retain(|source| seen.insert(source.clone()));
        let path_for = |name: &OsStr| folder.join(name).with_added_extension(ending);

        // An earlier run may have written pictures among the locations, and they are no new ones.
        let sharers = count_names(&sources);
        let whole_names =
            HashSet::<_>::from_iter(sources.iter().flat_map(|it| it.file_name()).map(folded));
        sources.retain(|source| {
            let name = name_of(source);
            let is_anothers = sharers[&folded(&name)] > 1 || whole_names.contains(&folded(&name));
            !(is_anothers && is_same_file(source, &path_for(&name)))
        });
        let sharers = count_names(&sources);
        let mut taken = HashSet::new();
        let named = |source: PathBuf| {
            let mut name = name_of(&source);
            if sharers[&folded(&name)] > 1 && source.is_file() {
                name = source.file_name().unwrap_or_default().into();
            }
            let numbered = (2..).map(|number| {
                OsString::from_iter([name.as_os_str(), format!("-{number}").as_ref()])
            });
            let mut names = std::iter::once(name.clone()).chain(numbered);
            let name = names.find(|name| taken.insert(folded(name))).expect("they never end");
            (source, path_for(&name))
        };
        Ok(Self { folder, pictures: sources.into_iter().map(named).collect() })
    }

    /// Goes on after a picture fails, and fails at the end if any did. `request` gives the picture
    /// of a location, for an output.
    pub fn render(
        &self,
        request: impl Fn(&Path, &Path) -> Result<Still>,
        colour_files: Preflight,
        conclusion: &Conclusion<'_>,
        hardware: &Hardware,
    ) -> Result<()> {
        std::fs::create_dir_all(self.folder).map_err(creation_error(self.folder))?;
        let mut outcomes = Outcomes::default();
        let mut preflight = conclusion.claim(colour_files);
        let mut missing = Vec::new();
        for (source, output) in &self.pictures {
            preflight = preflight.reads(Role::Location, Some(source));
            match request(source, output) {
                Ok(still) if output.is_file() && !still.overwrite => {
                    warn_if_of_other_view(&still, source);
                    outcomes.kept += 1;
                }
                Ok(still) => missing.push(still),
                Err(error) => {
                    eprintln!("hadal: {}", explain(&error));
                    outcomes.failures.push(error.is_bad_input());
                }
            }
        }
        preflight.check()?;

        let outcomes = Mutex::new(outcomes);
        watch(|control| export_all(&missing, hardware, &outcomes, control))?;
        let Outcomes { mut written, kept, failures } = std::mem::take(&mut *lock(&outcomes));
        written.sort_by(|one, other| one.0.cmp(&other.0));
        conclusion.of_batch(&written, kept, failures.len())?;
        let folder = self.folder.display();
        eprintln!("hadal: {folder}: {} written, {kept} there already", written.len());
        match failures.len() {
            0 => Ok(()),
            failed => Err(CommandError::SomeFailed {
                failed,
                total: self.pictures.len(),
                is_bad_input: !failures.contains(&false),
            }
            .into()),
        }
    }
}

/// A folder that has a bookmark's or a built-in location's name is taken only if it is written as a
/// path, as in `ferns/`.
pub fn is_folder_of_locations(argument: &Path) -> bool {
    argument.is_dir() && !is_standard(argument) && Source::of(argument).is_err()
}

fn locations_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = files_in(folder, LOCATION_EXTENSIONS).map_err(io_error("read", folder))?;
    // Markdown in a folder of locations is its notes.
    files.retain(|file| file.is_file() && file.extension().is_none_or(|ending| ending != "md"));
    if files.is_empty() {
        return Err(CommandError::NoLocationsIn(folder.into()).into());
    }
    Ok(files)
}

/// A file's name without its ending, or else the words of a bookmark's name.
fn name_of(source: &Path) -> OsString {
    if is_standard(source) {
        return "input".into();
    } else if !source.is_file() {
        return stem_for(&source.to_string_lossy()).into();
    }
    let stem = Path::new(source.file_stem().unwrap_or_default());
    let is_fraktalers = stem.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("f3"));
    stem.file_stem().filter(|_| is_fraktalers).unwrap_or(stem.as_os_str()).into()
}

/// Some file systems ignore letter case.
fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

fn count_names(sources: &[PathBuf]) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    sources.iter().for_each(|source| *counts.entry(folded(&name_of(source))).or_default() += 1);
    counts
}

fn warn_if_of_other_view(still: &Still, source: &Path) {
    let there = read_location(&still.output, None);
    if there.is_ok_and(|there| there.location.view != still.location.view) {
        eprintln!(
            "hadal: warning: {} was kept, but has another view than {}; --force replaces it",
            still.output.display(),
            source.display()
        );
    }
}

fn is_light(still: &Still) -> bool {
    still.size.pixels() <= MAX_LIGHT_PIXELS
        && still.location.iterations.unwrap_or(0) <= MAX_LIGHT_ITERATIONS
        && still.location.view.zoom.to_float_exp().log10() <= MAX_LIGHT_LOG10_ZOOM
}

fn export_all(
    stills: &[Still],
    hardware: &Hardware,
    outcomes: &Mutex<Outcomes>,
    control: &Control,
) -> Result<()> {
    let finished = Mutex::new(0.0);
    let export = |still: &Still| {
        let exported = still.export(hardware, &control.part());
        lock(outcomes).add(&still.output, exported, control);
        let mut finished = lock(&finished);
        *finished += 1.0;
        control.report("pictures", *finished / stills.len() as f64);
    };
    control.report("pictures", 0.0);
    let (light, heavy): (Vec<_>, Vec<_>) = stills.iter().partition(|still| is_light(still));
    // Each picture waits for the pool's work, so it needs a thread that is not one of the pool's.
    let queue = Mutex::new(light.iter());
    let draw = || lock(&queue).next().filter(|_| !control.is_cancelled());
    std::thread::scope(|scope| {
        for _ in 0..light.len().min(rayon::current_num_threads()) {
            scope.spawn(|| std::iter::from_fn(draw).for_each(|still| export(still)));
        }
    });
    if let [first, _, ..] = heavy[..] {
        hardware.prepare_for(heavy.iter().map(|still| still.size.pixels()).sum(), first.choices);
    }
    heavy.into_iter().take_while(|_| !control.is_cancelled()).for_each(export);
    control.check()
}

impl Outcomes {
    fn add(&mut self, output: &Path, exported: Result<Report>, control: &Control) {
        let tell = |text: String| control.notify(format!("{}: {text}", output.display()));
        let judged = exported.and_then(|report| {
            remarks_on(&report).into_iter().for_each(tell);
            report.verdict.iter().for_each(|verdict| tell(verdict.to_string().replace('\n', " ")));
            let judged = verdict_on(&report);
            self.written.push((output.to_owned(), report));
            judged
        });
        match judged {
            Ok(()) | Err(Error::Cancelled) => {}
            Err(error) => {
                tell(explain(&error));
                self.failures.push(error.is_bad_input());
            }
        }
    }
}
