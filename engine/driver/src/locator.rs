//! A selector and where it starts. It is looked up anew each time that it is used.

use tine_web::dom::Document;
use tine_web::event_loop::Watch;
use tine_web::html::Window;

use crate::prelude::*;
use crate::preview::preview;
use crate::selectors::{self, Part, Selector};
use crate::states::State;

const MAX_LISTED_MATCHES: usize = 10;

#[derive(Clone)]
pub struct Locator {
    pub frame: Rc<Frame>,
    /// The node that it looks inside, in the place of the frame's document, and the window that this was found in.
    pub root: Option<(Gc<Node>, Gc<Window>)>,
    /// With no parts, it stands for the root itself.
    pub selector: Selector,
    /// Whether several matches are an error. Otherwise the first counts.
    pub is_strict: bool,
}

impl Locator {
    pub fn new(frame: &Rc<Frame>, selector: Selector) -> Locator {
        Locator { frame: frame.clone(), root: None, selector, is_strict: true }
    }

    /// The node, if it stands for one and looks for none.
    pub(crate) fn fixed(&self) -> Option<&Gc<Node>> {
        self.root.as_ref().filter(|_| self.selector.parts.is_empty()).map(|(node, _)| node)
    }

    /// What it matches now. Nothing, while a frame on the way is missing.
    pub fn all(&self) -> Result<Vec<NodeId>> {
        let root = match &self.root {
            _ if !self.frame.window().is_active() => return Err(Error::DETACHED.into()),
            Some((_, window)) if !window.is_active() => return Err(Error::NAVIGATED.into()),
            Some((root, _)) => root.id,
            None => self.frame.document().id,
        };
        let [Part::AnyFrame, rest @ ..] = &self.selector.parts[..] else {
            return self.find(&self.selector.parts, root);
        };
        let is_inside = |frame: &Rc<Frame>| {
            frame.owner().is_some_and(|owner| dom().flat_ancestors(owner.id).any(|around| around == root))
        };
        let children = self.frame.children().into_iter().filter(|frame| self.root.is_none() || is_inside(frame));
        let documents = children.flat_map(|child| child.inclusive_descendants()).map(|frame| frame.document().id);
        let mut found: Vec<Vec<NodeId>> =
            std::iter::once(root).chain(documents).map(|root| self.find(rest, root)).collect::<Result<_>>()?;
        found.retain(|elements| !elements.is_empty());
        found.dedup();
        if found.len() > 1 {
            return Err(format!("{} matched elements in multiple frames", self.selector).into());
        }
        Ok(found.concat())
    }

    fn find(&self, mut parts: &[Part], mut root: NodeId) -> Result<Vec<NodeId>> {
        while let Some(entry) = parts.iter().position(|part| matches!(part, Part::EnterFrame)) {
            let owners = selectors::find(&parts[..entry], root)?;
            let Some(owner) = self.only(&parts[..entry], owners)? else { return Ok(Vec::new()) };
            match Frame::held_by(owner) {
                Some(frame) => (root, parts) = (frame.document().id, &parts[entry + 1..]),
                None => {
                    let (selector, found) = (Selector { parts: parts[..entry].to_vec() }, preview(&dom(), owner));
                    return Err(format!("Selector \"{selector}\" resolved to {found}, <iframe> was expected").into());
                }
            }
        }
        selectors::find(parts, root)
    }

    pub fn one(&self) -> Result<Option<NodeId>> {
        self.only(&self.selector.parts, self.all()?)
    }

    fn only(&self, parts: &[Part], elements: Vec<NodeId>) -> Result<Option<NodeId>> {
        if elements.len() < 2 || !self.is_strict {
            return Ok(elements.first().copied());
        }
        let line = |(&element, number)| {
            let other_name = selectors::suggest(element);
            format!("\n    {number}) {} aka {other_name}", preview(&dom(), element))
        };
        let lines: String = elements.iter().take(MAX_LISTED_MATCHES).zip(1..).map(line).collect();
        let (selector, count) = (Selector { parts: parts.to_vec() }, elements.len());
        let more = if count > MAX_LISTED_MATCHES { "\n    ..." } else { "" };
        Err(Error::Unsuitable(format!(
            "strict mode violation: {selector} resolved to {count} elements:{lines}{more}\n"
        )))
    }

    /// An element of a document. The log hears of it, with the word that `adjective` has for it, unless it is `known`.
    fn resolve_as(
        &self,
        progress: &Progress,
        known: Option<NodeId>,
        adjective: impl Fn(NodeId) -> &'static str,
    ) -> Result<Option<NodeId>> {
        let all = self.all()?;
        if let Some(fixed) = self.fixed() {
            let dom = dom();
            let element =
                dom.inclusive_ancestors(fixed.id).find(|&node| dom[node].is_element() && dom[node].is_connected());
            return element.map(Some).ok_or_else(|| Error::UNATTACHED.into());
        }
        let count = all.len();
        let Some(element) = self.only(&self.selector.parts, all)? else { return Ok(None) };
        let which =
            if count > 1 { &format!("{count} elements. Proceeding with the first one: ") } else { adjective(element) };
        progress.report(crate::Report::Target(element));
        if known != Some(element) {
            progress.log(format!("  locator resolved to {which}{}", preview(&dom(), element)));
        }
        Ok(Some(element))
    }

    pub fn resolve(&self, progress: &Progress) -> Result<Option<NodeId>> {
        self.resolve_again(progress, None)
    }

    /// `known` is what the log has last heard of.
    pub(crate) fn resolve_again(&self, progress: &Progress, known: Option<NodeId>) -> Result<Option<NodeId>> {
        self.resolve_as(progress, known, |_| "")
    }

    pub fn announce(&self, progress: &Progress) {
        if self.fixed().is_none() {
            progress.log(format!("waiting for {}", self.selector));
        }
    }

    /// Waits until there is one. A node that it stands for need not be in a document.
    pub async fn element(&self, progress: &Progress) -> Result<Gc<Node>> {
        if let Some(fixed) = self.fixed() {
            return self.all().map(|_| fixed.clone());
        }
        self.announce(progress);
        progress.retry(Watch::Page, || Ok(self.resolve(progress)?.map(node))).await
    }

    /// Gives the element, unless the state is one that holds without any.
    pub async fn wait_for_state(&self, progress: &Progress, state: State) -> Result<Option<Gc<Node>>> {
        let wants_none = matches!(state, State::Hidden | State::Detached);
        let wording = if state == State::Attached { String::new() } else { format!(" to be {}", state.name()) };
        progress.log(if self.fixed().is_some() {
            format!("  waiting for element{wording}")
        } else {
            format!("waiting for {}{wording}", self.selector)
        });
        let visibility =
            |element| if State::Visible.read(element).is_ok_and(|read| read.0) { "visible " } else { "hidden " };
        let attempt = || {
            let root = self.root.as_ref().map(|(root, _)| root.id);
            match root.filter(|&root| !dom()[root].is_connected() || Document::of(root).frame().is_none()) {
                Some(_) if wants_none && self.fixed().is_some() => return Ok(Some(None)),
                Some(_) => return self.all().and(Err(Error::UNATTACHED.into())),
                None => {}
            }
            Ok(match self.resolve_as(progress, None, visibility)? {
                Some(element) => state.read(element)?.0.then(|| (!wants_none).then(|| node(element))),
                None => wants_none.then_some(None),
            })
        };
        progress.retry_when_clear(Watch::Page, attempt).await
    }
}
