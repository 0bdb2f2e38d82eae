//! Brings computed styles up to date.

use style::context::{CascadeInputs, RegisteredSpeculativePainter, RegisteredSpeculativePainters};
use style::context::{SharedStyleContext, StyleContext, StyleSystemOptions, ThreadLocalStyleContext};
use style::data::ElementStyles;
use style::device::Device;
use style::device::servo::FontMetricsProvider;
use style::invalidation::element::restyle_hints::RestyleHint;
use style::media_queries::MediaType;
use style::properties::ComputedValues;
use style::properties::style_structs::Font;
use style::queries::values::PrefersColorScheme;
use style::selector_parser::{PseudoElement, SnapshotMap};
use style::servo::media_features::PointerCapabilities;
use style::servo_arc::Arc;
use style::shared_lock::StylesheetGuards;
use style::stylist::{RuleInclusion, Stylist};
use style::thread_state::{self, ThreadState};
use style::traversal::{DomTraversal, resolve_style};
use style::traversal_flags::TraversalFlags;

use super::DocumentStyle;
use super::stylo::{Restyle, with_handle};
use crate::{Dom, NodeFlags, NodeId, QuirksMode};

/// What media queries and viewport units see.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Medium {
    pub width: f32,
    pub height: f32,
    pub scale: f32,
    pub is_dark: bool,
    pub is_print: bool,
    pub is_touch: bool,
}

struct NoPaintWorklets;

impl RegisteredSpeculativePainters for NoPaintWorklets {
    fn get(&self, _: &style::Atom) -> Option<&dyn RegisteredSpeculativePainter> {
        None
    }
}

impl Medium {
    fn device(&self, quirks_mode: QuirksMode, fonts: Box<dyn FontMetricsProvider>) -> Device {
        let pointer = if self.is_touch { PointerCapabilities::COARSE } else { PointerCapabilities::default() };
        Device::new(
            if self.is_print { MediaType::print() } else { MediaType::screen() },
            quirks_mode,
            euclid::Size2D::new(self.width, self.height),
            euclid::Size2D::new(self.width, self.height) * self.scale,
            euclid::Scale::new(self.scale),
            fonts,
            ComputedValues::initial_values_with_font_override(Font::initial_values()),
            if self.is_dark { PrefersColorScheme::Dark } else { PrefersColorScheme::Light },
            pointer,
            pointer,
        )
    }
}

impl Dom {
    /// Starts styling a document, or changes what it is styled for. Cheap if nothing changes.
    pub fn set_medium(
        &mut self,
        document: NodeId,
        medium: Medium,
        fonts: impl FnOnce() -> Box<dyn FontMetricsProvider>,
    ) {
        let quirks_mode = self.document(document).quirks_mode;
        let current = self.document(document).style.as_ref().map(|style| (style.medium, style.stylist.quirks_mode()));
        if current == Some((medium, quirks_mode)) {
            return;
        }
        let (device, lock) = (medium.device(quirks_mode, fonts()), self.style_lock().clone());
        let guard = lock.read();
        let shadows: Vec<NodeId> =
            self.shadow_including_descendants(document).filter_map(|node| self[node].shadow_root()).collect();
        if let Some(style) = &mut self.document_mut(document).style {
            style.medium = medium;
            style.stylist.set_quirks_mode(quirks_mode);
            let changed = style.stylist.set_device(device, &StylesheetGuards::same(&guard));
            style.stylist.force_stylesheet_origins_dirty(changed);
        } else {
            let mut stylist = Stylist::new(device, quirks_mode);
            stylist.append_stylesheet(self.user_agent_sheet(), &guard);
            self.document_mut(document).style = Some(Box::new(DocumentStyle {
                stylist,
                medium,
                sheets: Vec::new(),
                snapshots: SnapshotMap::new(),
                animations: Default::default(),
                changed_shadows: Vec::new(),
                uses_has: false.into(),
                instant_animations: Default::default(),
                images: Default::default(),
                containers: Default::default(),
            }));
        }
        let is_quirky = quirks_mode == QuirksMode::Quirks;
        if is_quirky != current.is_some_and(|(_, mode)| mode == QuirksMode::Quirks) {
            let sheet = self.quirks_sheet();
            let stylist = &mut self.document_mut(document).style.as_mut().expect("set above").stylist;
            if is_quirky { stylist.append_stylesheet(sheet, &guard) } else { stylist.remove_stylesheet(sheet, &guard) }
        }
        shadows.into_iter().for_each(|root| self.sheets_changed(root));
        self.document_element(document)
            .into_iter()
            .for_each(|root| self.hint_restyle(root, RestyleHint::restyle_subtree()));
    }

    /// Recomputes the styles that writes have made stale. `now` is the animation clock, in seconds. Returns whether
    /// there were any.
    pub fn restyle(&mut self, document: NodeId, now: f64) -> bool {
        let Some(root) = self.document_element(document).filter(|_| self.document(document).style.is_some()) else {
            return false;
        };
        self.flush_sheets(document, root);
        let has_restyled = self.with_context(document, now, |context| {
            with_handle(self, root, |root| {
                let token = Restyle::pre_traverse(root, &context);
                token.should_traverse().then(|| style::driver::traverse_dom(&Restyle(context), token, None)).is_some()
            })
        });
        let style = self.document_mut(document).style.as_mut().expect("checked above");
        style.stylist.rule_tree().maybe_gc();
        let snapshots: Vec<NodeId> =
            style.snapshots.drain().filter_map(|(node, _)| NodeId::from_bits(node.0 as u64)).collect();
        for node in snapshots.into_iter().filter_map(|id| self.get(id)) {
            node.set(NodeFlags::HAS_SNAPSHOT, false);
            node.set(NodeFlags::SNAPSHOT_HANDLED, false);
        }
        has_restyled == Some(true)
    }

