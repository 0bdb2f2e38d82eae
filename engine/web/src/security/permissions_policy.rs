//! <https://w3c.github.io/webappsec-permissions-policy/>

use http::HeaderMap;
use url::Origin;

use crate::prelude::*;

/// The features that a policy controls. Without one, each is for the top document and the frames of its origin.
#[rustfmt::skip]
const CONTROLLED: &[&str] = &[
    "accelerometer", "camera", "clipboard-read", "clipboard-write", "fullscreen", "geolocation", "gyroscope",
    "local-fonts", "magnetometer", "microphone", "midi", "screen-wake-lock",
];

/// Features, each with the origins that may use it. An origin is `*`, or may have `*.` before its host.
#[derive(Clone, Default, Debug)]
pub(crate) struct Allowlists(Vec<(String, Vec<String>)>);

impl Allowlists {
    pub fn declared_in(headers: &HeaderMap, own: &Origin) -> Allowlists {
        let values = headers.get_all("permissions-policy").iter().filter_map(|value| value.to_str().ok());
        let parse = |member: &str| {
            let (feature, list) = member.split(';').next()?.split_once('=')?;
            let origins = list.split(['(', ')', ' ']).filter_map(|item| match item {
                "*" => Some(item.into()),
                "self" => Some(own.ascii_serialization()),
                _ => to_pattern(item.strip_prefix('"')?.strip_suffix('"')?),
            });
            Some((feature.trim().into(), origins.collect()))
        };
        // The last member of a dictionary with a name is the one that counts.
        Allowlists(values.flat_map(|value| value.split(',')).filter_map(parse).rev().collect())
    }

    /// What an `<iframe>` hands on to its frame.
    pub fn delegated_by(owner: &Element) -> Allowlists {
        let own = owner.window().map_or_else(Origin::new_opaque, |window| window.origin.clone());
        let src = owner.attribute(&local_name!("src")).filter(|_| !owner.has(&local_name!("srcdoc")));
        let src = src.and_then(|src| owner.document().parse_url(&src)).filter(|url| url.scheme() != "about");
        let is_opaque = super::sandbox::declared_by(owner)
            .contains(super::sandbox::Sandbox::SANDBOXED_ORIGIN_BROWSING_CONTEXT_FLAG);
        let src = if is_opaque { Origin::new_opaque() } else { src.map_or(own.clone(), |url| url.origin()) };
        let parse = |directive: &str| {
            let mut words = directive.split_ascii_whitespace().peekable();
            let feature = words.next()?.into();
            let implied = words.peek().is_none().then_some("'src'");
            let origins = words.chain(implied).filter_map(|word| match &*word.to_ascii_lowercase() {
                "*" => Some(word.into()),
                "'self'" => Some(own.ascii_serialization()),
                "'src'" => Some(src.ascii_serialization()),
                _ => to_pattern(word),
            });
            Some((feature, origins.collect()))
        };
        let allow = owner.attribute(&local_name!("allow")).unwrap_or_default();
        let legacy = owner.has(&local_name!("allowfullscreen")).then_some("fullscreen *");
        Allowlists(allow.split(';').chain(legacy).filter_map(parse).collect())
    }

    /// `None` if it says nothing of the feature.
    fn permits(&self, feature: &str, origin: &Origin) -> Option<bool> {
        let (origin, (_, patterns)) = (origin.ascii_serialization(), self.0.iter().find(|entry| entry.0 == feature)?);
        Some(patterns.iter().any(|pattern| match pattern.split_once('*') {
            Some((start, end)) => origin.starts_with(start) && origin.ends_with(end),
            None => *pattern == origin,
        }))
    }
}

fn to_pattern(text: &str) -> Option<String> {
    const ANY_LABEL: &str = "://any-label.";
    let origin = Url::parse(&text.replacen("://*.", ANY_LABEL, 1)).ok()?.origin();
    origin.is_tuple().then(|| origin.ascii_serialization().replacen(ANY_LABEL, "://*.", 1))
}

/// <https://w3c.github.io/webappsec-permissions-policy/#is-feature-enabled>
pub(crate) fn allows(window: &Window, feature: &str) -> bool {
    if !CONTROLLED.contains(&feature) {
        return true;
    }
    let (policies, origin) = (window.policies(), &window.origin);
    let is_inherited = window.frame().and_then(|frame| frame.parent()).is_none_or(|parent| {
        let parent = parent.window();
        allows(&parent, feature)
            && parent.policies().declared_features.permits(feature, origin) != Some(false)
            && policies.delegated_features.permits(feature, origin).unwrap_or(parent.origin == *origin)
    });
    is_inherited && policies.declared_features.permits(feature, origin) != Some(false)
}
