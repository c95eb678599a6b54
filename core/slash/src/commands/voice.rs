//! `/voice`.

use greenroom_domain::{RoomStatus, SessionStatus, VoiceOrder, spec::Listening};

use super::UNKNOWN;
use crate::request::{Answer, Request};

pub async fn run(request: &Request<'_>, verb: &str) -> Answer {
    let given = |name| request.option(name).map(String::from);
    let order = match verb {
        "status" => return Ok(rooms(request)),
        "join" => VoiceOrder::Join { bot: request.bot_key()?, room: given("room") },
        "leave" => VoiceOrder::Leave { bot: request.bot_key()? },
        "say" => VoiceOrder::Say { bot: request.bot_key()?, text: request.required("text")?.into() },
        "use" => VoiceOrder::Use { bot: request.bot_key()?, name: given("name") },
        "listen" => {
            let mode = request.choice("mode", &Listening::ALL, Listening::label)?.ok_or("`mode` is missing")?;
            VoiceOrder::Listen { room: request.required("room")?.into(), mode }
        }
        _ => return Err(UNKNOWN.into()),
    };
    let done = request.control.voice(order).await?;
    Ok(format!("Done: {}\n-# No file has changed.", request.quote(&done, 1000)))
}

fn rooms(request: &Request) -> String {
    let mut lines = Vec::new();
    for RoomStatus { name, listen, people, paused, sessions, .. } in request.control.status().rooms {
        let paused = paused.map(|why| format!(", paused because {}", request.quote(&why, 200))).unwrap_or_default();
        lines.push(format!(
            "**{}**: `{}`, {people} in it besides bots{paused}",
            request.quote(&name, 100),
            listen.label()
        ));
        for SessionStatus { bot, links, trouble, .. } in sessions {
            let shown = links.labelled().into_iter().filter(|(_, holds)| *holds).map(|(link, _)| link.to_owned());
            let shown: Vec<_> = shown.chain(trouble.map(|why| request.quote(&why, 200))).collect();
            lines.push(format!("- `{bot}`: {}", if shown.is_empty() { "not joined".into() } else { shown.join(", ") }));
        }
    }
    if lines.is_empty() { "The file declares no voice room.".into() } else { lines.join("\n") }
}
