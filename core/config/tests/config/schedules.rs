//! Crontab lines, `schedules` and `heartbeat`.

use std::time::Duration;

use greenroom_config::parse_cron;
use greenroom_domain::spec::{Cron, Job, When};
use proptest::prelude::*;

use crate::fixture::{Folder, HEAD, ada_with};

fn set(values: &[u64]) -> u64 {
    values.iter().map(|value| 1 << value).sum()
}

#[test]
fn a_field_takes_lists_ranges_steps_and_names() {
    let cron = Cron {
        minutes: set(&[0, 20, 40, 5]),
        hours: set(&[9, 13, 17]),
        days: set(&[10, 20, 30]),
        months: set(&[1, 2, 3, 12]),
        weekdays: set(&[0, 5, 6]),
        either_day: true,
    };
    assert_eq!(parse_cron("*/20,05  9-17/4\t10/10 JAN-mar,December fri-sun"), Ok(cron));
    for (one, other) in [("0 0 * * 7", "@weekly"), ("0 0 * * 0-7", "@Daily"), ("0 0 1 jan *", "@yearly")] {
        assert_eq!(parse_cron(one).unwrap(), parse_cron(other).unwrap());
    }
    assert!(!parse_cron("0 0 */2 * mon").unwrap().either_day);
}

#[test]
fn only_a_day_that_never_comes_is_refused() {
    for line in ["0 0 29 2 *", "0 0 31 2,3 *", "0 0 30 2 mon"] {
        parse_cron(line).unwrap();
    }
    for line in ["0 0 30 2 *", "0 0 31 4,6,9,11 *"] {
        assert!(parse_cron(line).unwrap_err().0.contains("can never fire"));
    }
}

#[test]
fn faults_in_a_schedule() {
    let cron = |line: &str| format!("bot: ada, channel: 1, prompt: p, cron: '{line}'");
    let every = |keys: &str| format!("bot: ada, every: 1h, {keys}");
    for (keys, words) in [
        (cron("0 0 9 * * *"), "must have five fields, and has 6"),
        (cron("60 * * * *"), "has `60` for the minute"),
        (cron("0 9, * * *"), "has nothing for the hour"),
        (cron("0 22-2 * * *"), "`22-23,0-2`"),
        (cron("*/0 * * * *"), "use a step from 1 to 59"),
        (cron("0 0 * * mo"), "a name such as `sun`"),
        (cron("@dayly"), "did you mean `@daily`?"),
        (cron("@daily") + ", every: 1h", "cannot be used together with `cron`"),
        (cron("@daily") + ", timezone: Berlin", "did you mean `Europe/Berlin`?"),
        ("bot: ada, channel: 1, prompt: p".into(), "has no `cron`"),
        ("bot: ada, channel: 1, prompt: p, every: 500ms".into(), "at least 1s"),
        (every("channel: 1"), "has no `prompt`"),
        (every("prompt: p"), "has no `channel`"),
        (every("prompt: p, channel: 2"), "a channel that bots.ada is not in"),
        (every("channel: 1, digest: [2]"), "a channel that bots.ada is not in"),
        (every("channel: 1, digest: []"), "must name 1 to 25 channels"),
        (every("channel: 1, prompt: p, as: me"), "must be a Discord id"),
    ] {
        Folder::new(ada_with("channels: [1]") + &format!("schedules: {{ s: {{ {keys} }} }}")).refuses(9, words);
    }
    Folder::new(ada_with("heartbeat: { every: 1h }")).refuses(8, "has no `channel`");
    Folder::new(ada_with("heartbeat: { channel: 2 }\nchannels: [1]")).refuses(8, "bots.ada is not in");
}

#[test]
fn a_heartbeat_is_inherited_key_by_key() {
    let head = HEAD.replace("model: home }", "model: home, heartbeat: { channel: 1, prompt: Look. } }");
    let beats = |bram: &str| {
        let bots = format!("bots: {{ ada: {{ token_env: ADA_TOKEN }}, bram: {{ token_env: BRAM_TOKEN, {bram} }} }}");
        let schedules = Folder::new(format!("{head}{bots}")).fleet().schedules;
        assert!(schedules.iter().all(|it| it.job == Job::Heartbeat(Some("Look.".into()))));
        schedules.into_iter().map(|it| (it.name, it.when)).collect::<Vec<_>>()
    };
    let ada = ("ada.heartbeat".to_owned(), When::Every(Duration::from_mins(30)));
    let bram = ("bram.heartbeat".to_owned(), When::Cron(parse_cron("@hourly").unwrap()));
    assert_eq!(beats("heartbeat: { cron: '@hourly' }"), [ada.clone(), bram]);
    assert_eq!(beats("heartbeat: off"), [ada]);
}

proptest! {
    #[test]
    fn no_line_panics_or_gives_an_empty_field(line in r"((\*|[0-9]{1,2}|sun|é|4294967296)([-/,][0-9]{0,2}){0,2} ){5}") {
        if let Ok(Cron { minutes, hours, days, months, weekdays, .. }) = parse_cron(&line) {
            prop_assert!(![minutes, hours, days, months, weekdays].contains(&0));
        }
    }
}
