//! A look at a document while nothing changes, which therefore remembers what it has worked out.

use std::cell::OnceCell;

use style::computed_values::visibility::T as Visibility;
use style::properties::ComputedValues;
use style::servo_arc::Arc;
use style::values::computed::Display;
use tine_layout::{Layout, Rect};
use tine_web::cssom_view::with_layout;
use tine_web::html::forms::label::labeled_control;

use crate::prelude::*;
use crate::texts::Texts;

type Labels = FxHashMap<NodeId, Vec<NodeId>>;

pub(crate) struct Inspector<'a> {
    pub dom: &'a Dom,
    /// `None` for a node that is not shown, and when only the tree was asked for.
    layout: Option<&'a Layout>,
    pub(crate) texts: RefCell<Texts>,
    pub(crate) excluded: RefCell<FxHashMap<NodeId, bool>>,
    /// The labels of each control, by the root of their tree.
    labels: RefCell<FxHashMap<NodeId, Rc<Labels>>>,
    pub(crate) head: OnceCell<Option<NodeId>>,
}

/// Brings the styles and boxes of a node's document up to date. `look` must not change anything.
pub(crate) fn inspect<T>(node: NodeId, look: impl FnOnce(&Inspector) -> T) -> T {
    let mut look = Some(look);
    let shown = with_layout(node, |layout, dom| Some(look.take()?(&Inspector::new(dom, Some(layout)))));
    shown.unwrap_or_else(|| inspect_tree(look.take().expect("it has not run")))
}

/// For a look that needs neither styles nor boxes.
pub(crate) fn inspect_tree<T>(look: impl FnOnce(&Inspector) -> T) -> T {
    look(&Inspector::new(&dom(), None))
}

