//! <https://html.spec.whatwg.org/#dom-tree-accessors>

use tine_dom::{Dom, QualName, html_name};

use super::{HTMLCollection, LiveNodes, NodeList};
use crate::html::microsyntax::collapse_whitespace;
use crate::prelude::*;

fn is_svg(dom: &Dom, id: NodeId, tag: &str) -> bool {
    dom[id].as_element().is_some_and(|element| element.name.ns == ns!(svg) && &*element.name.local == tag)
}

fn svg_root(dom: &Dom, document: NodeId) -> Option<NodeId> {
    dom.document_element(document).filter(|&root| is_svg(dom, root, "svg"))
}

fn title_element(dom: &Dom, document: NodeId) -> Option<NodeId> {
    match svg_root(dom, document) {
        Some(root) => dom.children(root).find(|&child| is_svg(dom, child, "title")),
        None => dom.descendants(document).find(|&id| dom[id].is_html(&local_name!("title"))),
    }
}

fn insert_title(dom: &mut Dom, document: NodeId) -> Option<NodeId> {
    let (name, parent, before) = match svg_root(dom, document) {
        Some(root) => (QualName::new(None, ns!(svg), local_name!("title")), root, dom[root].first_child),
        None => (html_name(local_name!("title")), dom.head(document)?, None),
    };
    let title = dom.create_element(document, name, Vec::new());
    dom.insert(parent, title, before);
    Some(title)
}

fn html_root(document: NodeId) -> Option<Gc<Element>> {
    let dom = dom();
    dom.document_element(document).filter(|&root| dom[root].is_html(&local_name!("html"))).and_then(native)
}

#[interface]
impl Document {
    #[get]
    fn head(&self) -> Option<Gc<Node>> {
        dom().head(self.id).map(node)
    }

    #[get]
    pub fn body(&self) -> Option<Gc<Node>> {
        dom().body(self.id).map(node)
    }

    #[set]
    fn set_body(&self, body: Nullable<Gc<HTMLElement>>) -> Result<()> {
        let refuse = |message| Throw::dom("HierarchyRequestError", message);
        let is_body =
            |id: &NodeId| matches!(dom()[*id].html_tag(), Some(&local_name!("body") | &local_name!("frameset")));
        let body = body
            .0
            .map(|body| body.id)
            .filter(is_body)
            .ok_or_else(|| refuse("The element is not a body or frameset."))?;
        let root = dom().document_element(self.id).ok_or_else(|| refuse("No document element exists."))?;
        try_write(|dom| match dom.body(self.id) {
            Some(old) if old == body => Ok(()),
            Some(old) => dom.replace(root, old, body),
            None => dom.pre_insert(root, body, None),
        })
    }

    #[get]
    pub fn title(&self) -> String {
        let dom = dom();
        let text = title_element(&dom, self.id).map(|title| dom.child_text(title)).unwrap_or_default();
        collapse_whitespace(&text)
    }

    #[set]
    fn set_title(&self, text: String) {
        write(|dom| {
            let root = dom.document_element(self.id)?;
            dom[root].html_tag().map(drop).or(svg_root(dom, self.id).map(drop))?;
            let title = title_element(dom, self.id).or_else(|| insert_title(dom, self.id))?;
            dom.replace_all_with_text(title, text);
            Some(())
        });
    }

    #[get]
    fn dir(&self) -> &str {
        let value = html_root(self.id).and_then(|root| root.attribute(&local_name!("dir"))).unwrap_or_default();
        ["ltr", "rtl", "auto"].into_iter().find(|known| known.eq_ignore_ascii_case(&value)).unwrap_or_default()
    }

    #[set]
    fn set_dir(&self, value: String) {
        if let Some(root) = html_root(self.id) {
            root.put(local_name!("dir"), Some(value));
        }
    }

    #[get]
    fn plugins(&self) -> Gc<HTMLCollection> {
        self.collection("embeds", &["embed"], None)
    }

    fn get_elements_by_name(&self, name: String) -> NodeList {
        NodeList::live(LiveNodes::descendants(self.id, move |dom, id| {
            dom[id].html_tag().is_some() && dom[id].attribute(&local_name!("name")) == Some(&name)
        }))
    }
}

impl Document {
    fn collection(&self, key: &'static str, tags: &'static [&str], needed: Option<&str>) -> Gc<HTMLCollection> {
        self.attached(key, || {
            let needed = needed.map(LocalName::from);
            HTMLCollection::descendants(self.id, move |found| {
                found.html_tag().is_some_and(|tag| tags.contains(&&**tag))
                    && needed.as_ref().is_none_or(|name| found.attribute(name).is_some())
            })
        })
    }

    fn plain_body(&self) -> Option<Gc<Element>> {
        self.body().filter(|body| dom()[body.id].is_html(&local_name!("body")))?.cast()
    }
}

/// A property, the tags of its elements, and an attribute that they must have.
const COLLECTIONS: [(&str, &[&str], Option<&str>); 7] = [
    ("images", &["img"], None),
    ("embeds", &["embed"], None),
    ("links", &["a", "area"], Some("href")),
    ("forms", &["form"], None),
    ("scripts", &["script"], None),
    ("anchors", &["a"], Some("name")),
    ("applets", &[], None),
];

/// Properties that reflect an attribute of the body.
const COLORS: [(&str, &str); 5] = [
    ("fgColor", "text"),
    ("linkColor", "link"),
    ("vlinkColor", "vlink"),
    ("alinkColor", "alink"),
    ("bgColor", "bgcolor"),
];

extend!(Document, |members| {
    for (name, tags, needed) in COLLECTIONS {
        members
            .getter(name, move |call| Ok(call.this::<Document>()?.collection(name, tags, needed).to_js(call.realm())));
    }
    for (name, attribute) in COLORS {
        members.getter(name, move |call| {
            let value = call.this::<Document>()?.plain_body().and_then(|body| body.attribute(&attribute.into()));
            Ok(Value::string(&value.unwrap_or_default()))
        });
        members.setter(name, move |call| {
            let value = call.convert::<NullAsEmpty>(0)?.0;
            if let Some(body) = call.this::<Document>()?.plain_body() {
                body.put(attribute.into(), Some(value));
            }
            Ok(())
        });
    }
    // The standard defines these to do nothing.
    for name in ["clear", "captureEvents", "releaseEvents"] {
        members.method(name, 0, |call| call.this::<Document>().map(|_| Value::UNDEFINED));
    }
});
