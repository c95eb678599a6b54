//! Who gets in, and from where.

use super::*;

struct Browser {
    cookie: String,
    key: String,
}

impl Browser {
    fn signs(&self, request: RequestBuilder) -> RequestBuilder {
        request.header("cookie", format!("other=1; {}", self.cookie)).header("greenroom-key", &self.key)
    }
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

async fn link(rig: &Rig, options: &[&str]) -> String {
    let (code, link, errors) = rig.program.output(&[&["dashboard"], options].concat()).await;
    assert_eq!(code, 0, "{errors}");
    link.trim().into()
}

#[tokio::test]
async fn a_link_signs_one_browser_in_across_restarts_until_it_signs_out() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    rig.start().await;
    let link = link(&rig, &[]).await;
    let code = link.strip_prefix(&format!("http://{}/#sign-in=", rig.process().address)).unwrap();
    assert!(!link.contains(&admin_token(&rig)));

    let redeem = || request(&rig, Method::POST, "/api/session").json(&json!({ "code": code }));
    let response = redeem().send().await.unwrap();
    let set = response.headers()["set-cookie"].to_str().unwrap().to_owned();
    assert!(set.ends_with("HttpOnly; SameSite=Strict"), "{set}");
    let key = response.json::<Value>().await.unwrap()["key"].as_str().unwrap().to_owned();
    let browser = Browser { cookie: set.split(';').next().unwrap().into(), key };
    assert_eq!(status(redeem()).await, 401);

    rig.crash().await;
    rig.start().await;
    let get = |route| request(&rig, Method::GET, route);
    for route in ["/api/status", "/api/pulse", "/api/feed", "/api/inventory", "/api/memories"] {
        assert_eq!([status(get(route)).await, status(browser.signs(get(route))).await], [401, 200], "{route}");
    }
    assert_eq!(status(get("/api/status").header("cookie", &browser.cookie)).await, 401);
    assert_eq!(status(get("/api/status").header("greenroom-key", &browser.key)).await, 401);
    assert_eq!(status(browser.signs(get("/api/stage"))).await, 404, "only a rehearsal has a stage");
    assert_eq!(status(browser.signs(request(&rig, Method::POST, "/api/sign-ins"))).await, 403);
    assert_eq!(status(browser.signs(request(&rig, Method::POST, "/api/sign-out"))).await, 200);
    assert_eq!(status(browser.signs(get("/api/status"))).await, 401);
}

#[tokio::test]
async fn strangers_are_refused_while_programs_and_the_proxy_get_through() {
    let mut rig = plain_fleet().await;
    let under = |rig: &Rig, host: &str, route| request(rig, Method::GET, route).header("host", host);
    let token = admin_token(&rig);
    assert_eq!(status(under(&rig, "fleet.example", "/")).await, 403);
    assert_eq!(status(under(&rig, "fleet.example", "/api/status")).await, 403);
    assert_eq!(status(under(&rig, "fleet.example", "/api/status").bearer_auth(&token)).await, 200);
    for route in ["/metrics", "/healthz", "/readyz"] {
        assert_eq!(status(under(&rig, "fleet.example", route)).await, 200, "{route}");
    }
    let from =
        |rig: &Rig, origin: &str, route| request(rig, Method::POST, route).header("origin", origin).bearer_auth(&token);
    for route in ["/api/bots/ada/pause", "/api/memories/purge", "/api/session"] {
        assert_eq!(status(from(&rig, "https://fleet.example", route)).await, 403, "{route}");
    }

    rig.reconfigure(json!({ "dashboard": { "url": "https://fleet.example/bots/" } })).await;
    assert!(link(&rig, &[]).await.starts_with("https://fleet.example/bots/#sign-in="));
    assert!(link(&rig, &["--local"]).await.starts_with("http://127.0.0.1:"));
    for (route, expected) in [("/", 200), ("/bots/", 200), ("/bots", 307), ("/bots/assets/main.js", 200)] {
        assert_eq!(status(under(&rig, "fleet.example", route)).await, expected, "{route}");
    }
    assert_eq!(status(from(&rig, "https://fleet.example", "/bots/api/bots/ada/pause")).await, 200);
    assert_eq!(status(under(&rig, "fleet.example", "/bots/api/status")).await, 401);
    assert_eq!(status(under(&rig, "other.example", "/bots/")).await, 403);

    let page = request(&rig, Method::GET, "/").send().await.unwrap();
    assert!(page.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
    assert_eq!(status(request(&rig, Method::GET, "/").header("if-none-match", &page.headers()["etag"])).await, 304);
}
