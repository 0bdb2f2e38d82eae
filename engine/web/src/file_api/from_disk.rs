//! Files that a client chooses by their paths.

use std::path::Path;
use std::time::UNIX_EPOCH;

use super::{BlobData, File};
use crate::prelude::*;

fn read_into(files: &mut Vec<Gc<File>>, path: &Path, folder: Option<&str>) -> std::io::Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let relative_path = folder.map(|folder| format!("{folder}/{name}"));
    if path.is_dir() {
        let folder = relative_path.unwrap_or(name);
        return path.read_dir()?.try_for_each(|entry| read_into(files, &entry?.path(), Some(&folder)));
    }
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(std::io::Error::other("not a regular file"));
    }
    let modified = metadata.modified()?.duration_since(UNIX_EPOCH).map(|time| time.as_secs_f64() * 1000.0);
    let kind = mime_guess::from_path(path).first_raw().unwrap_or_default();
    let mut file = File::new(BlobData::new(std::fs::read(path)?, kind), name, modified.ok());
    file.relative_path = relative_path.unwrap_or_default();
    files.push(Gc::new(file));
    Ok(())
}

impl File {
    /// A folder stands for all the files in it.
    pub fn read_all(paths: &[String]) -> Result<Vec<Gc<File>>, String> {
        let mut files = Vec::new();
        for path in paths {
            crate::security::files::check().map_err(|reason| format!("Cannot read {path}: {reason}"))?;
            read_into(&mut files, Path::new(path), None).map_err(|error| format!("Cannot read {path}: {error}"))?;
        }
        Ok(files)
    }
}
