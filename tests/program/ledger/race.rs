//! Many claims at once, over the API. The bench uses this too.

use futures::{StreamExt, stream};
use greenroom_rig::{DEADLINE, Rig};
use serde_json::json;

pub const CLAIMS: usize = 1000;
/// The program takes 256 connections.
const AT_ONCE: usize = 200;

/// Each claim is under a name of its own. Returns the names that won; all others must have been told of a conflict.
pub async fn winners(rig: &Rig, scope: impl Fn(usize) -> String) -> Vec<String> {
    let token = std::fs::read_to_string(rig.path("data/admin-token")).unwrap();
    let client =
        reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).timeout(DEADLINE).build().unwrap();
    let claims = stream::iter(0..CLAIMS).map(|n| {
        let request = client.post(format!("http://{}/api/ledger/claim?as=racer{n}", rig.process().address));
        let sending = request.bearer_auth(token.trim()).json(&json!({ "task": "race", "scope": scope(n) })).send();
        async move {
            let response = sending.await.unwrap();
            let (status, answer) = (response.status().as_u16(), response.text().await.unwrap());
            assert!(status == 200 || status == 409, "{answer}");
            (status == 200).then(|| format!("racer{n}"))
        }
    });
    claims.buffer_unordered(AT_ONCE).filter_map(std::future::ready).collect().await
}
