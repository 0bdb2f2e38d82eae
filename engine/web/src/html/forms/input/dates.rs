//! <https://html.spec.whatwg.org/#dates-and-times>
//!
//! A value's number is in milliseconds since 1970, but for a month, which counts months.

use super::InputType;

pub const DAY_MS: i64 = 86_400_000;
/// The last instant that a `Date` can hold.
const LAST_MS: i64 = 100_000_000 * DAY_MS;

/// Days since 1970. `month` counts from 0, and may run over into other years.
fn first_day_of(year: i64, month: i64) -> i64 {
    // With years that start in March, the leap day is the last.
    let months = year * 12 + month - 2;
    let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
    year * 365 + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400) + (153 * month + 2) / 5 - 719_468
}

/// The months since 1970 up to the one that holds a day.
pub fn month_of(day: i64) -> i64 {
    let estimate = (day * 4800).div_euclid(146_097);
    (estimate - 1..=estimate + 1).rfind(|&month| first_day_of(1970, month) <= day).unwrap_or(estimate)
}

pub fn month_start_ms(month: i64) -> i64 {
    first_day_of(1970, month) * DAY_MS
}

fn monday_of(day: i64) -> i64 {
    day - (day + 3).rem_euclid(7)
}

/// The first week of a year is the one with 4 January.
fn first_monday(year: i64) -> i64 {
    monday_of(first_day_of(year, 0) + 3)
}

fn field(text: &str, digits: usize, range: std::ops::RangeInclusive<i64>) -> Option<i64> {
    let is_well_formed = text.len() == digits && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|number| is_well_formed && range.contains(number))
}

fn parse_year(text: &str) -> Option<i64> {
    field(text, text.len().max(4), 1..=275_760)
}

fn parse_month(text: &str) -> Option<i64> {
    let (year, month) = text.split_once('-')?;
    Some((parse_year(year)? - 1970) * 12 + field(month, 2, 1..=12)? - 1)
}

fn parse_date(text: &str) -> Option<i64> {
    let (month, day) = text.rsplit_once('-')?;
    let month = parse_month(month)?;
    let (first, next) = (first_day_of(1970, month), first_day_of(1970, month + 1));
    Some((first + field(day, 2, 1..=next - first)? - 1) * DAY_MS)
}

fn parse_week(text: &str) -> Option<i64> {
    let (year, week) = text.split_once("-W")?;
    let year = parse_year(year)?;
    let weeks = (first_monday(year + 1) - first_monday(year)) / 7;
    Some((first_monday(year) + (field(week, 2, 1..=weeks)? - 1) * 7) * DAY_MS)
}

fn parse_time(text: &str) -> Option<i64> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let (seconds, fraction) = seconds.split_once('.').unwrap_or((seconds, "0"));
    let milliseconds = field(fraction, fraction.len().min(3), 0..=999)? * 10_i64.pow(3 - fraction.len() as u32);
    let minutes = field(hours, 2, 0..=23)? * 60 + field(minutes, 2, 0..=59)?;
    Some((minutes * 60 + field(seconds, 2, 0..=59)?) * 1000 + milliseconds)
}

pub fn parse(kind: InputType, text: &str) -> Option<i64> {
    let number = match kind {
        InputType::Date => parse_date(text),
        InputType::Month => parse_month(text).filter(|&month| month_start_ms(month) <= LAST_MS),
        InputType::Week => parse_week(text),
        InputType::Time => parse_time(text),
        _ => text.split_once(['T', ' ']).and_then(|(date, time)| Some(parse_date(date)? + parse_time(time)?)),
    };
    number.filter(|&number| number <= LAST_MS)
}

fn format_month(month: i64) -> String {
    format!("{:04}-{:02}", 1970 + month.div_euclid(12), month.rem_euclid(12) + 1)
}

fn format_date(day: i64) -> String {
    let month = month_of(day);
    format!("{}-{:02}", format_month(month), day - first_day_of(1970, month) + 1)
}

fn format_time(ms: i64) -> String {
    let minutes = format!("{:02}:{:02}", ms / 3_600_000, ms / 60_000 % 60);
    match (ms / 1000 % 60, ms % 1000) {
        (0, 0) => minutes,
        (seconds, 0) => format!("{minutes}:{seconds:02}"),
        (seconds, fraction) => format!("{minutes}:{seconds:02}.{fraction:03}").trim_end_matches('0').into(),
    }
}

/// Empty for a number that no value of the type stands for.
pub fn format(kind: InputType, number: f64) -> String {
    let (day, time) = ((number / DAY_MS as f64).floor() as i64, number.rem_euclid(DAY_MS as f64) as i64);
    let text = match kind {
        InputType::Time => format_time(time),
        _ if number.abs() > LAST_MS as f64 => String::new(),
        InputType::Date => format_date(day),
        InputType::Month => format_month(number.floor() as i64),
        InputType::Week => {
            let year = 1970 + month_of(monday_of(day) + 3).div_euclid(12);
            format!("{year:04}-W{:02}", (day - first_monday(year)) / 7 + 1)
        }
        _ => format!("{}T{}", format_date(day), format_time(time)),
    };
    if parse(kind, &text).is_some() { text } else { String::new() }
}
