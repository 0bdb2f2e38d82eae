//! Elements that do not simply show their children: <https://html.spec.whatwg.org/#replaced-elements> and
//! <https://html.spec.whatwg.org/#widgets>. Sizes are Chromium's.

use style::selector_parser::PseudoElement;
use style::values::computed::{Appearance, Length, LengthPercentage};
use style::values::generics::NonNegative;
use style::values::generics::length::GenericMargin;
use stylo_taffy::StyleFlags;
use tine_dom::css::Extra;
use tine_dom::{Content, Dom, ElementState, LocalName, Node, NodeFlags, NodeId, local_name, ns};

use super::build::Collector;
use super::{BoxId, BoxTree, Kind, NaturalSize, Part, Replaced, Shows};
use crate::inline::{Field, Source};
use crate::picture::Picture;
use crate::styles::{INITIAL, Style, StyleExt};

/// The room for a `<select>`'s arrow.
const ARROW_WIDTH: f32 = 16.0;
/// Chromium leaves room for a scrollbar in a `<textarea>` even where scrollbars are hidden.
const SCROLLBAR_WIDTH: f32 = 15.0;

/// A control that is drawn rather than built from boxes.
#[derive(Clone, Copy)]
pub enum Widget {
    Checkbox(ElementState),
    Radio(ElementState),
    /// How far along it is, from 0 to 1.
    Slider(f32),
    Bar(f32),
    Swatch([u8; 3]),
}

pub(super) fn is_replaced(dom: &Dom, element: NodeId) -> bool {
    let name = &dom.element(element).name;
    match name.ns {
        ns!(svg) => name.local != local_name!("foreignObject"),
        ns!(html) => matches!(
            &*name.local,
            "audio"
                | "canvas"
                | "embed"
                | "frame"
                | "iframe"
                | "img"
                | "input"
                | "meter"
                | "progress"
                | "select"
                | "textarea"
                | "video"
        ),
        _ => false,
    }
}

/// Whether an element is one box even with `display: inline`.
pub(super) fn is_atomic(dom: &Dom, element: NodeId) -> bool {
    is_replaced(dom, element)
        || matches!(dom[element].html_tag(), Some(&local_name!("button") | &local_name!("fieldset")))
}

fn number(node: &Node, name: LocalName) -> Option<f32> {
    node.attribute(&name)?.trim().parse().ok().filter(|number: &f32| number.is_finite())
}

fn count(node: &Node, name: LocalName) -> Option<f32> {
    number(node, name).filter(|&count| count >= 1.0).map(f32::floor)
}

fn value(node: &Node) -> Option<&str> {
    match node.as_element()?.content() {
        Some(Content::Text(text)) => Some(text),
        _ => node.attribute(&local_name!("value")),
    }
}

fn fraction(node: &Node, default_max: f32) -> Option<f32> {
    let (min, max) =
        (number(node, local_name!("min")).unwrap_or(0.0), number(node, local_name!("max")).unwrap_or(default_max));
    Some((value(node)?.parse::<f32>().ok()? - min) / (max - min))
        .filter(|share| share.is_finite())
        .map(|share| share.clamp(0.0, 1.0))
}

impl NaturalSize {
    fn fixed(width: f32, height: f32) -> NaturalSize {
        NaturalSize { width: Some(width), height: Some(height), ratio: None }
    }

    pub fn with_ratio(width: f32, height: f32) -> NaturalSize {
        NaturalSize {
            ratio: Some(width / height).filter(|ratio| ratio.is_normal()),
            ..NaturalSize::fixed(width, height)
        }
    }
}

