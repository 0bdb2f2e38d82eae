//! <https://w3c.github.io/uievents/#event-modifier-initializers>

use tine_js::private::{dictionary_member, dictionary_source};

use super::UIEventInit;
use crate::prelude::*;

bitflags::bitflags! {
    /// The first four have the values that CDP gives them.
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct Modifiers: u16 {
        const ALT = 1;
        const CONTROL = 1 << 1;
        const META = 1 << 2;
        const SHIFT = 1 << 3;
        const ALT_GRAPH = 1 << 4;
        const CAPS_LOCK = 1 << 5;
        const FN = 1 << 6;
        const NUM_LOCK = 1 << 7;
        const SCROLL_LOCK = 1 << 8;
        const SYMBOL = 1 << 9;
    }
}

/// Each modifier with its key's name and its dictionary member. The first four members are also attributes.
const NAMES: [(Modifiers, &str, &str); 10] = [
    (Modifiers::CONTROL, "Control", "ctrlKey"),
    (Modifiers::ALT, "Alt", "altKey"),
    (Modifiers::SHIFT, "Shift", "shiftKey"),
    (Modifiers::META, "Meta", "metaKey"),
    (Modifiers::ALT_GRAPH, "AltGraph", "modifierAltGraph"),
    (Modifiers::CAPS_LOCK, "CapsLock", "modifierCapsLock"),
    (Modifiers::FN, "Fn", "modifierFn"),
    (Modifiers::NUM_LOCK, "NumLock", "modifierNumLock"),
    (Modifiers::SCROLL_LOCK, "ScrollLock", "modifierScrollLock"),
    (Modifiers::SYMBOL, "Symbol", "modifierSymbol"),
];

impl Modifiers {
    /// Reads the four flags that an `init…Event` method takes from `first` on.
    pub(super) fn from_arguments(call: &Call, first: usize) -> Modifiers {
        (first..)
            .zip(&NAMES[..4])
            .filter(|(index, _)| call.argument(*index).to_boolean())
            .map(|(_, name)| name.0)
            .collect()
    }

    pub(super) fn has_key(self, key: &str) -> bool {
        NAMES.iter().any(|&(flag, name, _)| name == key && self.contains(flag))
    }

    /// Adds `ctrlKey` and its like.
    pub fn define_attributes(members: &mut Members, of: fn(&Call) -> Result<Modifiers>) {
        for &(flag, _, name) in &NAMES[..4] {
            members.getter(name, move |call| Ok(of(call)?.contains(flag).into()));
        }
    }
}

#[derive(Clone, Default)]
pub struct EventModifierInit {
    pub base: UIEventInit,
    pub modifiers: Modifiers,
}

impl FromJs for EventModifierInit {
    const OPTIONAL: bool = true;

    fn from_js(realm: Realm, value: Value) -> Result<Self> {
        let (base, source) = (UIEventInit::from_js(realm, value)?, dictionary_source(value, "EventModifierInit")?);
        let mut modifiers = Modifiers::empty();
        for (flag, _, member) in NAMES {
            modifiers.set(flag, dictionary_member(realm, source, member)?.unwrap_or(false));
        }
        Ok(EventModifierInit { base, modifiers })
    }
}
