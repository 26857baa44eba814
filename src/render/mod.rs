//! The sampling pipeline. A [`Request`] is planned into a [`Renderer`], and all of its points go
//! through one [`Scheduler`], whoever wants them.

mod accuracy;
mod adapter_records;
mod calibration;
mod cross_check;
mod forecast;
mod hardware;
mod limit;
mod planner;
mod prepared;
pub mod probe;
mod renderer;
mod request;
mod scheduler;
pub mod verify;

pub use adapter_records::{AdapterRecord, AdapterRecords, Speeds};
pub use calibration::speeds as adapter_speeds;
pub use hardware::Hardware;
pub use limit::NOTABLE_UNDECIDED;
pub use renderer::Renderer;
pub use request::{Choices, DeviceChoice, EngineChoice, Plan, Request};
pub use scheduler::{Attempt, Scheduler, Totals};
