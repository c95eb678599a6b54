//! No input panics.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};

use crate::{files::*, versions::full, *};

const FIELDS: &[&str] = &[
    "key",
    "keys",
    "keysecondary",
    "content",
    "constant",
    "order",
    "position",
    "depth",
    "role",
    "probability",
    "group",
    "groupWeight",
    "scanDepth",
    "sticky",
    "cooldown",
    "delay",
    "delayUntilRecursion",
    "selectiveLogic",
    "extensions",
];
const PIECES: &[&str] = &[
    "a", "é", "😀", ".", "*", "+", "?", "|", "(", ")", "(?:", "(?=", "(?<!", "(?<n>", "[", "[^", "]", "-", "{", "}",
    "{2}", "{0,}", "^", "$", "\\", r"\b", r"\1", r"\k<n>", r"\u", r"\x", "d83d", r"\p{L}", r"\w", "{{user}}", "<BOT>",
];

fn samples() -> Vec<Vec<u8>> {
    let json = full().to_string();
    vec![png(&[("ccv3", encoded(full()))]), zip(&[deflated("card.json", &json), stored("a.jpg", JPEG)]), json.into()]
}

fn value() -> impl Strategy<Value = Value> {
    let numbers = [0.0, 1.0, 4.0, -1.0, 0.5, 1e300, -1e300].map(Value::from);
    let others =
        [json!(null), json!(true), json!("a"), json!("3"), json!(""), json!(["a", 1]), json!({}), json!(u64::MAX)];
    select([&numbers[..], &others].concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused(
        mut bytes in select(samples()),
        changes in vec(any::<(Index, u8)>(), 0..4),
        cut in any::<Option<Index>>(),
    ) {
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |at| at.index(bytes.len())));
        prop_assert!(read_book(&bytes).err().is_none_or(|error| !error.is_empty()));
        match read_card(&bytes) {
            Ok(file) => prop_assert!(read_card(&to_png(&file.card, file.picture.as_ref())).is_ok()),
            Err(error) => prop_assert!(!error.is_empty()),
        }
    }

    #[test]
    fn odd_values_are_refused_or_give_the_same_lore_each_time(changes in vec((0..3_usize, select(FIELDS), value()), 0..5)) {
        let mut entries = vec![json!({ "key": ["a"], "content": "a", "group": "a" }); 3];
        for (at, field, value) in changes {
            entries[at][field] = value;
        }
        if book(json!({ "entries": entries })).is_ok() {
            let scene = world(entries.into());
            prop_assert_eq!(scene.scan(&["a"; 5]), scene.scan(&["a"; 5]));
        }
    }

    #[test]
    fn any_regex_is_refused_by_name_or_can_be_run(pieces in vec(select(PIECES), 1..8), flags in "[imsuy]{0,2}") {
        let entries = json!([{ "key": [format!("/{}/{flags}", pieces.concat())], "content": "-" }]);
        match compile(entries, LoreSettings::default()) {
            Ok(lore) => prop_assert!(Scene::new(lore).scan(&["aé😀 a"]).passages.len() <= 1),
            Err(errors) => prop_assert!(errors[0].starts_with("world.json: entry 0: the regex")),
        }
    }
}
