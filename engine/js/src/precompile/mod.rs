//! Compiles in a template what its forks have had to compile, so that later forks inherit the code.
//!
//! A template lists its functions when it freezes. Before a fork ends it notes how far it has compiled each of them,
//! and those inside them, in memory that it shares with the templates. The notes are only hints: no function runs, and
//! a page can observe nothing but the speed.

mod census;
mod code_cache;
mod executable;
mod late_scripts;
mod notes;
mod workbench;

use std::cell::RefCell;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use self::executable::{Bytecode, Executable, Layout, Scope, Tier, Unlinked, Use};
pub use self::late_scripts::{accept_scripts, note_script};
use self::notes::Note;
pub use self::workbench::Grammar;
use crate::fork::set_flag;
use crate::sys::{self, Bits, SourceCode};
use crate::{Held, Local, Realm};

/// A function that is inside one that a fork ran, and is shorter than this, is compiled without waiting for a note.
const SHORT_SOURCE: i32 = 600;

struct Entry {
    executable: Executable,
    unlinked: Unlinked,
    _root: Held,
    note: Note,
    /// That of a closure which the template has. Only the template may use it, as no old object there is ever collected.
    scope: Option<Scope>,
    /// How far the template has taken it, for each [`Use`].
    tiers: [Tier; 2],
}

#[derive(Default)]
struct Catalogue {
    /// The functions that can be taken further.
    entries: Vec<Entry>,
    seen_functions: FxHashSet<Unlinked>,
    seen_scripts: FxHashSet<Bytecode>,
}

static CATALOGUE: Local<RefCell<Catalogue>> = Local::new(RefCell::default);

/// It changes options of the process for a moment, so the first VM does it before there is another.
pub(crate) fn self_test() -> bool {
    Layout::probe() && workbench::probe() && census::probe().is_some_and(code_cache::probe)
}

/// For work that keeps cells where the collector does not look.
fn without_collections<T>(work: impl FnOnce() -> T) -> T {
    set_flag(c"useGC", false);
    let result = work();
    set_flag(c"useGC", true);
    result
}

/// Lists the functions of a template. No page's script may run in this process afterwards.
pub fn list_functions() {
    CATALOGUE.get().take();
    let mut found: FxHashMap<Unlinked, (Executable, Option<Scope>)> = FxHashMap::default();
    census::for_each_cell(|cell: Bits| {
        if let Some(own @ (executable, _)) = Executable::of_cell(cell) {
            let known = found.entry(executable.unlinked()).or_insert(own);
            *known = if known.1.is_some() { *known } else { own };
        }
    });
    let mut found: Vec<_> = found.into_values().collect();
    found.sort_unstable_by_key(|(executable, _)| *executable);
    let mut catalogue = Catalogue::default();
    without_collections(|| {
        found.iter().for_each(|&(executable, scope)| catalogue.add(executable, scope));
        catalogue.add_within(found.iter().flat_map(|(executable, _)| executable.bodies()).collect());
        catalogue.add_new_scripts();
    });
    CATALOGUE.get().replace(catalogue);
}

/// Runs in a fork that is about to end.
pub fn note_compiled() {
    let catalogue = CATALOGUE.get().borrow();
    let mut bodies = code_cache::scripts();
    bodies.retain(|(bytecode, source)| {
        source.end as usize >= late_scripts::MIN_LENGTH && !catalogue.seen_scripts.contains(bytecode)
    });
    for (entry, usage) in catalogue.entries.iter().flat_map(|entry| Use::ALL.map(|usage| (entry, usage))) {
        let (was, tier) = (entry.tiers[usage as usize], entry.unlinked.tier(usage));
        if tier.min(entry.goal()) > was {
            entry.note.raise(usage, tier);
            bodies.extend(entry.executable.body(usage).filter(|_| was == Tier::Source));
        }
    }
    let has_run = |function: Unlinked| Use::ALL.into_iter().any(|usage| function.tier(usage) > Tier::Source);
    without_collections(|| {
        for function in functions_within(bodies, has_run) {
            let Some(note) = Note::of(function) else { return };
            Use::ALL.into_iter().for_each(|usage| note.raise(usage, function.unlinked().tier(usage)));
        }
    });
}

/// The functions that are written in these bodies and that `is_wanted` picks, then those in theirs, and so on.
fn functions_within(
    mut bodies: Vec<(Bytecode, SourceCode)>,
    mut is_wanted: impl FnMut(Unlinked) -> bool,
) -> Vec<Executable> {
    let mut found = Vec::new();
    while let Some((bytecode, source)) = bodies.pop() {
        for function in bytecode.functions().filter(|&function| is_wanted(function)) {
            let executable = function.link(&source);
            bodies.extend(executable.bodies());
            found.push(executable);
        }
    }
    found
}

/// Runs in a template, and starts no thread. Returns whether it has followed all notes within the limit, and how long
/// it has compiled.
pub fn follow_notes(limit: Duration) -> (bool, Duration) {
    let catalogue = &mut *CATALOGUE.get().borrow_mut();
    let (mut work, mut index) = (Duration::ZERO, 0);
    set_flag(c"useConcurrentJIT", false);
    without_collections(|| {
        while let Some((grammar, url, source)) = (work < limit).then(late_scripts::take).flatten() {
            let started = Instant::now();
            workbench::compile(grammar, &url, &source);
            catalogue.add_new_scripts();
            work += started.elapsed();
        }
        while index < catalogue.entries.len() && work < limit {
            work += Use::ALL.into_iter().map(|usage| catalogue.follow_note(index, usage)).sum();
            index += 1;
        }
    });
    set_flag(c"useConcurrentJIT", true);
    (work < limit, work)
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
        let Some(note) = Note::of(executable) else { return };
        let (unlinked, _root) = (executable.unlinked(), Held::new(executable.cell()));
        let entry = Entry { executable, unlinked, _root, note, scope, tiers: Use::ALL.map(|own| unlinked.tier(own)) };
        self.seen_functions.insert(unlinked);
        // Few functions are both called and constructed.
        if entry.tiers.iter().all(|&tier| tier < entry.goal()) {
            self.entries.push(entry);
        }
    }

    fn add_within(&mut self, bodies: Vec<(Bytecode, SourceCode)>) {
        let found = functions_within(bodies, |function| self.seen_functions.insert(function));
        found.into_iter().for_each(|executable| self.add(executable, None));
    }

    fn add_new_scripts(&mut self) {
        let mut scripts = code_cache::scripts();
        scripts.retain(|&(bytecode, _)| self.seen_scripts.insert(bytecode));
        self.add_within(scripts);
        code_cache::keep_scripts();
    }

    /// Returns how long that took, if there was one.
    fn follow_note(&mut self, index: usize, usage: Use) -> Duration {
        let known = self.entries.len();
        let entry = &mut self.entries[index];
        let wanted = entry.note.tier(usage).min(entry.goal());
        if wanted <= entry.tiers[usage as usize] {
            return Duration::ZERO;
        }
        let (started, executable) = (Instant::now(), entry.executable);
        entry.tiers[usage as usize] = wanted;
        executable.compile(entry.scope, usage, wanted);
        self.add_within(executable.body(usage).into_iter().collect());
        let is_short = |entry: &&Entry| entry.executable.source().end - entry.executable.source().start < SHORT_SOURCE;
        self.entries[known..].iter().filter(is_short).for_each(|entry| entry.note.raise(Use::Call, Tier::Bytecode));
        started.elapsed()
    }
}
