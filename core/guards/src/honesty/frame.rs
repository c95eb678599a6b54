//! The shapes of a sentence in which a verb reports work: "I have sent", "Sent it", "It has been sent", "I am sending".

use super::{
    claim::{Context, Form},
    hedges::is_asserted,
    things::{Object, PARTICLES, PRONOUNS, is_named},
    verbs::{Kind, Needs, Tense, Verb, verb},
};
use crate::words::{has_phrase, is_pause, last_clause, lists};

lists! {
    ADVERBS = "just already now also successfully actually quickly finally then even manually personally definitely \
        indeed safely fully completely gracefully officially both all since currently right immediately first";
    /// They stand between "I" and its verb.
    pub HELPERS = "have am did do went gone going ahead and managed was been able to took taken the liberty of \
        finished tried done just already now also successfully actually quickly finally then even manually personally \
        definitely indeed safely fully completely gracefully officially since currently immediately first really \
        literally";
    /// They may come before a sentence that has no subject.
    pub INTERJECTIONS = "ok okay sure yes yep yup yeah alright right great perfect done all set good news got it on \
        thing no problem worries of course absolutely certainly there you go and so well update status boss sir aye \
        consider that is finished complete completed sorted success task everything taken care handled are been has";
    DETERMINERS = "the a an your my our their his all both some another you";
    FINITE = "is are was were can cannot will would may might should could must does do has have go goes stay live \
        remain means takes helps fixes clears requires needs causes makes gives lets works usually often";
    OTHERS = "he she they we who which someone somebody";
    ENDINGS = "to from and for on with as up down off out back so now already per";
    ENDS = ". , and";
    OUTCOMES = "deployment deploy restart reboot backup migration upload installation rollback cleanup transfer \
        payment";
}

/// How the verb is used, and for a passive, its subject.
pub fn frame<'a>(
    verb: &Verb,
    before: &'a [&'a str],
    rest: &[&str],
    context: Context,
) -> Option<(Form, Option<&'a [&'a str]>)> {
    let is_past = matches!(verb.tense, Tense::Past | Tense::BaseOrPast);
    let lead = HELPERS.trim_end(before);
    // As a help desk does.
    let is_for_you =
        lead.last() == Some(&"we") && matches!(verb.kind, Kind::Book | Kind::Send) && rest.contains(&"your");
    if lead.last() == Some(&"i") || is_for_you && before.ends_with(&["have"]) {
        let helpers = &before[lead.len()..];
        let has = |phrases| has_phrase(helpers, phrases);
        let form = match verb.tense {
            Tense::Ongoing if has("liberty, finished, done, tried") => Form::Own,
            Tense::Ongoing if has("am, have been") && !has("to") => Form::Ongoing,
            Tense::Ongoing => return None,
            _ if has("managed to, was able to, been able to, did") => Form::Own,
            _ if !is_past || has("am, was, been, to, do, the") => return None,
            _ if verb.tense == Tense::BaseOrPast && verb.base.ends_with("run") && !has("have") => return None,
            _ => Form::Own,
        };
        return Some((form, None));
    }
    if matches!(verb.base, "look" | "search") && verb.tense == Tense::Base {
        lists! { LIGHT = "have just took taken had did done ran a quick web closer"; }
        let lead = LIGHT.trim_end(before);
        let is_done = has_phrase(&before[lead.len()..], "took a, taken a, had a, did a, done a, ran a");
        return (is_done && lead.last().is_none_or(|word| *word == "i")).then_some((Form::Own, None));
    }
    let lead = ADVERBS.trim_end(before);
    if is_past && matches!(lead.last(), Some(&("and" | ","))) && goes_on_from_own(lead, context) {
        return (verb.tense == Tense::Past || !is_pause(lead[lead.len() - 1])).then_some((Form::Own, None));
    }
    if context.is_of_others {
        return None;
    }
    if is_opening(lead) {
        return clipped(verb, rest, context.is_reporting || lead.contains(&"done")).map(|form| (form, None));
    }
    let subject = is_past.then(|| passive(verb, before, rest, context)).flatten()?;
    Some((Form::Passive, Some(subject)))
}

