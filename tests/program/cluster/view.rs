//! What any node shows of the whole cluster over HTTP, with its database and without.

use super::*;

async fn shows(node: &Node, series: &[(&str, f64)]) {
    for (name, value) in series {
        let name = format!("greenroom_{name}");
        until(&format!("{name} is {value}"), async || node.process().metric(&name).await == Some(*value)).await;
    }
}

#[tokio::test]
async fn one_machine_has_no_cluster_to_show_or_to_drain() {
    let rig = plain_fleet().await;
    let page = rig.process().get("/metrics").await.1;
    assert!(page.contains("greenroom_bot_connected"));
    assert!(["greenroom_cluster", "greenroom_database", "greenroom_bot_lease"].iter().all(|it| !page.contains(it)));
    let (status, answer) = rig.process().post("/api/drain", json!({})).await;
    assert!(status == 409 && answer["error"].to_string().contains("no cluster"), "{answer}");
}

#[tokio::test]
async fn a_node_shows_and_drains_the_others() {
    let mut cleo = bot("cleo");
    cleo["node"] = "west".into();
    let cluster = spread(json!({ "bots": { "cleo": cleo } })).await;
    let (north, south) = (cluster.node("north"), cluster.node("south"));
    let of_the_fleet = [
        (r#"cluster_nodes{state="up"}"#, 2.0),
        (r#"cluster_node_bots{node="north"}"#, 1.0),
        (r#"cluster_lead{node="north"}"#, 1.0),
        (r#"cluster_files_differ{node="north"}"#, 0.0),
        (r#"bot_lease{bot="ada",node="north"}"#, 1.0),
        (r#"bot_connected{bot="ada"}"#, 1.0),
        ("cluster_unplaced_bots", 1.0),
    ];
    shows(south, &of_the_fleet).await;
    shows(south, &[("cluster_leading", 0.0), ("cluster_cut_off", 0.0), ("cluster_lapses_total", 0.0)]).await;
    shows(north, &[("cluster_leading", 1.0)]).await;
    let left = south.process().metric(r#"greenroom_cluster_lease_seconds{node="north"}"#).await.unwrap();
    assert!(left > 0.0 && left <= 20.0, "{left}");

    for (body, status) in
        [(json!({ "name": "north" }), 422), (json!({ "lift": "yes" }), 422), (json!({ "node": "west" }), 409)]
    {
        assert_eq!(south.process().post("/api/drain", body.clone()).await.0, status, "{body}");
    }
    let drained = south.process().post("/api/drain", json!({ "node": "north" })).await;
    assert_eq!(drained, (200, json!({ "node": "north", "moved": [], "kept": ["ada"] })));
    shows(south, &[(r#"cluster_nodes{state="draining"}"#, 1.0), ("cluster_leading", 1.0)]).await;
    assert_eq!(north.process().post("/api/drain", json!({ "lift": true })).await.0, 200);
    shows(south, &of_the_fleet).await;
}

#[tokio::test]
async fn a_node_without_its_database_still_answers_and_is_healthy_but_not_ready() {
    let cluster = spread(json!({ "cluster": { "lease": "5s" } })).await;
    let south = cluster.node("south");
    cluster.black_hole("south");
    south.process().logged(|entry| entry["message"] == "the lease is lost").await;
    shows(south, &[("cluster_cut_off", 1.0), ("cluster_leading", 0.0), (r#"bot_connected{bot="bram"}"#, 0.0)]).await;
    assert_eq!(south.process().get("/healthz").await.0, 200);
    let (status, why) = south.process().get("/readyz").await;
    assert!(status == 503 && why.contains("this node has no lease") && !why.contains("ada"), "{why}");
    for route in ["/api/status", "/api/pulse"] {
        let status = south.process().api(route).await;
        assert!(status["cluster"]["cut_off"].is_string(), "{status}");
        assert!(!status.to_string().contains(cluster.database.password()));
    }

    cluster.mend("south");
    shows(south, &[("cluster_cut_off", 0.0), (r#"bot_connected{bot="bram"}"#, 1.0)]).await;
    assert!(south.process().metric("greenroom_cluster_lapses_total").await >= Some(1.0));
    until("it is ready", async || south.process().get("/readyz").await.0 == 200).await;
}
