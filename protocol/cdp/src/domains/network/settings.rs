//! What changes all of a page's requests.

use std::collections::BTreeMap;

use tine_web::fetch::Network;

use super::describe::parse_headers;
use crate::domains::emulation::change;
use crate::prelude::*;

commands! {
    "Network.setExtraHTTPHeaders" => set_extra_headers,
    "Network.emulateNetworkConditions" => emulate_conditions,
    "Network.setBypassServiceWorker" => async |session: Rc<Session>, params: Bypass| change(&session, |emulation| emulation.bypasses_service_workers = params.bypass),
    "Network.setCacheDisabled" => async |session: Rc<Session>, params: Cache| change(&session, |emulation| emulation.bypasses_cache = params.cache_disabled),
    "Network.clearBrowserCache" => clear_cache,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cache {
    cache_disabled: bool,
}

async fn clear_cache(session: Rc<Session>, _: NoParams) -> Result<Done> {
    Network::of(&session.page()?.context).cache.clear();
    Ok(Done {})
}

#[derive(Deserialize)]
struct ExtraHeaders {
    headers: BTreeMap<String, String>,
}

async fn set_extra_headers(session: Rc<Session>, params: ExtraHeaders) -> Result<Done> {
    let headers = parse_headers(&params.headers)?;
    change(&session, |emulation| emulation.extra_headers = headers)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Conditions {
    offline: bool,
    latency: f64,
    download_throughput: f64,
    upload_throughput: f64,
}

async fn emulate_conditions(session: Rc<Session>, params: Conditions) -> Result<Done> {
    let limit = |bytes_per_second: f64| Some(bytes_per_second).filter(|&rate| rate > 0.0);
    change(&session, |emulation| {
        emulation.is_offline = params.offline;
        emulation.latency_ms = params.latency;
        (emulation.download_rate, emulation.upload_rate) =
            (limit(params.download_throughput), limit(params.upload_throughput));
    })
}

#[derive(Deserialize)]
struct Bypass {
    bypass: bool,
}
