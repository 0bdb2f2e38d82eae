//! Stylo's view of the tree.

use std::cell::Cell;
use std::marker::PhantomData;

use selectors::OpaqueElement;
use selectors::matching::{ElementSelectorFlags, VisitedHandlingMode};
use selectors::sink::Push;
use style::animation::AnimationSetKey;
use style::applicable_declarations::ApplicableDeclarationBlock;
use style::context::{QuirksMode, SharedStyleContext, StyleContext};
use style::data::{ElementDataMut, ElementDataRef};
use style::dom::{LayoutIterator, NodeInfo, OpaqueNode, TDocument, TElement, TNode, TShadowRoot};
use style::properties::{ComputedValues, PropertyDeclarationBlock};
use style::rule_tree::{CascadeLevel, CascadeOrigin};
use style::selector_parser::{AttrValue, Lang, PseudoElement, extended_filtering};
use style::servo_arc::ArcBorrow;
use style::shared_lock::{Locked, SharedRwLock};
use style::stylesheets::layer_rule::LayerOrder;
use style::stylist::{CascadeData, Stylist};
use style::traversal::{DomTraversal, recalc_style_at};
use style::values::{AtomIdent, GenericAtomIdent};

use super::Declarations;
use crate::shadow::FlatChildren;
use crate::{Damage, Dom, Element, ElementState, LocalName, Namespace, Node, NodeFlags, NodeId, local_name, ns};

thread_local! {
    /// Stylo wants a node to fit in one word, which leaves no room in a handle for its arena.
    static ARENA: Cell<*const Dom> = const { Cell::new(std::ptr::null()) };
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub(super) struct Handle<'a>(pub NodeId, PhantomData<&'a Dom>);

/// Lends `use_handle` a handle. It and those derived from it cannot outlive the call.
pub(super) fn with_handle<T>(dom: &Dom, node: NodeId, use_handle: impl for<'a> FnOnce(Handle<'a>) -> T) -> T {
    struct Restore(*const Dom);
    impl Drop for Restore {
        fn drop(&mut self) {
            ARENA.set(self.0);
        }
    }
    let _restore = Restore(ARENA.replace(dom));
    use_handle(Handle(node, PhantomData))
}

impl<'a> Handle<'a> {
    #[inline]
    pub fn dom(self) -> &'a Dom {
        // SAFETY: handles exist only inside `with_handle`, which borrows the arena and is never nested for another.
        unsafe { &*ARENA.get() }
    }

    #[inline]
    pub fn node(self) -> &'a Node {
        &self.dom()[self.0]
    }

    #[inline]
    pub fn element(self) -> &'a Element {
        self.dom().element(self.0)
    }

    #[inline]
    pub fn to(self, node: Option<NodeId>) -> Option<Handle<'a>> {
        node.map(|node| Handle(node, PhantomData))
    }

    fn slice(nodes: &'a [NodeId]) -> &'a [Handle<'a>] {
        // SAFETY: a handle is a transparent wrapper of an id.
        unsafe { std::slice::from_raw_parts(nodes.as_ptr().cast(), nodes.len()) }
    }

    fn animation_key(self, pseudo: Option<PseudoElement>) -> AnimationSetKey {
        AnimationSetKey::new(TNode::opaque(&self), pseudo)
    }

    /// The pairs of inner and outer names in `exportparts`.
    pub fn exported_parts(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let mappings = self.element().attribute(&LocalName::from("exportparts")).unwrap_or_default().split(',');
        mappings.map(|mapping| mapping.split_once(':').unwrap_or((mapping, mapping))).map(|(a, b)| (a.trim(), b.trim()))
    }
}

pub(super) fn opaque(node: NodeId) -> OpaqueNode {
    OpaqueNode(node.to_bits() as usize)
}

impl NodeInfo for Handle<'_> {
    fn is_element(&self) -> bool {
        self.node().is_element()
    }

    fn is_text_node(&self) -> bool {
        self.node().as_text().is_some()
    }
}

