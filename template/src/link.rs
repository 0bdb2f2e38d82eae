//! A fork's line to the supervisor.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;

use crate::Channel;
use crate::messages::Notice;

static LINK: OnceLock<Channel> = OnceLock::new();

/// Tells the supervisor that this fork has taken the errand. The link stays open until the fork ends.
pub(crate) fn open(link: Channel) -> io::Result<&'static Channel> {
    let link = LINK.get_or_init(|| link);
    link.send(&Notice::Taken { pid: nix::unistd::getpid().as_raw() }, &[])?;
    Ok(link)
}

pub(crate) fn get() -> &'static Channel {
    LINK.get().expect("only a fork asks for its link")
}

/// A new connection to the daemon, on which a fork speaks HTTP and WebSocket as any client would. It needs no token,
/// waits in no queue, and is served during a drain. If the fork at its other end dies, a close frame says why.
pub fn dial() -> io::Result<UnixStream> {
    send_socket(&Notice::Dial)
}

/// A socket that the relay joins to one on its client's machine.
pub(crate) fn open_tunnel(host: &str, port: u16) -> io::Result<UnixStream> {
    send_socket(&Notice::Tunnel { host: host.into(), port })
}

fn send_socket(notice: &Notice) -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    get().send(notice, &[theirs.as_fd()])?;
    Ok(ours)
}

pub(crate) fn tell(notice: &Notice) {
    let _unless_the_supervisor_has_gone = LINK.get().map(|link| link.send(notice, &[]));
}
