//! The ZIP file in which a recording reaches the client.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use rawzip::{CompressionMethod, ZipArchiveWriter};
use sha1::{Digest, Sha1};

use crate::artifacts::Artifact;
use crate::prelude::*;

#[derive(Default)]
pub struct Archive {
    pub files: BTreeMap<String, Bytes>,
    /// The start of the path of each file that is named after its content.
    pub resource_folder: &'static str,
}

impl Archive {
    /// Gives its name. Clients merge archives, and take files of one name to be the same.
    pub fn add_resource(&mut self, content: Bytes, media_type: &str) -> String {
        let extension = match media_type.split(['/', '+', ';']).nth(1).unwrap_or_default().trim() {
            "javascript" => "js",
            "plain" => "txt",
            subtype if mime_guess::from_ext(subtype).first_raw().is_some() => subtype,
            _ => "dat",
        };
        let digest: String = Sha1::digest(&content).iter().map(|byte| format!("{byte:02x}")).collect();
        let name = format!("{digest}.{extension}");
        self.files.insert(format!("{}{name}", self.resource_folder), content);
        name
    }

    fn zip(&self) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let mut zip = ZipArchiveWriter::new(Vec::new());
        for (name, content) in &self.files {
            let (mut entry, checks) =
                zip.new_file(name.as_str()).compression_method(CompressionMethod::DEFLATE).start()?;
            let mut writer = checks.wrap(DeflateEncoder::new(&mut entry, Compression::fast()));
            writer.write_all(content)?;
            let (encoder, summary) = writer.finish()?;
            encoder.finish()?;
            entry.finish(summary)?;
        }
        Ok(zip.finish()?)
    }

    /// The reply that hands it to the client.
    pub fn deliver(&self, call: &Call) -> Result<Json> {
        let file = self.zip().map_err(|error| format!("Cannot write the archive: {error}"))?;
        Ok(deliver(call, file.into(), "recording.zip"))
    }
}

pub fn deliver(call: &Call, file: Bytes, name: &str) -> Json {
    let artifact = Rc::new(Artifact { outcome: RefCell::new(Some(Ok(file))), cancel: Box::new(|| {}) });
    json!({ "artifact": artifact.announce(&call.guid, name) })
}
