//! The members of `Document` that make, copy and adopt nodes: <https://dom.spec.whatwg.org/#interface-document>

use tine_dom::{AttrNode, NodeData, QualName, attribute_name};

use super::{Attr, ShadowRoot, names};
use crate::custom_elements::{CustomElementRegistry, RegistryOption, choose_registry, create_element, pass_registry};
use crate::prelude::*;

#[derive(Dictionary)]
struct ImportNodeOptions {
    custom_element_registry: Option<Gc<CustomElementRegistry>>,
    self_only: bool,
}

#[derive(Dictionary, Default)]
struct ElementCreationOptions {
    custom_element_registry: RegistryOption,
    is: Option<String>,
}

fn refuse<T>(message: &str) -> Result<T> {
    Err(Throw::dom("NotSupportedError", message))
}

impl Document {
    pub(super) fn create_node(&self, data: NodeData) -> Gc<Node> {
        node(write(|dom| dom.create(self.id, data)))
    }

    fn create_named(&self, name: QualName, options: Either<ElementCreationOptions, String>) -> Result<Gc<Node>> {
        let options = if let Either::Left(options) = options { options } else { Default::default() };
        if options.is.is_some() && options.custom_element_registry.is_some() {
            return refuse("The options 'is' and 'customElementRegistry' exclude each other.");
        }
        let registry = choose_registry(self, options.custom_element_registry)?;
        Ok(create_element(self, name, options.is.map(Into::into), registry))
    }

    fn create_attr(&self, name: QualName) -> Gc<Node> {
        self.create_node(NodeData::Attr(Box::new(AttrNode { name, element: None, detached_value: String::new() })))
    }

    fn folded(&self, mut name: String) -> LocalName {
        if dom().document(self.id).is_html {
            name.make_ascii_lowercase();
        }
        name.into()
    }
}

#[interface]
impl Document {
    fn create_element(&self, name: String, options: Either<ElementCreationOptions, String>) -> Result<Gc<Node>> {
        names::validate(&name, names::is_element_name)?;
        let is_html =
            Some(dom().document(self.id)).is_some_and(|own| own.is_html || own.content_type == "application/xhtml+xml");
        self.create_named(QualName::new(None, if is_html { ns!(html) } else { ns!() }, self.folded(name)), options)
    }

    #[method("createElementNS")]
    fn create_element_ns(
        &self,
        namespace: Nullable<String>,
        name: &str,
        options: Either<ElementCreationOptions, String>,
    ) -> Result<Gc<Node>> {
        self.create_named(names::extract(namespace, name, names::is_element_name)?, options)
    }

    pub(super) fn create_document_fragment(&self) -> Gc<Node> {
        self.create_node(NodeData::Fragment { template: None })
    }

    fn create_text_node(&self, data: String) -> Gc<Node> {
        self.create_node(NodeData::Text(data))
    }

    #[method("createCDATASection")]
    fn create_cdata_section(&self, data: String) -> Result<Gc<Node>> {
        if dom().document(self.id).is_html {
            return refuse("This operation is not supported for HTML documents.");
        }
        if data.contains("]]>") {
            return Err(Throw::dom("InvalidCharacterError", "The data provided contains ']]>'."));
        }
        Ok(self.create_node(NodeData::CData(data)))
    }

    fn create_comment(&self, data: String) -> Gc<Node> {
        self.create_node(NodeData::Comment(data))
    }

    fn create_processing_instruction(&self, target: &str, data: String) -> Result<Gc<Node>> {
        names::validate(target, names::is_xml_name)?;
        if data.contains("?>") {
            return Err(Throw::dom("InvalidCharacterError", "The data provided contains '?>'."));
        }
        Ok(self.create_node(NodeData::ProcessingInstruction { target: target.into(), data }))
    }

    fn import_node(
        &self,
        original: Gc<Node>,
        options: Option<Either<ImportNodeOptions, bool>>,
        call: &Call,
    ) -> Result<Gc<Node>> {
        if original.is::<Document>() || original.is::<ShadowRoot>() {
            return refuse("A document or shadow root may not be imported.");
        }
        let (deep, registry) = match options {
            Some(Either::Left(options)) => {
                (!options.self_only && !call.argument(1).is_null(), options.custom_element_registry)
            }
            Some(Either::Right(deep)) => (deep, None),
            None => (false, None),
        };
        let registry = choose_registry(self, registry.map(|given| Nullable(Some(given))))?;
        Ok(node(write(|dom| {
            let copy = dom.clone_node(original.id, self.id, deep);
            pass_registry(dom, copy, registry);
            copy
        })))
    }

    fn adopt_node(&self, adopted: Gc<Node>) -> Result<Gc<Node>> {
        if adopted.is::<Document>() {
            return refuse("A document may not be adopted.");
        }
        if adopted.is::<ShadowRoot>() {
            return Err(Throw::dom("HierarchyRequestError", "A shadow root may not be adopted."));
        }
        write(|dom| {
            if let Some(element) = adopted.is::<Attr>().then(|| dom.attr(adopted.id).element).flatten() {
                dom.set_attribute_ns(element, dom.attr(adopted.id).name.clone(), None);
            }
            dom.adopt(adopted.id, self.id);
        });
        Ok(adopted)
    }

    fn create_attribute(&self, name: String) -> Result<Gc<Node>> {
        names::validate(&name, names::is_attribute_name)?;
        Ok(self.create_attr(attribute_name(self.folded(name))))
    }

    #[method("createAttributeNS")]
    fn create_attribute_ns(&self, namespace: Nullable<String>, name: &str) -> Result<Gc<Node>> {
        Ok(self.create_attr(names::extract(namespace, name, names::is_attribute_name)?))
    }
}
