//! Templates, spares and forks.
//!
//! A template is a process that has done some work and frozen. It keeps a few forks of itself waiting, the spares,
//! which all read one socket: whichever gets a client's connection from it serves that client and then exits.
//! The supervisor holds the other end, and a control socket on which it can ask for a template derived from this one.

mod boot;
mod channel;
mod connection;
mod process;
mod rehearsal;
mod template;
mod watchdog;

pub use channel::{Channel, MAX_MESSAGE};
use serde::{Deserialize, Serialize};
pub use template::start_root;

/// A named recipe for a booted page.
#[derive(Clone, Serialize, Deserialize, Debug)]
pub struct Profile {
    pub name: String,
    pub url: String,
}

/// Asks a template for another, which has these profiles booted. It comes with the new template's [`Sockets`].
#[derive(Serialize, Deserialize)]
pub struct Derive {
    pub profiles: Vec<Profile>,
    pub spares: usize,
}

/// A booted page, as `/json/list` shows it.
#[derive(Clone, Serialize, Deserialize, Debug)]
pub struct PageInfo {
    pub id: String,
    pub title: String,
    pub url: String,
}

/// The one message that a template sends on its control socket: its pages, or why it could not start.
pub type Started = Result<Vec<PageInfo>, String>;

/// One side's ends of a template's two sockets.
pub struct Sockets {
    pub control: Channel,
    /// Carries each client's socket, with the bytes of the HTTP request that were read from it.
    pub clients: Channel,
}

impl Sockets {
    pub fn pair() -> std::io::Result<(Sockets, Sockets)> {
        let (control, clients) = (Channel::pair()?, Channel::pair()?);
        Ok((Sockets { control: control.0, clients: clients.0 }, Sockets { control: control.1, clients: clients.1 }))
    }
}
