//! Shared files.

use super::*;

async fn download(bench: &Bench, id: u64) -> Vec<u8> {
    match bench.send(&format!("GET files/{id}/content"), b"").await.unwrap() {
        ApiReply::File { bytes, .. } => bytes,
        ApiReply::Json(answer) => panic!("{answer}"),
    }
}

#[tokio::test]
async fn equal_content_is_stored_once_and_goes_with_its_last_file() {
    let mut bench = Bench::new().await;
    let picture: Vec<u8> = (0..600_000_u32).map(|n| (n % 251) as u8).collect();
    assert_eq!(bench.upload("POST files?name=a.png", &picture).await["is_text"], false);
    bench.upload("POST files?name=b.png&tags=x,y", &picture).await;
    assert_eq!(bench.shelved("memory/content/").await, 3);
    bench.restart().await;
    bench.ask("DELETE files/1").await;
    assert!(download(&bench, 2).await == picture);

    let replaced = bench.upload("POST files?name=b.png", b"").await;
    assert_eq!(json!([replaced["id"], replaced["outcome"], replaced["tags"]]), json!([2, "updated", ["x", "y"]]));
    assert_eq!(replaced["sha256"], "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    assert_eq!((download(&bench, 2).await, bench.shelves().await.len()), (vec![], 2));
}

#[tokio::test]
async fn an_upload_can_ask_to_replace_nothing_or_only_the_version_that_was_seen() {
    let bench = Bench::new().await;
    let first = bench.upload("POST files?name=a.txt&if_updated=never", b"first").await;
    let over_first = format!("POST files?name=a.txt&if_updated={}", first["updated"].as_str().unwrap());
    bench.upload(&over_first, b"theirs").await;
    for line in ["POST files?name=a.txt&if_updated=never", &over_first] {
        assert!(matches!(bench.send(line, b"mine").await, Err(ApiError::Conflict(_))), "{line}");
    }
    assert_eq!(download(&bench, 1).await, b"theirs");
}

#[tokio::test]
async fn sizes_are_capped_for_each_and_for_all() {
    let bench = Bench::new().await;
    bench.configure(|fleet| (fleet.memory.max_file_bytes, fleet.memory.max_files_bytes) = (10, 15));
    let refusal = async |line, content: &[u8]| bench.send(line, content).await.unwrap_err().to_string();
    assert_eq!(refusal("POST files?name=a", &[1; 11]).await, "a has 11 bytes, and `memory.max_file_size` allows 10");
    bench.upload("POST files?name=a", &[1; 10]).await;
    let full = refusal("POST files?name=b", &[2; 6]).await;
    assert_eq!(full, "b would bring the files to 16 bytes, and `memory.max_files_size` allows 15");
    assert_eq!(bench.upload("POST files?name=a", &[3; 10]).await["outcome"], "updated");
    assert_eq!(bench.upload("POST files?name=copy", &[3; 10]).await["outcome"], "added");
}

#[tokio::test]
async fn a_text_file_is_masked_and_recalled_by_the_passage_under_its_present_name() {
    let mut bench = Bench::new().await;
    let text = long_text(6, &format!("The walrus has {SECRET}"));
    bench.upload("POST files?name=zoo.md", text.as_bytes()).await;
    assert!(download(&bench, 1).await.ends_with(b"The walrus has [redacted]"));
    assert_eq!(bench.upload("POST files?name=zoo.md", text.as_bytes()).await["outcome"], "unchanged");
    bench.upload("POST files?name=other.csv", b"penguin,3").await;
    let clash = bench.refusal("PATCH files/1", json!({ "name": "other.csv" })).await;
    assert_eq!(clash, "Conflict: file 2 in fleet has that name already");

    bench.api("PATCH files/1", json!({ "name": "park.md" })).await;
    bench.restart().await;
    let recalled = bench.recalled("ada", lobby(), "the walrus?").await.concat();
    assert!(
        recalled.starts_with(r#"file "park.md", under "Last": "#) && !recalled.contains("Paragraph 0"),
        "{recalled}"
    );
    assert_eq!(bench.texts("GET recall?q=penguin&kind=file").await, ["penguin,3"]);
    let damaged = bench.upload("POST files?name=bad.pdf", b"%PDF-1.4 and no more").await;
    assert!(damaged["is_text"] == false && damaged["trouble"].is_string(), "{damaged}");
}
