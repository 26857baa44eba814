//! Every engine against rug, the arithmetic under them, verification, and faults of the GPU.

#[path = "../common/mod.rs"]
mod common;

mod oracle;
