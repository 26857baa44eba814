//! What several test binaries share. Each takes it with `#[path = "../common/mod.rs"] mod common;`.
#![allow(dead_code, reason = "no binary uses all of it")]

pub mod oracle;
