//! <https://webidl.spec.whatwg.org/#idl-DOMException>

use tine_js::Attributes;

use crate::prelude::*;

/// The constant and the name of each legacy code, from 1. Three codes have lost their name.
const CODES: [(&str, &str); 25] = [
    ("INDEX_SIZE_ERR", "IndexSizeError"),
    ("DOMSTRING_SIZE_ERR", ""),
    ("HIERARCHY_REQUEST_ERR", "HierarchyRequestError"),
    ("WRONG_DOCUMENT_ERR", "WrongDocumentError"),
    ("INVALID_CHARACTER_ERR", "InvalidCharacterError"),
    ("NO_DATA_ALLOWED_ERR", ""),
    ("NO_MODIFICATION_ALLOWED_ERR", "NoModificationAllowedError"),
    ("NOT_FOUND_ERR", "NotFoundError"),
    ("NOT_SUPPORTED_ERR", "NotSupportedError"),
    ("INUSE_ATTRIBUTE_ERR", "InUseAttributeError"),
    ("INVALID_STATE_ERR", "InvalidStateError"),
    ("SYNTAX_ERR", "SyntaxError"),
    ("INVALID_MODIFICATION_ERR", "InvalidModificationError"),
    ("NAMESPACE_ERR", "NamespaceError"),
    ("INVALID_ACCESS_ERR", "InvalidAccessError"),
    ("VALIDATION_ERR", ""),
    ("TYPE_MISMATCH_ERR", "TypeMismatchError"),
    ("SECURITY_ERR", "SecurityError"),
    ("NETWORK_ERR", "NetworkError"),
    ("ABORT_ERR", "AbortError"),
    ("URL_MISMATCH_ERR", "URLMismatchError"),
    ("QUOTA_EXCEEDED_ERR", "QuotaExceededError"),
    ("TIMEOUT_ERR", "TimeoutError"),
    ("INVALID_NODE_TYPE_ERR", "InvalidNodeTypeError"),
    ("DATA_CLONE_ERR", "DataCloneError"),
];

#[derive(Native)]
pub struct DOMException {
    pub name: String,
    pub message: String,
}

impl DOMException {
    /// An exception that the engine throws, with the stack of the running script.
    pub fn thrown(realm: Realm, name: &str, message: &str) -> Value {
        let exception = DOMException { name: name.into(), message: message.into() }.to_js(realm);
        let error = Throw::Error(message.into()).to_value(realm).as_object();
        if let Some((exception, error)) = exception.as_object().zip(error) {
            exception.define("stack", error.get(realm, "stack").unwrap_or_default(), Attributes::HIDDEN);
        }
        exception
    }
}

#[interface]
impl DOMException {
    #[constructor]
    fn construct(message: Option<String>, name: Option<String>) -> DOMException {
        DOMException { name: name.unwrap_or_else(|| "Error".into()), message: message.unwrap_or_default() }
    }

    #[get]
    fn name(&self) -> &str {
        &self.name
    }

    #[get]
    fn message(&self) -> &str {
        &self.message
    }

    #[get]
    fn code(&self) -> usize {
        CODES.iter().position(|(_, name)| !name.is_empty() && *name == self.name).map_or(0, |index| index + 1)
    }
}

extend!(DOMException, |members| {
    (1..).zip(CODES).for_each(|(code, (constant, _))| members.constant(constant, code.into()));
    members.finish_with(|realm, prototype| prototype.set_prototype(realm.error_prototype()));
});
