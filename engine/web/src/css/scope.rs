//! The sheets of a document or shadow root: <https://drafts.csswg.org/cssom/#css-style-sheet-collections>

use style::stylesheets::DocumentStyleSheet;
use tine_js::World;

use super::sheet::CSSStyleSheet;
use super::sheet_owner::SheetOwner;
use super::update::DocumentStyles;
use crate::dom::ShadowRoot;
use crate::dom::tree::{ElementSteps, Step, dom_cell};
use crate::html::rendering::request_frame;
use crate::prelude::*;

#[derive(Native, Default)]
#[native(hidden)]
pub(super) struct StyleScope {
    /// The `<style>` and `<link>` elements, which are put in tree order when they are read.
    owners: RefCell<Vec<Gc<Element>>>,
    adopted: RefCell<Vec<Gc<CSSStyleSheet>>>,
    /// What `adoptedStyleSheets` gives in each world.
    arrays: RefCell<Vec<(World, Held<Object>)>>,
    is_changed: Cell<bool>,
}

impl StyleScope {
    fn of(root: NodeId) -> Gc<StyleScope> {
        node(root).attached("style scope", StyleScope::default)
    }

    pub fn add_owner(root: NodeId, owner: Gc<Element>) {
        StyleScope::of(root).owners.borrow_mut().push(owner);
        StyleScope::list_changed(root);
    }

    pub fn remove_owner(root: NodeId, owner: NodeId) {
        StyleScope::of(root).owners.borrow_mut().retain(|other| other.id != owner);
        StyleScope::list_changed(root);
    }

    pub fn list_changed(root: NodeId) {
        if node(root).window().is_some() && !StyleScope::of(root).is_changed.replace(true) {
            DocumentStyles::of(root).changed_scopes.borrow_mut().push(node(root));
            request_frame();
        }
    }

    fn owned_sheets(root: NodeId) -> Vec<Gc<CSSStyleSheet>> {
        let scope = StyleScope::of(root);
        scope.owners.borrow_mut().sort_by(|a, b| dom().tree_order(a.id, b.id));
        scope.owners.borrow().iter().filter_map(SheetOwner::sheet).collect()
    }

    /// In cascade order.
    pub fn all_sheets(root: NodeId) -> Vec<Gc<CSSStyleSheet>> {
        [StyleScope::owned_sheets(root), StyleScope::of(root).adopted.borrow().clone()].concat()
    }

    /// Hands the sheets to the cascade. Of those with a title, only the first set applies.
    pub fn flush(root: NodeId) {
        StyleScope::of(root).is_changed.set(false);
        let sheets = StyleScope::all_sheets(root);
        let preferred = sheets.iter().filter(|sheet| !SheetOwner::is_alternate(sheet)).find_map(|sheet| sheet.title());
        let mut seen = rustc_hash::FxHashSet::default();
        let applies = |sheet: &&Gc<CSSStyleSheet>| {
            let title = sheet.title();
            (title.is_none() && !SheetOwner::is_alternate(sheet)
                || title.is_some() && title == preferred
                || SheetOwner::is_explicitly_enabled(sheet))
                && seen.insert(sheet.as_any().address())
        };
        // A sheet that is adopted twice counts in its last place.
        let mut list: Vec<_> =
            sheets.iter().rev().filter(applies).map(|own| DocumentStyleSheet(own.inner.clone())).collect();
        list.reverse();
        dom_cell().borrow_mut().set_sheets(root, list);
    }

    fn adopt(root: &Gc<Node>, sheets: Vec<Gc<CSSStyleSheet>>) -> Result<()> {
        if sheets.iter().any(|sheet| !sheet.is_constructed || sheet.document != root.document()) {
            return Err(Throw::dom("NotAllowedError", "Only sheets constructed in this document can be adopted."));
        }
        let scope = StyleScope::of(root.id);
        scope.adopted.take().iter().for_each(|old| drop(old.adopters.borrow_mut().remove(&root.id)));
        sheets.iter().for_each(|sheet| drop(sheet.adopters.borrow_mut().insert(root.id, root.downgrade())));
        scope.adopted.replace(sheets);
        StyleScope::list_changed(root.id);
        Ok(())
    }
}

/// A shadow root that moves to another document loses its adopted sheets, except on its way to or from a template.
fn drop_foreign_sheets(host: NodeId, step: Step) {
    let Some(root) = matches!(step, Step::Adopted).then(|| dom()[host].shadow_root()).flatten().map(node) else {
        return;
    };
    let Some(scope) = root.attachment::<StyleScope>("style scope") else { return };
    let is_foreign = |sheet: &Gc<CSSStyleSheet>| {
        let dom = dom();
        ![Some(sheet.document.id), dom.document(sheet.document.id).inert_document()].contains(&Some(dom[host].owner))
    };
    if scope.adopted.borrow().iter().any(is_foreign) {
        let _ = Node::set_adopted_style_sheets(root, Realm::pristine(), Vec::new());
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["*"], run: drop_foreign_sheets });

#[interface(on(Document, ShadowRoot))]
impl Node {
    #[get]
    fn style_sheets(this: Gc<Self>) -> Gc<StyleSheetList> {
        this.attached("styleSheets", || StyleSheetList { root: this.clone() })
    }

    #[get]
    fn adopted_style_sheets(this: Gc<Self>, realm: Realm) -> Result<Value> {
        let scope = StyleScope::of(this.id);
        if let Some((_, array)) = scope.arrays.borrow().iter().find(|entry| entry.0 == realm.world()) {
            return Ok(array.get().value());
        }
        let root = this.downgrade();
        let commit = realm.function("", 1, move |call| {
            root.upgrade().map_or(Ok(()), |root| StyleScope::adopt(&root, call.convert(0)?)).map(|()| Value::UNDEFINED)
        });
        let arguments = [scope.adopted.borrow().clone().to_js(realm), commit.value()];
        let array = realm.glue(include_str!("observable_array.js"))?.call(realm, Value::UNDEFINED, &arguments)?;
        scope.arrays.borrow_mut().push((realm.world(), FromJs::from_js(realm, array)?));
        Ok(array)
    }

    #[set]
    fn set_adopted_style_sheets(this: Gc<Self>, realm: Realm, sheets: Vec<Gc<CSSStyleSheet>>) -> Result<()> {
        StyleScope::adopt(&this, sheets.clone())?;
        let arrays = StyleScope::of(this.id).arrays.borrow().clone();
        for array in arrays.iter().map(|entry| entry.1.get()) {
            array.set(realm, "length", 0)?;
            sheets
                .iter()
                .enumerate()
                .try_for_each(|(index, sheet)| array.set(array.realm(), &index.to_string(), sheet))?;
        }
        Ok(())
    }
}

#[derive(Native)]
#[native(exotic)]
pub struct StyleSheetList {
    root: Gc<Node>,
}

#[interface]
impl StyleSheetList {
    #[get]
    fn length(&self) -> u32 {
        StyleScope::owned_sheets(self.root.id).len() as u32
    }

    fn item(&self, index: u32) -> Option<Gc<CSSStyleSheet>> {
        StyleScope::owned_sheets(self.root.id).into_iter().nth(index as usize)
    }
}

crate::webidl::indexed_getter!(StyleSheetList);
extend!(StyleSheetList, Members::indexed_iterator);
