//! <https://html.spec.whatwg.org/#sandboxing>

pub(crate) use content_security_policy::sandboxing_directive::SandboxingFlagSet as Sandbox;
use content_security_policy::sandboxing_directive::parse_a_sandboxing_directive;

use crate::browser::Frame;
use crate::prelude::*;

/// What a sandbox forbids unless it has a keyword.
#[derive(Clone, Copy)]
pub(crate) enum Ability {
    Downloads,
    Forms,
    Modals,
    Popups,
    TopNavigation,
}

pub(super) fn declared_by(owner: &Element) -> Sandbox {
    let Some(tokens) = owner.attribute(&local_name!("sandbox")) else { return Sandbox::empty() };
    parse_a_sandboxing_directive(&tokens.split_ascii_whitespace().map(str::to_ascii_lowercase).collect::<Vec<_>>())
}

/// Tells the console of a refusal.
pub(crate) fn allows(window: &Window, ability: Ability) -> bool {
    let (flag, keyword) = match ability {
        Ability::Downloads => (Sandbox::SANDBOXED_DOWNLOADS_BROWSING_CONTEXT_FLAG, "allow-downloads"),
        Ability::Forms => (Sandbox::SANDBOXED_FORMS_BROWSING_CONTEXT_FLAG, "allow-forms"),
        Ability::Modals => (Sandbox::SANDBOXED_MODALS_FLAG, "allow-modals"),
        Ability::Popups => (Sandbox::SANDBOXED_AUXILIARY_NAVIGATION_BROWSING_CONTEXT_FLAG, "allow-popups"),
        Ability::TopNavigation if window.user_activation().is_active() => {
            (Sandbox::SANDBOXED_TOP_LEVEL_NAVIGATION_WITH_USER_ACTIVATION_BROWSING_CONTEXT_FLAG, "allow-top-navigation")
        }
        Ability::TopNavigation => (
            Sandbox::SANDBOXED_TOP_LEVEL_NAVIGATION_WITHOUT_USER_ACTIVATION_BROWSING_CONTEXT_FLAG,
            "allow-top-navigation",
        ),
    };
    let is_allowed = !window.policies().sandbox.contains(flag);
    if !is_allowed {
        super::complain(window, &format!("Blocked because the document is sandboxed, and '{keyword}' is not set."));
    }
    is_allowed
}

/// <https://html.spec.whatwg.org/#allowed-to-navigate>
pub(crate) fn allows_navigating(source: &Window, target: &Rc<Frame>) -> bool {
    let is_confined = source.policies().sandbox.contains(Sandbox::SANDBOXED_NAVIGATION_BROWSING_CONTEXT_FLAG);
    let Some(own) = source.frame().filter(|_| is_confined) else { return true };
    let page = target.page();
    if std::iter::successors(Some(target.clone()), |frame| frame.parent()).any(|frame| frame.id == own.id) {
        true
    } else if page.id == own.page().id {
        target.id == page.id && allows(source, Ability::TopNavigation)
    } else {
        page.opener.upgrade().is_some_and(|opener| opener.id == own.id)
    }
}

/// Kept in a popup's state: the flags of the sandbox that opened it.
#[derive(Default)]
pub(crate) struct PopupSandbox(pub Cell<Sandbox>);

pub(crate) fn for_popups_of(opener: &Window) -> Sandbox {
    let flags = opener.policies().sandbox;
    let propagates = flags.contains(Sandbox::SANDBOX_PROPOGATES_TO_AUXILIARY_BROWSING_CONTEXTS_FLAG);
    if propagates { flags } else { Sandbox::empty() }
}
