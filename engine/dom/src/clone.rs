use crate::{AttrNode, Change, Document, Dom, NodeData, NodeFlags, NodeId};

impl Dom {
    /// <https://dom.spec.whatwg.org/#concept-node-clone>. A document's copy owns itself, and not `document`.
    pub fn clone_node(&mut self, node: NodeId, document: NodeId, deep: bool) -> NodeId {
        let top = self.clone_alone(node, document);
        let mut pending = vec![(node, top, deep)];
        while let Some((original, copy, deep)) = pending.pop() {
            let shadow = self[original].shadow_root().map(|root| (root, self.shadow(root).options));
            if let Some((root, options)) = shadow.filter(|(_, options)| options.clonable) {
                let shadow = self
                    .attach_shadow(copy, options)
                    .inspect(|&shadow| self[shadow].registry.set(self[root].registry.get()));
                pending.extend(shadow.map(|shadow| (root, shadow, true)));
            }
            if !deep {
                continue;
            }
            let contents = |id| self[id].as_element()?.template_contents();
            pending.extend(contents(original).zip(contents(copy)).map(|(from, to)| (from, to, true)));
            let start = pending.len();
            let mut next = self[original].first_child;
            while let Some(child) = next {
                let child_copy = self.clone_alone(child, self[copy].owner);
                self.append(copy, child_copy);
                pending.push((child, child_copy, true));
                next = self[child].next_sibling;
            }
            pending[start..].reverse();
        }
        top
    }

    fn clone_alone(&mut self, node: NodeId, document: NodeId) -> NodeId {
        let data = match &self[node].data {
            NodeData::Element(element) => {
                let (name, attributes) = (element.name.clone(), element.attributes.clone());
                // A style that has been let through once needs no second look.
                let is_styled = element.inline_style.is_some();
                let filter = self.document_mut(document).style_filter.take_if(|_| is_styled);
                let copy = self.create_element(document, name, attributes);
                filter.into_iter().for_each(|filter| self.document_mut(document).style_filter = Some(filter));
                self.set_is_value(copy, self.element(node).is_value().cloned());
                self[copy].registry.set(self[node].registry.get());
                self[copy].set(NodeFlags::ALREADY_STARTED, self[node].has(NodeFlags::ALREADY_STARTED));
                self.journal.push(Change::Cloned { original: node, copy });
                return copy;
            }
            NodeData::Document(original) => {
                let mut copy = Document::new(original.url.clone(), &original.content_type);
                (copy.is_html, copy.quirks_mode) = (original.is_html, original.quirks_mode);
                return self.create_document(copy);
            }
            NodeData::Text(text) => NodeData::Text(text.clone()),
            NodeData::CData(text) => NodeData::CData(text.clone()),
            NodeData::Comment(text) => NodeData::Comment(text.clone()),
            NodeData::ProcessingInstruction { target, data } => {
                NodeData::ProcessingInstruction { target: target.clone(), data: data.clone() }
            }
            NodeData::Doctype(doctype) => NodeData::Doctype(doctype.clone()),
            NodeData::Fragment { .. } | NodeData::ShadowRoot(_) => NodeData::Fragment { template: None },
            NodeData::Attr(attr) => NodeData::Attr(Box::new(AttrNode {
                name: attr.name.clone(),
                element: None,
                detached_value: self.attr_value(node).into(),
            })),
        };
        self.create(document, data)
    }

    /// <https://dom.spec.whatwg.org/#concept-node-equals>
    pub fn nodes_are_equal(&self, a: NodeId, b: NodeId) -> bool {
        // Equal child counts at every step make the two walks the same length.
        self.inclusive_descendants(a).zip(self.inclusive_descendants(b)).all(|(a, b)| {
            self[a].child_count == self[b].child_count
                && match (&self[a].data, &self[b].data) {
                    (NodeData::Element(a), NodeData::Element(b)) => {
                        a.name == b.name
                            && a.attributes.len() == b.attributes.len()
                            && a.attributes.iter().all(|a| b.attribute_ns(&a.name.ns, &a.name.local) == Some(&a.value))
                    }
                    (NodeData::Doctype(a), NodeData::Doctype(b)) => {
                        (&a.name, &a.public_id, &a.system_id) == (&b.name, &b.public_id, &b.system_id)
                    }
                    (NodeData::Attr(left), NodeData::Attr(right)) => {
                        left.name.expanded() == right.name.expanded() && self.attr_value(a) == self.attr_value(b)
                    }
                    (
                        NodeData::ProcessingInstruction { target: left, .. },
                        NodeData::ProcessingInstruction { target: right, .. },
                    ) if left != right => false,
                    (left, right) => {
                        std::mem::discriminant(left) == std::mem::discriminant(right)
                            && self[a].character_data() == self[b].character_data()
                    }
                }
        })
    }
}
