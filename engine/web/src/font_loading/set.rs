//! <https://drafts.csswg.org/css-font-loading/#FontFaceSet-interface>

use style::font_face::FontFaceRule;
use style::properties::PropertyDeclaration;
use style::servo_arc::Arc;
use style::shared_lock::Locked;
use style::values::computed::font::SingleFontFamily;
use style::values::specified::{FontFamily, FontWeight};
use tine_layout::fonts::{Fonts, WebFace};

use super::face::{FontFace, Status};
use crate::css::syntax::read;
use crate::cssom_view::with_layout;
use crate::dom::events::dispatch;
use crate::event_loop::Gate;
use crate::html::event_handlers::event_handlers;
use crate::html::rendering::{RenderingStep, Stage};
use crate::prelude::*;

#[derive(Native)]
#[native(hidden)]
pub struct FontFaceSet {
    base: EventTarget,
    rules: RefCell<Vec<Arc<Locked<FontFaceRule>>>>,
    /// One for each of `rules`.
    declared: RefCell<Vec<Gc<FontFace>>>,
    added: RefCell<Vec<Gc<FontFace>>>,
    pub(super) loading: Gate,
    /// The faces that have begun to load since `loading` was last fired.
    batch: RefCell<Vec<Gc<FontFace>>>,
    /// Whether `fonts` is out of date.
    pub(super) has_changed: Cell<bool>,
    fonts: RefCell<Rc<Fonts>>,
    window: Gc<Window>,
}

impl FontFaceSet {
    pub(crate) fn of(window: &Gc<Window>) -> Gc<FontFaceSet> {
        window.attached("fonts", || {
            let (base, rules, declared, added, loading, batch, has_changed, fonts) = Default::default();
            FontFaceSet { base, rules, declared, added, loading, batch, has_changed, fonts, window: window.clone() }
        })
    }

    /// Follows the `@font-face` rules of a document whose styles are up to date.
    fn follow_rules(&self) {
        let dom = dom();
        let origins =
            dom.stylist(self.window.document().id).into_iter().flat_map(|stylist| stylist.iter_extra_data_origins());
        let rules: Vec<_> = origins.flat_map(|(data, _)| data.font_faces.iter()).map(|entry| &entry.0).collect();
        let mut known = self.rules.borrow_mut();
        if known.len() == rules.len() && known.iter().zip(&rules).all(|(old, new)| Arc::ptr_eq(old, new)) {
            return;
        }
        let old = self.declared.take();
        let face_for = |rule: &&Arc<Locked<FontFaceRule>>| match known.iter().position(|known| Arc::ptr_eq(known, rule))
        {
            Some(index) => old[index].clone(),
            None => Gc::new(FontFace::new(self.window.clone(), read(rule, |rule| rule.descriptors.clone()))),
        };
        self.declared.replace(rules.iter().map(face_for).collect());
        *known = rules.into_iter().cloned().collect();
        self.has_changed.set(true);
    }

    fn known_faces(&self) -> Vec<Gc<FontFace>> {
        self.declared.borrow().iter().chain(self.added.borrow().iter()).cloned().collect()
    }

    fn faces(&self) -> Vec<Gc<FontFace>> {
        crate::css::update_style(self.window.document().id);
        self.follow_rules();
        self.known_faces()
    }

    /// What text is set in. It is another list once a face has come, gone or loaded.
    pub(crate) fn fonts(&self) -> Rc<Fonts> {
        self.follow_rules();
        if self.has_changed.take() {
            self.fonts.replace(Rc::new(Fonts::new(self.known_faces().iter().map(|font| font.web.clone()).collect())));
        }
        self.fonts.borrow().clone()
    }

    /// Fires the events that frame a run of loads.
    pub(super) fn note_load(this: &Gc<Self>, font: &Gc<FontFace>) {
        if !this.declared.borrow().contains(font) && !this.added.borrow().contains(font) {
            return;
        }
        this.batch.borrow_mut().push(font.clone());
        if this.batch.borrow().len() > 1 {
            return;
        }
        let set = this.clone();
        this.window.spawn(async move {
            FontFaceSetLoadEvent::fire(&set, "loading", Vec::new());
            set.loading.opened().await;
            let (failed, loaded): (Vec<_>, _) =
                set.batch.take().into_iter().partition(|font| font.state.get() == Status::Error);
            FontFaceSetLoadEvent::fire(&set, "loadingdone", loaded);
            if !failed.is_empty() {
                FontFaceSetLoadEvent::fire(&set, "loadingerror", failed);
            }
        });
    }

    /// Loads the faces that layout has come to need.
    pub(crate) fn load_wanted(&self) {
        let (declared, added) = (self.declared.borrow(), self.added.borrow());
        declared.iter().chain(added.iter()).filter(|font| font.web.is_wanted.get()).for_each(FontFace::start_loading);
    }

    /// Lays the document out if that could start a load.
    pub(crate) fn find_wanted(&self) {
        if self.faces().iter().any(|font| font.state.get() == Status::Unloaded) {
            with_layout(self.window.document().id, |_, _| Some(()));
        }
    }

