//! What applies to a stacking context as a whole: opacity, clip paths, masks, filters and blending.

use peniko::{BlendMode, Fill};
use rustc_hash::FxHashSet;
use style::computed_values::mix_blend_mode::T as MixBlendMode;
use style_traits::ToCss;

use super::{Painter, color};
use crate::Layout;
use crate::boxes::BoxId;
use crate::geometry::{Rounded, Step};
use crate::scene::{Clip, Effects, Filter, mix_named, scale_of};
use crate::styles::StyleExt;

pub(super) fn blend(mode: &impl ToCss) -> BlendMode {
    match &*mode.to_css_string() {
        "plus-lighter" => peniko::Compose::PlusLighter.into(),
        name => mix_named(name).map(Into::into).unwrap_or_default(),
    }
}

impl Layout {
    /// The stacking contexts whose children blend, and must do so with nothing outside them.
    pub(super) fn contexts_with_blending(&self, steps: &[Step]) -> FxHashSet<BoxId> {
        let (mut open, mut found) = (Vec::new(), FxHashSet::default());
        for &step in steps {
            match step {
                Step::Enter(id) => {
                    let blends = self.tree[id].style.get_effects().mix_blend_mode != MixBlendMode::Normal;
                    found.extend(open.last().copied().filter(|&parent| blends && Some(parent) != self.tree.root));
                    open.push(id);
                }
                Step::Leave(_) => drop(open.pop()),
                _ => {}
            }
        }
        found
    }
}

impl Painter<'_> {
    fn has_mask(&self, id: BoxId) -> bool {
        self.layout.tree[id].style.has_mask() && !self.layout.tree[id].is_span()
    }

    /// Returns whether there are any, which [`end_effects`](Self::end_effects) must then end.
    pub(super) fn begin_effects(&mut self, id: BoxId, isolates: bool) -> bool {
        let (layout, own, space) = (self.layout, &self.layout.tree[id], self.space_of(id));
        let (style, given) = (&own.style, own.style.get_effects());
        let convert = |filter| Filter::from_css(filter, scale_of(space), |tint| color(style, tint));
        let mut effects = Effects {
            clips: Vec::from_iter(layout.effect_clip(id).map(|clip| Clip::new(&clip, space, Fill::NonZero))),
            opacity: given.opacity,
            filters: given.filter.0.iter().map(convert).collect(),
            isolates: isolates || self.has_mask(id),
            ..Effects::default()
        };
        effects.clips.extend(self.has_mask(id).then(|| Clip::new(&own.border_box(), space, Fill::NonZero)));
        if given.mix_blend_mode != MixBlendMode::Normal {
            effects.blend = blend(&given.mix_blend_mode);
        }
        let backdrop: Vec<Filter> = given.backdrop_filter.0.iter().map(convert).collect();
        if effects.is_none() && backdrop.is_empty() {
            return false;
        }
        // Positioned descendants may escape the clips around a box, but not once it is filtered.
        self.clip_to(None);
        if !effects.filters.is_empty() || !backdrop.is_empty() {
            effects.clips.extend(layout.clips_from(layout.placement(id).clip).map(|clip| self.overflow_clip(clip)));
        }
        self.scene.push(effects);
        if !backdrop.is_empty() && style.is_visible() && !own.is_span() {
            let shape = Rounded::of(style, own.border_box()).path();
            self.scene.group(Effects { backdrop, ..Effects::clip(Clip::new(&shape, space, Fill::NonZero)) }, |_| {});
        }
        true
    }

    pub(super) fn end_effects(&mut self, id: BoxId) {
        self.clip_to(None);
        if self.has_mask(id) {
            self.apply_mask(id);
        }
        self.scene.pop();
    }
}
