//! What `tool_rules` say of one call. What is not known of the caller matches every deny and ask, and no allow.

use greenroom_domain::{
    AccountKind, Author, BotKey, Place,
    spec::{Effect, ToolRule},
};

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub group: &'a str,
    pub name: &'a str,
    /// A built-in that only reads.
    pub is_harmless: bool,
    pub bot: &'a BotKey,
    pub leaders: &'a [BotKey],
    /// Whose rights the work has.
    pub person: Option<&'a Author>,
    pub place: &'a Place,
}

/// With the grounds, in words.
pub fn rule_on(rules: &[ToolRule], case: &Case) -> (Effect, String) {
    let matching = rules.iter().enumerate().filter(|(_, rule)| matches(rule, case));
    // Reversed, since of equals the last is taken.
    match matching.rev().max_by_key(|(_, rule)| rule.effect) {
        Some((position, rule)) => (rule.effect, format!("rule {} of `tool_rules`", position + 1)),
        None if case.is_harmless => (Effect::Allow, "a read-only built-in".into()),
        None => (Effect::Ask, "no rule matches".into()),
    }
}

fn matches(rule: &ToolRule, case: &Case) -> bool {
    let Case { group, name, bot, leaders, person, place, .. } = *case;
    let restricts = rule.effect != Effect::Allow;
    // Anyone who can post through the webhook could have made a repost.
    let person = person.filter(|person| restricts || person.person.kind == AccountKind::Human);
    let roles = person.filter(|_| !place.is_dm()).map(|person| &person.roles);
    // A server must not earn another's allow by naming a tool `files.read`.
    let names = |pattern: &String| match pattern.contains('.') {
        true => fits(pattern, &format!("{group}.{name}")) || (restricts && fits(pattern, name)),
        false => fits(pattern, name),
    };
    selects(&rule.tools, names)
        && selects(&rule.bots, |key| key == bot || (restricts && leaders.contains(key)))
        && selects(&rule.users, |user| person.map_or(restricts, |person| person.id() == *user))
        && selects(&rule.roles, |role| roles.map_or(restricts, |roles| roles.contains(role)))
        && selects(&rule.channels, |channel| [place.channel, place.governing_channel()].contains(channel))
        && selects(&rule.servers, |server| place.server == Some(*server))
}

fn selects<T>(list: &[T], matches: impl Fn(&T) -> bool) -> bool {
    list.is_empty() || list.iter().any(matches)
}

