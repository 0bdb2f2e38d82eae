//! A WebSocket that never blocks.

use std::fs::File;
use std::io::ErrorKind;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use anyhow::{Context, Result};
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::PollFlags;
use tungstenite::error::ProtocolError;
use tungstenite::handshake::HandshakeError;
use tungstenite::handshake::machine::TryParse;
use tungstenite::handshake::server::Request;
use tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tungstenite::{Error, Message, Utf8Bytes, WebSocket};

use crate::process;

const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// What may wait for a peer that does not read.
const MAX_UNSENT_BYTES: usize = 2 * MAX_MESSAGE_BYTES;

/// The library clears this much before every read, and a fork pays for each page that it touches.
const READ_BUFFER_BYTES: usize = 16 << 10;

/// A close frame holds no more.
pub const MAX_CLOSE_REASON_BYTES: usize = 123;

pub struct Peer {
    socket: WebSocket<File>,
    has_overflowed: bool,
    /// Whether a ping has been answered since this was last cleared.
    pub has_ponged: bool,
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
    /// Takes over a socket whose upgrade the supervisor has accepted, and gives the request in `head` too.
    pub fn accept(socket: OwnedFd, head: Vec<u8>) -> Result<(Peer, Request)> {
        fcntl(&socket, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        let (_, request) = Request::try_parse(&head)?.context("the request is not whole")?;
        Ok((
            Peer {
                socket: WebSocket::from_raw_socket(socket.into(), Role::Server, config()),
                has_overflowed: false,
                has_ponged: false,
            },
            request,
        ))
    }

    /// Waits for the handshake. Fails with the server's refusal.
    pub fn connect(socket: OwnedFd, request: tungstenite::ClientRequestBuilder) -> Result<Peer> {
        let socket = match tungstenite::client::client_with_config(request, File::from(socket), config()) {
            Ok((socket, _)) => socket,
            Err(HandshakeError::Failure(Error::Http(refusal))) => {
                anyhow::bail!("{}", String::from_utf8_lossy(refusal.body().as_deref().unwrap_or_default()).trim())
            }
            Err(error) => anyhow::bail!("{error}"),
        };
        let peer = Peer { socket, has_overflowed: false, has_ponged: false };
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
                Some(other) => {
                    self.has_ponged |= other.is_pong();
                    continue;
                }
            });
        }
    }

    /// Queues a message. A failure shows in the next [`Peer::flush`] or [`Peer::read`].
    pub fn write(&mut self, text: impl Into<Utf8Bytes>) {
        self.has_overflowed |= matches!(self.socket.write(Message::text(text)), Err(Error::WriteBufferFull(_)));
    }

    pub fn ping(&mut self) {
        let _shows_in_the_next_flush = self.socket.write(Message::Ping(Default::default()));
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
                reason: reason[..reason.floor_char_boundary(MAX_CLOSE_REASON_BYTES)].into(),
            }));
        }
        let _ = self.socket.flush();
        // The client need not wait while the kernel takes the process apart.
        let _ = nix::sys::socket::shutdown(self.as_fd().as_raw_fd(), nix::sys::socket::Shutdown::Both);
        crate::footprint::survey();
        tine_js::precompile::note_compiled();
        process::exit(0)
    }
}

impl AsFd for Peer {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.get_ref().as_fd()
    }
}
