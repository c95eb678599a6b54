//! `/pause`, `/resume` and `/restart`.

use greenroom_domain::{BotKey, HoldChange};

use crate::request::{Answer, Request, items};

pub async fn pause(request: &Request<'_>) -> Answer {
    let bot = request.bot_key()?;
    request.control.hold(HoldChange::Pause { bot: bot.clone() }).await?;
    Ok(format!("`{bot}` is paused, across restarts too, until `/resume`. No file has changed."))
}

/// A bot that has left the file while paused can still be resumed.
pub async fn resume(request: &Request<'_>) -> Answer {
    let typed = BotKey::from(request.required("bot")?);
    let bot = request.bot_key().unwrap_or(typed);
    request.control.hold(HoldChange::Resume { bot: bot.clone() }).await?;
    Ok(format!("`{bot}` is not paused."))
}

pub async fn restart(request: &Request<'_>) -> Answer {
    let bot = request.bot_key()?;
    request.control.restart(bot.clone()).await?;
    let claims = request.get(&["ledger"], &[("owner", bot.to_string()), ("state", "active".into())]).await;
    let claims = claims.iter().flat_map(items);
    let claims = claims.map(|claim| format!("\n- It has an open claim: {}", request.field(&claim["task"], 100)));
    Ok(format!("`{bot}` has restarted, and is connected.{}", claims.collect::<String>()))
}
