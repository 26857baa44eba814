//! The library, as another program uses it: its interface, its accuracy and its layers.
//!
//! This is the suite that also runs without the feature `app`.

#[path = "../common/oracle.rs"]
#[allow(dead_code, reason = "other suites use the rest")]
mod oracle;

mod accuracy;
mod context;
mod isolation;
mod layers;
mod location;
mod setup;
