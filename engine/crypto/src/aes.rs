//! AES with keys of 128 or 256 bits.
//!
//! Pages choose the size of a counter, nonce or tag at run time, whereas the crates for CTR and GCM fix it in a type.
//! So these two modes are put together here from the block cipher and GHASH.

use aes::cipher::block_padding::Pkcs7;
use aes::cipher::{BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, KeyInit, KeyIvInit};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use subtle::ConstantTimeEq;

const BLOCK: usize = 16;

/// Evaluates `$body` with `Aes` as the cipher for the key's size.
macro_rules! with_cipher {
    ($key:expr, $body:expr) => {
        if $key.len() == 16 {
            type Aes = aes::Aes128;
            $body
        } else {
            type Aes = aes::Aes256;
            $body
        }
    };
}

pub fn encrypt_cbc(key: &[u8], iv: &[u8], data: &[u8]) -> Option<Vec<u8>> {
    with_cipher!(key, Some(cbc::Encryptor::<Aes>::new_from_slices(key, iv).ok()?.encrypt_padded_vec::<Pkcs7>(data)))
}

pub fn decrypt_cbc(key: &[u8], iv: &[u8], data: &[u8]) -> Option<Vec<u8>> {
    with_cipher!(key, cbc::Decryptor::<Aes>::new_from_slices(key, iv).ok()?.decrypt_padded_vec::<Pkcs7>(data).ok())
}

pub fn wrap(key: &[u8], data: &[u8]) -> Option<Vec<u8>> {
    let mut output = vec![0; data.len() + aes_kw::IV_LEN];
    with_cipher!(key, aes_kw::AesKw::<Aes>::new_from_slice(key).ok()?.wrap_key(data, &mut output).ok().map(Vec::from))
}

pub fn unwrap(key: &[u8], data: &[u8]) -> Option<Vec<u8>> {
    let mut output = vec![0; data.len()];
    with_cipher!(key, aes_kw::AesKw::<Aes>::new_from_slice(key).ok()?.unwrap_key(data, &mut output).ok().map(Vec::from))
}

/// Encrypts or decrypts. Only the low `counter_bits` of `start` count up, and they must not come round.
pub fn apply_ctr(key: &[u8], start: &[u8], counter_bits: u32, data: &[u8]) -> Option<Vec<u8>> {
    let start = u128::from_be_bytes(start.try_into().ok()?);
    let mask = u128::MAX.checked_shr(128u32.checked_sub(counter_bits)?)?;
    let steps = 0..data.len().div_ceil(BLOCK) as u128;
    if steps.end.saturating_sub(1) > mask {
        return None;
    }
    let counter = |step| (start & !mask | start.wrapping_add(step) & mask).to_be_bytes().into();
    let mut stream: Vec<aes::Block> = steps.map(counter).collect();
    with_cipher!(key, Aes::new_from_slice(key).ok()?.encrypt_blocks(&mut stream));
    Some(data.iter().zip(stream.iter().flatten()).map(|(byte, pad)| byte ^ pad).collect())
}

/// <https://doi.org/10.6028/NIST.SP.800-38D>
pub struct Gcm<'a> {
    pub key: &'a [u8],
    pub nonce: &'a [u8],
    pub additional_data: &'a [u8],
    pub tag_bytes: usize,
}

impl Gcm<'_> {
    fn hash(&self, first: &[u8], second: &[u8]) -> Option<Vec<u8>> {
        let mut hash = GHash::new_from_slice(&apply_ctr(self.key, &[0; BLOCK], 32, &[0; BLOCK])?).ok()?;
        let lengths = [first, second].map(|part| (part.len() as u64 * 8).to_be_bytes()).concat();
        [first, second, &lengths].into_iter().for_each(|part| hash.update_padded(part));
        Some(hash.finalize().to_vec())
    }

    /// The first block of the key stream is for the tag, and the rest for the message.
    fn apply_stream(&self, first_block: &[u8], message: &[u8]) -> Option<Vec<u8>> {
        let start = match self.nonce.len() {
            0 => return None,
            12 => [self.nonce, &[0, 0, 0, 1]].concat(),
            _ => self.hash(&[], self.nonce)?,
        };
        apply_ctr(self.key, &start, 32, &[first_block, message].concat())
    }

    fn transform(&self, message: &[u8]) -> Option<Vec<u8>> {
        Some(self.apply_stream(&[0; BLOCK], message)?.split_off(BLOCK))
    }

    fn tag(&self, ciphertext: &[u8]) -> Option<Vec<u8>> {
        self.apply_stream(&self.hash(self.additional_data, ciphertext)?, &[])?.get(..self.tag_bytes).map(Vec::from)
    }

    pub fn seal(&self, plaintext: &[u8]) -> Option<Vec<u8>> {
        let mut sealed = self.transform(plaintext)?;
        sealed.extend(self.tag(&sealed)?);
        Some(sealed)
    }

    pub fn open(&self, sealed: &[u8]) -> Option<Vec<u8>> {
        let (ciphertext, tag) = sealed.split_at(sealed.len().checked_sub(self.tag_bytes)?);
        bool::from(self.tag(ciphertext)?.ct_eq(tag)).then(|| self.transform(ciphertext))?
    }
}
