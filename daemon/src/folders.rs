//! The build folders of `--static`.

use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use tine_template::static_files::{Packer, Site};
use tokio::task::spawn_blocking;
use url::Url;
use walkdir::{DirEntry, WalkDir};

const MAX_FILES: usize = 100_000;
const MAX_BYTES: u64 = 2 << 30;

#[derive(Clone, PartialEq)]
pub struct Folder {
    origin: String,
    path: PathBuf,
}

impl FromStr for Folder {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Folder> {
        let is_origin =
            |url: &Url| matches!(url.scheme(), "http" | "https") && url.path() == "/" && url.query().is_none();
        let parts =
            text.split_once('=').and_then(|(origin, path)| Some((Url::parse(origin).ok().filter(is_origin)?, path)));
        let (origin, path) =
            parts.context("expected an origin without a path and a folder, such as http://localhost:3000=dist")?;
        Ok(Folder { origin: origin.origin().ascii_serialization(), path: path.into() })
    }
}

#[derive(Clone, PartialEq)]
struct Entry {
    /// From the folder.
    path: PathBuf,
    size: u64,
    /// Unlike the time of the last write, no build tool sets this one.
    changed_at: (i64, i64),
}

/// What the folders held at one moment.
#[derive(Clone, PartialEq, Default)]
pub struct Listing(Vec<(Folder, Vec<Entry>)>);

impl Folder {
    fn list(&self) -> Result<Vec<Entry>> {
        ensure!(self.path.is_dir(), "it is not a folder");
        // Such as `.env` and `.git`.
        let is_hidden = |entry: &DirEntry| {
            entry.depth() > 0
                && entry.file_name().as_encoded_bytes().starts_with(b".")
                && entry.file_name() != ".well-known"
        };
        let (mut entries, mut bytes) = (Vec::new(), 0);
        for entry in WalkDir::new(&self.path)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|own| !is_hidden(own))
        {
            let (metadata, entry) = match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
                // A link that leads nowhere, or a file that a build has just removed.
                Err(error) if error.io_error().is_some_and(|error| error.kind() == std::io::ErrorKind::NotFound) => {
                    continue;
                }
                found => found?,
            };
            if metadata.is_file() {
                let (path, size) = (entry.path().strip_prefix(&self.path)?.into(), metadata.len());
                entries.push(Entry { path, size, changed_at: (metadata.ctime(), metadata.ctime_nsec()) });
                bytes += size;
                ensure!(
                    entries.len() <= MAX_FILES && bytes <= MAX_BYTES,
                    "it has more than {MAX_FILES} files or {} GB",
                    MAX_BYTES >> 30
                );
            }
        }
        Ok(entries)
    }
}

impl Listing {
    pub async fn of(folders: &[Folder]) -> Result<Listing> {
        if folders.is_empty() {
            return Ok(Listing::default());
        }
        let list = |folder: Folder| {
            let entries = folder.list().with_context(|| format!("--static cannot serve {}", folder.path.display()))?;
            Ok((folder, entries))
        };
        let folders = folders.to_vec();
        spawn_blocking(move || folders.into_iter().map(list).collect::<Result<_>>().map(Listing)).await?
    }

    pub async fn pack(&self) -> Result<(Vec<Site>, OwnedFd)> {
        let folders = self.0.clone();
        let pack = move || {
            let mut packer = Packer::new()?;
            for (Folder { origin, path }, entries) in folders {
                packer.add(
                    origin,
                    entries.iter().map(|entry| (format!("/{}", entry.path.display()), path.join(&entry.path))),
                )?;
            }
            Ok(packer.seal()?)
        };
        spawn_blocking(pack).await?
    }
}
