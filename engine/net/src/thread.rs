//! The network thread and its pool of connections.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread::JoinHandle;

use bytes::Bytes;
use futures::channel::oneshot;
use http_body_util::Full;
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use rustls::{ClientConfig, RootCertStore};
use tokio::runtime::{Builder, Handle};

type Pool = Client<HttpsConnector<HttpConnector>, Full<Bytes>>;

#[derive(Clone)]
pub(crate) struct Pools {
    pub any_version: Pool,
    /// For upgrades, which HTTP/2 does not have.
    pub http1: Pool,
}

struct Running {
    runtime: Handle,
    pools: Pools,
    stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

static RUNNING: Mutex<Option<Running>> = Mutex::new(None);

static TLS: LazyLock<ClientConfig> = LazyLock::new(|| {
    #[expect(deprecated, reason = "ring lacks only post-quantum key exchange, and builds without CMake")]
    let builder = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().expect("ring supports the default versions");
    let builder = builder.clone().with_native_roots().unwrap_or_else(|error| {
        tracing::warn!("no HTTPS server will be trusted: {error}");
        builder.with_root_certificates(RootCertStore::empty())
    });
    builder.with_no_client_auth()
});

/// Reads the system's certificates now, so that no fork has to.
pub fn preload() {
    LazyLock::force(&TLS);
}

/// Closes every connection and ends the thread. The next request starts a new one.
pub fn stop() {
    let running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(Running { stop, thread, .. }) = running {
        drop(stop);
        let _ = thread.join();
    }
}

fn start() -> std::io::Result<Running> {
    let runtime = Builder::new_current_thread().enable_io().enable_time().build()?;
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let tls = || HttpsConnectorBuilder::new().with_tls_config(TLS.clone()).https_or_http();
    let pool = |connector| Client::builder(TokioExecutor::new()).http1_title_case_headers(true).build(connector);
    let pools = Pools {
        any_version: pool(tls().enable_all_versions().wrap_connector(tcp.clone())),
        http1: pool(tls().enable_http1().wrap_connector(tcp)),
    };
    let (handle, (stop, stopped)) = (runtime.handle().clone(), oneshot::channel());
    let thread = std::thread::Builder::new().name("network".into()).spawn(move || {
        let _ = runtime.block_on(stopped);
    })?;
    Ok(Running { runtime: handle, pools, stop, thread })
}

pub(crate) fn spawn<F: Future<Output = ()> + Send + 'static>(work: impl FnOnce(Pools) -> F) -> std::io::Result<()> {
    let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    let running = match &mut *running {
        Some(running) => running,
        stopped => stopped.insert(start()?),
    };
    running.runtime.spawn(work(running.pools.clone()));
    Ok(())
}
