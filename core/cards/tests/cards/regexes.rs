//! Keys that are JavaScript regexes.

use crate::*;

fn keyed(key: &str) -> Value {
    json!([{ "key": [key], "content": "-", "comment": "Lamp" }])
}

#[track_caller]
fn check(key: &str, matching: &str, other: &str) {
    let scene = world(keyed(key));
    assert_eq!((scene.on(matching).len(), scene.on(other).len()), (1, 0), "{key}");
}

fn refusal(key: &str) -> Result<Arc<dyn Lore>, String> {
    compile(keyed(key), LoreSettings::default()).map_err(|errors| errors.join("\n"))
}

#[test]
fn flags_decide_and_the_entrys_settings_do_not() {
    check("/lamps?/", "clamps", "LAMP");
    check("/(red|blue) lamp/i", "BLUE Lamp", "green lamp");
    check("/a.b/s", "a\nb", "ab");
    check("/a.b/g", "a b", "a\nb");
    check("/^lamp$/m", "a\nlamp\nb", "a lamp");
    check(r"/\p{Script=Greek}\u{21}/u", "φ!", "f!");
    check("/.Ada: hi/y", "hi", "oh, Ada: hi");
}

#[test]
fn the_syntax_is_javascripts() {
    check(r"/\bcat\b/", "猫cat猫", "cats");
    check(r"/\Bcat/", "scat", "cat");
    check(r"/#\d\w/", "#1_", "#١é");
    check(r"/a\/b/", "a/b", "ab");
    check("/a[^]b[]?/", "a\nb", "ab");
    check("/x[[&&~-]y/", "x&y", "xay");
    check(r"/x[\w-.]y/", "x-y", "x,y");
    check("/a{,2}}/", "a{,2}}", "aa}");
    check(r"/\h\<\z\u00e9\x21\cJ\101/", "h<zé!\nA", "h");
    check(r"/\uD83D\uDE00/", "😀", "😁");
    check("/xa{2,3}?y/", "xaay", "xay");
}

#[test]
fn a_boundary_at_either_end_means_the_same_as_inside() {
    check(r"/\b(cat|dog)s?\b/i", "Dogs", "hotdogs, cats_");
    check(r"/\bcat|dog\b/", "cats", "scat, dogs");
    check(r"/\b#cat/", "a#cat", "a #cat");
    check(r"/cat!?\b/", "cat!", "cats");
    check(r"/café\b/", "cafés", "café au lait");
    check(r"/cat\\b/", r"cat\b", "cat ");
}

#[test]
fn looks_and_references_work() {
    check("/(?<!oil |a )lamp(?! post)/", "the lamp", "oil lamp or lamp post");
    check(r"/(?=.*\bred\b)(?=.*lamp)/", "a lamp, red", "a lamp, bored");
    check(r"/(?<word>\w{3}) \k<word>/", "bye bye", "bye now");
    check(r"/(x)?lamp\1!/", "lamp!", "lamp?");
}

#[test]
fn a_regex_can_tell_who_spoke() {
    let mut scene = world(keyed(r"/\x01{{user}}:[^\x01]*?hello/"));
    scene.user = "A(d.a+ [x]/\\";
    assert_eq!(scene.after(&["hi", "well, hello"]).len(), 1);
    assert_eq!(scene.after(&["hello", "hi"]), NOTHING);
}

#[test]
fn what_javascript_would_refuse_is_plain_text() {
    for key in ["/(/", "/a/b/", "/lamp/x", "/+a/", "/a++/", "/[b-a]/"] {
        check(key, &format!("see {key} here"), "a lamp, a/b");
    }
}

#[test]
fn a_regex_that_runs_away_is_refused_by_file_and_entry() {
    for key in ["/(a+)+$/", r"/(a*)*\1b/", "/(a|aa)+b/", r"/key: (\w+\s?)*!/", "/(?=(x+x+)+y)/", "/.*.*.*.*.*.*.*x/"] {
        refused(refusal(key), &format!("world.json: entry 0 (\"Lamp\"): the regex `{key}` runs away"));
    }
    check(r"/(\w+ )+lamp(s|post)*/", "the old lamp", "the old oil");
}

#[test]
fn a_regex_that_is_oversized_or_unsupported_is_refused() {
    refused(refusal("/((a{100}){100}){100}/"), "is too large");
    refused(refusal(r"/\p{L}{4000}/u"), "is too large");
    refused(refusal(&format!("/{}/", "a".repeat(30_000))), "is too large");
    refused(refusal(r"/(?<!not\s+)lamp/"), "look-behind of varying length");
}

#[test]
fn a_runaway_at_the_scan_is_reported_once_and_spoils_nothing_else() {
    let scene = world(json!([
        { "key": [r"/(?=.*.*.*\d)a/"], "content": "never", "comment": "Slow", "sticky": 2 },
        { "key": ["/a+!/"], "content": "found" },
    ]));
    let text = "a".repeat(1500) + "!";
    let activated = scene.scan(&[&text, &text, &text]);
    let trouble = r#"world.json: entry 0 ("Slow"): the regex `/(?=.*.*.*\d)a/` ran away, and counts as not matching"#;
    assert_eq!(activated.troubles, [trouble]);
    assert_eq!(Vec::from_iter(activated.passages.iter().map(|passage| &passage.text)), ["found"]);
}

#[test]
fn many_slow_regexes_share_one_bound() {
    let mut entries: Vec<_> =
        (0..200).map(|n| json!({ "key": [format!(r"/(?=.*.*\d{{{n}}}#)a/")], "content": "-" })).collect();
    entries.push(json!({ "key": ["lamp"], "content": "oil" }));
    let activated = world(entries.into()).scan(&[&("a".repeat(1500) + " lamp")]);
    assert!(activated.troubles.len() < 10);
    assert!(activated.troubles.last().unwrap().contains("regex keys took too many steps"));
    assert_eq!(activated.passages[0].text, "oil");
}
