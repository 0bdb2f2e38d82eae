use crate::prelude::*;

pub fn open_nodes() -> Vec<NodeId> {
    Vec::new()
}
