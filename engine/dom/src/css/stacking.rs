//! What makes a stacking context although no value that Stylo compares says so.

use style::properties::{ComputedValues, LonghandId, PropertyDeclarationId};
use style::values::computed::ViewTransitionName;

const STACKING_PROPERTIES: [LonghandId; 8] = [
    LonghandId::BackdropFilter,
    LonghandId::ClipPath,
    LonghandId::Filter,
    LonghandId::Opacity,
    LonghandId::Rotate,
    LonghandId::Scale,
    LonghandId::Transform,
    LonghandId::Translate,
];

/// A fade that has ended at `opacity: 1` and fills forwards still counts:
/// <https://drafts.csswg.org/web-animations-1/#side-effects-section>
pub fn is_kept_stacking(style: &ComputedValues) -> bool {
    let rules = style.rules.iter().flat_map(|rules| rules.self_and_ancestors());
    let strong = rules.take_while(|rule| rule.cascade_level().is_animation() || rule.importance().important());
    let mut animated = strong.filter(|rule| rule.cascade_level().is_animation()).filter_map(|rule| rule.style_source());
    style.get_ui().view_transition_name.value != ViewTransitionName::none().value
        || animated.any(|source| {
            // SAFETY: an animation's declarations are replaced, and never changed.
            let declarations = unsafe { source.get().read_unchecked() };
            STACKING_PROPERTIES
                .into_iter()
                .any(|property| declarations.contains(PropertyDeclarationId::Longhand(property)))
        })
}
