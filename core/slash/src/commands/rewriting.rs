//! A change of settings goes into the fleet's file, and reaches the fleet as any other edit does: by a reload.

use std::time::Duration;

use futures::StreamExt;
use greenroom_config::{Rewritten, Setting, rewrite_setting};
use greenroom_domain::{Activity, spec::Fleet};
use tokio::{task::spawn_blocking, time::timeout};

use crate::request::{Answer, Request};

const RELOAD_WITHIN: Duration = Duration::from_secs(60);

/// `outcome` says how things then stand.
pub async fn change(request: &Request<'_>, setting: Setting, outcome: &str) -> Answer {
    let _turn = request.desk.rewriting.lock().await;
    let name = request.desk.file_name();
    require_current_files(request)?;
    let (file, mut activity) = (request.desk.file.clone(), request.control.activity());
    let rewritten = spawn_blocking(move || rewrite_setting(&file, &|name| std::env::var(name).ok(), &setting)).await;
    let rewritten =
        rewritten.map_err(|crash| crash.to_string())?.map_err(|why| format!("nothing was changed: {why}"))?;
    if rewritten.keys.is_empty() {
        return Ok(format!("{outcome}\n-# That was so already, and `{name}` is unchanged."));
    }
    let reloaded = async {
        loop {
            match activity.next().await? {
                Activity::ReloadRejected { why } => return Some(Err(why)),
                // One that was under way already may have read the old file.
                Activity::Reloaded { .. } if agree(&request.desk.backstage.fleet(), &rewritten.fleet) => {
                    return Some(Ok(()));
                }
                _ => {}
            }
        }
    };
    let state = match timeout(RELOAD_WITHIN, reloaded).await.ok().flatten() {
        Some(Ok(())) => "It is live, and lasts until that is edited.",
        Some(Err(why)) => return Err(take_back(rewritten, &why, &name).await.into()),
        None => "The fleet has yet to reload it; see `/status`.",
    };
    let keys: Vec<_> = rewritten.keys.iter().map(|key| format!("`{key}`")).collect();
    let notes: String = rewritten.notes.iter().map(|note| format!("\nNote: {note}.")).collect();
    Ok(format!("{outcome}\nWritten to `{name}`: {}. {state}{notes}", keys.join(", ")))
}

/// Any edit would put the rest of the files in force too, or else would not take effect.
pub fn require_current_files(request: &Request) -> Answer<()> {
    let status = request.control.status();
    let why = match status.rejected_reload {
        _ if status.rolled_back => {
            "the fleet is rolled back, and any edit would end that; mend the files by hand first".into()
        }
        Some(why) => format!("the files on disk were rejected, so mend them first: {}", first_line(&why)),
        None => return Ok(()),
    };
    Err(format!("nothing was changed: {why}").into())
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
