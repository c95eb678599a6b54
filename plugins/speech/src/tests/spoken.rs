//! What is said, and what is left to the text.

use super::check_with;

#[track_caller]
fn check(text: &str, expected: &str) {
    check_with("{}", text, expected, false);
}

#[track_caller]
fn omits(text: &str, expected: &str) {
    check(text, format!("{expected} The details are in the text.").trim_start());
}

#[test]
fn ordinary_words_survive() {
    for text in [
        "Hello there",
        "42.",
        "It is 3.14159265358979323846, -5, 1,000,000, 1.000.000.000, 1000000000000000 or 50%.",
        "Meet on 2025-03-03, 3/4/2025 or 3.4.2025 at 10:30am, 5 p.m. or 14:05:59, in 1h30m15s.",
        "It costs $5.99, €3,50, £10k or $5/month, and 20 € + tax.",
        "Tea and/or coffee, 24/7, at 60 km/h and 21°C; he/she/they, TCP/IP, N/A.",
        "Dr. Lee, Ph.D., of the U.S. said so, e.g. on Q&A day (i.e. today), etc.",
        "My iPhone, macOS, YouTube, McDonald's, Node.js, C++, C# and COVID-19 are #1 in v1.2.3 at 1920x1080.",
        "Call +1 (555) 010-9999 about the file(s).",
        "Wait... what?! Well...fine — really—yes.",
        "2 + 2 = 4, x=5 and 3 < 5.",
        "She said: \"Don't!\" (Twice.)",
        "let me think about it",
        "git is a fine tool",
        "In <3 days, w/ snacks or w/o.",
        "价格是5元/个。“好。”",
        "The facade was defaced a decade ago.",
        "Grüße, z.B. am 3. März: Donaudampfschifffahrtsgesellschaftskapitän!",
        "¿Qué tal? Ça va ? « Oui », привет, т.е. γεια.",
        "今日は3月3日です。元気ですか？「はい。」",
        "नमस्ते। مرحبا، كيف حالك؟ สวัสดี 안녕하세요.",
    ] {
        check(text, text);
    }
}

#[test]
fn decoration_goes_without_remark() {
    check("**Bold**, *slanted*, __lined__ and ~~struck~~ _two words_.", "Bold, slanted, lined and struck two words.");
    check("Great 🎉! 👩‍👩‍👧 Done ✅ 🇳🇴 ❤️.", "Great! Done.");
    check("Hi😀there :wave: <:blob:123> <a:spin:4> :) :D <3", "Hi there");
    check("<@123456789012345678>, over to <@!2> you. Thanks, <@&3>!", "over to you. Thanks!");
    check("Ask @Bram in #general.", "Ask Bram in general.");
    check("<b>Yes</b><br>no &amp; \\*maybe\\*[^1] [sic].", "Yes no & maybe sic.");
    check("Set `timeout` to `30`, so 2*3 or 2 * 3.", "Set timeout to 30, so 2×3 or 2 × 3.");
    check("It`s known[1], A -> B;", "It's known, A B;");
    check("👍", "");
}

#[test]
fn headings_and_lists_become_sentences() {
    check(
        "# Plan\n\nSteps:\n1. Wash\n2) **Dry** it!\n---\n- [ ] Fold\n    * Store",
        "Plan. Steps. Wash. Dry it! Fold. Store.",
    );
    check("> Quoted\r\n>> twice\r\n-# small", "Quoted. twice. small.");
    check("1. First\n    goes on\n2. Second", "First. goes on. Second.");
}

#[test]
fn blocks_are_left_to_the_text() {
    for block in [
        "```rust\nfn main() {}\n// One. Two.\n\nplain words\n```",
        "````md\n```\ninner words\n```\n````",
        "```\nprint(\"```\")\nplain words\n```",
        "~~~\nplain words\n~~~",
        "    indented words. More.",
        "{\n  \"say\": \"Hi. }\",\n\n  \"n\": [1, 2]\n}",
        "[\n  \"one\",\n  \"two\"\n]",
        "[{\"a\": 1}, {\"b\": 2}]",
        "| Name | Age |\n|---|---|\n| Al. B | 3 |",
        "Name | Age\n--- | ---\nAl | 3",
        "Traceback (most recent call last):\n  File \"a.py\", line 1, in main\n    go()\nValueError: bad value",
        "  at com.example.Main.run(Main.java:3)",
        "$ make all\nsudo apt install opus\ngit push origin main",
        "import os\ndef add(a, b):\n    return a + b",
        "let total = 5;\nprintln!(\"One. Two\");",
        "fn main() {\n  go now\n}",
        "SELECT name FROM users;",
        "\"key\": \"value\",\n\"n\": 3",
        "<pre>\nplain words\n</pre>",
    ] {
        omits(&format!("Look:\n{block}\nDone."), "Look. Done.");
    }
    omits("```\nonly code", "");
    omits("Here: {\"cut\": \"off. Still", "Here.");
}

#[test]
fn addresses_paths_ids_and_code_are_never_spoken() {
    for detail in [
        "https://example.com/a_(b)?c=1&d[]=2#e",
        "<https://example.com>",
        "www.example.org",
        "example.com/docs",
        "sam@example.com",
        "localhost:8080",
        "192.168.1.10:80",
        "/etc/hosts",
        "~/notes",
        "../up",
        "src/main",
        "one/two/three",
        "C:\\Users\\Sam",
        "/home/用户/a",
        "main.rs",
        "main.c",
        ".env",
        "README.MD",
        "3f2a9c1",
        "deadbeef",
        "0xFF",
        "#ff00aa",
        "123e4567-e89b-12d3-a456-426614174000",
        "123456789012345678",
        "dQw4w9WgXcQ",
        "req_8f3K",
        "OPS-12345",
        "aa:bb:cc:dd:ee:ff",
        "snake_case",
        "getUserName",
        "std::io",
        "go()",
        "go(a, b)",
        "items[0]",
        "Vec<String>",
        "--force",
        "$HOME",
        "KEY=value",
        "`cargo build`",
        "``a ` b``",
        "```ls -l```",
        "`rm`",
        "{\"a\": 1}",
        "[1, 2]",
        "[\"a. b\"]",
        "<#123>",
        "<t:1700000000:R>",
        "||he dies. Sad||",
        "![a cat](cat.png)",
        "**/etc/hosts**",
    ] {
        omits(&format!("Try {detail}, then rest. See {detail}."), "Try this, then rest. See this.");
    }
}

#[test]
fn the_sentence_around_a_gap_is_mended() {
    omits("Read [the **new** guide. Really](https://example.com/a_(b) \"Guide\").", "Read the new guide. Really.");
    omits("See [example.com](https://example.com) now", "See this now.");
    omits("The site (https://example.com) is up.", "The site is up.");
    omits("The file \"a.txt\" is gone: /tmp/a.txt.", "The file is gone.");
    omits("Siehe https://example.com heute.", "Siehe heute.");
    check("请看https://example.com。好的。", "请看。好的。The details are in the text.");
    omits("https://example.com", "");
}
