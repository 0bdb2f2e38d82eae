//! <https://w3c.github.io/webappsec-referrer-policy/>

use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum ReferrerPolicy {
    #[default]
    #[value("")]
    Default,
    NoReferrer,
    NoReferrerWhenDowngrade,
    SameOrigin,
    Origin,
    StrictOrigin,
    OriginWhenCrossOrigin,
    StrictOriginWhenCrossOrigin,
    UnsafeUrl,
}

impl ReferrerPolicy {
    pub(crate) fn declared_in(headers: &http::HeaderMap) -> Option<ReferrerPolicy> {
        super::cors::list(headers, http::header::REFERRER_POLICY).filter_map(ReferrerPolicy::parse).last()
    }

    /// <https://html.spec.whatwg.org/#meta-referrer>
    pub(crate) fn from_meta(content: &str) -> Option<ReferrerPolicy> {
        match &*content.to_ascii_lowercase() {
            "" => None,
            "never" => Some(ReferrerPolicy::NoReferrer),
            "always" => Some(ReferrerPolicy::UnsafeUrl),
            "origin-when-crossorigin" => Some(ReferrerPolicy::OriginWhenCrossOrigin),
            name => ReferrerPolicy::parse(name),
        }
    }

    /// <https://w3c.github.io/webappsec-referrer-policy/#determine-requests-referrer>
    pub fn referrer_for(self, mut source: Url, target: &Url) -> Option<String> {
        use ReferrerPolicy::*;
        let (is_same_origin, is_downgrade) =
            (source.origin() == target.origin(), source.scheme() == "https" && !tine_net::is_trustworthy(target));
        let sends_path = match self {
            _ if !matches!(source.scheme(), "http" | "https") => return None,
            NoReferrer => return None,
            SameOrigin if !is_same_origin => return None,
            Default | NoReferrerWhenDowngrade | StrictOrigin | StrictOriginWhenCrossOrigin if is_downgrade => {
                return None;
            }
            Origin | StrictOrigin => false,
            NoReferrerWhenDowngrade | SameOrigin | UnsafeUrl => true,
            Default | OriginWhenCrossOrigin | StrictOriginWhenCrossOrigin => is_same_origin,
        };
        source.set_fragment(None);
        let _ = (source.set_username(""), source.set_password(None));
        Some(if sends_path { source.into() } else { source.origin().ascii_serialization() + "/" })
    }
}
