//! <https://drafts.csswg.org/cssom-view/#the-mediaquerylist-interface>

use style::stylesheets::CustomMediaEvaluator;
use tine_js::WeakGc;

use super::media_features::{Preferences, text_of};
use super::update::{DocumentStyles, update_medium};
use crate::dom::events::dispatch;
use crate::html::event_handlers::event_handlers;
use crate::html::rendering::{RenderingStep, Stage};
use crate::prelude::*;

/// Whether a media query list holds for a window.
pub fn media_matches(window: &Window, query: &str) -> bool {
    update_medium(window);
    let document = window.document().id;
    let (list, dom) = (DocumentStyles::of(document).preferences.get().parse(query), dom());
    dom.stylist(document).is_some_and(|stylist| {
        list.evaluate(stylist.device(), stylist.quirks_mode(), &mut CustomMediaEvaluator::none())
    })
}

#[derive(Native)]
pub struct MediaQueryList {
    base: EventTarget,
    window: Gc<Window>,
    media: String,
    reported: Cell<bool>,
}

/// The lists of a window.
#[derive(Native, Default)]
#[native(hidden)]
struct Watched {
    lists: RefCell<Vec<WeakGc<MediaQueryList>>>,
    /// Those that have had listeners, or were made since the last frame.
    kept: RefCell<Vec<Gc<MediaQueryList>>>,
    evaluated_for: Cell<Option<(Option<tine_dom::css::Medium>, Preferences)>>,
}

const WATCHED: &str = "media query lists";

#[interface]
impl Window {
    fn match_media(this: Gc<Self>, query: &str) -> Gc<MediaQueryList> {
        let (media, reported) = (text_of(&Preferences::default().parse(query)), media_matches(&this, query).into());
        let watched = this.attached(WATCHED, Watched::default);
        let list = Gc::new(MediaQueryList { base: EventTarget::default(), window: this, media, reported });
        watched.lists.borrow_mut().push(list.downgrade());
        watched.kept.borrow_mut().push(list.clone());
        list
    }
}

#[interface]
impl MediaQueryList {
    #[get]
    fn media(&self) -> &str {
        &self.media
    }

    #[get]
    fn matches(&self) -> bool {
        media_matches(&self.window, &self.media)
    }

    fn add_listener(this: Gc<Self>, callback: Nullable<Object>) {
        EventTarget::add_event_listener(this.upcast(), "change", callback, Either::Right(false));
    }

    fn remove_listener(&self, callback: Nullable<Object>) {
        self.remove_event_listener("change", callback, Either::Right(false));
    }
}

extend!(MediaQueryList, |members| event_handlers(members, &["change"]));

submit!(RenderingStep { stage: Stage::MediaQueries, run: report_changes });

fn report_changes(window: &Gc<Window>) {
    let Some(watched) = window.attachment::<Watched>(WATCHED).filter(|_| update_medium(window)) else { return };
    watched.lists.borrow_mut().retain(|list| list.upgrade().is_some());
    let lists: Vec<_> = watched.lists.borrow().iter().filter_map(WeakGc::upgrade).collect();
    watched.kept.replace(lists.iter().filter(|list| list.has_listener("change")).cloned().collect());
    let document = window.document().id;
    let environment = Some((dom().medium(document), DocumentStyles::of(document).preferences.get()));
    if watched.evaluated_for.replace(environment) == environment {
        return;
    }
    for list in lists {
        let matches = list.matches();
        if list.reported.replace(matches) != matches {
            let base = Event::new("change", EventInit::PLAIN);
            dispatch(&list, &Gc::new(MediaQueryListEvent { base, media: list.media.clone(), matches }));
        }
    }
}

#[derive(Dictionary)]
struct MediaQueryListEventInit {
    base: EventInit,
    media: String,
    matches: bool,
}

#[derive(Native)]
pub struct MediaQueryListEvent {
    base: Event,
    media: String,
    matches: bool,
}

#[interface]
impl MediaQueryListEvent {
    #[constructor]
    fn construct(kind: &str, init: MediaQueryListEventInit) -> MediaQueryListEvent {
        MediaQueryListEvent { base: Event::untrusted(kind, init.base), media: init.media, matches: init.matches }
    }
}

getters!(MediaQueryListEvent, |event| { media: &event.media, matches: event.matches });
