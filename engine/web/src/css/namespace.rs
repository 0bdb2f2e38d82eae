//! <https://drafts.csswg.org/cssom/#namespacedef-css>

use cssparser::Parser;
use style::stylesheets::supports_rule::{Declaration, parse_condition_or_declaration};
use style::stylist::RegisterCustomPropertyResult as Outcome;
use tine_dom::css::{lower, stand_ins};

use super::syntax::{context, written};
use super::update::update_medium;
use crate::prelude::*;

#[derive(Native)]
#[native(namespace)]
pub struct CSS {}

#[derive(Dictionary)]
struct PropertyDefinition {
    #[member(required)]
    name: String,
    #[member(default = "*".into())]
    syntax: String,
    #[member(required)]
    inherits: bool,
    initial_value: Option<String>,
}

#[interface]
impl CSS {
    fn escape(identifier: &str) -> String {
        written(|out| cssparser::serialize_identifier(identifier, out))
    }

    fn supports(text: &str, value: Option<String>) -> bool {
        if let Some(value) = value {
            return !value.contains("!important")
                && Declaration(format!("{}:{value}", CSS::escape(stand_ins(text).map_or(text, |own| &own[0]))))
                    .eval(&context());
        }
        let condition = Parser::new(&lower(text)).parse_entirely(parse_condition_or_declaration);
        condition.is_ok_and(|condition| condition.eval(&context()))
    }

    fn register_property(realm: Realm, definition: PropertyDefinition) -> Result<()> {
        let (window, PropertyDefinition { name, syntax, inherits, initial_value }) = (Window::of(realm), definition);
        update_medium(&window);
        let document = window.document().id;
        match write(|dom| dom.register_property(document, &name, &syntax, inherits, initial_value.as_deref())) {
            Some(Outcome::SuccessfullyRegistered) | None => Ok(()),
            Some(Outcome::AlreadyRegistered) => {
                Err(Throw::dom("InvalidModificationError", "The name provided has already been registered."))
            }
            Some(_) => Err(Throw::dom("SyntaxError", "The name, syntax or initial value is not valid.")),
        }
    }
}
