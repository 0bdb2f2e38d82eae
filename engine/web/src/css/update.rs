//! Brings the styles of a document up to date.

use tine_dom::css::Medium;

use super::animations::DocumentTimeline;
use super::media_features::Preferences;
use super::scope::StyleScope;
use crate::cssom_view::request_backgrounds;
use crate::dom::tree::dom_cell;
use crate::html::rendering::{RenderingStep, Stage};
use crate::prelude::*;

#[derive(Native, Default)]
#[native(hidden)]
pub(super) struct DocumentStyles {
    /// The document or shadow roots whose list of sheets has changed.
    pub changed_scopes: RefCell<Vec<Gc<Node>>>,
    /// What the media queries in its sheets were last resolved for.
    pub preferences: Cell<Preferences>,
    /// The tree's version and the medium for which containers were last measured.
    measured_for: Cell<Option<(u64, Option<Medium>)>>,
}

impl DocumentStyles {
    pub fn of(node: NodeId) -> Gc<DocumentStyles> {
        Document::of(node).attached("styles", DocumentStyles::default)
    }
}

/// Tells the cascade what the window shows its document on. Returns false if it shows it no longer.
pub(super) fn update_medium(window: &Window) -> bool {
    let Some(page) = window.page() else { return false };
    let (document, (width, height)) = (window.document().id, crate::cssom_view::viewport_size(window));
    let emulation = page.emulation.borrow();
    let medium = Medium {
        width,
        height,
        scale: emulation.viewport.scale,
        is_dark: emulation.prefers_dark,
        is_print: emulation.is_print,
        is_touch: emulation.has_touch,
    };
    dom_cell().borrow_mut().set_medium(document, medium, tine_layout::font_metrics);
    let preferences = Preferences::of(&emulation);
    if DocumentStyles::of(document).preferences.replace(preferences) != preferences {
        let dom = dom();
        let shadows = dom.shadow_including_descendants(document).filter_map(|id| dom[id].shadow_root());
        let roots: Vec<NodeId> = shadows.chain([document]).collect();
        drop(dom);
        roots.into_iter().flat_map(StyleScope::all_sheets).for_each(|sheet| sheet.resolve_media_again());
    }
    true
}

/// Recomputes what is stale in the styles of a document. Nearly free if nothing is, and runs no script.
pub fn update_style(document: NodeId) {
    if !node(document).window().is_some_and(|window| update_medium(&window)) {
        return;
    }
    DocumentStyles::of(document).changed_scopes.take().iter().for_each(|root| StyleScope::flush(root.id));
    DocumentTimeline::restyle(&DocumentTimeline::of(&Document::of(document)));
    let images = dom().take_style_images(document);
    node(document).window().into_iter().zip([images]).for_each(|(window, urls)| request_backgrounds(&window, urls));
    // Noting the state first ends the recursion, since layout asks for styles in its turn.
    let state = Some((dom().version(), dom().medium(document)));
    if DocumentStyles::of(document).measured_for.replace(state) != state {
        super::containers::measure(document);
    }
}

submit!(RenderingStep {
    stage: Stage::Style,
    run: |window| {
        // Styling without the sheets that are on their way would start transitions when they arrive.
        if window.document().script_gate.is_open() {
            update_style(window.document().id);
        }
    }
});
