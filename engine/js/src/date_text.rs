//! Reads dates as Chromium does. The standard leaves all but ISO dates to the engine, and JavaScriptCore's choices
//! differ, so the process has its own definitions of the two functions that `Date` calls.

use std::iter::Peekable;

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Month(i64),
    /// With the hours that it adds.
    HalfDay(i64),
    /// With its offset in hours.
    Zone(i64),
    Z,
    T,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Number {
        value: i64,
        digits: usize,
    },
    Word(Word),
    Symbol(char),
    Space,
    /// Any other character, or a remark in parentheses.
    Noise,
}

const MAX_DIGITS: usize = 9;
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

fn classify(word: &str) -> Word {
    let word = word.to_ascii_lowercase();
    match &*word {
        "am" => Word::HalfDay(0),
        "pm" => Word::HalfDay(12),
        "z" => Word::Z,
        "t" => Word::T,
        "ut" | "utc" | "gmt" => Word::Zone(0),
        "edt" => Word::Zone(-4),
        "est" | "cdt" => Word::Zone(-5),
        "cst" | "mdt" => Word::Zone(-6),
        "mst" | "pdt" => Word::Zone(-7),
        "pst" => Word::Zone(-8),
        _ => (1..).zip(MONTHS).find(|(_, name)| word.starts_with(name)).map_or(Word::Other, |own| Word::Month(own.0)),
    }
}

fn tokens(mut text: &str) -> impl Iterator<Item = Token> {
    let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let run = |belongs: &dyn Fn(char) -> bool| text.find(|c| !belongs(c)).unwrap_or(text.len());
        let (token, length) = match first {
            '0'..='9' => {
                let digits = run(&|c| c.is_ascii_digit());
                let significant = text[..digits].trim_start_matches('0').bytes().take(MAX_DIGITS);
                let value = significant.fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
                (Token::Number { value, digits }, digits)
            }
            ':' | '-' | '+' | '.' | ')' => (Token::Symbol(first), 1),
            '(' => {
                let mut depth = 0;
                let end = text.find(|c| {
                    depth += i32::from(c == '(') - i32::from(c == ')');
                    depth == 0
                });
                (Token::Noise, end.map_or(text.len(), |end| end + 1))
            }
            _ if is_space(first) => (Token::Space, first.len_utf8()),
            'A'.. => {
                let length = run(&|c| c >= 'A' && !is_space(c));
                (Token::Word(classify(&text[..length])), length)
            }
            _ => (Token::Noise, 1),
        };
        text = &text[length..];
        Some(token)
    })
}

struct Zone {
    sign: i64,
    hours: i64,
    /// `None` while they are expected.
    minutes: Option<i64>,
}

impl Zone {
    fn at(hours: i64) -> Option<Zone> {
        Some(Zone { sign: if hours < 0 { -1 } else { 1 }, hours: hours.abs(), minutes: Some(0) })
    }
}

struct Parser<I: Iterator> {
    tokens: Peekable<I>,
    /// The numbers of the date, in the order in which they are written.
    date: Vec<i64>,
    named_month: Option<i64>,
    is_iso: bool,
    /// From hours to milliseconds.
    time: Vec<i64>,
    half_day: Option<i64>,
    zone: Option<Zone>,
}

impl<I: Iterator<Item = Token>> Parser<I> {
    fn skip(&mut self, symbol: char) -> bool {
        self.tokens.next_if_eq(&Token::Symbol(symbol)).is_some()
    }

    fn sign(&mut self) -> Option<i64> {
        if self.skip('+') { Some(1) } else { self.skip('-').then_some(-1) }
    }

    /// The next token, if it is a number that `fits` by its value and its count of digits.
    fn number_if(&mut self, fits: impl Fn(i64, usize) -> bool) -> Option<(i64, usize)> {
        let &Token::Number { value, digits } = self.tokens.peek()? else { return None };
        self.tokens.next_if(|_| fits(value, digits)).map(|_| (value, digits))
    }

    fn field(&mut self, width: usize, range: std::ops::RangeInclusive<i64>) -> Option<i64> {
        Some(self.number_if(|value, digits| digits == width && range.contains(&value))?.0)
    }