impl<'a> Inspector<'a> {
    fn new(dom: &'a Dom, layout: Option<&'a Layout>) -> Inspector<'a> {
        let (texts, excluded, labels, head) = Default::default();
        Inspector { dom, layout, texts, excluded, labels, head }
    }

    /// The local name of an element in any namespace, and otherwise nothing.
    pub fn tag(&self, node: NodeId) -> &'a str {
        self.dom[node].as_element().map_or("", |element| &element.name.local)
    }

    pub fn attribute(&self, element: NodeId, name: &str) -> Option<&'a str> {
        Some(&self.dom[element].as_element()?.attribute_by_qualified_name(name)?.value)
    }

    pub fn has(&self, element: NodeId, name: &str) -> bool {
        self.attribute(element, name).is_some()
    }

    /// The parent element, or the host of the shadow root that is the parent.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        let parent = &self.dom[self.dom[node].parent?];
        parent.as_shadow_root().map(|shadow| shadow.host).or(parent.is_element().then_some(parent.id))
    }

    /// The node itself comes first.
    pub fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    /// As script sees it, so never a closed one.
    pub fn shadow_root(&self, element: NodeId) -> Option<NodeId> {
        self.dom[element].shadow_root().filter(|&root| !self.dom.shadow(root).options.closed)
    }

    pub fn assigned_slot(&self, node: NodeId) -> Option<NodeId> {
        self.dom[node]
            .assigned_slot
            .filter(|_| self.dom[node].parent.is_some_and(|host| self.shadow_root(host).is_some()))
    }

    /// The elements below `root`: first those of its own tree, and then those of each shadow tree.
    pub fn elements_within(&self, root: NodeId, pierces: bool) -> Vec<NodeId> {
        let (mut elements, mut pending) = (Vec::new(), vec![root]);
        while let Some(root) = pending.pop() {
            let start = elements.len();
            elements.extend(self.dom.descendant_elements(root));
            let hosts = std::iter::once(&root).chain(&elements[start..]).filter(|_| pierces);
            pending.extend(hosts.rev().filter_map(|&host| self.shadow_root(host)));
        }
        elements
    }

    /// What shows inside an element: a slot's nodes, or else its unslotted children and then its shadow tree.
    pub fn shown_children(&self, element: NodeId) -> Vec<NodeId> {
        let assigned = self.dom.element(element).assigned_nodes();
        if !assigned.is_empty() {
            return assigned.to_vec();
        }
        let own = self.dom.children(element).filter(|&child| self.assigned_slot(child).is_none());
        own.chain(self.shadow_root(element).into_iter().flat_map(|root| self.dom.children(root))).collect()
    }

    /// The elements whose ids an attribute lists.
    pub fn referenced(&self, element: NodeId, attribute: &str) -> Vec<NodeId> {
        let (ids, mut seen) = (self.attribute(element, attribute).unwrap_or_default(), FxHashSet::default());
        let found = ids.split(' ').filter_map(|id| self.dom.element_by_id(self.dom[element].root, id));
        found.filter(|&element| seen.insert(element)).collect()
    }

    pub fn labels(&self, control: NodeId) -> Vec<NodeId> {
        if !matches!(self.tag(control), "button" | "input" | "meter" | "output" | "progress" | "select" | "textarea") {
            return Vec::new();
        }
        let root = self.dom[control].root;
        let index = || {
            let mut labels = Labels::default();
            for label in self.dom.inclusive_descendants(root) {
                labeled_control(self.dom, label)
                    .into_iter()
                    .for_each(|control| labels.entry(control).or_default().push(label));
            }
            Rc::new(labels)
        };
        self.labels.borrow_mut().entry(root).or_insert_with(index).get(&control).cloned().unwrap_or_default()
    }

    /// Also of an element inside one that is not displayed.
    pub fn style(&self, element: NodeId) -> Option<Arc<ComputedValues>> {
        self.layout?;
        self.dom.style(element).or_else(|| self.dom.resolved_style(element, None))
    }

    pub fn display(&self, element: NodeId) -> Option<Display> {
        self.style(element).map(|style| style.clone_display())
    }

    pub fn bounds(&self, node: NodeId) -> Rect {
        self.layout.and_then(|layout| layout.bounding_rect(self.dom, node)).unwrap_or_default()
    }

    /// Whether an element has a box, and `visibility` does not hide it.
    pub fn is_painted(&self, element: NodeId) -> bool {
        self.layout.is_some_and(|layout| layout.has_box(element) || !layout.quads(self.dom, element).is_empty())
            && self.dom.style(element).is_some_and(|style| style.get_inherited_box().visibility == Visibility::Visible)
    }

    /// Whether anything inside an element with `display: contents` is shown: a text, or an element that passes `shows`.
    pub fn shows_contents(&self, element: NodeId, shows: impl Fn(NodeId) -> bool) -> bool {
        let mut pending: Vec<NodeId> = self.dom.children(element).collect();
        while let Some(child) = pending.pop() {
            if !self.dom[child].is_element() {
                if self.dom[child].as_text().is_some() && self.bounds(child).area() > 0.0 {
                    return true;
                }
            } else if self.tag(child) != "slot" && self.display(child).is_some_and(|display| display.is_contents()) {
                pending.extend(self.dom.children(child));
            } else if shows(child) {
                return true;
            }
        }
        false
    }

    /// <https://playwright.dev/docs/actionability#visible>
    pub fn is_visible(&self, element: NodeId) -> bool {
        match self.dom.style(element).filter(|_| self.layout.is_some()) {
            Some(style) if style.clone_display().is_contents() => {
                self.shows_contents(element, |child| self.is_visible(child))
            }
            _ => self.is_painted(element) && self.bounds(element).area() > 0.0,
        }
    }

    /// In the order of the tree, where a host's shadow tree follows its children.
    pub fn sort(&self, elements: &mut Vec<NodeId>) {
        let wanted: FxHashSet<NodeId> = elements.iter().copied().collect();
        let (mut on_the_way, mut pending) = (FxHashSet::default(), Vec::new());
        for &element in elements.iter() {
            let top = self.lineage(element).take_while(|&ancestor| on_the_way.insert(ancestor)).last();
            pending.extend(top.filter(|&top| self.parent(top).is_none()));
        }
        elements.clear();
        pending.reverse();
        while let Some(element) = pending.pop() {
            elements.extend(wanted.get(&element));
            let (start, shadow) = (pending.len(), self.dom[element].shadow_root());
            let children = std::iter::once(element).chain(shadow).flat_map(|parent| self.dom.children(parent));
            pending.extend(children.filter(|child| on_the_way.contains(child)));
            pending[start..].reverse();
        }
    }
}
