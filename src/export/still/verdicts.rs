//! The verdicts of a picture's shards, which are kept until it is assembled.
//!
//! A shard that is asked for a verdict first stores `None`, so that one which is killed while it
//! verifies cannot pass for one that was never asked.

use crate::control::Control;
use crate::error::{Result, ShardFault};
use crate::export::part_folder::{PartFile, PartFolder};
use crate::export::shard::Shard;
use crate::render::verify::{Outcome, Verdict};

/// Notes whether the shard now owes a verdict. One that an earlier run reached stays true.
pub fn begin(folder: &PartFolder, shard: Shard, is_asked: bool) -> Result<()> {
    if load(folder, shard).is_some() {
        Ok(())
    } else if is_asked {
        save(folder, shard, None)
    } else {
        _ = std::fs::remove_file(folder.path_of(PartFile::Verdict(shard.number())));
        Ok(())
    }
}

pub fn save(folder: &PartFolder, shard: Shard, verdict: Option<&Verdict>) -> Result<()> {
    folder.save(PartFile::Verdict(shard.number()), &verdict, &[])
}

/// Those of the `shards` that still owe a verdict.
pub fn faults(folder: &PartFolder, shards: &[Shard]) -> impl Iterator<Item = (ShardFault, Shard)> {
    let was_asked = |shard: &Shard| folder.path_of(PartFile::Verdict(shard.number())).exists();
    let owing =
        shards.iter().filter(move |shard| was_asked(shard) && load(folder, **shard).is_none());
    owing.map(|&shard| (ShardFault::Unverified, shard))
}

/// The verdict on the whole picture. If only some `shards` were verified, they can fail it but not
/// pass it.
pub fn merged(folder: &PartFolder, shards: &[Shard], control: &Control) -> Option<Verdict> {
    let verdicts = Vec::from_iter(shards.iter().filter_map(|&shard| load(folder, shard)));
    let verified = verdicts.len();
    let failed = verdicts.iter().find(|verdict| verdict.outcome() == Outcome::Failed).cloned();
    if failed.is_some() {
        // The other shards' sound pixels must not outweigh one machine's wrong ones.
        return failed;
    }
    if (1..shards.len()).contains(&verified) {
        let count = shards.len();
        control.notify(format!(
            "only {verified} of {count} shards were verified, so there is no verdict"
        ));
        return None;
    }
    verdicts.into_iter().reduce(Verdict::merge)
}

fn load(folder: &PartFolder, shard: Shard) -> Option<Verdict> {
    folder.load(PartFile::Verdict(shard.number())).ok()?.0
}