    /// In milliseconds.
    fn fraction(&mut self) -> Option<i64> {
        let (value, digits) = self.number_if(|_, _| true)?;
        Some(value * 1000 / 10i64.pow(digits.min(MAX_DIGITS) as u32))
    }

    /// Reads as much of an ISO date as there is.
    fn iso_date(&mut self) -> Option<()> {
        let year = match self.sign() {
            Some(sign) => sign * self.field(6, 0..=999_999).filter(|&year| sign > 0 || year > 0)?,
            None => self.field(4, 0..=9999)?,
        };
        self.date.push(year);
        for most in [12, 31] {
            if !self.skip('-') {
                break;
            }
            let number = self.field(2, 1..=most)?;
            self.date.push(number);
        }
        Some(())
    }

    fn iso_time(&mut self) -> Option<()> {
        let hours = self.field(2, 0..=24).filter(|_| self.skip(':'))?;
        self.time = vec![hours, self.field(2, 0..=59)?];
        if self.skip(':') {
            let rest = [self.field(2, 0..=59)?, if self.skip('.') { self.fraction()? } else { 0 }];
            self.time.extend(rest);
        }
        if self.tokens.next_if_eq(&Token::Word(Word::Z)).is_some() {
            self.zone = Zone::at(0);
        } else if let Some(sign) = self.sign() {
            let (hours, minutes) = match self.field(4, 0..=2359) {
                Some(both) => (both / 100, both % 100),
                None => (self.field(2, 0..=23).filter(|_| self.skip(':'))?, self.field(2, 0..=59)?),
            };
            self.zone = Some(Zone { sign, hours, minutes: Some((minutes < 60).then_some(minutes)?) });
        }
        self.tokens.peek().is_none().then_some(())
    }

    fn continues_time(&self, number: i64) -> bool {
        matches!((self.time.len(), number), (1 | 2, 0..60) | (3, 0..1000))
    }

    fn loose_number(&mut self, number: i64) -> Option<()> {
        if self.skip(':') {
            self.time.push(number);
            if self.skip(':') {
                (self.time.len() == 1).then(|| self.time.push(0))?;
            } else {
                self.skip('.');
            }
        } else if self.skip('.') && self.continues_time(number) {
            let fraction = self.fraction()?;
            self.time.extend([number, fraction]);
            self.time.resize(4, 0);
        } else if let Some(zone) = self.zone.as_mut().filter(|zone| zone.minutes.is_none() && number < 60) {
            zone.minutes = Some(number);
        } else if self.continues_time(number) {
            self.time.push(number);
            self.time.resize(4, 0);
            let next = self.tokens.peek();
            matches!(next, None | Some(Token::Space | Token::Word(Word::Z) | Token::Symbol('+' | '-'))).then_some(())?;
        } else {
            self.date.push(number);
            self.skip('-');
        }
        (self.time.len() <= 4 && self.date.len() <= 3).then_some(())
    }

    fn loose_offset(&mut self, sign: i64) -> Option<()> {
        let (number, digits) = self.number_if(|_, _| true).unwrap_or_default();
        let (hours, minutes) = match digits {
            _ if self.tokens.peek() == Some(&Token::Symbol(':')) => (number, None),
            1 | 2 => (number, Some(0)),
            3 | 4 => (number / 100, Some(number % 100)),
            _ => return None,
        };
        self.zone = Some(Zone { sign, hours, minutes });
        Some(())
    }

    /// Words mean nothing until the first number, and must be known after it.
    fn loose_rest(&mut self) -> Option<()> {
        while let Some(token) = self.tokens.next() {
            let has_number = !self.date.is_empty() || !self.time.is_empty();
            let is_utc = matches!(self.zone, Some(Zone { hours: 0, minutes: Some(0), .. }));
            match token {
                Token::Number { value, .. } => self.loose_number(value)?,
                Token::Word(Word::HalfDay(hours)) if !self.time.is_empty() => self.half_day = Some(hours),
                Token::Word(Word::Month(month)) => {
                    self.named_month = Some(month);
                    self.skip('-');
                }
                Token::Word(Word::Zone(hours)) if has_number => self.zone = Zone::at(hours),
                Token::Word(Word::Z) if has_number => self.zone = Zone::at(0),
                Token::Word(_) if has_number || matches!(self.tokens.peek(), Some(Token::Number { .. })) => {
                    return None;
                }
                Token::Symbol(sign @ ('+' | '-')) if is_utc || !self.time.is_empty() => {
                    self.loose_offset(if sign == '+' { 1 } else { -1 })?
                }
                Token::Symbol('+' | '-' | ')') if has_number => return None,
                _ => {}
            }
        }
        Some(())
    }

