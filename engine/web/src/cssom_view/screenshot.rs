//! Pictures of a page.

use futures::future::join_all;
use rustc_hash::FxHashSet;
use tine_dom::Content;
use tine_layout::{Picture, Resources, Shot};

use super::{View, with_layout};
use crate::browser::Page;
use crate::dom::tree::dom_cell;
use crate::fetch::{Destination, Request, ResponseKind};
use crate::prelude::*;

/// A document's background images. No box depends on them, so they are fetched for the first screenshot.
#[derive(Native, Default)]
#[native(hidden)]
struct Backgrounds {
    fetched: RefCell<Vec<(Url, Option<Rc<Picture>>)>>,
}

async fn fetch_backgrounds(window: Gc<Window>) -> Vec<(Url, Rc<Picture>)> {
    let document = window.document();
    let backgrounds = document.attached("backgrounds", Backgrounds::default);
    let mut urls: FxHashSet<Url> =
        with_layout(document.id, |layout, _| Some(layout.background_urls().cloned().collect())).unwrap_or_default();
    backgrounds.fetched.borrow().iter().for_each(|(url, _)| _ = urls.remove(url));
    let fetch = async |url: Url| {
        let picture = fetch_picture(&window, Request::new(url.clone(), Destination::Image), 1.0).await;
        (url, picture)
    };
    let fetched = join_all(urls.into_iter().map(fetch)).await;
    backgrounds.fetched.borrow_mut().extend(fetched);
    backgrounds.fetched.borrow().iter().filter_map(|(url, picture)| Some((url.clone(), picture.clone()?))).collect()
}

/// `density` is how many of the image's pixels go to one CSS pixel.
pub(crate) async fn fetch_picture(window: &Window, request: Request, density: f32) -> Option<Rc<Picture>> {
    let mut response = window.fetch_resource(request).await.ok()?;
    let file = response.bytes().await.ok()?;
    let mut picture = Picture::decode(&file, response.head.essence() == "image/svg+xml", density)?;
    picture.is_cross_origin = response.kind == ResponseKind::Opaque;
    Some(Rc::new(picture))
}

/// Returns the encoded picture, or why there is none.
pub async fn screenshot(page: &Page, shot: Shot) -> std::result::Result<Vec<u8>, String> {
    let images = join_all(page.frames().iter().map(|frame| fetch_backgrounds(frame.window()))).await;
    for frame in page.frames() {
        if let Some(owner) = frame.owner() {
            let document = frame.document().id;
            dom_cell().borrow_mut().set_content(owner.id, Some(Content::Document(document)));
        }
    }
    let documents = page.frames().into_iter().map(|frame| frame.document().id);
    let views: Vec<(NodeId, Gc<View>)> =
        documents.filter_map(|document| Some((document, View::of(document)?))).collect();
    let layouts: Vec<_> = views.iter().map(|(document, view)| (*document, view.layout.borrow())).collect();
    let frames = layouts.iter().map(|(document, layout)| (*document, &**layout)).collect();
    let resources = Resources { frames, images: images.into_iter().flatten().collect(), omits_backgrounds: false };
    layouts.first().ok_or("The page is closed")?.1.screenshot(&dom(), &resources, shot)
}