impl Collector<'_, '_> {
    /// Fills the container if it is a replaced element or a control. Returns false if its children should.
    pub fn add_special(&mut self) -> bool {
        let (id, dom) = (self.container, self.dom);
        let node = &dom[self.tree[id].node];
        let Some(element) = node.as_element().filter(|_| self.tree[id].part == Part::Element) else { return false };
        if element.name.ns == ns!(svg) {
            return is_replaced(dom, node.id) && self.add_svg(node);
        }
        let picture = match element.content() {
            Some(Content::Picture(picture)) => picture.clone().downcast::<Picture>().ok(),
            _ => None,
        };
        match (node.html_tag().map_or("", |tag| tag), picture) {
            ("canvas", picture) => {
                let size = |name, default| number(node, name).filter(|&size| size >= 0.0).map_or(default, f32::floor);
                let natural =
                    NaturalSize::with_ratio(size(local_name!("width"), 300.0), size(local_name!("height"), 150.0));
                self.replace(natural, picture.map_or(Shows::Nothing, Shows::Picture))
            }
            (_, Some(picture)) => self.replace(picture.natural, Shows::Picture(picture)),
            ("img", _) => self.add_missing_image(node),
            ("audio" | "embed" | "frame" | "iframe" | "video", _) => match element.content() {
                Some(&Content::Document(document)) => self.replace(NaturalSize::default(), Shows::Document(document)),
                _ => self.replace(NaturalSize::default(), Shows::Nothing),
            },
            ("meter" | "progress", _) => {
                self.replace_widget(160.0, 16.0, Widget::Bar(fraction(node, 1.0).unwrap_or(0.0)))
            }
            ("input", _) => self.add_input(node),
            ("select", _) => self.add_select(node),
            ("textarea", _) => {
                let font = self.tree.fonts.list(self.tree[id].style.get_font()).metrics();
                let width = (font.average_width.max(font.average_width.round())
                    * count(node, local_name!("cols")).unwrap_or(20.0))
                .ceil();
                let height =
                    self.tree[id].style.used_line_height(font) * count(node, local_name!("rows")).unwrap_or(2.0);
                let field = Field { width: Some(width + SCROLLBAR_WIDTH), height: Some(height), ..Field::default() };
                self.add_field(value(node).map_or_else(|| dom.child_text(node.id), Into::into), field)
            }
            ("button", _) => {
                (self.tree[id].flags, self.tree[id].is_snug) = (StyleFlags::IS_BUTTON, true);
                false
            }
            ("td" | "th" | "col" | "colgroup", _) => {
                let columns = count(node, local_name!("colspan")).or(count(node, local_name!("span"))).unwrap_or(1.0);
                let rows = number(node, local_name!("rowspan")).filter(|&rows| rows >= 0.0).unwrap_or(1.0);
                self.tree[id].extent = [columns.min(1000.0) as u16, if rows < 1.0 { u16::MAX } else { rows as u16 }];
                false
            }
            _ => false,
        }
    }

    fn add_svg(&mut self, node: &Node) -> bool {
        for (object, place) in self.tree.foreign_objects(self.dom, node.id) {
            // A change to a group around it moves it.
            self.dom
                .ancestors(object)
                .take_while(|&group| group != node.id)
                .for_each(|group| self.dom[group].set(NodeFlags::RENDERED, true));
            self.add_child(self.container, object);
            self.tree
                .box_of(object)
                .into_iter()
                .zip([place])
                .for_each(|(id, place)| self.tree[id].foreign = Some(Box::new(place)));
        }
        self.replace(crate::svg::natural_size(node), Shows::Svg)
    }

    /// Makes any change below the container rebuild it.
    fn watch_descendants(&self) {
        self.dom
            .descendants(self.tree[self.container].node)
            .for_each(|node| self.dom[node].set(NodeFlags::RENDERED, true));
    }

    fn replace(&mut self, natural: NaturalSize, shows: Shows) -> bool {
        let own = &mut self.tree[self.container];
        (own.kind, own.flags) = (Kind::Replaced(Box::new(Replaced { natural, shows })), StyleFlags::IS_REPLACED);
        true
    }

    fn replace_widget(&mut self, width: f32, height: f32, widget: Widget) -> bool {
        if matches!(widget, Widget::Checkbox(_) | Widget::Radio(_)) {
            let mut style = (*self.tree[self.container].style).clone();
            *style.mutate_padding() = INITIAL.get_padding().clone();
            *style.mutate_border() = INITIAL.get_border().clone();
            self.tree[self.container].adjusted = Some(Style::new(style));
        }
        self.replace(NaturalSize::fixed(width, height), Shows::Widget(widget))
    }

    /// An image that is broken has `Content::Text`, and shows its alternative text beside an icon.
    fn add_missing_image(&mut self, node: &Node) -> bool {
        const ICON: f32 = 16.0;
        let is_broken = value(node).is_some();
        let font = self.tree.fonts.list(self.tree[self.container].style.get_font());
        let natural = match (node.attribute(&local_name!("alt")), &font.primary) {
            (Some(alt), Some(font))
                if !alt.is_empty() && (is_broken || node.attribute(&local_name!("src")).is_none()) =>
            {
                let height = self.tree[self.container].style.used_line_height(font.metrics);
                NaturalSize::fixed(font.width_of(alt) + if is_broken { ICON } else { 0.0 }, height)
            }
            (None, _) if is_broken => NaturalSize::fixed(ICON, ICON),
            _ => NaturalSize::fixed(0.0, 0.0),
        };
        self.replace(natural, Shows::Nothing)
    }

