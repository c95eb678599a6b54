//! Renders the metrics. The exporter cannot remove a series, so those that describe the present are made afresh
//! from the fleet's status at each scrape.

use std::collections::BTreeMap;

use greenroom_domain::{ActorState, FleetStatus};
use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::{BuildError, Matcher, PrometheusBuilder, PrometheusHandle};

use crate::node_metrics;

const PLUGIN_BUCKETS: &[f64] = &[0.000_025, 0.000_05, 0.000_1, 0.000_25, 0.001, 0.005, 0.025, 0.1, 1.0];
const DATABASE_BUCKETS: &[f64] = &[0.000_25, 0.000_5, 0.001, 0.002_5, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10.0];
const TURN_BUCKETS: &[f64] = &[0.001, 0.01, 0.1, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 180.0];

#[derive(Clone)]
pub struct Telemetry(PrometheusHandle);

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct PluginFigures {
    calls: f64,
    seconds: f64,
    failures: f64,
}

impl Telemetry {
    /// Becomes the process's recorder, so it can be called once.
    pub fn install() -> Result<Self, BuildError> {
        let plugin_calls = Matcher::Full("greenroom_plugin_call_seconds".into());
        let builder =
            PrometheusBuilder::new().set_buckets(TURN_BUCKETS)?.set_buckets_for_metric(plugin_calls, PLUGIN_BUCKETS)?;
        let database = Matcher::Full("greenroom_database_seconds".into());
        let handle = builder.set_buckets_for_metric(database, DATABASE_BUCKETS)?.install_recorder()?;
        describe_counter!("greenroom_decisions_total", "Each bot's verdict on each message.");
        describe_counter!("greenroom_turns_total", "Turns, by how they ended.");
        describe_counter!("greenroom_reloads_total", "Reloads that were adopted or rejected.");
        describe_counter!("greenroom_plugin_failures_total", "Plugin calls that trapped, overran or gave an error.");
        describe_histogram!("greenroom_plugin_call_seconds", "Time in one plugin call.");
        describe_histogram!("greenroom_turn_stage_seconds", "Time in each stage of a turn.");
        describe_histogram!("greenroom_speech_seconds", "Time in one request to a speech service.");
        describe_counter!("greenroom_voice_utterances_total", "Utterances, by what became of them.");
        describe_counter!("greenroom_voice_interruptions_total", "Times that someone spoke over a bot and stopped it.");
        describe_counter!("greenroom_voice_frames_total", "Frames of speech received, and whether they were usable.");
        describe_counter!("greenroom_voice_rejoins_total", "Calls that were made again.");
        describe_counter!("greenroom_voice_audits_total", "Speeches that an auditor compared with what was meant.");
        describe_counter!("greenroom_model_fallbacks_total", "Times that a model failed and its fallback was tried.");
        describe_counter!("greenroom_tool_calls_total", "Tool calls, by how they ended.");
        describe_counter!("greenroom_agent_starts_total", "Coding agents that were started.");
        describe_counter!("greenroom_cards_total", "Cards, by how they ended.");
        describe_counter!("greenroom_ledger_entries_total", "Entries written to the ledger.");
        describe_counter!("greenroom_ledger_webhooks_total", "Calls of the ledger's webhooks.");
        describe_counter!("greenroom_schedule_runs_total", "Times that a schedule fell due, by what came of it.");
        describe_counter!("greenroom_recalled_total", "Items recalled into prompts.");
        describe_counter!("greenroom_learning_jobs_total", "Summaries and lessons, by how they ended.");
        describe_counter!("greenroom_honesty_corrections_total", "Replies that the honesty check corrected.");
        describe_counter!("greenroom_probes_total", "Probes that were deflected.");
        describe_counter!("greenroom_probe_alerts_total", "Alerts of the probe guard.");
        describe_counter!("greenroom_chat_rows_malformed_total", "Rows of SillyTavern's chats that were skipped.");
        node_metrics::describe();
        Ok(Self(handle))
    }

    /// Histograms keep their samples until this or a scrape folds them in.
    pub(crate) fn upkeep(&self) {
        self.0.run_upkeep();
    }

    /// By plugin, since start-up.
    pub(crate) fn plugin_figures(&self) -> BTreeMap<String, PluginFigures> {
        read_plugin_figures(&self.0.render())
    }

