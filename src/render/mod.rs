//! The sampling pipeline. A [`Request`] is planned into a [`Renderer`], and all of its points go
//! through one [`Scheduler`], whoever wants them.

mod accuracy;
mod adapter_records;
mod calibration;
mod cost;
mod cross_check;
mod forecast;
mod hardware;
pub mod limit;
mod orbits;
mod planner;
mod prepared;
pub mod probe;
mod renderer;
mod request;
mod scheduler;
mod submission;
pub mod verify;

pub use adapter_records::{AdapterRecord, AdapterRecords, Speeds};
pub use calibration::speeds as adapter_speeds;
pub use cross_check::check_colours;
pub use hardware::Hardware;
pub use limit::NOTABLE_UNDECIDED;
pub use planner::automatic_limit;
pub use renderer::Renderer;
pub use request::{Choices, DeviceChoice, EngineChoice, Plan, Request};
pub use scheduler::{Attempt, Scheduler, Totals};
