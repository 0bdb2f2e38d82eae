//! The pages that a template's forks write to, which a spare copies while it has nothing else to do.
//!
//! One call for a run of pages costs less than a fault for each, and no test waits for it. Now and then a spare copies
//! nothing, and notes at its end which pages have become its own. The notes are only hints.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const PAGE: usize = 4 << 10;

/// An idle spare holds no more than this for a test that may not come.
const MAX_COPIED_PAGES: usize = (16 << 20) / PAGE;

const MAX_RUNS: usize = 8192;

/// Allocators reserve gigabytes, and use them from the start.
const MAX_SURVEYED_BYTES: usize = 64 << 20;

/// Of this many spares, one makes a survey.
const SURVEY_INTERVAL: u64 = 16;

/// Runs of pages, by their addresses and in order.
struct Survey {
    length: AtomicUsize,
    runs: [[AtomicUsize; 2]; MAX_RUNS],
}

/// The last two surveys.
struct Shared {
    made: AtomicUsize,
    surveys: [Survey; 2],
}

#[derive(Clone, Copy)]
pub struct Footprint(&'static Shared);

/// Where this fork is to note its pages, if it is.
static SURVEYED: std::sync::OnceLock<Footprint> = std::sync::OnceLock::new();

impl Survey {
    fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        self.runs.iter().take(self.length.load(Relaxed)).map(|[start, end]| start.load(Relaxed)..end.load(Relaxed))
    }
}

impl Footprint {
    /// In memory that all later forks of this process share.
    pub fn new() -> std::io::Result<Footprint> {
        // SAFETY: it consists of atomic integers.
        unsafe { tine_js::share_with_forks() }.map(Footprint)
    }

    /// Runs in the spare that its template has forked after `earlier` others.
    pub fn prepare(self, earlier: u64) {
        if self.0.made.load(Relaxed) < 2 || earlier.is_multiple_of(SURVEY_INTERVAL) {
            SURVEYED.get_or_init(|| self);
            return;
        }
        let mut room = MAX_COPIED_PAGES * PAGE;
        for run in overlaps(self.0.surveys[0].runs(), self.0.surveys[1].runs()) {
            let length = run.len().min(room);
            // SAFETY: it changes no byte, and fails for a range that is not mapped or not writable.
            unsafe { libc::madvise(run.start as *mut libc::c_void, length, libc::MADV_POPULATE_WRITE) };
            room -= length;
            if room == 0 {
                return;
            }
        }
    }
}

/// What two ordered lists of ranges have in common.
fn overlaps(
    left: impl Iterator<Item = Range<usize>>,
    right: impl Iterator<Item = Range<usize>>,
) -> impl Iterator<Item = Range<usize>> {
    let (mut left, mut right) = (left.peekable(), right.peekable());
    let next = move || {
        let (a, b) = (left.peek()?.clone(), right.peek()?.clone());
        if a.end < b.end {
            left.next()
        } else {
            right.next()
        };
        Some(a.start.max(b.start)..a.end.min(b.end))
    };
    std::iter::from_fn(next).filter(|range| !range.is_empty())
}

/// <https://docs.kernel.org/admin-guide/mm/pagemap.html>
fn own_pages() -> Option<Vec<Range<usize>>> {
    const PRESENT_AND_EXCLUSIVE: u64 = 1 << 63 | 1 << 56;
    let (maps, pagemap) = (std::fs::read_to_string("/proc/self/maps").ok()?, File::open("/proc/self/pagemap").ok()?);
    let (mut runs, mut entries): (Vec<Range<usize>>, _) = (Vec::new(), vec![[0; 8]; MAX_SURVEYED_BYTES / PAGE]);
    for line in maps.lines() {
        let ((start, end), access) =
            line.split_once(' ').and_then(|(span, rest)| Some((span.split_once('-')?, rest)))?;
        if !matches!(access.get(..4), Some("rw-p" | "rwxp")) {
            continue;
        }
        let [start, end] = [start, end].map(|address| usize::from_str_radix(address, 16).unwrap_or(0));
        let entries = &mut entries[..(end - start).min(MAX_SURVEYED_BYTES) / PAGE];
        pagemap.read_exact_at(entries.as_flattened_mut(), (start / PAGE * 8) as u64).ok()?;
        for (index, entry) in entries.iter().enumerate() {
            let page = start + index * PAGE;
            match runs.last_mut() {
                _ if u64::from_ne_bytes(*entry) & PRESENT_AND_EXCLUSIVE != PRESENT_AND_EXCLUSIVE => {}
                Some(run) if run.end == page => run.end += PAGE,
                _ => runs.push(page..page + PAGE),
            }
        }
    }
    Some(runs)
}

/// Runs in a fork that is about to end.
pub fn survey() {
    let Some((Footprint(shared), runs)) = SURVEYED.get().and_then(|own| Some((own, own_pages()?))) else { return };
    let survey = &shared.surveys[shared.made.fetch_add(1, Relaxed) % 2];
    for ([start, end], run) in survey.runs.iter().zip(&runs) {
        start.store(run.start, Relaxed);
        end.store(run.end, Relaxed);
    }
    survey.length.store(runs.len(), Relaxed);
}
