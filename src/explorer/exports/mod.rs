//! The queue of exports. It runs on a thread of its own, so it advances while no frame is drawn.

mod export;
mod queue;
mod records;

pub use export::Export;
pub use queue::{ExportQueue, ExportState, QueuedExport};
