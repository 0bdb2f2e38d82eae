//! Selectors and the cascade, on Stylo.
//!
//! A document is styled once it has a [`Medium`]. Writes only mark what they may have changed, and
//! [`Dom::restyle`] recomputes that much.

mod cascade;
mod extra_properties;
mod hints;
mod invalidation;
mod matching;
mod query;
mod sheets;
mod shims;
#[allow(unsafe_code)]
mod stacking;
#[allow(unsafe_code)]
mod stylo;

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;
use style::animation::DocumentAnimationSet;
use style::properties::{PropertyDeclarationBlock, parse_style_attribute};
use style::selector_parser::SnapshotMap;
use style::servo_arc::Arc;
use style::shared_lock::{Locked, SharedRwLock};
use style::stylesheets::{CssRuleType, DocumentStyleSheet};
use style::stylist::Stylist;
use style::values::computed::Image;

pub use self::cascade::Medium;
pub use self::extra_properties::{
    EXTRA_PREFIX, Extra, contract, expand, extra_names, partial_stand_in, restore_names, stand_ins,
};
pub use self::query::Selectors;
pub use self::sheets::nested_rules;
pub use self::shims::{CONTAINER_FUNCTION, lower, raise};
pub use self::stacking::is_kept_stacking;
use crate::{Dom, NodeId};

pub type Declarations = Arc<Locked<PropertyDeclarationBlock>>;

/// What all documents share.
pub(crate) struct SharedStyle {
    lock: SharedRwLock,
    user_agent_sheet: OnceCell<DocumentStyleSheet>,
    quirks_sheet: OnceCell<DocumentStyleSheet>,
    parsed_selectors: RefCell<FxHashMap<Box<str>, Selectors>>,
}

impl Default for SharedStyle {
    fn default() -> SharedStyle {
        enable_features();
        SharedStyle {
            lock: SharedRwLock::new(),
            user_agent_sheet: OnceCell::new(),
            quirks_sheet: OnceCell::new(),
            parsed_selectors: RefCell::default(),
        }
    }
}

fn enable_features() {
    macro_rules! enable {
        ($($pref:tt)*) => { $(style_prefs::set_pref!($pref, true);)* };
    }
    enable! {
        "layout.columns.enabled"
        "layout.container-queries.enabled"
        "layout.css.at-scope.enabled"
        "layout.css.content.alt-text.enabled"
        "layout.css.grid-template-subgrid-value.enabled"
        "layout.css.has-selector.enabled"
        "layout.css.nth-child-of.enabled"
        "layout.css.starting-style-at-rules.enabled"
        "layout.flexbox.balance"
        "layout.grid.enabled"
        "layout.unimplemented"
        "layout.variable_fonts.enabled"
        "layout.writing-mode.enabled"
    }
}

pub(crate) struct DocumentStyle {
    stylist: Stylist,
    medium: Medium,
    sheets: Vec<DocumentStyleSheet>,
    /// What changed elements looked like at the last restyle.
    snapshots: SnapshotMap,
    animations: DocumentAnimationSet,
    /// The shadow roots whose sheets changed or that were connected since the last restyle.
    changed_shadows: Vec<NodeId>,
    uses_has: Cell<bool>,
    /// Animations of no duration, which Stylo does not start: each one's element, name and delay in seconds.
    instant_animations: RefCell<Vec<(NodeId, style::Atom, f64)>>,
    /// The background and mask images that restyles have met.
    images: RefCell<rustc_hash::FxHashSet<url::Url>>,
    /// The elements whose size a container query or unit has asked for, with the size that layout gave.
    containers: RefCell<FxHashMap<NodeId, Option<[f32; 2]>>>,
}

impl Dom {
    /// Guards every style sheet and declaration block of this arena.
    pub fn style_lock(&self) -> &SharedRwLock {
        &self.shared_style.lock
    }

    /// Parses the text of a `style` attribute in the document of `node`.
    pub fn parse_declarations(&self, node: NodeId, css: &str) -> Declarations {
        let document = self.document(node);
        let block =
            parse_style_attribute(&lower(css), &document.base_url, None, document.quirks_mode, CssRuleType::Style);
        Arc::new(self.style_lock().wrap(block))
    }

    /// Evaluates media queries for the document of `node`, if it is styled.
    pub fn stylist(&self, node: NodeId) -> Option<&Stylist> {
        self.document(node).style.as_ref().map(|style| &style.stylist)
    }

    /// Takes the animations of no duration that restyles have met since the last call.
    pub fn take_instant_animations(&self, document: NodeId) -> Vec<(NodeId, style::Atom, f64)> {
        self.document(document).style.as_ref().map(|style| style.instant_animations.take()).unwrap_or_default()
    }

    /// Takes the background and mask images that restyles have met since the last call.
    pub fn take_style_images(&self, document: NodeId) -> Vec<url::Url> {
        self.document(document).style.iter().flat_map(|style| style.images.take()).collect()
    }

    /// The containers in a document whose size matters to its styles.
    pub fn queried_containers(&self, document: NodeId) -> Vec<NodeId> {
        let Some(style) = &self.document(document).style else { return Vec::new() };
        let mut containers = style.containers.borrow_mut();
        containers.retain(|&id, _| self.get(id).is_some_and(|node| node.is_connected() && node.owner == document));
        containers.keys().copied().collect()
    }

    /// Returns whether the size is new, which makes the styles within the container stale.
    pub fn set_container_size(&mut self, container: NodeId, size: Option<[f32; 2]>) -> bool {
        let style = self.document(container).style.as_ref();
        let is_new = style.is_some_and(|style| style.containers.borrow_mut().insert(container, size) != Some(size));
        if is_new {
            self.hint_restyle(container, style::invalidation::element::restyle_hints::RestyleHint::restyle_subtree());
        }
        is_new
    }

    /// What the document of `node` is styled for.
    pub fn medium(&self, node: NodeId) -> Option<Medium> {
        self.document(node).style.as_ref().map(|style| style.medium)
    }

    /// The CSS animations and transitions that the cascade has started in the document of `node`.
    pub fn animations(&self, node: NodeId) -> Option<&DocumentAnimationSet> {
        self.document(node).style.as_ref().map(|style| &style.animations)
    }
}

/// The option that an `image-set()` has chosen, or else the image itself.
pub fn chosen_image(image: &Image) -> &Image {
    match image {
        Image::ImageSet(set) => set.items.get(set.selected_index).map_or(image, |item| &item.image),
        _ => image,
    }
}

pub fn image_url(image: &Image) -> Option<&url::Url> {
    if let Image::Url(url) = chosen_image(image) { url.url().map(|url| &**url) } else { None }
}
