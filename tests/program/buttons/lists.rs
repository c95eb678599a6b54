//! To-do lists.

use super::*;

#[tokio::test]
async fn a_list_is_ticked_by_taps_and_by_its_bot_and_outlasts_a_crash() {
    let mut rig = fleet(json!({})).await;
    let list = card_for(&rig, "todo_create", json!({ "title": "Trip", "items": ["Pack", "Book", "Go"] })).await;
    rig.rest().await;
    is_refused(&rig, &list, STRANGER, "1. Pack", "Only").await;
    // Both mean to tick the first, so neither unticks it.
    let taps = [(MEMBER, "1. Pack"), (OPERATOR, "1. Pack"), (MEMBER, "2. Book")];
    for tap in taps.map(|(person, label)| rig.stage.press(list.id, person, label).unwrap()) {
        rig.stage.response_to(tap).await.unwrap();
    }
    shows(&rig, &list, "2 of 3 done").await;

    rig.crash().await;
    rig.start().await;
    shows(&rig, &list, "2 of 3 done").await;
    tap(&rig, &list, MEMBER, "2. Book").await;
    shows(&rig, &list, "✅ 1. Pack\n⬜ 2. Book").await;

    let use_tool = async |channel, tool, arguments| {
        script(&rig, tool, arguments);
        rig.ask_as(channel, MEMBER, "Ada, go").await.concat()
    };
    assert!(use_tool(LOBBY, "todo_read", json!({})).await.ends_with("Trip\n1. [x] Pack\n2. [ ] Book\n3. [ ] Go"));
    assert!(use_tool(STUDY, "todo_update", json!({ "tick": [2] })).await.contains("no such list"));
    assert!(use_tool(LOBBY, "todo_update", json!({ "tick": [2, 9] })).await.contains("no item 9"));
    assert!(use_tool(LOBBY, "todo_update", json!({ "add": vec!["More"; 18] })).await.contains("20 items at most"));
    use_tool(LOBBY, "todo_update", json!({ "tick": [3], "untick": [1], "remove": [2], "add": ["Return"] })).await;
    let changed = shows(&rig, &list, "⬜ 1. Pack\n✅ 3. Go\n⬜ 4. Return").await;
    assert_eq!(changed.labels(), ["1. Pack", "3. Go", "4. Return"]);
}
