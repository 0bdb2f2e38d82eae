//! <https://html.spec.whatwg.org/#the-autofocus-attribute>

use crate::dom::tree::{ElementSteps, Step};
use crate::html::rendering::{RenderingStep, Stage};
use crate::prelude::*;

#[derive(Native, Default)]
#[native(hidden)]
struct Autofocus {
    candidates: RefCell<Vec<Gc<Node>>>,
    is_done: Cell<bool>,
}

const KEY: &str = "autofocus";

fn note_candidate(element: NodeId, step: Step) {
    if matches!(step, Step::Connected)
        && dom()[element].attribute(&local_name!("autofocus")).is_some()
        && let Some((window, page)) = node(element).window().and_then(|window| Some((window.clone(), window.page()?)))
    {
        let top = page.main_frame.window();
        let state = top.attached(KEY, Autofocus::default);
        if !state.is_done.get() && top.origin == window.origin {
            state.candidates.borrow_mut().push(node(element));
        }
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["*"], run: note_candidate });

/// <https://html.spec.whatwg.org/#flush-autofocus-candidates>
fn flush(window: &Gc<Window>) {
    let Some(state) = window.attachment::<Autofocus>(KEY) else { return };
    for candidate in state.candidates.take() {
        let is_taken = super::focused(&window.document()).is_some();
        if is_taken || super::areas::area_for(candidate.id).inspect(|&area| super::focus(area)).is_some() {
            return state.is_done.set(true);
        }
    }
}

submit!(RenderingStep { stage: Stage::Autofocus, run: flush });