    /// Since the Unix epoch. A day past the end of its month runs into the next.
    fn days(&self) -> Option<i64> {
        let (first, part) = (*self.date.first()?, |index| self.date.get(index).copied().unwrap_or(1));
        let starts_with_year = self.is_iso || !(1..=31).contains(&first);
        let (year, month, day) = match (self.named_month, starts_with_year) {
            (None, true) => (first, part(1), part(2)),
            (None, false) => (part(2), first, part(1)),
            (Some(month), true) => (first, month, part(1)),
            (Some(month), false) => (part(1), month, first),
        };
        let year = match year {
            0..50 if !self.is_iso => year + 2000,
            50..100 if !self.is_iso => year + 1900,
            _ => year,
        };
        // Years that start in March have their leap day at the end.
        let (years, months) = (year - i64::from(month < 3), (month + 9) % 12);
        let leap_days = years.div_euclid(4) - years.div_euclid(100) + years.div_euclid(400);
        let days = years * 365 + leap_days + (153 * months + 2) / 5 + day - 719_469;
        ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some(days)
    }

    /// Since midnight.
    fn milliseconds(&self) -> Option<i64> {
        let [hours, minutes, seconds, rest] = [0, 1, 2, 3].map(|index| self.time.get(index).copied().unwrap_or(0));
        let hours = self.half_day.map_or(Some(hours), |added| (hours <= 12).then_some(hours % 12 + added))?;
        let is_valid = matches!((hours, minutes, seconds, rest), (0..24, 0..60, 0..60, 0..1000) | (24, 0, 0, 0));
        is_valid.then_some(((hours * 60 + minutes) * 60 + seconds) * 1000 + rest)
    }
}

/// The milliseconds since the epoch, and whether they are on the local clock.
fn parse(text: &str) -> Option<(f64, bool)> {
    let (date, named_month, is_iso, time, half_day, zone) = Default::default();
    let mut parser = Parser { tokens: tokens(text).peekable(), date, named_month, is_iso, time, half_day, zone };
    let has_iso_date = parser.iso_date().is_some();
    if has_iso_date && parser.tokens.peek().is_none() {
        (parser.is_iso, parser.zone) = (true, Zone::at(0));
    } else if has_iso_date && parser.tokens.next_if_eq(&Token::Word(Word::T)).is_some() {
        parser.is_iso = true;
        parser.iso_time()?;
    } else {
        parser.loose_rest()?;
    }
    let offset = parser.zone.as_ref().map(|zone| zone.sign * (zone.hours * 60 + zone.minutes.unwrap_or(0)) * 60_000);
    let time = parser.milliseconds()? - offset.unwrap_or(0);
    Some((parser.days()? as f64 * 86_400_000.0 + time as f64, offset.is_none()))
}

/// `WTF::parseES5Date`, which the engine tries first.
///
/// # Safety
/// `text` must point at `length` bytes.
#[unsafe(export_name = "_ZN3WTF12parseES5DateESt4spanIKhLm18446744073709551615EERb")]
unsafe extern "C" fn parse_for_engine(text: *const u8, length: usize, is_local: &mut bool) -> f64 {
    /// A day more than a `Date` can hold.
    const LIMIT: f64 = 8.64e15 + 8.64e7;
    // SAFETY: promised by the caller.
    let bytes = if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(text, length) } };
    let parsed = parse(&String::from_utf8_lossy(bytes)).filter(|(time, _)| time.abs() <= LIMIT);
    *is_local = parsed.is_some_and(|(_, is_local)| is_local);
    parsed.map_or(f64::NAN, |(time, _)| time)
}

/// `WTF::parseDate`, which it tries next.
#[unsafe(export_name = "_ZN3WTF9parseDateESt4spanIKhLm18446744073709551615EERb")]
extern "C" fn refuse_for_engine() -> f64 {
    f64::NAN
}
