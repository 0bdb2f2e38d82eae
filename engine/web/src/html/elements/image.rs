//! <https://html.spec.whatwg.org/#the-img-element>

use tine_dom::Content;
use tine_js::{Attributes, LazyGlobal};
use tine_layout::{Picture, Point, Size};

use super::image_sources::select_source;
use super::lazy_loading::{approach, is_lazy};
use crate::cssom_view::{content_box, fetch_picture, with_layout};
use crate::dom::tree::{ElementSteps, Step};
use crate::event_loop::Spawned;
use crate::fetch::{Destination, Request};
use crate::html::microsyntax::parse_integer;
use crate::html::{html_element, reflect::reflect};
use crate::prelude::*;

html_element!(HTMLImageElement, ["img"], {
    picture: RefCell<Option<Rc<Picture>>>,
    current_url: RefCell<Option<Url>>,
    is_loading: Cell<bool>,
    request: RefCell<Option<Spawned>>,
    /// From `decode()`.
    waiting: RefCell<Vec<Held<Promise>>>,
});

reflect!(HTMLImageElement {
    alt: Text,
    src: Url,
    srcset: Text,
    sizes: Text,
    crossOrigin: CROSS_ORIGIN,
    useMap: Text,
    isMap: Boolean,
    referrerPolicy: REFERRER_POLICY,
    decoding: one_of(&["sync", "async"], "auto"),
    loading: LOADING,
    fetchPriority: FETCH_PRIORITY,
    name: Text,
    lowsrc: Url,
    align: Text,
    hspace: Unsigned(0),
    vspace: Unsigned(0),
    longDesc: Url,
    border: TextOrEmpty,
});

/// <https://html.spec.whatwg.org/#list-of-available-images>, by URL, density and CORS mode.
#[derive(Native, Default)]
#[native(hidden)]
struct AvailableImages {
    pictures: RefCell<rustc_hash::FxHashMap<ImageKey, Rc<Picture>>>,
}

type ImageKey = (Url, u32, Option<String>);

submit!(ElementSteps { namespace: ns!(html), tags: &["img"], run: image_steps });
submit!(ElementSteps { namespace: ns!(html), tags: &["picture", "source"], run: picture_steps });

fn image_steps(id: NodeId, step: Step) {
    let is_source = matches!(step.attribute().map_or("", |name| name), "src" | "srcset" | "sizes" | "crossorigin");
    if is_source || matches!(step, Step::Adopted) {
        native(id).into_iter().for_each(HTMLImageElement::update);
    }
}

fn picture_steps(id: NodeId, step: Step) {
    let picture = match step {
        Step::Children => Some(id),
        Step::Attribute { .. } => dom()[id].parent,
        _ => None,
    };
    let picture = picture.filter(|&picture| dom()[picture].is_html(&local_name!("picture")));
    let children: Vec<NodeId> = picture.map(|picture| dom().child_elements(picture).collect()).unwrap_or_default();
    children.into_iter().filter_map(native).for_each(HTMLImageElement::update);
}

fn encoding_error() -> Throw {
    Throw::dom("EncodingError", "The source image cannot be decoded.")
}

impl HTMLImageElement {
    /// The image that has loaded, if one has.
    pub fn picture(&self) -> Option<Rc<Picture>> {
        self.picture.borrow().clone()
    }

    pub fn is_broken(&self) -> bool {
        matches!(dom().element(self.id).content(), Some(Content::Text(_))) && !self.is_loading.get()
    }

    /// <https://html.spec.whatwg.org/#update-the-image-data>
    fn update(this: Gc<Self>) {
        let Some(window) = this.document().frame().map(|frame| frame.window()) else { return };
        this.request.take().into_iter().for_each(|request| request.cancel());
        this.waiting.take().iter().for_each(|promise| promise.get().reject(&encoding_error()));
        this.is_loading.set(true);
        if let Some((url, picture)) = this
            .source(&window)
            .and_then(|key| Some((key.0.clone(), available(&window).pictures.borrow().get(&key)?.clone())))
        {
            this.show(Some(url), Some(picture), false);
        }

        let hold = (!is_lazy(&this)).then(|| this.document().load_gate.hold());
        let loading = load(this.clone(), window.clone());
        let request = window.spawn(async move {
            loading.await;
            drop(hold);
        });
        this.request.replace(Some(request));
    }

    fn source(&self, window: &Window) -> Option<ImageKey> {
        let (source, density) = select_source(self.id, window)?;
        Some((self.document().parse_url(&source)?, density.to_bits(), self.attribute(&local_name!("crossorigin"))))
    }

    fn show(&self, url: Option<Url>, picture: Option<Rc<Picture>>, is_broken: bool) {
        let content = picture.clone().map(|picture| Content::Picture(picture));
        write(|dom| dom.set_content(self.id, content.or(is_broken.then(|| Content::Text(String::new())))));
        self.picture.replace(picture);
        self.current_url.replace(url);
        self.is_loading.set(false);
    }

