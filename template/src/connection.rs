//! Serves one client on the browser's own thread.

use std::cell::RefCell;
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;

use anyhow::{Context, Result};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use tine_playwright::relay::{CONTEXT_HEADER, admit};
use tine_web::{browser, event_loop};

use crate::messages::{LESSON_HEADER, Notice};
use crate::peer::Peer;

struct Protocol {
    receive: fn(&str),
    take_outgoing: fn() -> Vec<String>,
}

struct Client {
    peer: RefCell<Peer>,
    fd: OwnedFd,
    protocol: Protocol,
}

impl Client {
    /// Handles every message that has arrived.
    fn receive(&self) {
        let next = || {
            let mut peer = self.peer.borrow_mut();
            peer.read().unwrap_or_else(|loss| peer.exit(loss))
        };
        for message in std::iter::from_fn(next) {
            (self.protocol.receive)(&message);
            // The next command may keep the thread for long.
            self.send();
        }
    }

    /// Sends what is queued, and returns what to wait for on the socket.
    fn send(&self) -> PollFlags {
        let mut peer = self.peer.borrow_mut();
        (self.protocol.take_outgoing)().into_iter().for_each(|message| peer.write(message));
        peer.flush().unwrap_or_else(|loss| peer.exit(loss))
    }
}

pub fn serve(socket: OwnedFd, head: Vec<u8>) -> Result<()> {
    let (fd, (peer, request)) = (socket.try_clone()?, Peer::accept(socket, head)?);
    let playwright = || admit(&request).map_err(anyhow::Error::msg);
    let protocol = match request.uri().path().trim_end_matches('/') {
        "/playwright" => crate::relay::serve(peer, playwright()?),
        "/playwright/context" => {
            let number = request.headers().get(CONTEXT_HEADER).and_then(|number| number.to_str().ok()?.parse().ok());
            playwright()?.exposed.inspect(|rules| tine_net::expose(rules, crate::link::open_tunnel));
            tine_playwright::start(
                playwright()?.version,
                number.context("only a relay connects to /playwright/context")?,
            );
            let report = |load| crate::link::tell(&Notice::Loaded(load));
            tine_playwright::adoption::watch(request.headers().contains_key(LESSON_HEADER), report);
            Protocol { receive: tine_playwright::receive, take_outgoing: tine_playwright::take_outgoing }
        }
        _ => {
            tine_web::resume();
            Protocol { receive: tine_cdp::receive, take_outgoing: tine_cdp::take_outgoing }
        }
    };
    let client = Rc::new(Client { fd, peer: RefCell::new(peer), protocol });
    let blocked = client.clone();
    browser::serve_while_blocked(move |other| {
        let other = other.map(|fd| PollFd::new(fd, PollFlags::POLLIN));
        let mut fds: Vec<_> = other.into_iter().chain([PollFd::new(blocked.fd.as_fd(), blocked.send())]).collect();
        let _ = poll(&mut fds, PollTimeout::NONE);
        blocked.receive();
    });
    loop {
        if event_loop::wait(Some((client.fd.as_fd(), client.send())), None) {
            client.receive();
        }
        event_loop::run_ready();
    }
}
