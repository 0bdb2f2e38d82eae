//! The daemon's first process. It runs no page code, and is out of the data path once a fork has a client's socket.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use tine_template::messages::Settings;
use tokio::task::{LocalSet, spawn_local};

use crate::access::Token;
use crate::cli::DaemonOptions;
use crate::config::Config;
use crate::connections::Connections;
use crate::processes::Processes;
use crate::status::{Phase, Status};
use crate::templates::{Templates, Workshop};

const IDLE_CHECK_INTERVAL: Duration = Duration::from_millis(10);

pub struct Supervisor {
    pub templates: Templates,
    pub connections: Connections,
    pub processes: Rc<Processes>,
    pub token: Option<Token>,
    pub phase: Cell<Phase>,
    started: Instant,
}

impl Supervisor {
    /// Runs `life`, and then ends every template and fork.
    pub fn run<T>(
        options: &DaemonOptions,
        token: Option<Token>,
        is_long_lived: bool,
        life: impl AsyncFnOnce(&Rc<Supervisor>) -> Result<T>,
    ) -> Result<T> {
        let Config { profiles, secrets } = Config::load(options)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        LocalSet::new().block_on(&runtime, async {
            let (processes, limits, log_format) = (Processes::start()?, options.limits, options.log_format);
            let settings = Settings {
                spares: options.spares.into(),
                shares_files: token.is_none(),
                is_long_lived,
                fast_forwards: options.fast_forward,
            };
            let folders = options.folders.clone();
            let workshop = Workshop { processes: processes.clone(), settings, limits, log_format, folders, secrets };
            let supervisor = Rc::new(Supervisor {
                templates: Templates::new(workshop, profiles, !options.no_adopt)?,
                connections: Connections::new(limits, processes.clone()),
                processes,
                token,
                phase: Cell::new(Phase::Booting),
                started: Instant::now(),
            });
            let own = supervisor.clone();
            spawn_local(async move { own.templates.keep_up().await });
            let outcome = life(&supervisor).await;
            supervisor.processes.end_all();
            outcome
        })
    }

    /// Starts the engine and, unless `is_lazy`, boots the configured profiles.
    pub async fn boot(&self, is_lazy: bool) -> Result<()> {
        self.templates.root.prepare().await.map_err(|failure| anyhow!(failure.message))?;
        if !is_lazy {
            self.templates.prepare_all().await.map_err(|failure| anyhow!(failure.message))?;
        }
        self.phase.set(Phase::Ready);
        Ok(())
    }

    /// Refuses new clients, and waits up to `limit` for the others. Returns how many are left.
    pub async fn drain(&self, limit: Duration) -> usize {
        self.phase.set(Phase::Draining);
        let deadline = Instant::now() + limit;
        loop {
            let (connections, forks) = self.connections.status();
            let left = connections.open + connections.queued;
            if left == 0 && forks.started == forks.ended || Instant::now() >= deadline {
                return left;
            }
            tokio::time::sleep(IDLE_CHECK_INTERVAL).await;
        }
    }

    pub fn status(&self) -> Status {
        let (connections, forks) = self.connections.status();
        Status {
            version: env!("CARGO_PKG_VERSION").into(),
            phase: self.phase.get(),
            uptime_seconds: self.started.elapsed().as_secs_f64(),
            connections,
            forks,
            adoption: self.templates.learned.as_ref().map(|learned| learned.status()).unwrap_or_default(),
            templates: self.templates.slots().iter().map(|slot| slot.status()).collect(),
        }
    }
}
