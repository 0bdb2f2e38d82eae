//! What `/status` answers, and `tine status` and `/metrics` show.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tine_template::Exit;

#[derive(Serialize, Deserialize)]
pub struct Status {
    pub version: String,
    pub phase: Phase,
    pub uptime_seconds: f64,
    pub connections: ConnectionStatus,
    pub forks: ForkStatus,
    pub adoption: AdoptionStatus,
    pub templates: Vec<TemplateStatus>,
}

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq, Debug)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Booting,
    Ready,
    Draining,
}

/// How the first loads of Playwright's contexts have gone.
#[derive(Serialize, Deserialize, Default)]
pub struct AdoptionStatus {
    pub adopted: u64,
    /// The others, by why they were loaded for real.
    pub refusals: std::collections::BTreeMap<String, u64>,
}

impl AdoptionStatus {
    pub fn refused(&self) -> u64 {
        self.refusals.values().sum()
    }

    /// `None` before any load.
    pub fn describe(&self) -> Option<String> {
        let (total, reasons) = (self.adopted + self.refused(), self.refusals.iter());
        let reasons: String = reasons.map(|(reason, count)| format!("\n  {count} not, since {reason}")).collect();
        (total > 0).then(|| format!("{} of {total} first loads adopted a boot{reasons}", self.adopted))
    }
}

#[derive(Serialize, Deserialize)]
pub struct ConnectionStatus {
    pub open: usize,
    pub queued: usize,
    pub limit: usize,
    pub accepted: u64,
    pub refused: u64,
}

#[derive(Serialize, Deserialize, Clone, Copy, Default)]
pub struct ForkStatus {
    pub started: u64,
    pub ended: u64,
    /// Of those that have ended: crashed, or were killed.
    pub died: u64,
    /// The sum of the waits from a request to its fork.
    pub wait_seconds: f64,
    /// The sum over those that have ended.
    pub cpu_seconds: f64,
    /// Of the largest, with what it shared.
    pub peak_bytes: u64,
}

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq, Debug)]
#[serde(rename_all = "lowercase")]
pub enum TemplateState {
    Unbooted,
    Booting,
    Ready,
    Failed,
}

#[derive(Serialize, Deserialize)]
pub struct TemplateStatus {
    pub name: String,
    pub is_from_client: bool,
    pub state: TemplateState,
    pub error: Option<String>,
    pub pid: Option<i32>,
    pub age_seconds: Option<f64>,
    pub boot_seconds: Option<f64>,
    pub memory_bytes: Option<u64>,
    pub spares: usize,
    pub boots: u64,
    pub failed_boots: u64,
    pub forks: u64,
}

impl ForkStatus {
    pub fn note_start(&mut self, wait: Duration) {
        self.started += 1;
        self.wait_seconds += wait.as_secs_f64();
    }

    pub fn note_end(&mut self, exit: Option<Exit>, has_died: bool) {
        self.ended += 1;
        self.died += u64::from(has_died);
        self.cpu_seconds += exit.map_or(0.0, |exit| exit.cpu.as_secs_f64());
        self.peak_bytes = exit.map_or(0, |exit| exit.peak_bytes).max(self.peak_bytes);
    }
}

/// A phase or a state, as the JSON has it.
pub fn word(state: impl std::fmt::Debug) -> String {
    format!("{state:?}").to_lowercase()
}
