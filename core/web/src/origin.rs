//! Under which addresses a browser may reach the site.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use url::Url;

use crate::{Web, refusal::Refusal};

const OWN_ROUTES: [&str; 5] = ["api", "assets", "metrics", "healthz", "readyz"];
const FOREIGN_ORIGIN: &str = "this request comes from another site; if that is your proxy, give it as `dashboard.url`";
const FOREIGN_HOST: &str = "the dashboard is not served under this host name; to use it, give it as `dashboard.url`";

pub async fn refuse_strangers(State(web): State<Arc<Web>>, request: Request, next: Next) -> Response {
    let objection = {
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or("?"));
        // A page under a borrowed name has no token, so programs that have one may use any name.
        let has_token = text(header::AUTHORIZATION).is_some_and(|it| it.starts_with("Bearer "))
            && request.uri().path().starts_with("/api/")
            && request.uri().path() != "/api/session";
        objection(text(header::HOST), text(header::ORIGIN), has_token, public_url(&web).as_ref())
    };
    match objection {
        Some(why) => Refusal(StatusCode::FORBIDDEN, why.into()).into_response(),
        None => next.run(request).await,
    }
}

/// For a proxy that passes the path of `dashboard.url` on.
pub async fn drop_prefix(State(web): State<Arc<Web>>, mut request: Request, next: Next) -> Response {
    if let Some(public) = public_url(&web) {
        let prefix = public.path().trim_end_matches('/');
        match below(prefix, request.uri().path()) {
            // The page's links are relative to a folder.
            Some("") => return Redirect::temporary(&format!("{prefix}/")).into_response(),
            Some(path) => {
                let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
                if let Ok(uri) = format!("{path}{query}").parse() {
                    *request.uri_mut() = uri;
                }
            }
            None => {}
        }
    }
    next.run(request).await
}

fn public_url(web: &Web) -> Option<Url> {
    web.view.fleet().dashboard_url.as_deref()?.parse().ok()
}

fn below<'a>(prefix: &str, path: &'a str) -> Option<&'a str> {
    let first = prefix.split('/').nth(1)?;
    path.strip_prefix(prefix).filter(|rest| !OWN_ROUTES.contains(&first) && (rest.is_empty() || rest.starts_with('/')))
}

fn objection(host: Option<&str>, origin: Option<&str>, has_token: bool, public: Option<&Url>) -> Option<&'static str> {
    let is_own_host = host.is_none_or(|host| is_own(host, public));
    let is_own_origin = |origin: &str| {
        let is_same = is_own_host && host.is_some() && origin.split_once("://").map(|(_, rest)| rest) == host;
        is_same || public.is_some_and(|public| public.origin().ascii_serialization() == origin)
    };
    if !origin.is_none_or(is_own_origin) {
        return Some(FOREIGN_ORIGIN);
    }
    (!is_own_host && !has_token).then_some(FOREIGN_HOST)
}

/// Anyone can point a name at this machine, but not an address, nor `localhost`.
fn is_own(host: &str, public: Option<&Url>) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || ["localhost"].into_iter().chain(public.and_then(Url::host_str)).any(|own| own.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(host: &str, origin: Option<&str>, has_token: bool) -> Option<&'static str> {
        objection(Some(host), origin, has_token, Some(&"https://example.org/greenroom/".parse().unwrap()))
    }

    #[test]
    fn a_browser_comes_by_an_address_by_localhost_or_by_the_public_name() {
        for host in ["127.0.0.1:9464", "[::1]:9464", "[::1]", "LocalHost:8000", "example.org"] {
            assert_eq!(check(host, Some(&format!("http://{host}")), false), None, "{host}");
        }
        assert_eq!(check("127.0.0.1:9464", Some("https://example.org"), false), None);
        for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example:9464"] {
            assert_eq!([check(host, None, false), check(host, None, true)], [Some(FOREIGN_HOST), None], "{host}");
        }
    }

    #[test]
    fn no_other_site_is_let_in_even_with_a_token() {
        for origin in ["null", "http://127.0.0.1:8000", "https://example.org.other.example", "http://example.org"] {
            assert_eq!(check("127.0.0.1:9464", Some(origin), true), Some(FOREIGN_ORIGIN), "{origin}");
        }
        assert_eq!(check("other.example", Some("http://other.example"), true), Some(FOREIGN_ORIGIN));
    }

    #[test]
    fn a_prefix_is_whole_segments_and_never_hides_a_route() {
        let paths = ["/bots/api/status", "/bots", "/botswana", "/api/status"];
        assert_eq!(paths.map(|path| below("/bots", path)), [Some("/api/status"), Some(""), None, None]);
        assert_eq!([below("", "/"), below("/api", "/api/status")], [None, None]);
    }
}
