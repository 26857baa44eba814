//! A picture as a file, with its checkpoints and shards.

use super::bands::{Band, Bands, Census};
use super::encoder::BandEncoder;
use super::file_kind::FileKind;
use super::plan::StillPlan;
use super::request::Still;
use super::verdicts;
use crate::control::Control;
use crate::error::{Error, Result, ShardFault};
use crate::export::assignment::{self, Assignment};
use crate::export::overlap::{Sink, overlap};
use crate::export::part_folder::{PartFile, PartFolder};
use crate::export::report::Report;
use crate::export::shard::Shard;
use crate::files::{Draft, Preflight, Role, free_space};
use crate::render::verify::Verdict;
use crate::render::{Hardware, Job, Totals};
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// Less work than this is cheaper to repeat than to save.
const CHECKPOINT_AFTER: Duration = Duration::from_secs(1);

/// What was found in a band, and its bytes.
type EncodedBand = (Census, Vec<u8>);

/// One run of an export.
struct Run<'a> {
    still: &'a Still,
    assignment: Assignment<'a>,
    encoder: BandEncoder,
    began: Instant,
    /// Bands that are finished from then on are saved. `None` saves none.
    save_from: Option<Instant>,
}

/// What one attempt found, and its time from the last band until the file was complete.
struct StillFindings {
    census: Census,
    verdict: Option<Verdict>,
    joining: Duration,
}

impl Still {
    /// Quickly refuses what [`Self::export`] would refuse.
    pub fn check(&self) -> Result<()> {
        self.check_with(Preflight::default())
    }

    /// Like [`Self::check`], together with the `others` among a command's files.
    pub fn check_with(&self, others: Preflight) -> Result<()> {
        let kind = FileKind::of_path(&self.output)?;
        let checked = self.checked()?;
        kind.check_area(checked.area())?;
        let mut bytes = kind.expected_bytes(checked.pixels(), self.bit_depth);
        if let Some(shard) = self.shard {
            let to_come = bytes.saturating_sub(PartFolder::stored_bytes(&self.output));
            bytes = to_come.min(bytes / u64::from(shard.count()));
        }
        self.preflight(others, bytes).check()
    }

    /// Blocks until the file, or this shard of it, is complete. If it fails or is cancelled, the
    /// same request takes up from its checkpoints.
    pub fn export(&self, hardware: &Hardware, control: &Control) -> Result<Report> {
        let began = Instant::now();
        self.check()?;
        let still = &self.checked()?;
        let kind = FileKind::of_path(&still.output)?;
        let channels = kind.channels();
        let job = Job::new(hardware, still.choices);
        let prepare = |stored| StillPlan::prepare(still, channels, stored, &job, control);

        let has_folder = still.has_folder();
        let mut folder =
            has_folder.then(|| PartFolder::open(&still.output, still.shard)).transpose()?;
        // Each shard may have a card of its own.
        let adapter = hardware.options.adapter.as_ref().filter(|_| still.shard.is_none());
        let (plan, renderer) = &match &mut folder {
            Some(folder) => folder.settle_plan(&still.contents(), &adapter, control, prepare)?,
            None => prepare(None)?,
        };

        let parts = plan.band_count(still);
        let is_own = |&band: &u32| still.shard.is_none_or(|shard| shard.owns(band));
        let own_bands = Vec::from_iter((0..parts).filter(is_own));
        let save_from = match still.shard {
            Some(_) => Some(began),
            None => (has_folder && still.has_room_for_checkpoints(kind, control))
                .then(|| began + CHECKPOINT_AFTER),
        };
        let assignment = assignment_of(folder.as_ref(), &own_bands);
        let run = Run {
            still,
            assignment,
            encoder: BandEncoder::new(kind, plan.header(still), plan.scale.as_ref()),
            began,
            save_from,
        };
        let (findings, parts_rendered) =
            run.assignment.run(&job, control, |missing, attempt| {
                run.attempt(Bands { still, channels, plan, renderer, attempt }, missing)
            })?;
        Ok(Report {
            size: still.size,
            plan: renderer.plan().clone(),
            totals: job.totals(),
            joining: findings.joining,
            parts,
            parts_rendered,
            undecided: findings.census.undecided(still, plan),
            count_range: findings.census.count_range,
            verdict: findings.verdict,
        })
    }

    /// Joins the shards in `folder`, once all their bands are there and sound.
    pub(in crate::export) fn assemble(
        &self,
        folder: &PartFolder,
        others: Preflight,
        control: &Control,
    ) -> Result<Report> {
        let began = Instant::now();
        self.preflight(others, PartFolder::stored_bytes(&self.output)).check()?;
        let plan: StillPlan = folder.plan()?;
        let parts = plan.band_count(self);
        let shard_of = |band| Shard::of_part(band, folder.shard_count());
        let shards = Vec::from_iter((0..parts.min(folder.shard_count())).map(shard_of));
        let faults = assignment_of(Some(folder), &Vec::from_iter(0..parts)).faults(control)?;
        folder.refuse(faults.into_iter().map(|(band, fault)| (fault, shard_of(band))))?;
        folder.refuse(verdicts::faults(folder, &shards))?;

        let verdict = verdicts::merged(folder, &shards, control);
        let mut census = Census::default();
        let bands = (0..parts).map(|band| {
            control.check()?;
            control.report("joining", f64::from(band) / f64::from(parts));
            let (found, bytes) = folder.load(PartFile::Part(band))?;
            census.add(found);
            Ok(bytes)
        });
        let mut draft = folder.draft(&self.output, self.overwrite)?;
        let kind = FileKind::of_path(&self.output)?;
        let encoder = BandEncoder::new(kind, plan.header(self), plan.scale.as_ref());
        encoder.write(draft.file(), &self.output, bands, || {
            verdict.as_ref().map(Verdict::to_string)
        })?;
        assignment::publish(draft, None)?;
        folder.finish();
        Ok(Report {
            size: self.size,
            undecided: census.undecided(self, &plan),
            plan: plan.sampling,
            totals: Totals::default(),
            joining: began.elapsed(),
            parts,
            parts_rendered: 0,
            count_range: census.count_range,
            verdict,
        })
    }

