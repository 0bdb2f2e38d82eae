//! Opens the sockets that clients connect to.

use std::io::ErrorKind;
use std::net::{TcpListener, ToSocketAddrs};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nix::sys::stat::{Mode, umask};

pub fn bind_tcp(host: &str, port: u16) -> Result<tokio::net::TcpListener> {
    let bind = || {
        let addresses: Vec<_> = (host, port).to_socket_addrs()?.collect();
        // Anyone who can connect gets the booted pages, with their sessions.
        ensure!(addresses.iter().all(|address| address.ip().is_loopback()), "only loopback addresses are supported");
        let listener = TcpListener::bind(&addresses[..])?;
        listener.set_nonblocking(true)?;
        Ok(tokio::net::TcpListener::from_std(listener)?)
    };
    bind().with_context(|| format!("cannot listen on {host}:{port}"))
}

/// Removes its file when it is dropped.
pub struct SocketFile {
    pub listener: tokio::net::UnixListener,
    pub path: PathBuf,
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

fn is_abandoned_socket(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.file_type().is_socket())
        && UnixStream::connect(path).is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
}

pub fn bind_unix(path: &Path) -> Result<SocketFile> {
    let bind = || {
        if is_abandoned_socket(path) {
            std::fs::remove_file(path)?;
        }
        // The file must never exist with a wider mode.
        let old_mask = umask(Mode::from_bits_truncate(0o177));
        let listener = UnixListener::bind(path);
        umask(old_mask);
        let listener = listener?;
        listener.set_nonblocking(true)?;
        anyhow::Ok(SocketFile {
            listener: tokio::net::UnixListener::from_std(listener)?,
            path: std::path::absolute(path)?,
        })
    };
    bind().with_context(|| format!("cannot listen on the socket {}", path.display()))
}
