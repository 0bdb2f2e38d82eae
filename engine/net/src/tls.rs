//! Which servers are trusted.

use std::sync::{Arc, LazyLock};

use hyper_rustls::ConfigBuilderExt;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    ClientConfig, ConfigBuilder, DigitallySignedStruct, Error, RootCertStore, SignatureScheme, WantsVerifier,
};

fn builder() -> ConfigBuilder<ClientConfig, WantsVerifier> {
    #[expect(deprecated, reason = "ring lacks only post-quantum key exchange, and builds without CMake")]
    let builder = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    builder.with_safe_default_protocol_versions().expect("ring supports the default versions")
}

static VERIFYING: LazyLock<ClientConfig> = LazyLock::new(|| {
    let trusting = builder().with_native_roots().unwrap_or_else(|error| {
        tracing::warn!("no HTTPS server will be trusted: {error}");
        builder().with_root_certificates(RootCertStore::empty())
    });
    trusting.with_no_client_auth()
});

/// Reads the system's certificates now, so that no fork has to.
pub fn preload() {
    LazyLock::force(&VERIFYING);
}

pub fn trusts_any_server() -> bool {
    builder().with_native_roots().is_ok()
}

pub(crate) fn config(ignores_certificate_errors: bool) -> ClientConfig {
    let mut config = VERIFYING.clone();
    // A session must not be resumed by a client that would have refused its certificate.
    config.resumption = rustls::client::Resumption::default();
    if ignores_certificate_errors {
        config.dangerous().set_certificate_verifier(Arc::new(TrustAll));
    }
    config
}

#[derive(Debug)]
struct TrustAll;

type Signed = Result<HandshakeSignatureValid, Error>;

impl ServerCertVerifier for TrustAll {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(&self, _: &[u8], _: &CertificateDer, _: &DigitallySignedStruct) -> Signed {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(&self, _: &[u8], _: &CertificateDer, _: &DigitallySignedStruct) -> Signed {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        VERIFYING.crypto_provider().signature_verification_algorithms.supported_schemes()
    }
}
