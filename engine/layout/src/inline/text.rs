//! Collapses, transforms and shapes text: <https://drafts.csswg.org/css-text/#white-space-processing>

use harfrust::{Feature, Tag};
use style::computed_values::_webkit_text_security::T as TextSecurity;
use style::computed_values::white_space_collapse::T as Collapse;
use style::properties::ComputedValues;
use style::values::computed::{FontVariantNumeric, TextTransform};
use style::values::generics::length::LengthOrNumber;
use unicode_bidi::{Level, ParagraphBidiInfo};

use super::{Item, Lines, Piece, Run, Source};
use crate::boxes::{BoxId, BoxTree};
use crate::fonts::is_invisible;
use crate::styles::{StyleExt, resolve};

/// Stands for an atomic box in the text.
pub(super) const OBJECT: char = '\u{fffc}';

impl Lines {
    pub fn keeps_spaces(style: &ComputedValues) -> bool {
        matches!(style.get_inherited_text().white_space_collapse, Collapse::Preserve | Collapse::BreakSpaces)
    }

    pub fn new(tree: &BoxTree, container: BoxId, sources: &[Source]) -> Lines {
        let mut lines = Lines {
            container,
            text: String::new(),
            runs: Vec::new(),
            advances: Vec::new(),
            glyphs: Vec::new(),
            field: None,
            is_vertical: false,
            fragments: Vec::new(),
            bottoms: Vec::new(),
            pieces: Vec::new(),
            has_strut: false,
        };
        let mut drops_space = true;
        for source in sources {
            match *source {
                Source::Text { owner, node, ref text, skipped } => {
                    let start = lines.text.len();
                    lines.push_text(&tree[owner].style, owner, text, &mut drops_space);
                    lines.runs.push(Run { owner, node, text: start..lines.text.len(), skipped });
                }
                Source::Open(id) => lines.push(Item::Open(id), None),
                Source::Resume(id) => lines.push(Item::Resume(id), None),
                Source::Close(id) => lines.push(Item::Close(id), None),
                Source::Box(id) if tree[id].style.is_out_of_flow() => lines.push(Item::OutOfFlow(id), None),
                Source::Box(id) if tree[id].style.is_float() => lines.push(Item::Float(id), None),
                Source::Box(id) => {
                    lines.push(Item::Atomic(id), Some(OBJECT));
                    drops_space = false;
                }
                Source::Break(owner) => {
                    lines.push(Item::Break(owner), Some('\n'));
                    drops_space = true;
                }
                Source::Strut => lines.has_strut = true,
                Source::Field(field) => (lines.field, lines.has_strut) = (Some(field), true),
            }
        }
        let levels = lines.bidi_levels(tree[container].style.is_rtl());
        lines.shape(tree, &levels);
        lines.cut(tree, &levels);
        lines
    }

    pub(super) fn is_single_line(&self) -> bool {
        self.field.is_some_and(|field| field.is_single_line)
    }

    fn push(&mut self, item: Item, character: Option<char>) {
        let start = self.text.len();
        self.text.extend(character);
        match self.pieces.last_mut() {
            Some(last) if last.item == item && matches!(item, Item::Text(_)) => last.text.end = self.text.len(),
            _ => self.pieces.push(Piece { item, text: start..self.text.len(), level: 0, may_break_before: false }),
        }
    }

    fn push_text(&mut self, style: &ComputedValues, owner: BoxId, text: &str, drops_space: &mut bool) {
        let (own, item) = (style.get_inherited_text(), Item::Text(self.runs.len()));
        let keeps_spaces = Lines::keeps_spaces(style) || self.is_single_line();
        let keeps_breaks = own.white_space_collapse != Collapse::Collapse && !self.is_single_line();
        for character in text.chars() {
            let starts_word =
                || self.text.chars().next_back().is_none_or(|last| !last.is_alphanumeric() && last != '\'');
            match character {
                '\n' if keeps_breaks => self.push(Item::Break(owner), Some('\n')),
                ' ' | '\t' if keeps_spaces => self.push(item, Some(character)),
                ' ' | '\t' | '\n' | '\r' if *drops_space => continue,
                ' ' | '\t' | '\n' | '\r' => self.push(item, Some(' ')),
                _ if own._webkit_text_security != TextSecurity::None => self.push(item, Some('•')),
                _ if own.text_transform.contains(TextTransform::CAPITALIZE) && !starts_word() => {
                    self.push(item, Some(character))
                }
                _ if own.text_transform.contains(TextTransform::CAPITALIZE)
                    || own.text_transform.contains(TextTransform::UPPERCASE) =>
                {
                    character.to_uppercase().for_each(|upper| self.push(item, Some(upper)))
                }
                _ if own.text_transform.contains(TextTransform::LOWERCASE) => {
                    character.to_lowercase().for_each(|lower| self.push(item, Some(lower)))
                }
                _ => self.push(item, Some(character)),
            }
            *drops_space = character == '\n' || (character.is_ascii_whitespace() && !keeps_spaces);
        }
    }

