//! Importing and exporting keys: <https://w3c.github.io/webcrypto/#dfn-KeyFormat>

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use tine_crypto::{CurveKey, Hash, RsaKey};
use tine_js::BufferSource;

use super::algorithm::{Algorithm, Name, curve_name};
use super::key::{Key, Material, Usage};
use crate::prelude::*;
use crate::webidl::require;

#[derive(Enumeration, Clone, Copy, PartialEq)]
pub enum KeyFormat {
    Raw,
    Spki,
    #[value("pkcs8")]
    Pkcs8,
    Jwk,
}

fn unsuitable(format: KeyFormat, name: Name) -> Throw {
    name.cannot(&format!("The '{}' format", format.as_str()))
}

fn invalid_key() -> Throw {
    Throw::dom("DataError", "The key data is not valid for this algorithm.")
}

fn secret(algorithm: &Algorithm, mut bytes: Vec<u8>) -> Result<Material> {
    let mut bits = bytes.len() * 8;
    if algorithm.name == Name::Hmac {
        bits = algorithm.optional_number("length")?.unwrap_or(bits);
        require(
            bits > 0 && bits.div_ceil(8) == bytes.len(),
            "DataError",
            "The HMAC key data does not have the key's length.",
        )?;
        super::operations::clear_spare_bits(&mut bytes, bits);
    } else if algorithm.name.is_aes() {
        require(bits != 192, "OperationError", "192-bit AES keys are not supported")?;
        require(matches!(bits, 128 | 256), "DataError", "AES key data must be 128 or 256 bits")?;
    }
    Ok(Material::Secret { bytes, bits })
}

fn read_bytes(format: KeyFormat, bytes: Vec<u8>, algorithm: &Algorithm) -> Result<Material> {
    let (is_rsa, is_private) = (algorithm.name.is_rsa(), format == KeyFormat::Pkcs8);
    let material = match (format, algorithm.curve()?) {
        (KeyFormat::Raw, Some(curve)) => CurveKey::from_public(curve, &bytes).map(Material::Curve),
        (KeyFormat::Raw, None) if !is_rsa => return secret(algorithm, bytes),
        (_, Some(curve)) => CurveKey::from_der(curve, &bytes, is_private).map(Material::Curve),
        (KeyFormat::Spki | KeyFormat::Pkcs8, None) if is_rsa => {
            RsaKey::from_der(&bytes, is_private).map(|key| Material::Rsa(key.into()))
        }
        _ => return Err(unsuitable(format, algorithm.name)),
    };
    material.ok_or_else(invalid_key)
}

