//! Julia morphing: previews, the marks on minibrots, and the searches behind them.

mod chain;
mod depth;
mod finder;
mod marks;
mod preview;
mod search;

pub use chain::MorphChain;
pub use depth::final_zoom;
pub use finder::{ChainLink, Finder, Landing, Origin, SearchResult};
pub use marks::{Mark, Marks};
pub use preview::MorphPreview;
pub use search::{Found, lowest_period};
