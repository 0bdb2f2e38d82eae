//! <https://w3c.github.io/webcrypto/>

mod algorithm;
mod formats;
mod key;
mod operations;
mod subtle;

use tine_crypto::fill_random;
use tine_js::ViewKind;

use crate::prelude::*;

const MAX_RANDOM_BYTES: usize = 65536;

#[derive(Native)]
pub struct Crypto {
    subtle: Gc<subtle::SubtleCrypto>,
}

static DRAWS: Local<Cell<u64>> = Local::new(Cell::default);

/// How often scripts have asked for random numbers.
pub fn random_draws() -> u64 {
    DRAWS.get().get()
}

fn note_draw() {
    DRAWS.get().update(|draws| draws + 1);
}

pub(crate) fn random_uuid() -> String {
    let mut bytes = [0; 16];
    fill_random(&mut bytes);
    format_uuid(bytes)
}

/// An id for script to see. It draws no random numbers, so a boot that reads it can be repeated.
pub(crate) fn uuid_of_serial(serial: u64) -> String {
    let digest = tine_crypto::Hash::Sha256.digest(&serial.to_le_bytes());
    format_uuid(std::array::from_fn(|index| digest[index]))
}

fn format_uuid(mut bytes: [u8; 16]) -> String {
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
    let hex = format!("{:032x}", u128::from_be_bytes(bytes));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

#[interface]
impl Crypto {
    fn get_random_values(&self, array: Object) -> Result<Object> {
        match array.view_kind() {
            None => return Err(Throw::type_error("parameter 1 is not of type 'ArrayBufferView'.")),
            Some(ViewKind::Float16 | ViewKind::Float32 | ViewKind::Float64 | ViewKind::DataView) => {
                return Err(Throw::dom("TypeMismatchError", "The provided view is not an integer array."));
            }
            Some(_) => {}
        }
        note_draw();
        let filled = array.with_bytes(|bytes| (bytes.len() <= MAX_RANDOM_BYTES).then(|| fill_random(bytes))).flatten();
        filled
            .map(|()| array)
            .ok_or_else(|| Throw::dom("QuotaExceededError", "At most 65536 random bytes can be asked for."))
    }

    #[method("randomUUID")]
    fn uuid(&self) -> String {
        note_draw();
        random_uuid()
    }

    #[get]
    fn subtle(&self) -> &Gc<subtle::SubtleCrypto> {
        &self.subtle
    }
}

extend!(Crypto, |members| ["randomUUID", "subtle"].into_iter().for_each(|name| members.secure(name)));

#[interface]
impl GlobalScope {
    #[get]
    fn crypto(&self) -> Gc<Crypto> {
        self.attached("crypto", || Crypto { subtle: Gc::new(subtle::SubtleCrypto) })
    }
}
