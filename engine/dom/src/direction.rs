//! <https://html.spec.whatwg.org/#the-directionality>

use style::invalidation::element::restyle_hints::RestyleHint;
use unicode_bidi::{Direction, get_base_direction_full};

use crate::{Content, Dom, NodeId, local_name};

fn is_text_right_to_left(text: &str) -> Option<bool> {
    match get_base_direction_full(text) {
        Direction::Mixed => None,
        direction => Some(direction == Direction::Rtl),
    }
}

impl Dom {
    pub fn is_right_to_left(&self, element: NodeId) -> bool {
        let own = |id: NodeId| match self.direction_keyword(id) {
            Some("auto") => Some(self.automatic_direction(id).unwrap_or(false)),
            keyword => keyword.map(|keyword| keyword == "rtl"),
        };
        self.shadow_including_ancestors(element).find_map(own).unwrap_or(false)
    }

    pub(crate) fn direction_keyword(&self, id: NodeId) -> Option<&'static str> {
        let value = self[id].html_tag().and(self[id].attribute(&local_name!("dir"))).unwrap_or_default();
        let keyword = ["ltr", "rtl", "auto"].into_iter().find(|keyword| keyword.eq_ignore_ascii_case(value));
        keyword
            .or(self[id].is_html(&local_name!("bdi")).then_some("auto"))
            .or(self.is_input_of(id, &["tel"]).then_some("ltr"))
    }

    fn is_input_of(&self, id: NodeId, types: &[&str]) -> bool {
        let kind = self[id].is_html(&local_name!("input")).then(|| self[id].attribute(&local_name!("type"))).flatten();
        kind.is_some_and(|kind| types.iter().any(|own| own.eq_ignore_ascii_case(kind)))
    }

    /// <https://html.spec.whatwg.org/#auto-directionality>
    fn automatic_direction(&self, id: NodeId) -> Option<bool> {
        self.uses_automatic_direction.set(true);
        let element = self.element(id);
        match element.content() {
            _ if self.is_input_of(id, &["button", "hidden", "reset", "submit"]) => {
                is_text_right_to_left(element.attribute(&local_name!("value"))?)
            }
            Some(Content::Text(value)) => is_text_right_to_left(value),
            _ if element.assigned_nodes().is_empty() => self.children(id).find_map(|child| self.text_direction(child)),
            _ => element.assigned_nodes().iter().find_map(|&node| self.text_direction(node)),
        }
    }

    /// That of the first strong character in a subtree, or of the host of a slot before it.
    fn text_direction(&self, top: NodeId) -> Option<bool> {
        let is_apart = |id: NodeId| {
            self.direction_keyword(id).is_some()
                || self[id].html_tag().is_some_and(|tag| matches!(&**tag, "script" | "style" | "textarea"))
        };
        let next = |&id: &NodeId| if is_apart(id) { self.next_after_subtree(top, id) } else { self.next_in(top, id) };
        std::iter::successors(Some(top), next).find_map(|id| match self[id].as_text() {
            Some(text) => is_text_right_to_left(text),
            None if self[id].is_html(&local_name!("slot")) && !is_apart(id) => {
                Some(self.is_right_to_left(self.shadow(self.containing_shadow(id)?).host))
            }
            None => None,
        })
    }

    /// Restyles the elements with `dir=auto` whose direction a change at `changed` has turned.
    pub(crate) fn update_automatic_directions(&mut self, changed: NodeId) {
        if !self.uses_automatic_direction.get() || !self[changed].is_connected() {
            return;
        }
        let around = self.shadow_including_ancestors(changed).flat_map(|id| [Some(id), self[id].assigned_slot]);
        let automatic: Vec<_> = around.flatten().filter(|&id| self.direction_keyword(id) == Some("auto")).collect();
        for id in automatic {
            let now = self.is_right_to_left(id);
            if self.element_mut(id).rare_mut().was_right_to_left.replace(now) != Some(now) {
                self.hint_restyle(id, RestyleHint::restyle_subtree());
            }
        }
    }
}
