//! Transfers, layers, light, looks and locks, on the CPU and in the shader.

#[path = "../common/mod.rs"]
mod common;
#[path = "../export/studio.rs"]
#[allow(dead_code, reason = "only its pictures are used here")]
mod studio;

mod layers;
mod locks;
mod looks;
mod tone;
mod transfers;
mod twins;
