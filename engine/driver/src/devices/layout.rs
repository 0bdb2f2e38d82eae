//! The US keyboard: <https://w3c.github.io/uievents-code/>

use tine_web::input::keyboard::Key;

const LEFT: u32 = 1;
const RIGHT: u32 = 2;
const NUMPAD: u32 = 3;

/// The code and the virtual key code of each key whose code is also its name.
#[rustfmt::skip]
const NAMED: &[(&str, u32)] = &[
    ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("Pause", 19), ("CapsLock", 20), ("Escape", 27), ("PageUp", 33),
    ("PageDown", 34), ("End", 35), ("Home", 36), ("ArrowLeft", 37), ("ArrowUp", 38), ("ArrowRight", 39), ("ArrowDown", 40),
    ("PrintScreen", 44), ("Insert", 45), ("Delete", 46), ("ContextMenu", 93), ("NumLock", 144), ("ScrollLock", 145),
    ("AudioVolumeMute", 173), ("AudioVolumeDown", 174), ("AudioVolumeUp", 175), ("MediaTrackNext", 176),
    ("MediaTrackPrevious", 177), ("MediaPlayPause", 179), ("AltGraph", 225),
];

/// The same for keys that type, with their character without and with Shift.
#[rustfmt::skip]
const PUNCTUATION: &[(&str, u32, [char; 2])] = &[
    ("Space", 32, [' ', ' ']), ("Semicolon", 186, [';', ':']), ("Equal", 187, ['=', '+']), ("Comma", 188, [',', '<']),
    ("Minus", 189, ['-', '_']), ("Period", 190, ['.', '>']), ("Slash", 191, ['/', '?']), ("Backquote", 192, ['`', '~']),
    ("BracketLeft", 219, ['[', '{']), ("Backslash", 220, ['\\', '|']), ("BracketRight", 221, [']', '}']),
    ("Quote", 222, ['\'', '"']),
];

/// What follows `Numpad` in the code, the virtual key code, and the key without Num Lock.
#[rustfmt::skip]
const KEYPAD: &[(&str, u32, &str)] = &[
    ("0", 45, "Insert"), ("1", 35, "End"), ("2", 40, "ArrowDown"), ("3", 34, "PageDown"), ("4", 37, "ArrowLeft"),
    ("5", 12, "Clear"), ("6", 39, "ArrowRight"), ("7", 36, "Home"), ("8", 38, "ArrowUp"), ("9", 33, "PageUp"),
    ("Decimal", 46, "Delete"), ("Enter", 13, "Enter"), ("Multiply", 106, "*"), ("Add", 107, "+"), ("Subtract", 109, "-"),
    ("Divide", 111, "/"),
];

fn key(name: impl Into<String>, code: &str, key_code: u32, location: u32) -> Key {
    let name = name.into();
    let text = match &*name {
        "Enter" => "\r",
        typed if typed.len() == 1 => typed,
        _ => "",
    };
    Key { text: text.into(), key: name, code: code.into(), key_code, location, ..Key::default() }
}

fn typing_keys() -> impl Iterator<Item = (String, u32, [char; 2])> {
    let letters = ('A'..='Z').map(|c| (format!("Key{c}"), c as u32, [c.to_ascii_lowercase(), c]));
    let digits =
        ('0'..='9').zip(")!@#$%^&*(".chars()).map(|(c, shifted)| (format!("Digit{c}"), c as u32, [c, shifted]));
    letters.chain(digits).chain(PUNCTUATION.iter().map(|&(code, key_code, typed)| (code.into(), key_code, typed)))
}

/// By its code, by its name, or by the character that it types. Shift changes only what a code stands for.
pub(super) fn find(name: &str, has_shift: bool) -> Option<Key> {
    let name = match name {
        "\n" | "\r" => "Enter",
        "ControlOrMeta" => "Control",
        other => other,
    };
    let typing = || {
        typing_keys().find_map(|(code, key_code, typed)| {
            let character = if code == name {
                typed[usize::from(has_shift)]
            } else {
                name.parse().ok().filter(|c| typed.contains(c))?
            };
            Some(key(character, &code, key_code, 0))
        })
    };
    let modifier = || {
        [("Shift", 16), ("Control", 17), ("Alt", 18), ("Meta", 91)].into_iter().find_map(|(own, key_code)| {
            match name.strip_prefix(own)? {
                "" | "Left" => Some(key(own, &format!("{own}Left"), key_code, LEFT)),
                "Right" => Some(key(own, name, key_code + u32::from(own == "Meta"), RIGHT)),
                _ => None,
            }
        })
    };
    let function = || name.strip_prefix('F')?.parse::<u32>().ok().filter(|number| (1..=12).contains(number));
    let keypad = || {
        let &(suffix, key_code, own) = KEYPAD.iter().find(|own| name.strip_prefix("Numpad") == Some(own.0))?;
        Some(key(if has_shift && suffix.len() == 1 { suffix } else { own }, name, key_code, NUMPAD))
    };
    (NAMED.iter().find(|own| own.0 == name).map(|own| key(name, name, own.1, 0)))
        .or_else(modifier)
        .or_else(|| function().map(|number| key(name, name, 111 + number, 0)))
        .or_else(keypad)
        .or_else(typing)
}
