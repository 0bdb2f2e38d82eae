//! Container queries: <https://drafts.csswg.org/css-conditional-5/#container-queries>
//!
//! Stylo evaluates `@container` rules but does not parse them, so they pass through its parser as `@supports` rules.

use cssparser::Parser;
use style::servo_arc::Arc;
use style::stylesheets::container_rule::{ContainerCondition, ContainerConditions};
use style::stylesheets::supports_rule::SupportsCondition;
use style::stylesheets::{ContainerRule, CssRule};
use style_traits::arc_slice::ArcSlice;
use tine_dom::css::CONTAINER_FUNCTION;

use super::syntax::context;
use crate::cssom_view::with_layout;
use crate::dom::tree::dom_cell;
use crate::prelude::*;

/// Each round settles one more level of nested containers.
const MAX_ROUNDS: usize = 8;

/// Turns a disguised `@container` rule into a real one.
pub fn reveal(rule: &mut CssRule) -> Option<()> {
    let CssRule::Supports(disguise) = rule else { return None };
    let SupportsCondition::FutureSyntax(text) = &disguise.condition else { return None };
    let prelude = text.strip_prefix(CONTAINER_FUNCTION)?.strip_suffix(')')?;
    let parsed =
        Parser::new(prelude).parse_comma_separated(|input| ContainerCondition::parse(&context(), input)).ok()?;
    let conditions = ContainerConditions(ArcSlice::from_iter(parsed.into_iter()));
    let (rules, source_location) = (disguise.rules.clone(), disguise.source_location);
    *rule = CssRule::Container(Arc::new(ContainerRule { conditions, rules, source_location }));
    Some(())
}

/// Tells the cascade the sizes of the containers that it has asked about. Each measurement restyles first.
pub fn measure(document: NodeId) {
    for _ in 0..MAX_ROUNDS {
        let containers = dom().queried_containers(document);
        let content_size = |id| {
            with_layout(id, |layout, _| {
                let model = layout.box_model(id).filter(|model| !model.is_inline)?;
                let content = model.size.to_rect() - model.border - model.padding;
                Some([content.width() as f32, content.height() as f32])
            })
        };
        let sizes: Vec<_> = containers.iter().map(|&id| (id, content_size(id))).collect();
        let changed = sizes.into_iter().filter(|&(id, size)| dom_cell().borrow_mut().set_container_size(id, size));
        if changed.count() == 0 {
            return;
        }
        super::update_style(document);
    }
}
