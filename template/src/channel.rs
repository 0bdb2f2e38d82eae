use std::io::{self, IoSlice, IoSliceMut};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use nix::sys::socket::{self, AddressFamily, ControlMessage, ControlMessageOwned, MsgFlags, SockFlag, SockType};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

pub const MAX_MESSAGE: usize = 64 * 1024;

/// A local socket that carries whole messages, each with up to two descriptors.
pub struct Channel(OwnedFd);

impl Channel {
    pub fn pair() -> io::Result<(Channel, Channel)> {
        let (a, b) = socket::socketpair(AddressFamily::Unix, SockType::SeqPacket, None, SockFlag::SOCK_CLOEXEC)?;
        Ok((Channel(a), Channel(b)))
    }

    /// For the supervisor, which waits with tokio.
    pub fn into_async(self, interest: Interest) -> io::Result<AsyncFd<Channel>> {
        // SAFETY: a channel owns its descriptor, and never replaces it.
        Ok(unsafe { AsyncFd::register_with_interest(self, interest) }?)
    }

    /// Never blocks: fails with `WouldBlock` if the peer is far behind.
    pub fn send(&self, message: &[u8], fds: &[BorrowedFd]) -> io::Result<()> {
        let fds: Vec<RawFd> = fds.iter().map(AsRawFd::as_raw_fd).collect();
        let flags = MsgFlags::MSG_DONTWAIT | MsgFlags::MSG_NOSIGNAL;
        socket::sendmsg::<()>(
            self.as_raw_fd(),
            &[IoSlice::new(message)],
            &[ControlMessage::ScmRights(&fds)],
            flags,
            None,
        )?;
        Ok(())
    }

    /// Waits for a message. `None` once the peer has gone.
    pub fn receive(&self) -> io::Result<Option<(Vec<u8>, Vec<OwnedFd>)>> {
        let (mut message, mut space) = (vec![0; MAX_MESSAGE], nix::cmsg_space!([RawFd; 2]));
        let mut buffers = [IoSliceMut::new(&mut message)];
        let received =
            socket::recvmsg::<()>(self.as_raw_fd(), &mut buffers, Some(&mut space), MsgFlags::MSG_CMSG_CLOEXEC)?;
        let mut fds = Vec::new();
        for control in received.cmsgs()? {
            if let ControlMessageOwned::ScmRights(raw) = control {
                // SAFETY: the kernel has just made these descriptors for us.
                fds.extend(raw.into_iter().map(|fd| unsafe { OwnedFd::from_raw_fd(fd) }));
            }
        }
        let length = received.bytes;
        message.truncate(length);
        Ok((length > 0).then_some((message, fds)))
    }
}

impl From<OwnedFd> for Channel {
    fn from(fd: OwnedFd) -> Channel {
        Channel(fd)
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl AsRawFd for Channel {
    fn as_raw_fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }
}
