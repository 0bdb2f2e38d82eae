//! The work of a template that the daemon has learned from tests' own loads.

use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::waitpid;
use tine_playwright::adoption::Boot;

use crate::boot::{self, Beat};
use crate::process;

/// How far the second replay's clock is ahead: as far as a boot may be behind when it is adopted.
const CLOCK_LEAD: Duration = Duration::from_secs(60);
const PROBE_LIMIT_SECONDS: usize = 15;

fn replay(lesson: &Rc<str>, beat: Beat) -> Result<Boot> {
    let lesson = lesson.clone();
    boot::run_loop(beat, async move { Boot::replay(&lesson).await.map_err(anyhow::Error::msg) })
}

/// Works out a fingerprint in a fork, since that uses the page up. The process must be frozen.
fn probe(beat: Beat, boot: impl FnOnce() -> Result<Rc<tine_driver::replay::OfflineBoot>>) -> Result<Option<[u8; 8]>> {
    let (mut reader, mut writer) = std::io::pipe()?;
    let Some(child) = process::fork()? else {
        process::live(c"tine probe", || {
            tine_js::fork::separate_from_parent()?;
            tine_js::fork::become_leaf(false);
            tine_web::resume();
            let offline = boot()?;
            let fingerprint = boot::run_loop(&|| {}, async move { Ok(offline.fingerprint().await) })?;
            Ok(writer.write_all(&fingerprint.to_ne_bytes())?)
        })
    };
    drop(writer);
    let is_ready =
        |_| poll(&mut [PollFd::new(reader.as_fd(), PollFlags::POLLIN)], 1000_u16).is_ok_and(|ready| ready > 0);
    let mut fingerprint = [0; 8];
    let is_read =
        (0..PROBE_LIMIT_SECONDS).inspect(|_| beat()).any(is_ready) && reader.read_exact(&mut fingerprint).is_ok();
    kill(child, Signal::SIGKILL).and_then(|()| waitpid(child, None)).context("cannot end a probe")?;
    Ok(is_read.then_some(fingerprint))
}

pub fn boot(lesson: &str, beat: Beat) -> Result<()> {
    tine_web::resume();
    let lesson = Rc::from(lesson);
    let boot = replay(&lesson, beat)?;
    if boot.offline.flaw.borrow().is_none() {
        boot::freeze()?;
        let own = probe(beat, || Ok(boot.offline.clone()))?;
        let other = probe(beat, || {
            boot.offline.discard();
            tine_js::wall_clock::advance(CLOCK_LEAD);
            Ok(replay(&lesson, &|| {})?.offline)
        })?;
        if own.is_none() || own != other {
            boot.offline.spoil("it depends on the time or on Math.random");
        }
    }
    boot.offer();
    Ok(())
}
