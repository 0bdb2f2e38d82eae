//! The names, such as `e3` and `f1e3`, by which an agent points at an element of a snapshot.

use tine_web::dom::Document;

use crate::prelude::*;

/// Those of one document.
#[derive(Default)]
pub(crate) struct References {
    /// Zero for the first document of a page that a snapshot was taken of.
    frame_number: u32,
    last_number: Cell<u32>,
    /// An element keeps its number while it keeps its role and its name.
    given: RefCell<FxHashMap<NodeId, (&'static str, String, u32)>>,
    /// What the latest snapshot has.
    current: RefCell<FxHashMap<String, NodeId>>,
}

#[derive(Default)]
struct PageReferences {
    next_frame_number: Cell<u32>,
    by_document: RefCell<FxHashMap<NodeId, Rc<References>>>,
}

impl References {
    /// Begins a new snapshot of a frame's document.
    pub(super) fn renew(frame: &Frame) -> Rc<References> {
        let page = frame.page();
        let mut frames = page.frames();
        frames.sort_by_key(|frame| frame.id.0);
        let documents: Vec<NodeId> = frames.iter().map(|frame| frame.document().id).collect();
        let all = page.state.get::<PageReferences>();
        let mut by_document = all.by_document.borrow_mut();
        by_document.retain(|document, _| documents.contains(document));
        for document in documents {
            by_document.entry(document).or_insert_with(|| {
                let frame_number = all.next_frame_number.replace(all.next_frame_number.get() + 1);
                Rc::new(References { frame_number, ..References::default() })
            });
        }
        let own = by_document.get(&frame.document().id).cloned().unwrap_or_default();
        own.current.take();
        own.given.borrow_mut().retain(|&element, _| dom().get(element).is_some());
        own
    }

    pub(super) fn give(&self, element: NodeId, role: &'static str, name: &str) -> String {
        let mut given = self.given.borrow_mut();
        let kept = given.get(&element).filter(|old| old.0 == role && old.1 == name).map(|old| old.2);
        let number = kept.unwrap_or_else(|| self.last_number.replace(self.last_number.get() + 1) + 1);
        given.insert(element, (role, name.into(), number));
        let reference =
            if self.frame_number == 0 { format!("e{number}") } else { format!("f{}e{number}", self.frame_number) };
        self.current.borrow_mut().insert(reference.clone(), element);
        reference
    }

    /// The element that has a reference, in any frame of the page that `near` is in.
    pub fn find(near: NodeId, reference: &str) -> Option<NodeId> {
        let all = Document::of(near).frame()?.page().state.get::<PageReferences>();
        let found = all.by_document.borrow().values().find_map(|own| own.current.borrow().get(reference).copied());
        found.filter(|&element| {
            dom().get(element).is_some_and(|node| node.is_connected()) && Document::of(element).frame().is_some()
        })
    }
}