impl TDocument for Handle<'_> {
    type ConcreteNode = Self;

    fn as_node(&self) -> Self {
        *self
    }

    fn is_html_document(&self) -> bool {
        self.dom().document(self.0).is_html
    }

    fn quirks_mode(&self) -> QuirksMode {
        self.dom().document(self.0).quirks_mode
    }

    fn shared_lock(&self) -> &SharedRwLock {
        self.dom().style_lock()
    }
}

impl TShadowRoot for Handle<'_> {
    type ConcreteNode = Self;

    fn as_node(&self) -> Self {
        *self
    }

    fn host(&self) -> Self {
        Handle(self.dom().shadow(self.0).host, PhantomData)
    }

    fn style_data<'b>(&self) -> Option<&'b CascadeData>
    where
        Self: 'b,
    {
        Some(&self.dom().shadow(self.0).styles.data)
    }

    fn parts<'b>(&self) -> &[Self]
    where
        Self: 'b,
    {
        Handle::slice(&self.dom().shadow(self.0).parts)
    }
}

impl TNode for Handle<'_> {
    type ConcreteElement = Self;
    type ConcreteDocument = Self;
    type ConcreteShadowRoot = Self;

    fn parent_node(&self) -> Option<Self> {
        self.to(self.node().parent)
    }

    fn first_child(&self) -> Option<Self> {
        self.to(self.node().first_child)
    }

    fn last_child(&self) -> Option<Self> {
        self.to(self.node().last_child)
    }

    fn prev_sibling(&self) -> Option<Self> {
        self.to(self.node().previous_sibling)
    }

    fn next_sibling(&self) -> Option<Self> {
        self.to(self.node().next_sibling)
    }

    fn owner_doc(&self) -> Self {
        Handle(self.node().owner, PhantomData)
    }

    fn is_in_document(&self) -> bool {
        self.node().root == self.node().owner
    }

    fn traversal_parent(&self) -> Option<Self> {
        self.to(self.dom().flat_parent(self.0))?.as_element()
    }

    fn opaque(&self) -> OpaqueNode {
        opaque(self.0)
    }

    fn debug_id(self) -> usize {
        self.0.index()
    }

    fn as_element(&self) -> Option<Self> {
        self.node().is_element().then_some(*self)
    }

    fn as_document(&self) -> Option<Self> {
        self.node().is_document().then_some(*self)
    }

    fn as_shadow_root(&self) -> Option<Self> {
        self.node().as_shadow_root().map(|_| *self)
    }
}

pub(super) struct Children<'a>(FlatChildren<'a>);

impl<'a> Iterator for Children<'a> {
    type Item = Handle<'a>;

    fn next(&mut self) -> Option<Handle<'a>> {
        self.0.next().map(|child| Handle(child, PhantomData))
    }
}

impl<'a> TElement for Handle<'a> {
    type ConcreteNode = Self;
    type TraversalChildrenIterator = Children<'a>;

    fn as_node(&self) -> Self {
        *self
    }

