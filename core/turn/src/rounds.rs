//! The tool loop's state: the rounds so far, and how they fit into a request.

use std::collections::BTreeSet;

use greenroom_domain::{
    HistoryText, Outcome, Reason,
    ports::{ToolCall, ToolDescription, ToolRound, ToolUse},
};
use greenroom_output::Redactor;
use serde_json::{Map, Value};

use crate::{Toolkit, Work};

/// Further calls in one reply are dropped, and the model sees that it has not made them.
pub const MOST_CALLS: usize = 16;
/// What a provider adds around one tool, call or result, erring high.
const TOKENS_PER_ITEM: usize = 12;
/// A result is not cut shorter than this many bytes.
const SHORTEST_RESULT: usize = 200;

pub struct Rounds<'a> {
    kit: Box<dyn Toolkit + 'a>,
    offered: Vec<ToolDescription>,
    done: Vec<ToolRound>,
    limit: usize,
}

impl<'a> Rounds<'a> {
    /// Absent for a bot that has no tools to offer.
    pub async fn open(work: Work<'a>) -> Result<Option<Self>, Outcome> {
        let mut kit = work.brief.toolbox.open(work).await?;
        let (offered, done) = (kit.offered(), kit.resume().await?);
        let limit = work.brief.bot.spec.tools.limits.rounds;
        Ok((!offered.is_empty()).then_some(Self { kit, offered, done, limit }))
    }

    pub fn are_spent(&self) -> bool {
        self.done.len() >= self.limit
    }

    pub async fn run(&mut self, said: HistoryText, mut calls: Vec<ToolCall>) -> Result<(), Outcome> {
        if self.are_spent() {
            let detail = format!("it gave no answer after {} rounds of tools", self.limit);
            return Err(Outcome::failed(Reason::ToolLimit, detail));
        }
        name_apart(&mut calls, &self.done);
        let round = self.kit.run(said, calls).await?;
        self.done.push(round);
        Ok(())
    }

    /// With the tokens that they take, of the `room` that the persona leaves. Some is left for the message.
    pub fn fitted(
        &self,
        room: usize,
        redactor: &Redactor,
        count_tokens: &dyn Fn(&str) -> usize,
    ) -> Result<(ToolUse, usize), String> {
        let cost = |parts: &[&str]| parts.iter().map(|part| count_tokens(part)).sum::<usize>() + TOKENS_PER_ITEM;
        let described = |tool: &ToolDescription| cost(&[&tool.name, &tool.purpose, &tool.parameters.to_string()]);
        let (offered, room) = (self.offered.iter().map(described).sum::<usize>(), room - room / 8);
        if offered >= room {
            return Err(format!(
                "its {} tools take about {offered} tokens, and `context_tokens` leaves {room} for them; raise it, or \
                 list fewer under `tools`",
                self.offered.len()
            ));
        }
        let mut rounds = self.done.clone();
        let tokens = shorten(&mut rounds, room - offered, redactor, &cost)
            .ok_or("its calls of tools no longer fit in `context_tokens`; raise it")?;
        Ok((ToolUse { offered: self.offered.clone(), rounds, is_closed: self.are_spent() }, offered + tokens))
    }
}

/// Providers refuse a conversation in which two calls share an id.
fn name_apart(calls: &mut [ToolCall], done: &[ToolRound]) {
    let mut taken: BTreeSet<String> =
        done.iter().flat_map(|round| &round.results).map(|it| it.call.id.clone()).collect();
    for call in calls {
        let mut serial = taken.len();
        while call.id.is_empty() || !taken.insert(call.id.clone()) {
            serial += 1;
            // Nine letters and digits is the one form that Mistral's templates take.
            call.id = format!("call{serial:05}");
        }
    }
}

/// Halves the oldest long result until all fits, since the newest is what the model has yet to read. Long arguments
/// go after that.
fn shorten(
    rounds: &mut [ToolRound],
    room: usize,
    redactor: &Redactor,
    cost: &dyn Fn(&[&str]) -> usize,
) -> Option<usize> {
    let of_round = |round: &ToolRound| {
        let results =
            round.results.iter().map(|it| cost(&[&it.call.name, &it.call.arguments]) + cost(&[it.text.as_str()]));
        cost(&[round.said.as_str()]) + results.sum::<usize>()
    };
    let mut tokens: usize = rounds.iter().map(of_round).sum();
    for result in rounds.iter_mut().flat_map(|round| &mut round.results) {
        while tokens > room && result.text.as_str().len() > SHORTEST_RESULT {
            let text = result.text.as_str();
            let cut = format!("{}\n[cut to fit]", &text[..text.floor_char_boundary(text.len() / 2)]);
            tokens = (tokens + cost(&[&cut])).saturating_sub(cost(&[text]));
            result.text = redactor.history_text(&cut);
        }
    }
    for call in rounds.iter_mut().flat_map(|round| &mut round.results).map(|result| &mut result.call) {
        if tokens > room && call.arguments.len() > SHORTEST_RESULT {
            let cut = abridged(&call.arguments);
            tokens = (tokens + cost(&[&cut])).saturating_sub(cost(&[&call.arguments]));
            call.arguments = cut;
        }
    }
    (tokens <= room).then_some(tokens)
}

/// A call that has been made keeps only its short arguments, such as the name of the file that it wrote.
fn abridged(arguments: &str) -> String {
    let mut fields: Map<String, Value> = serde_json::from_str(arguments).unwrap_or_default();
    let long = fields.values_mut().filter(|value| value.to_string().len() > SHORTEST_RESULT);
    long.for_each(|value| *value = "[cut to fit]".into());
    Value::Object(fields).to_string()
}

#[cfg(test)]
mod tests {
    use greenroom_domain::ports::ToolResult;

    use super::*;

    fn call(id: &str) -> ToolCall {
        ToolCall { id: id.into(), name: "t".into(), arguments: String::new() }
    }

    fn round(id: &str, text: &str) -> ToolRound {
        let result = ToolResult { call: call(id), text: Redactor::default().history_text(text), is_error: false };
        ToolRound { said: HistoryText::default(), results: vec![result] }
    }

    #[test]
    fn no_two_calls_of_a_turn_share_an_id() {
        let mut calls = ["a", "", "call00002", "b"].map(call);
        name_apart(&mut calls, &[round("a", "")]);
        assert_eq!(calls.map(|call| call.id), ["call00002", "call00003", "call00004", "b"]);
    }

    #[test]
    fn a_long_argument_does_not_fail_a_turn_whose_call_has_been_made() {
        let mut rounds = [round("a", "Written.")];
        rounds[0].results[0].call.arguments =
            serde_json::json!({ "path": "a.md", "text": "x".repeat(5000) }).to_string();
        assert_eq!(shorten(&mut rounds, 100, &Redactor::default(), &|parts| parts.concat().len()), Some(46));
        assert_eq!(rounds[0].results[0].call.arguments, r#"{"path":"a.md","text":"[cut to fit]"}"#);
    }

    #[test]
    fn the_oldest_results_are_cut_first() {
        let lengths = |room| {
            let mut rounds = [round("a", &"é".repeat(1000)), round("b", &"x".repeat(2000))];
            let tokens = shorten(&mut rounds, room, &Redactor::default(), &|parts| parts.concat().len())?;
            assert!(tokens <= room);
            Some(rounds.map(|round| round.results[0].text.as_str().len()))
        };
        assert_eq!(
            [5000, 3100, 1200, 100].map(lengths),
            [Some([2000, 2000]), Some([1013, 2000]), Some([147, 1013]), None]
        );
    }
}
