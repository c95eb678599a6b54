//! The conversation so far, as a source of context.

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_conversation::Access;
use greenroom_domain::{
    HistoryRow, Lane, MessageId,
    ports::{Store, StoreResult},
};

use crate::{Brief, ContextSource, Material};

pub struct HistorySource(pub Arc<dyn Store>);

#[async_trait]
impl ContextSource for HistorySource {
    async fn contribute(&self, brief: &Brief, material: &mut Material) -> StoreResult<()> {
        let Brief { turn, fleet, bot, .. } = brief;
        let settings = bot.spec.history;
        let lane = if settings.per_user { Lane::User(turn.lane_owner()) } else { Lane::Channel };
        let mut rows = self.0.history(turn.setting(), lane, settings.messages).await?;
        // Someone who may not use a bot must not be able to steer it by talking nearby.
        rows.retain(|row| {
            let access =
                Access { place: &turn.trigger.place, author: &row.author, from_fleet: false, on_behalf_of: None };
            settings.bystanders || row.answer.is_some() || access.check(fleet, &bot.spec).is_ok()
        });
        arrange(rows, &turn.trigger.parts, material);
        Ok(())
    }
}

/// Makes the trigger the last thing said, but for answers to it. Later messages get turns of their own.
fn arrange(rows: Vec<HistoryRow>, trigger_parts: &[MessageId], material: &mut Material) {
    let trigger = material.trigger.id;
    for row in rows {
        let cause = row.answer.as_ref().map(|answer| answer.cause);
        if trigger_parts == [row.id] {
            // It may have been edited while the turn waited.
            material.trigger = row;
        } else if cause == Some(trigger) {
            material.answers.push(row);
        } else if !trigger_parts.contains(&row.id) && cause.unwrap_or(row.id) < trigger {
            material.earlier.push(row);
        }
    }
}

#[cfg(test)]
mod tests {
    use greenroom_domain::*;
    use greenroom_output::Redactor;

    use super::*;

    fn row(id: u64, cause: Option<u64>, text: &str) -> HistoryRow {
        let author =
            Author { person: Person { id: UserId(1), name: "x".into(), kind: AccountKind::Human }, roles: vec![] };
        let answer = cause.map(|cause| AnswerTo { bot: "ada".into(), cause: MessageId(cause) });
        HistoryRow { id: MessageId(id), author, text: Redactor::default().history_text(text), mentions: vec![], answer }
    }

    fn arranged(rows: Vec<HistoryRow>, parts: &[u64]) -> Vec<String> {
        let trigger = row(parts[0], None, "trigger");
        let mut material = Material::new(String::new(), trigger, false);
        arrange(rows, &parts.iter().copied().map(MessageId).collect::<Vec<_>>(), &mut material);
        let rows = material.earlier.iter().chain([&material.trigger]).chain(&material.answers);
        rows.map(|row| row.text.as_str().into()).collect()
    }

    #[test]
    fn a_queued_turn_sees_the_answers_that_came_while_it_waited() {
        let rows = vec![
            row(1, None, "first"),
            row(2, None, "trigger, edited"),
            row(3, None, "later question"),
            row(4, Some(1), "answer to first"),
            row(5, Some(2), "another bot's answer"),
            row(6, Some(3), "answer to the later question"),
        ];
        assert_eq!(arranged(rows, &[2]), ["first", "answer to first", "trigger, edited", "another bot's answer"]);
    }

    #[test]
    fn the_chunks_of_a_long_trigger_appear_once() {
        assert_eq!(arranged(vec![row(2, Some(1), "chunk"), row(3, Some(1), "chunk")], &[2, 3]), ["trigger"]);
    }
}