    fn traversal_children(&self) -> LayoutIterator<Children<'a>> {
        LayoutIterator(Children(self.dom().flat_children(self.0)))
    }

    fn inheritance_parent(&self) -> Option<Self> {
        TNode::traversal_parent(self)
    }

    fn is_html_element(&self) -> bool {
        self.element().name.ns == ns!(html)
    }

    fn is_mathml_element(&self) -> bool {
        self.element().name.ns == ns!(mathml)
    }

    fn is_svg_element(&self) -> bool {
        self.element().name.ns == ns!(svg)
    }

    fn slotted_nodes(&self) -> &[Self] {
        Handle::slice(self.element().assigned_nodes())
    }

    fn style_attribute(&self) -> Option<ArcBorrow<'_, Locked<PropertyDeclarationBlock>>> {
        self.element().inline_style.as_ref().map(|block| block.borrow_arc())
    }

    /// Scripted animations use the level of the cascade that Stylo keeps for SMIL.
    fn smil_override(&self) -> Option<ArcBorrow<'_, Locked<PropertyDeclarationBlock>>> {
        Some(self.element().rare.as_ref()?.animated_style.as_ref()?.borrow_arc())
    }

    fn animation_rule(&self, context: &SharedStyleContext) -> Option<Declarations> {
        let (key, now) = (self.animation_key(None), context.current_time_for_animations);
        context.animations.get_animation_declarations(&key, now, self.dom().style_lock())
    }

    fn transition_rule(&self, context: &SharedStyleContext) -> Option<Declarations> {
        let (key, now) = (self.animation_key(None), context.current_time_for_animations);
        context.animations.get_transition_declarations(&key, now, self.dom().style_lock())
    }

    fn state(&self) -> ElementState {
        self.element().state
    }

    fn has_part_attr(&self) -> bool {
        self.element().has_attribute(&local_name!("part"))
    }

    fn exports_any_part(&self) -> bool {
        self.exported_parts().any(|(inner, _)| !inner.is_empty())
    }

    fn id(&self) -> Option<&style::Atom> {
        self.element().id.as_ref()
    }

    fn each_class<F: FnMut(&AtomIdent)>(&self, visit: F) {
        self.element().classes.iter().for_each(visit);
    }

    fn each_custom_state<F: FnMut(&AtomIdent)>(&self, visit: F) {
        self.element().custom_states().iter().for_each(visit);
    }

    fn each_part<F: FnMut(&AtomIdent)>(&self, mut visit: F) {
        let parts = self.element().attribute(&local_name!("part")).unwrap_or_default();
        parts.split_ascii_whitespace().for_each(|part| visit(&part.into()));
    }

    fn each_exported_part<F: FnMut(&AtomIdent)>(&self, name: &AtomIdent, mut visit: F) {
        self.exported_parts().filter(|(inner, _)| *inner == &*name.0).for_each(|(_, outer)| visit(&outer.into()));
    }

    fn each_attr_name<F: FnMut(&style::LocalName)>(&self, mut visit: F) {
        self.element().attributes.iter().for_each(|attribute| visit(GenericAtomIdent::cast(&attribute.name.local)));
    }

    fn has_dirty_descendants(&self) -> bool {
        self.node().has(NodeFlags::DIRTY_DESCENDANTS)
    }

    fn has_snapshot(&self) -> bool {
        self.node().has(NodeFlags::HAS_SNAPSHOT)
    }

    fn handled_snapshot(&self) -> bool {
        self.node().has(NodeFlags::SNAPSHOT_HANDLED)
    }

    unsafe fn set_handled_snapshot(&self) {
        self.node().set(NodeFlags::SNAPSHOT_HANDLED, true);
    }

    unsafe fn set_dirty_descendants(&self) {
        self.node().set(NodeFlags::DIRTY_DESCENDANTS, true);
    }

    unsafe fn unset_dirty_descendants(&self) {
        self.node().set(NodeFlags::DIRTY_DESCENDANTS, false);
    }

    fn store_children_to_process(&self, _: isize) {
        unreachable!("there is no post-order traversal")
    }

    fn did_process_child(&self) -> isize {
        unreachable!("there is no post-order traversal")
    }

    unsafe fn ensure_data(&self) -> ElementDataMut<'_> {
        self.element().is_styled.set(true);
        self.element().style_data.get_or_init(Default::default).borrow_mut()
    }

    unsafe fn clear_data(&self) {
        self.dom().forget_style(self.0);
    }

    fn has_data(&self) -> bool {
        self.element().is_styled.get()
    }

    fn borrow_data(&self) -> Option<ElementDataRef<'_>> {
        self.element().styled().map(|data| data.borrow())
    }

    fn mutate_data(&self) -> Option<ElementDataMut<'_>> {
        self.element().styled().map(|data| data.borrow_mut())
    }

    fn skip_item_display_fixup(&self) -> bool {
        false
    }

    fn may_have_animations(&self) -> bool {
        true
    }

    fn has_animations(&self, context: &SharedStyleContext) -> bool {
        self.smil_override().is_some()
            || self.has_css_animations(context, None)
            || self.has_css_transitions(context, None)
    }

    fn has_css_animations(&self, context: &SharedStyleContext, pseudo: Option<PseudoElement>) -> bool {
        context.animations.has_active_animations(&self.animation_key(pseudo))
    }

    fn has_css_transitions(&self, context: &SharedStyleContext, pseudo: Option<PseudoElement>) -> bool {
        context.animations.has_active_transitions(&self.animation_key(pseudo))
    }

    fn shadow_root(&self) -> Option<Self> {
        self.to(self.node().shadow_root())
    }

    fn containing_shadow(&self) -> Option<Self> {
        self.to(self.dom().containing_shadow(self.0))
    }

    fn lang_attr(&self) -> Option<AttrValue> {
        let (element, lang) = (self.element(), local_name!("lang"));
        let plain = element.attribute(&lang).filter(|_| matches!(element.name.ns, ns!(html) | ns!(svg)));
        element.attribute_ns(&ns!(xml), &lang).or(plain).map(Into::into)
    }

    fn match_element_lang(&self, own: Option<Option<AttrValue>>, range: &Lang) -> bool {
        let ancestors = self.dom().shadow_including_ancestors(self.0).skip(1);
        let mut inherited = ancestors.filter_map(|ancestor| self.to(Some(ancestor))?.as_element()?.lang_attr());
        let language = own.unwrap_or_else(|| self.lang_attr()).or_else(|| inherited.next());
        let language = language.or_else(|| self.dom().document(self.0).default_language.as_deref().map(Into::into));
        language.is_some_and(|language| extended_filtering(&language, range))
    }

    fn is_html_document_body_element(&self) -> bool {
        self.node().is_html(&local_name!("body")) && self.dom().body(self.node().owner) == Some(self.0)
    }

    fn synthesize_presentational_hints_for_legacy_attributes<V>(&self, _: VisitedHandlingMode, hints: &mut V)
    where
        V: Push<ApplicableDeclarationBlock>,
    {
        for block in self.dom().presentational_hints(self.0) {
            let level = CascadeLevel::new(CascadeOrigin::PresHints);
            hints.push(ApplicableDeclarationBlock::from_declarations(block, level, LayerOrder::root()));
        }
    }

    fn local_name(&self) -> &LocalName {
        &self.element().name.local
    }

    fn namespace(&self) -> &Namespace {
        &self.element().name.ns
    }

    fn query_container_size(
        &self,
        _: &style::values::specified::Display,
    ) -> euclid::default::Size2D<Option<app_units::Au>> {
        let style = self.dom().document(self.0).style.as_ref();
        let size = style.and_then(|style| *style.containers.borrow_mut().entry(self.0).or_default());
        [0, 1].map(|axis| size.map(|size| app_units::Au::from_f32_px(size[axis]))).into()
    }

    fn has_selector_flags(&self, flags: ElementSelectorFlags) -> bool {
        self.node().selector_flags.get().contains(flags)
    }

    fn relative_selector_search_direction(&self) -> ElementSelectorFlags {
        self.node().selector_flags.get() & ElementSelectorFlags::RELATIVE_SELECTOR_SEARCH_DIRECTION_ANCESTOR_SIBLING
    }

    fn implicit_scope_for_sheet_in_shadow_root(
        host: OpaqueElement,
        _sheet: usize,
    ) -> Option<style::stylesheets::scope_rule::ImplicitScopeRoot> {
        Some(style::stylesheets::scope_rule::ImplicitScopeRoot::ShadowHost(host))
    }

    fn get_attr(&self, name: &style::LocalName, namespace: &style::Namespace) -> Option<String> {
        self.element().attribute_ns(&namespace.0, &name.0).map(Into::into)
    }
}

