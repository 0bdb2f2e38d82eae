//! Shows the box tree to Taffy.

use style::Atom;
use style::properties::ComputedValues;
use stylo_taffy::{StyleFlags, TaffyStyloStyle};
use taffy::{BlockContext, DetailedLayoutInfo, LayoutInput, LayoutOutput, NodeId};

use crate::boxes::{BoxId, BoxTree, Kind};

type TaffyStyle<'a> = TaffyStyloStyle<&'a ComputedValues>;

/// Implements getters that all give a box's style, as `AssociatedType getter`.
macro_rules! styles {
    ($($kind:ident $getter:ident)*) => {$(
        type $kind<'a> = TaffyStyle<'a>;

        fn $getter(&self, id: NodeId) -> TaffyStyle<'_> {
            self[id.into()].taffy_style(self.mode)
        }
    )*};
}

impl taffy::TraversePartialTree for BoxTree {
    type ChildIter<'a> = std::iter::Map<std::slice::Iter<'a, BoxId>, fn(&BoxId) -> NodeId>;

    fn child_ids(&self, id: NodeId) -> Self::ChildIter<'_> {
        self[id.into()].children.iter().map(|&child| child.into())
    }

    fn child_count(&self, id: NodeId) -> usize {
        self[id.into()].children.len()
    }

    fn get_child_id(&self, id: NodeId, index: usize) -> NodeId {
        self[id.into()].children[index].into()
    }
}

impl taffy::LayoutPartialTree for BoxTree {
    type CustomIdent = Atom;

    styles!(CoreContainerStyle get_core_container_style);

    fn resolve_calc_value(&self, value: *const (), basis: f32) -> f32 {
        stylo_taffy::convert::resolve_calc_value(value, basis)
    }

    fn set_unrounded_layout(&mut self, id: NodeId, layout: &taffy::Layout) {
        let own = &mut self[id.into()];
        if own.layout != *layout {
            own.layout = *layout;
        }
    }

    fn compute_child_layout(&mut self, id: NodeId, input: LayoutInput) -> LayoutOutput {
        self.compute(id.into(), input, None)
    }
}

impl taffy::LayoutContainingBlock for BoxTree {
    styles!(OofItemStyle get_oof_item_style);

    fn clear_hoisted_children(&mut self, id: NodeId) {
        self[id.into()].hoisted.clear();
    }

    fn add_hoisted_children(&mut self, id: NodeId, hoisted: &[NodeId]) {
        for &child in hoisted {
            self[child.into()].containing_block = Some(id.into());
            self[id.into()].hoisted.push(child.into());
        }
    }

    fn get_detailed_layout_info(&self, id: NodeId) -> &DetailedLayoutInfo<Atom> {
        &self[id.into()].grid
    }
}

impl taffy::LayoutBlockContainer for BoxTree {
    type BlockItemStyle<'a> = TaffyStyle<'a>;

    styles!(BlockContainerStyle get_block_container_style);

    fn get_block_child_style(&self, id: NodeId) -> TaffyStyle<'_> {
        let own = &self[id.into()];
        let mut style = own.taffy_style(self.mode);
        // Taffy lets a replaced box choose its own width.
        let is_across = self.mode_of(id.into()).is_vertical() != self.mode.is_vertical();
        if own.is_snug || is_across || matches!(own.kind, Kind::Table) {
            style.flags |= StyleFlags::IS_REPLACED;
        }
        style
    }

    fn compute_block_child_layout(
        &mut self,
        id: NodeId,
        input: LayoutInput,
        floats: Option<&mut BlockContext>,
    ) -> LayoutOutput {
        self.compute(id.into(), input, floats)
    }
}

impl taffy::LayoutFlexboxContainer for BoxTree {
    styles!(FlexboxContainerStyle get_flexbox_container_style FlexboxItemStyle get_flexbox_child_style);
}

impl taffy::LayoutGridContainer for BoxTree {
    styles!(GridContainerStyle get_grid_container_style GridItemStyle get_grid_child_style);

    fn set_detailed_grid_info(&mut self, id: NodeId, info: taffy::DetailedGridInfo<Atom>) {
        self[id.into()].grid = DetailedLayoutInfo::Grid(Box::new(info));
    }
}
