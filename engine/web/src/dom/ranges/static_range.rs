//! <https://dom.spec.whatwg.org/#interface-staticrange>

use tine_dom::Boundary;

use super::AbstractRange;
use crate::dom::{Attr, DocumentType};
use crate::prelude::*;

#[derive(Native)]
pub struct StaticRange {
    base: AbstractRange,
}

#[derive(Dictionary)]
struct StaticRangeInit {
    #[member(required)]
    start_container: Gc<Node>,
    #[member(required)]
    start_offset: u32,
    #[member(required)]
    end_container: Gc<Node>,
    #[member(required)]
    end_offset: u32,
}

impl StaticRange {
    pub fn new(points: [Boundary; 2]) -> StaticRange {
        StaticRange {
            base: AbstractRange { live: None, fixed: points.map(|point| (node(point.node), point.offset)).into() },
        }
    }
}

#[interface]
impl StaticRange {
    #[constructor]
    fn construct(init: StaticRangeInit) -> Result<StaticRange> {
        let fixed = vec![(init.start_container, init.start_offset), (init.end_container, init.end_offset)];
        if fixed.iter().any(|(container, _)| container.is::<Attr>() || container.is::<DocumentType>()) {
            return Err(Throw::dom("InvalidNodeTypeError", "Neither container may be a doctype or an attribute."));
        }
        Ok(StaticRange { base: AbstractRange { live: None, fixed } })
    }
}
