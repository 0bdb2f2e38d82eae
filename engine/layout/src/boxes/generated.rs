//! Generated content, counters and list markers: <https://drafts.csswg.org/css-lists/>

use rustc_hash::FxHashMap;
use style::Atom;
use style::computed_values::list_style_position::T as MarkerPosition;
use style::counter_style::CounterStyle;
use style::properties::ComputedValues;
use style::selector_parser::PseudoElement;
use style::values::generics::counters::{Content, ContentItem};
use tine_dom::{Dom, NodeId, local_name};

use super::build::Collector;
use super::{BoxId, BoxTree, Part};
use crate::inline::Source;

pub(super) const PSEUDO_ELEMENTS: [(Part, PseudoElement); 2] =
    [(Part::Before, PseudoElement::Before), (Part::After, PseudoElement::After)];

/// The counters in scope, outermost first.
type Scope = Vec<(Atom, i32)>;

/// What each pseudo-element that shows a counter sees. It stays `None` in a document that shows none.
pub(super) type Counters = Option<FxHashMap<(NodeId, Part), Scope>>;

impl Collector<'_, '_> {
    pub fn add_generated(&mut self, owner: BoxId) {
        let (style, key) = (self.tree[owner].style.clone(), (self.tree[owner].node, self.tree[owner].part));
        let Content::Items(content) = &style.get_counters().content else { return };
        let (dom, document, counters) = (self.dom, self.tree.document, &mut self.tree.counters);
        let mut values = |name: &Atom| {
            let scope = counters.get_or_insert_with(|| count(dom, document)).get(&key);
            let found = scope.into_iter().flatten().filter(|counter| counter.0 == *name);
            Some(found.map(|counter| counter.1).collect::<Vec<_>>()).filter(|all| !all.is_empty()).unwrap_or(vec![0])
        };
        let mut text = String::new();
        for item in &content.items[..content.alt_start] {
            match item {
                ContentItem::String(string) => text += string,
                ContentItem::OpenQuote => text.push('“'),
                ContentItem::CloseQuote => text.push('”'),
                ContentItem::Counter(name, style) => {
                    text.extend(values(&name.0).pop().map(|value| format(value, style)))
                }
                ContentItem::Counters(name, separator, style) => {
                    text +=
                        &values(&name.0).iter().map(|&value| format(value, style)).collect::<Vec<_>>().join(separator)
                }
                _ => {}
            }
        }
        self.add_text(owner, text);
    }

    pub fn add_marker(&mut self, owner: BoxId) {
        let Some(marker) = self.tree[owner].marker.clone() else { return };
        if self.tree[owner].style.get_list().list_style_position == MarkerPosition::Inside {
            self.add_text(owner, marker.into());
        } else if self.dom.flat_children(self.tree[owner].node).next().is_none() {
            self.sources.push(Source::Strut);
        }
    }
}

impl BoxTree {
    pub(super) fn refresh_counters(&mut self, dom: &Dom) {
        let Some(old) = self.counters.take() else { return };
        let new = count(dom, self.document);
        for (key, _) in new.iter().filter(|&(key, scope)| old.get(key) != Some(scope)) {
            self.by_node.get(key).copied().into_iter().for_each(|id| self.mark_stale(id));
        }
        self.counters = Some(new).filter(|new| !new.is_empty());
    }
}

