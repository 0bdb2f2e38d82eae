//! The templates that the daemon makes by itself, for context options and first URLs that tests repeat.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::time::{Duration, Instant};

use tine_playwright::adoption::{BootName, FirstLoad};

use super::Workshop;
use super::slot::Slot;
use crate::status::AdoptionStatus;

const MAX_TEMPLATES: usize = 8;
const MAX_BYTES: u64 = 2 << 30;

/// Those that are only counted, and those that have a template.
const MAX_BOOTS: usize = 1000;

/// The wait before a boot is learned again grows eightfold each time that its template was of no use.
const FIRST_DELAY: Duration = Duration::from_millis(500);
const MAX_DELAY: Duration = Duration::from_secs(300);

/// A fork refuses a boot that is this old, and then records its own load.
const MAX_AGE: Duration = Duration::from_secs(58);

struct Boot {
    loads: u64,
    last_used: Instant,
    /// With when it was made.
    template: Option<(Rc<Slot>, Instant)>,
    is_stale: bool,
    is_booting: bool,
    /// Templates that were made since the last adoption.
    attempts: u32,
    attempted_at: Instant,
}

impl Default for Boot {
    fn default() -> Boot {
        let (now, (loads, template, is_stale, is_booting, attempts)) = (Instant::now(), Default::default());
        Boot { loads, last_used: now, template, is_stale, is_booting, attempts, attempted_at: now }
    }
}

impl Boot {
    fn is_ready_for_lesson(&self) -> bool {
        let is_due = self.template.as_ref().is_none_or(|(_, made_at)| self.is_stale || made_at.elapsed() > MAX_AGE);
        let delay = self.attempts.checked_sub(1).map_or(Duration::ZERO, |more| FIRST_DELAY * 8u32.pow(more.min(4)));
        is_due && !self.is_booting && self.attempted_at.elapsed() >= delay.min(MAX_DELAY)
    }
}

/// A boot that has loaded before is worth a template. So is an origin's first, whose code serves all its pages,
/// unless origins come and go, as they do when each test starts its own server.
fn wants_lesson(boots: &HashMap<BootName, Boot>, name: &BootName) -> bool {
    if let Some(boot) = boots.get(name) {
        return boot.is_ready_for_lesson();
    }
    let mut loads: HashMap<&str, u64> = HashMap::new();
    boots.iter().for_each(|(other, boot)| *loads.entry(&other.origin).or_default() += boot.loads);
    !loads.contains_key(&*name.origin) && loads.values().all(|&count| count > 1)
}

#[derive(Default)]
pub struct Learned {
    boots: RefCell<HashMap<BootName, Boot>>,
    adopted: std::cell::Cell<u64>,
    refusals: RefCell<BTreeMap<String, u64>>,
}

impl Learned {
    /// The boot's own template, or else one that has compiled code of its origin. Also whether a lesson is wanted.
    pub fn choose(&self, name: &BootName) -> (Option<Rc<Slot>>, bool) {
        let boots = self.boots.borrow();
        let of_origin = boots.iter().filter(|(other, _)| other.origin == name.origin);
        let templates = of_origin.filter_map(|(other, boot)| Some((other == name, boot.template.as_ref()?)));
        let best = templates.max_by_key(|(is_own, (_, made_at))| (*is_own, *made_at));
        (best.map(|(_, (slot, _))| slot.clone()), wants_lesson(&boots, name))
    }

    pub fn note(self: &Rc<Self>, load: FirstLoad, root: &Rc<Slot>, workshop: &Rc<Workshop>) {
        let mut boots = self.boots.borrow_mut();
        if boots.len() >= MAX_BOOTS {
            boots.retain(|_, boot| boot.template.is_some() || boot.is_booting);
        }
        let boot = boots.entry(load.name.clone()).or_default();
        boot.last_used = Instant::now();
        (boot.loads, boot.is_stale) = (boot.loads + 1, boot.is_stale || load.is_boot_stale);
        match load.refusal {
            Some(refusal) => *self.refusals.borrow_mut().entry(refusal).or_default() += 1,
            None => {
                boot.attempts = 0;
                self.adopted.update(|count| count + 1);
            }
        }
        let Some(lesson) = load.lesson.filter(|_| boot.is_ready_for_lesson()) else { return };
        (boot.is_booting, boot.attempts, boot.attempted_at) = (true, boot.attempts + 1, Instant::now());
        let (learned, slot, name) = (self.clone(), Slot::learned(&load.name.digest, lesson, root, workshop), load.name);
        tokio::task::spawn_local(async move {
            let outcome = slot
                .prepare()
                .await
                .inspect_err(|failure| tracing::warn!(reason = failure.message, "cannot learn a boot"));
            learned.boots.borrow_mut().entry(name).and_modify(|boot| {
                (boot.is_booting, boot.is_stale) = (false, false);
                boot.template = outcome.ok().map(|()| (slot, Instant::now()));
            });
            learned.make_room();
        });
    }

    fn make_room(&self) {
        let mut boots = self.boots.borrow_mut();
        let mut kept: Vec<&mut Boot> = boots.values_mut().filter(|boot| boot.template.is_some()).collect();
        kept.sort_by_key(|boot| std::cmp::Reverse(boot.last_used));
        let mut bytes = 0;
        for (index, boot) in kept.into_iter().enumerate() {
            bytes += boot.template.as_ref().and_then(|(slot, _)| slot.status().memory_bytes).unwrap_or(0);
            boot.template.take_if(|_| index >= MAX_TEMPLATES || bytes > MAX_BYTES);
        }
    }

    pub fn retire(&self, idle_limit: Duration) {
        self.boots.borrow_mut().retain(|_, boot| boot.is_booting || boot.last_used.elapsed() <= idle_limit);
    }

    pub fn slots(&self) -> Vec<Rc<Slot>> {
        self.boots.borrow().values().filter_map(|boot| Some(boot.template.clone()?.0)).collect()
    }

    pub fn status(&self) -> AdoptionStatus {
        AdoptionStatus { adopted: self.adopted.get(), refusals: self.refusals.borrow().clone() }
    }
}
