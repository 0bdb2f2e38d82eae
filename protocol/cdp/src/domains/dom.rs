//! <https://chromedevtools.github.io/devtools-protocol/tot/DOM/>: naming nodes, and finding them by name.

use tine_dom::NodeId;
use tine_web::dom::Node;
use tine_web::dom::tree::{self, dom, node};

use super::runtime::{self, RemoteObject};
use crate::prelude::*;

commands! {
    "DOM.getDocument" => get_document,
    "DOM.querySelector" => query_selector,
    "DOM.querySelectorAll" => query_selector_all,
    "DOM.describeNode" => describe_node,
    "DOM.resolveNode" => resolve_node,
    "DOM.getFrameOwner" => get_frame_owner,
}

/// The ways in which a command names a node. Put it in parameters with `#[serde(flatten)]`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeParams {
    /// A node has the same number in both roles.
    node_id: Option<u64>,
    backend_node_id: Option<u64>,
    object_id: Option<String>,
}

/// Stays below 2⁵³ until a place in the arena has been used two million times.
pub fn backend_id(node: NodeId) -> u64 {
    node.to_bits()
}

impl NodeParams {
    pub fn find(&self) -> Result<Gc<Node>> {
        match (&self.object_id, self.backend_node_id.or(self.node_id)) {
            (Some(id), _) => Gc::from_value(runtime::find_object(id)?.value.get())
                .ok_or_else(|| "Object id doesn't reference a Node".into()),
            (_, Some(id)) => {
                let id = NodeId::from_bits(id).filter(|&id| dom().get(id).is_some());
                id.map(node).ok_or_else(|| "No node with given id found".into())
            }
            _ => Err("Either nodeId, backendNodeId or objectId must be specified".into()),
        }
    }
}

/// With `depth` levels of children.
fn describe(node: &Node, depth: u32) -> Json {
    let dom = dom();
    let is_root = dom.document_element(dom[node.id].owner) == Some(node.id);
    let frame = Frame::held_by(node.id).or_else(|| node.document().frame().filter(|_| is_root));
    let element = dom[node.id].as_element();
    let attributes = element.iter().flat_map(|element| &element.attributes);
    let mut description = json!({
        "nodeId": backend_id(node.id),
        "backendNodeId": backend_id(node.id),
        "nodeType": node.node_type(),
        "nodeName": node.node_name().as_string(),
        "localName": element.map_or("", |element| &element.name.local),
        "nodeValue": dom[node.id].character_data().unwrap_or_default(),
        "childNodeCount": dom[node.id].child_count,
        "attributes": attributes.flat_map(|found| [tine_dom::qualified_name(&found.name).into(), found.value.clone()]).collect::<Vec<String>>(),
    });
    frame.into_iter().for_each(|frame| description["frameId"] = format_id(frame.id).into());
    if let Some(depth) = depth.checked_sub(1) {
        let children: Vec<_> = dom.children(node.id).collect();
        drop(dom);
        description["children"] = children.into_iter().map(|child| describe(&tree::node(child), depth)).collect();
    }
    description
}

#[derive(Deserialize)]
struct Depth {
    /// -1 for all.
    depth: Option<i32>,
    #[serde(default)]
    pierce: bool,
}

impl Depth {
    fn or(&self, default: u32) -> Result<u32> {
        if self.pierce {
            return Err("The option pierce is not supported".into());
        }
        Ok(self.depth.map_or(default, i32::cast_unsigned))
    }
}

async fn get_document(session: Rc<Session>, params: Depth) -> Result<Json> {
    let document = node(session.frame(None)?.document().id);
    Ok(json!({ "root": describe(&document, params.or(2)?) }))
}

#[derive(Deserialize)]
struct DescribeNode {
    #[serde(flatten)]
    node: NodeParams,
    #[serde(flatten)]
    depth: Depth,
}

async fn describe_node(_: Rc<Session>, params: DescribeNode) -> Result<Json> {
    Ok(json!({ "node": describe(&*params.node.find()?, params.depth.or(0)?) }))
}

#[derive(Deserialize)]
struct Query {
    #[serde(flatten)]
    node: NodeParams,
    selector: String,
}

impl Query {
    fn run(&self) -> Result<impl Iterator<Item = u64>> {
        let found = self.node.find()?.query_selector_all(&self.selector).map_err(|_| "DOM Error while querying")?;
        Ok((0..).map_while(move |index| Some(backend_id(found.item(index)?.id))))
    }
}

async fn query_selector(_: Rc<Session>, query: Query) -> Result<Json> {
    Ok(json!({ "nodeId": query.run()?.next().unwrap_or(0) }))
}

async fn query_selector_all(_: Rc<Session>, query: Query) -> Result<Json> {
    Ok(json!({ "nodeIds": query.run()?.collect::<Vec<_>>() }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ResolveNode {
    #[serde(flatten)]
    node: NodeParams,
    execution_context_id: Option<u64>,
    object_group: Option<String>,
}

#[derive(Serialize)]
struct Resolved {
    object: RemoteObject,
}

async fn resolve_node(_: Rc<Session>, params: ResolveNode) -> Result<Resolved> {
    const ELSEWHERE: &str = "Node with given id does not belong to the document";
    let node = params.node.find()?;
    let window = node.window().filter(|window| window.is_active());
    let context = match params.execution_context_id {
        Some(id) => runtime::find_context(id).map_err(|_| ELSEWHERE)?,
        None => runtime::context_of(window.as_ref().ok_or(ELSEWHERE)?.main_realm()),
    };
    if window.is_some_and(|window| window.origin != context.scope().origin) {
        return Err(ELSEWHERE.into());
    }
    Ok(Resolved { object: context.describe(node.to_js(context.realm.get()), params.object_group.as_deref()) })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameParams {
    frame_id: String,
}

async fn get_frame_owner(session: Rc<Session>, params: FrameParams) -> Result<Json> {
    let owner = session.frame(Some(&params.frame_id)).ok().and_then(|frame| frame.owner());
    Ok(json!({ "backendNodeId": backend_id(owner.ok_or("Frame with the given id was not found.")?.id) }))
}