    fn add_input(&mut self, node: &Node) -> bool {
        let style = self.tree[self.container].style.clone();
        let kind = node.attribute(&local_name!("type")).unwrap_or("").to_ascii_lowercase();
        let (state, text) = (self.dom.element(node.id).state, value(node).unwrap_or(""));
        let font = self.tree.fonts.list(style.get_font());
        let (metrics, single) = (font.metrics(), Field { is_single_line: true, ..Field::default() });
        let picker = |pattern: &str| {
            let width =
                font.primary.as_ref().map_or(0.0, |font| font.width_of(pattern).ceil()) + style.font_size_px() * 2.95;
            let height = Some(
                style.used_line_height(metrics) + style.font_size_px() * if kind == "time" { 0.375 } else { 0.175 },
            );
            (if text.is_empty() { pattern } else { text }.to_owned(), Field { width: Some(width), height, ..single })
        };
        let label = |default: &str| (node.attribute(&local_name!("value")).unwrap_or(default).to_owned(), single);
        let (text, field) = match &*kind {
            "checkbox" | "radio" if style.get_box().appearance == Appearance::None => {
                self.tree[self.container].is_snug = true;
                return false;
            }
            "checkbox" => return self.replace_widget(13.0, 13.0, Widget::Checkbox(state)),
            "radio" => return self.replace_widget(13.0, 13.0, Widget::Radio(state)),
            "range" => return self.replace_widget(129.0, 16.0, Widget::Slider(fraction(node, 100.0).unwrap_or(0.5))),
            "color" => {
                let [_, rgb @ ..] = u32::from_str_radix(text.trim_start_matches('#'), 16).unwrap_or(0).to_be_bytes();
                return self.replace_widget(44.0, 23.0, Widget::Swatch(rgb));
            }
            "image" if [local_name!("src"), local_name!("alt")].iter().all(|name| node.attribute(name).is_none()) => {
                label("Submit")
            }
            "image" => return self.add_missing_image(node),
            "button" => label(""),
            "submit" => label("Submit"),
            "reset" => label("Reset"),
            "file" => {
                let name = text.rsplit('\\').next().filter(|name| !name.is_empty()).unwrap_or("No file chosen");
                let height = Some(style.used_line_height(metrics) + 6.0);
                (
                    format!("Choose File  {name}"),
                    Field { width: Some((style.font_size_px() * 18.975).round()), height, ..single },
                )
            }
            "date" => picker("mm/dd/yyyy"),
            "time" => picker("--:-- -"),
            "datetime-local" => picker("mm/dd/yyyy, --:-- --"),
            "month" => picker("--------- ----"),
            "week" => picker("Week --, ----"),
            _ => {
                let average = metrics.average_width.max(metrics.average_width.round());
                let width = average * (count(node, local_name!("size")).unwrap_or(20.0) - 1.0) + metrics.max_width;
                (
                    if kind == "password" { "•".repeat(text.chars().count()) } else { text.into() },
                    Field { width: Some(width.ceil()), ..single },
                )
            }
        };
        self.add_field(text, field)
    }

    fn add_select(&mut self, node: &Node) -> bool {
        let (dom, style) = (self.dom, self.tree[self.container].style.clone());
        let is_multiple = node.attribute(&local_name!("multiple")).is_some();
        if is_multiple || count(node, local_name!("size")).is_some_and(|rows| rows > 1.0) {
            (self.tree[self.container].kind, self.tree[self.container].is_snug) = (Kind::Block, true);
            return false;
        }
        self.watch_descendants();
        let label = |option: NodeId| match dom[option].attribute(&local_name!("label")) {
            Some(label) if !label.is_empty() => label.to_owned(),
            _ => dom.descendant_text(option).split_ascii_whitespace().collect::<Vec<_>>().join(" "),
        };
        let options = || dom.descendants(node.id).filter(|&option| dom[option].is_html(&local_name!("option")));
        let font = self.tree.fonts.list(style.get_font());
        let width_of = |option: NodeId| {
            let indent = if dom[option].parent == Some(node.id) { "" } else { "    " };
            font.primary.as_ref().map_or(0.0, |font| font.width_of(&format!("{indent}{}", label(option))))
        };
        let widest = options().map(width_of).fold(0.0, f32::max).ceil();
        let chosen = options().find(|&option| dom.element(option).state.contains(ElementState::CHECKED));
        let text = chosen.map(label).or_else(|| value(node).map(Into::into)).unwrap_or_default();
        let field = match style.get_box().appearance {
            Appearance::None => Field { width: Some(widest), is_single_line: true, ..Field::default() },
            _ => {
                let metrics = font.metrics();
                let height = Some(metrics.ascent + metrics.descent + metrics.line_gap + 2.0);
                Field { width: Some(widest + 4.0 + ARROW_WIDTH), height, is_single_line: true, has_arrow: true }
            }
        };
        self.add_field(text, field)
    }