    /// One for each byte, or none if all text runs from left to right.
    fn bidi_levels(&self, is_rtl: bool) -> Vec<u8> {
        if !is_rtl && self.text.is_ascii() {
            return Vec::new();
        }
        let info = ParagraphBidiInfo::new(&self.text, Some(if is_rtl { Level::rtl() } else { Level::ltr() }));
        if is_rtl || info.has_rtl() { info.levels.iter().map(Level::number).collect() } else { Vec::new() }
    }

    fn shape(&mut self, tree: &BoxTree, levels: &[u8]) {
        let mut widths = vec![0.0; self.text.len()];
        let is_rtl = |offset: usize| levels.get(offset).is_some_and(|level| level % 2 == 1);
        for piece in &self.pieces {
            let Item::Text(run) = piece.item else { continue };
            let style = &tree[self.runs[run].owner].style;
            let (list, own, size) =
                (tree.fonts.list(style.get_font()), style.get_inherited_text(), style.font_size_px().into());
            let [letter_spacing, word_spacing] =
                [&own.letter_spacing.0, &own.word_spacing].map(|gap| resolve(gap, size) as f32);
            let features = features(style, letter_spacing != 0.0);
            for (font, part) in list.segments(&self.text, piece.text.clone(), is_rtl) {
                let mut glyphs = font.shape(&self.text, part.clone(), is_rtl(part.start), &features);
                glyphs.retain(|glyph| !self.text.as_bytes()[glyph.cluster].is_ascii_control());
                glyphs.iter().for_each(|glyph| widths[glyph.cluster] += glyph.advance);
                for (offset, character) in self.text[part.clone()].char_indices() {
                    let offset = part.start + offset;
                    widths[offset] += match character {
                        '\t' => {
                            let stop = match own.tab_size {
                                LengthOrNumber::Number(spaces) => spaces.0 * font.width_of(" "),
                                LengthOrNumber::Length(length) => length.0.px(),
                            };
                            let line = self.text[..offset].rfind('\n').unwrap_or(0);
                            if stop > 0.0 {
                                stop - (widths[line..offset].iter().sum::<f32>() + 0.01) % stop
                            } else {
                                0.0
                            }
                        }
                        ' ' | '\u{a0}' => letter_spacing + word_spacing,
                        _ if is_invisible(character) => 0.0,
                        _ => letter_spacing,
                    };
                }
                self.glyphs.extend((!glyphs.is_empty()).then_some((font, glyphs)));
            }
        }
        let ends = widths.into_iter().scan(0.0, |sum, width: f32| {
            *sum += f64::from(width);
            Some(*sum as f32)
        });
        self.advances = std::iter::once(0.0).chain(ends).collect();
    }
}

fn features(style: &ComputedValues, is_spaced: bool) -> Vec<Feature> {
    let font = style.get_font();
    let implied = [
        (is_spaced, b"liga", 0),
        (is_spaced, b"clig", 0),
        (font.font_kerning == style::computed_values::font_kerning::T::None, b"kern", 0),
        (font.font_variant_numeric.contains(FontVariantNumeric::TABULAR_NUMS), b"tnum", 1),
    ];
    let implied = implied.into_iter().filter(|feature| feature.0).map(|(_, tag, value)| (*tag, value));
    let given = font.font_feature_settings.0.iter().map(|setting| (setting.tag.0.to_be_bytes(), setting.value as u32));
    implied.chain(given).map(|(tag, value)| Feature::new(Tag::new(&tag), value, ..)).collect()
}