    pub(crate) fn render(&self, status: &FleetStatus) -> String {
        let present = PrometheusBuilder::new().build_recorder();
        metrics::with_local_recorder(&present, || record(status));
        if let Some(cluster) = &status.cluster {
            node_metrics::start_counters();
            metrics::with_local_recorder(&present, || node_metrics::record(cluster, &status.bots));
        }
        present.handle().render() + &self.0.render()
    }
}

/// The recorder gives its values out in no other form than its page.
fn read_plugin_figures(page: &str) -> BTreeMap<String, PluginFigures> {
    let mut all = BTreeMap::<String, PluginFigures>::new();
    for line in page.lines().filter_map(|line| line.strip_prefix("greenroom_plugin_")) {
        let Some((metric, rest)) = line.split_once("{plugin=\"") else { continue };
        let Some((plugin, Ok(value))) = rest.rsplit_once("\"} ").map(|(name, value)| (name, value.parse())) else {
            continue;
        };
        let plugin = plugin.replace("\\\"", "\"").replace("\\\\", "\\");
        match metric {
            "call_seconds_count" => all.entry(plugin).or_default().calls = value,
            "call_seconds_sum" => all.entry(plugin).or_default().seconds = value,
            "failures_total" => all.entry(plugin).or_default().failures = value,
            _ => {}
        }
    }
    all
}

fn record(status: &FleetStatus) {
    describe_gauge!("greenroom_actor_up", "1 while every actor of this kind and name is running.");
    describe_gauge!("greenroom_actor_mailbox_depth", "Messages waiting for the actors of this kind and name.");
    describe_counter!("greenroom_actor_restarts_total", "Restarts of the actors of this kind and name.");
    describe_gauge!("greenroom_bot_connected", "1 while the bot has a live gateway session.");
    describe_gauge!("greenroom_bot_paused", "1 while an operator has paused the bot.");
    describe_gauge!("greenroom_voice_link", "1 once there is evidence of this link in the call.");
    describe_gauge!("greenroom_out", "1 while an operator has taken the fleet out.");
    describe_gauge!("greenroom_watchdog_alerting", "1 while an alert of this watchdog stands.");
    describe_gauge!("greenroom_config_generation", "1 at start-up, and one more for each reload adopted.");

    let mut actors: BTreeMap<(&str, &str), (bool, usize)> = BTreeMap::new();
    for actor in status.tree.iter().flat_map(|root| root.walk()) {
        let (all_up, depth) = actors.entry((&actor.kind, &actor.name)).or_insert((true, 0));
        *all_up &= actor.state == ActorState::Up;
        *depth += actor.mailbox_depth;
    }
    let labels = |kind: &str, name: &str| [("kind", kind.to_owned()), ("name", name.to_owned())];
    for ((kind, name), (all_up, depth)) in actors {
        let labels = labels(kind, name);
        gauge!("greenroom_actor_up", &labels).set(u8::from(all_up));
        gauge!("greenroom_actor_mailbox_depth", &labels).set(depth as f64);
        counter!("greenroom_actor_restarts_total", &labels).absolute(0);
    }
    for restarted in &status.restarts {
        counter!("greenroom_actor_restarts_total", &labels(&restarted.kind, &restarted.name)).absolute(restarted.count);
    }
    for bot in &status.bots {
        gauge!("greenroom_bot_connected", "bot" => bot.name.to_string()).set(u8::from(bot.connected));
        let is_paused = status.holds.paused.contains(&bot.name);
        gauge!("greenroom_bot_paused", "bot" => bot.name.to_string()).set(u8::from(is_paused));
    }
    for (room, session) in status.rooms.iter().flat_map(|room| room.sessions.iter().map(move |it| (&room.name, it))) {
        for (link, holds) in session.links.labelled() {
            let labels = [("bot", session.bot.to_string()), ("room", room.clone()), ("link", link.into())];
            gauge!("greenroom_voice_link", &labels).set(u8::from(holds));
        }
    }
    gauge!("greenroom_out").set(u8::from(status.holds.out));
    let watchdogs = status.tree.iter().flat_map(|root| root.walk()).filter(|actor| actor.kind == "watchdog");
    let alerting = status.troubles.iter().map(|trouble| (&trouble.watchdog, 1));
    for (watchdog, value) in watchdogs.map(|actor| (&actor.name, 0)).chain(alerting) {
        gauge!("greenroom_watchdog_alerting", "watchdog" => watchdog.clone()).set(value);
    }
    gauge!("greenroom_config_generation").set(status.generation as f64);
}
