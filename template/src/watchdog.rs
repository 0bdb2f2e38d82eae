//! Ends a fork when its client leaves, even if a script never lets the browser thread look at the socket.

use std::io::Cursor;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::sync::mpsc;
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::socket::{MsgFlags, recv};
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{Control, OpCode};

use crate::process;

const CHECK_INTERVAL_MS: u16 = 500;

/// How long the browser thread gets to act on the client's last messages.
const GRACE: Duration = Duration::from_millis(100);

const PEEKED_BYTES: usize = 1 << 20;

pub struct Watchdog(mpsc::Sender<OwnedFd>);

impl Watchdog {
    pub fn start() -> std::io::Result<Watchdog> {
        let (sender, sockets) = mpsc::channel::<OwnedFd>();
        std::thread::Builder::new().name("watchdog".into()).stack_size(128 << 10).spawn(move || {
            if let Ok(socket) = sockets.recv() {
                while !has_hung_up(&socket) && !has_unread_close(&socket) {}
                std::thread::sleep(GRACE);
                process::exit(0);
            }
        })?;
        Ok(Watchdog(sender))
    }

    pub fn watch(self, socket: OwnedFd) {
        let _ = self.0.send(socket);
    }
}

/// Waits up to one interval.
fn has_hung_up(socket: &OwnedFd) -> bool {
    let hang_up = PollFlags::from_bits_retain(libc::POLLRDHUP);
    poll(&mut [PollFd::new(socket.as_fd(), hang_up)], PollTimeout::from(CHECK_INTERVAL_MS)).is_ok_and(|ready| ready > 0)
}

/// A client that closes politely keeps the socket open until it is answered.
fn has_unread_close(socket: &OwnedFd) -> bool {
    let peek =
        |buffer: &mut [u8]| recv(socket.as_raw_fd(), buffer, MsgFlags::MSG_PEEK | MsgFlags::MSG_DONTWAIT).unwrap_or(0);
    if peek(&mut [0]) == 0 {
        return false;
    }
    let mut unread = vec![0; PEEKED_BYTES];
    let length = peek(&mut unread);
    let mut frames = Cursor::new(&unread[..length]);
    while let Ok(Some((header, payload))) = FrameHeader::parse(&mut frames) {
        frames.set_position(frames.position().saturating_add(payload));
        // The unread bytes may start inside a frame, so only a well-formed frame at their very end counts.
        if header.opcode == OpCode::Control(Control::Close) && header.is_final && header.mask.is_some() {
            return payload < 126 && frames.position() == length as u64;
        }
    }
    false
}
