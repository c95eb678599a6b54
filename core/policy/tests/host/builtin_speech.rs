//! The built-in speech plugin as a component: only prose is spoken.

use greenroom_domain::ports::{PluginHost, SpeechChain};

use crate::support::*;

/// What is said for `reply`, sent whole and sent line by line.
async fn say(speech: &dyn SpeechChain, reply: &str) -> [String; 2] {
    let lines: Vec<_> = reply.split_inclusive('\n').collect();
    let whole = stream(speech.begin_speech(call(), "ada".into()), &[reply]).await.unwrap();
    [whole.concat(), stream(speech.begin_speech(call(), "ada".into()), &lines).await.unwrap().concat()]
}

#[tokio::test]
async fn no_code_json_markdown_emoji_url_path_hash_or_id_is_spoken() {
    let speech = host().speech(&[builtin("speech", json!({}))]).await.unwrap();
    for (written, unspoken) in [
        ("```rust\nlet total = compute();\n```", &["total", "compute", "rust", "`"][..]),
        ("Run `cargo build --release` now.", &["cargo", "release", "`"]),
        ("{\n  \"status\": \"green\"\n}", &["status", "green", "{", "}"]),
        ("# Plan\n- **bold** and _slanted_ and ~~gone~~\n> quoted", &["#", "*", "_", "~", ">", "- "]),
        ("Great 🎉👍🏽 work <:party:123456789012345678>", &["🎉", "👍", "🏽", "party", "123"]),
        ("See https://example.org/guide?page=2 for more.", &["http", "example", "guide", "/"]),
        ("See [the manual](https://example.org/guide).", &["http", "example", "[", "("]),
        ("It is in /etc/fleet/bots.yaml or C:\\Users\\sam\\bots.yaml today.", &["etc", "yaml", "Users", "/", "\\"]),
        ("The commit is 9fceb02d0ae598e95dc970b74767f19372d61af8 now.", &["9fceb", "61af8"]),
        ("The job is 550e8400-e29b-41d4-a716-446655440000 now.", &["550e", "4466"]),
        ("Ask <@100000000000000001> about 200000000000000001.", &["0000", "<@"]),
    ] {
        for spoken in say(&*speech, &format!("Here it is.\n\n{written}")).await {
            assert!(spoken.starts_with("Here it is."), "{written:?} became {spoken:?}");
            assert!(!unspoken.iter().any(|part| spoken.contains(part)), "{written:?} became {spoken:?}");
        }
    }
}

#[tokio::test]
async fn it_says_that_the_detail_is_in_text_only_when_it_left_some_out() {
    let speech = host().speech(&[builtin("speech", json!({}))]).await.unwrap();
    for spoken in say(&*speech, "Try this.\n```\nmake\n```\n").await {
        assert!(spoken.contains("text"), "{spoken:?}");
    }
    for spoken in say(&*speech, "It costs 12 euros, I think.").await {
        assert_eq!(spoken.trim(), "It costs 12 euros, I think.");
    }
}

#[tokio::test]
async fn a_long_reply_is_cut_at_a_sentence_end() {
    let speech = host().speech(&[builtin("speech", json!({}))]).await.unwrap();
    let sentence = "Walruses doze on drifting ice.";
    for spoken in say(&*speech, &format!("{sentence}\n").repeat(200)).await {
        let whole_sentences = spoken.matches(sentence).count();
        assert!((1..200).contains(&whole_sentences), "{spoken:?}");
        assert_eq!(spoken.matches("Walruses").count(), whole_sentences, "{spoken:?}");
    }
}
