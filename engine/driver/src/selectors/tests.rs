use super::Selector;
use crate::UrlPattern;
use crate::aria::Template;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    ">>", " ", "\"", "'", "\\", "[", "]", "(", ")", "/", "=", "*", ",", ":", ">", "~", "{", "}", "\n", "- ", "é", "語", "a",
    "i", "1", "text=", "role=", "nth=", "name", ":has(", ":text(", ":nth-match(", "internal:has=", "internal:attr=",
    "internal:role=", "internal:text=", "internal:control=enter-frame",
];

#[test]
fn any_text_is_read_or_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut read = 0;
    for _ in 0..20_000 {
        let text: String = (0..random.usize(1..9)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        read += usize::from(Selector::parse(&text).is_ok_and(|selector| !selector.to_string().is_empty()));
        let _ = (Template::parse(&text), UrlPattern::glob(&text));
    }
    assert!((1_000..19_000).contains(&read), "{read} of the texts were selectors");
}

#[test]
fn quotes_keep_any_text_whole() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2_000 {
        let text: String = (0..random.usize(1..9)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
        let selector = Selector::parse(&format!("p >> internal:attr=[alt=\"{escaped}\"s] >> nth=0")).expect(&text);
        let [_, super::Part::Attribute { pattern, .. }, _] = &selector.parts[..] else { panic!("{text}") };
        assert!(pattern.matches(&text), "{text}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    assert!(Selector::parse(&":not(".repeat(100_000)).is_err());
    assert!(Selector::parse(&"a ".repeat(100_000)).is_err());
}
