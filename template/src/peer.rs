//! A WebSocket that never blocks.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use anyhow::{Result, anyhow};
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::PollFlags;
use tungstenite::error::ProtocolError;
use tungstenite::handshake::HandshakeError;
use tungstenite::handshake::server::{Request, Response};
use tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tungstenite::{Error, Message, Utf8Bytes, WebSocket};

use crate::process;

const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// What may wait for a peer that does not read.
const MAX_UNSENT_BYTES: usize = 2 * MAX_MESSAGE_BYTES;

/// The library clears this much before every read, and a fork pays for each page that it touches.
const READ_BUFFER_BYTES: usize = 16 << 10;

/// A close frame holds no more.
const MAX_REASON_BYTES: usize = 123;

/// A TCP or Unix socket, preceded by what the supervisor has read from it.
struct Stream {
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

pub struct Peer {
    socket: WebSocket<Stream>,
    has_overflowed: bool,
}

/// Why a peer is gone.
pub enum Loss {
    /// With the reason that it gave.
    Closed(String),
    /// It has sent what cannot be taken.
    Refused(String),
}

impl Loss {
    pub fn into_reason(self) -> String {
        let (Loss::Closed(reason) | Loss::Refused(reason)) = self;
        reason
    }
}

/// `None` if the socket is only not ready.
fn unless_blocked<T>(outcome: Result<T, Error>) -> Result<Option<T>, Loss> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        Err(error @ (Error::Capacity(_) | Error::Utf8(_))) => Err(Loss::Refused(error.to_string())),
        Err(Error::Protocol(error)) if error != ProtocolError::ResetWithoutClosingHandshake => {
            Err(Loss::Refused(error.to_string()))
        }
        Err(error) => Err(Loss::Closed(error.to_string())),
    }
}

fn config() -> Option<WebSocketConfig> {
    let limit = Some(MAX_MESSAGE_BYTES);
    Some(
        WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .max_write_buffer_size(MAX_UNSENT_BYTES)
            .max_message_size(limit)
            .max_frame_size(limit),
    )
}

impl Peer {
    /// Answers the upgrade request in `head`, and gives that too.
    pub fn accept(socket: OwnedFd, head: Vec<u8>) -> Result<(Peer, Request)> {
        fcntl(&socket, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        let (stream, mut request) =
            (Stream { already_read: Cursor::new(head), socket: socket.into() }, Request::default());
        #[expect(clippy::result_large_err, reason = "the library sets the type")]
        let keep_request = |parsed: &Request, response: Response| {
            request = parsed.clone();
            Ok(response)
        };
        let socket = tungstenite::accept_hdr_with_config(stream, keep_request, config())
            .map_err(|error| anyhow!("refused a client: {error}"))?;
        Ok((Peer { socket, has_overflowed: false }, request))
    }

    /// Waits for the handshake. Fails with the server's refusal.
    pub fn connect(socket: OwnedFd, request: tungstenite::ClientRequestBuilder) -> Result<Peer> {
        let stream = Stream { already_read: Cursor::default(), socket: socket.into() };
        let socket = match tungstenite::client::client_with_config(request, stream, config()) {
            Ok((socket, _)) => socket,
            Err(HandshakeError::Failure(Error::Http(refusal))) => {
                anyhow::bail!("{}", String::from_utf8_lossy(refusal.body().as_deref().unwrap_or_default()).trim())
            }
            Err(error) => anyhow::bail!("{error}"),
        };
        let peer = Peer { socket, has_overflowed: false };
        fcntl(&peer, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok(peer)
    }

    /// The next message that has arrived.
    pub fn read(&mut self) -> Result<Option<Utf8Bytes>, Loss> {
        loop {
            return Ok(match unless_blocked(self.socket.read())? {
                None => None,
                Some(Message::Text(text)) => Some(text),
                Some(Message::Binary(bytes)) => Some(String::from_utf8_lossy(&bytes).into_owned().into()),
                Some(Message::Close(frame)) => {
                    return Err(Loss::Closed(frame.map(|frame| frame.reason.to_string()).unwrap_or_default()));
                }
                Some(_) => continue,
            });
        }
    }

    /// Queues a message. A failure shows in the next [`Peer::flush`] or [`Peer::read`].
    pub fn write(&mut self, text: impl Into<Utf8Bytes>) {
        self.has_overflowed |= matches!(self.socket.write(Message::text(text)), Err(Error::WriteBufferFull(_)));
    }

    /// Sends what is queued, and returns what to wait for on the socket.
    pub fn flush(&mut self) -> Result<PollFlags, Loss> {
        if self.has_overflowed {
            return Err(Loss::Refused(format!("its client has not read {} MB", MAX_UNSENT_BYTES >> 20)));
        }
        Ok(unless_blocked(self.socket.flush())?.map_or(PollFlags::POLLIN | PollFlags::POLLOUT, |()| PollFlags::POLLIN))
    }

    /// The process is its client's, and may be deep in a script, so ending one ends the other.
    pub fn exit(&mut self, loss: Loss) -> ! {
        if let Loss::Refused(reason) = loss {
            tracing::warn!("closed a connection: {reason}");
            let _ = self.socket.close(Some(CloseFrame {
                code: 1009.into(),
                reason: reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].into(),
            }));
        }
        let _ = self.socket.flush();
        // The client need not wait while the kernel takes the process apart.
        let _ = nix::sys::socket::shutdown(self.as_fd().as_raw_fd(), nix::sys::socket::Shutdown::Both);
        process::exit(0)
    }
}

impl AsFd for Peer {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.get_ref().socket.as_fd()
    }
}
