//! <https://html.spec.whatwg.org/#autofill-processing-model>

use super::{FormControl, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement};
use crate::prelude::*;

const PLAIN_FIELDS: &str = "name honorific-prefix given-name additional-name family-name honorific-suffix nickname \
    organization-title username new-password current-password one-time-code organization street-address address-line1 \
    address-line2 address-line3 address-level4 address-level3 address-level2 address-level1 country country-name \
    postal-code cc-name cc-given-name cc-additional-name cc-family-name cc-number cc-exp cc-exp-month cc-exp-year \
    cc-csc cc-type transaction-currency transaction-amount language bday bday-day bday-month bday-year sex url photo";
const CONTACT_FIELDS: &str = "tel tel-country-code tel-national tel-area-code tel-local tel-local-prefix \
    tel-local-suffix tel-extension email impp";

/// The tokens have a fixed order, and are read from the last.
fn is_valid(mut tokens: Vec<&str>) -> bool {
    let mut take = |words: &str| tokens.pop_if(|token| words.split(' ').any(|word| word == *token)).is_some();
    let has_credential = take("webauthn");
    if take(CONTACT_FIELDS) {
        take("home work mobile fax pager");
    } else if !take(PLAIN_FIELDS) {
        return (has_credential || take("on off")) && tokens.is_empty();
    }
    take("shipping billing");
    tokens.pop_if(|token| token.starts_with("section-"));
    tokens.is_empty()
}

#[interface(on(HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement))]
impl FormControl {
    #[get]
    fn autocomplete(&self) -> String {
        let value = self.attribute(&local_name!("autocomplete")).unwrap_or_default().to_ascii_lowercase();
        let tokens: Vec<&str> = value.split_ascii_whitespace().collect();
        if is_valid(tokens.clone()) { tokens.join(" ") } else { String::new() }
    }

    #[set]
    fn set_autocomplete(&self, value: String) {
        self.put(local_name!("autocomplete"), Some(value));
    }
}
