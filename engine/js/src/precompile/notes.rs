//! How far forks have had to compile each function.
//!
//! A function is known by its script's text and its place there, so a note serves every template that has the script.
//! Two functions may share a note, which costs only time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::executable::{Executable, Tier, Use};

const NOTES: usize = 8 << 20;
const CHARACTERS_PER_NOTE: usize = 8;

/// Two bits for each [`Use`].
#[derive(Clone, Copy)]
pub(super) struct Note(&'static AtomicU8);

static TABLE: OnceLock<Option<&[AtomicU8; NOTES]>> = OnceLock::new();

impl Note {
    /// The first call makes the table, so the root template must make that.
    pub fn of(function: Executable) -> Option<Note> {
        // SAFETY: it consists of atomic integers.
        let table = TABLE.get_or_init(|| unsafe { crate::share_with_forks() }.ok()).as_ref()?;
        // A script's notes lie side by side, on few pages.
        let first = function.script_hash().wrapping_mul(0x9e37_79b1) as usize;
        Some(Note(&table[(first + function.source().start as usize / CHARACTERS_PER_NOTE) % NOTES]))
    }

    pub fn tier(self, usage: Use) -> Tier {
        [Tier::Source, Tier::Bytecode, Tier::Baseline, Tier::Baseline]
            [usize::from(self.0.load(Relaxed) >> (2 * usage as u8) & 3)]
    }

    pub fn raise(self, usage: Use, tier: Tier) {
        self.0.fetch_or((tier as u8) << (2 * usage as u8), Relaxed);
    }
}
