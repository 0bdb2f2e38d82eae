//! The life of a spare, which does ahead of time all that does not need the client.

use std::io::{PipeWriter, Write};

use anyhow::{Context, Result, ensure};
use nix::sys::prctl;
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getpid, getppid};

use crate::messages::{Errand, Notice, Settings};
use crate::watchdog::Watchdog;
use crate::{Channel, connection, link, rehearsal, sources};

const DISMISSAL: Signal = Signal::SIGUSR2;

/// Ends a spare, unless it has taken an errand. If it has not said so yet, the errand goes to another.
pub fn dismiss(spare: Pid) {
    let _unless_it_has_ended = kill(spare, DISMISSAL);
}

pub fn wait_for_errand(template: Pid, errands: Channel, mut taken: PipeWriter, settings: Settings) -> Result<()> {
    // A spare ends with its template, and a fork does not.
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    ensure!(getppid() == template, "a spare's template has ended");
    tine_js::fork::separate_from_parent()?;
    tine_js::fork::become_leaf(settings.is_long_lived);
    let watchdog = Watchdog::start()?;
    if settings.fast_forwards {
        tine_web::event_loop::fast_forward::enable();
    }
    tine_cdp::start();
    rehearsal::rehearse_hand_over()?;

    let Some((errand, fds)) = errands.receive()? else { return Ok(()) };
    prctl::set_pdeathsig(None)?;
    crate::process::ignore(DISMISSAL)?;
    let _ = prctl::set_name(c"tine fork");
    let mut fds = fds.into_iter();
    let link = link::open(fds.next().context("an errand came without its link")?.into())?;
    let _unless_the_template_has_ended = taken.write_all(&getpid().as_raw().to_ne_bytes());
    drop((errands, taken));
    match errand {
        Errand::Recheck => Ok(link.send(&Notice::Rechecked { change: sources::find_change() }, &[])?),
        Errand::Serve { request } => {
            let socket = fds.next().context("a client came without its socket")?;
            watchdog.watch(socket.try_clone()?);
            connection::serve(socket, request)
        }
    }
}
