//! The dashboard's files, which are part of the program. They hold nothing of any fleet, and so are open.

use std::sync::LazyLock;

use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use sha2::{Digest, Sha256};

/// Trusted types make the browser refuse any string that a script tries to turn into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'; trusted-types 'none'";
const PAGE: &str = include_str!("../index.html");

macro_rules! assets {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../assets/", $name))),)*] };
}

static ASSETS: &[(&str, &str)] = assets![
    "icon.svg",
    "theme.js",
    "styles/base.css",
    "styles/shell.css",
    "styles/widgets.css",
    "styles/pages.css",
    "actions.js",
    "api.js",
    "chart.js",
    "conflict.js",
    "dialog.js",
    "dom.js",
    "editor.js",
    "entries.js",
    "feed.js",
    "fleet.js",
    "format.js",
    "icons.js",
    "main.js",
    "nodes.js",
    "palette.js",
    "routes.js",
    "shell.js",
    "view.js",
    "why.js",
    "widgets.js",
    "pages/approvals.js",
    "pages/bots.js",
    "pages/decisions.js",
    "pages/digests.js",
    "pages/facts.js",
    "pages/files.js",
    "pages/generations.js",
    "pages/inventory.js",
    "pages/journal.js",
    "pages/ledger.js",
    "pages/memory.js",
    "pages/nodes.js",
    "pages/overview.js",
    "pages/personas.js",
    "pages/rules.js",
    "pages/spend.js",
    "pages/stage.js",
    "pages/supervision.js",
    "pages/trash.js",
    "pages/voice.js",
];

/// One for all, so that a browser never mixes the files of two releases.
static TAG: LazyLock<String> = LazyLock::new(|| {
    let hash = ASSETS.iter().fold(Sha256::new_with_prefix(PAGE), |hash, (_, content)| hash.chain_update(content));
    format!("\"{:x}\"", hash.finalize())
});

pub fn routes() -> Router {
    Router::new().route("/", get(page)).route("/assets/{*name}", get(asset))
}

async fn page(request: HeaderMap) -> Response {
    respond(&request, "text/html; charset=utf-8", PAGE)
}

async fn asset(Path(name): Path<String>, request: HeaderMap) -> Response {
    let Some((_, content)) = ASSETS.iter().find(|(known, _)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    respond(&request, kind, content)
}

fn respond(request: &HeaderMap, kind: &'static str, content: &'static str) -> Response {
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, TAG.as_str()),
    ];
    match request.get(header::IF_NONE_MATCH) {
        Some(tag) if tag == TAG.as_str() => (StatusCode::NOT_MODIFIED, headers).into_response(),
        _ => (headers, content).into_response(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_that_is_served_is_used_and_every_file_in_the_folder_is_served() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
        let files = ["", "pages", "styles"].into_iter().flat_map(|folder| root.join(folder).read_dir().unwrap());
        let files = files.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
        for file in files.filter(|path| !path.to_string_lossy().ends_with(".d.ts")) {
            let name = file.strip_prefix(&root).unwrap().to_str().unwrap();
            assert!(ASSETS.iter().any(|(known, _)| *known == name), "{name} is not served");
            let import = format!("/{name}\"");
            assert!(PAGE.contains(&import) || ASSETS.iter().any(|(_, it)| it.contains(&import)), "{name} is unused");
        }
    }
}
