//! The `agent` of a bot or of a channel, and a channel's `watch`.

use greenroom_domain::spec::{AgentSettings, Narration, Trace, WatchSettings};

use super::children::{self, Variables};
use crate::{
    read::{Field, Table},
    report::{Report, Site},
    secrets::Secrets,
};

#[derive(Clone, Default)]
pub struct AgentDraft {
    settings: AgentSettings,
    variables: Variables,
    /// Where `worktrees` was turned on.
    worktrees: Option<Site>,
    /// Even a faulty one, so that its lack is not a second error.
    pub has_workdir: bool,
}

impl AgentDraft {
    pub fn apply(&mut self, table: &Table, secrets: &Secrets) {
        self.has_workdir |= table.get("workdir").is_some() || table.accounts_for("workdir");
        table.set_some("workdir", &mut self.settings.workdir, |field| {
            field.working_folder().inspect(|folder| children::warn_of_reach(field, folder, secrets))
        });
        table.set_some("permission_mode", &mut self.settings.permission_mode, |field| field.word().map(String::from));
        table.set_some("compose", &mut self.settings.compose, Field::flag);
        if let Some((is_on, site)) = table.read("worktrees", |field| Some((field.flag()?, field.key_site()))) {
            (self.settings.worktrees, self.worktrees) = (Some(is_on), is_on.then_some(site));
        }
        self.variables.apply(table, secrets);
    }

    pub fn build(&self, secrets: &Secrets, used: bool) -> AgentSettings {
        AgentSettings { env: self.variables.resolve(secrets, used), ..self.settings.clone() }
    }

    /// `elsewhere`: whether the other side, bot or channel, gives a `workdir`.
    pub fn check_worktrees(&self, report: &Report, bot: &str, elsewhere: bool) {
        if let Some(site) = self.worktrees.as_ref().filter(|_| !self.has_workdir && !elsewhere) {
            let message = format!("{} is on, but {bot} has no `workdir` to make them from", site.key);
            report.error(site.clone(), message, "name a git repository as `agent.workdir`, of the bot or the channel");
        }
    }
}

pub fn watch(field: &Field) -> Option<WatchSettings> {
    let mut watch = WatchSettings::default();
    if !field.is_map() {
        let remedy = "choose what to show, as in `{ tools: ticker, thinking: true }`";
        return if field.is_off() { Some(watch) } else { field.refuse("must be `off`, or hold keys", remedy) };
    }
    let table = field.table();
    table.set("narration", &mut watch.narration, |field| {
        use Narration::*;
        field.choice(&[("never", Never), ("collapse", Collapse), ("always", Always)])
    });
    table.set("tools", &mut watch.tools, |field| {
        use Trace::*;
        let modes = [("off", Off), ("ticker", Ticker), ("diffs", Diffs), ("collapse", Collapse), ("full", Full)];
        if field.is_off() { Some(Off) } else { field.choice(&modes) }
    });
    table.set("thinking", &mut watch.thinking, Field::flag);
    table.set("reaction", &mut watch.reaction, Field::flag);
    table.set("retry", &mut watch.retry, Field::flag);
    table.set("subagents", &mut watch.subagents, Field::flag);
    Some(watch)
}
