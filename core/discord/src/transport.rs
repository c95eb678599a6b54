//! The HTTP client and TLS configuration that all bots share.

use std::{error::Error, sync::Arc, time::Duration};

use rustls::{ClientConfig, RootCertStore};

use crate::SetupError;

/// Discord asks for this form.
const USER_AGENT: &str = concat!("DiscordBot (greenroom, ", env!("CARGO_PKG_VERSION"), ")");

#[derive(Clone)]
pub struct Transport {
    pub http: reqwest::Client,
    pub tls: Arc<ClientConfig>,
}

impl Transport {
    pub fn new() -> Result<Self, SetupError> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds with a C compiler alone")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = ClientConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .map_err(|error| SetupError(error.to_string()))?
            .with_root_certificates(system_roots())
            .with_no_client_auth();
        let http = reqwest::Client::builder()
            .use_preconfigured_tls(tls.clone())
            .user_agent(USER_AGENT)
            // Tokens go to `api_url` and nowhere else.
            .redirect(reqwest::redirect::Policy::none())
            .no_proxy()
            .pool_max_idle_per_host(64)
            .pool_idle_timeout(Duration::from_secs(60))
            .build()
            .map_err(|error| SetupError(root_cause(&error)))?;
        Ok(Self { http, tls: Arc::new(tls) })
    }
}

/// Having none is no error, since a rehearsal needs no TLS.
fn system_roots() -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if roots.is_empty() {
        tracing::warn!(
            "no root certificates were found; to reach Discord, install ca-certificates or set SSL_CERT_FILE"
        );
    }
    roots
}

/// The innermost error is the one that says "connection refused".
pub fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
