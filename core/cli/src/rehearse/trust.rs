//! Makes this process trust the stage's voice server. songbird takes its roots from the environment and nowhere else.

use std::io::Write;

use base64::{Engine, engine::general_purpose::STANDARD};
use tempfile::NamedTempFile;

/// The system's roots stay trusted, for model servers. Call it before any thread starts, and keep the file.
pub fn trust_the_stage() -> anyhow::Result<NamedTempFile> {
    let mut bundle = greenroom_stage::voice_certificate()?.to_owned();
    for root in rustls_native_certs::load_native_certs().certs {
        bundle.push_str("\n-----BEGIN CERTIFICATE-----\n");
        root.chunks(48).for_each(|line| bundle.extend([STANDARD.encode(line).as_str(), "\n"]));
        bundle.push_str("-----END CERTIFICATE-----");
    }
    let mut file = NamedTempFile::new()?;
    writeln!(file, "{bundle}")?;
    #[expect(unsafe_code, reason = "there is no other thread yet to read the environment")]
    unsafe {
        std::env::set_var("SSL_CERT_FILE", file.path());
    }
    Ok(file)
}