fn count(dom: &Dom, document: NodeId) -> FxHashMap<(NodeId, Part), Scope> {
    enum Visit {
        Enter(NodeId),
        After(NodeId, crate::styles::Style),
        Leave,
    }
    let (mut seen, mut scope) = (FxHashMap::default(), Scope::new());
    // Where the counters begin that the children of each open element have made.
    let mut levels = vec![0];
    let mut pending: Vec<Visit> = dom.document_element(document).map(Visit::Enter).into_iter().collect();
    let mut apply = |scope: &mut Scope, level: usize, key, style: &ComputedValues| {
        let own = style.get_counters();
        for reset in own.counter_reset.iter() {
            match scope[level..].iter_mut().find(|counter| counter.0 == reset.name.0) {
                Some(counter) => counter.1 = reset.value,
                None => scope.push((reset.name.0.clone(), reset.value)),
            }
        }
        for step in own.counter_increment.iter() {
            match scope.iter_mut().rfind(|counter| counter.0 == step.name.0) {
                Some(counter) => counter.1 = counter.1.saturating_add(step.value),
                None => scope.push((step.name.0.clone(), step.value)),
            }
        }
        let is_counter = |item: &_| matches!(item, ContentItem::Counter(..) | ContentItem::Counters(..));
        if matches!(&own.content, Content::Items(content) if content.items.iter().any(is_counter)) {
            seen.insert(key, scope.clone());
        }
    };
    while let Some(visit) = pending.pop() {
        let level = levels.last().copied().unwrap_or(0);
        match visit {
            Visit::Leave => scope.truncate(levels.pop().unwrap_or(0)),
            Visit::After(node, style) => apply(&mut scope, level, (node, Part::After), &style),
            Visit::Enter(node) => {
                let Some(styles) = dom.styles(node).filter(|styles| !styles.is_display_none()) else { continue };
                apply(&mut scope, level, (node, Part::Element), styles.primary());
                let level = *levels.push_mut(scope.len());
                if let Some(before) = styles.pseudos.get(&PseudoElement::Before) {
                    apply(&mut scope, level, (node, Part::Before), before);
                }
                pending.push(Visit::Leave);
                pending
                    .extend(styles.pseudos.get(&PseudoElement::After).map(|after| Visit::After(node, after.clone())));
                let start = pending.len();
                pending.extend(dom.flat_children(node).map(Visit::Enter));
                pending[start..].reverse();
            }
        }
    }
    seen
}

/// Numbers the list items of one container: <https://html.spec.whatwg.org/#ordinal-value>
#[derive(Default)]
pub(super) struct ListNumbers {
    last: Option<i32>,
}

impl ListNumbers {
    pub fn marker(&mut self, dom: &Dom, item: NodeId, style: &ComputedValues) -> Option<Box<str>> {
        let list = dom[item].parent.unwrap_or(item);
        let number = |node: NodeId, name| dom[node].attribute(&name)?.trim().parse::<i32>().ok();
        let is_reversed = dom[list].attribute(&local_name!("reversed")).is_some();
        let value = number(item, local_name!("value"))
            .or(self.last.map(|last| last.saturating_add(if is_reversed { -1 } else { 1 })))
            .or_else(|| number(list, local_name!("start")))
            .unwrap_or_else(|| if is_reversed { dom.child_elements(list).count() as i32 } else { 1 });
        self.last = Some(value);
        match &style.get_list().list_style_type.0 {
            CounterStyle::None => None,
            CounterStyle::String(text) => Some((&***text).into()),
            style => {
                let text = format(value, style);
                Some(
                    format!(
                        "{text}{}\u{a0}",
                        if text.starts_with(|first: char| first.is_alphanumeric() || first == '-') { "." } else { "" }
                    )
                    .into(),
                )
            }
        }
    }
}

/// <https://drafts.csswg.org/css-counter-styles/#predefined-counters>. Other styles count in decimal.
fn format(value: i32, style: &CounterStyle) -> String {
    let CounterStyle::Name(name) = style else { return String::new() };
    match &*name.0 {
        "disc" => "•".into(),
        "circle" => "◦".into(),
        "square" => "▪".into(),
        "disclosure-closed" => "▸".into(),
        "disclosure-open" => "▾".into(),
        "decimal-leading-zero" => format!("{value:02}"),
        "lower-alpha" | "lower-latin" if value > 0 => alphabetic(value),
        "upper-alpha" | "upper-latin" if value > 0 => alphabetic(value).to_uppercase(),
        "lower-greek" if (1..=24).contains(&value) => {
            "αβγδεζηθικλμνξοπρστυφχψω".chars().skip(value as usize - 1).take(1).collect()
        }
        "lower-roman" if (1..4000).contains(&value) => roman(value),
        "upper-roman" if (1..4000).contains(&value) => roman(value).to_uppercase(),
        _ => value.to_string(),
    }
}

fn alphabetic(value: i32) -> String {
    let higher = if value > 26 { alphabetic((value - 1) / 26) } else { String::new() };
    format!("{higher}{}", char::from(b'a' + ((value - 1) % 26) as u8))
}

fn roman(mut value: i32) -> String {
    let worths = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut text = String::new();
    for (worth, numeral) in worths.into_iter().zip("m cm d cd c xc l xl x ix v iv i".split(' ')) {
        text += &numeral.repeat((value / worth) as usize);
        value %= worth;
    }
    text
}
