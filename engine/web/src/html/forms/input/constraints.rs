//! Which values each type of input takes: <https://html.spec.whatwg.org/#states-of-the-type-attribute>

use super::{HTMLInputElement, InputType};
use crate::html::forms::validity::Failures;
use crate::prelude::*;

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_ascii_whitespace())
}

/// <https://html.spec.whatwg.org/#valid-e-mail-address>
fn is_email(address: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
            && label.trim_matches('-') == label
    };
    address.split_once('@').is_some_and(|(user, domain)| {
        !user.is_empty()
            && user.chars().all(|c| c.is_ascii_alphanumeric() || ".!#$%&'*+/=?^_`{|}~-".contains(c))
            && domain.split('.').all(is_label)
    })
}

fn email_advice(address: &str) -> String {
    match address.split_once('@') {
        _ if address.is_empty() => "Please enter a non-empty email address.".into(),
        None => format!("Please include an '@' in the email address. '{address}' is missing an '@'."),
        Some(("", _)) => format!("Please enter a part followed by '@'. '{address}' is incomplete."),
        Some((_, "")) => format!("Please enter a part following '@'. '{address}' is incomplete."),
        Some(_) => "Please enter an email address.".into(),
    }
}

fn matches_pattern(pattern: &str, value: &str) -> bool {
    static TEST: Local<Held<Object>> =
        Local::new(|| Held::new(Realm::shared_glue(include_str!("pattern.js")).expect("the glue is a function")));
    let test = TEST.get().get();
    test.call(test.realm(), Value::UNDEFINED, &[pattern, value].map(Value::string)).is_ok_and(Value::to_boolean)
}

fn simple_color(text: &str) -> Option<String> {
    use cssparser::color::{parse_hash_color, parse_named_color};
    let (red, green, blue) = match trim(text).strip_prefix('#') {
        Some(digits) => parse_hash_color(digits.as_bytes()).ok().map(|(red, green, blue, _)| (red, green, blue))?,
        None => parse_named_color(trim(text)).ok()?,
    };
    Some(format!("#{red:02x}{green:02x}{blue:02x}"))
}

impl HTMLInputElement {
    fn is_email_list(&self) -> bool {
        self.kind() == InputType::Email && self.has(&local_name!("multiple"))
    }

    /// <https://html.spec.whatwg.org/#value-sanitization-algorithm>
    pub fn sanitize(&self, value: &str) -> String {
        let (kind, line) = (self.kind(), || value.replace(['\r', '\n'], ""));
        match kind {
            _ if self.is_email_list() => line().split(',').map(trim).collect::<Vec<_>>().join(","),
            InputType::Url | InputType::Email => trim(&line()).into(),
            InputType::Color => simple_color(value).unwrap_or_else(|| "#000000".into()),
            InputType::Range => {
                let scale = self.scale();
                let middle = f64::midpoint(scale.min.unwrap_or_default(), scale.max.unwrap_or_default());
                kind.to_text(scale.clamp(kind.to_number(value).unwrap_or(middle)))
            }
            InputType::DatetimeLocal => kind.to_number(value).map(|number| kind.to_text(number)).unwrap_or_default(),
            _ if kind.is_numeric() && kind.to_number(value).is_none() => String::new(),
            _ => line(),
        }
    }

    fn items<'a>(&self, value: &'a str) -> Vec<&'a str> {
        if self.is_email_list() { value.split(',').collect() } else { vec![value] }
    }

    /// Those that a `<textarea>` cannot have.
    pub(in crate::html::forms) fn failures(&self) -> Failures {
        let (kind, value, mut failures) = (self.kind(), self.value(), Failures::empty());
        let is_required = self.has(&local_name!("required"));
        let is_missing = match kind {
            InputType::Checkbox => is_required && !self.checked(),
            InputType::Radio => self.is_group_missing_value(),
            InputType::File => is_required && value.is_empty(),
            _ => false,
        };
        failures.set(Failures::VALUE_MISSING, is_missing);
        failures.set(Failures::BAD_INPUT, kind.is_numeric() && value.is_empty() && self.length() > 0);
        if kind.is_free_text() && !value.is_empty() {
            let items = self.items(&value);
            let is_mismatch = match kind {
                InputType::Email => !items.iter().copied().all(is_email),
                InputType::Url => Url::parse(&value).is_err(),
                _ => false,
            };
            failures.set(Failures::TYPE_MISMATCH, is_mismatch);
            if let Some(pattern) = self.attribute(&local_name!("pattern")) {
                failures.set(Failures::PATTERN_MISMATCH, !items.iter().all(|item| matches_pattern(&pattern, item)));
            }
        }
        if let Some(number) = kind.to_number(&value) {
            let scale = self.scale();
            let (is_low, is_high) =
                (scale.min.is_some_and(|min| number < min), scale.max.is_some_and(|max| number > max));
            // A range of times may run past midnight.
            let wraps = kind == InputType::Time && scale.min.zip(scale.max).is_some_and(|(min, max)| min > max);
            failures.set(Failures::RANGE_UNDERFLOW, is_low && (!wraps || is_high));
            failures.set(Failures::RANGE_OVERFLOW, is_high && (!wraps || is_low));
            failures.set(Failures::STEP_MISMATCH, scale.is_off_step(number));
        }
        failures
    }

    pub(in crate::html::forms) fn message_for(&self, failure: Failures) -> String {
        let (kind, scale) = (self.kind(), self.scale());
        let [min, max] = [scale.min, scale.max].map(|limit| kind.to_text(limit.unwrap_or_default()));
        match (failure, kind) {
            (Failures::VALUE_MISSING, InputType::Checkbox) => "Please check this box if you want to proceed.".into(),
            (Failures::VALUE_MISSING, InputType::Radio) => "Please select one of these options.".into(),
            (Failures::VALUE_MISSING, InputType::File) => "Please select a file.".into(),
            (Failures::VALUE_MISSING, _) => "Please fill out this field.".into(),
            (Failures::TYPE_MISMATCH, InputType::Url) => "Please enter a URL.".into(),
            (Failures::TYPE_MISMATCH, _) => {
                email_advice(self.items(&self.value()).into_iter().find(|item| !is_email(item)).unwrap_or_default())
            }
            (Failures::PATTERN_MISMATCH, _) => "Please match the requested format.".into(),
            (Failures::BAD_INPUT, InputType::Number) => "Please enter a number.".into(),
            (Failures::BAD_INPUT, _) => {
                "Please enter a valid value. The field is incomplete or has an invalid date.".into()
            }
            (Failures::RANGE_UNDERFLOW, _) if kind.is_temporal() => format!("Value must be {min} or later."),
            (Failures::RANGE_OVERFLOW, _) if kind.is_temporal() => format!("Value must be {max} or earlier."),
            (Failures::RANGE_UNDERFLOW, _) => format!("Value must be greater than or equal to {min}."),
            (Failures::RANGE_OVERFLOW, _) => format!("Value must be less than or equal to {max}."),
            _ => {
                let nearest = |round| kind.to_text(scale.align(self.number().unwrap_or_default(), round));
                let (below, above) = (nearest(f64::floor), nearest(f64::ceil));
                format!("Please enter a valid value. The two nearest valid values are {below} and {above}.")
            }
        }
    }
}
