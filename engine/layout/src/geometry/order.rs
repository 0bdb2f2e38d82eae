//! Paint order: <https://drafts.csswg.org/css2/#elaborate-stacking-contexts>

use std::rc::Rc;

use style::computed_values::position::T as Position;
use style::values::generics::position::ZIndex;

use crate::Layout;
use crate::boxes::{BoxId, Kind, Part, VIEWPORT};
use crate::inline::{Fragment, Shown};
use crate::styles::StyleExt;

#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// A box's background, borders and replaced content.
    Box(BoxId),
    /// A fragment of some `Lines`.
    Fragment(BoxId, u32),
    /// Up to the matching `Leave`, the box's opacity, `clip` and `clip-path` apply.
    Enter(BoxId),
    Leave(BoxId),
}

#[derive(Default)]
struct Phases {
    blocks: Vec<Step>,
    floats: Vec<Step>,
    inlines: Vec<Step>,
}

/// The positioned descendants of a stacking context, with their `z-index`.
type Layers = Vec<(i32, Vec<Step>)>;

#[derive(PartialEq)]
enum Stacking {
    Context(i32),
    Positioned,
    InFlow,
}

impl Layout {
    /// From back to front.
    pub(crate) fn paint_order(&self) -> Rc<[Step]> {
        if let Some(known) = &self.derived.borrow().order {
            return known.clone();
        }
        let tops = self.tree[VIEWPORT].children.iter();
        let steps: Rc<[Step]> =
            tops.flat_map(|&top| self.context(top, |phases, layers| self.gather(top, phases, layers))).collect();
        self.derived.borrow_mut().order = Some(steps.clone());
        steps
    }

    /// The box in whose space a step lies, the one whose style it has, and its area.
    pub(crate) fn subject(&self, step: Step) -> Option<(BoxId, BoxId, kurbo::Rect)> {
        match step {
            Step::Box(id) => Some((id, id, self.tree[id].border_box())),
            Step::Fragment(host, index) => {
                let lines = self.tree[host].lines()?;
                let fragment = &lines.fragments[index as usize];
                Some((host, lines.owner(fragment), fragment.rect))
            }
            _ => None,
        }
    }

    fn is_item(&self, id: BoxId) -> bool {
        self.tree[id].parent.is_some_and(|parent| matches!(self.tree[parent].kind, Kind::Flex | Kind::Grid))
            && !self.tree[id].is_span()
    }

    fn stacking(&self, id: BoxId) -> Stacking {
        let style = &self.tree[id].style;
        let is_positioned = style.position() != Position::Static;
        match style.get_position().z_index {
            _ if self.tree[id].part == Part::Anonymous => Stacking::InFlow,
            ZIndex::Integer(z) if is_positioned || self.is_item(id) => Stacking::Context(z),
            _ if style.forces_stacking_context() || self.effect_clip(id).is_some() => Stacking::Context(0),
            _ if is_positioned => Stacking::Positioned,
            _ => Stacking::InFlow,
        }
    }

    fn context(&self, id: BoxId, fill: impl FnOnce(&mut Phases, &mut Layers)) -> Vec<Step> {
        let (mut phases, mut layers) = (Phases::default(), Layers::new());
        fill(&mut phases, &mut layers);
        layers.sort_by_key(|layer| layer.0);
        let (behind, ahead) = layers.split_at(layers.partition_point(|layer| layer.0 < 0));
        let (own, blocks) = phases.blocks.split_at(phases.blocks.len().min(1));
        let mut steps = vec![Step::Enter(id)];
        steps.extend(own.iter().chain(behind.iter().flat_map(|layer| &layer.1)));
        steps.extend(blocks.iter().chain(&phases.floats).chain(&phases.inlines));
        steps.extend(ahead.iter().flat_map(|layer| &layer.1));
        steps.push(Step::Leave(id));
        steps
    }

