//! Typing into date and time controls, whose fields are those of Chromium in American English.

use super::keyboard::Key;
use crate::cssom_view;
use crate::event_loop::clock;
use crate::html::forms::input::dates;
use crate::html::forms::{HTMLInputElement, InputType, TextSelection};
use crate::prelude::*;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const MAX_YEAR: u32 = 275_760;
/// Of the control's monospaced font, in ems.
const CHARACTER_WIDTH: f64 = 0.6;

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Year,
    Month,
    MonthName,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
    /// 0 before noon, and 1 after.
    Meridiem,
}

use Field::*;

impl Field {
    fn placeholder(self) -> &'static str {
        match self {
            Year => "yyyy",
            Month => "mm",
            MonthName => "---------",
            Day => "dd",
            Millisecond => "---",
            _ => "--",
        }
    }

    fn limits(self) -> (u32, u32) {
        match self {
            Year => (1, MAX_YEAR),
            Month | MonthName | Hour => (1, 12),
            Week => (1, 53),
            Day => (1, 31),
            Minute | Second => (0, 59),
            Millisecond => (0, 999),
            Meridiem => (0, 1),
        }
    }
}

/// Each field of a control, with the text in front of it.
fn layout_of(input: &HTMLInputElement) -> Vec<(&'static str, Field)> {
    let step = input.scale().step.unwrap_or(1.0).max(1.0);
    let is_finer = |unit: f64| step % unit != 0.0 || input.number().is_some_and(|number| number % unit != 0.0);
    let time = |lead| {
        let finer = [(":", Second, 60_000.0), (".", Millisecond, 1000.0)].into_iter().filter(|part| is_finer(part.2));
        [(lead, Hour), (":", Minute)].into_iter().chain(finer.map(|part| (part.0, part.1))).chain([(" ", Meridiem)])
    };
    let date = [("", Month), ("/", Day), ("/", Year)];
    match input.kind() {
        InputType::Month => vec![("", MonthName), (" ", Year)],
        InputType::Week => vec![("Week ", Week), (", ", Year)],
        InputType::Time => time("").collect(),
        InputType::DatetimeLocal => date.into_iter().chain(time(", ")).collect(),
        _ => date.into(),
    }
}

type Values = [Option<u32>; Meridiem as usize + 1];

/// The fields in the order in which a value has them.
fn value_order(kind: InputType) -> &'static [Field] {
    match kind {
        InputType::Month => &[Year, MonthName],
        InputType::Week => &[Year, Week],
        InputType::Time => &[Hour, Minute, Second, Millisecond],
        _ => &[Year, Month, Day, Hour, Minute, Second, Millisecond],
    }
}

fn split(kind: InputType, value: &str) -> Values {
    let mut values = Values::default();
    for (&field, digits) in
        value_order(kind).iter().zip(value.split(['-', 'W', 'T', ':', '.']).filter(|part| !part.is_empty()))
    {
        values[field as usize] =
            if field == Millisecond { format!("{digits:0<3}").parse() } else { digits.parse() }.ok();
    }
    if let Some(hour) = values[Hour as usize] {
        (values[Hour as usize], values[Meridiem as usize]) = (Some((hour + 11) % 12 + 1), Some(hour / 12));
        [Second, Millisecond].into_iter().for_each(|field| _ = values[field as usize].get_or_insert(0));
    }
    values
}

/// The value if every field is filled, and otherwise what the control shows.
fn join(kind: InputType, layout: &[(&str, Field)], values: &Values) -> String {
    let filled = layout.iter().filter(|(_, field)| values[*field as usize].is_some()).count();
    if filled < layout.len() {
        let show = |&(lead, field): &(&str, Field)| match (field, values[field as usize]) {
            (Meridiem, Some(half)) => format!("{lead}{}", if half == 0 { "AM" } else { "PM" }),
            (_, Some(number)) => format!("{lead}{number:0width$}", width = if field == Year { 4 } else { 2 }),
            (_, None) => format!("{lead}{}", field.placeholder()),
        };
        return layout.iter().filter(|_| filled > 0).map(show).collect();
    }
    let write = |&field: &Field| {
        let number = values[field as usize].filter(|_| layout.iter().any(|own| own.1 == field))?;
        Some(match field {
            Year => format!("{number:04}"),
            Week => format!("-W{number:02}"),
            Hour => format!(
                "{}{:02}",
                if kind == InputType::Time { "" } else { "T" },
                number % 12 + 12 * values[Meridiem as usize]?
            ),
            Minute | Second => format!(":{number:02}"),
            Millisecond => format!(".{number:03}"),
            _ => format!("-{number:02}"),
        })
    };
    value_order(kind).iter().filter_map(write).collect()
}

#[derive(Native, Default)]
#[native(hidden)]
struct Entry {
    values: Cell<Values>,
    /// The control's text when `values` last changed. If it differs, script has set the value.
    text: RefCell<String>,
    /// An index into the layout. One past its end stands for the button of the picker.
    current: Cell<usize>,
    /// What has been typed into the current field.
    typed: RefCell<String>,
}

pub struct DateControl {
    input: Gc<HTMLInputElement>,
    layout: Vec<(&'static str, Field)>,
    entry: Gc<Entry>,
}

impl DateControl {
    pub fn of(element: NodeId) -> Option<DateControl> {
        let input =
            native::<HTMLInputElement>(element).filter(|input| input.kind().is_temporal() && input.is_mutable())?;
        let entry = input.attached("date entry", Entry::default);
        if entry.text.replace(input.text()) != input.text() {
            entry.values.set(split(input.kind(), &input.value()));
        }
        Some(DateControl { layout: layout_of(&input), input, entry })
    }

