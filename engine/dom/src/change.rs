use smallvec::SmallVec;

use crate::{NodeId, QualName};

pub type NodeList = SmallVec<[NodeId; 1]>;

/// One entry of the journal.
#[derive(Clone, Debug)]
pub enum Change {
    /// An element was made, with the attributes that the parser or a clone gave it.
    Created(NodeId),
    /// Follows the copy's `Created`.
    Cloned {
        original: NodeId,
        copy: NodeId,
    },
    /// The parser has reached an element's end tag.
    Parsed(NodeId),
    /// What a tree mutation record holds.
    Children {
        parent: NodeId,
        added: NodeList,
        removed: NodeList,
        previous: Option<NodeId>,
        next: Option<NodeId>,
    },
    /// For each element of a subtree that entered a document, in shadow-including tree order.
    Connected(NodeId),
    Disconnected(NodeId),
    /// For each element of a connected subtree that `moveBefore` moved.
    Moved(NodeId),
    /// For each element of a subtree that moved to another document.
    Adopted {
        element: NodeId,
        from: NodeId,
    },
    Attribute {
        element: NodeId,
        name: QualName,
        old: Option<String>,
    },
    /// `old` is absent when the parser appended to the text.
    Data {
        node: NodeId,
        old: Option<String>,
    },
    SlotAssignment(NodeId),
}

/// The name and message of the `DOMException` that the standard asks for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct DomError {
    pub name: &'static str,
    pub message: &'static str,
}

impl DomError {
    pub fn hierarchy<T>(message: &'static str) -> Result<T, DomError> {
        Err(DomError { name: "HierarchyRequestError", message })
    }

    pub(crate) fn not_found<T>(message: &'static str) -> Result<T, DomError> {
        Err(DomError { name: "NotFoundError", message })
    }
}
