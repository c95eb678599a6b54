//! `/why`, and "Why?" in a message's menu.

use greenroom_domain::ports::TARGET_OPTION;
use greenroom_why::{Evidence, parse_message, render};

use crate::request::{Answer, Request};

pub async fn explain(request: &Request<'_>) -> Answer {
    let (message, only) = (parse_message(request.required(TARGET_OPTION)?)?, request.named_bot()?);
    let (report, status) = (request.control.report(message).await?, request.control.status());
    let (holds, fleet, now) = (status.holds.clone(), Some(&*request.fleet), request.desk.backstage.now());
    let mut account = Evidence { message, report, holds, status: Some(status), fleet, now }.account();
    account.bots.retain(|it| only.is_none_or(|only| it.bot == only.key));
    // In a large fleet the end is cut, so those that took it up come first.
    account.bots.sort_by_key(|it| !it.verdict.as_ref().is_some_and(|verdict| verdict.answer));
    Ok(request.block(&render(&account, fleet)))
}