    /// Gives an element the values of its scripted animations.
    pub fn set_animated_style(&mut self, element: NodeId, values: Option<super::Declarations>) {
        self.element_mut(element).rare_mut().animated_style = values;
        self.hint_restyle(element, RestyleHint::RESTYLE_SELF);
    }

    /// What these declarations alone compute to below `parent`, in the document of `node`.
    pub fn style_from_declarations(
        &self,
        node: NodeId,
        parent: &ComputedValues,
        declarations: super::Declarations,
    ) -> Option<Arc<ComputedValues>> {
        self.with_context(self[node].owner, 0.0, |shared| {
            shared.stylist.compute_for_declarations::<super::stylo::Handle>(&shared.guards, parent, declarations)
        })
    }

    fn flush_sheets(&mut self, document: NodeId, root: NodeId) {
        let lock = self.style_lock().clone();
        let guard = lock.read();
        let mut style = self.document_mut(document).style.take().expect("the document is styled");
        let invalidations = style.stylist.flush(&StylesheetGuards::same(&guard));
        with_handle(self, root, |root| invalidations.process_style(root, Some(&style.snapshots)));
        let shadows = std::mem::take(&mut style.changed_shadows);
        for &shadow in &shadows {
            if self.get(shadow).is_some() {
                let _ = self.shadow_mut(shadow).styles.flush(&mut style.stylist, &guard);
                self.hint_restyle(self.shadow(shadow).host, RestyleHint::restyle_subtree());
            }
        }
        if !shadows.is_empty() {
            style.stylist.remove_unique_author_data_cache_entries();
        }
        self.document_mut(document).style = Some(style);
    }

    fn with_context<T>(&self, document: NodeId, now: f64, run: impl FnOnce(SharedStyleContext) -> T) -> Option<T> {
        let style = self.document(document).style.as_ref()?;
        let guard = self.style_lock().read();
        thread_state::enter(ThreadState::LAYOUT);
        let result = run(SharedStyleContext {
            stylist: &style.stylist,
            visited_styles_enabled: false,
            options: StyleSystemOptions::default(),
            guards: StylesheetGuards::same(&guard),
            current_time_for_animations: now,
            traversal_flags: TraversalFlags::empty(),
            snapshot_map: &style.snapshots,
            animations: style.animations.clone(),
            registered_speculative_painters: &NoPaintWorklets,
        });
        thread_state::exit(ThreadState::LAYOUT);
        Some(result)
    }

    /// What the last restyle computed for an element and its `::before` and `::after`. An element below one with
    /// `display: none`, or outside the flat tree, has none.
    pub fn styles(&self, element: NodeId) -> Option<ElementStyles> {
        Some(self[element].as_element()?.styled()?.borrow().styles.clone()).filter(|styles| styles.primary.is_some())
    }

    /// The element's own part of [`Dom::styles`].
    pub fn style(&self, element: NodeId) -> Option<Arc<ComputedValues>> {
        self[element].as_element()?.styled()?.borrow().styles.primary.clone()
    }

    /// The style of any element in the flat tree of a restyled document, or of a pseudo-element. What the last
    /// restyle left out is computed on the spot.
    pub fn resolved_style(&self, element: NodeId, pseudo: Option<&PseudoElement>) -> Option<Arc<ComputedValues>> {
        let document = self[element].owner;
        let styles = self.styles(element).or_else(|| {
            self.flat_ancestors(element).last().filter(|&top| top == document)?;
            self.with_context(document, 0.0, |shared| {
                with_handle(self, element, |element| {
                    let mut thread_local = ThreadLocalStyleContext::new();
                    let mut context = StyleContext { shared: &shared, thread_local: &mut thread_local };
                    resolve_style(&mut context, element, RuleInclusion::All, None, None)
                })
            })
        })?;
        let Some(pseudo) = pseudo else { return styles.primary };
        if let Some(style) = pseudo.is_eager().then(|| styles.pseudos.get(pseudo)).flatten() {
            return Some(style.clone());
        }
        self.with_context(document, 0.0, |shared| {
            with_handle(self, element, |element| {
                let (stylist, all) = (shared.stylist, RuleInclusion::All);
                stylist
                    .lazily_compute_pseudo_element_style(
                        &shared.guards,
                        element,
                        pseudo,
                        all,
                        styles.primary(),
                        false,
                        None,
                    )
                    .or_else(|| {
                        // No rule names the pseudo-element, so it only inherits.
                        let (inputs, parent) = (
                            CascadeInputs {
                                rules: None,
                                visited_rules: None,
                                flags: Default::default(),
                                included_cascade_flags: Default::default(),
                            },
                            Some(&**styles.primary()),
                        );
                        Some(stylist.compute_pseudo_element_style_with_inputs(
                            inputs,
                            pseudo,
                            &shared.guards,
                            parent,
                            Some(element),
                        ))
                    })
            })
        })?
    }
}
