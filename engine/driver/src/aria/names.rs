//! <https://w3c.github.io/accname/#computation-steps>

use style::computed_values::visibility::T as Visibility;
use style::selector_parser::PseudoElement;
use style::values::computed::{Content, ContentItem, Display};
use tine_web::html::forms::{HTMLInputElement, HTMLSelectElement, InputType, failures};

use super::roles::{NAMELESS, is_presentational};
use crate::prelude::*;

/// Deeper elements add nothing to a name.
const MAX_DEPTH: u32 = 512;

/// <https://w3c.github.io/aria/#namefromcontent>
#[rustfmt::skip]
const NAMED_BY_CONTENT: &[&str] = &[
    "button", "cell", "checkbox", "columnheader", "gridcell", "heading", "link", "menuitem", "menuitemcheckbox",
    "menuitemradio", "option", "radio", "row", "rowheader", "switch", "tab", "tooltip", "treeitem",
];

/// These lend their content to the name of an element around them.
#[rustfmt::skip]
const TRANSPARENT: &[&str] = &[
    "", "caption", "code", "contentinfo", "definition", "deletion", "emphasis", "insertion", "list", "listitem", "mark",
    "none", "paragraph", "presentation", "region", "rowgroup", "strong", "subscript", "superscript", "table", "term", "time",
];

/// How the computation got to an element. Each reference says whether it led to a hidden element.
#[derive(Clone, Copy, Default)]
struct Path {
    is_at_target: bool,
    is_in_target: bool,
    by_labelledby: Option<bool>,
    by_label: Option<bool>,
    /// By a description, a legend or a caption.
    by_other: Option<bool>,
    depth: u32,
}

impl Path {
    fn references(self) -> impl Iterator<Item = bool> {
        [self.by_labelledby, self.by_label, self.by_other].into_iter().flatten()
    }

    fn inward(self) -> Path {
        Path {
            is_at_target: false,
            is_in_target: self.is_at_target || self.is_in_target,
            depth: self.depth + 1,
            ..self
        }
    }

    fn afresh(self) -> Path {
        Path { depth: self.depth + 1, ..Path::default() }
    }
}

struct Naming<'a, 'b> {
    page: &'a Inspector<'b>,
    includes_hidden: bool,
    visited: FxHashSet<NodeId>,
    /// The elements that have given some text.
    sources: Vec<NodeId>,
}

fn filled(text: &str) -> Option<String> {
    (!is_blank(text)).then(|| text.into())
}

impl Inspector<'_> {
    fn naming(&self, includes_hidden: bool) -> Naming<'_, '_> {
        Naming { page: self, includes_hidden, visited: FxHashSet::default(), sources: Vec::new() }
    }

    pub fn name(&self, element: NodeId, includes_hidden: bool) -> String {
        self.name_with_sources(element, includes_hidden).0
    }

    /// Also gives the other elements whose text is in the name.
    pub(super) fn name_with_sources(&self, element: NodeId, includes_hidden: bool) -> (String, Vec<NodeId>) {
        let role = self.role(element);
        if NAMELESS.contains(&role) || matches!(role, "definition" | "mark" | "term" | "time") {
            return Default::default();
        }
        let mut naming = self.naming(includes_hidden);
        let name = collapse(&naming.text(element, Path { is_at_target: true, ..Path::default() }));
        naming.sources.retain(|&source| source != element);
        (name, naming.sources)
    }

    fn describe_by(&self, element: NodeId, attribute: &str, includes_hidden: bool) -> String {
        let text = |source| {
            self.naming(includes_hidden)
                .text(source, Path { by_other: Some(self.is_hidden(source)), ..Path::default() })
        };
        collapse(&self.referenced(element, attribute).into_iter().map(text).collect::<Vec<_>>().join(" "))
    }

    pub fn description(&self, element: NodeId, includes_hidden: bool) -> String {
        match self.has(element, "aria-describedby") {
            true => self.describe_by(element, "aria-describedby", includes_hidden),
            false => collapse(
                self.attribute(element, "aria-description").or(self.attribute(element, "title")).unwrap_or_default(),
            ),
        }
    }

    pub fn error_message(&self, element: NodeId) -> String {
        let is_wrong = self.invalidity(element) != "false" || !failures(element).is_empty();
        if is_wrong { self.describe_by(element, "aria-errormessage", false) } else { String::new() }
    }

    /// Whether an element's text stands apart from its neighbours'.
    pub(super) fn breaks_text(&self, element: NodeId) -> bool {
        self.tag(element) == "br" || self.display(element).is_some_and(|display| display != Display::Inline)
    }

    /// The text of a `content` property: its alternative text, or for a pseudo-element else its strings.
    pub(super) fn generated_text(&self, element: NodeId, pseudo: Option<PseudoElement>) -> Option<String> {
        let style = match (&pseudo, self.dom.styles(element)) {
            (Some(pseudo), Some(styles)) => styles.pseudos.get(pseudo).cloned(),
            (Some(pseudo), None) => self.dom.resolved_style(element, Some(pseudo)),
            (None, _) => self.style(element),
        }?;
        let Content::Items(content) = &style.get_counters().content else { return None };
        let (shown, alternative) = content.items.split_at(content.alt_start);
        let is_hidden = style.clone_display().is_none() || style.get_inherited_box().visibility == Visibility::Hidden;
        let items = Some(alternative)
            .filter(|items| !items.is_empty())
            .or(pseudo.as_ref().map(|_| shown))
            .filter(|_| !is_hidden)?;
        let text = items.iter().map(|item| match item {
            ContentItem::String(text) => Some(&**text),
            _ => None,
        });
        let text: String = text.collect::<Option<_>>()?;
        Some(if pseudo.is_some() && style.clone_display() != Display::Inline { format!(" {text} ") } else { text })
    }
}