    fn has_folder(&self) -> bool {
        self.checkpoints || self.shard.is_some()
    }

    fn preflight(&self, others: Preflight, bytes: u64) -> Preflight {
        let others =
            if self.has_folder() { PartFolder::claim(others, &self.output) } else { others };
        others.writes(Role::Output, &self.output, self.overwrite).needs_room(
            Role::Output,
            &self.output,
            bytes,
        )
    }

    /// The request without what changes no band. Checkpoints are taken up only if this is the same.
    fn contents(&self) -> Self {
        let output =
            Path::new("picture").with_extension(self.output.extension().unwrap_or_default());
        Self { verify: None, output, overwrite: false, checkpoints: true, ..self.clone() }
    }

    /// Checkpoints take as much room again as the file. A drive that holds only the file gets that.
    fn has_room_for_checkpoints(&self, kind: FileKind, control: &Control) -> bool {
        let both = 2 * kind.expected_bytes(self.pixels(), self.bit_depth);
        let needed = both.saturating_sub(PartFolder::stored_bytes(&self.output));
        let has_room = free_space(&self.output).is_none_or(|free| free >= needed);
        if !has_room {
            control.notify("the drive has no room for checkpoints, so none will be kept".into());
        }
        has_room
    }
}

fn assignment_of<'a>(folder: Option<&'a PartFolder>, bands: &'a [u32]) -> Assignment<'a> {
    fn check_band(folder: &PartFolder, band: u32) -> Result<(), ShardFault> {
        folder.check_part::<Census>(band).map(drop)
    }
    Assignment { folder, parts: bands, noun: "bands", check_part: &check_band }
}

impl Run<'_> {
    /// Makes the `missing` bands on other threads, while this one saves them and writes the file.
    fn attempt(&self, bands: Bands<'_>, missing: &[u32]) -> Result<StillFindings> {
        let Self { still, assignment: Assignment { folder, parts, .. }, encoder, .. } = self;
        let attempt = bands.attempt;
        let is_stored = |band: &u32| missing.binary_search(band).is_err();
        let stored = Vec::from_iter(parts.iter().copied().filter(is_stored));
        let shard = still.shard.zip(*folder);
        if let Some((shard, folder)) = shard {
            verdicts::begin(folder, shard, still.verify.is_some())?;
        }

        let verdict = OnceLock::new();
        let make = |sink: &mut Sink<'_, EncodedBand>| {
            let encode =
                |band: &Band| sink((band.census, attempt.on_cores(|| encoder.encode(band))?));
            if let Some(found) = bands.render(missing, &stored, encode)? {
                _ = verdict.set(found);
            }
            Ok(())
        };
        let mut census = Census::default();
        let mut last_band_at = self.began;
        let draft = overlap(1, make, |made| {
            let in_order = parts.iter().map(|&band| {
                let (found, bytes) = match folder.filter(|_| is_stored(&band)) {
                    Some(folder) => {
                        attempt.control.check().and_then(|()| folder.load(PartFile::Part(band)))?
                    }
                    None => self.checkpoint(band, made.recv().map_err(|_| Error::Cancelled)??)?,
                };
                census.add(found);
                Ok(bytes)
            });
            // The verdict comes after the last band, and all that can still arrive is its failure.
            let after_verdict = made.iter().filter_map(|late| late.err().map(Err));
            let ended = std::iter::from_fn(|| {
                last_band_at = Instant::now();
                None
            });
            self.write(in_order.chain(after_verdict).chain(ended), &verdict)
        })?;

        let verdict = verdict.into_inner();
        if let Some(draft) = draft {
            assignment::publish(draft, Some(self.began))?;
            folder.inspect(|folder| folder.finish());
        } else if let Some((shard, folder)) = shard.filter(|_| verdict.is_some()) {
            verdicts::save(folder, shard, verdict.as_ref())?;
        }
        Ok(StillFindings { census, verdict, joining: last_band_at.elapsed() })
    }

    fn checkpoint(&self, band: u32, (census, bytes): EncodedBand) -> Result<EncodedBand> {
        let is_due = self.save_from.is_some_and(|from| Instant::now() >= from);
        if let Some(folder) = self.assignment.folder.filter(|_| is_due) {
            folder.save(PartFile::Part(band), &census, &bytes)?;
        }
        Ok((census, bytes))
    }

    /// Takes all the `bands`, and gives the file that they make. A shard makes none.
    fn write(
        &self,
        mut bands: impl Iterator<Item = Result<Vec<u8>>>,
        verdict: &OnceLock<Verdict>,
    ) -> Result<Option<Draft>> {
        let Still { output, overwrite, shard, .. } = self.still;
        if shard.is_some() {
            return bands.try_for_each(|band| band.map(drop)).map(|()| None);
        }
        let mut draft = match self.assignment.folder {
            Some(folder) => folder.draft(output, *overwrite)?,
            None => Draft::create(output, *overwrite)?,
        };
        self.encoder
            .write(draft.file(), output, bands, || verdict.get().map(Verdict::to_string))?;
        Ok(Some(draft))
    }
}
