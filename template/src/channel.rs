use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Seek, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::socket::{self, AddressFamily, ControlMessage, ControlMessageOwned, MsgFlags, SockFlag, SockType};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::unix::AsyncFd;

/// A longer message travels in a memory file, as the last descriptor, and `IN_FILE` takes its place.
const MAX_INLINE_BYTES: usize = 16 << 10;
const IN_FILE: &[u8] = b"\0";
const MAX_BYTES: u64 = 256 << 20;

/// A local socket that carries whole messages, each with up to three descriptors.
pub struct Channel(OwnedFd);

impl Channel {
    pub fn pair() -> io::Result<(Channel, Channel)> {
        let (a, b) = socket::socketpair(AddressFamily::Unix, SockType::SeqPacket, None, SockFlag::SOCK_CLOEXEC)?;
        Ok((Channel(a), Channel(b)))
    }

    /// For the supervisor, which waits with tokio.
    pub fn into_async(self) -> io::Result<AsyncFd<Channel>> {
        fcntl(&self, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        // SAFETY: a channel owns its descriptor, and never replaces it.
        Ok(unsafe { AsyncFd::register(self) }?)
    }

    pub fn send(&self, message: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
        let bytes = serde_json::to_vec(message)?;
        if bytes.len() <= MAX_INLINE_BYTES {
            return self.send_bytes(&bytes, fds);
        }
        let mut file = File::from(memfd_create(c"tine message", MFdFlags::MFD_CLOEXEC)?);
        file.write_all(&bytes)?;
        file.rewind()?;
        self.send_bytes(IN_FILE, &[fds, &[file.as_fd()]].concat())
    }

    fn send_bytes(&self, bytes: &[u8], fds: &[BorrowedFd]) -> io::Result<()> {
        let fds: Vec<RawFd> = fds.iter().map(AsRawFd::as_raw_fd).collect();
        let rights = [ControlMessage::ScmRights(&fds)];
        socket::sendmsg::<()>(self.as_raw_fd(), &[IoSlice::new(bytes)], &rights, MsgFlags::MSG_NOSIGNAL, None)?;
        Ok(())
    }

    /// `None` once the peer has gone.
    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<Option<(T, Vec<OwnedFd>)>> {
        let (mut bytes, mut space) = (vec![0; MAX_INLINE_BYTES], nix::cmsg_space!([RawFd; 4]));
        let mut buffers = [IoSliceMut::new(&mut bytes)];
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
        bytes.truncate(length);
        if let Some(file) = fds.pop_if(|_| bytes == IN_FILE).map(File::from) {
            bytes.clear();
            let length = file.metadata()?.len().min(MAX_BYTES);
            file.take(length).read_to_end(&mut bytes)?;
        }
        Ok(if length == 0 { None } else { Some((serde_json::from_slice(&bytes)?, fds)) })
    }
}

impl From<OwnedFd> for Channel {
    fn from(fd: OwnedFd) -> Channel {
        Channel(fd)
    }
}

impl From<Channel> for OwnedFd {
    fn from(channel: Channel) -> OwnedFd {
        channel.0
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
