//! Building accounts, roles and memberships. Connected bots hear of each change that concerns them.

use serde_json::json;

use super::Stage;
use crate::Bot;
use crate::bot::BotState;
use crate::error::{Result, ensure, unknown};
use crate::gateway::{AUTHENTICATION_FAILED, DISALLOWED_INTENTS, Topic};
use crate::state::State;
use crate::wire::{self, with};
use crate::world::{Account, AccountKind, Member, Role, insert_new};

impl Stage {
    pub fn add_human(&self, id: u64, name: &str) -> Result {
        self.shared.change(|state| state.add_account(id, name, AccountKind::Human))
    }

    pub fn add_bot(&self, bot: Bot) -> Result {
        self.shared.change(|state| {
            state.check_token(bot.id, &bot.token)?;
            state.add_account(bot.id, &bot.name, bot.kind)?;
            let Bot { id, token, message_content, .. } = bot;
            state.tokens.insert(token.clone(), id);
            state.bots.insert(id, BotState { token: Some(token), message_content, ..BotState::default() });
            Ok(())
        })
    }

    /// Somebody else's bot: it has no token, and speaks through [`Stage::say`].
    pub fn add_outside_bot(&self, id: u64, name: &str) -> Result {
        self.shared.change(|state| state.add_account(id, name, AccountKind::Bot))
    }

    /// It speaks in `channel` and that channel's threads, and joins no server.
    pub fn add_webhook(&self, channel: u64, id: u64, name: &str) -> Result {
        self.add_hook(channel, id, name, None)
    }

    /// A webhook that an application made, as PluralKit does. Its messages carry that `application_id`.
    pub fn add_application_webhook(&self, channel: u64, id: u64, name: &str, application: u64) -> Result {
        self.add_hook(channel, id, name, Some(application))
    }

    fn add_hook(&self, channel: u64, id: u64, name: &str, application: Option<u64>) -> Result {
        self.shared.change(|state| {
            state.world.server_of(channel).ok_or(unknown("server channel", channel))?;
            let channel = state.world.channel(channel)?.governing();
            state.add_account(id, name, AccountKind::Webhook { channel, application })
        })
    }

    pub fn add_role(&self, server: u64, id: u64, name: &str) -> Result {
        self.shared.change(|state| state.add_role(server, id, Role { name: name.to_owned(), managed_for: None }))
    }

    /// Makes a human or bot a member, if it is not one. A bot gets its [managed role](Stage::managed_role).
    pub fn join(&self, server: u64, account: u64) -> Result {
        self.shared.change(|state| {
            if state.world.server(server)?.members.contains_key(&account) {
                return Ok(());
            }
            let joined = state.world.ids.next();
            let Account { name, kind, .. } = state.world.account(account)?;
            ensure(!matches!(kind, AccountKind::Webhook { .. }), || format!("webhook {account} cannot join a server"))?;
            let mut member = Member { nickname: None, roles: Vec::new(), joined };
            if *kind == AccountKind::Bot {
                state.add_role(server, joined, Role { name: name.clone(), managed_for: Some(account) })?;
                member.roles.push(joined);
            }
            state.world.server(server)?.members.insert(account, member);
            state.announce(Topic::Bot(account), "GUILD_CREATE", |view| {
                view.world.servers.get(&server).map(|server| view.server(server)).unwrap_or_default()
            });
            Ok(())
        })
    }

    pub fn leave(&self, server: u64, account: u64) -> Result {
        self.shared.change(|state| {
            state.world.member(server, account)?;
            state.leave_voice(server, account);
            let left = state.world.server(server)?;
            left.members.remove(&account);
            if let Some(role) = left.managed_role(account) {
                left.roles.remove(&role);
                let event = json!({ "guild_id": server.to_string(), "role_id": role.to_string() });
                state.announce(Topic::Server(server), "GUILD_ROLE_DELETE", |_| event.clone());
            }
            state.announce(Topic::Bot(account), "GUILD_DELETE", |_| json!({ "id": server.to_string() }));
            Ok(())
        })
    }

    pub fn set_nickname(&self, server: u64, account: u64, nickname: &str) -> Result {
        let nickname = (!nickname.is_empty()).then(|| nickname.to_owned());
        self.shared.change(|state| state.update_member(server, account, |member| member.nickname = nickname))
    }

    /// Replaces a member's roles. A bot keeps its managed one.
    pub fn set_roles(&self, server: u64, account: u64, roles: &[u64]) -> Result {
        self.shared.change(|state| {
            let known = state.world.server(server)?;
            let is_assignable = |id: &u64| known.roles.get(id).is_some_and(|role| role.managed_for.is_none());
            if let Some(role) = roles.iter().find(|id| !is_assignable(id)) {
                return Err(unknown("assignable role", *role));
            }
            let roles = known.managed_role(account).into_iter().chain(roles.iter().copied()).collect();
            state.update_member(server, account, |member| member.roles = roles)
        })
    }

    /// Whether a human's privacy settings refuse DMs from bots.
    pub fn refuse_dms(&self, human: u64, refuses: bool) -> Result {
        self.shared.change(|state| {
            state.world.accounts.get_mut(&human).ok_or(unknown("account", human))?.refuses_dms = refuses;
            Ok(())
        })
    }

    /// Resets a bot's token. Its sessions end with 4004, and the old token gets 401.
    pub fn set_token(&self, bot: u64, token: &str) -> Result {
        self.shared.change(|state| {
            state.check_token(bot, token)?;
            state.bot(bot)?.token = Some(token.to_owned());
            state.tokens.insert(token.to_owned(), bot);
            state.end_sessions(bot, AUTHENTICATION_FAILED);
            Ok(())
        })
    }

    /// The portal's Message Content switch. Turning it off ends the bot's sessions with 4014.
    pub fn grant_message_content(&self, bot: u64, granted: bool) -> Result {
        self.shared.change(|state| {
            if std::mem::replace(&mut state.bot(bot)?.message_content, granted) && !granted {
                state.end_sessions(bot, DISALLOWED_INTENTS);
            }
            Ok(())
        })
    }
}

impl State {
    fn add_account(&mut self, id: u64, name: &str, kind: AccountKind) -> Result {
        let account = Account { name: name.to_owned(), kind, refuses_dms: false, avatar: None };
        insert_new(&mut self.world.accounts, "account", id, account)
    }

    fn check_token(&mut self, bot: u64, token: &str) -> Result {
        let free = !token.is_empty() && self.bot_with_token(token).is_none_or(|(holder, _)| holder == bot);
        ensure(free, || format!("the token of bot {bot} is empty or another bot's; choose another"))
    }

    fn add_role(&mut self, server: u64, id: u64, role: Role) -> Result {
        ensure(id != server, || format!("the role id {id} is that of @everyone; choose another"))?;
        let event = json!({ "guild_id": server.to_string(), "role": wire::role(id, &role) });
        insert_new(&mut self.world.server(server)?.roles, "role", id, role)?;
        self.announce(Topic::Server(server), "GUILD_ROLE_CREATE", |_| event.clone());
        Ok(())
    }

    /// Only the member itself is told: the others would need the privileged Members intent.
    fn update_member(&mut self, server: u64, account: u64, update: impl FnOnce(&mut Member)) -> Result {
        self.syncing_threads(server, |state| {
            update(state.world.member(server, account)?);
            state.announce(Topic::Bot(account), "GUILD_MEMBER_UPDATE", |view| {
                let member = view.world.servers.get(&server).and_then(|server| view.member(server, account));
                with(member.unwrap_or_default(), json!({ "guild_id": server.to_string() }))
            });
            Ok(())
        })
    }
}
