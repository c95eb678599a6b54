use greenroom_recall::overlap;
use proptest::prelude::*;

use crate::{found, index_of};

#[track_caller]
fn check(query: &str, finds: &str, before: &str) {
    assert_eq!(found(&index_of(&[finds, before]), query, None).first(), Some(&0), "{query}");
}

#[track_caller]
fn check_nothing(query: &str, entry: &str) {
    assert!(found(&index_of(&[entry]), query, None).is_empty(), "{query}");
}

#[test]
fn case_accents_width_and_inflection_do_not_matter() {
    check("ZOE", "Zoë's turn", "Tom's turn");
    check("cafe\u{301}", "the Café", "the bar");
    check("strasse", "Große Straße", "Großer Platz");
    check("ｗｉｆｉ", "the Wi-Fi is slow", "the lift is slow");
    check("finance", "ﬁnance", "fiancé");
    check("ΟΔΟΣ", "οδός", "πόλη");
    check("МОСКВА", "москва", "минск");
    check("running", "She runs daily", "She swims daily");
    check("Bram’s", "Bram", "Ada");
    check("obrien", "Ask O'Brien", "Ask Brian");
    check("किताब", "यह किताब है", "यह कताब है");
}

#[test]
fn identifiers_and_numbers_are_kept_whole_and_in_parts() {
    for query in ["INC-4821", "inc4821", "inc 4821", "#4821", "about INC-4821?"] {
        check(query, "INC-4821 was DNS", "INC-4812 was DNS");
    }
    check("1.23", "version 1.23", "version 12.3 or 23.1");
    check("2.3.1", "v2.3.1 is out", "v2.1.3 is out");
    check("10.20.0.4", "at 10.20.0.4.", "at 10.20.4.0.");
    check("max_retries", "max_retries is 5", "retries are at their max");
    check("retries", "max_retries is 5", "max_size is 5");
    check("1200", "costs 1,200", "costs 1, 200");
    check("7 pm", "at 7pm", "at 8pm");
    check("C++", "written in C++", "written in C# and C");
    check("ada@example.com", "ada@example.com", "ada@example.org, bram@example.com");
    check_nothing("9f3c2ab", "9f3c2ac");
}

#[test]
fn scripts_without_spaces_are_found_by_pairs() {
    check("小明的猫叫什么", "小明的猫叫豆腐", "下次会议在上海");
    check("猫", "小明的猫叫豆腐", "小明的狗叫豆腐");
    check("東京", "東京に住む", "京都の東に住む");
    check("ｶﾞｲﾄﾞ", "ガイドを読む", "カイトを読む");
    check("서울", "서울에서 살아요", "부산에서 살아요");
    check("กาแฟ", "ฉันชอบกาแฟมาก", "ฉันชอบชามาก");
    check("Rust", "我喜欢Rust语言", "我喜欢Go语言");
}

#[test]
fn small_words_and_one_word_of_many_recall_nothing() {
    check_nothing("what is it that you were doing?", "That is what you were doing to it");
    check_nothing("I don't know", "I don't know Paris");
    check_nothing("it will", "Will is here");
    check_nothing("rain kept the ferry, the bus and our tram stuck in town for hours", "Tom drives a tram");
    check_nothing("", "tea");
    check_nothing("?! 🙂", "?! 🙂");
    check("who is Will?", "Will is an electrician", "Tom is a driver");
    check("rain kept the ferry, the bus and poor Gudrun stuck in town for hours", "Gudrun runs an inn", "Tom");
}

#[test]
fn more_words_rarer_words_and_shorter_entries_rank_higher() {
    check("green tea", "green tea", "green paint");
    check("tea", "tea cup", "tea cup saucer spoon kettle tray biscuit");
    check("tea", "tea tea cup", "tea pot cup");
    assert_eq!(found(&index_of(&["oolong", "tea", "tea", "tea"]), "oolong tea", None)[0], 0);
}

#[test]
fn overlap_is_the_share_of_common_words() {
    assert_eq!(overlap("Ada likes green tea.", "green TEA, ada liked"), 1.0);
    assert_eq!(overlap("Ada likes tea", "Ada likes coffee"), 0.5);
    assert_eq!(overlap("Ada does like tea", "Ada doesn't like tea"), 0.6);
    assert_eq!((overlap("tea", "coffee"), overlap("", "")), (0.0, 0.0));
}

proptest! {
    #[test]
    fn any_text_can_be_indexed_and_asked(text in "(\\PC|[a1'.,#+_ ]|[\u{300}-\u{3100}]){0,40}") {
        let index = index_of(&[&format!("{text} zebra")]);
        prop_assert_eq!(found(&index, &format!("{text} zebra"), None), [0]);
    }
}
