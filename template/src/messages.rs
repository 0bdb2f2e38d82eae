//! What the supervisor, templates and forks say to each other.

use serde::{Deserialize, Serialize};

use crate::Exit;
use crate::recipe::Profile;
use crate::static_files::Site;

/// What holds for the root template and all that is forked from it.
#[derive(Serialize, Deserialize, Clone, Copy)]
pub struct Settings {
    pub spares: usize,
    /// Whether clients may name files of this machine.
    pub shares_files: bool,
    /// Whether forks go on optimising scripts, which pays only in a long session.
    pub is_long_lived: bool,
    pub fast_forwards: bool,
}

/// The first message on the root's control socket. It comes with the socket of its [`Errand`]s, the reading end of the
/// supervisor's lifeline, and the bytes of the static files.
#[derive(Serialize, Deserialize)]
pub struct StartRoot {
    pub settings: Settings,
    pub sites: Vec<Site>,
}

/// Asks a template for another. It comes with the new template's control socket and that of its [`Errand`]s.
#[derive(Serialize, Deserialize)]
pub struct Derive {
    /// For each page, the profiles that make it, one after another. A template that has a page goes on with that one.
    pub pages: Vec<Vec<Profile>>,
    /// In the place of profiles: a load that a test has recorded.
    pub lesson: Option<String>,
}

/// What a template says on its control socket.
#[derive(Serialize, Deserialize)]
pub enum Report {
    /// At once, and then every second until it has frozen, unless a script keeps the thread.
    Booting {
        pid: i32,
        /// What it is doing, for people.
        stage: String,
    },
    Frozen(Frozen),
    Failed(BootFailure),
    /// How many are waiting.
    Spares(usize),
    Exited(Exit),
}

#[derive(Serialize, Deserialize)]
pub struct Frozen {
    pub pages: Vec<PageInfo>,
    /// Whether an [`Errand::Recheck`] has anything to look at.
    pub has_sources: bool,
}

/// A booted page, as `/json/list` shows it.
#[derive(Clone, Serialize, Deserialize, Debug)]
pub struct PageInfo {
    pub id: String,
    pub title: String,
    pub url: String,
}

#[derive(Clone, Serialize, Deserialize, Debug)]
pub struct BootFailure {
    pub message: String,
    /// A PNG file, in Base64.
    pub screenshot: Option<String>,
}

impl From<anyhow::Error> for BootFailure {
    fn from(error: anyhow::Error) -> BootFailure {
        BootFailure { message: format!("{error:#}"), screenshot: None }
    }
}

/// The supervisor adds this to a context's request, if it wants the first load recorded.
pub const LESSON_HEADER: &str = "x-tine-lesson";

/// Work for the next free spare. It comes with a socket for the fork's [`Notice`]s, which closes when the fork ends.
#[derive(Serialize, Deserialize)]
pub enum Errand {
    /// Also comes with a client's socket, on which the supervisor has accepted the upgrade `request`.
    Serve { request: Vec<u8> },
    /// Find out whether the server still has the scripts and stylesheets that the template booted from.
    Recheck,
}

/// What a fork says to the supervisor.
#[derive(Serialize, Deserialize)]
pub enum Notice {
    /// Before it touches the client's socket. Until then the errand can go to another fork.
    Taken {
        pid: i32,
    },
    Rechecked {
        change: Option<String>,
    },
    /// Comes with a socket, which the supervisor answers as it would a client's.
    Dial,
    /// Comes with a socket. The supervisor passes both on to the fork that serves the client itself.
    Tunnel {
        host: String,
        port: u16,
    },
    Loaded(tine_playwright::adoption::FirstLoad),
}
