//! What a bot may do in Discord besides answering.

use greenroom_conversation::may_overhear;
use greenroom_domain::{HistoryRow, Lane, MessageId, Place};
use greenroom_output::units;
use greenroom_turn::Notice;

use super::{
    Answer, BuiltIn, Call, PAGE, Parameter,
    reach::{Purpose, reaches, target},
};
use crate::{cut, kit::result_bytes};

const USUAL_MESSAGES: usize = 20;
const MOST_MESSAGES: usize = 100;
const MOST_SERVERS: usize = 10;
/// Discord's, in UTF-16 units.
const LONGEST_MESSAGE: usize = 2000;
const LONGEST_TITLE: usize = 100;
const CHANNEL: Parameter = ("channel?", "string", "Its id or name. Absent: this one");
const MESSAGE: Parameter = ("message?", "string", "Its id. Absent: the one that you are answering");

pub const TOOLS: &[BuiltIn] = &[
    BuiltIn {
        name: "list_channels",
        purpose: "Lists the Discord channels and threads that you can use from here.",
        parameters: &[PAGE],
        is_read_only: true,
        run: |call| Box::pin(list(call)),
    },
    BuiltIn {
        name: "read_messages",
        purpose: "Reads the latest messages of a channel, with their ids.",
        parameters: &[CHANNEL, ("limit?", "integer", "How many, up to 100")],
        is_read_only: true,
        run: |call| Box::pin(read(call)),
    },
    BuiltIn {
        name: "send_message",
        purpose: "Posts a message in a channel. Your answer is posted without this.",
        parameters: &[CHANNEL, ("text", "string", "Up to 2000 characters")],
        is_read_only: false,
        run: |call| Box::pin(send(call)),
    },
    BuiltIn {
        name: "react",
        purpose: "Adds a reaction to a message.",
        parameters: &[("emoji", "string", "One emoji, or name:id of a custom one"), MESSAGE, CHANNEL],
        is_read_only: false,
        run: |call| Box::pin(react(call)),
    },
    BuiltIn {
        name: "open_thread",
        purpose: "Opens a thread from a message.",
        parameters: &[("title", "string", "Up to 100 characters"), MESSAGE, CHANNEL],
        is_read_only: false,
        run: |call| Box::pin(open_thread(call)),
    },
];

async fn list(call: &Call<'_>) -> Answer {
    let (link, mut lines) = (&call.brief.link, Vec::new());
    let servers = call.brief.turn.trigger.place.server.map_or_else(|| link.servers(), |server| vec![server]);
    for server in servers.into_iter().take(MOST_SERVERS) {
        for place in link.channels_of(server).await.map_err(|error| error.to_string())?.into_iter().map(|it| it.place) {
            if reaches(call, &place, Purpose::Read).await {
                let name = link.label(server, place.channel.0).unwrap_or_default();
                let parent = place.parent.map(|parent| format!(" (a thread in {parent})")).unwrap_or_default();
                lines.push(format!("{} #{name}{parent}", place.channel));
            }
        }
    }
    call.paged(&call.brief.redactor.mask(&lines.join("\n")))
}

/// From the stored history, so that what was deleted or forgotten stays so.
async fn read(call: &Call<'_>) -> Answer {
    let (brief, place) = (call.brief, target(call, Purpose::Read).await?);
    let (fleet, limit) = (&brief.fleet, call.count("limit").unwrap_or(USUAL_MESSAGES).clamp(1, MOST_MESSAGES));
    let bot = fleet.bot(&brief.turn.key.bot).ok_or("the bot has left the file")?;
    let lane = if fleet.keeps_apart(bot, &place) { Lane::User(brief.turn.lane_owner()) } else { Lane::Channel };
    let rows = call.backstage.store().history(place, lane, limit).await.map_err(|error| error.to_string())?;
    let is_shown = |row: &&HistoryRow| {
        row.opens_scene.is_empty() && (row.answer.is_some() || may_overhear(fleet, bot, &place, &row.author))
    };
    // Quoted, so that no text can pass for another's message. The newest are kept where not all fit.
    let (mut room, longest) = (result_bytes(brief), result_bytes(brief) / 3);
    let lines = rows.iter().filter(is_shown).rev().map_while(|HistoryRow { id, author, text, .. }| {
        let mark = if text.as_str().len() > longest { " [cut]" } else { "" };
        let [name, text] = [author.person.name.as_str(), cut(text.as_str(), longest)].map(serde_json::Value::from);
        let line = format!("{id} {name}: {text}{mark}");
        room = room.checked_sub(line.len() + 1)?;
        Some(line)
    });
    let mut lines: Vec<_> = lines.collect();
    lines.reverse();
    Ok(if lines.is_empty() { "[no messages]".into() } else { lines.join("\n") }.into())
}

async fn send(call: &Call<'_>) -> Answer {
    let (brief, text) = (call.brief, sized(call, "text", LONGEST_MESSAGE)?);
    let channel = match call.text("channel") {
        "" => brief.venue().await,
        _ => target(call, Purpose::Act).await?.channel,
    };
    let posted = call.backstage.post(&brief.turn.key.bot, call.id, Notice::new(channel, text)).await;
    Ok(format!("Sent message {} in channel {channel}.", posted.map_err(|error| error.to_string())?).into())
}

async fn react(call: &Call<'_>) -> Answer {
    let (place, message) = message(call).await?;
    let emoji = sized(call, "emoji", LONGEST_TITLE)?;
    call.brief.link.react(place.channel, message, emoji).await.map_err(|error| error.to_string())?;
    Ok(format!("Reacted to message {message}.").into())
}

async fn open_thread(call: &Call<'_>) -> Answer {
    let (place, message) = message(call).await?;
    if place.is_dm() || place.parent.is_some() {
        return Err("a thread cannot be opened in a DM or in another thread".into());
    }
    let title = sized(call, "title", LONGEST_TITLE)?;
    call.brief.link.open_thread(place.channel, message, title).await.map_err(|error| error.to_string())?;
    Ok(format!("Opened the thread, whose channel id is {message}.").into())
}

async fn message(call: &Call<'_>) -> Result<(Place, MessageId), String> {
    let (place, turn) = (target(call, Purpose::Act).await?, &call.brief.turn);
    match call.text("message") {
        "" if turn.trigger.is_a_message() && place == turn.trigger.place => Ok((place, turn.key.cause)),
        id => Ok((place, MessageId(id.parse().map_err(|_| "`message` must be an id, as `read_messages` gives it")?))),
    }
}

fn sized<'a>(call: &'a Call, name: &str, longest: usize) -> Result<&'a str, String> {
    let text = call.text(name).trim();
    let fits = (1..=longest).contains(&units(text));
    fits.then_some(text).ok_or_else(|| format!("`{name}` must have from 1 to {longest} characters"))
}
