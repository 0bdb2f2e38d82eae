//! Compiles in a template the functions that its forks have had to compile, so that later forks inherit the code.
//!
//! A template lists its functions when it freezes. A fork has the same list, and before it ends it notes how far it
//! has compiled each of them, in memory that it shares with the template. The notes are only hints: no function runs,
//! and a page can observe nothing but the speed.

mod census;
mod executable;

use std::cell::RefCell;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use self::executable::{Executable, Layout, Scope, Tier};
use crate::fork::set_flag;
use crate::sys::{self, Bits};
use crate::{Held, Local, Realm};

const MAX_FUNCTIONS: usize = 1 << 20;

/// A function that is inside one that a fork ran, and is shorter than this, is compiled without waiting for a note.
const SHORT_SOURCE: usize = 600;

struct Entry {
    executable: Executable,
    _root: Held,
    /// That of a closure which the template has. Only the template may use it, as no old object there is ever collected.
    scope: Option<Scope>,
    /// How far the template has taken it.
    tier: Tier,
}

/// A byte for each entry, which all forks can write.
struct Notes(*mut AtomicU8);

impl Notes {
    fn new() -> Option<Notes> {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        // SAFETY: a new mapping.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), MAX_FUNCTIONS, access, kind, -1, 0) };
        (start != libc::MAP_FAILED).then(|| Notes(start.cast()))
    }

    fn all(&self) -> &[AtomicU8] {
        // SAFETY: the mapping has this length, and other processes only store bytes in it.
        unsafe { std::slice::from_raw_parts(self.0, MAX_FUNCTIONS) }
    }
}

impl Drop for Notes {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and no borrow of it is left.
        unsafe { libc::munmap(self.0.cast(), MAX_FUNCTIONS) };
    }
}

struct Catalogue {
    entries: Vec<Entry>,
    notes: Notes,
}

static CATALOGUE: Local<RefCell<Option<Catalogue>>> = Local::new(RefCell::default);

/// It changes options of the process for a moment, so the first VM does it before there is another.
pub(crate) fn self_test() -> bool {
    static HAS_PASSED: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    *HAS_PASSED.get_or_init(|| census::probe() && Layout::probe())
}

/// Lists the functions of a template. No script may run in this process afterwards.
pub fn list_functions() {
    CATALOGUE.get().take();
    let Some(notes) = Notes::new() else { return };
    let mut scopes: FxHashMap<Executable, Option<Scope>> = FxHashMap::default();
    census::for_each_cell(|cell: Bits| {
        if let Some((executable, scope)) = Executable::of_cell(cell) {
            let known = scopes.entry(executable).or_default();
            *known = known.or(scope);
        }
    });
    let mut found: Vec<_> = scopes.into_iter().collect();
    found.sort_unstable_by_key(|(executable, _)| *executable);
    let mut catalogue = Catalogue { entries: Vec::new(), notes };
    found.into_iter().for_each(|(executable, scope)| catalogue.add(executable, scope));
    CATALOGUE.get().replace(Some(catalogue));
}

/// Runs in a fork that is about to end.
pub fn note_compiled() {
    let Some(Catalogue { entries, notes }) = &*CATALOGUE.get().borrow() else { return };
    for (entry, note) in entries.iter().zip(notes.all()).filter(|(entry, _)| entry.tier < entry.goal()) {
        let tier = entry.executable.tier().min(entry.goal());
        if tier > entry.tier {
            note.fetch_max(tier as u8, Ordering::Relaxed);
        }
    }
}

/// Runs in a template, and starts no thread. Returns whether it has followed all notes within the limit, and how long
/// it has compiled.
pub fn follow_notes(limit: Duration) -> (bool, Duration) {
    let Some(catalogue) = &mut *CATALOGUE.get().borrow_mut() else { return (true, Duration::ZERO) };
    let (mut work, mut index) = (Duration::ZERO, 0);
    set_flag(c"useGC", false);
    while index < catalogue.entries.len() && work < limit {
        work += catalogue.follow_note(index);
        index += 1;
    }
    set_flag(c"useGC", true);
    (index == catalogue.entries.len(), work)
}

/// Collects what compiling has left, which would bring each fork's first collection nearer and make it longer. What
/// the template had before stays. It may start threads.
pub fn tidy_up() {
    set_flag(c"sweepSynchronously", true);
    // SAFETY: a live realm.
    unsafe { sys::JSSynchronousEdenCollectForDebugging(Realm::pristine().0) };
    set_flag(c"sweepSynchronously", false);
}

impl Entry {
    /// Machine code depends on the shape of the scope.
    fn goal(&self) -> Tier {
        if self.scope.is_some() { Tier::Baseline } else { Tier::Bytecode }
    }
}

impl Catalogue {
    fn add(&mut self, executable: Executable, scope: Option<Scope>) {
        let entry = Entry { executable, _root: Held::new(executable.cell()), scope, tier: executable.tier() };
        if entry.tier < entry.goal() && self.entries.len() < MAX_FUNCTIONS {
            self.entries.push(entry);
        }
    }

    /// Returns how long that took, if there was one.
    fn follow_note(&mut self, index: usize) -> Duration {
        let entry = &mut self.entries[index];
        let wanted = Tier::from_note(self.notes.all()[index].load(Ordering::Relaxed)).min(entry.goal());
        if wanted <= entry.tier {
            return Duration::ZERO;
        }
        let started = Instant::now();
        let (was, executable, scope) = (std::mem::replace(&mut entry.tier, wanted), entry.executable, entry.scope);
        let inner = executable.compile(scope, wanted);
        for inner in inner.into_iter().filter(|_| was == Tier::Source) {
            let next = self.entries.len();
            self.add(inner, None);
            if next < self.entries.len() && inner.source_length() < SHORT_SOURCE {
                self.notes.all()[next].store(Tier::Bytecode as u8, Ordering::Relaxed);
            }
        }
        started.elapsed()
    }
}
