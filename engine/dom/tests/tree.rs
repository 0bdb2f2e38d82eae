//! Seeded random edits, after which all that is kept incrementally must equal what a fresh start gives.

use std::cell::RefCell;

use fastrand::Rng;
use style::device::servo::FontMetricsProvider;
use style::font_metrics::FontMetrics;
use style::media_queries::MediaList;
use style::servo_arc::Arc;
use style::stylesheets::{AllowImportRules, DocumentStyleSheet, Origin, Stylesheet};
use style::values::computed::font::{GenericFontFamily, QueryFontMetricsFlags};
use style::values::computed::{CSSPixelLength, Length};
use tine_dom::css::Medium;
use tine_dom::*;

const CSS: &str = "
    .a { color: red } .a > .b { order: 1 } .b + .c { z-index: 2 } .a ~ span { opacity: 0.5 } #x .c { color: blue }
    div:first-child { margin-top: 1px } span:last-child { margin-bottom: 2px } :nth-child(2n) { padding-top: 3px }
    p:nth-last-child(2) { padding-left: 4px } p:empty { padding-right: 5px } [title=a] span { width: 6px }
    div:has(> .b) { height: 7px } p:has(.c) span { min-width: 8px } span:has(+ .a) { min-height: 9px }
    :hover > * { max-width: 10px } :nth-child(1 of .b) { max-height: 11px } .c.b { display: none }
    ::slotted(.a) { top: 12px } :host(.b) { left: 13px } slot { color: green }";

#[derive(Debug)]
struct NoFonts;

impl FontMetricsProvider for NoFonts {
    fn query_font_metrics(
        &self,
        _: bool,
        _: &style::properties::style_structs::Font,
        _: CSSPixelLength,
        _: QueryFontMetricsFlags,
    ) -> FontMetrics {
        FontMetrics::default()
    }

    fn base_size_for_generic(&self, _: GenericFontFamily) -> Length {
        Length::new(16.0)
    }
}

fn restyle(dom: &mut Dom, document: NodeId, sheet: &DocumentStyleSheet) {
    let medium = Medium { width: 800.0, height: 600.0, scale: 1.0, is_dark: false, is_print: false, is_touch: false };
    dom.set_medium(document, medium, || Box::new(NoFonts));
    let shadows: Vec<_> =
        dom.shadow_including_descendants(document).filter_map(|node| dom[node].shadow_root()).collect();
    shadows.into_iter().chain([document]).for_each(|root| dom.set_sheets(root, vec![sheet.clone()]));
    dom.restyle(document, 0.0);
}

fn parse_sheet(dom: &Dom, document: NodeId) -> DocumentStyleSheet {
    let (lock, url) = (dom.style_lock().clone(), dom.document(document).base_url.clone());
    let media = Arc::new(lock.wrap(MediaList::empty()));
    let (mode, imports) = (QuirksMode::NoQuirks, AllowImportRules::No);
    DocumentStyleSheet(Arc::new(Stylesheet::from_str(CSS, url, Origin::Author, media, lock, None, None, mode, imports)))
}

fn edit(dom: &mut Dom, document: NodeId, elements: &mut Vec<NodeId>, rng: &mut Rng) {
    let (a, b) = (*rng.choice(elements.iter()).unwrap(), *rng.choice(elements.iter()).unwrap());
    let parent = dom[a].shadow_root().filter(|_| rng.bool()).unwrap_or(a);
    let before = rng.choice(dom.children(parent).collect::<Vec<_>>()).filter(|_| rng.bool());
    let word = rng.choice(["a", "b", "c", "x", "b c"]).filter(|_| rng.u8(..5) > 0).map(String::from);
    match rng.u8(..12) {
        0..4 => {
            let element =
                dom.create_element(document, html_name(rng.choice(["div", "p", "span", "slot"]).unwrap()), vec![]);
            elements.push(element);
            dom.insert(parent, element, before);
        }
        4 if b != elements[0] => drop(dom.pre_insert(parent, b, before)),
        5 => before.into_iter().for_each(|child| dom.remove(child)),
        6 => {
            let text = dom.create_text(document, "text");
            dom.insert(parent, text, before);
        }
        7 if a != elements[0] => drop(dom.attach_shadow(a, ShadowOptions { clonable: true, ..Default::default() })),
        8 => dom.set_state(a, ElementState::HOVER, rng.bool()),
        9 => dom.set_attribute(a, rng.choice(["id", "title", "slot", "name"]).unwrap(), word),
        _ => dom.set_attribute(a, "class", word),
    }
}

