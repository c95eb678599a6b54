//! Input past a limit is refused by name, without first taking the memory that it asks for.

use std::{env, fs::File, process::Command, thread};

use greenroom_config::Needs;
use rustix::process::{Resource, Rlimit, setrlimit};

use crate::fixture::{Folder, HEAD, ada_with, model_with, rendered};

const CAP: u64 = 256 << 20;
const IN_CHILD: &str = "GREENROOM_TEST_UNDER_CAP";

/// Runs the calling test again in a process of its own, which aborts if it needs more than `cap` bytes.
fn under(cap: u64, test: impl FnOnce()) {
    if env::var_os(IN_CHILD).is_some() {
        setrlimit(Resource::Data, Rlimit { current: Some(cap), maximum: Some(cap) }).unwrap();
        let mut excess = Vec::<u8>::new();
        assert!(excess.try_reserve(cap as usize).is_err(), "the cap is not in force: {:?}", excess.as_ptr());
        return test();
    }
    let name = thread::current().name().unwrap().to_owned();
    let child = Command::new(env::current_exe().unwrap()).args(["--exact", &name]).env(IN_CHILD, "1").output().unwrap();
    let said = String::from_utf8_lossy(&[child.stdout, child.stderr].concat()).into_owned();
    assert!(child.status.success() && said.contains(" 1 passed"), "{}\n{said}", child.status);
}

#[track_caller]
fn check(folder: Folder, words: &str) {
    let loaded = folder.load_for(Needs::ModelKeys);
    let errors: Vec<_> = loaded.diagnostics.into_iter().filter(|it| it.is_error()).collect();
    assert!(loaded.fleet.is_none() && errors.len() == 1 && errors[0].message.contains(words), "{}", rendered(&errors));
}

/// With a file that takes no room on disk.
fn with_hole(folder: Folder, name: &str, bytes: u64) -> Folder {
    File::create(folder.path(name)).unwrap().set_len(bytes).unwrap();
    folder
}

/// `head`, then `count` bots that each have `keys`.
fn crowd(head: &str, count: usize, keys: &str) -> Folder {
    let bots: String = (0..count).map(|n| format!("  bot{n}: {{ token_env: T{n}, {keys} }}\n")).collect();
    Folder::new(format!("{head}bots:\n{bots}"))
}

fn defaults(keys: &str) -> String {
    HEAD.replace("model: home }", &format!("model: home, {keys} }}"))
}

#[test]
fn an_oversized_file_is_refused() {
    under(CAP, || {
        let fleet = ada_with("persona_file: a.md\nplugins: { router: p.wasm }");
        for (name, limit) in [("fleet.yaml", 4), (".env", 1), ("a.md", 1), ("p.wasm", 128), ("mishearings.yaml", 4)] {
            let folder = Folder::new(&fleet).with("a.md", "Ada.").with("p.wasm", "wasm");
            check(with_hole(folder, name, 8 << 30), &format!("size limit of {limit} MiB"));
        }
    });
}

#[test]
fn an_oversized_card_or_book_is_refused_and_a_seed_is_never_read() {
    under(CAP, || {
        for (key, limit) in [("card", 128), ("lorebooks", 32), ("context_files", 1)] {
            let folder = with_hole(Folder::new(ada_with(&format!("{key}: big"))), "big", 8 << 30);
            check(folder, &format!("`big`, which is over the size limit of {limit} MiB"));
        }
        assert!(with_hole(Folder::new(ada_with("seed: big")), "big", 8 << 30).fleet().bots[0].seed.is_some());
    });
}

#[test]
fn an_endless_file_is_refused() {
    under(CAP, || {
        for keys in ["persona_file: /dev/zero", "plugins: { router: /dev/zero }", "card: /dev/zero", "seed: /dev/zero"]
        {
            check(Folder::new(ada_with(keys)), "`/dev/zero`, which is a pipe or a device");
        }
        for name in ["fleet.yaml", ".env"] {
            let folder = Folder::new(ada_with(""));
            std::fs::remove_file(folder.path(name)).unwrap();
            std::os::unix::fs::symlink("/dev/zero", folder.path(name)).unwrap();
            check(folder, &format!("{name} is a pipe or a device"));
        }
    });
}

