//! TLS by libpq's `sslmode`, and in no case weaker than it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustls::{
    ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

#[derive(Default)]
pub struct Wishes {
    pub mode: Option<Mode>,
    /// A file, or `system`.
    pub roots: Option<PathBuf>,
    /// The client's own, as is the next.
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl Mode {
    pub fn named(name: &str) -> Result<Self, String> {
        Ok(match name {
            "disable" => Self::Disable,
            "allow" | "prefer" => Self::Prefer,
            "require" => Self::Require,
            "verify-ca" => Self::VerifyCa,
            "verify-full" => Self::VerifyFull,
            _ => return Err("`sslmode` must be disable, prefer, require, verify-ca or verify-full".into()),
        })
    }
}

impl Wishes {
    pub fn connector(self, ca_file: Option<&Path>) -> Result<(SslMode, MakeRustlsConnect), String> {
        let wants_system = self.roots.as_deref() == Some(Path::new("system"));
        let mode = self.mode.unwrap_or(if wants_system { Mode::VerifyFull } else { Mode::Prefer });
        if wants_system && mode != Mode::VerifyFull {
            return Err("`sslrootcert=system` needs `sslmode=verify-full`".into());
        }
        let file = ca_file.map(PathBuf::from).or(if wants_system { None } else { self.roots.or_else(usual_roots) });
        let roots = match (mode, file) {
            (Mode::Disable, _) | (Mode::Prefer | Mode::Require, None) => None,
            (_, Some(file)) => Some(trusting(certificates(&file)?)?),
            (Mode::VerifyFull, None) => Some(trusting(rustls_native_certs::load_native_certs().certs)?),
            // Anyone can get a certificate for some name from a public authority.
            (Mode::VerifyCa, None) => return Err("`sslmode=verify-ca` needs `cluster.ca_file`; set that".into()),
        };

        #[allow(deprecated, reason = "ring is the one provider that the program links")]
        let provider = Arc::new(ring::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let verifier = Arc::new(Verifier { roots, checks_name: mode == Mode::VerifyFull, algorithms });
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder =
            builder.map_err(|error| error.to_string())?.dangerous().with_custom_certificate_verifier(verifier);
        let config = match (self.certificate, self.key) {
            (None, None) => builder.with_no_client_auth(),
            (Some(certificate), Some(key)) => {
                let unreadable = |_| format!("{} cannot be read as a private key in PEM form", key.display());
                let key = PrivateKeyDer::from_pem_file(&key).map_err(unreadable)?;
                let config = builder.with_client_auth_cert(certificates(&certificate)?, key);
                config.map_err(|error| format!("`sslcert` and `sslkey` cannot be used: {error}"))?
            }
            _ => return Err("`sslcert` and `sslkey` go together; give both".into()),
        };
        let mode = match mode {
            Mode::Disable => SslMode::Disable,
            Mode::Prefer => SslMode::Prefer,
            _ => SslMode::Require,
        };
        Ok((mode, MakeRustlsConnect::new(config)))
    }
}

fn usual_roots() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".postgresql/root.crt")).filter(|file| file.exists())
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let remedy = "give a file of certificates in PEM form";
    match CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => Err(format!("{} holds no certificate; {remedy}", file.display())),
        Ok(found) => Ok(found),
        Err(error) => Err(format!("{} cannot be read ({error}); {remedy}", file.display())),
    }
}

fn trusting(certificates: Vec<CertificateDer<'static>>) -> Result<RootCertStore, String> {
    let mut roots = RootCertStore::empty();
    match roots.add_parsable_certificates(certificates) {
        (0, _) => Err("there is no usable certificate to trust; set `cluster.ca_file` to a file of them".into()),
        _ => Ok(roots),
    }
}

#[derive(Debug)]
struct Verifier {
    /// With none, any certificate is accepted.
    roots: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(roots) = &self.roots {
            let certificate = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&certificate, roots, intermediates, now, self.algorithms.all)?;
            if self.checks_name {
                verify_server_name(&certificate, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
