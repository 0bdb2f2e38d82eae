//! The schemes that need no network.

use bytes::Bytes;
use data_url::DataUrl;
use http::{HeaderMap, Method, StatusCode, header};
use tine_net::{NetError, Response};

use super::Request;
use super::outgoing::set_default;

const NOT_FOUND: NetError = NetError("FILE_NOT_FOUND");

pub(super) fn fetch(request: &Request) -> Result<Response, NetError> {
    let url = &request.url;
    let (content_type, bytes) = match url.scheme() {
        "blob" => {
            let blob = request.blob.clone().filter(|_| request.method == Method::GET);
            blob.map(|blob| (blob.kind, blob.bytes)).ok_or(NOT_FOUND)?
        }
        "about" if url.path() == "blank" => ("text/html;charset=utf-8".into(), Bytes::new()),
        "data" => {
            let data = DataUrl::process(url.as_str()).map_err(|_| NetError("INVALID_URL"))?;
            (data.mime_type().to_string(), data.decode_to_vec().map_err(|_| NetError("INVALID_URL"))?.0.into())
        }
        // Only the client, and a page that is a file itself, may read files.
        "file" if request.policies.as_ref().is_some_and(|policies| !policies.may_read_files) => {
            return Err(NetError::ABORTED);
        }
        "file" => {
            crate::security::files::check().map_err(|_| NetError("ACCESS_DENIED"))?;
            let path = url.to_file_path().ok().filter(|path| path.is_file()).ok_or(NOT_FOUND)?;
            let bytes = std::fs::read(&path).map_err(|_| NetError("ACCESS_DENIED"))?;
            (mime_guess::from_path(path).first_or_text_plain().to_string(), bytes.into())
        }
        _ => return Err(NetError("UNKNOWN_URL_SCHEME")),
    };
    let mut headers = HeaderMap::new();
    set_default(&mut headers, header::CONTENT_TYPE, &content_type);
    headers.insert(header::CONTENT_LENGTH, bytes.len().into());
    Ok(Response::local(StatusCode::OK, headers, bytes.into()))
}
