//! <https://html.spec.whatwg.org/#navigation-and-session-history>

mod api;
mod download;
mod events;
mod fragment;
mod history;
mod initial_window;
mod lifecycle;
mod load;
mod location;
mod navigate;
mod refresh;
mod session_history;
mod targets;

pub use download::{Download, DownloadSink, DownloadState, download_link};
pub use lifecycle::{Loading, may_unload};
pub(crate) use lifecycle::{finish_loading, unload};
pub(crate) use load::{create_document, refresh_base_url};
pub(crate) use location::{CrossOriginLocation, Location};
pub use navigate::{HistoryMode, Navigation, Started, navigate, reload, stop};
pub use session_history::{SessionHistory, traverse_to};
pub use targets::navigate_target;
pub(crate) use targets::{close_by_script, is_closing};
