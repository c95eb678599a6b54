//! The group `ledger`. Whose rights a handoff carries comes from the turn, and from no argument.

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::{
    ports::ToolDescription,
    spec::{BotSpec, Fleet},
};
use greenroom_turn::{Caller, Tool, ToolError};
use serde_json::Value;

use crate::{
    NAME,
    desk::Desk,
    party::{Party, Role, Setting},
    task::{AskingBot, Chain, Kind},
    verbs::{READ, Verb},
};

pub struct LedgerTool(pub Arc<Desk>, pub &'static Verb);

#[async_trait]
impl Tool for LedgerTool {
    fn describe(&self) -> ToolDescription {
        let mut description = self.1.describe();
        if self.1.kind == Some(Kind::Handoff) {
            let fleet = self.0.backstage.fleet();
            let bots = fleet.bots.iter().map(|bot| bot.key.as_str());
            let fields = &mut description.parameters["properties"];
            fields["to"]["enum"] = bots.chain(fleet.ledger.agents.keys().map(String::as_str)).collect();
            // The turn says which task a bot is working on.
            fields.as_object_mut().map(|fields| fields.remove("within"));
        }
        description
    }

    async fn call(&self, caller: &Caller<'_>, arguments: Value) -> Result<String, ToolError> {
        let brief = caller.work.ok_or_else(|| ToolError::Refused("the ledger is used within a turn".into()))?.brief;
        let turn = &brief.turn;
        // The outcome is told in the thread that this reply opens, which must therefore exist by then.
        let is_told_later = matches!(self.1.kind, Some(Kind::Handoff | Kind::NeedsApproval)) && !turn.trigger.aloud;
        let is_there = is_told_later && brief.venue().await == turn.reply_place.channel;
        let author = &turn.trigger.row.author;
        let asking_bot = (turn.on_behalf_of.is_none() && turn.trigger.occasion.is_none()).then(|| {
            let from_fleet = brief.others.iter().any(|other| other.user == Some(author.id()));
            AskingBot { author: author.clone(), from_fleet }
        });
        let chain = Chain {
            place: Some(if is_there { turn.reply_place } else { turn.trigger.place }),
            person: turn.on_behalf_of.clone(),
            asking_bot,
            exchange: Some(turn.exchange),
            audience: caller.scopes.own.clone(),
            handoffs: 0,
        };
        let (cause, bot, aloud) = (turn.key.cause, turn.key.bot.clone(), turn.trigger.aloud);
        let setting = Setting { cause, scopes: caller.scopes.clone(), chain, bot, aloud };
        let party = Party { name: caller.bot.to_string(), role: Role::Bot(Box::new(setting)) };
        let answer = self.0.serve(party, self.1, arguments).await;
        answer.map(|answer| answer.to_string()).map_err(|error| ToolError::Refused(error.to_string()))
    }
}

/// Whether a bot can read a task and close it by itself.
pub fn keeps_the_ledger(fleet: &Fleet, bot: &BotSpec) -> bool {
    let lists = |tool: &str| {
        bot.tools.listed.iter().any(|it| it.group == NAME && it.name.as_ref().is_none_or(|name| name == tool))
    };
    fleet.agent_of(bot).is_none() && lists(READ.name) && lists("done")
}
