//! What layout needs beyond the tree and its styles, and how it learns of changes.

use std::any::Any;
use std::rc::Rc;

use crate::{Dom, NodeFlags, NodeId};

bitflags::bitflags! {
    /// What changed about a node that has the flag [`NodeFlags::RENDERED`].
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct Damage: u8 {
        /// Its computed style, or that of a pseudo-element.
        const STYLE = 1;
        /// Its list of children in the flat tree.
        const CHILDREN = 1 << 1;
        /// Its text, an attribute, a control's state or its [`Content`].
        const CONTENT = 1 << 2;
        /// Its computed style, but only in ways that move and resize no box.
        const PAINT = 1 << 3;
    }
}

/// What an element shows in the place of its children.
#[derive(Clone)]
pub enum Content {
    /// The value of a text control, or the label of a closed `<select>`.
    Text(String),
    /// A picture, in a form that the layout crate defines.
    Picture(Rc<dyn Any>),
    /// The document in an `<iframe>`.
    Document(NodeId),
}

impl Dom {
    pub fn set_content(&mut self, element: NodeId, content: Option<Content>) {
        self.element_mut(element).rare_mut().content = content;
        self.touch(element, Damage::CONTENT);
    }

    /// Puts an element on top of its document's top layer, or takes it out.
    pub fn set_in_top_layer(&mut self, element: NodeId, is_in: bool) {
        if is_in || self.document(element).top_layer.contains(&element) {
            let top_layer = &mut self.document_mut(element).top_layer;
            top_layer.retain(|other| *other != element);
            top_layer.extend(is_in.then_some(element));
            self.touch(self[element].owner, Damage::CHILDREN);
            self.touch(self.flat_parent(element).unwrap_or(element), Damage::CHILDREN);
        }
    }

    pub(crate) fn damage(&self, id: NodeId, damage: Damage) {
        let node = &self[id];
        if node.has(NodeFlags::RENDERED)
            && !damage.is_empty()
            && node.damage.replace(node.damage.get() | damage).is_empty()
        {
            self.damaged.borrow_mut().push(id);
        }
    }

    /// In any document.
    pub fn has_damage(&self) -> bool {
        !self.damaged.borrow().is_empty()
    }

    /// Takes what changed in a document since the last call. The nodes may have left it meanwhile.
    pub fn take_damage(&self, document: NodeId) -> Vec<(NodeId, Damage)> {
        let mut damaged = self.damaged.borrow_mut();
        damaged.extract_if(.., |id| self[*id].owner == document).map(|id| (id, self[id].damage.take())).collect()
    }
}