impl Naming<'_, '_> {
    fn text(&mut self, element: NodeId, path: Path) -> String {
        let page = self.page;
        if self.visited.contains(&element) || path.depth > MAX_DEPTH {
            return String::new();
        }
        let is_left_out = !self.includes_hidden
            && (page.is_never_exposed(element)
                || !path.references().any(|is_hidden| is_hidden) && page.is_hidden(element));
        let sources = if is_left_out { Vec::new() } else { page.referenced(element, "aria-labelledby") };
        if path.by_labelledby.is_none() {
            let follow = |&source: &NodeId| {
                self.text(source, Path { by_labelledby: Some(page.is_hidden(source)), ..path.afresh() })
            };
            let joined = sources.iter().map(follow).collect::<Vec<_>>().join(" ");
            if !joined.is_empty() {
                return joined;
            }
        }
        self.visited.insert(element);
        if is_left_out {
            return String::new();
        }
        let role = page.role(element);
        let is_embedded = path.by_label.is_some() || path.by_labelledby.is_some() || path.is_in_target;
        let has_meaning = !is_presentational(role);
        (is_embedded && !sources.contains(&element))
            .then(|| self.control_value(element, role, path))
            .flatten()
            .or_else(|| filled(page.attribute(element, "aria-label")?))
            .or_else(|| has_meaning.then(|| self.native_text(element, !sources.is_empty(), path))?)
            .or_else(|| self.content(element, role, path))
            .or_else(|| {
                filled(
                    page.attribute(element, "title").filter(|_| has_meaning || page.tag(element).ends_with("frame"))?,
                )
            })
            .inspect(|text| self.sources.extend((!text.is_empty()).then_some(element)))
            .unwrap_or_default()
    }

    fn join(&mut self, elements: Vec<NodeId>, path: Path) -> String {
        elements.into_iter().map(|element| self.text(element, path)).collect::<Vec<_>>().join(" ")
    }

    /// What a control inside a label stands for.
    fn control_value(&mut self, element: NodeId, role: &str, path: Path) -> Option<String> {
        let page = self.page;
        let within = |element| {
            let owned = page
                .referenced(element, "aria-owns")
                .into_iter()
                .flat_map(|owned| page.dom.inclusive_descendants(owned));
            page.dom.descendants(element).chain(owned).filter(|&node| page.dom[node].is_element())
        };
        match role {
            "textbox" => Some(
                crate::read::field_value(element)
                    .filter(|_| page.tag(element) != "select")
                    .unwrap_or_else(|| page.dom.descendant_text(element)),
            ),
            "combobox" | "listbox" => {
                let chosen = match native::<HTMLSelectElement>(element) {
                    Some(select) => Some(select.chosen())
                        .filter(|chosen| !chosen.is_empty())
                        .unwrap_or_else(|| select.list().into_iter().take(1).collect()),
                    None => {
                        let list = if role == "listbox" {
                            Some(element)
                        } else {
                            within(element).find(|&list| page.role(list) == "listbox")
                        };
                        let is_chosen = |&option: &NodeId| {
                            page.attribute(option, "aria-selected") == Some("true") && page.role(option) == "option"
                        };
                        list.into_iter().flat_map(within).filter(is_chosen).collect()
                    }
                };
                let typed =
                    native::<HTMLInputElement>(element).filter(|_| chosen.is_empty()).map(|input| input.value());
                Some(typed.unwrap_or_else(|| self.join(chosen, path.inward())))
            }
            "meter" | "progressbar" | "scrollbar" | "slider" | "spinbutton" => {
                let value = ["aria-valuetext", "aria-valuenow", "value"]
                    .into_iter()
                    .find_map(|name| page.attribute(element, name));
                Some(value.unwrap_or_default().into())
            }
            "menu" => Some(String::new()),
            _ => None,
        }
    }

