//! <https://www.rfc-editor.org/rfc/rfc6265#section-5.1.1>. The cookie library knows only a few fixed formats, and
//! scripts also write such dates as `Date.prototype.toString` gives.

use cookie::time::{Date, Month, OffsetDateTime, Time};

/// The number that a token starts with, if it has this many digits.
fn leading_number(token: &str, digits: std::ops::RangeInclusive<usize>) -> Option<u16> {
    let number = token.split(|c: char| !c.is_ascii_digit()).next()?;
    number.parse().ok().filter(|_| digits.contains(&number.len()))
}

fn time_of_day(token: &str) -> Option<[u8; 3]> {
    let mut fields = token.split(':').map(|field| Some(leading_number(field, 1..=2)? as u8));
    Some([fields.next()??, fields.next()??, fields.next()??])
}

fn month_of(token: &str) -> Option<Month> {
    let mut months = (1..=12).filter_map(|number| Month::try_from(number).ok());
    months.find(|month| token.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(&month.to_string()[..3])))
}

pub(crate) fn parse(text: &str) -> Option<OffsetDateTime> {
    let (mut time, mut day, mut month, mut year) = (None, None, None, None);
    for token in text.split(|c: char| c != ':' && (c.is_ascii_punctuation() || c.is_ascii_whitespace())) {
        if let (None, Some(found)) = (time, time_of_day(token)) {
            time = Some(found);
        } else if let (None, Some(found)) = (day, leading_number(token, 1..=2)) {
            day = Some(found as u8);
        } else if let (None, Some(found)) = (month, month_of(token)) {
            month = Some(found);
        } else {
            year = year.or(leading_number(token, 2..=4));
        }
    }
    let year = match i32::from(year?) {
        year @ 0..70 => year + 2000,
        year @ 70..100 => year + 1900,
        year => year,
    };
    let [hours, minutes, seconds] = time?;
    let date = Date::from_calendar_date(year, month?, day?).ok()?;
    Some(date.with_time(Time::from_hms(hours, minutes, seconds).ok()?).assume_utc())
}
