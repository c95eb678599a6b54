//! `greenroom pause`, `resume`, `out`, `restart`, `drain` and `rollback`.

use std::path::Path;

use anyhow::{Context, ensure};
use greenroom_config::COMMAND_NODE;
use greenroom_doctor::some_of;
use greenroom_domain::{BotKey, Drained, HoldChange, Holds, NodeCard, ports::ControlError, spec::ClusterSpec};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    context::{Call, Desk, items, one_line, plain},
    data_dir,
    reach::{Home, Reach},
    stores::Stores,
    terminal::{answer, complain, counted},
};

pub async fn hold(path: &Path, change: HoldChange, json: bool) -> anyhow::Result<()> {
    let home = Home::of(path)?;
    // A mistyped name must not leave a new store behind.
    if let HoldChange::Pause { bot } | HoldChange::Resume { bot } = &change
        && matches!(home.cluster(), Ok(None))
        && !data_dir::has_store(&home.data_dir)?
    {
        check_bot(&home, bot, &Holds::default())?;
    }
    let (holds, is_here, elsewhere) = match home.for_writing().await? {
        Reach::Running(client) => (client.hold(&change).await?, true, 0),
        Reach::Direct(stores) => {
            if let HoldChange::Pause { bot } | HoldChange::Resume { bot } = &change {
                check_bot(&home, bot, &stores.store.holds().await?)?;
            }
            let (holds, nodes) = record(&stores, change.clone()).await?;
            (holds, false, nodes)
        }
    };
    let mut text = confirmation(&change, is_here);
    if elsewhere > 0 {
        let nodes = counted(elsewhere, "node");
        text +=
            &format!("\nIt is recorded for the {nodes} running elsewhere, to apply at the next renewal of each lease.");
    } else if !is_here {
        text += &format!("\nNo fleet is running from {}; this holds when it starts.", home.data_dir.display());
    }
    answer(json, json!({ "running": is_here || elsewhere > 0, "out": holds.out, "paused": holds.paused }), text);
    Ok(())
}

/// Also returns how many nodes are running. Nobody can own a cluster's store beside them, so this joins them briefly.
async fn record(stores: &Stores, change: HoldChange) -> anyhow::Result<(Holds, usize)> {
    let write = |epoch| stores.store.change_holds(epoch, change, Timestamp::now().as_millisecond());
    let Some(commons) = &stores.commons else { return Ok((write(stores.own("").await?).await?, 0)) };
    let nodes = commons.roll().await?.nodes.iter().filter(|node| node.card.name != COMMAND_NODE).count();
    let card = NodeCard { name: COMMAND_NODE.into(), is_draining: true, ..NodeCard::default() };
    let epoch = commons.join(card, ClusterSpec::LEASE).await?.epoch;
    let holds = write(epoch).await;
    // If this fails, the lease ends by itself.
    let _ = commons.leave(epoch).await;
    Ok((holds?, nodes))
}

/// A bot that has left the file while paused can still be resumed.
fn check_bot(home: &Home, bot: &BotKey, holds: &Holds) -> anyhow::Result<()> {
    if !holds.paused.contains(bot) {
        let fleet = home.fleet().with_context(|| {
            format!("cannot tell whether {} has a bot `{bot}`; `greenroom check` says why", home.file.display())
        })?;
        ensure!(fleet.bot(bot).is_some(), ControlError::NoSuchBot(bot.clone()));
    }
    Ok(())
}

fn confirmation(change: &HoldChange, running: bool) -> String {
    match change {
        HoldChange::Pause { bot } => format!("{bot} is paused, and answers nothing until `greenroom resume {bot}`."),
        HoldChange::Resume { bot } => format!("{bot} is not paused."),
        HoldChange::Out => {
            let confirmed = if running { "Every bot has disconnected. " } else { "" };
            format!("{confirmed}The fleet is out, across restarts too, until `greenroom out --lift`.")
        }
        HoldChange::Lift => "The bots may connect. Nothing said while they were out will be answered.".into(),
    }
}

pub async fn restart(path: &Path, bot: &str, json: bool) -> anyhow::Result<()> {
    let fleet = Home::of(path)?.running_for("restart")?;
    for room in fleet.status().await?.rooms {
        if room.sessions.iter().any(|session| session.bot.as_str() == bot && session.links.joined) {
            complain(format_args!("warning: {bot} is in a call in {}, which it will leave and join again", room.name));
        }
    }
    let mut report = json!({ "restarted": bot });
    // A restart may be the cure for whatever keeps the ledger from answering.
    match open_claims(Desk::Running(fleet.clone()), bot).await {
        Ok(claims) if claims.is_empty() => {}
        Ok(claims) => report["open_claims"] = claims.into(),
        Err(error) => complain(format_args!("warning: cannot tell whether {bot} has open claims: {error:#}")),
    }
    fleet.restart(bot).await?;
    answer(json, report, format_args!("{bot} has restarted, and is connected."));
    Ok(())
}

/// Warns of each.
async fn open_claims(desk: Desk, bot: &str) -> anyhow::Result<Vec<Value>> {
    let call = Call::get("ledger").with("owner", Some(bot)).with("state", Some("active"));
    let claims = items(&desk.list(call, usize::MAX, None).await?).to_vec();
    for claim in &claims {
        let scope = claim["scope"].as_str().map(|scope| format!(" on {scope}")).unwrap_or_default();
        let warning = format!("{bot} has an open claim{scope}: task {}, {}", claim["id"], plain(&claim["task"]));
        complain(format_args!("warning: {}", one_line(&warning)));
    }
    Ok(claims)
}

pub async fn drain(path: &Path, node: Option<String>, lift: bool, json: bool) -> anyhow::Result<()> {
    let drained = Home::of(path)?.running_for("drain")?.drain(node, lift).await?;
    let Drained { node, moved, kept } = &drained;
    let mut lines = vec![match lift {
        true => format!("{node} takes bots again."),
        false => format!("{node} takes no bot until `greenroom drain {node} --lift`, or its next start."),
    }];
    for (bots, what) in [(moved, "Handed over"), (kept, "Kept, since no other node can run them")] {
        lines.extend((!bots.is_empty()).then(|| format!("{what}: {}", some_of(bots))));
    }
    answer(json, serde_json::to_value(&drained)?, lines.join("\n"));
    Ok(())
}

pub async fn roll_back(path: &Path, json: bool) -> anyhow::Result<()> {
    let changes = Home::of(path)?.running_for("rollback")?.roll_back().await?;
    let listed = match changes.is_empty() {
        true => "  nothing that runs has changed".into(),
        false => format!("  {}", changes.join("\n  ")),
    };
    let text = format!(
        "Rolled back to the previous good generation:\n{listed}\n\
         The files on disk are untouched, and take over again when next edited."
    );
    answer(json, json!({ "changes": changes }), text);
    Ok(())
}
