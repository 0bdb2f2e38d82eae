//! Boxes, and what replaced ones show.

use kurbo::{Affine, Circle, Point, Rect, Stroke};
use peniko::{Color, ImageQuality};
use style::computed_values::object_fit::T as ObjectFit;
use style::properties::ComputedValues;
use tine_dom::ElementState;
use tine_dom::css::Extra;

use super::border::CONTROL_GRAY;
use super::{Painter, extra_color, polyline};
use crate::Picture;
use crate::boxes::{BoxId, LayoutBox, Shows, Widget};
use crate::geometry::{Rounded, insets};

use crate::styles::resolve;

const ACCENT: Color = Color::from_rgb8(0x00, 0x75, 0xff);
const TRACK: Color = Color::from_rgb8(0xef, 0xef, 0xef);

impl Painter<'_> {
    pub(super) fn draw_box(&mut self, id: BoxId, rect: Rect) {
        let own = &self.layout.tree[id];
        self.draw_decorations(id, rect, insets(own.layout.border));
        self.draw_marker(id);
        let area = self.snap(own.content_box());
        let origin = self.transform * Affine::translate(area.origin().to_vec2());
        let shape = Rounded::of(&own.style, rect).inset(rect - area).path();
        match own.shows() {
            Some(Shows::Picture(picture)) => {
                self.clipped(&shape, |painter| painter.draw_picture(&own.style, picture, fit(own, picture, area)))
            }
            Some(Shows::Svg) => {
                let Some(picture) = self.layout.svg_picture(self.dom, id) else { return };
                let draw = |painter: &mut Self| painter.scene.add_svg(&picture, origin);
                if own.overflow_clip().is_some() { self.clipped(&shape, draw) } else { draw(self) }
            }
            Some(Shows::Document(document)) => {
                let Some(&layout) = self.resources.frames.get(document) else { return };
                self.clipped(&shape, |outer| {
                    let Painter { dom, resources, canvas, .. } = *outer;
                    Painter::new(outer.scene, dom, layout, resources, origin, canvas).draw_document()
                });
            }
            Some(&Shows::Widget(widget)) => {
                self.draw_widget(widget, area, extra_color(&own.style, Extra::AccentColor).unwrap_or(ACCENT))
            }
            Some(Shows::Nothing) | None => {}
        }
        let field = own.children.first().and_then(|&child| self.layout.tree[child].lines()?.field);
        if field.is_some_and(|field| field.has_arrow) {
            let tip = Point::new(own.padding_box().x1 - 8.0, rect.center().y + 2.0);
            self.stroke(
                &polyline([tip + (-4.0, -4.0), tip, tip + (4.0, -4.0)]),
                &Stroke::new(2.0),
                super::text_color(&own.style),
            );
        }
    }

    pub(super) fn draw_picture(&mut self, style: &ComputedValues, picture: &Picture, rect: Rect) {
        let is_smooth = style.get_inherited_box().image_rendering == style::values::computed::ImageRendering::Auto;
        picture.draw(
            self.scene,
            self.transform,
            [rect; 2],
            if is_smooth { ImageQuality::High } else { ImageQuality::Low },
        );
    }

    fn draw_widget(&mut self, widget: Widget, area: Rect, chosen: Color) {
        let (center, side, line) = (area.center(), area.size().min_side(), Stroke::new(1.0));
        let accent = |state: ElementState| {
            if state.contains(ElementState::DISABLED) { CONTROL_GRAY.with_alpha(0.3) } else { chosen }
        };
        match widget {
            Widget::Checkbox(state) => {
                let square = Rect::from_center_size(center, (side, side));
                let mark: &[(f64, f64)] = match state {
                    _ if state.contains(ElementState::INDETERMINATE) => &[(0.2, 0.5), (0.8, 0.5)],
                    _ if state.contains(ElementState::CHECKED) => &[(0.2, 0.5), (0.4, 0.7), (0.8, 0.25)],
                    _ => &[],
                };
                self.fill(&square.to_rounded_rect(2.0), if mark.is_empty() { Color::WHITE } else { accent(state) });
                match mark {
                    [] => self.stroke(&square.inset(-0.5).to_rounded_rect(2.0), &line, CONTROL_GRAY),
                    _ => self.stroke(
                        &polyline(mark.iter().map(|&(x, y)| square.origin() + (x * side, y * side))),
                        &Stroke::new(side * 0.16),
                        Color::WHITE,
                    ),
                }
            }
            Widget::Radio(state) => {
                let is_on = state.contains(ElementState::CHECKED);
                self.fill(&Circle::new(center, side / 2.0), Color::WHITE);
                self.stroke(
                    &Circle::new(center, side / 2.0 - 0.5),
                    &line,
                    if is_on { accent(state) } else { CONTROL_GRAY },
                );
                self.fill(&Circle::new(center, side * 0.3), if is_on { accent(state) } else { Color::TRANSPARENT });
            }
            Widget::Slider(share) | Widget::Bar(share) => {
                let track = Rect::from_center_size(center, (area.width(), 8.0));
                let done = track.with_size((track.width() * f64::from(share), track.height()));
                self.fill(&track.to_rounded_rect(4.0), TRACK);
                self.stroke(&track.inset(-0.5).to_rounded_rect(4.0), &line, CONTROL_GRAY.with_alpha(0.5));
                self.fill(&done.to_rounded_rect(4.0), chosen);
                if let Widget::Slider(_) = widget {
                    self.fill(&Circle::new((done.x1 + 8.0 - 16.0 * f64::from(share), center.y), 7.5), chosen);
                }
            }
            Widget::Swatch([red, green, blue]) => {
                self.fill(&area.inflate(-2.0, -4.0), Color::from_rgb8(red, green, blue))
            }
        }
    }
}

/// <https://drafts.csswg.org/css-images/#the-object-fit>
fn fit(own: &LayoutBox, picture: &Picture, area: Rect) -> Rect {
    let (position, natural) = (own.style.get_position(), picture.size_in(area.size()));
    let (across, down) = (area.width() / natural.width, area.height() / natural.height);
    let size = match position.object_fit {
        ObjectFit::Fill => return area,
        ObjectFit::Contain => natural * across.min(down),
        ObjectFit::Cover => natural * across.max(down),
        ObjectFit::None => natural,
        ObjectFit::ScaleDown => natural * across.min(down).min(1.0),
    };
    let at = &position.object_position;
    Rect::from_origin_size(
        area.origin()
            + (resolve(&at.horizontal, area.width() - size.width), resolve(&at.vertical, area.height() - size.height)),
        size,
    )
}
