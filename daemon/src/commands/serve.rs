//! `tine serve`

use std::future::pending;
use std::io::Write;
use std::os::fd::AsFd;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use rustix::process::{Pid, PidfdFlags, pidfd_open};
use tokio::signal::unix::{SignalKind, signal};

use crate::access::Token;
use crate::cli::ServeOptions;
use crate::listeners::{Listener, allow_many_descriptors};
use crate::supervisor::Supervisor;

pub fn serve(options: &ServeOptions) -> Result<()> {
    let has_profiles = options.daemon.config.is_some() || !options.daemon.prepare.is_empty();
    ensure!(options.fork || !has_profiles, "--prepare and --config need --fork");
    let token = options.token_file.as_deref().map(Token::read).transpose()?;
    allow_many_descriptors();
    Supervisor::run(&options.daemon, token, !options.fork, async |supervisor| {
        let mut interrupt = signal(SignalKind::interrupt())?;
        tokio::select! {
            _ = interrupt.recv() => Ok(()),
            exited = parent_exit(options.parent_pid) => exited,
            drained = serve_until_drained(supervisor, options) => drained,
        }
    })
}

async fn serve_until_drained(supervisor: &Rc<Supervisor>, options: &ServeOptions) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let tcp = options.tcp_port().map(|port| Listener::tcp(&options.host, port, supervisor.token.is_some()));
    let listeners: Vec<_> =
        tcp.into_iter().chain(options.socket.as_deref().map(Listener::unix)).collect::<Result<_>>()?;
    let endpoint = listeners[0].endpoint();
    listeners.into_iter().for_each(|listener| listener.serve(supervisor.clone()));
    tokio::select! {
        _ = terminate.recv() => return Ok(()),
        booted = supervisor.boot(options.lazy) => booted?,
    }
    let _even_if_nobody_reads = writeln!(std::io::stdout(), "listening on {endpoint}");

    terminate.recv().await;
    tracing::info!(open = supervisor.connections.status().0.open, "draining");
    tokio::select! {
        _ = terminate.recv() => {}
        left = supervisor.drain(Duration::from_secs(options.drain_timeout.into())) => if left > 0 {
            tracing::warn!(left, "cut off the connections that outlasted --drain-timeout");
        }
    }
    Ok(())
}

async fn parent_exit(parent: Option<i32>) -> Result<()> {
    let Some(pid) = parent.and_then(Pid::from_raw) else { return pending().await };
    let process = pidfd_open(pid, PidfdFlags::empty())
        .with_context(|| format!("cannot watch --parent-pid {}", pid.as_raw_nonzero()))?;
    let (report, exited) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || {
        while poll(&mut [PollFd::new(process.as_fd(), PollFlags::POLLIN)], PollTimeout::NONE).is_err() {}
        report.send(())
    });
    Ok(exited.await?)
}
