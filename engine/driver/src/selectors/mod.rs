//! Playwright's selectors: <https://playwright.dev/docs/other-locators>

mod css_matching;
mod css_syntax;
mod custom;
mod describe;
mod proximity;
mod query;
mod role;
pub(crate) mod scanner;
mod suggest;
mod syntax;
#[cfg(test)]
mod tests;

pub use self::css_syntax::Css;
pub use self::custom::CustomEngine;
pub use self::proximity::Relation;
pub use self::role::RoleQuery;
pub use self::suggest::suggest;
use crate::aria::references::References;
use crate::prelude::*;

/// How deep selectors may stand inside one another.
const MAX_NESTING: usize = 32;

/// Each part looks inside, or chooses among, what the parts before it have found.
#[derive(Clone, Default, Debug)]
pub struct Selector {
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub enum Part {
    Css(Css),
    XPath(String),
    /// The innermost elements whose text matches.
    Text(Pattern),
    /// Elements of which a run of their own text nodes matches.
    OwnText(Pattern),
    /// A search by text that stays out of shadow trees.
    Light(Box<Part>),
    Label(Pattern),
    /// Any of the attributes matches.
    Attribute {
        names: Vec<String>,
        pattern: Pattern,
        is_test_id: bool,
    },
    Role(Box<RoleQuery>),
    HasText {
        pattern: Pattern,
        is_wanted: bool,
    },
    Has {
        inner: Selector,
        is_wanted: bool,
    },
    Visible(bool),
    /// From 0, or -1 for the last.
    Nth(i64),
    And(Selector),
    Or(Selector),
    Within(Selector),
    Near {
        relation: Relation,
        anchor: Selector,
        max_distance: Option<f64>,
    },
    /// What has this reference in the latest ARIA snapshot.
    AriaReference(String),
    Custom(CustomEngine, String),
    EnterFrame,
    /// Only comes first. The rest is looked for in every frame, and may match in one.
    AnyFrame,
    /// Names the whole in logs.
    Description(String),
    /// A part in one of the older notations, which logs repeat as it was written.
    Written(String, Box<Part>),
}

impl Selector {
    pub fn then(mut self, part: Part) -> Selector {
        self.parts.push(part);
        self
    }
}

impl Part {
    fn needs_layout(&self) -> bool {
        match self {
            Part::Css(css) => css.needs_layout,
            Part::Role(_) | Part::Visible(_) | Part::Near { .. } => true,
            Part::Has { inner, .. } | Part::And(inner) | Part::Or(inner) | Part::Within(inner) => {
                inner.parts.iter().any(Part::needs_layout)
            }
            Part::Written(_, part) => part.needs_layout(),
            _ => false,
        }
    }
}

/// The elements that parts without [`Part::EnterFrame`] find from `root`.
pub(crate) fn find(parts: &[Part], root: NodeId) -> Result<Vec<NodeId>> {
    // A reference may lead into another frame, where the later parts go on.
    let root = match parts {
        [Part::Written(_, first), ..] if let Part::AriaReference(name) = &**first => {
            References::find(root, name).unwrap_or(root)
        }
        _ => root,
    };
    let look = |page: &Inspector| query::Query::new(page).run(parts, root);
    let needs_layout = parts.iter().any(Part::needs_layout);
    custom::with_answers(|| if needs_layout { inspect(root, look) } else { crate::inspector::inspect_tree(look) })
}
