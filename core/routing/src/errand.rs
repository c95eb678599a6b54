//! Which bots a command about the scene is for.

use greenroom_conversation::scene_command;
use greenroom_domain::{Errand, Verdict};

use crate::Hearing;

/// After this, a bare "undo" may well be meant for someone else.
const LAST_REPLY_STANDS_MS: i64 = 15 * 60 * 1000;

/// `routed` are the routers' verdicts, by position among the listeners. Absent if the message is conversation.
pub fn errand(hearing: &Hearing, routed: &[(usize, Verdict)]) -> Option<(Errand, Vec<usize>)> {
    let Hearing { fleet, message, last_answer, listeners, .. } = *hearing;
    if !message.author.is_human() || !message.medium.is_typed() {
        return None;
    }
    let command = scene_command(&message.text, &fleet.summons, hearing.addressees())?;
    let last_answer = last_answer.filter(|last| {
        command.is_marked || message.id.created_at() - last.message.created_at() <= LAST_REPLY_STANDS_MS
    });
    let is_meant = |(bot, verdict): &&(usize, Verdict)| {
        let member = &listeners[*bot].member;
        match (&message.reply_to, last_answer) {
            // For a bot that plays no character, the bare word is something to answer.
            _ if !command.is_marked && member.spec.character.is_none() => false,
            _ if command.summons_all => true,
            _ if !command.named.is_empty() => command.named.contains(&member.spec.key),
            (Some(replied), _) => member.user == Some(replied.author.id),
            (None, Some(last)) => last.bots.iter().any(|answerer| answerer.bot == member.spec.key),
            (None, None) => verdict.answer,
        }
    };
    let bots: Vec<usize> = routed.iter().filter(is_meant).map(|(bot, _)| *bot).collect();
    (!bots.is_empty()).then_some((command.errand, bots))
}
