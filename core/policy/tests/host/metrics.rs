//! Every call is timed and every failure counted, under the plugin's name.

use greenroom_domain::ports::PluginHost;
use metrics_exporter_prometheus::PrometheusBuilder;

use crate::support::*;

#[tokio::test]
async fn calls_and_failures_are_labelled_with_a_stem_or_a_builtins_name() {
    let recorder = PrometheusBuilder::new().build_recorder();
    let _installed = metrics::set_default_local_recorder(&recorder);
    let host = host();

    let chain = [
        embedded("router"),
        fixture("router", "traps", json!({"do": "trap", "when": "trap"})),
        fixture("router", "miscounts", json!({"do": "wrong_count", "when": "count"})),
    ];
    let router = host.router(&chain).await.unwrap();
    for text in ["hi", "trap", "trap", "count"] {
        assert_eq!(router.route(call(), request(text)).await.is_ok(), text == "hi");
    }
    for world in ["persona", "speech"] {
        stream(shaper(&host, world, &[embedded(world)]).await, &["Hello."]).await.unwrap();
    }

    let page = recorder.handle().render();
    for (plugin, calls, failures) in [
        ("builtin-router", 4, 0),
        ("traps", 4, 2),
        ("miscounts", 2, 1),
        ("builtin-persona", 1, 0),
        ("builtin-speech", 1, 0),
    ] {
        assert!(
            page.contains(&format!("greenroom_plugin_call_seconds_count{{plugin=\"{plugin}\"}} {calls}\n")),
            "{page}"
        );
        assert!(
            page.contains(&format!("greenroom_plugin_failures_total{{plugin=\"{plugin}\"}} {failures}\n")),
            "{page}"
        );
    }
}
