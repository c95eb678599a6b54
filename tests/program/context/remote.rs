//! `--url`, and the HTTP behind it.

use std::sync::Arc;

use rustls::{ServerConfig, pki_types::PrivatePkcs8KeyDer};
use tokio::{
    io::{AsyncBufReadExt, BufReader, copy_bidirectional},
    net::{TcpListener, TcpStream},
};
use tokio_rustls::TlsAcceptor;

use super::*;

/// Serves the fleet under `/bots` and redirects all else to it, one request a connection. Returns its URL and certificate.
async fn reverse_proxy(fleet: String) -> (String, String) {
    let rcgen::CertifiedKey { cert, signing_key } = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    #[allow(deprecated, reason = "post-quantum key exchange is of no use on loopback")]
    let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let (config, key) =
        (config.with_safe_default_protocol_versions().unwrap(), PrivatePkcs8KeyDer::from(signing_key.serialize_der()));
    let config = config.with_no_client_auth().with_single_cert(vec![cert.der().clone()], key.into()).unwrap();
    let (acceptor, listener) = (TlsAcceptor::from(Arc::new(config)), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let url = format!("https://{}", listener.local_addr().unwrap());
    let relay = async move |socket| -> std::io::Result<()> {
        let (mut caller, mut line) = (BufReader::new(acceptor.accept(socket).await?), String::new());
        caller.read_line(&mut line).await?;
        if !line.contains(" /bots/") {
            let moved = format!(
                "HTTP/1.1 307 Moved\r\nLocation: /bots{}\r\nContent-Length: 0\r\n\r\n",
                line.split(' ').nth(1).unwrap()
            );
            caller.write_all(moved.as_bytes()).await?;
            return caller.shutdown().await;
        }
        let mut upstream = TcpStream::connect(&fleet).await?;
        upstream.write_all((line.replacen(" /bots/", " /", 1) + "Connection: close\r\n").as_bytes()).await?;
        copy_bidirectional(&mut caller, &mut upstream).await.map(drop)
    };
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let _ = relay(socket).await;
        }
    });
    (url, cert.pem())
}

#[tokio::test]
async fn https_works_through_a_reverse_proxy_and_a_redirect_is_not_followed() {
    let mut shell = Shell::plain(Way::Remote).await;
    let (url, certificate) = reverse_proxy(shell.rig.process().address.clone()).await;
    shell.save("token", &shell.env[1].1);
    shell.env = vec![("GREENROOM_URL", format!("{url}/bots/"))];
    shell.fails(1, &["fact", "list"], "GREENROOM_TOKEN").await;
    shell.save("roots.pem", rcgen::generate_simple_self_signed(["other".into()]).unwrap().cert.pem());
    shell.elsewhere.as_mut().unwrap().roots = Some(shell.path("roots.pem"));
    shell.fails(1, &["fact", "list", "--token-file", "token"], "certificate").await;

    shell.save("roots.pem", certificate);
    shell.text(&["fact", "set", "port", "8443", "--token-file", "token"]).await;
    shell
        .fails(1, &["fact", "set", "port", "80", "--token-file", "token", "--url", &url], "redirects to /bots/api")
        .await;
    assert_eq!(shell.rig.process().api("/api/facts/port").await["value"], "8443");
}

#[tokio::test]
async fn a_wrong_token_or_url_is_explained_and_the_token_is_never_printed() {
    let mut shell = Shell::plain(Way::Remote).await;
    let url = format!("http://{}/elsewhere", shell.rig.process().address);
    shell.fails(1, &["rules", "show", "--url", &url], "404 Not Found, and not as a fleet does").await;
    shell.fails(2, &["rules", "show", "--url", "127.0.0.1"], "https://").await;
    shell.env.push(("GREENROOM_TOKEN", "not-the-token".into()));
    assert!(!shell.fails(1, &["rules", "show"], "refused the token").await.contains("not-the-token"));
}

#[tokio::test]
async fn features_are_behind_the_token_and_their_files_are_only_downloads() {
    let mut rig = fleet(json!({ "memory": { "max_file_size": "1KB" } })).await;
    let (api, token) =
        (format!("http://{}/api", rig.process().address), fs::read_to_string(rig.path("data/admin-token")).unwrap());
    let client =
        reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).timeout(DEADLINE).build().unwrap();
    let send = async |method: &str, route: &str, body: Vec<u8>| {
        let request = client.request(method.parse().unwrap(), format!("{api}/{route}"));
        request.bearer_auth(token.trim()).body(body).send().await.unwrap()
    };
    for route in ["memories", "files/1/content", "personas/ada", "forget/1", "nothing"] {
        assert_eq!(rig.process().get(&format!("/api/{route}")).await.0, 401, "{route}");
    }
    for (method, route, body, status) in [
        ("GET", "nothing", vec![], 404),
        ("GET", "facts/%FF", vec![], 400),
        ("OPTIONS", "memories", vec![], 405),
        ("POST", "memories", b"{".to_vec(), 400),
        ("POST", "memories", vec![b' '; 9 << 20], 413),
        ("POST", "files?name=page.svg", vec![b' '; 2000], 413),
        ("PUT", "personas/ada", br#"{"text": "Some text.", "if_sha256": "0"}"#.to_vec(), 409),
    ] {
        let response = send(method, route, body).await;
        assert_eq!(response.status(), status, "{method} {route}");
        assert!(response.json::<Value>().await.unwrap()["error"].is_string());
    }

    rig.reconfigure(json!({ "memory": { "max_file_size": "1MB" } })).await;
    let file: Value = send("POST", "files?name=page.svg", vec![b'<'; 2000]).await.json().await.unwrap();
    let download = send("GET", &format!("files/{}/content", file["id"]), vec![]).await;
    let header = |name| download.headers()[name].to_str().unwrap();
    let inert = ["content-type", "x-content-type-options", "content-security-policy", "cache-control"].map(header);
    assert_eq!(inert, ["application/octet-stream", "nosniff", "sandbox", "no-store"]);
    assert!(header("content-disposition").starts_with("attachment; filename=\"page.svg\""));
}
