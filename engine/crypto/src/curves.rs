//! Signatures and key agreement on elliptic curves.

use ed25519_dalek::{Signer, Verifier};
use getrandom::SysRng;
use p256::ecdsa::signature::hazmat::{PrehashVerifier, RandomizedPrehashSigner};
use p256::elliptic_curve::sec1::ToSec1Point;
use p256::pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey};

use crate::{Hash, random_bytes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Curve {
    P256,
    P384,
    Ed25519,
    X25519,
}

/// Evaluates `$nist` with `nist` as the crate of a NIST curve, or else `$other`.
macro_rules! on_curve {
    ($curve:expr, $nist:expr, $other:expr) => {
        match $curve {
            Curve::P256 => {
                use p256 as nist;
                $nist
            }
            Curve::P384 => {
                use p384 as nist;
                $nist
            }
            Curve::Ed25519 | Curve::X25519 => $other,
        }
    };
}

impl Curve {
    pub fn is_nist(self) -> bool {
        matches!(self, Curve::P256 | Curve::P384)
    }

    fn scalar_bytes(self) -> usize {
        if self == Curve::P384 { 48 } else { 32 }
    }

    /// What precedes a 25519 key, whose encodings have one fixed shape: <https://www.rfc-editor.org/rfc/rfc8410>
    fn der_prefix(self, is_private: bool) -> Vec<u8> {
        let algorithm = [0x30, 5, 6, 3, 0x2b, 0x65, if self == Curve::Ed25519 { 0x70 } else { 0x6e }];
        match is_private {
            true => [&[0x30, 46, 2, 1, 0][..], &algorithm, &[4, 34, 4, 32]].concat(),
            false => [&[0x30, 42][..], &algorithm, &[3, 33, 0]].concat(),
        }
    }
}

#[derive(Clone)]
pub struct CurveKey {
    pub curve: Curve,
    /// For a NIST curve, an uncompressed point.
    pub public: Vec<u8>,
    secret: Option<Vec<u8>>,
}

impl CurveKey {
    pub fn generate(curve: Curve) -> CurveKey {
        loop {
            if let Some(key) = CurveKey::from_secret(curve, &random_bytes(curve.scalar_bytes())) {
                return key;
            }
        }
    }

    fn from_secret(curve: Curve, secret: &[u8]) -> Option<CurveKey> {
        let public = on_curve!(
            curve,
            nist::SecretKey::from_bytes(secret.try_into().ok()?)
                .ok()?
                .public_key()
                .to_sec1_point(false)
                .as_bytes()
                .into(),
            match (curve, secret.try_into().ok()?) {
                (Curve::Ed25519, seed) =>
                    ed25519_dalek::SigningKey::from_bytes(&seed).verifying_key().to_bytes().into(),
                (_, scalar) => x25519_dalek::x25519(scalar, x25519_dalek::X25519_BASEPOINT_BYTES).into(),
            }
        );
        Some(CurveKey { curve, public, secret: Some(secret.into()) })
    }

    pub fn from_public(curve: Curve, public: &[u8]) -> Option<CurveKey> {
        let public = on_curve!(
            curve,
            nist::PublicKey::from_sec1_bytes(public).ok()?.to_sec1_point(false).as_bytes().into(),
            <[u8; 32]>::try_from(public).ok()?.into()
        );
        Some(CurveKey { curve, public, secret: None })
    }

    /// Reads PKCS #8 for a private key, and else a SubjectPublicKeyInfo.
    pub fn from_der(curve: Curve, der: &[u8], is_private: bool) -> Option<CurveKey> {
        let bare = on_curve!(
            curve,
            match is_private {
                true => nist::SecretKey::from_pkcs8_der(der).ok()?.to_bytes().to_vec(),
                false => nist::PublicKey::from_public_key_der(der).ok()?.to_sec1_bytes().into(),
            },
            der.strip_prefix(&curve.der_prefix(is_private)[..])?.into()
        );
        if is_private { CurveKey::from_secret(curve, &bare) } else { CurveKey::from_public(curve, &bare) }
    }

    pub fn to_der(&self) -> Option<Vec<u8>> {
        Some(on_curve!(
            self.curve,
            match &self.secret {
                Some(secret) => nist::SecretKey::from_slice(secret).ok()?.to_pkcs8_der().ok()?.as_bytes().into(),
                None => nist::PublicKey::from_sec1_bytes(&self.public).ok()?.to_public_key_der().ok()?.into_vec(),
            },
            [&self.curve.der_prefix(self.is_private())[..], self.secret.as_ref().unwrap_or(&self.public)].concat()
        ))
    }

    /// Reads the members of a JSON Web Key.
    pub fn from_members(curve: Curve, member: &dyn Fn(&str) -> Option<Vec<u8>>, is_private: bool) -> Option<CurveKey> {
        let x = member("x").filter(|x| x.len() == curve.scalar_bytes())?;
        let public = if curve.is_nist() { [vec![4], x, member("y")?].concat() } else { x };
        match is_private {
            true => CurveKey::from_secret(curve, &member("d")?).filter(|key| key.public == public),
            false => CurveKey::from_public(curve, &public),
        }
    }

    pub fn members(&self) -> Vec<(&'static str, Vec<u8>)> {
        let coordinates = self.public[usize::from(self.curve.is_nist())..].chunks(self.curve.scalar_bytes());
        let secret = self.secret.clone().map(|secret| ("d", secret));
        ["x", "y"].into_iter().zip(coordinates.map(Vec::from)).chain(secret).collect()
    }

    pub fn is_private(&self) -> bool {
        self.secret.is_some()
    }

    pub fn to_public(&self) -> CurveKey {
        CurveKey { secret: None, ..self.clone() }
    }

    /// Leading zeros keep a digest's value, and the library wants no short one.
    fn digest(&self, hash: Hash, data: &[u8]) -> Vec<u8> {
        let digest = hash.digest(data);
        [vec![0; self.curve.scalar_bytes().saturating_sub(digest.len())], digest].concat()
    }

    /// ECDSA takes a hash, and Ed25519 none.
    pub fn sign(&self, hash: Option<Hash>, data: &[u8]) -> Option<Vec<u8>> {
        let secret = self.secret.as_deref()?;
        on_curve!(
            self.curve,
            {
                let key = nist::ecdsa::SigningKey::from_slice(secret).ok()?;
                let signature: nist::ecdsa::Signature =
                    key.sign_prehash_with_rng(&mut SysRng, &self.digest(hash?, data)).ok()?;
                Some(signature.to_vec())
            },
            Some(ed25519_dalek::SigningKey::try_from(secret).ok()?.sign(data).to_bytes().into())
        )
    }

    pub fn verify(&self, hash: Option<Hash>, data: &[u8], signature: &[u8]) -> bool {
        let check = || {
            on_curve!(
                self.curve,
                {
                    let key = nist::ecdsa::VerifyingKey::from_sec1_bytes(&self.public).ok()?;
                    key.verify_prehash(&self.digest(hash?, data), &nist::ecdsa::Signature::from_slice(signature).ok()?)
                        .ok()
                },
                ed25519_dalek::VerifyingKey::try_from(&self.public[..])
                    .ok()?
                    .verify(data, &signature.try_into().ok()?)
                    .ok()
            )
        };
        check().is_some()
    }

    /// The secret that this private key shares with the owner of `other`.
    pub fn agree(&self, other: &CurveKey) -> Option<Vec<u8>> {
        let (secret, public) = (self.secret.as_deref()?, &other.public[..]);
        on_curve!(
            self.curve,
            {
                let (secret, public) =
                    (nist::SecretKey::from_slice(secret).ok()?, nist::PublicKey::from_sec1_bytes(public).ok()?);
                Some(secret.diffie_hellman(&public).raw_secret_bytes().to_vec())
            },
            Some(x25519_dalek::x25519(secret.try_into().ok()?, public.try_into().ok()?))
                .filter(|shared| *shared != [0; 32])
                .map(Vec::from)
        )
    }
}