    /// `None` if the control has no label.
    fn labels(&mut self, control: NodeId, path: Path) -> Option<String> {
        let (page, labels) = (self.page, Some(self.page.labels(control)).filter(|labels| !labels.is_empty())?);
        let texts = labels
            .into_iter()
            .map(|label| self.text(label, Path { by_label: Some(page.is_hidden(label)), ..path.afresh() }));
        Some(texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" "))
    }

    /// <https://w3c.github.io/html-aam/#accessible-name-and-description-computation>
    fn native_text(&mut self, element: NodeId, has_sources: bool, path: Path) -> Option<String> {
        use InputType::*;
        let page = self.page;
        let attribute = |name| page.attribute(element, name).and_then(filled);
        let title = || page.attribute(element, "title").unwrap_or_default().to_owned();
        let child = |tag| page.dom.child_elements(element).find(|&child| page.tag(child) == tag);
        let mut caption = |tag| {
            child(tag).map(|child| self.text(child, Path { by_other: Some(page.is_hidden(child)), ..path.inward() }))
        };
        let kind = page.input_type(element);
        match (page.tag(element), kind) {
            (_, Some(Submit)) => attribute("value").or(Some("Submit".into())),
            (_, Some(Reset)) => attribute("value").or(Some("Reset".into())),
            (_, Some(Button)) => attribute("value").or_else(|| Some(title())),
            (_, Some(File | Image)) => {
                let labels = path.by_labelledby.is_none().then(|| self.labels(element, path)).flatten();
                let own = if kind == Some(File) {
                    Some("Choose File".into())
                } else {
                    attribute("alt").or(attribute("title"))
                };
                labels.or(own).or(Some("Submit".into()))
            }
            ("img" | "area", _) => attribute("alt").or_else(|| Some(title())),
            ("table", _) => caption("caption")
                .or(page.attribute(element, "summary").filter(|text| !text.is_empty()).map(Into::into)),
            ("fieldset", _) if !has_sources => caption("legend").or_else(|| Some(title())),
            ("figure", _) if !has_sources => caption("figcaption").or_else(|| Some(title())),
            ("button", _) if !has_sources => self.labels(element, path),
            (tag @ ("input" | "meter" | "output" | "progress" | "select" | "textarea"), _) if !has_sources => {
                let is_typed_in =
                    tag == "textarea" || matches!(kind, Some(Text | Password | Number | Search | Tel | Email | Url));
                let placeholder = page.attribute(element, "placeholder").filter(|_| is_typed_in && title().is_empty());
                self.labels(element, path).or(placeholder.map(Into::into)).or_else(|| Some(title()))
            }
            (tag, _) if page.dom.element(element).name.ns == ns!(svg) => child("title")
                .map(|title| self.text(title, Path { by_labelledby: Some(page.is_hidden(title)), ..path.inward() }))
                .or_else(|| attribute("xlink:title").filter(|_| tag == "a")),
            _ => None,
        }
    }

    fn content(&mut self, element: NodeId, role: &str, path: Path) -> Option<String> {
        let page = self.page;
        let is_allowed = NAMED_BY_CONTENT.contains(&role)
            || path.is_in_target && TRANSPARENT.contains(&role)
            || page.tag(element) == "summary" && !is_presentational(role)
            || path.references().next().is_some();
        let mut text =
            is_allowed.then(|| page.generated_text(element, Some(PseudoElement::Before)).unwrap_or_default())?;
        match page.generated_text(element, None) {
            Some(replacement) => text += &replacement,
            None => {
                for child in page.shown_children(element).into_iter().chain(page.referenced(element, "aria-owns")) {
                    if page.dom[child].is_element() {
                        let gap = if page.breaks_text(child) { " " } else { "" };
                        text.extend([gap, &self.text(child, path.inward()), gap]);
                    }
                    text.extend(page.dom[child].as_text());
                }
            }
        }
        text.extend(page.generated_text(element, Some(PseudoElement::After)));
        Some(text).filter(|text| if path.is_at_target { !is_blank(text) } else { !text.is_empty() })
    }
}
