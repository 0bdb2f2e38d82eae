//! Gives each page its own time zone and locale, by switching the process's whenever another page's code is to run.

use super::Emulation;
use crate::event_loop::Owner;
use crate::prelude::*;

/// What is in force. `None` until a page has asked for anything, which spares all others the look-ups.
static CURRENT: Local<RefCell<Option<[Option<String>; 2]>>> = Local::new(RefCell::default);

pub(super) fn note(emulation: &Emulation) {
    if emulation.time_zone.is_some() || emulation.locale.is_some() {
        CURRENT.get().borrow_mut().get_or_insert_default();
    }
}

pub fn enter(scope: &GlobalScope) {
    enter_owner(scope.owner);
}

pub(crate) fn enter_owner(owner: Owner) {
    let Some(current) = &mut *CURRENT.get().borrow_mut() else { return };
    let shows_owner = |page: &Rc<super::Page>| page.frames().iter().any(|frame| frame.window().owner == owner);
    let Some(page) = super::pages().into_iter().find(shows_owner) else { return };
    let Emulation { time_zone, locale, .. } = &*page.emulation.borrow();
    if [time_zone, locale] != current.each_ref() {
        tine_js::regional::set(time_zone.as_deref(), locale.as_deref());
        *current = [time_zone.clone(), locale.clone()];
    }
}
