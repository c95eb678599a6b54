//! What is left to do once the files are written.

use std::path::Path;

use greenroom_domain::{
    ports::{SurveyedAccount, invitation, rights_to_invite},
    spec::{BotSpec, Fleet, LocalSource, Provider},
};

use crate::{
    plan::{Model, Plan},
    project::Project,
};

pub const PORTAL: &str = "https://discord.com/developers/applications";

pub fn next_steps(project: &Project, plan: &Plan, fleet: &Fleet) -> String {
    let (env, file) = (project.env_file(), project.file.display().to_string());
    let env = env.display();
    let program = program_for(&project.file);
    let (mut steps, mut before) = (Vec::new(), String::new());
    for model in fleet.models.values() {
        match (&model.provider, &plan.model) {
            (Provider::OpenAi { key: None, .. }, Model::Served { key_env: Some(variable), .. }) => {
                before = format!("First put the model's key in {env}, as {variable}.\n\n");
            }
            (Provider::Local(LocalSource::Hub { repo, .. }), _) => {
                before = format!("The first rehearsal or run downloads {repo}, unless this machine has it.\n\n");
            }
            _ => {}
        }
    }
    for bot in &plan.bots {
        let Some(spec) = fleet.bot(&bot.key.as_str().into()) else { continue };
        let (name, account) = (&bot.name, bot.account.as_ref());
        if spec.token.expose().is_empty() {
            steps.push(format!(
                "At {PORTAL} choose New Application for {name}.\n     Under Bot choose Reset Token, and put the token in \
                 {env} as {}. `run` needs every bot's.",
                bot.token_env
            ));
        }
        if spec.message_content && account.is_none_or(|account| !account.reads_content) {
            steps.push(format!("Turn on Message Content Intent, on the Bot page of {name}'s application."));
        }
        let blank = if account.is_none() { ", with the Application ID from General Information" } else { "" };
        steps.push(format!("Invite {name}{blank}:\n     {}", invite(fleet, spec, account)));
    }
    if fleet.operators.is_empty() {
        steps.push(format!("Put your Discord user id under `operators` in {file}. Until then nobody gets answers."));
    }
    steps.push(format!("{program} doctor"));
    steps.push(format!("{program} run"));
    let steps: String = steps.iter().zip(1..).map(|(step, number)| format!("{number:>3}. {step}\n")).collect();
    let greeting = shell_word(&format!("{}, who are you?", plan.bots.first().map_or("", |bot| &bot.name)));
    format!(
        "{before}Try it now, with no Discord:\n\n  {program} check\n  {program} rehearse --say {greeting}\n\n\
         To go live:\n\n{steps}"
    )
}

pub fn invite(fleet: &Fleet, bot: &BotSpec, account: Option<&SurveyedAccount>) -> String {
    let application = account.map_or("APPLICATION_ID".into(), |account| account.application.to_string());
    invitation(application, &rights_to_invite(fleet, bot))
}

/// How a command for this fleet begins.
pub fn program_for(file: &Path) -> String {
    match file == Path::new("fleet.yaml") {
        true => "greenroom".into(),
        false => format!("greenroom -c {}", shell_word(&file.to_string_lossy())),
    }
}

pub fn shell_word(text: &str) -> String {
    match text.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
        true => text.into(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
