//! Copies what roxmltree has parsed into the arena.

use roxmltree::{NodeType, ParsingOptions};

use crate::{Attribute, Doctype, Dom, NodeData, NodeFlags, NodeId, QualName, local_name, ns};

/// The library's parser recurses.
const MAX_DEPTH: usize = 2000;

fn is_too_deep(markup: &str) -> bool {
    let mut depths = markup.split('<').skip(1).scan(0usize, |depth, tag| {
        let opens = !tag.starts_with(['/', '!', '?']) && !tag.split('>').next().is_some_and(|tag| tag.ends_with('/'));
        *depth = depth.saturating_sub(tag.starts_with('/').into()) + usize::from(opens);
        Some(*depth)
    });
    depths.any(|depth| depth > MAX_DEPTH)
}

fn parse(markup: &str) -> Result<roxmltree::Document<'_>, String> {
    if is_too_deep(markup) {
        return Err("elements are nested too deeply".into());
    }
    let options = ParsingOptions { allow_dtd: true, ..Default::default() };
    roxmltree::Document::parse_with_options(markup, options).map_err(|error| error.to_string())
}

fn name_as_written(source: &str, namespace: Option<&str>, local: &str) -> QualName {
    let written = source.split(|c: char| c.is_ascii_whitespace() || matches!(c, '/' | '>' | '=')).next();
    let prefix = written.and_then(|name| name.split_once(':')).map(|(prefix, _)| prefix.into());
    QualName::new(prefix, namespace.unwrap_or_default().into(), local.into())
}

fn create_element(dom: &mut Dom, document: NodeId, source: roxmltree::Node, runs_scripts: bool) -> NodeId {
    let text = source.document().input_text();
    let is_new =
        |own: &&roxmltree::Namespace| source.parent().is_none_or(|above| above.namespaces().all(|other| other != *own));
    let declarations = source.namespaces().filter(is_new).map(|own| Attribute {
        name: QualName::new(own.name().map(|_| "xmlns".into()), ns!(xmlns), own.name().unwrap_or("xmlns").into()),
        value: own.uri().into(),
    });
    let attributes = source.attributes().map(|own| Attribute {
        name: name_as_written(&text[own.range().start..], own.namespace(), own.name()),
        value: own.value().into(),
    });
    let name =
        name_as_written(&text[source.range().start + 1..], source.tag_name().namespace(), source.tag_name().name());
    let is_script = name.local == local_name!("script");
    let element = dom.create_element(document, name, declarations.chain(attributes).collect());
    dom[element].set(NodeFlags::PARSER_CREATED, true);
    dom[element].set(NodeFlags::ALREADY_STARTED, is_script && !runs_scripts);
    element
}

fn copy_children(dom: &mut Dom, from: roxmltree::Node, into: NodeId) {
    let runs_scripts = dom[into].is_document() && dom.document(into).is_scripted;
    let mut pending: Vec<_> = from.children().rev().map(|child| (child, into)).collect();
    while let Some((source, parent)) = pending.pop() {
        let (document, text) = (dom[parent].owner, source.text().unwrap_or_default());
        let is_cdata = source.document().input_text()[source.range()].starts_with("<![CDATA[");
        let copy = match (source.node_type(), source.pi()) {
            (NodeType::Element, _) => create_element(dom, document, source, runs_scripts),
            (NodeType::Comment, _) => dom.create(document, NodeData::Comment(text.into())),
            (_, Some(roxmltree::PI { target, value })) => dom.create(
                document,
                NodeData::ProcessingInstruction { target: target.into(), data: value.unwrap_or_default().into() },
            ),
            _ if is_cdata => dom.create(document, NodeData::CData(text.into())),
            _ => dom.create_text(document, text),
        };
        dom.append(parent, copy);
        let holder = dom[copy].as_element().and_then(|element| element.template_contents()).unwrap_or(copy);
        pending.extend(source.children().rev().map(|child| (child, holder)));
    }
}

/// The library checks a doctype, but does not report it.
fn doctype_in(prolog: &str) -> Option<Doctype> {
    let rest = prolog.split_once("<!DOCTYPE")?.1.split(['[', '>']).next()?;
    let (mut words, mut quoted) = (rest.split_ascii_whitespace(), rest.split(['"', '\'']).skip(1).step_by(2));
    let name = words.next()?.into();
    let public_id = (words.next() == Some("PUBLIC")).then(|| quoted.next()).flatten().unwrap_or_default().into();
    Some(Doctype { name, public_id, system_id: quoted.next().unwrap_or_default().into() })
}

/// Fills an empty document, or says why the markup is not well-formed.
pub fn parse_document(dom: &mut Dom, document: NodeId, markup: &str) -> Result<(), String> {
    let source = parse(markup)?;
    if let Some(doctype) = doctype_in(&markup[..source.root_element().range().start]) {
        let doctype = dom.create(document, NodeData::Doctype(Box::new(doctype)));
        dom.append(document, doctype);
    }
    copy_children(dom, source.root(), document);
    Ok(())
}

/// <https://html.spec.whatwg.org/#xml-fragment-parsing-algorithm>
pub fn parse_fragment(dom: &mut Dom, context: NodeId, markup: &str) -> Result<NodeId, String> {
    let mut in_scope = std::collections::BTreeMap::new();
    for element in dom.inclusive_ancestors(context).map_while(|id| dom[id].as_element()) {
        let own = element.name.prefix.as_ref().map_or("xmlns".into(), |prefix| format!("xmlns:{prefix}"));
        in_scope.entry(own).or_insert(&*element.name.ns);
        for declaration in element.attributes.iter().filter(|attribute| attribute.name.ns == ns!(xmlns)) {
            in_scope.entry(crate::qualified_name(&declaration.name).into()).or_insert(&declaration.value);
        }
    }
    let mut wrapped = String::from("<context");
    in_scope.iter().for_each(|(name, namespace)| super::serializer::write_attribute(&mut wrapped, name, namespace));
    wrapped.extend([">", markup, "</context>"]);
    let fragment = dom.create_fragment(dom[context].owner);
    copy_children(dom, parse(&wrapped)?.root_element(), fragment);
    Ok(fragment)
}
