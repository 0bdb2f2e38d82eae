//! The installed fonts, under the names that Chromium finds them by.

use std::sync::{Arc, LazyLock};

use fontique::{Collection, CollectionOptions, FamilyInfo, FontStyle, FontWeight, FontWidth, GenericFamily};
use rustc_hash::FxHashMap;

use super::Face;

/// Families whose glyphs have the same widths, so that one stands in for another.
const EQUIVALENTS: [&[&str]; 6] = [
    &["arial", "helvetica", "liberation sans", "arimo"],
    &["times new roman", "times", "liberation serif", "tinos"],
    &["courier new", "courier", "liberation mono", "cousine"],
    &["arial narrow", "liberation sans narrow"],
    &["calibri", "carlito"],
    &["cambria", "caladea"],
];

pub(super) struct Family {
    info: FamilyInfo,
    faces: Vec<Arc<Face>>,
}

pub(super) struct System {
    /// Those that fontconfig prefers come first.
    families: Vec<Family>,
    by_name: FxHashMap<String, usize>,
}

pub(super) static SYSTEM: LazyLock<System> = LazyLock::new(System::scan);

impl Family {
    pub fn name(&self) -> &str {
        self.info.name()
    }

    pub fn face(&self, weight: f32, slant: FontStyle) -> Option<&Arc<Face>> {
        self.faces.get(self.info.match_index(FontWidth::NORMAL, slant, FontWeight::new(weight), true)?)
    }
}

impl System {
    fn scan() -> System {
        let mut collection = Collection::new(CollectionOptions { shared: false, system_fonts: true });
        let mut names: Vec<String> = collection.family_names().map(Into::into).collect();
        names.sort();
        let mut system = System { families: Vec::new(), by_name: FxHashMap::default() };
        for (name, generic) in [("sans", GenericFamily::SansSerif), ("monospace", GenericFamily::Monospace)] {
            let first = collection.generic_families(generic).next();
            system.add(name, first.and_then(|id| collection.family(id)));
        }
        names.iter().for_each(|name| system.add(name, collection.family_by_name(name)));
        for group in EQUIVALENTS {
            if let Some(&index) = group.iter().find_map(|&name| system.by_name.get(name)) {
                group.iter().for_each(|&name| _ = system.by_name.entry(name.into()).or_insert(index));
            }
        }
        system
    }

    fn add(&mut self, name: &str, info: Option<FamilyInfo>) {
        let Some(info) = info else { return };
        let index = self.families.iter().position(|family| family.info.id() == info.id()).unwrap_or_else(|| {
            let faces = info.fonts().iter().map(|font| Arc::new(Face::new(font.clone()))).collect();
            self.families.push(Family { info, faces });
            self.families.len() - 1
        });
        self.by_name.insert(name.to_lowercase(), index);
    }

    /// `name` is in lower case.
    pub fn family(&self, name: &str) -> Option<&Family> {
        Some(&self.families[*self.by_name.get(name)?])
    }

    pub fn families(&self) -> &[Family] {
        &self.families
    }
}
