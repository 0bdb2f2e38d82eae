//! Text, its decorations, spans and list markers.

use kurbo::{Affine, Insets, Point, Rect};
use peniko::Fill;
use style::computed_values::list_style_position::T as MarkerPosition;
use style::computed_values::text_decoration_style::T as DecorationStyle;
use style::properties::ComputedValues;
use style::selector_parser::PseudoElement;
use style::values::computed::TextDecorationLine;
use style::values::generics::counters::{Content, ContentItem};
use style::values::specified::box_::DisplayOutside;
use style::values::specified::text::TextOverflowSide;
use tine_dom::css::Extra;

use super::print::heading_level;
use super::{Painter, color, extra_color, text_color};
use crate::boxes::{BoxId, Kind, Part};
use crate::fonts::{Font, Glyph, GlyphRun, PlacedGlyph, Setting};
use crate::inline::{Fragment, Lines, Shown};
use crate::scene::{Brush, Effects, Figure, Filter, Ink, Mark, Scene, Tag, scale_of};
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
            Shown::Text { .. } if lines.is_vertical => {
                let rect = fragment.rect;
                self.transform *= Affine::new([0.0, 1.0, -1.0, 0.0, rect.x1, rect.y0]);
                self.draw_text(
                    host,
                    lines,
                    &Fragment { rect: Rect::new(0.0, 0.0, rect.height(), rect.width()), ..fragment.clone() },
                )
            }
            Shown::Text { .. } => self.draw_text(host, lines, fragment),
            Shown::Box(_) => {}
        }
    }

    /// Draws all the text in a box or a span.
    pub(super) fn draw_text_mask(&mut self, id: BoxId) {
        let (tree, outer) = (&self.layout.tree, self.transform);
        let mut pending = if let Kind::Span(hosts) = &tree[id].kind { hosts.clone() } else { vec![id] };
        self.is_masking = true;
        while let Some(host) = pending.pop() {
            pending.extend(tree[host].children.iter().filter(|_| !tree[id].is_span()));
            for (index, fragment) in tree[host].lines().into_iter().flat_map(|lines| lines.fragments.iter().enumerate())
            {
                let is_inside = !tree[id].is_span() || tree.spans_from(fragment.span).any(|span| span == id);
                if is_inside && matches!(fragment.shown, Shown::Text { .. }) {
                    self.transform = self.space_of(host);
                    self.draw_fragment(host, index);
                }
            }
        }
        (self.is_masking, self.transform) = (false, outer);
    }

    /// Where an ellipsis starts on a fragment's line, if it has one.
    fn ellipsis_start(&self, host: BoxId, lines: &Lines, fragment: &Fragment) -> Option<f64> {
        let (tree, container) = (&self.layout.tree, &self.layout.tree[lines.container]);
        container
            .overflow_clip()
            .filter(|_| container.style.get_text().text_overflow.second == TextOverflowSide::Ellipsis)?;
        let width = tree[host].border_box().width();
        // Fragments come line by line, so only the neighbours can be on this one.
        let (before, after) = lines.fragments.split_at(lines.fragments.element_offset(fragment)?);
        let is_near = |other: &&Fragment| other.rect.y1 > fragment.rect.y0 && other.rect.y0 < fragment.rect.y1;
        let mut line = after.iter().take_while(is_near).chain(before.iter().rev().take_while(is_near));
        line.find(|other| other.rect.x1 > width + 0.5 && (other.rect.y0..other.rect.y1).contains(&fragment.baseline))?;
        Some(width - f64::from(tree.fonts.list(container.style.get_font()).font_for('…')?.width_of("…")))
    }

    fn draw_text(&mut self, host: BoxId, lines: &Lines, fragment: &Fragment) {
        let Shown::Text { text, is_rtl, .. } = &fragment.shown else { return };
        let (owner, mut rect, mut text) = (lines.owner(fragment), fragment.rect, text.clone());
        let baseline = self.snap(Rect { y0: fragment.baseline, y1: fragment.baseline, ..rect }).y0;
        if let Some(limit) = self.ellipsis_start(host, lines, fragment).filter(|&limit| rect.x1 > limit && !is_rtl) {
            let fits = |&end: &usize| {
                lines.text.is_char_boundary(end) && rect.x0 + f64::from(lines.width_of(&(text.start..end))) <= limit
            };
            let Some(end) = (text.start..=text.end).rev().find(fits) else { return };
            (text.end, rect.x1) = (end, rect.x0 + f64::from(lines.width_of(&(text.start..end))));
            self.draw_string(&self.layout.tree[owner].style, "…", |_| Point::new(rect.x1, baseline));
        }
        let place = |(font, glyphs): (&Font, &[Glyph])| {
            let start = glyphs.first()?.cluster;
            let placed = glyphs.chunk_by(|a, b| a.cluster == b.cluster).flat_map(|cluster| {
                let mut pen = lines.width_of(&(text.start..cluster[0].cluster));
                cluster.iter().map(move |glyph| {
                    pen += glyph.advance;
                    let x = if *is_rtl { rect.width() as f32 - pen } else { pen - glyph.advance };
                    PlacedGlyph {
                        id: glyph.id,
                        x: x + glyph.offset[0],
                        y: glyph.offset[1],
                        cluster: glyph.cluster - start,
                    }
                })
            });
            let mut later = lines.glyphs_in(&text).flat_map(|(_, glyphs)| glyphs.first()).map(|glyph| glyph.cluster);
            let end = later.find(|&cluster| cluster > start).unwrap_or(text.end);
            Some(GlyphRun {
                typeface: font.typeface.clone(),
                glyphs: placed.collect(),
                text: lines.text[start..end].into(),
            })
        };
        let block = self.layout.tree[lines.container].node;
        let tag = (self.tags_text && !self.is_masking)
            .then(|| Tag { block: block.to_bits(), heading: heading_level(self.dom, block) });
        let runs = lines.glyphs_in(&text).filter_map(place).collect();
        self.grouped(Effects { tag, ..Effects::default() }, |painter| {
            painter.draw_runs(&painter.layout.tree[owner].style, Point::new(rect.x0, baseline), runs)
        });
        self.draw_text_decorations(owner, rect, baseline);
    }

    /// Draws text with its shadows.
    fn draw_runs(&mut self, style: &ComputedValues, origin: Point, runs: Vec<GlyphRun>) {
        let outer = self.transform;
        let draw = |scene: &mut Scene, runs: Vec<GlyphRun>, origin: Point, brush: Brush| {
            let transform = outer * Affine::translate(origin.to_vec2());
            for figure in runs.into_iter().map(Figure::Text) {
                scene.add(Mark { figure, ink: Ink::Fill(Fill::NonZero), brush: brush.clone(), transform });
            }
        };
        let fill = || extra_color(style, Extra::TextFillColor).unwrap_or_else(|| text_color(style));
        let tint = if self.is_masking { peniko::Color::BLACK } else { fill() };
        for shadow in style.get_inherited_text().text_shadow.0.iter().rev() {
            let [x, y, blur] = [shadow.horizontal, shadow.vertical, shadow.blur.0].map(|length| f64::from(length.px()));
            let effects = Effects { filters: vec![Filter::Blur(blur / 2.0 * scale_of(outer))], ..Effects::default() };
            let brush = Brush::Color(color(style, &shadow.color));
            self.scene.group(effects, |scene| draw(scene, runs.clone(), origin + (x, y), brush));
        }
        draw(self.scene, runs, origin, Brush::Color(tint));
    }

    /// Draws a short text in a box's style, from the point that `origin` gives for its width.
    fn draw_string(&mut self, style: &ComputedValues, text: &str, origin: impl FnOnce(f64) -> Point) {
        let line = self.layout.tree.fonts.list(style.get_font()).set_line(text, Setting::default());
        self.draw_runs(style, origin(line.width.into()), line.runs);
    }

    /// Lines come from the ancestors, up to one that is out of flow or an atomic inline.
    fn draw_text_decorations(&mut self, owner: BoxId, rect: Rect, baseline: f64) {
        let tree = &self.layout.tree;
        for id in std::iter::successors(Some(owner), |&id| tree[id].span.or(tree[id].parent)) {
            let (own, style) = (&tree[id], &tree[id].style);
            let (size, lines) = (f64::from(style.font_size_px()), style.get_text().text_decoration_line);
            let heights = [
                (
                    TextDecorationLine::UNDERLINE,
                    style
                        .get_inherited_text()
                        .text_underline_offset
                        .non_auto()
                        .map_or(size / 14.0, |offset| crate::styles::resolve(&offset, size)),
                ),
                (TextDecorationLine::LINE_THROUGH, -size * 0.33),
                (TextDecorationLine::OVERLINE, -size * 0.9),
            ];
            for (_, drop) in heights.into_iter().filter(|&(line, _)| lines.contains(line)) {
                let top = baseline + drop.round();
                self.draw_decoration(style, Rect::new(rect.x0, top, rect.x1, top + (size / 10.0).floor().max(1.0)));
            }
            let is_atomic = own.part != Part::Anonymous
                && !own.is_span()
                && style.get_box().display.outside() == DisplayOutside::Inline;
            if is_atomic || style.is_out_of_flow() || style.is_float() {
                break;
            }
        }
    }

    fn draw_decoration(&mut self, style: &ComputedValues, line: Rect) {
        let (tint, width, y) = (color(style, &style.get_text().text_decoration_color), line.height(), line.center().y);
        match style.get_text().text_decoration_style {
            kind @ (DecorationStyle::Dashed | DecorationStyle::Dotted) => {
                let pen = super::border::broken_pen(width, kind == DecorationStyle::Dotted);
                self.stroke(&kurbo::Line::new((line.x0, y), (line.x1, y)), &pen, tint)
            }
            DecorationStyle::Wavy => {
                let corner = |index: u32| {
                    Point::new(line.x0 + f64::from(index) * width * 3.0, y + f64::from(index % 2) * width * 2.5)
                };
                self.stroke(
                    &super::polyline((0..=(line.width() / width / 3.0) as u32).map(corner)),
                    &kurbo::Stroke::new(width),
                    tint,
                )
            }
            DecorationStyle::Double => {
                [0.0, width * 2.0].into_iter().for_each(|drop| self.fill(&(line + kurbo::Vec2::new(0.0, drop)), tint))
            }
            _ => self.fill(&line, tint),
        }
    }

    pub(super) fn draw_marker(&mut self, id: BoxId) {
        let own = &self.layout.tree[id];
        if let Some((marker, baseline)) = own.marker.as_ref().zip(own.baselines.first)
            && own.style.get_list().list_style_position == MarkerPosition::Outside
        {
            let style =
                self.dom.resolved_style(own.node, Some(&PseudoElement::Marker)).unwrap_or_else(|| own.style.clone());
            let string = |item: &_| if let ContentItem::String(text) = item { Some(text.to_string()) } else { None };
            let given = if let Content::Items(content) = &style.get_counters().content {
                content.items.iter().map(string).collect::<Option<String>>()
            } else {
                None
            };
            let marker = given.as_deref().unwrap_or(marker);
            let gap = if given.is_some() || marker.starts_with(char::is_alphanumeric) {
                0.0
            } else {
                f64::from(own.style.font_size_px()) * 0.45
            };
            self.draw_string(&style, marker, |width| {
                Point::new(if own.style.is_rtl() { own.border_box().x1 + gap } else { -width - gap }, baseline.into())
            });
        }
    }
}
