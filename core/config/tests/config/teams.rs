//! `members`, and a bot's `team`.

use greenroom_config::PluginKind;
use greenroom_domain::spec::{BotSpec, Honesty, LearnSettings};

use crate::fixture::{Folder, HEAD, ada_with};

fn two_bots(defaults: &str, more: &str) -> Folder {
    let head = HEAD.replace("model: home }", &format!("model: home, {defaults} }}"));
    Folder::new(format!("{head}bots: {{ ada: {{ token_env: ADA_TOKEN }}, bram: {{ token_env: BRAM_TOKEN }} }}\n{more}"))
}

fn team(bot: &BotSpec) -> Vec<&str> {
    bot.team.members.iter().map(|key| key.as_str()).collect()
}

#[test]
fn a_member_inherits_what_makes_sense_without_discord() {
    let defaults = "persona: Be brief., tools: memory, allow: { users: [7] }, learn: always, team: scout, \
        heartbeat: { channel: 1 }, plugins: { persona: p.wasm }";
    let folder = two_bots(defaults, "members: { scout: {} }").with("p.wasm", "wasm");
    let fleet = folder.fleet();
    let (ada, scout) = (&fleet.bots[0], &fleet.members[0]);
    assert_eq!((scout.name.as_str(), scout.persona.as_str(), &scout.allow), ("Scout", "Be brief.", &ada.allow));
    assert_eq!((scout.token.expose(), scout.learn, team(scout)), ("", LearnSettings::default(), vec![]));
    assert_eq!((scout.tools.listed.len(), fleet.schedules.len()), (1, 2));
    let used: Vec<_> = folder.load().plugins.into_iter().filter(|it| it.bot == scout.key).collect();
    assert_eq!((used.len(), used[0].kind, &used[0].chain), (1, PluginKind::Persona, &ada.plugins.persona));
    assert_eq!(scout.plugins.persona, ada.plugins.persona);
}

#[test]
fn defaults_make_nobody_their_own_member_or_handoff() {
    let fleet = two_bots("team: [bram], honesty: { handoff: bram }", "").fleet();
    assert_eq!((team(&fleet.bots[0]), &fleet.bots[0].honesty), (vec!["bram"], &Honesty::Handoff("bram".into())));
    assert_eq!((team(&fleet.bots[1]), &fleet.bots[1].honesty), (vec![], &Honesty::Correct));
    assert_eq!(fleet.bots[1].tools.listed, []);
}

#[test]
fn faults_in_a_team() {
    for (team, members, line, words) in [
        ("scuot", "scout: {}", 8, "did you mean `scout`?"),
        ("ada", "", 8, "makes a cycle"),
        ("a", "a: { team: b }, b: { team: ada }", 9, "members.b.team makes a cycle: it leads back to `ada`"),
        ("none", "a: { team: b }, b: { team: a }", 9, "makes a cycle"),
        ("none", "ADA: {}", 9, "has the same name as bots.ada"),
        ("none", "a: { token_env: BRAM_TOKEN }", 9, "does not apply to a member"),
        ("none", "a: { plugins: { router: builtin } }", 9, "does not apply to a member"),
        ("{ max_depth: 0 }", "", 8, "at least 1"),
    ] {
        Folder::new(ada_with(&format!("team: {team}")) + &format!("members: {{ {members} }}")).refuses(line, words);
    }
}

#[test]
fn two_ways_to_one_member_are_no_cycle() {
    let fleet = Folder::new(ada_with("team: [a, b, a]") + "members: { a: { team: c }, b: { team: c }, c: {} }").fleet();
    assert_eq!(team(&fleet.bots[0]), ["a", "b"]);
}
