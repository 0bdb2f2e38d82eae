//! <https://chromedevtools.github.io/devtools-protocol/tot/Input/>

use tine_web::editing::Command;
use tine_web::input::keyboard::{self, Key};
use tine_web::input::mouse::{self, Button, Position};
use tine_web::input::{Modifiers, touch};

use crate::prelude::*;

commands! {
    "Input.dispatchMouseEvent" => dispatch_mouse_event,
    "Input.dispatchKeyEvent" => dispatch_key_event,
    "Input.dispatchTouchEvent" => dispatch_touch_event,
    "Input.insertText" => insert_text,
    "Input.imeSetComposition" => set_composition,
}

/// The parameters that say where a pointer is.
#[derive(Deserialize)]
pub struct PositionParams {
    x: f64,
    y: f64,
    #[serde(default)]
    modifiers: u16,
}

fn modifiers(bits: u16) -> Modifiers {
    Modifiers::from_bits_truncate(bits & 0b1111)
}

impl PositionParams {
    pub fn get(&self) -> Position {
        Position { x: self.x, y: self.y, modifiers: modifiers(self.modifiers) }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MouseEvent {
    r#type: String,
    #[serde(flatten)]
    position: PositionParams,
    button: Option<String>,
    #[serde(default)]
    click_count: i32,
    delta_x: Option<f64>,
    delta_y: Option<f64>,
}

async fn dispatch_mouse_event(session: Rc<Session>, event: MouseEvent) -> Result<Done> {
    let (page, at) = (session.page()?, event.position.get());
    let button = match event.button.as_deref() {
        Some("left") => Some(Button::Left),
        Some("middle") => Some(Button::Middle),
        Some("right") => Some(Button::Right),
        Some("back") => Some(Button::Back),
        Some("forward") => Some(Button::Forward),
        Some("none") | None => None,
        Some(_) => return Err("Invalid mouse button".into()),
    };
    match (event.r#type.as_str(), button) {
        ("mouseMoved", _) | ("mousePressed" | "mouseReleased", None) => mouse::move_to(&page, at),
        ("mousePressed", Some(button)) => mouse::press(&page, at, button, event.click_count),
        ("mouseReleased", Some(button)) => mouse::release(&page, at, button, event.click_count),
        ("mouseWheel", _) => {
            let (x, y) =
                event.delta_x.zip(event.delta_y).ok_or("'deltaX' and 'deltaY' are expected for mouseWheel event")?;
            mouse::wheel(&page, at, x, y);
        }
        _ => return Err("Unexpected event type".into()),
    }
    Ok(Done {})
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct KeyEvent {
    r#type: String,
    modifiers: u16,
    text: String,
    code: String,
    key: String,
    windows_virtual_key_code: u32,
    auto_repeat: bool,
    is_keypad: bool,
    location: u32,
    commands: Vec<String>,
}

fn editing_command(name: &str) -> Result<Command> {
    Ok(match &*name.to_ascii_lowercase() {
        "selectall" => Command::SelectAll,
        "copy" => Command::Copy,
        "cut" => Command::Cut,
        "paste" => Command::Paste { is_plain: false },
        "pasteandmatchstyle" => Command::Paste { is_plain: true },
        "undo" => Command::Travel { is_redo: false },
        "redo" => Command::Travel { is_redo: true },
        _ => return Err(Error::unsupported(&format!("The editing command '{name}'"))),
    })
}

async fn dispatch_key_event(session: Rc<Session>, event: KeyEvent) -> Result<Done> {
    const NUMPAD: u32 = 3;
    let (page, kind) = (session.page()?, event.r#type.as_str());
    let key = Key {
        key: event.key,
        code: event.code,
        key_code: event.windows_virtual_key_code,
        location: if event.is_keypad { NUMPAD } else { event.location },
        text: if kind == "rawKeyDown" { String::new() } else { event.text },
        is_repeat: event.auto_repeat,
        modifiers: modifiers(event.modifiers),
        commands: event.commands.iter().map(|name| editing_command(name)).collect::<Result<_>>()?,
    };
    match kind {
        "keyDown" | "rawKeyDown" => keyboard::press(&page, &key),
        "char" => keyboard::type_text(&page, &key),
        "keyUp" => keyboard::release(&page, &key),
        _ => return Err("Unexpected event type".into()),
    }
    Ok(Done {})
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TouchEvent {
    r#type: String,
    touch_points: Vec<PositionParams>,
    #[serde(default)]
    modifiers: u16,
}

async fn dispatch_touch_event(session: Rc<Session>, event: TouchEvent) -> Result<Done> {
    let page = session.page()?;
    let at = |point: &PositionParams| Position { modifiers: modifiers(event.modifiers), ..point.get() };
    match (event.r#type.as_str(), &*event.touch_points) {
        (_, [_, _, ..]) => return Err("More than one touch point is not supported".into()),
        ("touchStart", [point]) => touch::start(&page, at(point)),
        ("touchMove", [point]) => touch::move_to(&page, at(point)),
        (kind @ ("touchEnd" | "touchCancel"), _) => touch::end(&page, kind == "touchCancel"),
        _ => return Err("Unexpected event type, or no touch point".into()),
    }
    Ok(Done {})
}

#[derive(Deserialize)]
struct InsertText {
    text: String,
}

async fn insert_text(session: Rc<Session>, params: InsertText) -> Result<Done> {
    keyboard::insert_text(&*session.page()?, &params.text);
    Ok(Done {})
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Composition {
    text: String,
    selection_start: u32,
    selection_end: u32,
    replacement_start: Option<u32>,
    replacement_end: Option<u32>,
}

async fn set_composition(session: Rc<Session>, params: Composition) -> Result<Done> {
    let replaced = params.replacement_start.zip(params.replacement_end).map(|(start, end)| start..end);
    keyboard::compose(&*session.page()?, &params.text, params.selection_start..params.selection_end, replaced);
    Ok(Done {})
}
