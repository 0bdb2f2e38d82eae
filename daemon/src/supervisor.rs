//! Listens, and hands each client to a fork. It runs no page code, and is out of the data path after the hand-over.

use std::future::pending;
use std::os::fd::AsFd;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use rustix::process::{Pid, PidfdFlags, pidfd_open};
use tine_template::Sockets;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::{LocalSet, spawn_local};

use crate::cli::ServeOptions;
use crate::listeners::{self, SocketFile};
use crate::routes;
use crate::templates::Templates;

/// After `accept` fails, most likely for want of descriptors.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);

pub fn serve(options: ServeOptions) -> Result<()> {
    // Before the runtime and the listeners exist, so that no template inherits them.
    let root_spares = if options.prepare.is_empty() { options.spares.into() } else { 0 };
    let root = tine_template::start_root(root_spares).context("cannot start the root template")?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    LocalSet::new().block_on(&runtime, async {
        tokio::select! {
            stopped = stop_requested(options.parent_pid) => stopped,
            failed = run(&options, root) => failed,
        }
    })
}

async fn run(options: &ServeOptions, root: Sockets) -> Result<()> {
    let tcp = options.tcp_port().map(|port| listeners::bind_tcp(&options.host, port)).transpose()?;
    let unix = options.socket.as_deref().map(listeners::bind_unix).transpose()?;
    let templates = Rc::new(Templates::boot(root, options.profiles(), options.spares.into()).await?);
    match (&tcp, &unix) {
        (Some(tcp), _) => println!("listening on ws://{}", tcp.local_addr()?),
        (None, unix) => unix.iter().for_each(|unix| println!("listening on ws+unix://{}:/", unix.path.display())),
    }
    let ended = templates.any_ended();
    tokio::pin!(ended);
    loop {
        let accepted = tokio::select! {
            accepted = accept_tcp(tcp.as_ref(), templates.clone()) => accepted,
            accepted = accept_unix(unix.as_ref(), templates.clone()) => accepted,
            () = &mut ended => bail!("a template ended unexpectedly"),
        };
        if let Err(error) = accepted {
            tracing::warn!("cannot accept a client: {error}");
            tokio::time::sleep(ACCEPT_RETRY_DELAY).await;
        }
    }
}

async fn accept_tcp(listener: Option<&TcpListener>, templates: Rc<Templates>) -> std::io::Result<()> {
    let Some(listener) = listener else { return pending().await };
    let (stream, _) = listener.accept().await?;
    stream.set_nodelay(true)?;
    spawn_local(async move { routes::answer(stream, true, &templates).await });
    Ok(())
}

async fn accept_unix(socket: Option<&SocketFile>, templates: Rc<Templates>) -> std::io::Result<()> {
    let Some(socket) = socket else { return pending().await };
    let (stream, _) = socket.listener.accept().await?;
    spawn_local(async move { routes::answer(stream, false, &templates).await });
    Ok(())
}

async fn stop_requested(parent: Option<i32>) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let parent_exit = async {
        let Some(pid) = parent.and_then(Pid::from_raw) else { return pending().await };
        let process = pidfd_open(pid, PidfdFlags::empty())
            .with_context(|| format!("cannot watch --parent-pid {}", pid.as_raw_nonzero()))?;
        let (report, exited) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            while poll(&mut [PollFd::new(process.as_fd(), PollFlags::POLLIN)], PollTimeout::NONE).is_err() {}
            report.send(())
        });
        Ok(exited.await?)
    };
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
        exited = parent_exit => exited,
    }
}
