//! Character data. It is stored as UTF-8, and script counts it in UTF-16 code units.

use crate::{Boundary, Change, Damage, Dom, NodeData, NodeId};

pub fn utf16_length(text: &str) -> u32 {
    if text.is_ascii() { text.len() as u32 } else { text.chars().map(|c| c.len_utf16() as u32).sum() }
}

/// The byte at which a UTF-16 offset lies. An offset inside a surrogate pair rounds up.
pub fn byte_offset(text: &str, offset: u32) -> usize {
    let mut units = 0;
    let reached = text.char_indices().find(|(_, c)| {
        units += c.len_utf16() as u32;
        units - c.len_utf16() as u32 >= offset
    });
    reached.map_or(text.len(), |(byte, _)| byte)
}

/// The text between two UTF-16 offsets.
pub fn utf16_slice(text: &str, start: u32, end: u32) -> &str {
    let rest = &text[byte_offset(text, start)..];
    &rest[..byte_offset(rest, end.saturating_sub(start))]
}

impl Dom {
    pub fn set_data(&mut self, node: NodeId, data: &str) {
        self.replace_data(node, 0, u32::MAX, data);
    }

    /// <https://dom.spec.whatwg.org/#concept-cd-replace>, for an offset within the data.
    pub fn replace_data(&mut self, node: NodeId, offset: u32, count: u32, data: &str) {
        let count = count.min(self[node].length().saturating_sub(offset));
        let text = self.data_mut(node);
        let (start, end) = (byte_offset(text, offset), byte_offset(text, offset + count));
        let old = std::mem::replace(text, [&text[..start], data, &text[end..]].concat());
        for point in self.boundaries_mut().filter(|point| point.node == node && point.offset > offset) {
            point.offset =
                if point.offset <= offset + count { offset } else { point.offset + utf16_length(data) - count };
        }
        self.data_changed(node, old.is_empty());
        self.journal.push(Change::Data { node, old: Some(old) });
    }

    /// Appends without the copy of the old text that an observer would get.
    pub(crate) fn append_parsed_text(&mut self, node: NodeId, data: &str) {
        let was_empty = self.data_mut(node).is_empty();
        self.data_mut(node).push_str(data);
        self.data_changed(node, was_empty);
        match self.journal.last() {
            Some(Change::Data { node: last, .. }) if *last == node => {}
            Some(Change::Children { added, .. }) if added.last() == Some(&node) => {}
            _ => self.journal.push(Change::Data { node, old: None }),
        }
    }

    /// <https://dom.spec.whatwg.org/#concept-text-split>, for an offset within the data.
    pub fn split_text(&mut self, node: NodeId, offset: u32) -> NodeId {
        let tail = utf16_slice(self[node].as_text().unwrap_or_default(), offset, u32::MAX).to_owned();
        let new = self.create_text(self[node].owner, tail);
        if let Some(parent) = self[node].parent {
            self.insert(parent, new, self[node].next_sibling);
            let between = (!self.ranges.is_empty()).then(|| Boundary { node: parent, offset: self.index_of(new) });
            for point in self.boundaries_mut() {
                if point.node == node && point.offset > offset {
                    *point = Boundary { node: new, offset: point.offset - offset };
                } else if Some(*point) == between {
                    point.offset += 1;
                }
            }
        }
        self.replace_data(node, offset, u32::MAX, "");
        new
    }

    /// <https://dom.spec.whatwg.org/#dom-node-normalize>
    pub fn normalize(&mut self, scope: NodeId) {
        let is_text = |dom: &Dom, id: NodeId| matches!(dom[id].data, NodeData::Text(_));
        for node in self.descendants(scope).filter(|&id| is_text(self, id)).collect::<Vec<_>>() {
            let Some(parent) = self[node].parent else { continue };
            let mut length = self[node].length();
            if length == 0 {
                self.remove(node);
                continue;
            }
            let merged: Vec<NodeId> = self.following_siblings(node).take_while(|&id| is_text(self, id)).collect();
            if merged.is_empty() {
                continue;
            }
            let data: String = merged.iter().filter_map(|&id| self[id].as_text()).collect();
            self.replace_data(node, length, 0, &data);
            for &sibling in &merged {
                let before =
                    (!self.ranges.is_empty()).then(|| Boundary { node: parent, offset: self.index_of(sibling) });
                for point in self.boundaries_mut().filter(|point| point.node == sibling || Some(**point) == before) {
                    *point = Boundary { node, offset: length + if point.node == sibling { point.offset } else { 0 } };
                }
                length += self[sibling].length();
            }
            merged.into_iter().for_each(|sibling| self.remove(sibling));
        }
    }

    fn data_mut(&mut self, node: NodeId) -> &mut String {
        match &mut self.node_mut(node).data {
            NodeData::Text(data) | NodeData::CData(data) | NodeData::Comment(data) => data,
            NodeData::ProcessingInstruction { data, .. } => data,
            _ => panic!("not character data"),
        }
    }

    fn data_changed(&mut self, node: NodeId, was_empty: bool) {
        if let Some(parent) = self[node].parent.filter(|_| was_empty || self[node].as_text() == Some("")) {
            self.invalidate_for_children(parent, node, None, None);
        }
        self.touch(node, Damage::CONTENT);
    }
}