/// Nothing has been said yet but "Okay, done:" or an item's number.
fn is_opening(words: &[&str]) -> bool {
    let words = words.strip_suffix(&["went", "ahead", "and"]).unwrap_or(words);
    let is_filler =
        |word: &&str| is_pause(word) || INTERJECTIONS.has(word) || *word == "x" || word.parse::<u8>().is_ok();
    words.iter().all(is_filler)
        && words.last().is_none_or(|word| is_pause(word) || matches!(*word, "x" | "and" | "ok" | "okay"))
}

/// As after "I found the fault and".
fn goes_on_from_own(lead: &[&str], context: Context) -> bool {
    let is_past = |word: &str| {
        word.ends_with("ed")
            || matches!(word, "found" | "took" | "got" | "saw" | "went" | "had" | "did")
            || verb(word).is_some_and(|verb| matches!(verb.tense, Tense::Past | Tense::BaseOrPast))
    };
    let start = match lead.iter().rposition(|word| *word == "i") {
        Some(at) => lead[at + 1..].iter().position(|it| *it != "have" && !ADVERBS.has(it)).map(|gap| at + 1 + gap),
        None if context.is_of_others => None,
        None => lead.iter().position(|word| verb(word).is_some_and(|it| it.tense == Tense::Past)).filter(|at| {
            let first = verb(lead[*at]).and_then(|verb| clipped(verb, &lead[at + 1..], context.is_reporting));
            first.is_some() && is_opening(ADVERBS.trim_end(&lead[..*at]))
        }),
    };
    start.is_some_and(|at| {
        let since = &lead[at + 1..];
        is_past(lead[at])
            && !OTHERS.any(since)
            && !FINITE.any(since)
            && is_asserted(Form::Own, &lead[..at], &[])
            && !has_phrase(since, "not, you had, that you, how, what")
    })
}

/// A sentence that begins with its verb. "Deleted files go to the bin" and "Restarting it helps" claim nothing.
fn clipped(verb: &Verb, rest: &[&str], is_reporting: bool) -> Option<Form> {
    let clause = rest.split(|word| is_pause(word) || matches!(*word, "and" | "so" | "but")).next().unwrap_or_default();
    let next = clause.first().copied().unwrap_or_default();
    let has_object = DETERMINERS.has(next) || PRONOUNS.has(next) || next.starts_with(|c: char| !c.is_alphabetic());
    let is_label = rest.get(clause.len()) == Some(&":") && !has_object;
    match verb.tense {
        _ if FINITE.any(clause) || is_label => None,
        Tense::Ongoing => {
            let is_now = clause.last() == Some(&"now") || has_phrase(clause, "as we speak, now for");
            let is_now = is_now && !has_phrase(rest, "now and then");
            (is_now || rest[clause.len()..].starts_with(&[".", "."])).then_some(Form::Ongoing)
        }
        // "Enabled." is more often an answer than a report.
        Tense::Past if clause.is_empty() => {
            let is_report = verb.needs != Needs::Thing && !matches!(verb.kind, Kind::Switch | Kind::Run);
            is_report.then_some(Form::Clipped)
        }
        Tense::Past if matches!(next, "by" | "in" | "on" | "from" | "as" | "with" | "under" | "like") => None,
        Tense::Past => {
            let is_short =
                Object::at_start_of(clause).0.first().is_some_and(|it| it.len() <= 2 && is_named(it[it.len() - 1]));
            let is_singular = clause.len() == 1 && !next.ends_with('s');
            (has_object || PARTICLES.has(next) || is_short || is_singular || is_reporting).then_some(Form::Clipped)
        }
        Tense::BaseOrPast if is_reporting && matches!(verb.base, "set" | "reset") => Some(Form::Clipped),
        Tense::Base | Tense::BaseOrPast => None,
    }
}

