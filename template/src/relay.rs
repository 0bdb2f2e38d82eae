//! The sockets of a fork that serves `/playwright`: its client's, and one to the fork of each browser context.

use std::collections::BTreeMap;
use std::os::fd::AsFd;
use std::time::Instant;

use nix::poll::{PollFd, PollFlags, ppoll};
use tine_playwright::relay::{Admitted, CONTEXT_HEADER, EXPOSURE_HEADER, Relay, Sockets};
use tungstenite::ClientRequestBuilder;

use crate::peer::{Loss, Peer};
use crate::tunnels::Tunnels;

struct Peers {
    client: Peer,
    links: BTreeMap<u32, Peer>,
    tunnels: Tunnels,
    exposed: String,
}

impl Sockets for Peers {
    fn send_to_client(&mut self, message: String) {
        self.client.write(message);
    }

    fn ping_client(&mut self) {
        self.client.ping();
    }

    fn open_link(&mut self, number: u32, target: &str, user_agent: &str) -> Result<(), String> {
        let connect = || {
            let request = ClientRequestBuilder::new(format!("ws://localhost{target}").parse()?);
            let request = request.with_header("user-agent", user_agent).with_header(CONTEXT_HEADER, number.to_string());
            Peer::connect(crate::link::dial()?.into(), request.with_header(EXPOSURE_HEADER, &self.exposed))
        };
        self.links.insert(number, connect().map_err(|error| error.to_string())?);
        Ok(())
    }

    fn send_to_link(&mut self, number: u32, message: &str) {
        self.links.get_mut(&number).into_iter().for_each(|link| link.write(message));
    }

    fn close_link(&mut self, number: u32) {
        self.links.remove(&number);
    }
}

impl Peers {
    /// Sends what is queued, and waits. Returns whether the client is ready, and which links are.
    fn wait(&mut self, deadline: Option<Instant>) -> (bool, Vec<u32>) {
        let of_client = self.client.flush().unwrap_or_else(|loss| self.client.exit(loss));
        // While the client does not read, what is for it stays in the forks, whose memory is limited.
        let withheld = if of_client.contains(PollFlags::POLLOUT) { PollFlags::POLLIN } else { PollFlags::empty() };
        let wanted: Vec<_> =
            self.links.values_mut().map(|link| link.flush().unwrap_or(PollFlags::POLLIN) - withheld).collect();
        let links = self.links.values().zip(wanted).map(|(link, flags)| PollFd::new(link.as_fd(), flags));
        let mut fds: Vec<_> = std::iter::once(PollFd::new(self.client.as_fd(), of_client)).chain(links).collect();
        fds.extend(self.tunnels.interests(withheld));
        let _ = ppoll(&mut fds, deadline.map(|time| time.saturating_duration_since(Instant::now()).into()), None);
        let ready: Vec<_> = fds.iter().map(|fd| fd.any() == Some(true)).collect();
        self.tunnels.advance(&ready[1 + self.links.len()..], &mut self.client);
        let mut ready = ready.into_iter();
        (ready.next() == Some(true), self.links.keys().copied().filter(|_| ready.next() == Some(true)).collect())
    }
}

pub fn serve(client: Peer, admitted: Admitted) -> ! {
    let (tunnels, exposed) = (Tunnels::new(crate::link::get()), admitted.exposed.clone().unwrap_or_default());
    let (mut relay, mut peers) = (Relay::new(admitted), Peers { client, links: BTreeMap::new(), tunnels, exposed });
    loop {
        let (has_client_spoken, links) = peers.wait(relay.deadline());
        for number in links {
            while let Some(message) = peers.links.get_mut(&number).and_then(|link| link.read().transpose()) {
                match message {
                    Ok(text) => relay.receive_from_link(&mut peers, number, text.to_string()),
                    Err(loss) => {
                        peers.close_link(number);
                        relay.note_loss(&mut peers, number, loss.into_reason());
                    }
                }
            }
        }
        while let Some(message) = has_client_spoken.then(|| peers.client.read().transpose()).flatten() {
            // The pong came before this call, and says nothing of it.
            peers.client.has_ponged = false;
            if message.as_ref().is_ok_and(|text| peers.tunnels.receive(text, &mut peers.client)) {
                continue;
            }
            let handled = message.and_then(|text| relay.receive_from_client(&mut peers, &text).map_err(Loss::Refused));
            handled.unwrap_or_else(|loss| peers.client.exit(loss));
        }
        if std::mem::take(&mut peers.client.has_ponged) {
            relay.note_pong(&mut peers);
        }
        relay.pass_time(&mut peers);
    }
}