    fn add_field(&mut self, text: String, mut field: Field) -> bool {
        if Extra::FieldSizing.of(&self.tree[self.container].style) == "content" && !field.has_arrow {
            (field.width, field.height) = (None, None);
        }
        let (id, node) = (self.container, self.tree[self.container].node);
        let own = &mut self.tree[id];
        (own.kind, own.is_snug) = (Kind::Block, true);
        own.flags.set(StyleFlags::IS_BUTTON_INPUT, field.is_single_line);
        self.sources.push(Source::Field(field));
        let Some(placeholder) = self.dom[node].attribute(&local_name!("placeholder")).filter(|_| text.is_empty())
        else {
            self.add_text(id, text);
            return true;
        };
        // The placeholder has the control's font and its own colour.
        let mut style = (*self.tree[id].style).clone();
        let own_style = self.dom.resolved_style(node, Some(&PseudoElement::Placeholder));
        if let Some(own_style) = own_style {
            let mut color = own_style.get_inherited_text().color;
            color.alpha *= own_style.get_effects().opacity;
            style.mutate_inherited_text().color = color;
        }
        style.mutate_box().display = style::values::computed::Display::Contents;
        self.add_box(node, Part::Placeholder, Style::new(style));
        let owner = self.tree.by_node.get(&(node, Part::Placeholder)).copied().unwrap_or(id);
        self.add_text(owner, placeholder.into());
        true
    }

    /// <https://html.spec.whatwg.org/#the-details-and-summary-elements>
    pub fn add_details(&mut self, owner: BoxId) {
        let (dom, details) = (self.dom, self.tree[owner].node);
        let summary = dom.children(details).find(|&child| dom[child].is_html(&local_name!("summary")));
        match summary {
            Some(summary) => self.add_child(owner, summary),
            None => {
                self.add_text(owner, "▸\u{a0}Details".into());
                self.sources.push(Source::Break(owner));
            }
        }
        if dom[details].attribute(&local_name!("open")).is_some() {
            dom.children(details)
                .filter(|&child| Some(child) != summary)
                .for_each(|child| self.add_child(owner, child));
        }
    }
}

fn pixels(length: f32) -> LengthPercentage {
    LengthPercentage::new_length(Length::new(length))
}

impl BoxTree {
    /// What can be settled only once a control has its children.
    pub(super) fn finish_control(&mut self, dom: &Dom, id: BoxId) {
        let node = &dom[self[id].node];
        match node.html_tag().filter(|_| self[id].part == Part::Element) {
            Some(&local_name!("fieldset")) => self.raise_legend(dom, id),
            Some(&local_name!("select"))
                if self[id].flags.is_empty() && self[id].style.get_position().height.is_auto() =>
            {
                let font = self.fonts.list(self[id].style.get_font()).metrics();
                let row = (font.ascent + font.descent).max(self[id].style.font_size_px() * 1.2) + 1.0;
                let frame = (self[id].style.borders() + self[id].style.paddings(None)).vertical_axis_sum();
                let height = pixels(row * count(node, local_name!("size")).unwrap_or(4.0) + frame);
                let mut style = (*self[id].style).clone();
                style.mutate_position().height = style::values::computed::Size::LengthPercentage(NonNegative(height));
                self[id].adjusted = Some(Style::new(style));
            }
            _ => {}
        }
    }

    /// Puts the legend in the place of the top border: <https://html.spec.whatwg.org/#rendered-legend>
    fn raise_legend(&mut self, dom: &Dom, fieldset: BoxId) {
        let is_legend = |&child: &BoxId| {
            let own = &self[child];
            dom[own.node].is_html(&local_name!("legend")) && !own.style.is_float() && !own.style.is_out_of_flow()
        };
        let Some(index) = self[fieldset].children.iter().position(is_legend) else { return };
        self[fieldset].children[..=index].rotate_right(1);
        let legend = self[fieldset].children[0];
        let (mut outer, mut inner) = ((*self[fieldset].style).clone(), (*self[legend].style).clone());
        let gap = inner.margins(None).bottom + outer.paddings(None).top;
        inner.mutate_margin().margin_bottom = GenericMargin::LengthPercentage(pixels(gap));
        outer.mutate_padding().padding_top = NonNegative(pixels(0.0));
        outer.mutate_border().border_top_style = style::values::computed::BorderStyle::None;
        (self[fieldset].adjusted, self[legend].adjusted) = (Some(Style::new(outer)), Some(Style::new(inner)));
        self[legend].is_snug = true;
    }
}