/// `*` stands for any run of characters.
fn fits(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use greenroom_domain::{spec::Effect::*, *};

    use super::*;

    const LOBBY: Place = Place { channel: ChannelId(10), parent: None, server: Some(ServerId(1)), thread_owner: None };

    fn rule(effect: Effect, set_up: impl FnOnce(&mut ToolRule)) -> ToolRule {
        let mut rule = ToolRule { effect, ..ToolRule::default() };
        set_up(&mut rule);
        rule
    }

    fn tools(effect: Effect, pattern: &str) -> ToolRule {
        rule(effect, |rule| rule.tools = vec![pattern.into()])
    }

    /// Scout, working for Ada, calls `files.read_file` for user 7, who has role 70.
    fn ruled(rules: &[ToolRule], kind: AccountKind, change: fn(&mut Case)) -> Effect {
        let author = Author { person: Person { id: UserId(7), name: String::new(), kind }, roles: vec![RoleId(70)] };
        let (bot, leaders, person) = (&"scout".into(), &["ada".into()], Some(&author));
        let mut case =
            Case { group: "files", name: "read_file", is_harmless: false, bot, leaders, person, place: &LOBBY };
        change(&mut case);
        rule_on(rules, &case).0
    }

    /// Whether the selector matches in an allow, and in a deny.
    fn selected(set_up: fn(&mut ToolRule), change: fn(&mut Case)) -> [bool; 2] {
        [Allow, Deny].map(|effect| ruled(&[rule(effect, set_up)], AccountKind::Human, change) == effect)
    }

    #[test]
    fn deny_beats_ask_beats_allow_in_any_order() {
        let effect = |all: &[Effect], change| {
            ruled(&all.iter().map(|effect| tools(*effect, "*")).collect::<Vec<_>>(), AccountKind::Human, change)
        };
        assert_eq!(
            [&[Allow, Deny, Ask][..], &[Ask, Allow], &[Allow], &[]].map(|all| effect(all, |_| {})),
            [Deny, Ask, Allow, Ask]
        );
        assert_eq!([&[][..], &[Ask], &[Deny]].map(|all| effect(all, |it| it.is_harmless = true)), [Allow, Ask, Deny]);
    }

    #[test]
    fn a_tool_is_named_alone_or_after_its_server() {
        let allows = |pattern| ruled(&[tools(Allow, pattern)], AccountKind::Human, |_| {}) == Allow;
        assert!(["read_file", "files.read_file", "files.*", "*.read_*", "*", "r*d*e", "*file"].into_iter().all(allows));
        assert!(!["read", "file", "web.*", "files", "read_file*e", "files*", ""].into_iter().any(allows));
        let impostor: fn(&mut Case) = |case| (case.group, case.name) = ("web", "files.read_file");
        assert_eq!(selected(|rule| rule.tools = vec!["files.*".into()], impostor), [false, true]);
    }

    #[test]
    fn every_selector_must_match_and_a_thread_follows_its_parent() {
        let all: fn(&mut ToolRule) = |rule| {
            (rule.bots, rule.users, rule.roles) = (vec!["scout".into()], vec![UserId(6), UserId(7)], vec![RoleId(70)]);
            (rule.channels, rule.servers) = (vec![ChannelId(10)], vec![ServerId(1)]);
        };
        let in_thread =
            selected(all, |it| it.place = &Place { channel: ChannelId(11), parent: Some(ChannelId(10)), ..LOBBY });
        assert_eq!([selected(all, |_| {}), in_thread], [[true; 2]; 2]);
        assert_eq!(selected(all, |it| it.place = &Place { channel: ChannelId(11), ..LOBBY }), [false; 2]);
        assert_eq!(selected(all, |it| it.place = &Place { server: Some(ServerId(2)), ..LOBBY }), [false; 2]);
        assert_eq!(selected(|rule| rule.users = vec![UserId(6)], |_| {}), [false; 2]);
        assert_eq!(selected(|rule| rule.roles = vec![RoleId(60)], |_| {}), [false; 2]);
        assert_eq!(selected(|rule| rule.bots = vec!["bram".into()], |_| {}), [false; 2]);
    }

    #[test]
    fn what_is_unknown_earns_no_allow_and_escapes_no_deny() {
        assert_eq!(selected(|rule| rule.users = vec![UserId(7)], |it| it.person = None), [false, true]);
        assert_eq!(selected(|rule| rule.roles = vec![RoleId(70)], |it| it.person = None), [false, true]);
        let in_a_dm: fn(&mut Case) = |it| it.place = &Place { server: None, ..LOBBY };
        assert_eq!(selected(|rule| rule.roles = vec![RoleId(70)], in_a_dm), [false, true]);
        let reposted = |effect| ruled(&[rule(effect, |it| it.users = vec![UserId(7)])], AccountKind::Reposted, |_| {});
        assert_eq!([Allow, Deny].map(reposted), [Ask, Deny]);
    }

    #[test]
    fn a_member_is_bound_by_its_leader_and_gains_nothing_from_it() {
        assert_eq!(selected(|rule| rule.bots = vec!["ada".into()], |_| {}), [false, true]);
        let rules = [tools(Allow, "*"), rule(Ask, |rule| rule.bots = vec!["ada".into()])];
        assert_eq!(ruled(&rules, AccountKind::Human, |_| {}), Ask);
    }
}
