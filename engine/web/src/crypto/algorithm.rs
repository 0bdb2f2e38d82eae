//! <https://w3c.github.io/webcrypto/#algorithm-normalization>

use tine_crypto::{Curve, Hash};
use tine_js::BufferSource;

use super::key::Usage;
use crate::prelude::*;
use crate::webidl::EnforcedU32;

#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    Sha(Hash),
    Hmac,
    AesCbc,
    AesCtr,
    AesGcm,
    AesKw,
    Hkdf,
    Pbkdf2,
    RsaPkcs1,
    RsaPss,
    RsaOaep,
    Ecdsa,
    Ecdh,
    Ed25519,
    X25519,
}

const SIGNING: &[Usage] = &[Usage::Sign, Usage::Verify];
const WRAPPING: &[Usage] = &[Usage::WrapKey, Usage::UnwrapKey];
const ENCRYPTING: &[Usage] = &[Usage::Encrypt, Usage::Decrypt, Usage::WrapKey, Usage::UnwrapKey];
const DERIVING: &[Usage] = &[Usage::DeriveKey, Usage::DeriveBits];

const ALGORITHMS: [(Name, &str, &[Usage]); 18] = [
    (Name::Sha(Hash::Sha1), "SHA-1", &[]),
    (Name::Sha(Hash::Sha256), "SHA-256", &[]),
    (Name::Sha(Hash::Sha384), "SHA-384", &[]),
    (Name::Sha(Hash::Sha512), "SHA-512", &[]),
    (Name::Hmac, "HMAC", SIGNING),
    (Name::AesCbc, "AES-CBC", ENCRYPTING),
    (Name::AesCtr, "AES-CTR", ENCRYPTING),
    (Name::AesGcm, "AES-GCM", ENCRYPTING),
    (Name::AesKw, "AES-KW", WRAPPING),
    (Name::Hkdf, "HKDF", DERIVING),
    (Name::Pbkdf2, "PBKDF2", DERIVING),
    (Name::RsaPkcs1, "RSASSA-PKCS1-v1_5", SIGNING),
    (Name::RsaPss, "RSA-PSS", SIGNING),
    (Name::RsaOaep, "RSA-OAEP", ENCRYPTING),
    (Name::Ecdsa, "ECDSA", SIGNING),
    (Name::Ecdh, "ECDH", DERIVING),
    (Name::Ed25519, "Ed25519", SIGNING),
    (Name::X25519, "X25519", DERIVING),
];

const CURVES: [(Curve, &str); 4] =
    [(Curve::P256, "P-256"), (Curve::P384, "P-384"), (Curve::Ed25519, "Ed25519"), (Curve::X25519, "X25519")];

pub fn curve_name(curve: Curve) -> &'static str {
    CURVES.iter().find(|entry| entry.0 == curve).expect("every curve is listed").1
}

pub fn unsupported(what: String) -> Throw {
    Throw::dom("NotSupportedError", format!("{what} is not supported."))
}

impl Name {
    fn entry(self) -> &'static (Name, &'static str, &'static [Usage]) {
        ALGORITHMS.iter().find(|entry| entry.0 == self).expect("every algorithm is listed")
    }

    pub fn as_str(self) -> &'static str {
        self.entry().1
    }

    pub fn usages(self) -> &'static [Usage] {
        self.entry().2
    }

    pub fn is_aes(self) -> bool {
        matches!(self, Name::AesCbc | Name::AesCtr | Name::AesGcm | Name::AesKw)
    }

    pub fn is_rsa(self) -> bool {
        matches!(self, Name::RsaPkcs1 | Name::RsaPss | Name::RsaOaep)
    }

    pub fn cannot(self, operation: &str) -> Throw {
        unsupported(format!("{operation} with {}", self.as_str()))
    }
}

/// An algorithm's name, and the object from which an operation reads its parameters.
pub struct Algorithm {
    pub name: Name,
    realm: Held<Realm>,
    parameters: Held<Object>,
}

impl FromJs for Algorithm {
    fn from_js(realm: Realm, value: Value) -> Result<Algorithm> {
        let parameters =
            value.as_object().unwrap_or_else(|| Object::with_prototype(realm, Value::NULL).with(realm, "name", value));
        let text = parameters.get::<Option<String>>(realm, "name")?.ok_or_else(|| missing("name"))?;
        let entry = ALGORITHMS.iter().find(|entry| entry.1.eq_ignore_ascii_case(&text));
        let name = entry.ok_or_else(|| unsupported(format!("The algorithm '{text}'")))?.0;
        Ok(Algorithm { name, realm: Held::new(realm), parameters: Held::new(parameters) })
    }
}

fn missing(member: &str) -> Throw {
    Throw::type_error(format!("Algorithm: {member}: Missing required property"))
}

impl Algorithm {
    pub fn optional<T: FromJs>(&self, member: &'static str) -> Result<Option<T>> {
        self.parameters.get().get(self.realm.get(), member)
    }

    pub fn required<T: FromJs>(&self, member: &'static str) -> Result<T> {
        self.optional(member)?.ok_or_else(|| missing(member))
    }

    pub fn bytes(&self, member: &'static str) -> Result<Vec<u8>> {
        Ok(self.required::<BufferSource>(member)?.0)
    }

    pub fn number(&self, member: &'static str) -> Result<usize> {
        Ok(self.required::<EnforcedU32>(member)?.0 as usize)
    }

    pub fn optional_number(&self, member: &'static str) -> Result<Option<usize>> {
        Ok(self.optional::<EnforcedU32>(member)?.map(|number| number.0 as usize))
    }

    pub fn as_hash(&self) -> Result<Hash> {
        if let Name::Sha(hash) = self.name { Ok(hash) } else { Err(self.name.cannot("Hashing")) }
    }

    pub fn hash(&self) -> Result<Hash> {
        self.required::<Algorithm>("hash")?.as_hash()
    }

    /// The hash that keys of this algorithm are bound to.
    pub fn key_hash(&self) -> Result<Option<Hash>> {
        (self.name == Name::Hmac || self.name.is_rsa()).then(|| self.hash()).transpose()
    }

    /// `None` if the algorithm uses no curve.
    pub fn curve(&self) -> Result<Option<Curve>> {
        Ok(Some(match self.name {
            Name::Ed25519 => Curve::Ed25519,
            Name::X25519 => Curve::X25519,
            Name::Ecdsa | Name::Ecdh => {
                let name: String = self.required("namedCurve")?;
                let entry = CURVES.iter().find(|entry| entry.0.is_nist() && entry.1 == name);
                entry.ok_or_else(|| unsupported(format!("The curve '{name}'")))?.0
            }
            _ => return Ok(None),
        }))
    }

    /// The size in bits of a secret key to generate or derive, if the algorithm fixes one.
    pub fn key_bits(&self) -> Result<Option<usize>> {
        let bits = match self.name {
            Name::Hkdf | Name::Pbkdf2 => return Ok(None),
            Name::Hmac => {
                Some(self.optional_number("length")?.unwrap_or(self.hash()?.block_bits())).filter(|&bits| bits > 0)
            }
            name if name.is_aes() => Some(self.number("length")?).filter(|bits| matches!(bits, 128 | 256)),
            name => return Err(name.cannot("Making a secret key")),
        };
        let message = "A key's length must not be 0, and for AES it must be 128 or 256 bits.";
        bits.map(Some).ok_or_else(|| Throw::dom("OperationError", message))
    }
}
