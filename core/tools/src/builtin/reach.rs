//! Which channels a call may read and act in.

use greenroom_conversation::may_use;
use greenroom_domain::{ChannelId, Place, Scope, Scopes};

use super::Call;
use crate::kit::person;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Read,
    Act,
}

/// The place that the argument `channel` names, by id or by its name in the file. Absent: where the bot was asked.
pub async fn target(call: &Call<'_>, purpose: Purpose) -> Result<Place, String> {
    let (brief, named) = (call.brief, call.text("channel").trim_matches(['<', '#', '>', ' ']));
    let here = brief.turn.trigger.place;
    let declared = || brief.fleet.channels.iter().find(|channel| channel.name.eq_ignore_ascii_case(named));
    let id = named.parse().ok().map(ChannelId).or_else(|| Some(declared()?.id));
    if named.is_empty() || id == Some(here.channel) {
        return Ok(here);
    }
    match id.and_then(|id| brief.link.place_of(id)) {
        Some(place) if reaches(call, &place, purpose).await => Ok(place),
        // One answer for all, so that it does not tell which private channels exist.
        _ => {
            Err("that channel does not exist, or is out of reach from here; `list_channels` gives those in reach"
                .into())
        }
    }
}

pub async fn reaches(call: &Call<'_>, place: &Place, purpose: Purpose) -> bool {
    let (brief, fleet) = (call.brief, call.backstage.fleet());
    let (link, here) = (&brief.link, brief.turn.trigger.place);
    if place.channel == here.channel {
        return true;
    }
    // A member acts through the account of the bot that it works for.
    let (Some(bot), Some(server), Some(person)) = (fleet.bot(&brief.turn.key.bot), place.server, person(brief)) else {
        return false;
    };
    if !link.can_see(place) || (bot.adult && !link.is_age_restricted(place)) {
        return false;
    }
    // Discord does not say what a person can see. But whoever reads this place can read what its scopes admit.
    let there = Scopes::at(&fleet, place, link.openness(place), person.id()).own;
    let is_open = brief.scopes().admit(&there) || (here.is_dm() && there == Scope::Server(server));
    if !(is_open || purpose == Purpose::Act && fleet.is_operator(person)) {
        return false;
    }
    let mut author = person.clone();
    if here.server != place.server {
        let Ok(Some(member)) = link.member(server, person.id()).await else { return false };
        author.roles = member.roles;
    }
    may_use(&fleet, bot, place, &author)
}
