//! Borders and outlines: <https://drafts.csswg.org/css-backgrounds/#borders>

use kurbo::{Cap, Insets, Point, Rect, Stroke};
use peniko::Color;
use style::properties::ComputedValues;
use style::values::computed::{Appearance, BorderStyle, OutlineStyle};

use super::{Painter, color, polygon, ring};
use crate::boxes::LayoutBox;
use crate::geometry::{Rounded, Step};
use crate::styles::StyleExt;

pub(super) const CONTROL_GRAY: Color = Color::from_rgb8(0x76, 0x76, 0x76);

pub(super) fn has_outline(style: &ComputedValues) -> bool {
    !style.get_outline().outline_style.none_or_hidden()
}

pub(super) fn broken_pen(width: f64, is_dotted: bool) -> Stroke {
    let (cap, dashes) = match (is_dotted, width >= 3.0) {
        (true, true) => (Cap::Round, [0.01, width * 2.0]),
        (true, false) => (Cap::Butt, [width, width]),
        (false, true) => (Cap::Butt, [width * 2.0, width]),
        (false, false) => (Cap::Butt, [width * 3.0, width * 2.0]),
    };
    Stroke::new(width).with_caps(cap).with_dashes(0.0, dashes)
}

impl Painter<'_> {
    pub(super) fn draw_border(&mut self, own: &LayoutBox, mut rect: Rect, mut widths: Insets) {
        let (style, border) = (&*own.style, own.style.get_border());
        if widths == Insets::ZERO {
            return;
        }
        let is_raised = matches!(border.border_top_style, BorderStyle::Inset | BorderStyle::Outset);
        if own.is_snug && is_raised && style.get_box().appearance != Appearance::None {
            return self.stroke(&rect.inset(-0.5).to_rounded_rect(2.0), &Stroke::new(1.0), CONTROL_GRAY);
        }
        if own.adjusted.is_some() && !matches!(own.kind, crate::boxes::Kind::Grid) {
            // A fieldset's top border runs through its legend, and collapsed borders straddle the edges of their cells.
            widths = crate::geometry::insets(style.borders());
            let legend = own
                .children
                .first()
                .map(|&first| &self.layout.tree[first])
                .filter(|first| first.is_snug && first.adjusted.is_some());
            if let Some(legend) = legend.filter(|_| own.layout.border.top == 0.0) {
                let gap = legend.border_box() + legend.location();
                rect = self.snap(Rect { y0: (gap.center().y - widths.y0 / 2.0).max(0.0), ..rect });
                let around = rect.union(gap).inflate(1.0, 1.0);
                return self.clipped(&ring(&around, &gap), |painter| painter.draw_sides(style, rect, widths));
            }
            rect = self.snap(rect + (rect - (rect - widths + crate::geometry::insets(own.layout.border))));
        }
        self.draw_sides(style, rect, widths);
    }

    fn draw_sides(&mut self, style: &ComputedValues, rect: Rect, widths: Insets) {
        let border = style.get_border();
        let sides = [
            (widths.y0, border.border_top_style, color(style, &border.border_top_color)),
            (widths.x1, border.border_right_style, color(style, &border.border_right_color)),
            (widths.y1, border.border_bottom_style, color(style, &border.border_bottom_color)),
            (widths.x0, border.border_left_style, color(style, &border.border_left_color)),
        ];
        let edge = |share: f64| {
            let inset = Insets::new(widths.x0 * share, widths.y0 * share, widths.x1 * share, widths.y1 * share);
            Rounded::of(style, rect).inset(inset).path()
        };
        let draw = |painter: &mut Self, side: usize| match sides[side] {
            (width, kind @ (BorderStyle::Dashed | BorderStyle::Dotted), tint) => {
                painter.stroke(&edge(0.5), &broken_pen(width, kind == BorderStyle::Dotted), tint)
            }
            (_, BorderStyle::Double, tint) => {
                painter.fill(&ring(&edge(0.0), &edge(1.0 / 3.0)), tint);
                painter.fill(&ring(&edge(2.0 / 3.0), &edge(1.0)), tint);
            }
            (_, kind, tint) => {
                let is_shaded = match kind {
                    BorderStyle::Inset | BorderStyle::Groove => matches!(side, 0 | 3),
                    BorderStyle::Outset | BorderStyle::Ridge => matches!(side, 1 | 2),
                    _ => false,
                };
                painter.fill(
                    &ring(&edge(0.0), &edge(1.0)),
                    if is_shaded { tint.map(|r, g, b, a| [r * 0.65, g * 0.65, b * 0.65, a]) } else { tint },
                );
            }
        };
        let drawn: Vec<usize> = (0..4).filter(|&side| sides[side].0 > 0.0).collect();
        if drawn.iter().all(|&side| sides[side].1 == BorderStyle::Solid && sides[side].2 == sides[drawn[0]].2) {
            return drawn.first().into_iter().for_each(|&side| draw(self, side));
        }
        // Each side has a wedge, whose slanted edges pass through the corners of the padding box.
        let depth = (rect.width() / widths.x_value()).min(rect.height() / widths.y_value()).max(1.0);
        let inner = rect - Insets::new(widths.x0 * depth, widths.y0 * depth, widths.x1 * depth, widths.y1 * depth);
        let corner = |rect: Rect, index: usize| {
            Point::from([(rect.x0, rect.y0), (rect.x1, rect.y0), (rect.x1, rect.y1), (rect.x0, rect.y1)][index % 4])
        };
        for side in drawn {
            let wedge =
                polygon([corner(rect, side), corner(rect, side + 1), corner(inner, side + 1), corner(inner, side)]);
            self.clipped(&wedge, |painter| draw(painter, side));
        }
    }

    pub(super) fn draw_outline(&mut self, step: Step) {
        let tree = &self.layout.tree;
        let Some((owner, rect)) = self.prepare(step) else { return };
        // Text has the style of its box, but not its outline.
        if let Step::Fragment(host, index) = step
            && tree[host]
                .lines()
                .is_some_and(|lines| matches!(lines.fragments[index as usize].shown, crate::inline::Shown::Text { .. }))
        {
            return;
        }
        let (style, outline) = (&tree[owner].style, tree[owner].style.get_outline());
        let (offset, width) = match (f64::from(outline.outline_offset.to_f32_px()), outline.outline_style) {
            (offset, OutlineStyle::Auto) => (offset - 1.0, 2.0),
            (offset, _) => (offset, outline.outline_width.0.to_f32_px().into()),
        };
        let edge = |distance: f64| Rounded::of(style, rect).inset(Insets::uniform(-distance)).path();
        let tint = color(style, &outline.outline_color);
        match outline.outline_style {
            OutlineStyle::BorderStyle(kind @ (BorderStyle::Dashed | BorderStyle::Dotted)) => {
                self.stroke(&edge(offset + width / 2.0), &broken_pen(width, kind == BorderStyle::Dotted), tint)
            }
            _ => self.fill(&ring(&edge(offset + width), &edge(offset)), tint),
        }
    }
}
