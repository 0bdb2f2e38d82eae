//! SHA, and what is built on it alone.

use std::num::NonZeroU32;

use ring::{hkdf, hmac, pbkdf2};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hash {
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

struct Length(usize);

impl hkdf::KeyType for Length {
    fn len(&self) -> usize {
        self.0
    }
}

impl Hash {
    fn algorithms(self) -> (hkdf::Algorithm, pbkdf2::Algorithm) {
        match self {
            Hash::Sha1 => (hkdf::HKDF_SHA1_FOR_LEGACY_USE_ONLY, pbkdf2::PBKDF2_HMAC_SHA1),
            Hash::Sha256 => (hkdf::HKDF_SHA256, pbkdf2::PBKDF2_HMAC_SHA256),
            Hash::Sha384 => (hkdf::HKDF_SHA384, pbkdf2::PBKDF2_HMAC_SHA384),
            Hash::Sha512 => (hkdf::HKDF_SHA512, pbkdf2::PBKDF2_HMAC_SHA512),
        }
    }

    fn mac(self) -> hmac::Algorithm {
        self.algorithms().0.hmac_algorithm()
    }

    pub fn block_bits(self) -> usize {
        self.mac().digest_algorithm().block_len() * 8
    }

    pub fn digest(self, data: &[u8]) -> Vec<u8> {
        ring::digest::digest(self.mac().digest_algorithm(), data).as_ref().into()
    }

    pub fn hmac(self, key: &[u8], data: &[u8]) -> Vec<u8> {
        hmac::sign(&hmac::Key::new(self.mac(), key), data).as_ref().into()
    }

    pub fn verify_hmac(self, key: &[u8], data: &[u8], tag: &[u8]) -> bool {
        hmac::verify(&hmac::Key::new(self.mac(), key), data, tag).is_ok()
    }

    pub fn pbkdf2(self, secret: &[u8], salt: &[u8], iterations: u32, length: usize) -> Option<Vec<u8>> {
        let mut derived = vec![0; length];
        pbkdf2::derive(self.algorithms().1, NonZeroU32::new(iterations)?, salt, secret, &mut derived);
        Some(derived)
    }

    pub fn hkdf(self, secret: &[u8], salt: &[u8], info: &[u8], length: usize) -> Option<Vec<u8>> {
        let mut derived = vec![0; length];
        let extracted = hkdf::Salt::new(self.algorithms().0, salt).extract(secret);
        extracted.expand(&[info], Length(length)).ok()?.fill(&mut derived).ok()?;
        Some(derived)
    }
}
