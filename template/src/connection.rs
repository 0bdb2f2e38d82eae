//! Serves one client on the browser's own thread.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;

use anyhow::{Result, anyhow};
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use tine_web::{browser, event_loop};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, Message, WebSocket};

use crate::process;

const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// What may wait for a client that does not read.
const MAX_UNSENT_BYTES: usize = 2 * MAX_MESSAGE_BYTES;

/// The library clears this much before every read, and a fork pays for each page that it touches.
const READ_BUFFER_BYTES: usize = 16 << 10;

/// A TCP or Unix socket, preceded by what the supervisor has read from it.
pub struct Stream {
    already_read: Cursor<Vec<u8>>,
    socket: File,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.already_read.read(buffer)? {
            0 => self.socket.read(buffer),
            count => Ok(count),
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Answers the upgrade request.
pub fn accept(socket: OwnedFd, request: Vec<u8>) -> Result<WebSocket<Stream>> {
    fcntl(&socket, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_write_buffer_size(MAX_UNSENT_BYTES)
        .max_message_size(Some(MAX_MESSAGE_BYTES))
        .max_frame_size(Some(MAX_MESSAGE_BYTES));
    let stream = Stream { already_read: Cursor::new(request), socket: socket.into() };
    tungstenite::accept_with_config(stream, Some(config)).map_err(|error| anyhow!("refused a client: {error}"))
}

struct Client {
    socket: RefCell<WebSocket<Stream>>,
    fd: OwnedFd,
}

fn would_block(error: &Error) -> bool {
    matches!(error, Error::Io(error) if error.kind() == ErrorKind::WouldBlock)
}

impl Client {
    /// Handles every message that has arrived.
    fn receive(&self) {
        loop {
            let message = self.socket.borrow_mut().read();
            match message {
                Ok(Message::Text(text)) => tine_cdp::receive(&text),
                Ok(Message::Binary(bytes)) => tine_cdp::receive(&String::from_utf8_lossy(&bytes)),
                Ok(Message::Close(_)) => self.end(None),
                Ok(_) => {}
                Err(error) if would_block(&error) => return,
                Err(error) => self.end(Some(error)),
            }
            // The next command may keep the thread for long.
            self.send();
        }
    }

    /// Sends what is queued, and returns what to wait for on the socket.
    fn send(&self) -> PollFlags {
        let mut socket = self.socket.borrow_mut();
        let results: Vec<_> =
            tine_cdp::take_outgoing().into_iter().map(|text| socket.write(Message::text(text))).collect();
        let flushed = socket.flush();
        drop(socket);
        let is_drained = flushed.is_ok();
        if let Some(error) =
            results.into_iter().chain([flushed]).filter_map(Result::err).find(|error| !would_block(error))
        {
            self.end(Some(error));
        }
        if is_drained { PollFlags::POLLIN } else { PollFlags::POLLIN | PollFlags::POLLOUT }
    }

    /// The process is the connection's, and may be deep in a script, so ending one ends the other.
    fn end(&self, error: Option<Error>) -> ! {
        if let Some(Error::WriteBufferFull(_)) = error {
            tracing::warn!("closed a connection whose client has not read {} MB", MAX_UNSENT_BYTES >> 20);
        }
        if let Some(error @ (Error::Capacity(_) | Error::Utf8(_))) = error {
            tracing::warn!("closed a connection: {error}");
            let frame = tungstenite::protocol::CloseFrame { code: 1009.into(), reason: error.to_string().into() };
            let _ = self.socket.borrow_mut().close(Some(frame));
        }
        let _ = self.socket.borrow_mut().flush();
        // The client need not wait while the kernel takes the process apart.
        let _ = nix::sys::socket::shutdown(std::os::fd::AsRawFd::as_raw_fd(&self.fd), nix::sys::socket::Shutdown::Both);
        process::exit(0)
    }
}

pub fn serve(socket: OwnedFd, request: Vec<u8>) -> Result<()> {
    let client = Rc::new(Client { fd: socket.try_clone()?, socket: RefCell::new(accept(socket, request)?) });
    let blocked = client.clone();
    browser::serve_while_blocked(move |other| {
        let other = other.map(|fd| PollFd::new(fd, PollFlags::POLLIN));
        let mut fds: Vec<_> = other.into_iter().chain([PollFd::new(blocked.fd.as_fd(), blocked.send())]).collect();
        let _ = poll(&mut fds, PollTimeout::NONE);
        blocked.receive();
    });
    tine_web::resume();
    loop {
        if event_loop::wait(Some((client.fd.as_fd(), client.send())), None) {
            client.receive();
        }
        event_loop::run_ready();
    }
}
