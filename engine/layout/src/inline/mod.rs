//! Inline formatting: <https://drafts.csswg.org/css-inline/>
//!
//! Text is collapsed and shaped once, when its box is built, and cut into pieces at every place where a line may break.
//! A layout then only adds up widths.

mod breaking;
mod line;
mod opportunities;
mod text;

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use kurbo::Rect;
use tine_dom::NodeId;

use crate::boxes::BoxId;
use crate::fonts::{Font, Glyph};

/// One thing that a container holds.
pub enum Source<'a> {
    /// `owner` has the text's style.
    Text {
        owner: BoxId,
        node: Option<NodeId>,
        text: Cow<'a, str>,
        /// The bytes of the node's text that come before it.
        skipped: usize,
    },
    Open(BoxId),
    /// A span goes on after a block inside it.
    Resume(BoxId),
    Close(BoxId),
    Box(BoxId),
    Break(BoxId),
    /// Makes a line even if there is nothing on it.
    Strut,
    Field(Field),
}

impl Source<'_> {
    pub fn is_blank(&self) -> bool {
        matches!(self, Source::Text { text, .. } if text.trim_ascii().is_empty())
    }
}

/// The inside of a form control, whose size may not depend on its text.
#[derive(Clone, Copy, Default)]
pub struct Field {
    pub width: Option<f32>,
    pub height: Option<f32>,
    pub is_single_line: bool,
    pub has_arrow: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Item {
    /// An index into the runs.
    Text(usize),
    Open(BoxId),
    Resume(BoxId),
    Close(BoxId),
    Atomic(BoxId),
    Float(BoxId),
    OutOfFlow(BoxId),
    Break(BoxId),
}

#[derive(Clone)]
struct Piece {
    item: Item,
    text: Range<usize>,
    /// Odd for right-to-left.
    level: u8,
    may_break_before: bool,
}

/// The part of the text that one source gave.
pub struct Run {
    pub owner: BoxId,
    pub node: Option<NodeId>,
    pub text: Range<usize>,
    skipped: usize,
}

#[derive(Clone, PartialEq)]
pub enum Shown {
    Text {
        run: usize,
        text: Range<usize>,
        is_rtl: bool,
    },
    /// Whether the span has its left and its right edge on this line.
    Span {
        id: BoxId,
        edges: [bool; 2],
    },
    /// A child box, which has its own place.
    Box(BoxId),
}

/// What one line has of a text, a span or a box.
#[derive(Clone)]
pub struct Fragment {
    pub shown: Shown,
    pub rect: Rect,
    pub baseline: f64,
    /// The innermost span around it.
    pub span: Option<BoxId>,
}

pub struct Lines {
    /// The box whose style the lines follow.
    pub container: BoxId,
    pub text: String,
    pub runs: Vec<Run>,
    /// How far the text has advanced before each of its bytes, and at its end.
    pub advances: Vec<f32>,
    /// In the order of the text.
    pub glyphs: Vec<(Rc<Font>, Vec<Glyph>)>,
    pub field: Option<Field>,
    /// If so, a fragment's baseline is measured from its right edge.
    pub is_vertical: bool,
    /// In paint order, from the last layout.
    pub fragments: Vec<Fragment>,
    /// Where each line ends, from the last layout.
    pub bottoms: Vec<f32>,
    pieces: Vec<Piece>,
    has_strut: bool,
}

impl Lines {
    pub fn width_of(&self, text: &Range<usize>) -> f32 {
        self.advances[text.end] - self.advances[text.start]
    }

    /// Pairs each character's offset in a run's source (in UTF-16 units) with its offset in `text`, and so the ends.
    pub fn align_with_source(&self, run: &Run, source: &str) -> Vec<(u32, usize)> {
        let mut kept = self.text[run.text.clone()].char_indices().peekable();
        let (mut pairs, mut units) = (Vec::new(), 0);
        for (index, character) in source.char_indices() {
            pairs.push((units, kept.peek().map_or(run.text.end, |&(offset, _)| run.text.start + offset)));
            kept.next_if(|(_, kept)| {
                index >= run.skipped && (!character.is_ascii_whitespace() || kept.is_ascii_whitespace())
            });
            units += character.len_utf16() as u32;
        }
        pairs.push((units, run.text.end));
        pairs
    }

    /// The box whose style a fragment has.
    pub fn owner(&self, fragment: &Fragment) -> BoxId {
        match fragment.shown {
            Shown::Text { run, .. } => self.runs[run].owner,
            Shown::Span { id, .. } | Shown::Box(id) => id,
        }
    }
}
