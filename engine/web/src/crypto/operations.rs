//! What each algorithm does with a key that has been found to suit it: <https://w3c.github.io/webcrypto/#algorithm-overview>

use tine_crypto::{CurveKey, Hash, RsaKey, aes, random_bytes};
use tine_js::BufferSource;

use super::algorithm::{Algorithm, Name, unsupported};
use super::key::{CryptoKey, Key, Material};
use crate::prelude::*;
use crate::webidl::require;

pub fn failure() -> Throw {
    Throw::dom("OperationError", "The operation failed for an operation-specific reason")
}

pub fn clear_spare_bits(bytes: &mut [u8], bits: usize) {
    if let Some(last) = bytes.get_mut(bits / 8) {
        *last &= !(0xff >> (bits % 8));
    }
}

/// A secret key, or a private key and its public one.
pub fn generate(algorithm: &Algorithm) -> Result<(Material, Option<Material>)> {
    if let Some(curve) = algorithm.curve()? {
        let key = CurveKey::generate(curve);
        return Ok((Material::Curve(key.clone()), Some(Material::Curve(key.to_public()))));
    }
    if algorithm.name.is_rsa() {
        let (bits, exponent) = (algorithm.number("modulusLength")?, algorithm.bytes("publicExponent")?);
        if !RsaKey::BITS.contains(&bits) {
            return Err(unsupported(format!("An RSA key of {bits} bits")));
        }
        let key = RsaKey::generate(bits, &exponent).ok_or_else(failure)?;
        let public = Material::Rsa(key.to_public().into());
        return Ok((Material::Rsa(key.into()), Some(public)));
    }
    let bits = algorithm.key_bits()?.ok_or_else(|| algorithm.name.cannot("generateKey"))?;
    let mut bytes = random_bytes(bits.div_ceil(8));
    clear_spare_bits(&mut bytes, bits);
    Ok((Material::Secret { bytes, bits }, None))
}

pub fn crypt(algorithm: &Algorithm, key: &Key, data: &[u8], encrypts: bool) -> Result<Vec<u8>> {
    let optional_bytes = |member| Ok::<_, Throw>(algorithm.optional::<BufferSource>(member)?.unwrap_or_default().0);
    let output = match (&key.material, key.name, key.hash) {
        (Material::Rsa(key), _, Some(hash)) => key.apply_oaep(hash, &optional_bytes("label")?, data),
        (Material::Secret { bytes: key, .. }, Name::AesCbc, _) => {
            (if encrypts { aes::encrypt_cbc } else { aes::decrypt_cbc })(key, &algorithm.bytes("iv")?, data)
        }
        (Material::Secret { bytes: key, .. }, Name::AesCtr, _) => {
            aes::apply_ctr(key, &algorithm.bytes("counter")?, algorithm.number("length")? as u32, data)
        }
        (Material::Secret { bytes: key, .. }, Name::AesGcm, _) => {
            let (nonce, additional_data) = (&algorithm.bytes("iv")?, &optional_bytes("additionalData")?);
            let tag_bits = algorithm.optional_number("tagLength")?.unwrap_or(128);
            require(
                [32, 64, 96, 104, 112, 120, 128].contains(&tag_bits),
                "OperationError",
                "The tag length is invalid.",
            )?;
            let gcm = aes::Gcm { key, nonce, additional_data, tag_bytes: tag_bits / 8 };
            if encrypts { gcm.seal(data) } else { gcm.open(data) }
        }
        (Material::Secret { bytes: key, .. }, Name::AesKw, _) => {
            (if encrypts { aes::wrap } else { aes::unwrap })(key, data)
        }
        _ => None,
    };
    output.ok_or_else(failure)
}

/// The hash of a signature, and the size of its salt.
fn signature_parameters(algorithm: &Algorithm, key: &Key) -> Result<(Option<Hash>, Option<usize>)> {
    let hash = if key.name == Name::Ecdsa { Some(algorithm.hash()?) } else { key.hash };
    Ok((hash, (key.name == Name::RsaPss).then(|| algorithm.number("saltLength")).transpose()?))
}

pub fn sign(algorithm: &Algorithm, key: &Key, data: &[u8]) -> Result<Vec<u8>> {
    let (hash, salt) = signature_parameters(algorithm, key)?;
    let signature = match &key.material {
        Material::Secret { bytes, .. } => hash.map(|hash| hash.hmac(bytes, data)),
        Material::Rsa(key) => hash.and_then(|hash| key.sign(hash, salt, data)),
        Material::Curve(key) => key.sign(hash, data),
    };
    signature.ok_or_else(failure)
}

pub fn verify(algorithm: &Algorithm, key: &Key, data: &[u8], signature: &[u8]) -> Result<bool> {
    let (hash, salt) = signature_parameters(algorithm, key)?;
    Ok(match &key.material {
        Material::Secret { bytes, .. } => hash.is_some_and(|hash| hash.verify_hmac(bytes, data, signature)),
        Material::Rsa(key) => hash.is_some_and(|hash| key.verify(hash, salt, data, signature)),
        Material::Curve(key) => key.verify(hash, data, signature),
    })
}

pub fn derive(algorithm: &Algorithm, key: &Key, bits: Option<usize>) -> Result<Vec<u8>> {
    match &key.material {
        Material::Secret { bytes, .. } => {
            let (hash, salt) = (algorithm.hash()?, algorithm.bytes("salt")?);
            let length = bits.filter(|bits| bits % 8 == 0).ok_or_else(failure)? / 8;
            match key.name {
                Name::Hkdf => hash.hkdf(bytes, &salt, &algorithm.bytes("info")?, length),
                _ => hash.pbkdf2(bytes, &salt, algorithm.number("iterations")? as u32, length),
            }
        }
        Material::Curve(own) => {
            let other = algorithm.required::<Gc<CryptoKey>>("public")?;
            let public = match &other.key.material {
                Material::Curve(public)
                    if !public.is_private() && public.curve == own.curve && other.key.name == key.name =>
                {
                    public
                }
                _ => {
                    return Err(Throw::dom(
                        "InvalidAccessError",
                        "The public parameter must be a public key on the same curve.",
                    ));
                }
            };
            own.agree(public).and_then(|shared| {
                let bits = bits.unwrap_or(shared.len() * 8);
                let mut bytes = shared.get(..bits.div_ceil(8))?.to_vec();
                clear_spare_bits(&mut bytes, bits);
                Some(bytes)
            })
        }
        Material::Rsa(_) => None,
    }
    .ok_or_else(failure)
}
