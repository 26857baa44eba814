//! What several test binaries share. Each takes it with `#[path = "../common/mod.rs"] mod common;`.
#![allow(dead_code, reason = "no binary uses all of it")]

pub mod edges;
pub mod oracle;
pub mod places;
pub mod test_gpu;

/// Sorted; none if the folder is not there.
pub fn names_in(folder: &std::path::Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|it| it.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The mean difference between two runs of bytes, in levels.
pub fn mean_difference(ours: &[u8], theirs: &[u8]) -> f64 {
    assert_eq!(ours.len(), theirs.len());
    let differences = ours.iter().zip(theirs).map(|(a, b)| f64::from(a.abs_diff(*b)));
    differences.sum::<f64>() / ours.len() as f64
}
