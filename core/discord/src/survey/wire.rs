//! The answers that only a survey asks for.

use greenroom_domain::{ServerId, UserId, ports::SurveyedAccount};
use serde::Deserialize;
use serenity::model::id::ApplicationId;

use crate::{gateway::Allowance, wire::Maybe};

/// One is set for an application that Discord has verified, and the other for the rest.
const MESSAGE_CONTENT_FLAGS: u64 = 1 << 18 | 1 << 19;

#[derive(Deserialize)]
pub struct User {
    pub id: UserId,
    username: Maybe<String>,
}

#[derive(Deserialize)]
pub struct Application {
    id: ApplicationId,
    flags: Maybe<u64>,
    /// A stand-in, if a team has the application.
    owner: Maybe<User>,
    team: Maybe<Team>,
    interactions_endpoint_url: Maybe<String>,
    bot_require_code_grant: Maybe<bool>,
}

#[derive(Deserialize)]
struct Team {
    owner_user_id: Maybe<UserId>,
}

#[derive(Deserialize)]
pub struct ListedServer {
    pub id: ServerId,
    pub name: Maybe<String>,
}

#[derive(Deserialize)]
pub struct Gateway {
    pub session_start_limit: Maybe<Allowance>,
}

impl Application {
    pub fn of(&self, bot: &User) -> SurveyedAccount {
        SurveyedAccount {
            user: bot.id,
            name: bot.username.as_deref().unwrap_or_default().into(),
            application: self.id.get(),
            owner: match &*self.team {
                Some(team) => *team.owner_user_id,
                None => self.owner.as_ref().map(|owner| owner.id),
            },
            reads_content: self.flags.is_some_and(|flags| flags & MESSAGE_CONTENT_FLAGS != 0),
            has_interactions_url: self.interactions_endpoint_url.as_ref().is_some_and(|url| !url.is_empty()),
            needs_code_grant: *self.bot_require_code_grant == Some(true),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn account(application: &str) -> SurveyedAccount {
        let bot = serde_json::from_str(r#"{"id":"3","username":"Ada"}"#).unwrap();
        serde_json::from_str::<Application>(application).unwrap().of(&bot)
    }

    #[test]
    fn either_flag_grants_the_intent() {
        for (flags, reads) in [(0, false), (1 << 15, false), (1 << 18, true), (1 << 19, true)] {
            assert_eq!(account(&format!(r#"{{"id":"2","flags":{flags}}}"#)).reads_content, reads);
        }
    }

    #[test]
    fn a_teams_owner_counts_and_not_its_stand_in() {
        assert_eq!(account(r#"{"id":"2","owner":{"id":"5"},"team":null}"#).owner, Some(UserId(5)));
        assert_eq!(account(r#"{"id":"2","owner":{"id":"5"},"team":{"owner_user_id":"6"}}"#).owner, Some(UserId(6)));
    }

    #[test]
    fn the_portals_other_switches_are_read() {
        let on = account(r#"{"id":"2","interactions_endpoint_url":"https://a.test","bot_require_code_grant":true}"#);
        let off = account(r#"{"id":"2","interactions_endpoint_url":null,"bot_require_code_grant":false}"#);
        assert!(on.has_interactions_url && on.needs_code_grant && !off.has_interactions_url && !off.needs_code_grant);
    }
}