/// The members of a JSON Web Key that say what it is for: <https://w3c.github.io/webcrypto/#jwk-mapping>
fn jwk_labels(key: &Key) -> [(&'static str, Option<String>); 3] {
    let hash_bits = key.hash.map_or("", |hash| &Name::Sha(hash).as_str()["SHA-".len()..]);
    let alg = match (key.name, &key.material) {
        (Name::Hmac, _) => Some(format!("HS{hash_bits}")),
        (Name::RsaPkcs1, _) => Some(format!("RS{hash_bits}")),
        (Name::RsaPss, _) => Some(format!("PS{hash_bits}")),
        (Name::RsaOaep, _) if key.hash == Some(Hash::Sha1) => Some("RSA-OAEP".into()),
        (Name::RsaOaep, _) => Some(format!("RSA-OAEP-{hash_bits}")),
        (Name::Ed25519, _) => Some("Ed25519".into()),
        (name, Material::Secret { bits, .. }) => Some(format!("A{bits}{}", &name.as_str()["AES-".len()..])),
        _ => None,
    };
    let (kty, crv) = match &key.material {
        Material::Secret { .. } => ("oct", None),
        Material::Rsa(_) => ("RSA", None),
        Material::Curve(key) => (if key.curve.is_nist() { "EC" } else { "OKP" }, Some(curve_name(key.curve).into())),
    };
    [("alg", alg), ("crv", crv), ("kty", Some(kty.into()))]
}

fn import_jwk(
    realm: Realm,
    jwk: Object,
    algorithm: &Algorithm,
    is_extractable: bool,
    usages: Vec<Usage>,
) -> Result<Key> {
    let mut members = BTreeMap::new();
    for name in ["alg", "crv", "d", "e", "k", "kty", "n", "p", "q", "use", "x", "y"] {
        members.extend(jwk.get::<Option<String>>(realm, name)?.map(|text| (name, text)));
    }
    let (member, is_private) =
        (|name: &str| URL_SAFE_NO_PAD.decode(members.get(name)?).ok(), members.contains_key("d"));
    let material = match (algorithm.name, algorithm.curve()?) {
        (Name::Hkdf | Name::Pbkdf2, _) => return Err(unsuitable(KeyFormat::Jwk, algorithm.name)),
        (_, Some(curve)) => CurveKey::from_members(curve, &member, is_private).map(Material::Curve),
        (name, _) if name.is_rsa() => RsaKey::from_members(&member, is_private).map(|key| Material::Rsa(key.into())),
        _ => member("k").map(|bytes| secret(algorithm, bytes)).transpose()?,
    };
    let key = Key::new(algorithm, material.ok_or_else(invalid_key)?, is_extractable, usages)?;

    let consistent = |name: &str, is_consistent: bool| {
        require(
            is_consistent,
            "DataError",
            &format!("The JWK \"{name}\" member was inconsistent with that specified by the Web Crypto call"),
        )
    };
    for (name, expected) in jwk_labels(&key) {
        let found = members.get(name).map(|text| if text == "EdDSA" { "Ed25519" } else { text });
        consistent(name, expected.is_none() || found == expected.as_deref() || name == "alg" && found.is_none())?;
    }
    let purpose = if key.name.usages().contains(&Usage::Sign) { "sig" } else { "enc" };
    consistent("use", key.usages.is_empty() || members.get("use").is_none_or(|found| found == purpose))?;
    consistent("ext", !is_extractable || jwk.get::<Option<bool>>(realm, "ext")? != Some(false))?;
    let allowed = jwk.get::<Option<Vec<String>>>(realm, "key_ops")?;
    let covers =
        |allowed: Vec<String>| key.usages.iter().all(|usage| allowed.iter().any(|name| name == usage.as_str()));
    consistent("key_ops", allowed.is_none_or(covers)).map(|()| key)
}

pub fn import_bytes(
    format: KeyFormat,
    bytes: Vec<u8>,
    algorithm: &Algorithm,
    is_extractable: bool,
    usages: Vec<Usage>,
) -> Result<Key> {
    let is_kdf = matches!(algorithm.name, Name::Hkdf | Name::Pbkdf2);
    require(!(is_kdf && is_extractable), "SyntaxError", "KDF keys must set extractable=false")?;
    Key::new(algorithm, read_bytes(format, bytes, algorithm)?, is_extractable, usages)
}

pub fn import(
    realm: Realm,
    format: KeyFormat,
    data: Value,
    algorithm: &Algorithm,
    is_extractable: bool,
    usages: Vec<Usage>,
) -> Result<Key> {
    if let Name::Sha(_) = algorithm.name {
        return Err(algorithm.name.cannot("importKey"));
    }
    if format != KeyFormat::Jwk {
        return import_bytes(format, BufferSource::from_js(realm, data)?.0, algorithm, is_extractable, usages);
    }
    let jwk = data.as_object().filter(|_| !BufferSource::matches(data));
    let jwk = jwk.ok_or_else(|| Throw::type_error("Key data must be an object for JWK import"))?;
    import_jwk(realm, jwk, algorithm, is_extractable, usages)
}

fn to_jwk(key: &Key) -> Option<Vec<u8>> {
    let numbers = match &key.material {
        Material::Secret { bytes, .. } => vec![("k", bytes.clone())],
        Material::Rsa(key) => key.members()?,
        Material::Curve(key) => key.members(),
    };
    let usages: Vec<_> = key.usages.iter().map(Usage::as_str).collect();
    let mut jwk = BTreeMap::<_, serde_json::Value>::from([("ext", true.into()), ("key_ops", usages.into())]);
    jwk.extend(numbers.into_iter().map(|(name, bytes)| (name, URL_SAFE_NO_PAD.encode(bytes).into())));
    jwk.extend(jwk_labels(key).into_iter().filter_map(|(name, text)| Some((name, text?.into()))));
    serde_json::to_vec(&jwk).ok()
}

/// A JSON Web Key comes as its text.
pub fn export(format: KeyFormat, key: &Key) -> Result<Vec<u8>> {
    require(key.is_extractable, "InvalidAccessError", "key is not extractable")?;
    let bytes = match (format, &key.material) {
        (KeyFormat::Jwk, _) => to_jwk(key),
        (KeyFormat::Raw, Material::Secret { bytes, .. }) => Some(bytes.clone()),
        (_, Material::Secret { .. }) | (KeyFormat::Raw, Material::Rsa(_)) => return Err(unsuitable(format, key.name)),
        (_, material) if (material.kind() == "private") != (format == KeyFormat::Pkcs8) => {
            return Err(Throw::dom("InvalidAccessError", "The key is not of the expected type"));
        }
        (KeyFormat::Raw, Material::Curve(key)) => Some(key.public.clone()),
        (_, Material::Curve(key)) => key.to_der(),
        (_, Material::Rsa(key)) => key.to_der(),
    };
    bytes.ok_or_else(super::operations::failure)
}