fn note_instant_animations(element: Handle, stylist: &Stylist, old: Option<&ComputedValues>, new: &ComputedValues) {
    let (ui, Some(style)) = (new.get_ui(), &element.dom().document(element.0).style) else { return };
    for (index, name) in ui.animation_name_iter().enumerate() {
        let is_new = old.is_none_or(|old| old.get_ui().animation_name_iter().all(|other| other != name));
        let name = name.as_atom().filter(|_| is_new && ui.animation_duration_mod(index).seconds() == 0.0);
        if let Some(name) = name.filter(|name| stylist.lookup_keyframes(name, element).is_some()) {
            let delay = ui.animation_delay_mod(index).seconds().into();
            style.instant_animations.borrow_mut().push((element.0, name.clone(), delay));
        }
    }
}

fn note_images(element: Handle, styles: &style::data::ElementStyles) {
    let pseudos = styles.pseudos.as_optional_array().into_iter().flatten().flatten();
    for style in pseudos.filter(|style| !style.ineffective_content_property()).chain([styles.primary()]) {
        for url in style
            .get_background()
            .background_image
            .0
            .iter()
            .chain(&*style.get_svg().mask_image.0)
            .filter_map(super::image_url)
        {
            element
                .dom()
                .document(element.0)
                .style
                .iter()
                .for_each(|own| _ = own.images.borrow_mut().insert(url.clone()));
        }
    }
}

