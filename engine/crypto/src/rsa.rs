//! RSA signatures and encryption.

use getrandom::SysRng;
use rsa::pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey};
use rsa::traits::{PrivateKeyParts, PublicKeyParts};
use rsa::{BoxedUint, Oaep, Pkcs1v15Sign, PrivateKey, Pss, PublicKey};

use crate::Hash;

#[derive(Clone)]
pub struct RsaKey {
    public: PublicKey,
    private: Option<PrivateKey>,
}

/// Evaluates `$body` with `Digest` as the type of a [`Hash`].
macro_rules! with_digest {
    ($hash:expr, $body:expr) => {
        with_digest!($hash, $body, Sha1 sha1::Sha1, Sha256 rsa::sha2::Sha256, Sha384 rsa::sha2::Sha384, Sha512 rsa::sha2::Sha512)
    };
    ($hash:expr, $body:expr, $($variant:ident $digest:ty),*) => {
        match $hash {
            $(Hash::$variant => {
                type Digest = $digest;
                $body
            })*
        }
    };
}

fn integer(bytes: &[u8]) -> BoxedUint {
    BoxedUint::from_be_slice_vartime(bytes)
}

fn bytes_of(integer: &BoxedUint) -> Vec<u8> {
    integer.to_be_bytes_trimmed_vartime().into()
}

impl From<PrivateKey> for RsaKey {
    fn from(private: PrivateKey) -> RsaKey {
        RsaKey { public: private.to_public_key(), private: Some(private) }
    }
}

impl From<PublicKey> for RsaKey {
    fn from(public: PublicKey) -> RsaKey {
        RsaKey { public, private: None }
    }
}

impl RsaKey {
    pub const BITS: std::ops::RangeInclusive<usize> = PublicKey::MIN_SIZE..=PublicKey::MAX_SIZE;

    pub fn generate(bits: usize, exponent: &[u8]) -> Option<RsaKey> {
        let exponent = Some(integer(exponent)).filter(|exponent| matches!(*bytes_of(exponent), [3] | [1, 0, 1]))?;
        PrivateKey::new_with_exp(&mut SysRng, bits, exponent).ok().map(Into::into)
    }

    /// Reads PKCS #8 for a private key, and else a SubjectPublicKeyInfo.
    pub fn from_der(der: &[u8], is_private: bool) -> Option<RsaKey> {
        match is_private {
            true => PrivateKey::from_pkcs8_der(der).ok().map(Into::into),
            false => PublicKey::from_public_key_der(der).ok().map(Into::into),
        }
    }

    pub fn to_der(&self) -> Option<Vec<u8>> {
        match &self.private {
            Some(private) => Some(private.to_pkcs8_der().ok()?.as_bytes().into()),
            None => Some(self.public.to_public_key_der().ok()?.into_vec()),
        }
    }

    /// Reads the members of a JSON Web Key.
    pub fn from_members(member: &dyn Fn(&str) -> Option<Vec<u8>>, is_private: bool) -> Option<RsaKey> {
        let number = |name| member(name).filter(|bytes| !bytes.is_empty()).map(|bytes| integer(&bytes));
        let (n, e) = (number("n")?, number("e")?);
        match is_private {
            true => {
                PrivateKey::from_components(n, e, number("d")?, vec![number("p")?, number("q")?]).ok().map(Into::into)
            }
            false => PublicKey::new(n, e).ok().map(Into::into),
        }
    }

    pub fn members(&self) -> Option<Vec<(&'static str, Vec<u8>)>> {
        let mut members = vec![("n", bytes_of(self.public.n())), ("e", self.exponent())];
        if let Some(key) = &self.private {
            let [p, q] = key.primes() else { return None };
            let coefficient = key.crt_coefficient()?;
            let secrets =
                [("d", key.d()), ("p", p), ("q", q), ("dp", key.dp()?), ("dq", key.dq()?), ("qi", &coefficient)];
            members.extend(secrets.map(|(name, number)| (name, bytes_of(number))));
        }
        Some(members)
    }

    pub fn is_private(&self) -> bool {
        self.private.is_some()
    }

    pub fn to_public(&self) -> RsaKey {
        self.public.clone().into()
    }

    pub fn bits(&self) -> u32 {
        self.public.n().bit_width()
    }

    pub fn exponent(&self) -> Vec<u8> {
        bytes_of(self.public.e())
    }

    /// With PSS if there is a salt, and else with PKCS #1 v1.5.
    pub fn sign(&self, hash: Hash, salt_bytes: Option<usize>, data: &[u8]) -> Option<Vec<u8>> {
        let (key, digest) = (self.private.as_ref()?, hash.digest(data));
        with_digest!(
            hash,
            match salt_bytes {
                Some(salt) => key.sign_with_rng(&mut SysRng, Pss::<Digest>::new_with_salt(salt), &digest).ok(),
                None => key.sign_with_rng(&mut SysRng, Pkcs1v15Sign::new::<Digest>(), &digest).ok(),
            }
        )
    }

    pub fn verify(&self, hash: Hash, salt_bytes: Option<usize>, data: &[u8], signature: &[u8]) -> bool {
        let digest = hash.digest(data);
        with_digest!(
            hash,
            match salt_bytes {
                Some(salt) => self.public.verify(Pss::<Digest>::new_with_salt(salt), &digest, signature).is_ok(),
                None => self.public.verify(Pkcs1v15Sign::new::<Digest>(), &digest, signature).is_ok(),
            }
        )
    }

    /// OAEP: a public key encrypts, and a private key decrypts.
    pub fn apply_oaep(&self, hash: Hash, label: &[u8], data: &[u8]) -> Option<Vec<u8>> {
        with_digest!(
            hash,
            match &self.private {
                Some(key) => key.decrypt_blinded(&mut SysRng, Oaep::<Digest>::new_with_label(label), data).ok(),
                None => self.public.encrypt(&mut SysRng, Oaep::<Digest>::new_with_label(label), data).ok(),
            }
        )
    }
}
