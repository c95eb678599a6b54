//! The metrics, the alert rules and the Grafana dashboard.

mod prometheus;

use std::collections::BTreeSet;

use greenroom_stage::VoicePerson;
use prometheus::{Prometheus, promtool};
use regex::Regex;

use super::*;

/// The first group of each match.
fn found(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|it| it[1].to_owned()).collect()
}

fn rust_under(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| rust_under(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|it| it == "rs") => fs::read_to_string(path).unwrap(),
        Err(_) => String::new(),
    }
}

/// promtool refuses a metric with no help, but sees only those that the test's fleet happens to count.
#[test]
fn every_metric_is_described() {
    let source = rust_under(&in_checkout("core"));
    let recorded = found(r#"[ :](?:counter|gauge|histogram)!\(\s*"(greenroom_\w+)""#, &source);
    let described = found(r#""(greenroom_\w+)",\s*"[A-Z0-9]"#, &rust_under(&in_checkout("core/web/src")));
    assert!(recorded.contains("greenroom_cards_total"));
    assert_eq!(Vec::from_iter(recorded.difference(&described)), NOTHING);
}

#[test]
fn each_alert_has_a_case_that_fires_and_one_that_is_quiet() {
    let alerts = found(r"- alert: (\w+)", &committed("deploy/prometheus/alerts.yml"));
    let cases = committed("deploy/prometheus/alerts.test.yml");
    assert!(alerts.contains("GreenroomDown"));
    assert_eq!(found(r"alertname: (\w+)\s+exp_alerts:\s+- exp_labels", &cases), alerts);
    assert_eq!(found(r"alertname: (\w+), exp_alerts: \[\]", &cases), alerts);
    assert_eq!(found(r"`(Greenroom[A-Z]\w+)`", &committed("docs/deployment.md")), alerts);
}

#[tokio::test]
#[ignore = "needs promtool"]
async fn promtool_accepts_the_configuration_and_the_rules_pass_their_cases() {
    succeeds(promtool().args(["check", "config", "--lint-fatal", "prometheus.yml"])).await;
    succeeds(promtool().args(["test", "rules", "alerts.test.yml"])).await;
}

/// A fleet that has counted something in each metric that is queried. Its third bot is parked, and the others stay in
/// their call as long as the operator.
async fn busy_fleet() -> (Studio, VoicePerson) {
    let mut studio = Studio::prepare(BINARY, json!({})).await;
    let mut cleo = bot("cleo");
    cleo["voice"] = json!({ "voice": "cleo" });
    let patch = json!({
        "models": {
            "mock": { "context_tokens": 32768, "retries": 0, "fallback": "spare" },
            "spare": { "provider": "openai", "url": studio.model.url, "model": "mock", "retries": 0 },
        },
        "bots": { "ada": { "tools": ["workspace"] }, "cleo": cleo },
        "tool_rules": [{ "effect": "allow", "tools": ["*"] }],
        "schedules": { "standup": { "bot": "bram", "channel": "lobby", "every": "24h", "prompt": "Open it." } },
    });
    merge(&mut studio.file, patch);
    studio.save("fleet.yaml", studio.file.to_string());
    studio.stage.grant_message_content(CLEO, false).unwrap();
    studio.start().await;

    let operator = studio.enter(HALL, OPERATOR, 2).await;
    assert_eq!(studio.tell(&operator, "Bram, good evening.").await, ["bram: hello"]);
    succeeds(&mut studio.program.command(&["schedule", "run", "standup"])).await;
    studio.rest().await;
    studio.model.script(|request| match request.tool_results().is_empty() {
        true => vec![call("list_files", json!({ "path": "." }))],
        false => vec![text("hello")],
    });
    assert_eq!(studio.ask("Ada, look around").await.last().unwrap(), "ada: hello");
    studio.model.always([Piece::Status(500)]);
    assert_eq!(studio.ask("Ada, and now?").await, NOTHING);
    (studio, operator)
}

/// Each query of the dashboard as Grafana would send it, and the labels that its legend shows.
fn dashboard_queries() -> Vec<(String, BTreeSet<String>)> {
    let mut dashboard = committed("deploy/grafana/greenroom.json");
    for (variable, value) in [("$instance", ".*"), ("$bot", ".*"), ("$__rate_interval", "5m"), ("$__range", "5m")] {
        dashboard = dashboard.replace(variable, value);
    }
    let dashboard: Value = serde_json::from_str(&dashboard).unwrap();
    let list = |items: &Value| items.as_array().cloned().unwrap_or_default();
    let targets = list(&dashboard["panels"]).into_iter().flat_map(|panel| list(&panel["targets"]));
    let legend = |target: &Value| found(r"\{\{(\w+)\}\}", &target["legendFormat"].to_string());
    let mut queries: Vec<_> = targets.map(|it| (it["expr"].as_str().unwrap().to_owned(), legend(&it))).collect();
    for variable in list(&dashboard["templating"]["list"]).iter().filter(|variable| variable["type"] == "query") {
        let arguments = variable["query"].as_str().unwrap().strip_prefix("label_values(").unwrap();
        let (selector, label) = arguments.strip_suffix(')').unwrap().rsplit_once(", ").unwrap();
        queries.push((selector.into(), [label.into()].into()));
    }
    assert_eq!(queries.len(), dashboard.to_string().matches("\"expr\"").count() + 2, "none is missed");
    queries
}

fn assert_have(series: &[Value], labels: &BTreeSet<String>, query: &str) {
    assert!(!series.is_empty(), "nothing matches {query}");
    for label in labels {
        assert!(series.iter().all(|it| it["metric"][label].is_string()), "{query} lacks the label {label}");
    }
}

#[tokio::test]
#[ignore = "needs Prometheus"]
async fn prometheus_scrapes_a_fleet_and_every_query_finds_its_series() {
    let (studio, _operator) = busy_fleet().await;
    let mut cluster = Cluster::prepare(BINARY, 1, json!({ "cluster": { "lease": "60s" } })).await;
    cluster.start().await;
    let fleets: [&Rig; 2] = [&studio, &cluster];
    for rig in fleets {
        rig.save("metrics.txt", rig.process().get("/metrics").await.1);
        let page = fs::File::open(rig.path("metrics.txt")).unwrap();
        assert_eq!(succeeds(promtool().args(["check", "metrics"]).stdin(page)).await, "");
    }

    let prometheus = Prometheus::scraping(&fleets.map(|rig| rig.process().address.as_str())).await;
    // A rate needs two samples.
    let scraped_twice = async || prometheus.query("sum_over_time(up[5m]) >= 2").await.len() == fleets.len();
    until("it has scraped both twice", scraped_twice).await;
    for (query, labels) in dashboard_queries() {
        assert_have(&prometheus.query(&query).await, &labels, &query);
    }

    until("each rule has run", async || prometheus.rules().await.iter().all(|it| it["health"] != "unknown")).await;
    let rules = prometheus.rules().await;
    assert_eq!(rules.len(), committed("deploy/prometheus/alerts.yml").matches("- alert:").count());
    for rule in rules {
        assert_eq!(rule["health"], "ok", "{rule}");
        let query = rule["query"].as_str().unwrap();
        prometheus.query(query).await;
        // A rule of a healthy fleet gives nothing, so each of its selectors is asked alone.
        let selectors = Vec::from_iter(found(r"\b((?:greenroom_\w+|up\b)(?:\{[^}]*\})?)", query));
        let labels = found(r"\$labels\.(\w+)", &rule["annotations"].to_string());
        assert_have(&prometheus.query(&selectors[0]).await, &labels, query);
        for selector in &selectors[1..] {
            assert_have(&prometheus.query(selector).await, &BTreeSet::new(), selector);
        }
    }
    let parked = r#"ALERTS{alertname="GreenroomBotDisconnected"}"#;
    until("the parked bot is noticed", async || !prometheus.query(parked).await.is_empty()).await;
    let noticed = prometheus.query(parked).await;
    assert_eq!(Vec::from_iter(noticed.iter().map(|alert| &alert["metric"]["bot"])), ["cleo"]);
}
