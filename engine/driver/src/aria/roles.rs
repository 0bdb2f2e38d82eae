//! <https://w3c.github.io/html-aam/#html-element-role-mappings>

use tine_web::html::forms::InputType;
use tine_web::html::microsyntax::parse_integer;

use crate::prelude::*;

/// Sorted.
#[rustfmt::skip]
const ROLES: &[&str] = &[
    "alert", "alertdialog", "application", "article", "banner", "blockquote", "button", "caption", "cell", "checkbox",
    "code", "columnheader", "combobox", "complementary", "contentinfo", "definition", "deletion", "dialog", "directory",
    "document", "emphasis", "feed", "figure", "form", "generic", "grid", "gridcell", "group", "heading", "img",
    "insertion", "link", "list", "listbox", "listitem", "log", "main", "mark", "marquee", "math", "menu", "menubar",
    "menuitem", "menuitemcheckbox", "menuitemradio", "meter", "navigation", "none", "note", "option", "paragraph",
    "presentation", "progressbar", "radio", "radiogroup", "region", "row", "rowgroup", "rowheader", "scrollbar",
    "search", "searchbox", "separator", "slider", "spinbutton", "status", "strong", "subscript", "superscript",
    "switch", "tab", "table", "tablist", "tabpanel", "term", "textbox", "time", "timer", "toolbar", "tooltip", "tree",
    "treegrid", "treeitem",
];

/// <https://w3c.github.io/aria/#global_states>, without those that some roles may not have.
#[rustfmt::skip]
const GLOBAL_ATTRIBUTES: [&str; 14] = [
    "atomic", "busy", "controls", "current", "describedby", "details", "dropeffect", "flowto", "grabbed", "hidden",
    "keyshortcuts", "live", "owns", "relevant",
];

/// <https://w3c.github.io/aria/#namefromprohibited>
#[rustfmt::skip]
pub(super) const NAMELESS: [&str; 11] = [
    "caption", "code", "deletion", "emphasis", "generic", "insertion", "paragraph", "presentation", "strong",
    "subscript", "superscript",
];

pub(crate) fn is_presentational(role: &str) -> bool {
    matches!(role, "none" | "presentation")
}

