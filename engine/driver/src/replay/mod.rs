//! Boots a page offline from what a real load has recorded, and later finds out whether a real load would equal it.
//! `docs/adoption.md` gives the rules.

mod fingerprint;
mod live;
mod offline;
mod recording;
mod verification;

pub use offline::{OfflineBoot, Utterance};
pub use recording::{Recorder, Recording};
pub use verification::{Answers, Extent};
