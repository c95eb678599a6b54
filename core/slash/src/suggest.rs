//! What is offered for an option as it is typed.

use greenroom_domain::ports::Suggestion;

use crate::{commands, request::Request};

const MOST: usize = 25;

/// A label, and the value that it stands for.
pub type Candidate = (String, String);

pub async fn suggestions(request: &Request<'_>, option: &str) -> Vec<Suggestion> {
    let candidates = match option {
        "bot" => bots(request),
        "room" => request.fleet.rooms().map(|(room, _)| plainly(&room.name)).collect(),
        "name" => services(request),
        "file" => commands::persona::files(request).await.unwrap_or_default(),
        "list" => commands::todo::list_candidates(request).await.unwrap_or_default(),
        "item" => commands::todo::item_candidates(request).await.unwrap_or_default(),
        _ => Vec::new(),
    };
    let guarded = |(label, value): Candidate| Suggestion {
        label: request.redactor.reply(&label),
        value: request.redactor.reply(&value),
    };
    best(candidates, request.option(option).unwrap_or_default()).into_iter().map(guarded).collect()
}

pub fn plainly(name: &str) -> Candidate {
    (name.into(), name.into())
}

fn bots(request: &Request) -> Vec<Candidate> {
    let command = request.invocation.command.as_str();
    if command == "resume" {
        return request.control.status().holds.paused.iter().map(|bot| plainly(bot.as_str())).collect();
    }
    let bots = request.known_bots().filter(|bot| bot.voice.is_some() || !command.starts_with("voice "));
    bots.map(|bot| match bot.name.eq_ignore_ascii_case(bot.key.as_str()) {
        true => plainly(bot.key.as_str()),
        false => (format!("{} ({})", bot.key, bot.name), bot.key.to_string()),
    })
    .collect()
}

fn services(request: &Request) -> Vec<Candidate> {
    let models = request.bot().into_iter().flat_map(|bot| bot.all_models()).map(|choice| choice.model.as_str());
    let names = models.chain(request.fleet.speech.tts.keys().map(|name| name.as_str()));
    names.collect::<std::collections::BTreeSet<_>>().into_iter().map(plainly).collect()
}

/// What is typed in full comes first, then what begins so, then what holds it.
fn best(candidates: Vec<Candidate>, typed: &str) -> Vec<Candidate> {
    let typed = typed.to_lowercase();
    let rank =
        |(label, value): &Candidate| Some((value.to_lowercase() != typed, label.to_lowercase().find(&typed)? > 0));
    let mut ranked: Vec<_> = candidates.into_iter().filter_map(|it| Some((rank(&it)?, it))).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(MOST).map(|(_, candidate)| candidate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_of_a_thousand_can_be_reached() {
        let names = (0..1000).rev().map(|number| format!("bot{number}")).chain(["Robot1".into()]);
        let candidates: Vec<_> = names.map(|name| plainly(&name)).collect();
        let offered = |typed| best(candidates.clone(), typed).into_iter().map(|(_, value)| value).collect::<Vec<_>>();
        assert_eq!(offered("").len(), MOST);
        assert_eq!(offered("BOT1")[..2], ["bot1", "bot199"]);
        assert_eq!(offered("rob"), ["Robot1"]);
        assert_eq!(offered("t999"), ["bot999"]);
        assert!(offered("nobody").is_empty());
    }
}