    fn go_to(&self, index: usize) {
        self.entry.current.set(index);
        self.entry.typed.take();
    }

    pub fn enter(&self, is_from_end: bool) {
        self.go_to(if is_from_end { self.layout.len() } else { 0 });
    }

    /// Goes to the field at a point of the viewport, or else to the first.
    pub fn press(&self, point: (f64, f64)) {
        let size = dom().style(self.input.id).map_or(16.0, |style| style.get_font().font_size.computed_size().px());
        let column =
            (cssom_view::point_in_content(self.input.id, point).0 / (f64::from(size) * CHARACTER_WIDTH)) as usize;
        let mut end = 0;
        let is_hit = |&(lead, field): &(&str, Field)| {
            end += lead.len() + field.placeholder().len();
            column <= end
        };
        self.go_to(self.layout.iter().position(is_hit).unwrap_or(0));
    }

    /// Returns false where the focus leaves the control.
    pub fn tab(&self, is_forward: bool) -> bool {
        let next = self.entry.current.get().checked_add_signed(if is_forward { 1 } else { -1 });
        next.filter(|&next| next <= self.layout.len()).map(|next| self.go_to(next)).is_some()
    }

    fn field(&self) -> Option<Field> {
        self.layout.get(self.entry.current.get()).map(|own| own.1)
    }

    fn get(&self, field: Field) -> Option<u32> {
        self.entry.values.get()[field as usize]
    }

    fn set(&self, changes: &[(Field, Option<u32>)]) {
        let (mut values, old) = (self.entry.values.get(), self.input.value());
        changes.iter().for_each(|&(field, value)| values[field as usize] = value);
        let text = join(self.input.kind(), &self.layout, &values);
        self.entry.values.set(values);
        self.entry.text.replace(text.clone());
        self.input.edit(text, TextSelection::default());
        if self.input.value() != old {
            self.input.fire_input();
            self.input.commit();
        }
    }

    fn year_of(&self, milliseconds: f64, kind: InputType) -> Option<u32> {
        split(kind, &dates::format(kind, milliseconds))[Year as usize]
    }

    pub fn key_down(&self, key: &Key) -> bool {
        let (Some(field), current) = (self.field(), self.entry.current.get()) else { return false };
        let (min, max) = field.limits();
        let this_year = (field == Year).then(|| self.year_of(clock::wall(), InputType::Date)).flatten();
        match key.key.as_str() {
            "ArrowLeft" => self.go_to(current.saturating_sub(1)),
            "ArrowRight" => self.go_to((current + 1).min(self.layout.len() - 1)),
            "ArrowUp" => self.set(&[(
                field,
                self.get(field).map(|old| if old < max { old + 1 } else { min }).or(this_year).or(Some(min)),
            )]),
            "ArrowDown" => self.set(&[(
                field,
                self.get(field).map(|old| if old > min { old - 1 } else { max }).or(this_year).or(Some(max)),
            )]),
            "Backspace" | "Delete" => self.set(&[(field, None)]),
            _ => return false,
        }
        self.entry.typed.take();
        true
    }

    pub fn type_character(&self, character: char) {
        match (self.field(), character.to_ascii_lowercase()) {
            (Some(Meridiem), half @ ('a' | 'p')) => self.set(&[(Meridiem, Some((half == 'p').into()))]),
            (Some(MonthName), character) => self.type_month(character),
            (Some(field), '0'..='9') if field != Meridiem => self.type_digit(field, character),
            _ => {}
        }
    }

    fn type_month(&self, character: char) {
        let prefix = format!("{}{character}", self.entry.typed.take());
        let find = |prefix: &str| MONTHS.iter().position(|name| name.starts_with(prefix)).map(|index| index as u32 + 1);
        let read = |prefix: &str| find(prefix).or(prefix.parse().ok().filter(|month| (0..=12).contains(month)));
        if let Some((prefix, month)) =
            [prefix, character.into()].into_iter().find_map(|prefix| Some((prefix.clone(), read(&prefix)?)))
        {
            self.entry.typed.replace(prefix);
            self.set(&[(MonthName, Some(month).filter(|&month| month > 0))]);
        }
    }

    fn type_digit(&self, field: Field, digit: char) {
        let (min, limit) = field.limits();
        let last_year =
            self.input.scale().max.filter(|_| field == Year).and_then(|max| self.year_of(max, self.input.kind()));
        let max = last_year.unwrap_or(limit);
        let (width, mut typed) = (max.to_string().len(), self.entry.typed.take());
        typed.push(digit);
        typed.drain(..typed.len().saturating_sub(width));
        let (number, is_full): (u32, _) = (typed.parse().unwrap_or_default(), typed.len() == width);
        self.entry.typed.replace(typed);
        if (is_full || number * 10 > max) && self.entry.current.get() + 1 < self.layout.len() {
            self.go_to(self.entry.current.get() + 1);
        }
        match (field, number) {
            (Hour, 13..) => self.set(&[(Hour, Some(number - 12)), (Meridiem, Some(1))]),
            (Hour, 0) if is_full => self.set(&[(Hour, Some(12))]),
            _ => self.set(&[(field, (number >= min || is_full).then(|| number.clamp(min, limit)))]),
        }
    }
}
