//! Where a line may break: <https://drafts.csswg.org/css-text/#line-breaking>

use icu_segmenter::LineSegmenter;
use style::computed_values::text_wrap_mode::T as WrapMode;
use style::properties::ComputedValues;
use style::values::computed::WordBreak;

use super::text::OBJECT;
use super::{Item, Lines, Piece};
use crate::boxes::BoxTree;

pub(super) fn wraps(style: &ComputedValues) -> bool {
    style.get_inherited_text().text_wrap_mode == WrapMode::Wrap
}

/// Between ASCII characters Chromium breaks in fewer places than Unicode does: not after a slash, for one.
fn breaks_in_ascii(earlier: Option<char>, before: char, after: char) -> bool {
    match before {
        '-' if after.is_ascii_digit() => earlier.is_some_and(|earlier| earlier.is_ascii_alphanumeric()),
        '-' | '?' => !"!\"'),./:;?]}".contains(after),
        _ => "(<[{".contains(after) && "!\"#%&)*+,.:;=>\\]|}~".contains(before),
    }
}

impl Lines {
    /// Cuts the pieces where a line may break and where the direction changes.
    pub(super) fn cut(&mut self, tree: &BoxTree, levels: &[u8]) {
        let text = &self.text;
        let unicode: Vec<usize> = match text.chars().all(|character| character.is_ascii() || character == OBJECT) {
            true => Vec::new(),
            false => LineSegmenter::new_auto(Default::default()).segment_str(text).collect(),
        };
        // `style` is that of the character before the offset.
        let may_break = |offset: usize, style: &ComputedValues| {
            let mut preceding = text[..offset].chars().rev();
            let (Some(before), Some(after)) = (preceding.next(), text[offset..].chars().next()) else { return false };
            if !wraps(style) || self.is_single_line() || after.is_ascii_whitespace() {
                return false;
            }
            match style.get_inherited_text().word_break {
                _ if before.is_ascii_whitespace() || before == OBJECT || after == OBJECT => true,
                WordBreak::BreakAll if before.is_alphanumeric() && after.is_alphanumeric() => true,
                WordBreak::KeepAll if before.is_alphanumeric() && after.is_alphanumeric() => false,
                _ if before.is_ascii() && after.is_ascii() => breaks_in_ascii(preceding.next(), before, after),
                _ => unicode.binary_search(&offset).is_ok(),
            }
        };
        let level = |offset: usize| levels.get(offset).or(levels.last()).copied().unwrap_or(0);
        let mut pieces = Vec::with_capacity(self.pieces.len());
        // The style of the last character, until a piece has taken the opportunity after it.
        let mut pending: Option<&ComputedValues> = None;
        for mut piece in self.pieces.iter().cloned() {
            let is_closing = matches!(piece.item, Item::Close(_));
            piece.level = level(piece.text.start.saturating_sub(is_closing.into()));
            if matches!(piece.item, Item::Text(_) | Item::Open(_) | Item::Atomic(_)) {
                piece.may_break_before = pending.take().is_some_and(|style| may_break(piece.text.start, style));
            }
            match piece.item {
                Item::Atomic(id) => pending = Some(&tree[tree[id].span.unwrap_or(self.container)].style),
                Item::Text(run) => {
                    let (style, whole) = (&*tree[self.runs[run].owner].style, piece.text.clone());
                    for offset in text[whole.clone()].char_indices().skip(1).map(|(offset, _)| whole.start + offset) {
                        let may_break_before = may_break(offset, style);
                        if may_break_before || level(offset) != piece.level {
                            pieces.push(Piece { text: piece.text.start..offset, ..piece });
                            piece = Piece {
                                item: piece.item,
                                text: offset..whole.end,
                                level: level(offset),
                                may_break_before,
                            };
                        }
                    }
                    pending = Some(style);
                }
                _ => {}
            }
            pieces.push(piece);
        }
        self.pieces = pieces;
    }
}
