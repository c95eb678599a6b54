//! The system prompt. It is short and plain so that a very small model can follow it.

use greenroom_plugin::Moment;

use crate::{Settings, calendar, cast::Cast};

pub fn write(settings: &Settings, persona: String, cast: &Cast, now: &Moment) -> String {
    let mut system = persona;
    for paragraph in [steady(settings, cast), changing(settings, cast, now)] {
        if paragraph.is_empty() {
            continue;
        }
        while !system.is_empty() && !system.ends_with("\n\n") {
            system.push('\n');
        }
        system.push_str(&paragraph.join(" "));
    }
    system
}

/// The same for every turn in a channel.
fn steady(settings: &Settings, cast: &Cast) -> Vec<String> {
    let mut sentences = Vec::new();
    if settings.guidance {
        let label = &cast.me.label;
        sentences.push(match cast.card_names.first() {
            Some(name) if !cast.card_names.contains(label) => format!("Your name is {name}, and here also {label}."),
            _ => format!("Your name is {label}."),
        });
        let bots: Vec<&str> = cast.scene.others.iter().map(|bot| bot.name.as_str()).collect();
        if let Some((last, rest)) = bots.split_last() {
            sentences.push(match rest {
                [] => format!("The other bot here is {last}."),
                _ => format!("The other bots here are {} and {last}.", rest.join(", ")),
            });
            if settings.mentions {
                let handles: Vec<String> = bots.iter().map(|name| format!("@{name}")).collect();
                sentences.push(format!("To hand over, write {}.", handles.join(" or ")));
            }
        }
        sentences.push(
            "Each message starts with its speaker's name. Write only your own reply, without a name in front.".into(),
        );
    }
    if settings.offer_silence {
        sentences.push("If no reply is needed, write only NO_REPLY.".into());
    }
    sentences
}

fn changing(settings: &Settings, cast: &Cast, now: &Moment) -> Vec<String> {
    let mut sentences = vec![format!("You are talking to {}.", cast.speaker().label)];
    if settings.clock {
        sentences.push(format!("It is {}.", calendar::now(now)));
    }
    sentences
}
