//! `--static`: answers an origin's requests from a copy of a build folder, which all forks share.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek};
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderValue};
use http::{Method, StatusCode};
use nix::fcntl::{FcntlArg, SealFlag, fcntl};
use nix::sys::memfd::{MFdFlags, memfd_create};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use tine_net::{Request, Response};

#[derive(Serialize, Deserialize)]
pub struct Site {
    origin: String,
    /// By the path of a URL, where in the memory file its bytes are.
    files: HashMap<String, Range<usize>>,
}

/// Copies files into one memory file.
pub struct Packer {
    sites: Vec<Site>,
    memory: File,
}

impl Packer {
    pub fn new() -> io::Result<Packer> {
        let memory = memfd_create(c"tine static files", MFdFlags::MFD_CLOEXEC | MFdFlags::MFD_ALLOW_SEALING)?;
        Ok(Packer { sites: Vec::new(), memory: memory.into() })
    }

    /// `files` gives the path of each file's URL, and the file.
    pub fn add(&mut self, origin: String, files: impl Iterator<Item = (String, PathBuf)>) -> Result<()> {
        let mut site = Site { origin, files: HashMap::new() };
        for (url_path, path) in files {
            let start = self.memory.stream_position()? as usize;
            let copied = File::open(&path).and_then(|mut file| io::copy(&mut file, &mut self.memory));
            let length = copied.with_context(|| format!("cannot read {}", path.display()))?;
            site.files.insert(url_path, start..start + length as usize);
        }
        self.sites.push(site);
        Ok(())
    }

    pub fn seal(self) -> io::Result<(Vec<Site>, OwnedFd)> {
        let seals = SealFlag::F_SEAL_WRITE | SealFlag::F_SEAL_SHRINK | SealFlag::F_SEAL_GROW | SealFlag::F_SEAL_SEAL;
        fcntl(&self.memory, FcntlArg::F_ADD_SEALS(seals))?;
        Ok((self.sites, self.memory.into()))
    }
}

pub(crate) fn serve(sites: Vec<Site>, memory: OwnedFd) -> Result<()> {
    if sites.is_empty() {
        return Ok(());
    }
    // SAFETY: the file is sealed, so its bytes cannot change.
    let mapping = unsafe { memmap2::MmapOptions::new().map_copy_read_only(&memory) }?;
    let bytes: &'static [u8] = Box::leak(Box::new(mapping));
    tine_net::answer_locally(Box::new(move |request| {
        let origin = request.url.origin().ascii_serialization();
        let (path, range) = sites.iter().filter(|site| site.origin == origin).find_map(|site| site.find(request))?;
        Some(respond(request, path, Bytes::from_static(&bytes[range.clone()])))
    }));
    Ok(())
}

impl Site {
    /// `None` leaves the request to the server, which is how an app reaches its API on the same origin.
    fn find(&self, request: &Request) -> Option<(&String, &Range<usize>)> {
        if !matches!(request.method, Method::GET | Method::HEAD) {
            return None;
        }
        let path = percent_decode_str(request.url.path()).decode_utf8_lossy();
        let is_navigation =
            request.headers.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"));
        let bare = path.trim_end_matches('/');
        let documents = [format!("{bare}/index.html"), format!("{bare}.html"), "/index.html".into()];
        let stand_ins = if is_navigation { documents.len() } else { usize::from(path.ends_with('/')) };
        let mut candidates = std::iter::once(&*path).chain(documents.iter().take(stand_ins).map(String::as_str));
        candidates.find_map(|path| self.files.get_key_value(path))
    }
}

fn respond(request: &Request, path: &str, bytes: Bytes) -> Response {
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    let charset = if kind.type_() == mime_guess::mime::TEXT { "; charset=utf-8" } else { "" };
    let mut headers = HeaderMap::new();
    headers.extend(HeaderValue::try_from(format!("{kind}{charset}")).ok().map(|kind| (header::CONTENT_TYPE, kind)));
    headers.insert(header::CONTENT_LENGTH, bytes.len().into());
    // The HTTP cache would only hold a second copy.
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Response::local(StatusCode::OK, headers, if request.method == Method::HEAD { Bytes::new() } else { bytes }.into())
}
