//! Where the characters of a `<text>` are: <https://svgwg.org/svg2-draft/text.html#TextLayoutAlgorithm>
//!
//! All text runs from left to right, on straight lines.

use std::ops::Range;

use kurbo::{Point, Rect, Vec2};
use tine_dom::css::Extra;
use tine_dom::{NodeId, local_name};

use super::{MAX_DEPTH, Survey, tag};
use crate::inline::Lines;
use crate::styles::{StyleExt, resolve};

/// One UTF-16 unit of text.
#[derive(Clone, Copy)]
pub struct Character {
    /// The innermost element around it.
    pub owner: NodeId,
    pub cell: Rect,
    /// Where it starts on the baseline.
    pub origin: Point,
}

/// The text after white space has been collapsed.
#[derive(Default)]
struct Gathered {
    text: String,
    runs: Vec<(NodeId, Range<usize>)>,
    /// Each element with the characters in it, inner ones first.
    elements: Vec<(NodeId, Range<usize>)>,
    count: usize,
}

impl Survey<'_> {
    fn gather(&self, element: NodeId, depth: usize, all: &mut Gathered) {
        let Some(style) = self.dom.style(element).filter(|style| !style.get_box().display.is_none()) else { return };
        let first = all.count;
        for child in self.dom.children(element) {
            if matches!(tag(&self.dom[child]), Some("a" | "textPath" | "tspan")) && depth < MAX_DEPTH {
                self.gather(child, depth + 1, all);
            }
            let (start, source) = (all.text.len(), self.dom[child].as_text().unwrap_or(""));
            for character in source.chars().map(|own| if own.is_ascii_whitespace() { ' ' } else { own }) {
                if character != ' ' || Lines::keeps_spaces(&style) || !(all.text.is_empty() || all.text.ends_with(' '))
                {
                    all.text.push(character);
                    all.count += 1;
                }
            }
            all.runs.extend((all.text.len() > start).then_some((element, start..all.text.len())));
        }
        all.elements.push((element, first..all.count));
    }

    /// For each character, its `x`, `y`, `dx` and `dy`.
    fn positions(&self, all: &Gathered) -> Vec<[Option<f64>; 4]> {
        let mut positions = vec![[None; 4]; all.count];
        for (element, characters) in &all.elements {
            let (lengths, names) =
                (self.lengths(*element), [local_name!("x"), local_name!("y"), local_name!("dx"), local_name!("dy")]);
            for (kind, name) in names.into_iter().enumerate() {
                for (position, value) in positions[characters.clone()].iter_mut().zip(lengths.list(name)) {
                    position[kind].get_or_insert(value);
                }
            }
        }
        positions
    }

    fn set_text(&self, text: NodeId) -> Vec<Character> {
        let mut all = Gathered::default();
        self.gather(text, 0, &mut all);
        let keeps_end =
            all.runs.last().and_then(|run| self.dom.style(run.0)).is_some_and(|style| Lines::keeps_spaces(&style));
        let end = if keeps_end { all.text.len() } else { all.text.trim_end_matches(' ').len() };
        let (mut positions, mut pen) = (self.positions(&all).into_iter(), Point::ZERO);
        // Each chunk has the index of its first character, and the share of its width that lies before its anchor.
        let (mut characters, mut chunks) = (Vec::<Character>::new(), Vec::new());
        for (owner, run) in &all.runs {
            let (Some(style), run) = (self.dom.style(*owner), run.start.min(end)..run.end.min(end)) else { continue };
            let (fonts, mut widths) = (self.fonts.list(style.get_font()), vec![0.0; run.len()]);
            for (font, part) in fonts.segments(&all.text, run.clone(), |_| false) {
                let glyphs = font.shape(&all.text, part, false, &[]);
                glyphs.iter().for_each(|glyph| widths[glyph.cluster - run.start] += f64::from(glyph.advance));
            }
            let spacing = resolve(&style.get_inherited_text().letter_spacing.0, style.font_size_px().into());
            let (font, drop) = (fonts.metrics(), baseline_drop(&style, fonts.metrics()));
            for (offset, character) in all.text[run].char_indices() {
                let [x, y, dx, dy] = positions.next().unwrap_or_default();
                pen = Point::new(x.unwrap_or(pen.x), y.unwrap_or(pen.y)) + (dx.unwrap_or(0.0), dy.unwrap_or(0.0));
                if x.is_some() || y.is_some() || characters.is_empty() {
                    let anchor = ["middle", "end"].iter().position(|name| *name == Extra::TextAnchor.of(&style));
                    chunks.push((characters.len(), anchor.map_or(0.0, |index| (index + 1) as f64 / 2.0)));
                }
                let (origin, width) = (pen + (0.0, drop), (widths[offset] + spacing) / character.len_utf16() as f64);
                let cell = Rect::new(0.0, (-font.ascent).into(), width, font.descent.into()) + origin.to_vec2();
                for unit in (0..character.len_utf16()).map(|unit| Vec2::new(width * unit as f64, 0.0)) {
                    characters.push(Character { owner: *owner, cell: cell + unit, origin: origin + unit });
                    pen.x += width;
                }
            }
        }
        let mut rest = &mut characters[..];
        for (start, share) in chunks.into_iter().rev() {
            let (earlier, chunk) = rest.split_at_mut(start);
            let shift = Vec2::new((chunk[0].cell.x0 - chunk[chunk.len() - 1].cell.x1) * share, 0.0);
            chunk.iter_mut().for_each(|own| (own.cell, own.origin) = (own.cell + shift, own.origin + shift));
            rest = earlier;
        }
        characters
    }

    pub(super) fn characters(&self, node: NodeId) -> Vec<Character> {
        let text = self.dom.flat_ancestors(node).find(|&ancestor| tag(&self.dom[ancestor]) == Some("text"));
        let mut characters = text.map(|text| self.set_text(text)).unwrap_or_default();
        characters.retain(|character| Some(node) == text || self.dom.contains(node, character.owner));
        characters
    }
}

/// How far below its given position a text has its alphabetic baseline.
fn baseline_drop(style: &style::properties::ComputedValues, font: crate::fonts::Metrics) -> f64 {
    let own = style_traits::ToCss::to_css_string(&style.get_box().alignment_baseline);
    f64::from(match &*if own == "baseline" { Extra::DominantBaseline.of(style) } else { own.into() } {
        "middle" => font.x_height / 2.0,
        "central" => (font.ascent - font.descent) / 2.0,
        "hanging" => font.ascent * 0.8,
        "mathematical" => font.ascent / 2.0,
        "text-before-edge" | "text-top" => font.ascent,
        "text-after-edge" | "text-bottom" | "ideographic" => -font.descent,
        _ => 0.0,
    })
}
