//! Skills: a prompt has only their names and descriptions, and the model loads the rest when it needs it.

use greenroom_domain::spec::Skill;
use greenroom_turn::Brief;
use greenroom_workspace::Folder;

use super::{Answer, BuiltIn, Call, PAGE, Parameter};

const MOST_FILES: usize = 100;
const NAME: Parameter = ("name", "string", "The skill's name");

pub const TOOLS: &[BuiltIn] = &[
    BuiltIn {
        name: "load_skill",
        purpose: "Gives the instructions of one of your skills.",
        parameters: &[NAME, PAGE],
        is_read_only: true,
        run: |call| Box::pin(load(call)),
    },
    BuiltIn {
        name: "read_skill_file",
        purpose: "Reads a file that comes with a skill.",
        parameters: &[NAME, ("path", "string", "Within the skill's folder"), PAGE],
        is_read_only: true,
        run: |call| Box::pin(async move { call.read(named(call)?.folder.clone()).await }),
    },
];

pub fn introduce_skills(brief: &Brief, system: &mut String) {
    let skills = &brief.bot.spec.tools.skills;
    if skills.is_empty() {
        return;
    }
    system.push_str(if system.is_empty() { "" } else { "\n\n" });
    system
        .push_str("You have these skills. When one fits the request, call `load_skill` with its name, and follow it.");
    for Skill { name, description, .. } in skills {
        let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
        system.push_str(&brief.redactor.mask(&format!("\n- {name}: {description}")));
    }
}

fn named<'a>(call: &Call<'a>) -> Result<&'a Skill, String> {
    let skills = &call.brief.bot.spec.tools.skills;
    let names = || skills.iter().map(|skill| skill.name.as_str()).collect::<Vec<_>>().join(", ");
    let found = skills.iter().find(|skill| skill.name == call.text("name"));
    found.ok_or_else(|| format!("there is no such skill; yours are: {}", names()))
}

async fn load(call: &Call<'_>) -> Answer {
    let skill = named(call)?;
    let files = call.in_folder(skill.folder.clone(), |folder, _| Ok(other_files(folder))).await.unwrap_or_default();
    let mut text = skill.body.trim().to_owned();
    if !files.is_empty() {
        text += &format!("\n\n[Its files, for `read_skill_file`: {}]", files.join(", "));
    }
    call.paged(&call.brief.redactor.mask(&text))
}

/// Those nearest the top, leaving out what is hidden.
fn other_files(folder: &Folder) -> Vec<String> {
    let (mut found, mut next) = (vec![String::new()], 0);
    while let Some(path) = found.get(next).cloned() {
        if path.is_empty() || path.ends_with('/') {
            let entries = folder.list(&path, MOST_FILES.saturating_sub(found.len())).unwrap_or_default();
            let shown = entries.iter().filter(|entry| !entry.name.starts_with('.'));
            found.extend(shown.map(|entry| format!("{path}{}{}", entry.name, if entry.is_folder { "/" } else { "" })));
        }
        next += 1;
    }
    found.retain(|path| !path.is_empty() && !path.ends_with('/') && path != "SKILL.md");
    found
}
