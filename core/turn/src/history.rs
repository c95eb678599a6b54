//! The conversation so far, as a source of context.

use greenroom_conversation::may_overhear;
use greenroom_domain::{
    Errand, FROM_ELSEWHERE, HistoryRow, MessageId, Place,
    ports::StoreResult,
    spec::{BotSpec, Fleet},
};

use crate::{Brief, Material};

pub async fn contribute(brief: &Brief, material: &mut Material) -> StoreResult<()> {
    if brief.is_isolated() {
        return Ok(());
    }
    let Brief { turn, fleet, bot, .. } = brief;
    let limit = bot.spec.history.messages;
    let rows = brief.store.history(turn.setting(), brief.lane(), limit).await?;
    let is_full = rows.len() >= limit;
    let (scene, mut rows) = in_scene(fleet, &bot.spec, &turn.trigger.place, rows);
    (material.scene, material.is_continued) = (scene, is_full && scene.is_none());
    if turn.trigger.errand == Some(Errand::Regenerate) {
        rows.retain(|row| turn.sent.iter().all(|chunk| chunk.id != row.id));
    }
    arrange(rows, &turn.trigger.parts, material);
    Ok(())
}

/// What a bot may read of a history, and the row that opened its latest scene if that is among them.
pub fn in_scene(
    fleet: &Fleet,
    bot: &BotSpec,
    place: &Place,
    mut rows: Vec<HistoryRow>,
) -> (Option<MessageId>, Vec<HistoryRow>) {
    let scene = rows.iter().rfind(|row| row.opens_scene.contains(&bot.key)).map(|row| row.id);
    rows.retain(|row| {
        let is_trusted = row.answer.is_some() || row.author.id() == FROM_ELSEWHERE;
        // An answer that came late belongs to the scene of its question.
        let asked = row.answer.as_ref().map_or(row.id, |answer| answer.cause);
        Some(asked.as_own()) >= scene
            && row.opens_scene.is_empty()
            && (is_trusted || may_overhear(fleet, bot, place, &row.author))
    });
    (scene, rows)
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
            Author { person: Person { id: UserId(2), name: "x".into(), kind: AccountKind::Human }, roles: vec![] };
        let answer = cause.map(|cause| AnswerTo { bot: "ada".into(), cause: MessageId(cause) });
        HistoryRow { answer, ..HistoryRow::new(MessageId(id), author, Redactor::default().history_text(text)) }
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
