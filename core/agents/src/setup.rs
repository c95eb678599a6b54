//! How a bot's agent runs in one place: the model's program, then the bot's `agent`, then the channel's.

use std::{path::PathBuf, time::Duration};

use greenroom_domain::{
    BotKey, ModelKey, Nonce, Place,
    spec::{BotSpec, Fleet, Launch},
};

/// A child is replaced when any of it changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    pub bot: BotKey,
    pub place: Place,
    pub model: ModelKey,
    /// Its `folder` is the workspace.
    pub launch: Launch,
    pub source: Source,
    pub mode: Option<String>,
    pub retire_after: Duration,
}

/// Where a workspace comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Made,
    Workdir,
    Worktree { repository: PathBuf, branch: String },
}

impl Setup {
    pub fn of(fleet: &Fleet, bot: &BotSpec, place: Place) -> Option<Self> {
        let (program, key, channel) = (fleet.agent_of(bot)?, &bot.key, place.channel);
        let layers = || fleet.channel_at(&place).map(|channel| &channel.agent).into_iter().chain([&bot.agent]);
        let has_worktree = place.parent.is_some() && layers().find_map(|agent| agent.worktrees) == Some(true);
        let (folder, source) = match layers().find_map(|agent| agent.workdir.clone()) {
            None => (fleet.data_dir.join(format!("workspaces/{key}/{channel}")), Source::Made),
            Some(repository) if has_worktree => {
                // So that another `workdir` gives another worktree.
                let mark: String = fingerprint(&repository.to_string_lossy()).chars().skip(1).take(6).collect();
                let folder = fleet.data_dir.join(format!("worktrees/{key}/{channel}-{mark}"));
                (folder, Source::Worktree { repository, branch: format!("greenroom/{key}/{channel}") })
            }
            Some(workdir) => (workdir, Source::Workdir),
        };
        let mut launch = Launch { folder: std::path::absolute(&folder).unwrap_or(folder), ..program.launch.clone() };
        launch.env.extend(layers().rev().flat_map(|agent| agent.env.clone()));
        Some(Self {
            bot: key.clone(),
            // It is unknown until the thread has been opened.
            place: Place { thread_owner: None, ..place },
            model: bot.models.first()?.model.clone(),
            launch,
            source,
            mode: layers().find_map(|agent| agent.permission_mode.clone()),
            retire_after: program.retire_after,
        })
    }
}

pub fn composes(fleet: &Fleet, bot: &BotSpec, place: &Place) -> bool {
    fleet.channel_at(place).and_then(|channel| channel.agent.compose).or(bot.agent.compose) == Some(true)
}

pub fn fingerprint(text: &str) -> String {
    Nonce::derived_from(text).as_str().into()
}
