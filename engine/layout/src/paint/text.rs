//! Text, its decorations, spans and list markers.

use anyrender::PaintScene;
use kurbo::{Affine, Insets, Point, Rect, Vec2};
use peniko::{Color, Fill};
use style::computed_values::list_style_position::T as MarkerPosition;
use style::values::computed::TextDecorationLine;
use style::values::specified::box_::DisplayOutside;
use style::values::specified::text::TextOverflowSide;

use super::{Painter, color, text_color};
use crate::boxes::{BoxId, Part};
use crate::fonts::Font;
use crate::inline::{Fragment, Lines, Shown};
use crate::styles::StyleExt;

impl Painter<'_> {
    pub(super) fn draw_fragment(&mut self, host: BoxId, index: usize) {
        let tree = &self.layout.tree;
        let Some(lines) = tree[host].lines() else { return };
        let fragment = &lines.fragments[index];
        match fragment.shown {
            Shown::Span { id, edges: [left, right] } => {
                let border = crate::geometry::insets(tree[id].style.borders());
                let border = Insets {
                    x0: if left { border.x0 } else { 0.0 },
                    x1: if right { border.x1 } else { 0.0 },
                    ..border
                };
                self.draw_decorations(id, self.snap(fragment.rect), border);
            }
            Shown::Text { .. } => self.draw_text(host, lines, fragment),
            Shown::Box(_) => {}
        }
    }

    /// Where an ellipsis starts on a fragment's line, if it has one.
    fn ellipsis_start(&self, host: BoxId, lines: &Lines, fragment: &Fragment) -> Option<f64> {
        let (tree, container) = (&self.layout.tree, &self.layout.tree[lines.container]);
        container
            .overflow_clip()
            .filter(|_| container.style.get_text().text_overflow.second == TextOverflowSide::Ellipsis)?;
        let width = tree[host].border_box().width();
        lines
            .fragments
            .iter()
            .find(|other| other.rect.x1 > width + 0.5 && (other.rect.y0..other.rect.y1).contains(&fragment.baseline))?;
        Some(width - f64::from(tree.fonts.list(container.style.get_font()).font_for('…')?.width_of("…")))
    }

    fn draw_text(&mut self, host: BoxId, lines: &Lines, fragment: &Fragment) {
        let Shown::Text { text, is_rtl, .. } = &fragment.shown else { return };
        let (owner, mut rect, mut text) = (lines.owner(fragment), fragment.rect, text.clone());
        let style = &self.layout.tree[owner].style;
        let baseline = self.snap(Rect { y0: fragment.baseline, y1: fragment.baseline, ..rect }).y0;
        if let Some(limit) = self.ellipsis_start(host, lines, fragment).filter(|&limit| rect.x1 > limit && !is_rtl) {
            let fits = |&end: &usize| {
                lines.text.is_char_boundary(end) && rect.x0 + f64::from(lines.width_of(&(text.start..end))) <= limit
            };
            let Some(end) = (text.start..=text.end).rev().find(fits) else { return };
            (text.end, rect.x1) = (end, rect.x0 + f64::from(lines.width_of(&(text.start..end))));
            self.draw_string(owner, "…", |_| Point::new(rect.x1, baseline));
        }
        let shadows = style.get_inherited_text().text_shadow.0.iter().rev().filter(|shadow| shadow.blur.0.px() <= 1.0);
        let shadows = shadows.map(|shadow| {
            (Vec2::new(shadow.horizontal.px().into(), shadow.vertical.px().into()), color(style, &shadow.color))
        });
        for (offset, tint) in shadows.chain([(Vec2::ZERO, text_color(style))]) {
            for (font, glyphs) in lines.glyphs_in(&text) {
                let placed = glyphs.chunk_by(|a, b| a.cluster == b.cluster).flat_map(|cluster| {
                    let mut pen = lines.width_of(&(text.start..cluster[0].cluster));
                    cluster.iter().map(move |glyph| {
                        pen += glyph.advance;
                        let x = if *is_rtl { rect.width() as f32 - pen } else { pen - glyph.advance };
                        anyrender::Glyph { id: glyph.id, x: x + glyph.offset[0], y: glyph.offset[1] }
                    })
                });
                self.draw_glyphs(font, Point::new(rect.x0, baseline) + offset, placed.collect(), tint);
            }
        }
        self.draw_text_decorations(owner, rect, baseline);
    }

    fn draw_glyphs(&mut self, font: &Font, origin: Point, glyphs: Vec<anyrender::Glyph>, tint: Color) {
        let slant = font.synthesis.skew().map(|degrees| Affine::skew(-f64::from(degrees).to_radians().tan(), 0.0));
        let bold = Vec2::splat(if font.synthesis.embolden() { f64::from(font.size) / 48.0 } else { 0.0 });
        let (transform, axes) = (self.transform * Affine::translate(origin.to_vec2()), font.coordinates());
        self.scene.draw_glyphs(
            &font.data,
            font.size,
            true,
            &axes,
            bold,
            Fill::NonZero,
            tint,
            1.0,
            transform,
            slant,
            glyphs.into_iter(),
        );
    }

    /// Draws a short text in a box's style, from the point that `origin` gives for its width.
    fn draw_string(&mut self, owner: BoxId, text: &str, origin: impl FnOnce(f64) -> Point) {
        let style = &self.layout.tree[owner].style;
        let Some(font) =
            text.chars().next().and_then(|first| self.layout.tree.fonts.list(style.get_font()).font_for(first))
        else {
            return;
        };
        let mut pen = 0.0;
        let glyphs = font.shape(text, 0..text.len(), false, &[]).into_iter().map(|glyph| {
            pen += glyph.advance;
            anyrender::Glyph { id: glyph.id, x: pen - glyph.advance, y: 0.0 }
        });
        let glyphs = glyphs.collect();
        self.draw_glyphs(&font, origin(pen.into()), glyphs, text_color(style));
    }

    /// Lines come from the ancestors, up to one that is out of flow or an atomic inline.
    fn draw_text_decorations(&mut self, owner: BoxId, rect: Rect, baseline: f64) {
        let tree = &self.layout.tree;
        for id in std::iter::successors(Some(owner), |&id| tree[id].span.or(tree[id].parent)) {
            let (own, style) = (&tree[id], &tree[id].style);
            let (size, lines) = (f64::from(style.font_size_px()), style.get_text().text_decoration_line);
            let heights = [
                (TextDecorationLine::UNDERLINE, size / 14.0),
                (TextDecorationLine::LINE_THROUGH, -size * 0.33),
                (TextDecorationLine::OVERLINE, -size * 0.9),
            ];
            for (_, drop) in heights.into_iter().filter(|&(line, _)| lines.contains(line)) {
                let top = baseline + drop.round();
                self.fill(
                    &Rect::new(rect.x0, top, rect.x1, top + (size / 10.0).floor().max(1.0)),
                    color(style, &style.get_text().text_decoration_color),
                );
            }
            let is_atomic = own.part != Part::Anonymous
                && !own.is_span()
                && style.get_box().display.outside() == DisplayOutside::Inline;
            if is_atomic || style.is_out_of_flow() || style.is_float() {
                break;
            }
        }
    }

    pub(super) fn draw_marker(&mut self, id: BoxId) {
        let own = &self.layout.tree[id];
        if let Some((marker, baseline)) = own.marker.as_ref().zip(own.baselines.first)
            && own.style.get_list().list_style_position == MarkerPosition::Outside
        {
            let gap = if marker.starts_with(char::is_alphanumeric) {
                0.0
            } else {
                f64::from(own.style.font_size_px()) * 0.45
            };
            self.draw_string(id, marker, |width| {
                Point::new(if own.style.is_rtl() { own.border_box().x1 + gap } else { -width - gap }, baseline.into())
            });
        }
    }
}
