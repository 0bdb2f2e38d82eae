//! All the templates of a daemon, by name.

mod learned;
mod process;
mod root;
mod slot;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use learned::Learned;
pub use process::{Fork, PROGRESS_TARGET};
use slot::Origin;
pub use slot::Slot;
use tine_template::messages::{BootFailure, Settings};
use tine_template::recipe::Profile;

use crate::cli::{Limits, LogFormat};
use crate::folders::Folder;
use crate::processes::Processes;
use crate::secrets::Secrets;

const UPKEEP_INTERVAL: Duration = Duration::from_millis(500);

/// What it takes to make a template.
pub struct Workshop {
    pub processes: Rc<Processes>,
    pub settings: Settings,
    pub limits: Limits,
    pub log_format: LogFormat,
    pub folders: Vec<Folder>,
    pub secrets: Secrets,
}

fn offer(names: &[String]) -> String {
    match names {
        [] => "There is none at all: define it in a TOML file, and pass that with --config".into(),
        _ => format!("The profiles are {}", names.join(", ")),
    }
}

#[derive(thiserror::Error, Debug)]
pub enum NameError {
    #[error("There is no profile named {0:?}. {offer}", offer = offer(.1))]
    Unknown(String, Vec<String>),
    #[error("The profile {0:?} exists already, with another recipe")]
    Taken(String),
    #[error("The profile {0:?} belongs to the daemon's own configuration")]
    Configured(String),
    #[error("The profile {0:?} is the base of another")]
    IsBase(String),
    #[error("Clients may define {0} profiles (--max-profiles), and all of those are in use")]
    Full(u16),
}

pub struct Templates {
    pub root: Rc<Slot>,
    /// What `/` serves: a page for each configured profile.
    pub all_pages: Rc<Slot>,
    /// Whoever else holds a slot, such as a connection or a profile that builds on it, keeps it from being retired.
    profiles: RefCell<Vec<Rc<Slot>>>,
    /// `None` with `--no-adopt`.
    pub learned: Option<Rc<Learned>>,
    workshop: Rc<Workshop>,
}

impl Templates {
    /// Boots nothing yet. A base must come before the profiles that build on it.
    pub fn new(workshop: Workshop, profiles: Vec<Profile>, adopts: bool) -> Result<Templates, NameError> {
        let workshop = Rc::new(workshop);
        let root = Slot::new("(root)", Origin::Daemon, Vec::new(), None, &workshop);
        let mut templates = Templates {
            all_pages: root.clone(),
            root,
            profiles: RefCell::default(),
            learned: adopts.then(Rc::default),
            workshop,
        };
        for profile in profiles {
            let slot = templates.make_slot(profile, Origin::Daemon)?;
            templates.profiles.get_mut().push(slot);
        }
        match &templates.profiles.get_mut()[..] {
            [] => {}
            [only] => templates.all_pages = only.clone(),
            several => {
                let pages = several.iter().map(|slot| lineage(slot)).collect();
                templates.all_pages =
                    Slot::new("(all)", Origin::Daemon, pages, Some(templates.root.clone()), &templates.workshop);
            }
        }
        Ok(templates)
    }

    fn make_slot(&self, profile: Profile, origin: Origin) -> Result<Rc<Slot>, NameError> {
        let parent = profile.recipe.base.as_ref().map_or(Ok(self.root.clone()), |base| self.named(base))?;
        Ok(Slot::new(&profile.name.clone(), origin, vec![vec![profile]], Some(parent), &self.workshop))
    }

    pub fn profiles(&self) -> Vec<Rc<Slot>> {
        self.profiles.borrow().clone()
    }

    pub fn slots(&self) -> Vec<Rc<Slot>> {
        let combined = Some(self.all_pages.clone()).filter(|slot| slot.pages.len() > 1);
        [self.root.clone()]
            .into_iter()
            .chain(self.profiles())
            .chain(combined)
            .chain(self.learned.iter().flat_map(|learned| learned.slots()))
            .collect()
    }

