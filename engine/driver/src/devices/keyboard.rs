//! <https://playwright.dev/docs/api/class-keyboard>

use tine_web::event_loop::next_task;
use tine_web::input::Modifiers;
use tine_web::input::keyboard::{self, Key};

use super::layout;
use crate::prelude::*;

const MODIFIERS: [(&str, Modifiers); 4] =
    [("Alt", Modifiers::ALT), ("Control", Modifiers::CONTROL), ("Meta", Modifiers::META), ("Shift", Modifiers::SHIFT)];

#[derive(Default)]
struct Held {
    modifiers: Cell<Modifiers>,
    codes: RefCell<FxHashSet<String>>,
}

pub fn modifiers(page: &Page) -> Modifiers {
    page.state.get::<Held>().modifiers.get()
}

/// Notes that a key goes down or up, and gives it as its event has it.
fn move_key(page: &Page, name: &str, is_down: bool) -> Result<Key> {
    let held = page.state.get::<Held>();
    let mut modifiers = held.modifiers.get();
    let mut key =
        layout::find(name, modifiers.contains(Modifiers::SHIFT)).ok_or_else(|| format!("Unknown key: \"{name}\""))?;
    if !(modifiers - Modifiers::SHIFT).is_empty() {
        key.text.clear();
    }
    MODIFIERS.into_iter().filter(|own| own.0 == key.key).for_each(|(_, flag)| modifiers.set(flag, is_down));
    held.modifiers.set(modifiers);
    let was_down = held.codes.borrow_mut().remove(&key.code);
    held.codes.borrow_mut().extend(is_down.then(|| key.code.clone()));
    Ok(Key { modifiers, is_repeat: was_down && is_down, ..key })
}

pub async fn down(page: &Page, name: &str) -> Result<()> {
    let key = move_key(page, name, true)?;
    match tine_web::input::drag::current(page).filter(|_| key.key == "Escape") {
        Some(_) => tine_web::input::drag::cancel(page),
        None => keyboard::press(page, &key),
    }
    next_task().await;
    Ok(())
}

pub async fn up(page: &Page, name: &str) -> Result<()> {
    keyboard::release(page, &move_key(page, name, false)?);
    next_task().await;
    Ok(())
}

/// `keys` is one name, or several such as `Control+Shift+K`. They stay down for `delay_ms`.
pub async fn press(progress: &Progress, keys: &str, delay_ms: f64) -> Result<()> {
    let mut names = vec![String::new()];
    for c in keys.chars() {
        match names.last_mut() {
            Some(name) if c != '+' || name.is_empty() => name.push(c),
            _ => names.push(String::new()),
        }
    }
    // No key may be left down by a later one that does not exist.
    if let Some(unknown) = names.iter().find(|name| layout::find(name, false).is_none()) {
        return Err(format!("Unknown key: \"{unknown}\"").into());
    }
    for name in &names {
        down(&progress.page, name).await?;
    }
    let waited = progress.sleep(delay_ms).await;
    for name in names.iter().rev() {
        up(&progress.page, name).await?;
    }
    waited
}

/// As an input method does, with no key events.
pub async fn insert_text(page: &Page, text: &str) {
    keyboard::insert_text(page, text);
    next_task().await;
}

pub async fn type_text(progress: &Progress, text: &str, delay_ms: f64) -> Result<()> {
    for character in text.chars().map(String::from) {
        if layout::find(&character, false).is_some() {
            press(progress, &character, delay_ms).await?;
        } else {
            progress.sleep(delay_ms).await?;
            insert_text(&progress.page, &character).await;
        }
    }
    Ok(())
}

pub fn parse_modifiers(names: &[String]) -> Result<Modifiers> {
    names.iter().try_fold(Modifiers::empty(), |all, name| {
        let key = layout::find(name, false).map(|key| key.key);
        let found = MODIFIERS.into_iter().find(|own| Some(own.0) == key.as_deref());
        Ok(all | found.ok_or_else(|| format!("Unknown modifier {name}"))?.1)
    })
}

/// Presses and releases modifiers until just these are down, and returns those that were.
pub async fn hold(page: &Page, wanted: Modifiers) -> Result<Modifiers> {
    let before = modifiers(page);
    for (name, flag) in MODIFIERS.into_iter().filter(|own| (before ^ wanted).contains(own.1)) {
        if wanted.contains(flag) { down(page, name).await? } else { up(page, name).await? }
    }
    Ok(before)
}
