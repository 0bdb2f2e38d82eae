//! Pictures of a page, and the images that its styles name.

use futures::future::join_all;
use rustc_hash::FxHashMap;
use tine_dom::Content;
use tine_layout::{Layout, Picture, Resources, Shot};

use super::View;
use crate::browser::Page;
use crate::dom::tree::dom_cell;
use crate::event_loop::Gate;
use crate::fetch::{Destination, Request, ResponseKind};
use crate::prelude::*;

/// A document's background images. No box depends on them, and they are decoded only for a picture.
#[derive(Native, Default)]
#[native(hidden)]
struct Backgrounds {
    requested: RefCell<FxHashMap<Url, Option<Rc<Picture>>>>,
    loading: Gate,
}

impl Backgrounds {
    fn of(document: &Document) -> Gc<Backgrounds> {
        document.attached("backgrounds", Backgrounds::default)
    }
}

/// Starts to fetch those of some background images that are new.
pub(crate) fn request_backgrounds(window: &Gc<Window>, urls: Vec<Url>) {
    for url in urls {
        let (all, owner) = (Backgrounds::of(&window.document()), window.clone());
        if all.requested.borrow().contains_key(&url) {
            continue;
        }
        all.requested.borrow_mut().insert(url.clone(), None);
        let holds = (all.loading.hold(), window.document().load_gate.hold());
        window.spawn(async move {
            let picture = fetch_picture(&owner, Request::new(url.clone(), Destination::Image), 1.0).await;
            all.requested.borrow_mut().insert(url, picture);
            drop(holds);
        });
    }
}

/// Waits for the background images that the page's styles name now.
pub(crate) fn fetch_backgrounds(page: &Page) -> impl Future + use<> {
    let documents: Vec<Gc<Document>> = page.frames().iter().map(|frame| frame.document()).collect();
    documents.iter().for_each(|document| crate::css::update_style(document.id));
    join_all(documents.into_iter().map(async |document| Backgrounds::of(&document).loading.opened().await))
}

/// `density` is how many of the image's pixels go to one CSS pixel.
pub(crate) async fn fetch_picture(window: &Window, request: Request, density: f32) -> Option<Rc<Picture>> {
    let mut response = window.fetch_resource(request).await.ok()?;
    let file = response.bytes().await.ok()?;
    let mut picture = Picture::decode(&file, response.head.essence() == "image/svg+xml", density)?;
    picture.is_cross_origin = response.kind == ResponseKind::Opaque;
    Some(Rc::new(picture))
}

/// Lends the main frame's layout, and all else that a picture of it needs.
pub(crate) fn with_resources<T>(
    page: &Page,
    draw: impl FnOnce(&Layout, Resources) -> Result<T, String>,
) -> Result<T, String> {
    let mut images = FxHashMap::default();
    for frame in page.frames() {
        let (document, backgrounds) = (frame.document().id, Backgrounds::of(&frame.document()));
        if let Some(owner) = frame.owner() {
            dom_cell().borrow_mut().set_content(owner.id, Some(Content::Document(document)));
        }
        images.extend(backgrounds.requested.borrow().iter().filter_map(|(url, own)| Some((url.clone(), own.clone()?))));
    }
    let documents = page.frames().into_iter().map(|frame| frame.document().id);
    let views: Vec<(NodeId, Gc<View>)> =
        documents.filter_map(|document| Some((document, View::of(document)?))).collect();
    let layouts: Vec<_> = views.iter().map(|(document, view)| (*document, view.layout.borrow())).collect();
    let frames = layouts.iter().map(|(document, layout)| (*document, &**layout)).collect();
    draw(&layouts.first().ok_or("The page is closed")?.1, Resources { frames, images, omits_backgrounds: false })
}

/// Returns the encoded picture, or why there is none.
pub async fn screenshot(page: &Page, shot: Shot) -> Result<Vec<u8>, String> {
    fetch_backgrounds(page).await;
    with_resources(page, |layout, resources| layout.screenshot(&dom(), &resources, shot))
}
