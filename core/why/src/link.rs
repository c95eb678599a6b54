//! Finds a message's id in whatever Discord lets a person copy.

use greenroom_domain::MessageId;
use url::Url;

const WANTED: &str = "give a message's link or id; in Discord, right-click the message and choose Copy Message Link";

pub fn parse_message(given: &str) -> Result<MessageId, String> {
    // Angle brackets are how Discord's users keep a link from unfolding.
    let given = given.trim().trim_start_matches('<').trim_end_matches('>');
    if given.contains('/') {
        return in_link(given);
    }
    let message = match given.split_once('-') {
        Some((channel, message)) => id(channel).and(id(message)),
        None => id(given),
    };
    message.ok_or_else(|| WANTED.into())
}

fn in_link(link: &str) -> Result<MessageId, String> {
    let url = Url::parse(link).or_else(|_| Url::parse(&format!("https://{link}"))).map_err(|_| WANTED)?;
    let segments = url.path().split('/').filter(|segment| !segment.is_empty());
    let host = url.host_str().unwrap_or_default();
    let is_discords = url.scheme() == "discord"
        || ["discord.com", "discordapp.com"].iter().any(|domain| {
            host.strip_suffix(domain).is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
        });
    // In `discord://channels/…`, the first segment reads as a host.
    let segments: Vec<_> = [host].into_iter().chain(segments).skip_while(|segment| *segment != "channels").collect();
    match segments[..] {
        [_, _, _, message] | [_, _, _, "threads", _, message] if is_discords => {
            id(message).ok_or_else(|| WANTED.into())
        }
        [_, _, _] | [_, _, _, "threads", _] if is_discords => Err(format!("that is a channel's link; {WANTED}")),
        _ => Err(WANTED.into()),
    }
}

fn id(digits: &str) -> Option<MessageId> {
    digits.parse().ok().filter(|id| *id > 0 && !digits.starts_with('+')).map(MessageId)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_that_discord_gives_out_names_the_message() {
        for given in [
            "33",
            " 33\n",
            "22-33",
            "https://discord.com/channels/11/22/33",
            "https://discord.com/channels/@me/22/33",
            "https://ptb.discord.com/channels/11/22/33/",
            "https://canary.discordapp.com/channels/11/22/33?x=1#y",
            "<https://DISCORD.com/channels/11/22/33>",
            "discord.com/channels/11/22/33",
            "discord://-/channels/11/22/33",
            "discord://channels/11/22/33",
            "https://discord.com/channels/11/22/threads/44/33",
        ] {
            assert_eq!(parse_message(given), Ok(MessageId(33)), "{given}");
        }
    }

    #[test]
    fn anything_else_is_refused_with_what_to_copy() {
        for given in
            ["", "0", "-33", "+33", "é", "1-2-3", "18446744073709551616", "https://notdiscord.com/channels/1/2/3"]
        {
            assert_eq!(parse_message(given), Err(WANTED.into()), "{given}");
        }
        assert!(parse_message("https://discord.com/channels/11/22").unwrap_err().contains("a channel's link"));
    }
}
