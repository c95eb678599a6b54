//! Messages on the wire, blanked where the Message Content intent is missing.

use serde_json::{Value, json};

use super::server::partial_member;
use super::{View, ids, with};
use crate::snowflake::timestamp;
use crate::world::{AccountKind, Button, Message, MessageKind};

const HAS_THREAD: u64 = 1 << 5;
const IS_VOICE_MESSAGE: u64 = 1 << 13;
const HAS_SNAPSHOT: u64 = 1 << 14;
/// Base64 of an even loudness, since the stage does not decode the file.
const WAVEFORM: &str = "gICAgICAgICA";

impl View<'_> {
    /// As REST returns it.
    pub fn message(self, message: &Message) -> Value {
        let fields = self.message_alone(message);
        let Some(referenced) = referenced(message) else { return fields };
        let referenced = self.world.message(referenced).ok().map(|referenced| self.message_alone(referenced));
        with(fields, json!({ "referenced_message": referenced }))
    }

    /// Whether this bot's copy could differ from that of a bystander with the same intents.
    pub fn has_own_copy(self, message: &Message) -> bool {
        let referenced = referenced(message).and_then(|id| self.world.message(id).ok());
        [message].into_iter().chain(referenced).any(|it| {
            (!self.reads_content && self.can_read(it)) || it.reactions.iter().any(|reaction| reaction.by == self.bot)
        })
    }

    /// As the gateway sends it, with the server and its members.
    pub fn message_event(self, message: &Message) -> Value {
        let mut event = self.placed(self.message(message), message.channel, None);
        let Some(server) = self.world.server_of(message.channel) else { return event };
        let add_member = |object, account| match partial_member(server, account) {
            Some(member) => with(object, json!({ "member": member })),
            None => object,
        };
        event["mentions"] = message.pings.users.iter().map(|id| add_member(self.user(*id), *id)).collect();
        add_member(event, message.author)
    }

    pub fn can_read(self, message: &Message) -> bool {
        self.reads_content
            || message.author == self.bot
            || message.pings.users.contains(&self.bot)
            || self.world.server_of(message.channel).is_none()
    }

    fn message_alone(self, message: &Message) -> Value {
        let readable = self.can_read(message);
        let mut fields = with(
            self.contents(message, readable),
            json!({
                "id": message.id.to_string(), "channel_id": message.channel.to_string(),
                "author": self.user(message.author), "mention_everyone": message.pings.everyone,
                "tts": false, "pinned": false,
            }),
        );
        let mut flags = own_flags(message);
        if let Ok(AccountKind::Webhook { application, .. }) = self.world.account(message.author).map(|it| it.kind) {
            fields["webhook_id"] = message.author.to_string().into();
            if let Some(application) = application {
                fields["application_id"] = application.to_string().into();
            }
        }
        if let Some(name) = &message.username {
            fields["author"]["username"] = name.as_str().into();
        }
        if let Some(thread) = self.world.channels.get(&message.id).filter(|it| it.governing() == message.channel) {
            fields["thread"] = self.channel(thread);
            flags |= HAS_THREAD;
        }
        if let Some(snapshot) = &message.snapshot {
            fields["message_snapshots"] = json!([{ "message": self.contents(snapshot, readable) }]);
            flags |= HAS_SNAPSHOT;
        }
        if let Some(reference) = self.reference(message) {
            fields["message_reference"] = reference;
        }
        if !message.reactions.is_empty() {
            fields["reactions"] = self.reactions(message);
        }
        with(fields, json!({ "flags": flags }))
    }

    /// The part that a forward copies.
    fn contents(self, message: &Message, readable: bool) -> Value {
        let message_type = match message.kind {
            MessageKind::Plain | MessageKind::Forward(_) => 0,
            MessageKind::Reply(_) => 19,
            MessageKind::ThreadStarter { .. } => 21,
            MessageKind::System(message_type) => message_type,
        };
        let blank = json!({
            "type": message_type, "timestamp": timestamp(message.id), "edited_timestamp": message.edited.map(timestamp),
            "mentions": Value::from_iter(message.pings.users.iter().map(|id| self.user(*id))),
            "mention_roles": ids(&message.pings.roles), "flags": own_flags(message),
            "content": "", "attachments": [], "embeds": [], "components": [],
        });
        if !readable {
            return blank;
        }
        let attachments = message.attachments.iter().map(|file| {
            let url = format!("{}/{}/{}", self.world.files_url, message.id, file.id);
            let mut fields = json!({
                "id": file.id.to_string(), "filename": file.filename, "size": file.bytes.len(),
                "url": url, "proxy_url": url,
            });
            if let Some(duration) = file.spoken {
                fields = with(fields, json!({ "duration_secs": duration.as_secs_f64(), "waveform": WAVEFORM }));
            }
            match &file.media_type {
                Some(media_type) => with(fields, json!({ "content_type": media_type })),
                None => fields,
            }
        });
        let attachments = Value::from_iter(attachments);
        let components = Value::from_iter(message.buttons.chunk_by(|one, next| one.row == next.row).map(row));
        with(
            blank,
            json!({
                "content": message.text, "attachments": attachments, "embeds": message.embeds, "components": components,
            }),
        )
    }

    fn reference(self, message: &Message) -> Option<Value> {
        let (reference_type, channel, id) = match message.kind {
            MessageKind::Reply(id) => (0, message.channel, id),
            MessageKind::ThreadStarter { parent } => (0, parent, message.channel),
            MessageKind::Forward(id) => (1, message.snapshot.as_ref()?.channel, id),
            MessageKind::Plain | MessageKind::System(_) => return None,
        };
        let fields = json!({ "type": reference_type, "channel_id": channel.to_string(), "message_id": id.to_string() });
        Some(self.placed(fields, channel, None))
    }

    fn reactions(self, message: &Message) -> Value {
        let mut emojis: Vec<&str> = Vec::new();
        for reaction in &message.reactions {
            if !emojis.contains(&reaction.emoji.as_str()) {
                emojis.push(&reaction.emoji);
            }
        }
        let summary = |name: &str| {
            let same = || message.reactions.iter().filter(|reaction| reaction.emoji == name);
            json!({
                "emoji": emoji(name), "count": same().count(), "me": same().any(|reaction| reaction.by == self.bot),
                "count_details": { "normal": same().count(), "burst": 0 }, "me_burst": false, "burst_colors": [],
            })
        };
        emojis.into_iter().map(summary).collect()
    }
}

fn row(buttons: &[Button]) -> Value {
    let button = |Button { id, label, style, disabled, url, .. }: &Button| {
        let target = url.as_ref().map_or_else(|| json!({ "custom_id": id }), |url| json!({ "url": url }));
        with(target, json!({ "type": 2, "style": style, "label": label, "disabled": disabled }))
    };
    json!({ "type": 1, "components": Value::from_iter(buttons.iter().map(button)) })
}

/// Those that a forward copies.
fn own_flags(message: &Message) -> u64 {
    if message.attachments.iter().any(|file| file.spoken.is_some()) { IS_VOICE_MESSAGE } else { 0 }
}

fn referenced(message: &Message) -> Option<u64> {
    match message.kind {
        MessageKind::Reply(id) => Some(id),
        MessageKind::ThreadStarter { .. } => Some(message.channel),
        _ => None,
    }
}

/// A Unicode emoji, or a custom one written `name:id`.
pub fn emoji(emoji: &str) -> Value {
    match emoji.rsplit_once(':') {
        Some((name, id)) => json!({ "id": id, "name": name }),
        None => json!({ "id": null, "name": emoji }),
    }
}
