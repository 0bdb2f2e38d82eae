//! <https://w3c.github.io/webcrypto/#cryptokey-interface>

use std::sync::Arc;

use tine_crypto::{CurveKey, Hash, RsaKey};

use super::algorithm::{Algorithm, Name, curve_name};
use crate::html::structured_clone::Serializable;
use crate::prelude::*;
use crate::webidl::require;

/// In the order in which Chromium lists them.
#[derive(Enumeration, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Encrypt,
    Decrypt,
    Sign,
    Verify,
    #[value("deriveKey")]
    DeriveKey,
    #[value("deriveBits")]
    DeriveBits,
    #[value("wrapKey")]
    WrapKey,
    #[value("unwrapKey")]
    UnwrapKey,
}

impl Usage {
    pub fn is_public(self) -> bool {
        matches!(self, Usage::Encrypt | Usage::Verify | Usage::WrapKey)
    }
}

pub enum Material {
    /// The last byte may have bits to spare.
    Secret {
        bytes: Vec<u8>,
        bits: usize,
    },
    Rsa(Box<RsaKey>),
    Curve(CurveKey),
}

impl Material {
    pub fn kind(&self) -> &'static str {
        match self {
            Material::Secret { .. } => "secret",
            Material::Rsa(key) if key.is_private() => "private",
            Material::Curve(key) if key.is_private() => "private",
            _ => "public",
        }
    }
}

pub struct Key {
    pub name: Name,
    pub hash: Option<Hash>,
    pub material: Material,
    pub is_extractable: bool,
    pub usages: Vec<Usage>,
}

impl Key {
    pub fn new(algorithm: &Algorithm, material: Material, is_extractable: bool, mut usages: Vec<Usage>) -> Result<Key> {
        let (name, kind) = (algorithm.name, material.kind());
        let suits = |usage: &Usage| {
            name.usages().contains(usage) && (kind == "secret" || usage.is_public() == (kind == "public"))
        };
        require(usages.iter().all(suits), "SyntaxError", "Cannot create a key using the specified key usages.")?;
        require(kind == "public" || !usages.is_empty(), "SyntaxError", "Usages cannot be empty when creating a key.")?;
        usages.sort();
        usages.dedup();
        Ok(Key { name, hash: algorithm.key_hash()?, material, is_extractable, usages })
    }

    pub fn require_usable(&self, algorithm: &Algorithm, usage: Usage) -> Result<()> {
        if !algorithm.name.usages().contains(&usage) {
            return Err(algorithm.name.cannot(usage.as_str()));
        }
        require(self.name == algorithm.name, "InvalidAccessError", "key.algorithm does not match that of operation")?;
        require(self.usages.contains(&usage), "InvalidAccessError", "key.usages does not permit this operation")
    }

    fn describe_algorithm(&self, realm: Realm) -> Result<Object> {
        let named = |name: Name| Object::new(realm).with(realm, "name", name.as_str());
        let algorithm = named(self.name);
        if let Some(hash) = self.hash {
            algorithm.with(realm, "hash", named(Name::Sha(hash)));
        }
        Ok(match &self.material {
            Material::Secret { bits, .. } if !matches!(self.name, Name::Hkdf | Name::Pbkdf2) => {
                algorithm.with(realm, "length", *bits)
            }
            Material::Rsa(key) => algorithm.with(realm, "modulusLength", key.bits()).with(
                realm,
                "publicExponent",
                Object::uint8_array(realm, &key.exponent())?,
            ),
            Material::Curve(key) if key.curve.is_nist() => algorithm.with(realm, "namedCurve", curve_name(key.curve)),
            _ => algorithm,
        })
    }
}

#[derive(Native)]
#[native(secure)]
pub struct CryptoKey {
    pub key: Arc<Key>,
}

impl From<Key> for CryptoKey {
    fn from(key: Key) -> CryptoKey {
        CryptoKey { key: Arc::new(key) }
    }
}

#[interface]
impl CryptoKey {
    #[get]
    fn r#type(&self) -> &str {
        self.key.material.kind()
    }

    #[get]
    fn extractable(&self) -> bool {
        self.key.is_extractable
    }

    #[get]
    fn algorithm(&self, realm: Realm) -> Result<Object> {
        self.key.describe_algorithm(realm)
    }

    #[get]
    fn usages(&self) -> Vec<Usage> {
        self.key.usages.clone()
    }
}

submit!(Serializable {
    capture: |native| {
        let key = native.cast::<CryptoKey>()?.key.clone();
        Some(Arc::new(move |realm| CryptoKey { key: key.clone() }.to_js(realm)))
    },
});