    /// <https://drafts.csswg.org/css-font-loading/#find-the-matching-font-faces>
    fn matching(&self, font: &str, text: Option<String>) -> Result<Vec<Gc<FontFace>>> {
        let block = dom().parse_declarations(self.window.document().id, &format!("font: {font}"));
        let (mut families, mut weight, mut is_italic) = (None, 400.0, false);
        for declaration in read(&block, |block| block.declarations().to_vec()) {
            match declaration {
                PropertyDeclaration::FontFamily(FontFamily::Values(list)) => families = Some(list),
                PropertyDeclaration::FontWeight(FontWeight::Absolute(own)) => {
                    weight = own.compute().map_or(weight, |own| own.value())
                }
                PropertyDeclaration::FontStyle(style) => {
                    is_italic = style != style::values::specified::FontStyle::normal()
                }
                _ => {}
            }
        }
        let families =
            families.ok_or_else(|| Throw::dom("SyntaxError", format!("Could not resolve '{font}' as a font.")))?;
        let (mut faces, text) = (self.faces(), text.unwrap_or(" ".into()));
        let all: Vec<Rc<WebFace>> = faces.iter().map(|font| font.web.clone()).collect();
        let names = families.iter().filter_map(|family| {
            if let SingleFontFamily::FamilyName(own) = family { Some(own.name.to_lowercase()) } else { None }
        });
        let best: Vec<_> = names.flat_map(|name| WebFace::best(&all, &name, weight, is_italic)).collect();
        faces.retain(|font| {
            best.iter().any(|web| Rc::ptr_eq(web, &font.web))
                && text.chars().any(|character| font.web.is_for(character))
        });
        Ok(faces)
    }
}

#[interface]
impl FontFaceSet {
    #[get]
    fn size(&self) -> u32 {
        self.faces().len() as u32
    }

    #[get]
    fn status(&self) -> Status {
        if self.loading.is_open() { Status::Loaded } else { Status::Loading }
    }

    #[get]
    fn ready(this: Gc<Self>, realm: Realm) -> Promise {
        GlobalScope::promise(realm, async move {
            this.window.document().script_gate.opened().await;
            this.find_wanted();
            this.loading.opened().await;
            Ok(this)
        })
    }

    fn add(this: Gc<Self>, font: Gc<FontFace>) -> Gc<Self> {
        if !this.has(font.clone()) {
            this.added.borrow_mut().push(font);
            this.has_changed.set(true);
        }
        this
    }

    fn delete(&self, font: Gc<FontFace>) -> bool {
        self.has_changed.set(true);
        self.added.borrow_mut().extract_if(.., |added| *added == font).count() > 0
    }

    fn clear(&self) {
        self.has_changed.set(true);
        self.added.take();
    }

    fn has(&self, font: Gc<FontFace>) -> bool {
        self.faces().contains(&font)
    }

    fn for_each(this: Gc<Self>, realm: Realm, visit: Callback, receiver: Option<Value>) -> Result<()> {
        this.faces().into_iter().try_for_each(|font| {
            let font = font.to_js(realm);
            visit
                .get()
                .call(realm, receiver.unwrap_or(Value::UNDEFINED), &[font, font, this.clone().to_js(realm)])
                .map(drop)
        })
    }

    fn values(&self, realm: Realm) -> Result<Value> {
        Object::array(realm, self.faces()).call_method(realm, "values", &[])
    }

    fn keys(&self, realm: Realm) -> Result<Value> {
        self.values(realm)
    }

    fn check(&self, font: String, text: Option<String>) -> Result<bool> {
        Ok(self.matching(&font, text)?.iter().all(|font| font.state.get() == Status::Loaded))
    }

    fn load(this: Gc<Self>, realm: Realm, font: String, text: Option<String>) -> Promise {
        let faces = match this.matching(&font, text) {
            Ok(faces) => faces,
            Err(error) => return Promise::settled(realm, Err::<(), _>(error)),
        };
        faces.iter().for_each(FontFace::start_loading);
        GlobalScope::promise(realm, async move {
            this.loading.opened().await;
            let has_failed = faces.iter().any(|font| font.state.get() == Status::Error);
            if has_failed { Err(Throw::dom("NetworkError", "A network error occurred.")) } else { Ok(faces) }
        })
    }
}

extend!(FontFaceSet, |members| members.finish_with(|realm, prototype| {
    if let Ok(values) = prototype.get(realm, "values") {
        prototype.define(tine_js::WellKnown::Iterator, values, tine_js::Attributes::HIDDEN);
    }
}));

extend!(FontFaceSet, |members| event_handlers(members, &["loading", "loadingdone", "loadingerror"]));

#[derive(Native)]
struct FontFaceSetLoadEvent {
    base: Event,
    faces: Vec<Gc<FontFace>>,
}

impl FontFaceSetLoadEvent {
    fn fire(set: &Gc<FontFaceSet>, kind: &str, faces: Vec<Gc<FontFace>>) {
        dispatch(set, &Gc::new(FontFaceSetLoadEvent { base: Event::new(kind, EventInit::PLAIN), faces }));
    }
}

getters!(FontFaceSetLoadEvent, |event| { fontfaces: event.faces.clone() });

#[interface]
impl Document {
    #[get]
    fn fonts(&self) -> Option<Gc<FontFaceSet>> {
        self.default_window().map(|window| FontFaceSet::of(&window))
    }
}

// New faces are looked for in the first frame after they come. Later ones wait until something needs a layout.
submit!(RenderingStep {
    stage: Stage::ResizeObservers,
    run: |window| {
        let set = FontFaceSet::of(window);
        set.follow_rules();
        if set.has_changed.get() {
            set.find_wanted();
        }
    }
});
