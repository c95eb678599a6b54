//! `SKILL.md`, as people and other programs write it.

use std::fs;

use greenroom_domain::spec::Skill;

use crate::fixture::{Folder, ada_with};

const PLAIN: &str = "---\nname: triage\ndescription: Sorts new reports.\n---\n\n# Steps\n---\nRead it.\n";

fn with(text: impl AsRef<[u8]>) -> Folder {
    Folder::new(ada_with("skills: [skills]")).with("skills/triage/SKILL.md", text)
}

#[test]
fn every_spelling_gives_the_same_skill() {
    let described = |how: &str| PLAIN.replace("Sorts new reports.", how);
    for text in [
        PLAIN.into(),
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")),
        format!("\n{}", PLAIN.replacen("---\n", "---  \n", 2)),
        described("\"Sorts new reports.\""),
        described(">-\n  Sorts new\n  reports."),
        described("|\n  Sorts new\n  reports.\nlicense: MIT\nmetadata: { a: [b] }\nallowed-tools: Bash(git:*) Read"),
    ] {
        let folder = with(&text);
        let skill = Skill {
            name: "triage".into(),
            description: "Sorts new reports.".into(),
            body: "# Steps\n---\nRead it.".into(),
            folder: folder.path("skills/triage"),
        };
        assert_eq!(folder.fleet().bots[0].tools.skills, [skill], "{text:?}");
        assert_eq!(folder.load().diagnostics, []);
    }
}

#[test]
fn faults_are_shown_in_the_skills_own_file() {
    for (text, line, words) in [
        ("Read it.".into(), 1, "has no front matter"),
        ("---\nname: triage\n".into(), 1, "never closed"),
        ("---\nname: triage\n---\nx".into(), 2, "has no `description`"),
        (PLAIN.replace("triage", "Tri age"), 2, "cannot be a skill's name"),
        (PLAIN.replace("Sorts", &"long ".repeat(300)), 3, "limit of 1024 characters"),
        (PLAIN.replace("Sorts", "Use when: it sorts"), 3, "quotes"),
    ] {
        assert!(with(&text).refuses(line, words).to_string().contains("SKILL.md"));
    }
    with(PLAIN.replace("triage", "sorting")).warns("is in a folder called `triage`");
    Folder::new(ada_with("skills: gone")).refuses(8, "is not a folder");
    Folder::new(ada_with("skills: none")).with("none/README.md", "").warns("no skill in it");
}

#[test]
fn a_skill_counts_once_and_a_name_is_taken_once() {
    let folder = with(PLAIN).with("other/triage/SKILL.md", PLAIN).with("skills/.old/SKILL.md", "broken");
    folder.write("fleet.yaml", ada_with("skills: [skills, skills/triage, ./skills/triage/SKILL.md]"));
    assert_eq!(folder.fleet().bots[0].tools.skills.len(), 1);
    folder.write("fleet.yaml", ada_with("skills: [skills, other]"));
    folder.refuses(8, "a second skill called triage");
}

#[test]
fn an_edited_new_or_removed_skill_is_a_change() {
    let folder = with(PLAIN);
    let edits: [&dyn Fn(); 3] = [
        &|| folder.write("skills/triage/SKILL.md", PLAIN.replace("Read", "Skim")),
        &|| folder.write("skills/new/SKILL.md", PLAIN.replace("triage", "new")),
        &|| fs::remove_dir_all(folder.path("skills/new")).unwrap(),
    ];
    for edit in edits {
        let sources = folder.load().sources;
        assert_eq!(sources.current(), sources.as_loaded());
        edit();
        assert_ne!(sources.current(), sources.as_loaded());
    }
}
