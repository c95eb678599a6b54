//! Tells the operator what was imported, what was not, and what to do next.

use std::path::{Path, PathBuf};

use greenroom_config::Diagnostic;
use greenroom_hermes::{Choices, Note, Plan, Source};
use greenroom_setup::{program_for, shell_word};
use serde_json::json;

use crate::terminal::{self, counted};

pub struct Outcome<'a> {
    pub path: &'a Path,
    pub plan: &'a Plan,
    pub sources: &'a [Source],
    pub choices: &'a Choices,
    pub written: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl Outcome<'_> {
    pub fn tell(&self, as_json: bool, dry_run: bool) {
        let Self { plan, written, warnings, .. } = self;
        let files: Vec<_> = written.iter().map(|path| path.display().to_string()).collect();
        let bots = format!("{} ({})", counted(plan.bots.len(), "bot"), plan.bots.join(", "));
        let mut text = match dry_run {
            true => format!("{}\nThis would import {bots}. Nothing was written.\n", plan.fleet),
            false => format!("Imported {bots}. Wrote {}.\n", files.join(", ")),
        };
        let (to_do, differences): (Vec<_>, Vec<_>) = plan.notes.iter().partition(|note| note.needs_action);
        text += &section("Not carried over, or different now:", &differences);
        text += &section("Needs you:", &to_do);
        let steps = self.steps();
        text += "\nNext:";
        text.extend(steps.iter().zip(1..).map(|(step, number)| format!("\n  {number}. {step}")));
        if !as_json {
            terminal::report(warnings);
        }
        let json = json!({
            "bots": plan.bots, "through_acp": self.choices.through_acp, "written": files, "fleet": plan.fleet,
            "notes": plan.notes, "warnings": warnings, "next": steps,
        });
        terminal::answer(as_json, json, text);
    }

    fn steps(&self) -> Vec<String> {
        let program = program_for(self.path);
        let imported = self.sources.iter().filter(|source| self.plan.bots.contains(&source.key));
        let mut stops: Vec<_> = imported.filter_map(|source| source.home.as_deref()).map(stop_command).collect();
        stops.dedup();
        let mut steps = vec![format!(
            "Stop the old gateway first, and keep it from starting again: two programs with one token both answer.{}",
            stops.iter().map(|command| format!("\n       {command}")).collect::<String>()
        )];
        if self.choices.operators.is_empty() {
            steps.push(format!("Put your Discord user id under `operators` in {}.", self.path.display()));
        }
        if !self.choices.through_acp.is_empty() && !is_installed(&self.choices.acp_command) {
            let agent = &self.choices.acp_command;
            steps.push(format!("{agent} was not found. Install `hermes-agent[acp]`, or give its path as `command`."));
        }
        steps.push(format!("Try it with `{program} rehearse`, then `{program} doctor` and `{program} run`."));
        steps
    }
}

fn section(title: &str, notes: &[&Note]) -> String {
    let lines = notes.chunk_by(|one, next| one.bot == next.bot).map(|notes| {
        let lines: String = notes.iter().map(|note| format!("    {}: {}\n", note.setting, note.text)).collect();
        format!("  {}\n{lines}", notes[0].bot)
    });
    if notes.is_empty() { String::new() } else { format!("\n{title}\n{}", lines.collect::<String>()) }
}

fn stop_command(home: &Path) -> String {
    match home.file_name().filter(|_| home.parent().is_some_and(|parent| parent.ends_with("profiles"))) {
        Some(profile) => format!("hermes -p {} gateway stop", shell_word(&profile.to_string_lossy())),
        None if home.ends_with(".hermes") => "hermes gateway stop".into(),
        None => format!("HERMES_HOME={} hermes gateway stop", shell_word(&home.to_string_lossy())),
    }
}

fn is_installed(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}
