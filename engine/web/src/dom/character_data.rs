//! <https://dom.spec.whatwg.org/#interface-characterdata>, and the interfaces that derive from it.

use tine_dom::NodeData;
use tine_dom::text::utf16_slice;

use crate::prelude::*;

#[derive(Native)]
pub struct CharacterData {
    base: Node,
}

macro_rules! derived {
    ($($name:ident: $base:ident,)*) => {$(
        #[derive(Native)]
        pub struct $name {
            base: $base,
        }

        impl $name {
            pub(super) fn new(id: NodeId) -> $name {
                $name { base: $base::new(id) }
            }
        }
    )*};
}

derived! {
    Text: CharacterData,
    CDATASection: Text,
    Comment: CharacterData,
    ProcessingInstruction: CharacterData,
}

impl CharacterData {
    fn new(id: NodeId) -> CharacterData {
        CharacterData { base: Node::new(id) }
    }

    fn check_offset(&self, offset: u32) -> Result<()> {
        match self.length() {
            length if offset > length => Err(Throw::dom(
                "IndexSizeError",
                format!("The offset {offset} is greater than the node's length ({length})."),
            )),
            _ => Ok(()),
        }
    }
}

#[interface]
impl CharacterData {
    #[get]
    fn data(&self) -> Option<Value> {
        dom()[self.id].character_data().map(Value::string)
    }

    #[set]
    fn set_data(&self, data: NullAsEmpty) {
        write(|dom| dom.set_data(self.id, &data.0));
    }

    #[get]
    fn length(&self) -> u32 {
        dom()[self.id].length()
    }

    fn substring_data(&self, offset: u32, count: u32) -> Result<Value> {
        self.check_offset(offset)?;
        let dom = dom();
        let data = dom[self.id].character_data().unwrap_or_default();
        Ok(Value::string(utf16_slice(data, offset, offset.saturating_add(count))))
    }

    fn append_data(&self, data: &str) -> Result<()> {
        self.replace_data(self.length(), 0, data)
    }

    fn insert_data(&self, offset: u32, data: &str) -> Result<()> {
        self.replace_data(offset, 0, data)
    }

    fn delete_data(&self, offset: u32, count: u32) -> Result<()> {
        self.replace_data(offset, count, "")
    }

    fn replace_data(&self, offset: u32, count: u32, data: &str) -> Result<()> {
        self.check_offset(offset)?;
        write(|dom| dom.replace_data(self.id, offset, count, data));
        Ok(())
    }
}

#[interface]
impl Text {
    #[constructor]
    fn construct(realm: Realm, data: Option<String>) -> Gc<Node> {
        Window::of(realm).document().create_node(NodeData::Text(data.unwrap_or_default()))
    }

    fn split_text(&self, offset: u32) -> Result<Gc<Node>> {
        self.check_offset(offset)?;
        Ok(node(write(|dom| dom.split_text(self.id, offset))))
    }

    #[get]
    fn whole_text(&self) -> String {
        let dom = dom();
        let first = dom.preceding_siblings(self.id).take_while(|&id| dom[id].as_text().is_some()).last();
        let run = std::iter::successors(first.or(Some(self.id)), |&id| dom[id].next_sibling);
        run.map_while(|id| dom[id].as_text()).collect()
    }
}

#[interface]
impl Comment {
    #[constructor]
    fn construct(realm: Realm, data: Option<String>) -> Gc<Node> {
        Window::of(realm).document().create_node(NodeData::Comment(data.unwrap_or_default()))
    }
}

#[interface]
impl ProcessingInstruction {
    #[get]
    fn target(&self) -> Value {
        self.node_name()
    }
}