fn describe_style(dom: &Dom, node: NodeId) -> Option<String> {
    let style = dom.style(node)?;
    let (margin, padding, color) = (style.get_margin(), style.get_padding(), style.clone_color());
    Some(format!("{color:?} {margin:?} {padding:?} {:?} {:?}", style.get_position(), style.get_effects().opacity))
}

#[test]
fn incremental_state_equals_a_fresh_copy() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let mut dom = Dom::default();
        let document = dom.create_document(Document::blank("text/html"));
        let mut elements = vec![dom.create_element(document, html_name("html"), vec![])];
        dom.append(document, elements[0]);
        let sheet = parse_sheet(&dom, document);
        for round in 0..40 {
            (0..3).for_each(|_| edit(&mut dom, document, &mut elements, &mut rng));
            restyle(&mut dom, document, &sheet);

            let copy = dom.clone_node(document, document, true);
            let pairs: Vec<_> =
                dom.shadow_including_descendants(document).zip(dom.shadow_including_descendants(copy)).collect();
            for &(original, copied) in &pairs {
                if let Some(state) = dom[original].as_element().map(|element| element.state) {
                    dom.replace_states(copied, ElementState::all(), state);
                }
            }
            restyle(&mut dom, copy, &sheet);
            let copy_of = |node: Option<NodeId>| node.map(|node| pairs.iter().find(|pair| pair.0 == node).unwrap().1);
            for &(original, copied) in &pairs {
                let place = format!("seed {seed}, round {round}");
                assert_eq!(dom.children(original).count(), dom[original].child_count as usize, "{place}");
                assert_eq!(dom.inclusive_ancestors(original).last(), Some(dom[original].root), "{place}");
                assert_eq!(copy_of(dom[original].assigned_slot), dom[copied].assigned_slot, "{place}");
                let shown = dom.flat_children(original).map(|child| copy_of(Some(child)));
                assert!(shown.eq(dom.flat_children(copied).map(Some)), "{place}");
                assert_eq!(describe_style(&dom, original), describe_style(&dom, copied), "{place}");
            }
            let first_x = dom.descendants(document).find(|&node| dom[node].attribute(&local_name!("id")) == Some("x"));
            assert_eq!(dom.element_by_id(document, "x"), first_x);
            assert!(pairs.is_sorted_by(|a, b| dom.tree_order(a.0, b.0).is_lt() && dom.tree_order(b.0, a.0).is_gt()));
            dom.free_trees(|root| root != copy);
        }
    }
}

#[test]
fn any_markup_parses_and_its_serialisation_is_stable() {
    let pieces =
        ["<div>", "</div>", "<b>", "</b>", "<span a='\"&'>", "x", "&lt;", "\u{a0}", "<!--c-->", "<br>", "<template>"];
    let hostile = ["<table>", "<tr>", "<td>", "<svg>", "<select>", "</p>", "<a>", "\0", "<", "<frameset>", "<math>"];
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let dom = RefCell::new(Dom::default());
        let round_trip = |markup: &str| {
            let document = dom.borrow_mut().create_document(Document::blank("text/html"));
            html::parse_document(&dom, document, markup, true);
            html::serialize_node(&dom.borrow(), document)
        };
        let once = round_trip(&(0..20).map(|_| rng.choice(pieces).unwrap()).collect::<String>());
        assert_eq!(round_trip(&once), once, "seed {seed}");
        assert!(
            round_trip(&(0..30).map(|_| rng.choice([pieces, hostile].concat()).unwrap()).collect::<String>())
                .contains("<html")
        );
    }
}