    /// Orders what paints as one, except for its positioned descendants.
    fn as_unit(layers: &mut Layers, fill: impl FnOnce(&mut Phases, &mut Layers)) -> Vec<Step> {
        let mut phases = Phases::default();
        fill(&mut phases, layers);
        phases.blocks.extend(phases.floats.into_iter().chain(phases.inlines));
        phases.blocks
    }

    /// Files a box or a span under its layer, or else gives it to `in_flow`.
    fn file(
        &self,
        id: BoxId,
        layers: &mut Layers,
        fill: &dyn Fn(&mut Phases, &mut Layers),
        in_flow: impl FnOnce(&mut Layers),
    ) {
        match self.stacking(id) {
            Stacking::Context(z) => layers.push((z, self.context(id, fill))),
            Stacking::Positioned => {
                let index = layers.len();
                layers.push((0, Vec::new()));
                layers[index].1 = Layout::as_unit(layers, fill);
            }
            Stacking::InFlow => in_flow(layers),
        }
    }

    /// <https://drafts.csswg.org/css-transforms-2/#backface-visibility-property>
    fn hides_its_back(&self, id: BoxId) -> bool {
        use style::computed_values::{backface_visibility, transform_style};
        let is_deep = |&id: &BoxId| self.tree[id].style.get_box().transform_style == transform_style::T::Preserve3d;
        let is_turned = |&id: &BoxId| {
            let own = &self.tree[id];
            Layout::transform_matrix(&own.style, own.border_box().size()).is_some_and(|matrix| matrix[10] < 0.0)
        };
        self.tree[id].style.get_box().backface_visibility == backface_visibility::T::Hidden
            && std::iter::once(id).chain(self.containers(id).take_while(is_deep)).filter(is_turned).count() % 2 == 1
    }

    fn add(&self, id: BoxId, is_inline: bool, phases: &mut Phases, layers: &mut Layers) {
        if self.hides_its_back(id) {
            return;
        }
        let fill = |phases: &mut Phases, layers: &mut Layers| self.gather(id, phases, layers);
        self.file(id, layers, &fill, |layers| match self.tree[id].style.is_float() {
            _ if self.is_item(id) => phases.inlines.extend(Layout::as_unit(layers, fill)),
            true => phases.floats.extend(Layout::as_unit(layers, fill)),
            false if is_inline => phases.inlines.extend(Layout::as_unit(layers, fill)),
            false => fill(phases, layers),
        });
    }

    fn gather(&self, id: BoxId, phases: &mut Phases, layers: &mut Layers) {
        let own = &self.tree[id];
        if let Some(lines) = own.lines() {
            return self.gather_fragments(id, &lines.fragments, 0, phases, layers);
        }
        phases.blocks.extend((own.part != Part::Anonymous).then_some(Step::Box(id)));
        own.children.iter().for_each(|&child| self.add(child, false, phases, layers));
    }

    /// `first` is the index of the first of these fragments.
    fn gather_fragments(
        &self,
        host: BoxId,
        fragments: &[Fragment],
        first: usize,
        phases: &mut Phases,
        layers: &mut Layers,
    ) {
        let mut index = 0;
        while let Some(fragment) = fragments.get(index) {
            let step = Step::Fragment(host, (first + index) as u32);
            index += 1;
            match fragment.shown {
                Shown::Box(id) => self.add(id, true, phases, layers),
                Shown::Span { id, .. } if self.stacking(id) != Stacking::InFlow => {
                    let is_inside = |inner: &&Fragment| self.tree.spans_from(inner.span).any(|span| span == id);
                    let inside = &fragments[index..index + fragments[index..].iter().take_while(is_inside).count()];
                    let fill = |phases: &mut Phases, layers: &mut Layers| {
                        phases.blocks.push(step);
                        self.gather_fragments(host, inside, first + index, phases, layers);
                    };
                    self.file(id, layers, &fill, |_| {});
                    index += inside.len();
                }
                _ => phases.inlines.push(step),
            }
        }
    }
}
