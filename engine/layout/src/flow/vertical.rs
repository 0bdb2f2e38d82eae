//! <https://drafts.csswg.org/css-writing-modes/>. A vertical box is laid out as if its lines ran across, and its
//! children are then turned into place. Tables and controls stay horizontal, and all glyphs lie on their side.

use kurbo::Rect;
use style::logical_geometry::WritingMode;
use stylo_taffy::WritingModeExt;
use taffy::{AvailableSpace, LayoutInput, LayoutOutput, Line, Point};

use crate::boxes::{BoxId, BoxTree, Kind, Part, VIEWPORT};

impl BoxTree {
    /// The mode that a box lays its content out in. An anonymous one has that of the layout in progress.
    pub(super) fn mode_of(&self, id: BoxId) -> WritingMode {
        let own = &self[id];
        let mode = match own.part {
            Part::Anonymous => self.mode,
            _ if id == VIEWPORT => self.principal_mode().filter(WritingMode::is_vertical).unwrap_or(self.mode),
            _ => own.style.writing_mode,
        };
        let is_upright = || own.is_snug || matches!(own.kind, Kind::Replaced(_) | Kind::Table);
        if mode.is_vertical() && is_upright() { WritingMode::horizontal_tb() } else { mode }
    }

    /// <https://drafts.csswg.org/css-writing-modes/#principal-flow>
    fn principal_mode(&self) -> Option<WritingMode> {
        Some(self[self.body.or(self.root)?].style.writing_mode)
    }

    /// Answers a container whose lines run the other way: <https://drafts.csswg.org/css-writing-modes/#orthogonal-flows>
    pub(super) fn compute_across(&mut self, id: BoxId, input: LayoutInput) -> LayoutOutput {
        let mut input = LayoutInput { vertical_margins_are_collapsible: Line::FALSE, ..input.transpose() };
        if !input.available_space.width.is_definite() {
            let viewport = self.mode.logical_size(self[VIEWPORT].layout.size);
            input.available_space.width = AvailableSpace::Definite(input.parent_size.width.unwrap_or(viewport.width));
        }
        let mut output = self.compute_in_own_mode(id, input, None);
        for candidate in output.oof_candidates.as_mut_slice() {
            candidate.static_position = candidate.static_position.transpose();
        }
        LayoutOutput { oof_candidates: output.oof_candidates, ..LayoutOutput::from_outer_size(output.size.transpose()) }
    }

    /// Gives what a vertical box has just placed its physical place. `depth` is the box's size across its lines.
    pub(super) fn turn_content(&mut self, id: BoxId, depth: f32) {
        let (mode, own) = (self.mode, &self[id]);
        let left = |start: f32, size: f32| if mode.is_vertical_lr() { start } else { depth - start - size };
        let in_flow =
            own.children.iter().filter(|&&child| !crate::styles::StyleExt::is_out_of_flow(&*self[child].style));
        for child in in_flow.chain(&own.hoisted).copied().collect::<Vec<_>>() {
            let layout = &mut self[child].layout;
            layout.location = Point { x: left(layout.location.y, layout.size.height), y: layout.location.x };
            layout.size = layout.size.transpose();
            for edges in [&mut layout.border, &mut layout.padding, &mut layout.margin] {
                *edges = mode.physical_rect(*edges);
            }
        }
        if let Kind::Lines(lines) = &mut self[id].kind {
            lines.is_vertical = true;
            for fragment in &mut lines.fragments {
                let (rect, x) = (fragment.rect, left(fragment.rect.y0 as f32, fragment.rect.height() as f32));
                fragment.rect = Rect::from_origin_size((x.into(), rect.x0), (rect.height(), rect.width()));
                fragment.baseline -= rect.y0;
            }
        }
    }
}
