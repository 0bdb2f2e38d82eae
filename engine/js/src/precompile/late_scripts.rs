//! The scripts that a template's forks have loaded and it has not, such as lazy chunks and those of further pages.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize, Ordering};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::workbench::Grammar;
use crate::Local;
use crate::fork::IS_LEAF;

/// A shorter script is compiled too soon to be worth passing on.
pub(super) const MIN_LENGTH: usize = 512;

const MAX_SCRIPTS: usize = 1024;
const MAX_BYTES: usize = 16 << 20;

/// A fork claims it with the script's hash, and sets `end` last.
struct Slot {
    hash: AtomicU64,
    start: AtomicUsize,
    end: AtomicUsize,
}

/// In `bytes`, a script is a letter for its grammar, its URL, a line feed and its text.
struct Inbox {
    slots: [Slot; MAX_SCRIPTS],
    used: AtomicUsize,
    bytes: [AtomicU8; MAX_BYTES],
}

#[derive(Default)]
struct LateScripts {
    inbox: Cell<Option<&'static Inbox>>,
    /// The hashes of those that the template has compiled.
    known: RefCell<FxHashSet<u64>>,
}

static LATE_SCRIPTS: Local<LateScripts> = Local::new(LateScripts::default);

/// Lets this template's forks pass it their scripts.
pub fn accept_scripts() {
    // SAFETY: it consists of atomic integers.
    LATE_SCRIPTS.get().inbox.set(unsafe { crate::share_with_forks() }.ok());
}

/// Hears of a script that is likely to be the same in the next test.
pub fn note_script(grammar: Grammar, url: &str, source: &str) {
    let LateScripts { inbox, known } = LATE_SCRIPTS.get();
    let Some(inbox) = inbox.get().filter(|_| source.len() >= MIN_LENGTH) else { return };
    let hash = FxBuildHasher.hash_one((grammar, source)) | 1;
    if !IS_LEAF.load(Ordering::Relaxed) {
        known.borrow_mut().insert(hash);
    } else if !known.borrow().contains(&hash) {
        inbox.post(hash, &[if grammar == Grammar::Module { "m" } else { "c" }, url, "\n", source]);
    }
}

/// The next that a fork has passed on, with its URL and text.
pub(super) fn take() -> Option<(Grammar, String, String)> {
    let LateScripts { inbox, known } = LATE_SCRIPTS.get();
    let inbox = inbox.get()?;
    inbox.slots.iter().take_while(|slot| slot.hash.load(Ordering::Relaxed) != 0).find_map(|slot| {
        let end = Some(slot.end.load(Ordering::Acquire)).filter(|&end| end != 0)?;
        known.borrow_mut().insert(slot.hash.load(Ordering::Relaxed)).then_some(())?;
        let bytes = inbox.bytes.get(slot.start.load(Ordering::Relaxed)..end)?;
        let text = String::from_utf8(bytes.iter().map(|byte| byte.load(Ordering::Relaxed)).collect()).ok()?;
        let (letter, rest) = text.split_at_checked(1)?;
        let (url, source) = rest.split_once('\n')?;
        Some((if letter == "m" { Grammar::Module } else { Grammar::Classic }, url.into(), source.into()))
    })
}

impl Inbox {
    /// Does nothing if another fork has posted it, or there is no room.
    fn post(&self, hash: u64, parts: &[&str]) -> Option<()> {
        let claim = |slot: &Slot| slot.hash.compare_exchange(0, hash, Ordering::Relaxed, Ordering::Relaxed);
        let (slot, claimed) = (self.slots.iter().map(|slot| (slot, claim(slot))))
            .find(|(_, claimed)| claimed.is_ok() || *claimed == Err(hash))?;
        claimed.ok()?;
        let length = parts.iter().map(|part| part.len()).sum();
        let reserve = |used: usize| used.checked_add(length).filter(|&end| end <= MAX_BYTES);
        let start = self.used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, reserve).ok()?;
        for (place, byte) in self.bytes[start..].iter().zip(parts.iter().flat_map(|part| part.bytes())) {
            place.store(byte, Ordering::Relaxed);
        }
        slot.start.store(start, Ordering::Relaxed);
        slot.end.store(start + length, Ordering::Release);
        Some(())
    }
}
