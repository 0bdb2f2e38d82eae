//! <https://w3c.github.io/webcrypto/#subtlecrypto-interface>
//!
//! A method does its work at once, and its promise settles in a later task.

use tine_js::BufferSource;

use super::algorithm::Algorithm;
use super::formats::{self, KeyFormat};
use super::key::{CryptoKey, Key, Usage};
use super::operations;
use crate::prelude::*;

#[derive(Native)]
#[native(secure)]
pub struct SubtleCrypto;

fn later<T: ToJs>(realm: Realm, outcome: Result<T>) -> Result<Promise> {
    Ok(GlobalScope::promise(realm, std::future::ready(outcome.map(|result| Held::new(result.to_js(realm))))))
}

fn bytes_later(realm: Realm, bytes: Result<Vec<u8>>) -> Result<Promise> {
    later(realm, bytes.and_then(|bytes| Object::array_buffer(realm, &bytes)))
}

fn generate(realm: Realm, algorithm: &Algorithm, is_extractable: bool, usages: Vec<Usage>) -> Result<Value> {
    let create =
        |material, is_extractable, usages| Key::new(algorithm, material, is_extractable, usages).map(CryptoKey::from);
    let (own, public) = operations::generate(algorithm)?;
    let Some(public) = public else { return Ok(create(own, is_extractable, usages)?.to_js(realm)) };
    let (public_usages, private_usages) = usages.iter().partition(|usage| usage.is_public());
    let pair = Object::new(realm).with(realm, "privateKey", create(own, is_extractable, private_usages)?);
    Ok(pair.with(realm, "publicKey", create(public, true, public_usages)?).value())
}

fn crypt(algorithm: &Algorithm, key: &Key, data: &[u8], usage: Usage) -> Result<Vec<u8>> {
    key.require_usable(algorithm, usage)?;
    operations::crypt(algorithm, key, data, usage.is_public())
}

#[interface]
impl SubtleCrypto {
    fn digest(&self, realm: Realm, algorithm: Algorithm, data: BufferSource) -> Result<Promise> {
        bytes_later(realm, Ok(algorithm.as_hash()?.digest(&data.0)))
    }

    fn encrypt(&self, realm: Realm, algorithm: Algorithm, key: Gc<CryptoKey>, data: BufferSource) -> Result<Promise> {
        bytes_later(realm, crypt(&algorithm, &key.key, &data.0, Usage::Encrypt))
    }

    fn decrypt(&self, realm: Realm, algorithm: Algorithm, key: Gc<CryptoKey>, data: BufferSource) -> Result<Promise> {
        bytes_later(realm, crypt(&algorithm, &key.key, &data.0, Usage::Decrypt))
    }

    fn sign(&self, realm: Realm, algorithm: Algorithm, key: Gc<CryptoKey>, data: BufferSource) -> Result<Promise> {
        key.key.require_usable(&algorithm, Usage::Sign)?;
        bytes_later(realm, operations::sign(&algorithm, &key.key, &data.0))
    }

    fn verify(
        &self,
        realm: Realm,
        algorithm: Algorithm,
        key: Gc<CryptoKey>,
        signature: BufferSource,
        data: BufferSource,
    ) -> Result<Promise> {
        key.key.require_usable(&algorithm, Usage::Verify)?;
        later(realm, operations::verify(&algorithm, &key.key, &data.0, &signature.0))
    }

    fn generate_key(
        &self,
        realm: Realm,
        algorithm: Algorithm,
        extractable: bool,
        usages: Vec<Usage>,
    ) -> Result<Promise> {
        super::note_draw();
        later(realm, generate(realm, &algorithm, extractable, usages))
    }

    fn derive_bits(
        &self,
        realm: Realm,
        algorithm: Algorithm,
        key: Gc<CryptoKey>,
        length: Option<Nullable<u32>>,
    ) -> Result<Promise> {
        key.key.require_usable(&algorithm, Usage::DeriveBits)?;
        bytes_later(realm, operations::derive(&algorithm, &key.key, length.and_then(|length| Some(length.0? as usize))))
    }

    fn derive_key(
        &self,
        realm: Realm,
        algorithm: Algorithm,
        key: Gc<CryptoKey>,
        derived: Algorithm,
        extractable: bool,
        usages: Vec<Usage>,
    ) -> Result<Promise> {
        key.key.require_usable(&algorithm, Usage::DeriveKey)?;
        let bytes = operations::derive(&algorithm, &key.key, derived.key_bits()?)?;
        later(realm, formats::import_bytes(KeyFormat::Raw, bytes, &derived, extractable, usages).map(CryptoKey::from))
    }

    fn import_key(
        &self,
        realm: Realm,
        format: KeyFormat,
        data: Value,
        algorithm: Algorithm,
        extractable: bool,
        usages: Vec<Usage>,
    ) -> Result<Promise> {
        later(realm, formats::import(realm, format, data, &algorithm, extractable, usages).map(CryptoKey::from))
    }

    fn export_key(&self, realm: Realm, format: KeyFormat, key: Gc<CryptoKey>) -> Result<Promise> {
        match formats::export(format, &key.key) {
            Ok(text) if format == KeyFormat::Jwk => later(realm, realm.parse_json(&String::from_utf8_lossy(&text))),
            bytes => bytes_later(realm, bytes),
        }
    }

    fn wrap_key(
        &self,
        realm: Realm,
        format: KeyFormat,
        key: Gc<CryptoKey>,
        wrapper: Gc<CryptoKey>,
        algorithm: Algorithm,
    ) -> Result<Promise> {
        bytes_later(realm, crypt(&algorithm, &wrapper.key, &formats::export(format, &key.key)?, Usage::WrapKey))
    }

    fn unwrap_key(
        &self,
        realm: Realm,
        format: KeyFormat,
        wrapped: BufferSource,
        wrapper: Gc<CryptoKey>,
        algorithm: Algorithm,
        unwrapped: Algorithm,
        extractable: bool,
        usages: Vec<Usage>,
    ) -> Result<Promise> {
        let bytes = crypt(&algorithm, &wrapper.key, &wrapped.0, Usage::UnwrapKey)?;
        let data = match format {
            KeyFormat::Jwk => realm
                .parse_json(&String::from_utf8_lossy(&bytes))
                .map_err(|_| Throw::dom("DataError", "The key is not JSON."))?,
            _ => Object::array_buffer(realm, &bytes)?.value(),
        };
        self.import_key(realm, format, data, unwrapped, extractable, usages)
    }
}