#[test]
fn files_that_are_too_much_together_are_refused() {
    under(4 * CAP, || {
        let names = ["a", "b", "c", "d", "e", "f"].map(|name| format!("{name}.wasm"));
        let folder = Folder::new(ada_with(&format!("plugins: {{ router: [{}] }}", names.join(", "))));
        let folder = names.iter().fold(folder, |folder, name| with_hole(folder, name, 110 << 20));
        check(folder, "`f.wasm`, which comes after the limit of 512 MiB");
    });
}

#[test]
fn deep_nesting_is_refused() {
    under(CAP, || {
        for (start, level) in [("a: ", "["), ("a: ", "{a: "), ("a:\n", "- "), ("a:\n", "? ")] {
            let text = format!("{start}{}", level.repeat((4 << 20) / level.len() - 4));
            check(Folder::new(text), "nesting is over the limit of 32");
        }
    });
}

#[test]
fn an_alias_bomb_is_refused() {
    under(CAP, || {
        let tower = |level: &dyn Fn(String) -> String| {
            let levels = (0..12).map(|n| format!("x-{n}: &a{} {}\n", n + 1, level(format!("*a{n}, ").repeat(9))));
            format!("x-base: &a0 {{ k: v }}\n{}", levels.collect::<String>())
        };
        let lists = tower(&|aliases| format!("[{aliases}]"));
        let merges = tower(&|aliases| format!("{{ <<: [{aliases}] }}"));
        let long = format!("x-a: [&a {}, {}]", "x".repeat(1 << 20), "*a, ".repeat(4000));
        let flat = format!("x-a: [{}]", "a,".repeat(2_000_000));
        for bomb in [&lists, &merges, &long, &flat] {
            check(Folder::new(bomb), "limit on alias expansion");
        }
        check(crowd(HEAD, 1000, "folder: b").with("b/bot.yaml", lists), "limit on alias expansion");
    });
}

#[test]
fn limits_hold_after_text_that_only_one_parser_accepts() {
    under(CAP, || {
        let loose = "x-loose:\n  a: [\n1,\n]\n";
        assert!(Folder::new(format!("{loose}{}", ada_with(""))).load().fleet.is_some());
        for (start, piece, words) in
            [("a:\n", "- ", "nesting is over"), ("a: ", "[", "nesting is over"), ("a: [", "a,", "limit on alias")]
        {
            check(Folder::new(format!("{loose}{start}{}]", piece.repeat(2_000_000))), words);
        }
    });
}

#[test]
fn what_bots_inherit_is_bounded_over_all_of_them() {
    under(CAP, || {
        let text = "x".repeat(1_000_000);
        let maps = format!("extra: {{ a: [{}] }}", "{ k: 1 }, ".repeat(2000));
        let model = model_with(&format!("{{ provider: local, model: a/b, stop: {text} }}")).replace("bots:", "x-bots:");
        for folder in [
            crowd(&defaults(&format!("persona: {text}")), 5000, ""),
            crowd(&defaults("persona_file: a.md"), 5000, "").with("a.md", &text),
            crowd(&defaults(&format!("model_settings: {{ {maps} }}")), 5000, ""),
            crowd(&defaults(&format!("rules: [{}]", "{ action: ignore }, ".repeat(5000))), 5000, ""),
            crowd(&format!("x-a: &a a.md\n{HEAD}"), 5000, "persona_file: *a").with("a.md", &text),
            crowd(HEAD, 5000, "folder: b").with("b/bot.yaml", format!("typing: false # {text}")),
            crowd(&defaults("context_files: a.md"), 5000, "").with("a.md", &text),
            crowd(&model, 5000, "model: m"),
        ] {
            check(folder, "over the limit on their expanded size: 1000000 values or 64 MiB");
        }
    });
}

#[test]
fn a_large_real_fleet_is_within_the_limits() {
    under(CAP, || {
        let users: String = (0..1000).map(|n| format!("{}, ", 100_000_000_000_000_000_u64 + n)).collect();
        let keys = format!("allow: {{ users: [{users}] }}, persona: {}", "word ".repeat(2000));
        let loaded = crowd(&defaults(&keys), 1000, "").load_for(Needs::ModelKeys);
        assert_eq!(loaded.fleet.map(|fleet| fleet.bots.len()), Some(1000), "{}", rendered(&loaded.diagnostics));
    });
}
