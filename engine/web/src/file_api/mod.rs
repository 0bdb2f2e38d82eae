//! <https://w3c.github.io/FileAPI/>

mod blob;
mod blob_url;
mod from_disk;
mod reader;

pub use blob::{Blob, BlobData, File};
pub(crate) use blob_url::{register_blob, registered_blob, revoke_blob};
