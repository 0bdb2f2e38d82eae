//! <https://html.spec.whatwg.org/#common-microsyntaxes>

fn skip_whitespace(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_whitespace())
}

fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// <https://html.spec.whatwg.org/#rules-for-parsing-integers>. A number beyond the range saturates.
pub fn parse_integer(text: &str) -> Option<i64> {
    let text = skip_whitespace(text);
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let digits = Some(&unsigned[..leading_digits(unsigned)]).filter(|digits| !digits.is_empty())?;
    let magnitude = digits.parse().unwrap_or(i64::MAX);
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// The length of the number that `text` starts with. If `is_lenient`, it may have a `+` and a bare trailing point.
fn float_length(text: &str, is_lenient: bool) -> usize {
    let mut end = usize::from(text.starts_with('-') || is_lenient && text.starts_with('+'));
    end += leading_digits(&text[end..]);
    match text[end..].strip_prefix('.').map(leading_digits) {
        Some(digits) if digits > 0 || is_lenient => end += 1 + digits,
        _ => {}
    }
    let exponent = text[end..].strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['-', '+']).unwrap_or(rest));
    match exponent.map(|rest| (rest, leading_digits(rest))) {
        Some((rest, digits @ 1..)) => text.len() - rest.len() + digits,
        _ => end,
    }
}

/// <https://html.spec.whatwg.org/#rules-for-parsing-floating-point-number-values>
pub fn parse_float(text: &str) -> Option<f64> {
    let text = skip_whitespace(text);
    let number: f64 = text[..float_length(text, true)].parse().ok()?;
    number.is_finite().then_some(number + 0.0)
}

/// The value of a <https://html.spec.whatwg.org/#valid-floating-point-number>.
pub fn parse_valid_float(text: &str) -> Option<f64> {
    parse_float(text).filter(|_| float_length(text, false) == text.len())
}

/// A finite number as JavaScript writes it.
pub fn format_float(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        1e21.. => format!("{number:e}").replace('e', "e+"),
        ..1e-6 => format!("{number:e}"),
        _ => number.to_string(),
    }
}

/// <https://infra.spec.whatwg.org/#strip-and-collapse-ascii-whitespace>
pub fn collapse_whitespace(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// <https://infra.spec.whatwg.org/#normalize-newlines>
pub fn normalize_newlines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