    pub fn note_load(&self, load: tine_playwright::adoption::FirstLoad) {
        if let Some(learned) = &self.learned {
            learned.note(load, &self.root, &self.workshop);
        }
    }

    pub fn named(&self, name: &str) -> Result<Rc<Slot>, NameError> {
        let profiles = self.profiles.borrow();
        let unknown = || NameError::Unknown(name.into(), profiles.iter().map(|slot| slot.name.clone()).collect());
        profiles.iter().find(|slot| slot.name == name).cloned().ok_or_else(unknown)
    }

    /// Boots the configured profiles side by side.
    pub async fn prepare_all(&self) -> Result<(), BootFailure> {
        futures::future::try_join_all(self.profiles().iter().map(|slot| slot.prepare())).await.map(drop)
    }

    /// Adds a client's profile, or finds the same one. It is not booted yet.
    pub fn define(&self, profile: Profile) -> Result<Rc<Slot>, NameError> {
        match self.named(&profile.name) {
            Ok(slot) if slot.origin == Origin::Daemon => return Err(NameError::Configured(profile.name)),
            Ok(slot) if slot.profiles().all(|own| own.recipe == profile.recipe) => return Ok(slot),
            Ok(_) => return Err(NameError::Taken(profile.name)),
            Err(_) => {}
        }
        let (slot, limit) = (self.make_slot(profile, Origin::Client)?, self.workshop.limits.max_profiles);
        let mut profiles = self.profiles.borrow_mut();
        if profiles.iter().filter(|slot| slot.origin == Origin::Client).count() >= limit.into() {
            let unused = profiles.iter().enumerate().filter(|(_, slot)| is_retirable(slot));
            let (oldest, _) = unused.min_by_key(|(_, slot)| slot.last_used.get()).ok_or(NameError::Full(limit))?;
            tracing::info!(template = profiles.remove(oldest).name, "retired to make room");
        }
        profiles.push(slot.clone());
        Ok(slot)
    }

    /// Frees the name of a client's profile. Its open connections go on.
    pub fn remove(&self, slot: &Rc<Slot>) -> Result<(), NameError> {
        let mut profiles = self.profiles.borrow_mut();
        if slot.origin == Origin::Daemon {
            return Err(NameError::Configured(slot.name.clone()));
        }
        if profiles.iter().flat_map(|other| &other.parent).any(|parent| Rc::ptr_eq(parent, slot)) {
            return Err(NameError::IsBase(slot.name.clone()));
        }
        profiles.retain(|other| !Rc::ptr_eq(other, slot));
        Ok(())
    }

    /// Retires the profiles that clients no longer use, and revives the daemon's own.
    pub async fn keep_up(&self) {
        let idle_limit = Duration::from_secs(self.workshop.limits.retire_after.into());
        loop {
            tokio::time::sleep(UPKEEP_INTERVAL).await;
            self.learned.iter().for_each(|learned| learned.retire(idle_limit));
            let is_idle = |slot: &mut Rc<Slot>| is_retirable(slot) && slot.last_used.get().elapsed() > idle_limit;
            self.profiles
                .borrow_mut()
                .extract_if(.., is_idle)
                .for_each(|slot| tracing::info!(template = slot.name, "retired"));
            for slot in self.slots().into_iter().filter(|slot| slot.needs_revival()) {
                tokio::task::spawn_local(async move {
                    if let Err(failure) = slot.prepare().await {
                        tracing::warn!(template = slot.name, reason = failure.message, "cannot boot");
                    }
                });
            }
        }
    }
}

fn is_retirable(slot: &Rc<Slot>) -> bool {
    slot.origin == Origin::Client && Rc::strong_count(slot) == 1
}

/// A profile, after its bases.
fn lineage(slot: &Slot) -> Vec<Profile> {
    slot.parent.iter().flat_map(|parent| lineage(parent)).chain(slot.profiles().cloned()).collect()
}
