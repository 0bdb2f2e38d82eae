//! A relay's side of `exposeNetwork`: joins the sockets that its contexts dial to sockets on the client's machine.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use nix::poll::{PollFd, PollFlags};
use tine_playwright::relay::socks::{self, News};

use crate::Channel;
use crate::messages::Notice;
use crate::peer::Peer;

const CHUNK_BYTES: usize = 64 << 10;

struct Tunnel {
    socket: UnixStream,
    unsent: VecDeque<u8>,
    has_client_ended: bool,
}

pub struct Tunnels {
    /// On which the supervisor passes the contexts' sockets along.
    link: &'static Channel,
    open: BTreeMap<u64, Tunnel>,
    last_number: u64,
}

impl Tunnels {
    pub fn new(link: &'static Channel) -> Tunnels {
        Tunnels { link, open: BTreeMap::new(), last_number: 0 }
    }

    /// What to wait for, leaving out `withheld`.
    pub fn interests(&self, withheld: PollFlags) -> impl Iterator<Item = PollFd<'_>> {
        let tunnels = self.open.values().map(move |tunnel| {
            let writing = if tunnel.unsent.is_empty() { PollFlags::empty() } else { PollFlags::POLLOUT };
            PollFd::new(tunnel.socket.as_fd(), (PollFlags::POLLIN - withheld) | writing)
        });
        tunnels.chain([PollFd::new(self.link.as_fd(), PollFlags::POLLIN)])
    }

    /// `ready` says of each of the [`Tunnels::interests`] whether it has come about.
    pub fn advance(&mut self, ready: &[bool], client: &mut Peer) {
        let mut ready = ready.iter().copied();
        self.open.retain(|&number, tunnel| {
            let is_over = ready.next() == Some(true)
                && tunnel.pump(number, client).is_err_and(|error| error.kind() != ErrorKind::WouldBlock);
            if is_over {
                client.write(socks::close(number));
            }
            !is_over
        });
        if ready.next() == Some(true) {
            self.accept(client).unwrap_or_else(|error| tracing::warn!(%error, "cannot open a tunnel"));
        }
    }

    fn accept(&mut self, client: &mut Peer) -> io::Result<()> {
        let Some((notice, mut fds)) = self.link.receive()? else { crate::process::exit(0) };
        let (Notice::Tunnel { host, port }, Some(socket)) = (notice, fds.pop().map(UnixStream::from)) else {
            return Ok(());
        };
        socket.set_nonblocking(true)?;
        if self.last_number == 0 {
            client.write(socks::introduction());
        }
        self.last_number += 1;
        client.write(socks::request(self.last_number, &host, port));
        self.open.insert(self.last_number, Tunnel { socket, unsent: VecDeque::new(), has_client_ended: false });
        Ok(())
    }

    /// Returns whether the message was for the tunnels.
    pub fn receive(&mut self, text: &str, client: &mut Peer) -> bool {
        let Some(report) = socks::parse(text) else { return false };
        client.write(report.reply);
        if let Some(tunnel) = self.open.get_mut(&report.socket) {
            match report.news {
                News::Connected => tunnel.unsent.push_back(0),
                News::Data(bytes) => tunnel.unsent.extend(&bytes[..]),
                News::Ended if tunnel.unsent.is_empty() => drop(self.open.remove(&report.socket)),
                News::Ended => tunnel.has_client_ended = true,
            }
        }
        true
    }
}

impl Tunnel {
    /// Moves bytes both ways. Fails once the tunnel is over, or with `WouldBlock`.
    fn pump(&mut self, number: u64, client: &mut Peer) -> io::Result<()> {
        match self.socket.write(self.unsent.as_slices().0) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            written => drop(self.unsent.drain(..written?)),
        }
        let mut chunk = [0; CHUNK_BYTES];
        let is_done = self.has_client_ended && self.unsent.is_empty();
        match if is_done { 0 } else { self.socket.read(&mut chunk)? } {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            count => client.write(socks::data(number, &chunk[..count])),
        }
        Ok(())
    }
}
