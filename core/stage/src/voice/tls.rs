//! One self-signed identity for the whole process, since the roots that a client trusts are a process-wide setting.

use std::sync::{Arc, OnceLock};

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use crate::error::{Result, voice_failure};

pub struct Identity {
    pem: String,
    pub acceptor: TlsAcceptor,
    /// Trusts this identity alone.
    pub connector: TlsConnector,
}

/// The PEM certificate of every voice server in this process, made on first use. Point `SSL_CERT_FILE` at a copy.
pub fn voice_certificate() -> Result<&'static str> {
    Ok(&identity()?.pem)
}

pub fn identity() -> Result<&'static Identity> {
    static IDENTITY: OnceLock<Result<Identity, String>> = OnceLock::new();
    let identity = IDENTITY.get_or_init(|| generate().map_err(|error| error.to_string()));
    identity.as_ref().map_err(voice_failure("make a certificate"))
}

fn generate() -> Result<Identity, Box<dyn std::error::Error>> {
    let rcgen::CertifiedKey { cert, signing_key } = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
    #[allow(deprecated, reason = "post-quantum key exchange is of no use on loopback")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let server = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![cert.der().clone()], PrivatePkcs8KeyDer::from(signing_key.serialize_der()).into())?;
    let mut roots = RootCertStore::empty();
    roots.add(cert.der().clone())?;
    let client = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(Identity { pem: cert.pem(), acceptor: Arc::new(server).into(), connector: Arc::new(client).into() })
}
