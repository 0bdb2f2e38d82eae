//! The sockets that clients connect to.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::stat::{Mode, umask};
use tokio::net::{TcpListener, TcpSocket, UnixListener};

use crate::access::Peer;
use crate::routes;
use crate::supervisor::Supervisor;

/// After `accept` fails, most likely for want of descriptors.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);
const BACKLOG: u32 = 4096;

/// Removes its socket file when it is dropped.
pub enum Listener {
    Tcp(TcpListener, SocketAddr),
    Unix(UnixListener, PathBuf),
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Listener::Unix(_, path) = self {
            let _ = std::fs::remove_file(path);
        }
    }
}

fn is_abandoned_socket(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.file_type().is_socket())
        && UnixStream::connect(path).is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
}

fn listen(address: &SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(*address)?;
    socket.listen(BACKLOG)
}

/// Each connection takes two descriptors here, and the usual limit is 1024.
pub fn allow_many_descriptors() {
    let _ = getrlimit(Resource::RLIMIT_NOFILE).and_then(|(_, most)| setrlimit(Resource::RLIMIT_NOFILE, most, most));
}

impl Listener {
    pub fn tcp(host: &str, port: u16, has_token: bool) -> Result<Listener> {
        let bind = || {
            let addresses: Vec<_> = (host, port).to_socket_addrs()?.collect();
            // Anyone who can connect gets the booted pages, with their sessions.
            let is_local = addresses.iter().all(|address| address.ip().is_loopback());
            ensure!(is_local || has_token, "without --token-file, only loopback addresses are allowed");
            let (first, others) = addresses.split_first().context("the name has no address")?;
            let listener =
                match listen(first).or_else(|error| others.iter().find_map(|other| listen(other).ok()).ok_or(error)) {
                    Err(error) if error.kind() == ErrorKind::AddrInUse => {
                        bail!("{error}. Choose another with --port. `tine status` shows whether a daemon has this one")
                    }
                    listener => listener?,
                };
            let address = listener.local_addr()?;
            Ok(Listener::Tcp(listener, address))
        };
        bind().with_context(|| format!("cannot listen on {host}:{port}"))
    }

    pub fn unix(path: &Path) -> Result<Listener> {
        let bind = || {
            if is_abandoned_socket(path) {
                std::fs::remove_file(path)?;
            }
            // The file must never exist with a wider mode.
            let old_mask = umask(Mode::from_bits_truncate(0o177));
            let listener = UnixListener::bind(path);
            umask(old_mask);
            anyhow::Ok(Listener::Unix(listener?, std::path::absolute(path)?))
        };
        bind().with_context(|| format!("cannot listen on the socket {}", path.display()))
    }

    /// Ends with a slash only if it is a Unix socket's.
    pub fn endpoint(&self) -> String {
        match self {
            Listener::Tcp(_, address) => format!("ws://{address}"),
            Listener::Unix(_, path) => format!("ws+unix://{}:/", path.display()),
        }
    }

    /// Answers clients for as long as the supervisor runs.
    pub fn serve(self, supervisor: Rc<Supervisor>) {
        tokio::task::spawn_local(async move {
            loop {
                if let Err(error) = self.accept(supervisor.clone()).await {
                    tracing::warn!(%error, "cannot accept a client");
                    tokio::time::sleep(ACCEPT_RETRY_DELAY).await;
                }
            }
        });
    }

    async fn accept(&self, supervisor: Rc<Supervisor>) -> io::Result<()> {
        match self {
            Listener::Unix(listener, _) => routes::answer(supervisor, listener.accept().await?.0, Peer::Unix),
            Listener::Tcp(listener, _) => {
                let (stream, client) = listener.accept().await?;
                let server = stream.local_addr()?;
                stream.set_nodelay(true)?;
                routes::answer(supervisor, stream, Peer::Tcp { client, server });
            }
        }
        Ok(())
    }
}