pub(super) struct Restyle<'a>(pub SharedStyleContext<'a>);

impl<'a> DomTraversal<Handle<'a>> for Restyle<'_> {
    fn process_preorder<F: FnMut(Handle<'a>)>(
        &self,
        context: &mut StyleContext<Handle<'a>>,
        node: Handle<'a>,
        note_child: F,
    ) {
        // SAFETY: the traversal is sequential, so nothing else has this element's data.
        let mut data = unsafe { node.ensure_data() };
        let (dom, was_styled) = (node.dom(), data.has_styles());
        let was_hidden = !was_styled || data.styles.is_display_none();
        let old =
            data.styles.primary.as_ref().filter(|old| !was_hidden && old.get_ui().specifies_animations()).cloned();
        let was_stacking = data.styles.primary.as_deref().is_some_and(super::is_kept_stacking);
        recalc_style_at(self, context, node, &mut data, note_child);
        if data.styles.primary().get_ui().specifies_animations() && !data.styles.is_display_none() {
            note_instant_animations(node, self.0.stylist, old.as_deref(), data.styles.primary());
        }
        if !data.styles.is_display_none() {
            note_images(node, &data.styles);
        }
        if was_hidden != data.styles.is_display_none() {
            // Of the elements in an `<svg>`, only this one has a box.
            let reach = if node.element().name.local == crate::local_name!("foreignObject") { usize::MAX } else { 1 };
            let parent =
                dom.flat_ancestors(node.0).skip(1).take(reach).find(|&parent| dom[parent].has(NodeFlags::RENDERED));
            parent.into_iter().for_each(|parent| dom.damage(parent, Damage::CHILDREN));
        }
        if !was_styled || data.damage.contains(style::selector_parser::RestyleDamage::RELAYOUT) {
            dom.damage(node.0, Damage::STYLE);
        } else if !data.damage.is_empty() || was_stacking != super::is_kept_stacking(data.styles.primary()) {
            dom.damage(node.0, Damage::PAINT);
        }
        data.clear_restyle_state();
        node.node().set(NodeFlags::DIRTY_DESCENDANTS, false);
    }

    fn needs_postorder_traversal() -> bool {
        false
    }

    fn process_postorder(&self, _: &mut StyleContext<Handle<'a>>, _: Handle<'a>) {}

    fn shared_context(&self) -> &SharedStyleContext<'_> {
        &self.0
    }
}
