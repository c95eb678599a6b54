//! A bot's own picture.

use serde_json::json;

use crate::support::*;

const EDIT: &str = "PATCH users/@me";

#[tokio::test]
async fn an_avatar_is_a_data_uri_of_the_type_that_it_claims() {
    let stage = world().await;
    let mut ada = Client::log_in(&stage, ADA).await;
    for bad in
        ["R0lGODlh", "data:image/png;base64,R0lGODlh", "data:image/gif;base64,!", "data:text/plain;base64,R0lGODlh"]
    {
        let reply = call(&stage, ADA, EDIT, json!({ "avatar": bad })).await;
        assert_eq!((reply.status, &reply.body["code"]), (400, &json!(50035)), "{bad}");
    }
    ok(&stage, ADA, EDIT, json!({})).await;
    assert_eq!((stage.avatar(ADA), stage.avatar_changes(ADA)), (None, 0));

    let user = ok(&stage, ADA, EDIT, json!({ "avatar": "data:image/gif;base64,R0lGODlh" })).await;
    assert!(user["avatar"].is_string());
    ada.expect([("USER_UPDATE", json!({ "avatar": user["avatar"] }))]).await;
    assert_eq!((stage.avatar(ADA), stage.avatar(BRAM)), (Some(b"GIF89a".to_vec()), None));

    ok(&stage, ADA, EDIT, json!({ "avatar": null })).await;
    assert_eq!((stage.avatar(ADA), stage.avatar_changes(ADA)), (None, 2));
}
