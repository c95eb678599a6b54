//! The domain's values as the `types` interface has them. This is all that a plugin learns of a bot or a person.

use greenroom_domain::{
    AccountKind, Person, Place,
    ports::{Call, Member},
};
use jiff::ZonedDateTime;

use crate::bindings::types;

/// Without settings: each plugin adds its own.
pub(crate) fn call(call: &Call) -> types::Call {
    types::Call { settings: String::new(), now: moment(&call.now), seed: call.seed }
}

fn moment(now: &ZonedDateTime) -> types::Moment {
    types::Moment {
        unix_ms: now.timestamp().as_millisecond(),
        year: now.year(),
        month: now.month().unsigned_abs(),
        day: now.day().unsigned_abs(),
        weekday: now.weekday().to_monday_one_offset().unsigned_abs(),
        hour: now.hour().unsigned_abs(),
        minute: now.minute().unsigned_abs(),
        timezone: now.time_zone().iana_name().map_or_else(|| format!("UTC{}", now.strftime("%:z")), str::to_owned),
    }
}

pub(crate) fn bot(member: &Member) -> types::Bot {
    types::Bot {
        key: member.spec.key.to_string(),
        name: member.spec.name.clone(),
        names: member.spec.names.clone(),
        user: member.user.map(|id| id.0),
        role: member.role.map(|id| id.0),
    }
}

pub(crate) fn person<'a>(person: &Person, mut fleet: impl Iterator<Item = &'a Member>) -> types::Person {
    let kind = match person.kind {
        AccountKind::Human | AccountKind::Reposted => types::PersonKind::Human,
        AccountKind::Webhook => types::PersonKind::Webhook,
        AccountKind::Bot if fleet.any(|member| member.user == Some(person.id)) => types::PersonKind::FleetBot,
        AccountKind::Bot => types::PersonKind::OutsideBot,
    };
    types::Person { id: person.id.0, name: person.name.clone(), kind }
}

pub(crate) fn place(place: &Place, name: Option<&str>) -> types::Place {
    types::Place {
        channel: place.channel.0,
        parent: place.parent.map(|id| id.0),
        server: place.server.map(|id| id.0),
        name: name.map(str::to_owned),
    }
}