impl Inspector<'_> {
    /// Empty for an element that has none.
    pub fn role(&self, element: NodeId) -> &'static str {
        match self.declared_role(element) {
            "" => self.native_role(element),
            role if is_presentational(role) => Some(self.native_role(element))
                .filter(|native| self.resists_presentation(element, native))
                .unwrap_or(role),
            role => role,
        }
    }

    fn declared_role(&self, element: NodeId) -> &'static str {
        let Some(tokens) = self.dom[element].attribute(&local_name!("role")) else { return "" };
        tokens.split(' ').find_map(|token| ROLES.binary_search(&token.trim()).ok()).map_or("", |index| ROLES[index])
    }

    fn has_global_attribute(&self, element: NodeId, role: &str) -> bool {
        let attributes = self.dom.element(element).attributes.iter();
        attributes.filter_map(|attribute| attribute.name.local.strip_prefix("aria-")).any(|name| match name {
            "label" | "labelledby" => !NAMELESS.contains(&role),
            "roledescription" => role != "generic",
            _ => GLOBAL_ATTRIBUTES.contains(&name),
        })
    }

    fn has_tab_index(&self, element: NodeId) -> bool {
        self.attribute(element, "tabindex").is_some_and(|index| is_blank(index) || index.trim().parse::<f64>().is_ok())
    }

    /// <https://w3c.github.io/aria/#conflict_resolution_presentation_none>
    fn resists_presentation(&self, element: NodeId, role: &str) -> bool {
        let takes_focus = match self.tag(element) {
            "button" | "details" | "select" | "textarea" => true,
            "a" | "area" => self.has(element, "href"),
            "input" => !self.has(element, "hidden"),
            _ => false,
        };
        self.has_global_attribute(element, role)
            || (takes_focus || self.has_tab_index(element)) && !self.is_natively_disabled(element)
    }

    /// The parts of a list or a table are as presentational as the whole.
    fn native_role(&self, element: NodeId) -> &'static str {
        let (role, mut part) = (self.role_for_tag(element), element);
        while let Some(whole) = self.parent(part).filter(|_| !role.is_empty()) {
            let belongs = matches!(
                (self.tag(part), self.tag(whole)),
                ("dd" | "dt", "dl" | "div")
                    | ("div", "dl")
                    | ("li", "ol" | "ul")
                    | ("td" | "th", "tr")
                    | ("tr", "thead" | "tbody" | "tfoot")
                    | ("tr" | "thead" | "tbody" | "tfoot", "table")
            );
            match self.declared_role(whole) {
                _ if !belongs => break,
                declared if is_presentational(declared) && !self.resists_presentation(whole, declared) => {
                    return declared;
                }
                _ => part = whole,
            }
        }
        role
    }

    fn role_for_tag(&self, element: NodeId) -> &'static str {
        let is_named = || self.has(element, "aria-label") || self.has(element, "aria-labelledby");
        match self.tag(element) {
            "a" | "area" if self.has(element, "href") => "link",
            "article" => "article",
            "aside" => "complementary",
            "blockquote" => "blockquote",
            "button" => "button",
            "caption" => "caption",
            "code" => "code",
            "datalist" => "listbox",
            "dd" => "definition",
            "del" => "deletion",
            "details" | "fieldset" | "optgroup" => "group",
            "dfn" | "dt" => "term",
            "dialog" => "dialog",
            "em" => "emphasis",
            "figure" => "figure",
            "footer" if !self.is_in_section(element) => "contentinfo",
            "form" if is_named() => "form",
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
            "header" if !self.is_in_section(element) => "banner",
            "hr" => "separator",
            "html" => "document",
            "img" if self.is_decorative(element) => "presentation",
            "img" | "svg" => "img",
            "input" => self.input_role(element),
            "ins" => "insertion",
            "li" => "listitem",
            "main" => "main",
            "mark" => "mark",
            "math" => "math",
            "menu" | "ol" | "ul" => "list",
            "meter" => "meter",
            "nav" => "navigation",
            "option" => "option",
            "output" => "status",
            "p" => "paragraph",
            "progress" => "progressbar",
            "search" => "search",
            "section" if is_named() => "region",
            "select"
                if self.has(element, "multiple")
                    || self.attribute(element, "size").and_then(parse_integer) > Some(1) =>
            {
                "listbox"
            }
            "select" => "combobox",
            "strong" => "strong",
            "sub" => "subscript",
            "sup" => "superscript",
            "table" => "table",
            "tbody" | "tfoot" | "thead" => "rowgroup",
            "td" if self
                .table_of(element)
                .is_some_and(|table| matches!(self.declared_role(table), "grid" | "treegrid")) =>
            {
                "gridcell"
            }
            "td" => "cell",
            "textarea" => "textbox",
            "th" => self.header_role(element),
            "time" => "time",
            "tr" => "row",
            _ => "",
        }
    }

    fn is_in_section(&self, element: NodeId) -> bool {
        self.lineage(element).any(|ancestor| match self.attribute(ancestor, "role") {
            None => matches!(self.tag(ancestor), "article" | "aside" | "main" | "nav" | "section"),
            Some(role) => matches!(role, "article" | "complementary" | "main" | "navigation" | "region"),
        })
    }

    fn is_decorative(&self, image: NodeId) -> bool {
        self.attribute(image, "alt") == Some("")
            && self.attribute(image, "title").is_none_or(str::is_empty)
            && !self.has_global_attribute(image, "")
            && !self.has_tab_index(image)
    }

    fn input_role(&self, input: NodeId) -> &'static str {
        use InputType::*;
        let has_list = || self.referenced(input, "list").first().is_some_and(|&list| self.tag(list) == "datalist");
        match self.input_type(input).unwrap_or(Text) {
            Text | Email | Search | Tel | Url if has_list() => "combobox",
            Search => "searchbox",
            Hidden => "",
            Button | File | Image | Reset | Submit => "button",
            Checkbox => "checkbox",
            Radio => "radio",
            Number => "spinbutton",
            Range => "slider",
            _ => "textbox",
        }
    }

    fn table_of(&self, part: NodeId) -> Option<NodeId> {
        self.lineage(part).find(|&ancestor| self.tag(ancestor) == "table")
    }

    /// Without a `scope`, a header cell beside data heads its row.
    fn header_role(&self, cell: NodeId) -> &'static str {
        let dom = self.dom;
        let neighbours = [dom.previous_element_sibling(cell), dom.next_element_sibling(cell)];
        let holds_data = |other: NodeId| {
            self.tag(other) == "td" && (dom.child_elements(other).next().is_some() || !is_blank(&dom.child_text(other)))
        };
        let has_one_row = |table: NodeId| {
            let sections =
                dom.child_elements(table).filter(|&child| matches!(self.tag(child), "thead" | "tbody" | "tfoot"));
            let mut rows = sections
                .chain([table])
                .flat_map(|parent| dom.child_elements(parent))
                .filter(|&row| self.tag(row) == "tr");
            rows.nth(1).is_none()
        };
        let is_in_row = dom.parent_element(cell).is_some_and(|row| self.tag(row) == "tr");
        match self.attribute(cell, "scope") {
            Some("col" | "colgroup") => "columnheader",
            Some("row" | "rowgroup") => "rowheader",
            _ if neighbours == [None, None] && is_in_row && self.table_of(cell).is_some_and(has_one_row) => "",
            _ if neighbours.into_iter().flatten().any(holds_data) => "rowheader",
            _ => "columnheader",
        }
    }
}
