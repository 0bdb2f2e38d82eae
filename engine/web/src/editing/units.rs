//! The steps by which a caret moves through text. Offsets are in bytes.

use icu_segmenter::GraphemeClusterSegmenter;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Unit {
    Character,
    Word,
    /// To the same column of the next line. [`step`] does not know where lines wrap, and takes these as paragraphs.
    Line,
    LineBoundary,
    Paragraph,
    ParagraphBoundary,
    All,
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |index| index + 1)
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |index| at + index)
}

#[derive(PartialEq)]
enum Class {
    Letter,
    Space,
    Other,
}

fn class_of(c: char) -> Class {
    match c {
        _ if c.is_alphanumeric() || c == '_' || c == '\'' => Class::Letter,
        _ if c.is_whitespace() => Class::Space,
        _ => Class::Other,
    }
}

/// The length of the run of like characters that `characters` starts with.
fn run_length(characters: impl Iterator<Item = char>, class: &Class) -> usize {
    characters.take_while(|&c| class_of(c) == *class).map(char::len_utf8).sum()
}

/// The length of any space and the word after it.
fn word_length(characters: impl Iterator<Item = char> + Clone) -> usize {
    let rest = characters.clone().skip_while(|c| c.is_whitespace());
    run_length(characters, &Class::Space) + rest.clone().next().map_or(0, |first| run_length(rest, &class_of(first)))
}

pub fn step(text: &str, at: usize, unit: Unit, is_forward: bool) -> usize {
    let (start, end) = (line_start(text, at), line_end(text, at));
    let same_column = |start: usize| {
        let column = text[line_start(text, at)..at].chars().count();
        start + text[start..line_end(text, start)].chars().take(column).map(char::len_utf8).sum::<usize>()
    };
    let graphemes = || GraphemeClusterSegmenter::new().segment_str(&text[start..end]).map(|offset| start + offset);
    match (unit, is_forward) {
        (Unit::Character, true) => graphemes().find(|&offset| offset > at).unwrap_or((at + 1).min(text.len())),
        (Unit::Character, false) => {
            graphemes().take_while(|&offset| offset < at).last().unwrap_or(at.saturating_sub(1))
        }
        (Unit::Word, true) => at + word_length(text[at..].chars()),
        (Unit::Word, false) => at - word_length(text[..at].chars().rev()),
        (Unit::Line | Unit::Paragraph, true) if end < text.len() => same_column(end + 1),
        (Unit::Line | Unit::Paragraph, false) if start > 0 => same_column(line_start(text, start - 1)),
        (Unit::LineBoundary | Unit::ParagraphBoundary, true) => end,
        (Unit::LineBoundary | Unit::ParagraphBoundary, false) => start,
        (Unit::Line | Unit::Paragraph | Unit::All, true) => text.len(),
        (Unit::Line | Unit::Paragraph | Unit::All, false) => 0,
    }
}

/// What so many clicks select: nothing, a word or a line.
pub fn around(text: &str, at: usize, clicks: i32) -> (usize, usize) {
    let (start, end) = (line_start(text, at), line_end(text, at));
    let (before, after) = (text[start..at].chars().rev(), text[at..end].chars());
    match (clicks, after.clone().next().or(before.clone().next()).map(class_of)) {
        (2, Some(class)) => (at - run_length(before, &class), at + run_length(after, &class)),
        (3.., _) => (start, end),
        _ => (at, at),
    }
}