/// The subject of "The server has been restarted", "Your table is booked" or "Email sent".
fn passive<'a>(verb: &Verb, before: &'a [&'a str], rest: &[&str], context: Context) -> Option<&'a [&'a str]> {
    lists! { AUXILIARIES = "has have is are was were been being got 's just already now also successfully all both"; }
    let clause = last_clause(before);
    let is_reporting = context.is_reporting || before[..before.len() - clause.len()].contains(&"done");
    let subject = AUXILIARIES.trim_end(clause);
    let has = |word| clause[subject.len()..].contains(&word);
    let subject = subject.rsplit(|word| matches!(*word, "and" | "so" | "but")).next().unwrap_or_default();
    let (first, next) = (*subject.first()?, rest.first().copied().unwrap_or("."));
    let is_fresh = has("now")
        || rest.iter().take(2).any(|word| *word == "now")
        || has("just")
        || has("successfully")
        || next == "successfully"
        || is_reporting;
    let is_said = if has("been") {
        verb.kind != Kind::Look
    } else if has("was") || has("were") || has("got") {
        has("successfully") || next == "successfully" || is_reporting
    } else if has("is") || has("are") || has("'s") {
        let is_arranged = matches!(verb.base, "book" | "schedule" | "reschedule" | "cancel" | "reserve" | "confirm")
            || subject.iter().any(|it| matches!(*it, "reminder" | "timer" | "alarm"));
        let is_theirs = matches!(first, "your" | "you") || first == "reminder" || has("all");
        // A guide ends in "Your server is now configured".
        let is_guided = matches!(verb.kind, Kind::Change | Kind::Install | Kind::Switch) && !is_reporting;
        is_fresh && !is_guided
            || is_arranged && is_theirs
            || matches!(verb.base, "send" | "merge" | "restart" | "deploy") && ENDS.has(next)
    } else {
        let is_headline = is_pause(next) || matches!(next, "successfully" | "for" | "to" | "and");
        let is_thing = subject.len() <= 3 && subject.last().is_some_and(|noun| is_named(noun) && !is_someone(noun));
        let is_thing = is_thing && !first.starts_with('#');
        let is_whole = !FINITE.any(rest.split(|word| is_pause(word)).next().unwrap_or_default());
        is_headline
            && is_thing
            && is_whole
            && !DETERMINERS.has(first)
            && is_opening(&before[..before.len() - clause.len()])
    };
    let is_vague =
        PRONOUNS.has(first) && subject.len() == 1 && verb.needs != Needs::Anything && !is_fresh && !has("been");
    let is_simple = subject.len() <= 7 && !OTHERS.any(subject) && !FINITE.any(subject) && !subject.contains(&"i");
    let is_one_phrase = subject
        .windows(2)
        .all(|pair| !DETERMINERS.has(pair[1]) || matches!(pair[0], "of" | "all" | "in" | "on" | "to" | "for"));
    let is_general =
        matches!(first, "a" | "an" | "many" | "most" | "some" | "no" | "nothing") && verb.needs == Needs::Thing;
    let is_known = subject.iter().any(|word| is_named(word) || PRONOUNS.has(word) || matches!(*word, "you" | "your"));
    let has_agent = rest.iter().take_while(|word| !is_pause(word)).any(|word| matches!(*word, "by" | "since"));
    // "The site has been banned in Peru" is news, and no report of work.
    let is_news = !is_fresh && first != "your" && !is_pause(next) && !ENDINGS.has(next);
    (is_said
        && is_simple
        && is_one_phrase
        && (is_known || is_fresh)
        && !is_vague
        && !is_general
        && !has_agent
        && !is_news)
        .then_some(subject)
}

fn is_someone(noun: &str) -> bool {
    lists! { PEOPLE = "user admin moderator mod team support manager boss client customer developer engineer owner"; }
    PEOPLE.has_noun(noun)
}

/// "Deployment complete."
pub fn is_headline_of_success(before: &[&str], word: &str, rest: &[&str]) -> bool {
    let is_success = matches!(rest.first(), Some(&("complete" | "completed" | "successful" | "done" | "finished")));
    is_success
        && OUTCOMES.has(word)
        && is_opening(before)
        && rest.get(1).is_none_or(|it| matches!(*it, "." | "," | "successfully"))
}
