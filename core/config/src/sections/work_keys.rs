//! The keys that say what work a bot does: its tools, skills and team, its `agent`, and its guards.

use greenroom_domain::{
    BotKey,
    spec::{BotSpec, BotTools, Honesty, Learn, LearnSettings, ProbeGuard, TeamSpec, ToolListing},
};

use super::{agent_keys::AgentDraft, bot_keys::Context, children, skills, teams};
use crate::{
    read::{Field, Table},
    report::Site,
    sources::absolute,
};

/// What a coding agent does by its own means, or not at all.
const NOT_FOR_AGENTS: [(&str, &str); 7] = [
    ("tools", "remove it, and give the agent its tools in its own settings"),
    ("tool_limits", "remove it"),
    ("skills", "remove it, and give the agent its skills in its own settings"),
    ("workspace", "name its folder as `agent.workdir`"),
    ("team", "remove it; an agent can be the member of another bot's team"),
    ("fallback", "remove it: no other model can take over an agent's session"),
    ("learn", "remove it"),
];

#[derive(Clone, Default)]
pub struct WorkDraft {
    agent: AgentDraft,
    everyone: bool,
    /// Where each of the team's members was named.
    pub team: Vec<(BotKey, Site)>,
    /// The keys that the bot sets itself, as against those that it inherits.
    own: Vec<(&'static str, Site)>,
}

impl WorkDraft {
    pub fn apply(&mut self, table: &Table, spec: &mut BotSpec, context: Context) {
        let tools = &mut spec.tools;
        table.set_list("tools", &mut tools.listed, |item| context.servers.listing(item));
        if let Some(limits) = table.get("tool_limits").map(Field::table) {
            limits.set("rounds", &mut tools.limits.rounds, |field| field.whole(1..=100));
            limits.set("result_size", &mut tools.limits.result_bytes, Field::text_size);
        }
        table.set_some("workspace", &mut tools.workspace, |field| match absolute(&field.path()?) {
            path if path.exists() && !path.is_dir() => field.refuse("names a file", "give a folder; it is made if new"),
            path => Some(path).inspect(|path| children::warn_of_reach(field, path, context.secrets)),
        });
        table.set("skills", &mut tools.skills, |field| Some(skills::read(field)));
        table.get("team").inspect(|field| teams::apply(field, &mut self.team, &mut spec.team, context.roster));
        if let Some(agent) = table.get("agent").map(Field::table) {
            agent.set("everyone", &mut self.everyone, Field::flag);
            self.agent.apply(&agent, context.secrets);
        }
        table.set("honesty", &mut spec.honesty, |field| honesty(field, context));
        table.get("probe_guard").inspect(|field| probe_guard(field, &mut spec.probe_guard));

        let keys = NOT_FOR_AGENTS.into_iter().map(|(key, _)| key).chain(["agent", "honesty"]);
        // An empty list or `none` only turns off what would be inherited.
        let is_set = |field: &&Field| !field.items().is_empty() && !field.is_off();
        self.own.extend(keys.filter_map(|key| Some((key, table.get(key).filter(is_set)?.key_site()))));
    }

    /// Makes this draft of `defaults` the start of one bot or member.
    pub fn inherit(&mut self, key: &str, spec: &mut BotSpec, is_member: bool) {
        self.own.clear();
        if is_member || self.team.iter().any(|(member, _)| member.as_str() == key) {
            (self.team, spec.team) = Default::default();
        }
        if matches!(&spec.honesty, Honesty::Handoff(target) if target == key) {
            spec.honesty = Honesty::Correct;
        }
    }

    /// `is_agent` is absent if an error leaves it open.
    pub fn build(&mut self, entry: &Field, spec: &mut BotSpec, is_agent: Option<bool>, context: Context) {
        let (report, agent) = (entry.report, self.agent.build(context.secrets, is_agent == Some(true)));
        if let Some(site) = self.own("honesty").filter(|_| spec.honesty == Honesty::Handoff(spec.key.to_string())) {
            report.error(site.clone(), format!("{} hands work to the bot itself", site.key), "name another");
        }
        if is_agent == Some(true) {
            spec.agent = agent;
            return self.confine(entry, spec, context);
        }
        if let Some(site) = self.own("agent").filter(|_| is_agent.is_some()) {
            let message = format!("{} has no effect, since the model is not a coding agent", site.key);
            report.warn(site.clone(), message, "remove it, or use a model with `provider: acp`");
        }
        spec.team.members = self.team.iter().map(|(member, _)| member.clone()).collect();
        let BotTools { listed, skills, .. } = &mut spec.tools;
        for (group, is_needed) in [("skills", !skills.is_empty()), ("team", !self.team.is_empty())] {
            if is_needed && !listed.iter().any(|listing| listing.group == group) {
                listed.push(ToolListing { group: group.into(), name: None });
            }
        }
    }

    fn confine(&mut self, entry: &Field, spec: &mut BotSpec, context: Context) {
        let learns = [spec.learn.profile, spec.learn.discoveries]
            .iter()
            .any(|mode| !matches!(mode, Learn::Tools | Learn::Never));
        for (key, remedy) in NOT_FOR_AGENTS.into_iter().filter(|(key, _)| *key != "learn" || learns) {
            if let Some(site) = self.own(key) {
                entry.report.error(site.clone(), format!("{} does not apply to a coding agent", site.key), remedy);
            }
        }
        (spec.tools, spec.team, spec.learn) = (BotTools::default(), TeamSpec::default(), LearnSettings::default());
        spec.history.summarize = false;
        self.team.clear();
        if spec.allow.everyone && !self.everyone {
            spec.allow.everyone = false;
            let message = format!("{} is a coding agent, so `\"*\"` does not open it to everyone", entry.key);
            let remedy =
                "list who may use it under `allow`; to let anyone run commands here, set `agent.everyone: true`";
            entry.report.warn(entry.key_site(), message, remedy);
        }
        let mut has_workdir = false;
        for channel in context.channels.agents_for(spec) {
            channel.check_worktrees(entry.report, &entry.key, self.agent.has_workdir);
            has_workdir |= channel.has_workdir;
        }
        self.agent.check_worktrees(entry.report, &entry.key, has_workdir);
    }

    fn own(&self, key: &str) -> Option<&Site> {
        self.own.iter().rev().find(|(own, _)| *own == key).map(|(_, site)| site)
    }
}

fn honesty(field: &Field, context: Context) -> Option<Honesty> {
    const REMEDY: &str = "write `correct`, `off`, or `{ handoff: NAME }` to name who can do the work";
    if field.is_map() {
        context.roster.bot_or_agent(field.table().require("handoff", REMEDY)?).map(Honesty::Handoff)
    } else if field.is_off() {
        Some(Honesty::Off)
    } else if field.is_word("correct") || field.is_on() {
        Some(Honesty::Correct)
    } else {
        field.refuse("must be `correct`, `off` or a handoff", REMEDY)
    }
}

fn probe_guard(field: &Field, guard: &mut Option<ProbeGuard>) {
    if field.is_off() {
        *guard = None;
    } else if field.is_map() || field.is_on() {
        let guard = guard.get_or_insert_default();
        if let Some(table) = field.is_map().then(|| field.table()) {
            table.set("alert_after", &mut guard.alert_after, |field| field.whole(1..=100));
            table.set("window", &mut guard.window, Field::duration);
        }
    } else {
        field.complain("must be a switch, or hold keys", "write `off`, or `{ alert_after: 3, window: 1h }`");
    }
}
