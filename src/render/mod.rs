//! The sampling pipeline. A [`SampleRequest`] is planned into a [`Renderer`], and all of its points go
//! through one [`Job`], whoever wants them.

mod accuracy;
mod adapter_records;
mod calibration;
mod cost;
mod cross_check;
mod forecast;
mod hardware;
mod job;
pub mod limit;
mod orbits;
mod planner;
mod prepared;
pub mod probe;
mod renderer;
mod request;
mod submission;
pub mod verify;

pub use adapter_records::{AdapterRecord, AdapterRecords};
pub use calibration::speeds as adapter_speeds;
pub use cross_check::check_colours;
pub use hardware::{Hardware, stand_in_notice};
pub use job::{Attempt, Job, Totals};
pub use planner::automatic_limit;
pub use renderer::Renderer;
pub use request::{Choices, DeviceChoice, EngineChoice, Plan, SampleRequest};
