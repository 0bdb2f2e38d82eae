//! <https://w3c.github.io/aria/#ARIAMixin>

use super::reflect::{Kind, define};
use crate::prelude::*;

#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "role", "ariaActiveDescendantElement", "ariaAtomic", "ariaAutoComplete", "ariaBrailleLabel",
    "ariaBrailleRoleDescription", "ariaBusy", "ariaChecked", "ariaColCount", "ariaColIndex", "ariaColIndexText",
    "ariaColSpan", "ariaControlsElements", "ariaCurrent", "ariaDescribedByElements", "ariaDescription",
    "ariaDetailsElements", "ariaDisabled", "ariaErrorMessageElements", "ariaExpanded", "ariaFlowToElements",
    "ariaHasPopup", "ariaHidden", "ariaInvalid", "ariaKeyShortcuts", "ariaLabel", "ariaLabelledByElements", "ariaLevel",
    "ariaLive", "ariaModal", "ariaMultiLine", "ariaMultiSelectable", "ariaOrientation", "ariaOwnsElements",
    "ariaPlaceholder", "ariaPosInSet", "ariaPressed", "ariaReadOnly", "ariaRelevant", "ariaRequired",
    "ariaRoleDescription", "ariaRowCount", "ariaRowIndex", "ariaRowIndexText", "ariaRowSpan", "ariaSelected",
    "ariaSetSize", "ariaSort", "ariaValueMax", "ariaValueMin", "ariaValueNow", "ariaValueText",
];

extend!(Element, |members| define_all(members, |call| Ok(call.this::<Element>()?.id)));

pub fn define_all(members: &mut Members, element: fn(&Call) -> Result<NodeId>) {
    for &name in ATTRIBUTES {
        let (stem, kind) = match (name.strip_suffix("Element"), name.strip_suffix("Elements")) {
            (Some(stem), _) => (stem, Kind::Reference),
            (_, Some(stem)) => (stem, Kind::References),
            _ => (name, Kind::OptionalText),
        };
        let attribute = stem.to_ascii_lowercase().replacen("aria", "aria-", 1).leak();
        define(members, element, name, attribute, kind);
    }
}
