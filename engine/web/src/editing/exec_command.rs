//! <https://w3c.github.io/editing/docs/execCommand/>. A command that is not listed here is reported as unsupported.

use super::blocks::{BLOCK_FORMATS, BlockEdit, LISTS};
use super::command::{self, Command};
use super::editor::{Editor, Intent, View};
use super::inline::{self, FORMATTING_TAGS, InlineEdit, closest};
use super::settings::Settings;
use super::units::Unit;
use crate::css::computed_value;
use crate::dom::Selection;
use crate::dom::tree::has_tag;
use crate::html::focus;
use crate::prelude::*;

const FONT_SIZES: [(&str, f64); 7] = [
    ("x-small", 10.0),
    ("small", 13.0),
    ("medium", 16.0),
    ("large", 18.0),
    ("x-large", 24.0),
    ("xx-large", 32.0),
    ("xxx-large", 48.0),
];

#[derive(Clone, Copy)]
enum Action {
    Run(Command),
    /// With its `inputType`.
    Insert(&'static str),
    InsertMarkup,
    InsertImage,
    InsertRule,
    /// With its `inputType`.
    Lines(BlockEdit, &'static str),
    FormatBlock,
    /// A property, and the attribute of `<font>` that stands for it.
    Style(&'static str, Option<&'static str>),
    Link,
    Unlink,
    RemoveFormat,
    StyleWithCss,
    Separator,
}

fn action_named(name: &str) -> Option<Action> {
    let format = |format| Action::Run(Command::Format(format));
    Some(match name.to_ascii_lowercase().as_str() {
        "inserttext" => Action::Insert("insertText"),
        "insertparagraph" => Action::Insert("insertParagraph"),
        "insertlinebreak" => Action::Insert("insertLineBreak"),
        "inserthtml" => Action::InsertMarkup,
        "insertimage" => Action::InsertImage,
        "inserthorizontalrule" => Action::InsertRule,
        "delete" => Action::Run(Command::Delete { unit: Unit::Character, is_forward: false }),
        "forwarddelete" => Action::Run(Command::Delete { unit: Unit::Character, is_forward: true }),
        "selectall" => Action::Run(Command::SelectAll),
        "copy" => Action::Run(Command::Copy),
        "cut" => Action::Run(Command::Cut),
        "undo" => Action::Run(Command::Travel { is_redo: false }),
        "redo" => Action::Run(Command::Travel { is_redo: true }),
        "bold" => format(inline::BOLD),
        "italic" => format(inline::ITALIC),
        "underline" => format(inline::UNDERLINE),
        "strikethrough" => format(inline::STRIKE),
        "subscript" => format(inline::SUBSCRIPT),
        "superscript" => format(inline::SUPERSCRIPT),
        "forecolor" => Action::Style("color", Some("color")),
        "backcolor" | "hilitecolor" => Action::Style("background-color", None),
        "fontname" => Action::Style("font-family", Some("face")),
        "fontsize" => Action::Style("font-size", Some("size")),
        "createlink" => Action::Link,
        "unlink" => Action::Unlink,
        "removeformat" => Action::RemoveFormat,
        "formatblock" => Action::FormatBlock,
        "insertorderedlist" => Action::Lines(BlockEdit::List("ol"), "insertOrderedList"),
        "insertunorderedlist" => Action::Lines(BlockEdit::List("ul"), "insertUnorderedList"),
        "justifyleft" => Action::Lines(BlockEdit::Align("left"), "formatJustifyLeft"),
        "justifycenter" => Action::Lines(BlockEdit::Align("center"), "formatJustifyCenter"),
        "justifyright" => Action::Lines(BlockEdit::Align("right"), "formatJustifyRight"),
        "justifyfull" => Action::Lines(BlockEdit::Align("justify"), "formatJustifyFull"),
        "indent" => Action::Lines(BlockEdit::Indent, "formatIndent"),
        "outdent" => Action::Lines(BlockEdit::Outdent, "formatOutdent"),
        "stylewithcss" => Action::StyleWithCss,
        "defaultparagraphseparator" => Action::Separator,
        _ => return None,
    })
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;")
}

/// Runs a command that only rich text has, and returns whether its value was of use.
fn edit_rich_text(editor: &Editor, action: Action, value: &str) -> bool {
    let insert = |markup: &str| editor.insert_markup(markup, true, &Intent::default());
    let format = |edit, intent| _ = editor.format(edit).then(|| editor.report(&intent));
    let (view, link) = (editor.view(), Intent::new("insertLink", Some(value)));
    match action {
        Action::InsertMarkup => insert(value),
        Action::InsertImage => insert(&format!("<img src=\"{}\">", escape(value))),
        Action::InsertRule => insert("<hr>"),
        Action::Link | Action::Style(..) if value.is_empty() => return false,
        Action::Link if view.anchor == view.focus => {
            editor.insert_markup(&format!("<a href=\"{0}\">{0}</a>", escape(value)), true, &link)
        }
        Action::Link => format(InlineEdit::Wrap("a", Some(("href", value.into()))), link),
        Action::Unlink => format(InlineEdit::Unwrap(&["a"]), Intent::default()),
        Action::RemoveFormat => format(InlineEdit::Unwrap(FORMATTING_TAGS), Intent::new("formatRemove", None)),
        Action::Style(property, attribute) => {
            let size = value.parse::<usize>().ok().filter(|_| property == "font-size");
            let edit = match attribute.filter(|_| !Settings::of(editor.element().document().id).styles_with_css.get()) {
                Some(attribute) => InlineEdit::Wrap("font", Some((attribute, value.into()))),
                None => InlineEdit::style(property, size.map_or(value, |size| FONT_SIZES[size.clamp(1, 7) - 1].0)),
            };
            format(edit, Intent::default());
        }
        Action::FormatBlock => {
            let tag = BLOCK_FORMATS.iter().find(|tag| tag.eq_ignore_ascii_case(value.trim_matches(['<', '>'])));
            return tag.is_some_and(|tag| edit_rich_text(editor, Action::Lines(BlockEdit::Format(tag), ""), ""));
        }
        Action::Lines(edit, input_type) => {
            editor.format_lines(edit);
            editor.report(&Intent::new(input_type, None));
        }
        _ => return false,
    }
    true
}

/// Where an editing host's selection starts.
struct Place {
    editor: Editor,
    view: View,
    host: NodeId,
    element: Gc<Element>,
}

impl Place {
    fn closest(&self, tags: &[&str]) -> Option<String> {
        let dom = dom();
        closest(&dom, self.host, self.element.id, |id| has_tag(&dom, id, tags))
            .and_then(|id| Some(dom[id].html_tag()?.to_string()))
    }

    fn alignment(&self) -> String {
        match computed_value(&self.element, "text-align").trim_start_matches("-webkit-") {
            "start" => "left".into(),
            "end" => "right".into(),
            side => side.into(),
        }
    }

    fn has(&self, format: inline::Format) -> bool {
        let (property, value) = format.style;
        let computed = computed_value(&self.element, property);
        let is_on = format.covers(&dom(), self.host, self.element.id)
            || computed == value
            || property == "font-weight" && computed.parse().is_ok_and(|weight: f64| weight >= 600.0);
        is_on != self.editor.is_toggled(&self.view, format)
    }

    fn style(&self, property: &str) -> String {
        let own = computed_value(&self.element, property);
        match property {
            "font-size" => {
                let size: f64 = own.trim_end_matches("px").parse().unwrap_or_default();
                (1 + FONT_SIZES.windows(2).filter(|pair| size >= f64::midpoint(pair[0].1, pair[1].1)).count())
                    .to_string()
            }
            "background-color" => {
                let outer: Vec<Gc<Element>> = dom()
                    .inclusive_ancestors(self.element.id)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .filter_map(native)
                    .collect();
                outer
                    .iter()
                    .map(|element| computed_value(element, property))
                    .find(|color| color != "rgba(0, 0, 0, 0)")
                    .unwrap_or(own)
            }
            _ => own,
        }
    }
}

impl Document {
    fn editor(&self) -> Option<Editor> {
        let selected = || Editor::at(Selection::of(&self.document()).anchor_point()?.node);
        focus::focused(self).and_then(|focused| Editor::at(focused.id)).or_else(selected)
    }

    fn place(&self) -> Option<Place> {
        let editor = self.editor()?;
        let (view, host) = (editor.view(), editor.element().id);
        let [start, _] = view.points(&view.selected())?;
        let element =
            Some(dom()).and_then(|dom| dom.inclusive_ancestors(start.node).find(|&id| dom[id].is_element()))?;
        Some(Place { editor, view, host, element: native(element)? })
    }
}

#[interface]
impl Document {
    fn exec_command(&self, name: &str, _shows_interface: Option<bool>, value: Option<String>) -> bool {
        let (value, editor) = (value.unwrap_or_default(), self.editor());
        let target = editor.as_ref().map(Editor::element).or_else(|| native(dom().body(self.id)?));
        let Some(action) = action_named(name).filter(|_| self.query_command_enabled(name)) else { return false };
        match (action, editor) {
            (Action::StyleWithCss, _) => {
                Settings::of(self.id).styles_with_css.set(!value.eq_ignore_ascii_case("false"))
            }
            (Action::Separator, _) => Settings::of(self.id).makes_paragraphs.set(value.eq_ignore_ascii_case("p")),
            (Action::Run(command), editor) => {
                return target.is_some_and(|target| command::run(&target, editor, command, false));
            }
            (Action::Insert(kind), Some(editor)) if kind != "insertText" => {
                editor.replace(View::selected, "\n", &Intent::new(kind, None));
            }
            (Action::Insert(_), Some(editor)) | (Action::InsertMarkup, Some(editor @ Editor::Field(_))) => {
                editor.replace(View::selected, &value, &Intent::new("insertText", Some(&value)));
            }
            (action, editor) => return editor.is_some_and(|editor| edit_rich_text(&editor, action, &value)),
        }
        true
    }

    fn query_command_supported(&self, name: &str) -> bool {
        action_named(name).is_some()
    }

    fn query_command_enabled(&self, name: &str) -> bool {
        let editor = || self.editor().filter(Editor::is_mutable);
        match action_named(name) {
            None => false,
            Some(Action::Run(Command::SelectAll) | Action::StyleWithCss | Action::Separator) => true,
            Some(Action::Run(Command::Copy | Command::Cut)) => {
                self.default_window().is_some_and(|window| window.user_activation().is_active())
            }
            Some(Action::Run(Command::Travel { is_redo })) => editor().is_some_and(|editor| editor.can_travel(is_redo)),
            Some(Action::Run(Command::Delete { .. }) | Action::Insert(_) | Action::InsertMarkup) => editor().is_some(),
            Some(Action::Unlink) => {
                self.place().is_some_and(|place| place.editor.is_rich() && place.view.anchor != place.view.focus)
            }
            Some(_) => editor().is_some_and(|editor| editor.is_rich()),
        }
    }

    fn query_command_state(&self, name: &str) -> bool {
        match (action_named(name), self.place()) {
            (Some(Action::StyleWithCss), _) => Settings::of(self.id).styles_with_css.get(),
            (Some(Action::Run(Command::Format(format))), Some(place)) => place.has(format),
            (Some(Action::Lines(BlockEdit::List(tag), _)), Some(place)) => {
                place.closest(LISTS).is_some_and(|own| own == tag)
            }
            (Some(Action::Lines(BlockEdit::Align(side), _)), Some(place)) => place.alignment() == side,
            _ => false,
        }
    }

    fn query_command_value(&self, name: &str) -> String {
        match (action_named(name), self.place()) {
            (Some(Action::Separator), _) => Settings::of(self.id).separator().into(),
            (Some(Action::Run(Command::Format(_)) | Action::Lines(BlockEdit::List(_), _)), _) => {
                self.query_command_state(name).to_string()
            }
            (Some(Action::Lines(BlockEdit::Align(_), _)), Some(place)) => place.alignment(),
            (Some(Action::FormatBlock), Some(place)) => place.closest(BLOCK_FORMATS).unwrap_or_default(),
            (Some(Action::Style(property, _)), Some(place)) => place.style(property),
            _ => String::new(),
        }
    }

    /// Whether a format is on for some of the selection and off for the rest.
    fn query_command_indeterm(&self, name: &str) -> bool {
        let (Some(Action::Run(Command::Format(format))), Some(place)) = (action_named(name), self.place()) else {
            return false;
        };
        let Some(points) = place.view.points(&place.view.selected()) else { return false };
        let dom = dom();
        let texts =
            dom.nodes_between(points).chain(points.map(|point| point.node)).filter(|&id| dom[id].as_text().is_some());
        let states: Vec<bool> = texts.map(|text| format.covers(&dom, place.host, text)).collect();
        states.contains(&true) && states.contains(&false)
    }
}
