//! What is not sent: requests that would lead to a ban, and downloads from elsewhere.

use reqwest::{StatusCode, Url, header::HeaderMap};
use tokio::time::Instant;

use crate::rest::{
    download::file_url,
    invalid::{InvalidRequests, Share, WINDOW},
    limits::Limits,
};

/// Sends until it may not, and returns how many went.
fn refusals_until_shed(bot: &Share, is_decoration: bool, now: Instant) -> usize {
    let refused = |_: &usize| bot.afford(is_decoration, now).is_ok();
    (0..20_000).take_while(refused).inspect(|_| bot.note(StatusCode::FORBIDDEN, &Limits::default(), now)).count()
}

#[test]
fn a_refused_bot_loses_its_decorations_first_and_costs_the_others_nothing() {
    let (all, now) = (InvalidRequests::default(), Instant::now());
    let (refused, healthy) = (all.share(), all.share());
    assert_eq!([true, false].map(|is_decoration| refusals_until_shed(&refused, is_decoration, now)), [100, 900]);
    assert!(healthy.afford(true, now).is_ok() && healthy.afford(false, now).is_ok());
    assert!(refused.afford(true, now + WINDOW).is_ok());
}

#[test]
fn any_number_of_refused_bots_stay_at_half_of_the_limit() {
    let (all, now) = (InvalidRequests::default(), Instant::now());
    let run = |bots| (0..bots).map(|_| refusals_until_shed(&all.share(), false, now)).sum::<usize>();
    let first = run(100);
    assert!(all.share().afford(false, now).is_ok() && all.share().afford(true, now).is_err());
    assert_eq!(first + run(2000), 5000);
}

#[test]
fn only_401_403_and_a_429_that_is_not_shared_count() {
    let check = |status: u16, scope: &str, counts: bool| {
        let (bot, now) = (InvalidRequests::default().share(), Instant::now());
        let status = StatusCode::from_u16(status).unwrap();
        let headers = HeaderMap::from_iter([("x-ratelimit-scope".parse().unwrap(), scope.parse().unwrap())]);
        (0..100).for_each(|_| bot.note(status, &Limits::read(status, &headers, br#"{"retry_after":1}"#), now));
        assert_eq!(bot.afford(true, now).is_err(), counts, "{status} {scope}");
    };
    [(401, ""), (403, ""), (429, "user"), (429, "global")].into_iter().for_each(|(it, scope)| check(it, scope, true));
    [(200, ""), (404, ""), (502, ""), (429, "shared")].into_iter().for_each(|(it, scope)| check(it, scope, false));
}

#[test]
fn files_come_only_from_discords_hosts_or_the_api_itself() {
    let api = Url::parse("http://api.test:81").unwrap();
    let check = |url: &str, allowed: bool| assert_eq!(file_url(url, Some(&api)).is_some(), allowed, "{url}");
    check("https://cdn.discordapp.com/attachments/1/2/a.png?ex=1", true);
    check("https://media.discordapp.net/a", true);
    check("http://api.test:81/a", true);
    check("http://api.test:82/a", false);
    check("blob:http://api.test:81/a", false);
    check("http://cdn.discordapp.com/a", false);
    check("https://cdn.discordapp.com:8443/a", false);
    check("https://cdn.discordapp.com.other.test/a", false);
    check("https://cdn.discordapp.com@other.test/a", false);
    check("https://name@cdn.discordapp.com/a", false);
    check("a.png", false);
}