    fn settle_decodes(&self) {
        let outcome = || self.picture().map(drop).ok_or_else(encoding_error);
        self.waiting.take().iter().for_each(|promise| promise.get().settle(outcome()));
    }

    fn corner(&self) -> Point {
        with_layout(self.id, |layout, _| layout.offset_rect(self.id)).unwrap_or_default().origin()
    }

    fn natural_size(&self) -> Size {
        self.picture().map_or(Size::ZERO, |picture| picture.size())
    }

    /// <https://html.spec.whatwg.org/#dom-img-width>
    fn dimension(&self, attribute: LocalName, side: fn(Size) -> f64) -> u32 {
        let given =
            || u32::try_from(parse_integer(&self.attribute(&attribute)?)?).ok().filter(|&size| size <= i32::MAX as u32);
        let rendered = content_box(self.id).map(|(rect, _)| side(rect.size()).round() as u32);
        rendered.or_else(given).unwrap_or_else(|| side(self.natural_size()) as u32)
    }

    fn set_dimension(&self, attribute: LocalName, size: u32) {
        self.put(attribute, Some(i32::try_from(size).unwrap_or(0).to_string()));
    }
}

fn available(window: &Window) -> Gc<AvailableImages> {
    window.document().attached("available images", AvailableImages::default)
}

async fn load(image: Gc<HTMLImageElement>, window: Gc<Window>) {
    let (source, images) = (image.source(&window), available(&window));
    let mut picture = source.as_ref().and_then(|key| images.pictures.borrow().get(key).cloned());
    if let Some(key) = source.clone().filter(|_| picture.is_none()) {
        let _unfinished = approach(&window, &image).await;
        let request = Request::new(key.0.clone(), Destination::Image).for_tag(&|name| image.attribute(name));
        picture = fetch_picture(&window, request, f32::from_bits(key.1)).await;
        images.pictures.borrow_mut().extend(picture.clone().map(|picture| (key, picture)));
    }
    let has_source = source.is_some() || image.has(&local_name!("src")) || image.has(&local_name!("srcset"));
    image.request.take();
    image.show(source.map(|(url, ..)| url), picture.clone(), has_source);
    image.settle_decodes();
    if has_source {
        Event::fire(&image, if picture.is_some() { "load" } else { "error" }, EventInit::PLAIN);
    }
}

#[interface]
impl HTMLImageElement {
    #[get]
    fn width(&self) -> u32 {
        self.dimension(local_name!("width"), |size| size.width)
    }

    #[set]
    fn set_width(&self, width: u32) {
        self.set_dimension(local_name!("width"), width);
    }

    #[get]
    fn height(&self) -> u32 {
        self.dimension(local_name!("height"), |size| size.height)
    }

    #[set]
    fn set_height(&self, height: u32) {
        self.set_dimension(local_name!("height"), height);
    }

    #[get]
    fn natural_width(&self) -> u32 {
        self.natural_size().width as u32
    }

    #[get]
    fn natural_height(&self) -> u32 {
        self.natural_size().height as u32
    }

    #[get]
    fn complete(&self) -> bool {
        let has_source =
            self.has(&local_name!("srcset")) || self.attribute(&local_name!("src")).is_some_and(|src| !src.is_empty());
        !self.is_loading.get() || !has_source
    }

    #[get]
    fn current_src(&self) -> String {
        self.current_url.borrow().as_ref().map(Url::to_string).unwrap_or_default()
    }

    #[get]
    fn x(&self) -> i32 {
        self.corner().x as i32
    }

    #[get]
    fn y(&self) -> i32 {
        self.corner().y as i32
    }

    fn decode(&self, realm: Realm) -> Promise {
        let promise = Promise::new(realm);
        self.waiting.borrow_mut().push(Held::new(promise));
        if !self.is_loading.get() {
            self.settle_decodes();
        }
        promise
    }
}

/// <https://html.spec.whatwg.org/#dom-image>
#[derive(Native)]
#[native(hidden, name = "Image")]
struct ImageFactory {}

#[interface]
impl ImageFactory {
    #[constructor]
    fn construct(realm: Realm, width: Option<u32>, height: Option<u32>) -> Gc<HTMLImageElement> {
        let document = Window::of(realm).document().id;
        let image: Gc<HTMLImageElement> =
            node(write(|dom| dom.create_element(document, tine_dom::html_name("img"), Vec::new()))).upcast();
        width.into_iter().for_each(|width| image.set_width(width));
        height.into_iter().for_each(|height| image.set_height(height));
        image
    }
}

submit!(LazyGlobal {
    name: "Image",
    create: |realm| {
        let (factory, fixed) = (realm.constructor::<ImageFactory>(), Attributes::READ_ONLY | Attributes::PERMANENT);
        factory.define("prototype", realm.prototype::<HTMLImageElement>().value(), fixed | Attributes::HIDDEN);
        Ok(factory.value())
    }
});
