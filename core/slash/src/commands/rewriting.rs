//! A change of settings goes into the fleet's file, and reaches the fleet as any other edit does: by a reload.

use std::time::Duration;

use futures::StreamExt;
use greenroom_config::{Rewritten, Setting, rewrite_setting};
use greenroom_domain::{Activity, ports::Control, spec::Fleet};
use tokio::{task::spawn_blocking, time::timeout};

use super::edit::Edit;
use crate::{
    Desk,
    peers::{Question, ask_others},
    request::{Answer, Request},
};

const RELOAD_WITHIN: Duration = Duration::from_secs(60);
/// A node must answer within a minute.
const RELOAD_AS_ASKED_WITHIN: Duration = Duration::from_secs(30);

/// `outcome` says how things then stand.
pub async fn change(request: &Request<'_>, setting: Setting, outcome: &str) -> Answer {
    let (desk, name) = (request.desk, request.desk.file_name());
    // So that every node gets the changes in one order.
    let _among_nodes = desk.backstage.lock("slash/settings").await?;
    let written = desk.rewrite(&*request.control, setting.clone(), RELOAD_WITHIN).await?;
    let others = spread(request, setting).await;
    let Some((rewritten, is_live)) = written else {
        return Ok(format!("{outcome}\n-# That was so already, and `{name}` is unchanged.{others}"));
    };
    let state = match is_live {
        true => "It is live, and lasts until that is edited.",
        false => "The fleet has yet to reload it; see `/status`.",
    };
    let keys: Vec<_> = rewritten.keys.iter().map(|key| format!("`{key}`")).collect();
    let notes: String = rewritten.notes.iter().map(|note| format!("\nNote: {note}.")).collect();
    Ok(format!("{outcome}\nWritten to `{name}`: {}. {state}{notes}{others}", keys.join(", ")))
}

/// Has every other node make the change in its own file, and returns a line on each.
async fn spread(request: &Request<'_>, setting: Setting) -> String {
    let line = |(node, answer): (String, Result<bool, String>)| match answer {
        Ok(true) => format!("\nThe node `{node}` has it too."),
        Ok(false) => format!("\nThe node `{node}` has written it, and has yet to reload."),
        Err(why) => format!(
            "\n⚠️ The node `{node}` did not take it, so the files may differ: {}. Mend that, and give the command again.",
            request.quote(why.trim_end_matches('.'), 300)
        ),
    };
    ask_others(request.desk, Question::Rewrite(setting.into())).await.into_iter().map(line).collect()
}

impl Desk {
    /// Returns false if it is written and has yet to be reloaded.
    pub async fn rewrite_as_asked(&self, edit: Edit) -> Result<bool, String> {
        let setting = edit.into_setting().ok_or("its release does not know that setting")?;
        let control = self.backstage.control().ok_or("it is not running")?;
        let written = self.rewrite(&*control, setting, RELOAD_AS_ASKED_WITHIN).await?;
        Ok(written.is_none_or(|(_, is_live)| is_live))
    }

    /// In this node's file, with whether that was reloaded in time. Absent if the file said so already.
    async fn rewrite(
        &self,
        control: &dyn Control,
        setting: Setting,
        patience: Duration,
    ) -> Result<Option<(Rewritten, bool)>, String> {
        let _turn = self.rewriting.lock().await;
        require_current_files(control)?;
        let (file, mut activity) = (self.file.clone(), control.activity());
        let rewritten =
            spawn_blocking(move || rewrite_setting(&file, &|name| std::env::var(name).ok(), &setting)).await;
        let rewritten =
            rewritten.map_err(|crash| crash.to_string())?.map_err(|why| format!("nothing was changed: {why}"))?;
        if rewritten.keys.is_empty() {
            return Ok(None);
        }
        let reloaded = async {
            loop {
                match activity.next().await? {
                    Activity::ReloadRejected { why } => return Some(Err(why)),
                    // One that was under way already may have read the old file.
                    Activity::Reloaded { .. } if agree(&self.backstage.fleet(), &rewritten.fleet) => {
                        return Some(Ok(()));
                    }
                    _ => {}
                }
            }
        };
        let reloaded = timeout(patience, reloaded).await.ok().flatten();
        match reloaded {
            Some(Err(why)) => Err(take_back(rewritten, &why, &self.file_name()).await),
            live => Ok(Some((rewritten, live.is_some()))),
        }
    }
}

/// Any edit would put the rest of the files in force too, or else would not take effect.
pub fn require_current_files(control: &dyn Control) -> Result<(), String> {
    let status = control.status();
    let why = match status.rejected_reload {
        _ if status.rolled_back => {
            "the fleet is rolled back, and any edit would end that; mend the files by hand first".into()
        }
        Some(why) => format!("the files on disk were rejected, so mend them first: {}", first_line(&why)),
        None => return Ok(()),
    };
    Err(format!("nothing was changed: {why}"))
}

async fn take_back(rewritten: Rewritten, why: &str, name: &str) -> String {
    let state = match spawn_blocking(move || rewritten.take_back()).await {
        Ok(Ok(())) => format!("`{name}` is as it was"),
        _ => format!("it could not be taken out of `{name}` again"),
    };
    format!("the fleet rejected the change, and {state}: {}", first_line(why))
}

/// The excerpts that follow stay out of Discord.
fn first_line(diagnostics: &str) -> &str {
    diagnostics.lines().next().unwrap_or_default()
}

/// In all that a command can change.
fn agree(one: &Fleet, other: &Fleet) -> bool {
    let channels = [one, other].map(|fleet| fleet.channels.iter().map(|it| (it.id, &it.mode, it.settings)));
    let bots = [one, other].map(|fleet| fleet.bots.iter().map(|it| (&it.allow, &it.deny, &it.channels, &it.presence)));
    let ([our_channels, their_channels], [our_bots, their_bots]) = (channels, bots);
    our_channels.eq(their_channels) && our_bots.eq(their_bots)
}
