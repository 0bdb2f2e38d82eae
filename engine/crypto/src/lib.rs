//! The algorithms of <https://w3c.github.io/webcrypto/>, on bytes. `None` means that a key or an input was refused.
//!
//! The libraries' generic code is compiled here, and not again with every change to the web platform.

#![forbid(unsafe_code)]

pub mod aes;
mod curves;
mod hash;
mod rsa;

pub use self::curves::{Curve, CurveKey};
pub use self::hash::Hash;
pub use self::rsa::RsaKey;

/// Every draw asks the kernel, so forks share no state.
pub fn fill_random(bytes: &mut [u8]) {
    getrandom::fill(bytes).expect("the system has random numbers");
}

pub fn random_bytes(count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    fill_random(&mut bytes);
    bytes
}
