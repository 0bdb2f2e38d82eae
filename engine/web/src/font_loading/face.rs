//! <https://drafts.csswg.org/css-font-loading/#fontface-interface>. Descriptors cannot be changed afterwards.

use std::sync::Arc;

use style::font_face::{Descriptors, FontStyleRange, Source, parse_font_face_block};
use style::stylesheets::CssRuleType;
use tine_js::{BufferSource, PromiseState};
use tine_layout::fonts::{Face, WebFace};

use super::FontFaceSet;
use crate::css::syntax::{context_at, optional_text};
use crate::fetch::{Destination, Request};
use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Unloaded,
    Loading,
    Loaded,
    Error,
}

#[derive(Dictionary)]
struct FontFaceDescriptors {
    display: Option<String>,
    stretch: Option<String>,
    style: Option<String>,
    unicode_range: Option<String>,
    weight: Option<String>,
}

#[derive(Native)]
pub struct FontFace {
    descriptors: Descriptors,
    pub(super) web: Rc<WebFace>,
    pub(super) state: Cell<Status>,
    promise: RefCell<Option<Held<Promise>>>,
    window: Gc<Window>,
}

impl FontFace {
    pub(super) fn new(window: Gc<Window>, descriptors: Descriptors) -> FontFace {
        let weights = descriptors.font_weight.as_ref().and_then(|weights| weights.compute());
        let web = WebFace {
            family: descriptors.font_family.as_ref().map(|family| family.name.to_lowercase()).unwrap_or_default(),
            weights: weights.map_or(400.0..=400.0, |weights| weights.0.value()..=weights.1.value()),
            is_italic: match &descriptors.font_style {
                Some(FontStyleRange::Oblique(least, _)) => least.degrees().is_some_and(|degrees| degrees != 0.0),
                style => style.is_some(),
            },
            characters: descriptors.unicode_range.iter().flatten().map(|range| range.start..=range.end).collect(),
            face: RefCell::default(),
            is_wanted: Cell::new(false),
        };
        FontFace {
            descriptors,
            web: Rc::new(web),
            state: Cell::new(Status::Unloaded),
            promise: RefCell::default(),
            window,
        }
    }

    fn finish(&self, face: Option<Arc<Face>>) {
        self.state.set(if face.is_some() { Status::Loaded } else { Status::Error });
        self.web.face.replace(face);
    }

    fn settle(this: &Gc<Self>) {
        let promise = this
            .promise
            .borrow()
            .as_ref()
            .map(Held::get)
            .filter(|promise| matches!(promise.state(), PromiseState::Pending));
        match (promise, this.state.get()) {
            (Some(promise), Status::Loaded) => promise.resolve(this.clone()),
            (Some(promise), Status::Error) => promise.reject(&Throw::dom("NetworkError", "A network error occurred.")),
            _ => {}
        }
    }

    pub(super) fn start_loading(this: &Gc<Self>) {
        if this.state.get() != Status::Unloaded {
            return;
        }
        this.state.set(Status::Loading);
        let (font, set) = (this.clone(), FontFaceSet::of(&this.window));
        let holds = (set.loading.hold(), this.window.document().load_gate.hold());
        FontFaceSet::note_load(&set, this);
        this.window.spawn(async move {
            font.finish(font.fetch().await);
            set.has_changed.set(true);
            crate::html::rendering::request_frame();
            FontFace::settle(&font);
            drop(holds);
        });
    }

    async fn fetch(&self) -> Option<Arc<Face>> {
        for source in &self.descriptors.src.as_ref()?.0 {
            let face = match source {
                Source::Local(family) => tine_layout::fonts::installed_face(&family.name),
                // No engine reads these formats any more.
                Source::Url(source) => {
                    match source.url.url().filter(|url| !url.path().ends_with(".eot") && !url.path().ends_with(".svg"))
                    {
                        Some(url) => self.fetch_file((**url).clone()).await,
                        None => None,
                    }
                }
            };
            if face.is_some() {
                return face;
            }
        }
        None
    }

    async fn fetch_file(&self, url: Url) -> Option<Arc<Face>> {
        let request = Request::new(url, Destination::Font).with_cross_origin(Some("anonymous"));
        Face::decode(&self.window.fetch_resource(request).await.ok()?.bytes().await.ok()?).map(Arc::new)
    }
}

fn text_or(descriptor: Option<&impl style_traits::ToCss>, default: &str) -> String {
    descriptor.map_or(default.into(), |descriptor| optional_text(Some(descriptor)))
}

getters!(FontFace, |font| {
    family: font.descriptors.font_family.as_ref().map_or("", |family| &family.name),
    style: text_or(font.descriptors.font_style.as_ref(), "normal"),
    weight: text_or(font.descriptors.font_weight.as_ref(), "normal"),
    stretch: text_or(font.descriptors.font_width.as_ref(), "normal"),
    unicodeRange: text_or(font.descriptors.unicode_range.as_ref(), "U+0-10FFFF"),
    display: text_or(font.descriptors.font_display.as_ref(), "auto"),
    status: font.state.get(),
});

#[interface]
impl FontFace {
    #[constructor]
    fn construct(
        realm: Realm,
        family: String,
        source: Either<BufferSource, String>,
        given: FontFaceDescriptors,
    ) -> FontFace {
        let family = cssparser::Token::QuotedString(family.trim_matches(['"', '\'']).into());
        let mut css = format!("font-family: {};", cssparser::ToCss::to_css_string(&family));
        let sources = if let Either::Right(sources) = &source { Some(sources.clone()) } else { None };
        let names = ["src", "font-display", "font-stretch", "font-style", "unicode-range", "font-weight"];
        let values = [sources, given.display, given.stretch, given.style, given.unicode_range, given.weight];
        css.extend(names.into_iter().zip(values).filter_map(|(name, value)| Some(format!("{name}: {};", value?))));
        let window = Window::of(realm);
        let base = window.document().base_url().into();
        let location = cssparser::SourceLocation { line: 0, column: 1 };
        let rule = parse_font_face_block(
            &context_at(&base, CssRuleType::FontFace),
            &mut cssparser::Parser::new(&css),
            location,
        );
        let font = FontFace::new(window, rule.descriptors);
        if let Either::Left(bytes) = source {
            font.finish(Face::decode(&bytes.0).map(Arc::new));
        }
        font
    }

    #[get]
    fn loaded(this: Gc<Self>, realm: Realm) -> Promise {
        let promise = this.promise.borrow_mut().get_or_insert_with(|| Held::new(Promise::new(realm))).get();
        FontFace::settle(&this);
        promise
    }

    fn load(this: Gc<Self>, realm: Realm) -> Promise {
        FontFace::start_loading(&this);
        FontFace::loaded(this, realm)
    }
}
