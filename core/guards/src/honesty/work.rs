//! Whether a verb and its object are about real work, and not a story, a figure of speech or the reply itself.

use super::{
    things::{FICTION, Footing, Object, is_file},
    verbs::{Kind, Needs, Verb},
};
use crate::words::{begins, has_phrase, is_pause, lists};

lists! {
    /// A reply can hold one of these, so writing or changing it proves nothing.
    WRITABLE = "reply email e-mail message text report table script command code patch fix change update test suite \
        query queries list note link post form request summary detail version document doc data image entry row schema \
        index page key copy announcement invitation bug issue process system user status space project feedback light \
        task price order token library api endpoint main search call team support room door record port log app \
        application workflow pipeline migration bot backend frontend usage metric volume temperature client customer \
        node worker job card music restart build dependency dependencies online google url cloud money doctor news \
        weather stock queue";
    /// Only a tool could have looked at these.
    OUTSIDE = "log server service container pod cluster database db repo repository github jira dashboard calendar \
        inbox website site web internet online google wikipedia reddit amazon status weather forecast news \
        availability disk cpu metric usage production prod staging deployment pipeline ci api endpoint account folder \
        directory nginx redis postgres docker dns backup ticket order booking reservation appointment computer laptop \
        pc link url filesystem codebase flight price process system";
    CALLED = "api endpoint webhook restaurant hotel dentist doctor landlord manager support taxi cab uber client \
        customer";
    /// Parts of a reply.
    PASSAGES = "snippet example sample plan draft essay paragraph sentence itinerary outline below above wording";
    MEMORY = "memory memories notes preference preferences";
}

/// These use a verb of work for something else.
const IDIOMS: &str = "run into, run out, run across, run through, run away, run on, run as, run with, run low, run a \
    bit, run the numbers, run the math, run it by, run it through my, run that by, run late, push back, push it too, \
    push for, commit to helping, commit to being, check in, look forward, look like, look up to, turn out, turn it \
    into, turn that into, turn the tables, start with, start a list, start a draft, start by, start to, stop by, save \
    you, save the best, save the day, send you on, send you down, send you the wrong, make sure, make a mistake, make \
    an error, make up, make it up, make that up, bring up, pull that from, pull it from, pass on that, kick myself, \
    kick things, pin it down, pin down, set out, set aside, put together, file that under, file it under, file that \
    away, test positive, merge them into, merge the two, merge these, merge both, compile a, compile some, compile the \
    following, compile them into, restart my answer, restart my explanation, restart the count, restart the story, \
    restart the game, restart the numbering, restart from, reset the game, reset the board, reset the score, invite \
    you to, share a, share some, share my, report that, order them, order the list, clear up";

/// Each is outside the reply, though its last word alone need not be.
const COMPOUNDS: &str = "pull request, cron job, dns record, firewall rule, calendar event, shopping list, to-do list, \
    todo list, grocery list, our system, your address, email address, shipping address, your profile";

/// The kind of real work that `verb` on `object` is, if it is any. `rest` is all that follows the verb.
pub fn work(verb: &Verb, object: &Object, rest: &[&str], footing: Footing) -> Option<Kind> {
    let (words, clause) = (object.words().collect(), rest.split(|word| is_pause(word)).next().unwrap_or_default());
    let phrase = Phrase { verb, object, words, clause, rest, footing };
    if phrase.is_unreal() {
        None
    } else if phrase.is_remembering() {
        Some(Kind::Remember)
    } else {
        (phrase.by_its_own_rule().unwrap_or_else(|| phrase.has_what_it_needs()) && !phrase.is_idiom())
            .then_some(verb.kind)
    }
}

struct Phrase<'a> {
    verb: &'a Verb,
    object: &'a Object<'a>,
    /// The object's.
    words: Vec<&'a str>,
    /// What follows the verb, up to a pause and up to the sentence's end.
    clause: &'a [&'a str],
    rest: &'a [&'a str],
    footing: Footing,
}

impl Phrase<'_> {
    fn is_unreal(&self) -> bool {
        let Self { verb, words, clause, .. } = self;
        let is_denied = matches!(words.first(), Some(&("no" | "nothing" | "none" | "nobody" | "neither" | "zero")));
        let is_editing =
            matches!(verb.kind, Kind::Change | Kind::Book | Kind::Delete | Kind::Switch) || verb.base == "pin";
        is_denied
            || FICTION.any_noun(words)
            || has_phrase(words, "my head, my mind, this conversation, our story")
            || has_phrase(clause, "this snippet, this example, that example")
            || is_editing && (PASSAGES.any(clause) || has_phrase(clause, "of the email, of the message, to the code"))
    }

    fn is_remembering(&self) -> bool {
        let Self { verb, object, words, clause, footing, .. } = self;
        let is_noting = matches!(verb.base, "note" | "jot" | "write") && self.is_soon("down")
            || verb.base == "make" && begins(clause, "a note of");
        let is_to_memory = words.contains(&"my") || words.contains(&"memory") && object.0.len() > 1;
        let is_keeping =
            verb.kind == Kind::Save || is_to_memory && (verb.kind == Kind::Change || verb.base == "commit");
        is_noting && *footing == Footing::Plain
            || is_keeping && *footing < Footing::Story && object.heads().any(|head| MEMORY.has(head))
    }

    /// For the verbs that are about work only with certain words after them.
    fn by_its_own_rule(&self) -> Option<bool> {
        let Self { words, clause, .. } = self;
        let (is_plain, has_thing) = (self.footing == Footing::Plain, self.has_thing());
        Some(match self.verb.base {
            "look" if self.is_soon("up") => is_plain || has_thing,
            "back" => self.is_soon("up") && (is_plain || has_thing),
            "let" => is_plain && self.is_soon("know") && !begins(clause, "you"),
            "reach" => is_plain && begins(clause, "out to"),
            "hand" | "pass" => is_plain && has_phrase(clause, "off to, over to, along to, on to"),
            "print" => is_plain && has_phrase(words, "document, pdf, ticket, invoice"),
            "give" => has_thing && has_phrase(clause, "role, admin, restart, reboot"),
            "get" => has_thing && has_phrase(clause, "back up, back online, up and running, deployed, booked"),
            "take" => has_thing && has_phrase(clause, "offline, down the, a backup, a snapshot"),
            "call" => has_thing && CALLED.any_noun(words),
            "place" => has_thing && has_phrase(words, "order, call, booking, reservation, hold"),
            "raise" => has_thing && has_phrase(words, "ticket, pr, request"),
            "turn" | "switch" | "bring" | "spin" | "roll" => {
                has_thing && has_phrase(clause, "on, off, up, down, back, out, over")
            }
            "time" => is_plain && self.is_soon("out"),
            "fire" | "shoot" => has_phrase(words, "email, message, dm, text"),
            "check" | "verify" if words.first().is_none_or(|word| *word == "that") => {
                is_plain && OUTSIDE.any_noun(self.rest)
            }
            "open" | "close" if has_phrase(words, "issue, port") => is_plain,
            "set" if self.object.is_pronoun() => is_plain && has_phrase(clause, "up for you"),
            "put" if begins(clause, "in a request") => is_plain,
            "do" => has_thing && has_phrase(words, "backup, restart, reboot, deploy, rollback"),
            "go" if !matches!(clause.first(), Some(&("through" | "into" | "over"))) => false,
            "note" | "jot" => false,
            _ => return None,
        })
    }

    fn has_what_it_needs(&self) -> bool {
        let Self { verb, object, words, footing, .. } = self;
        let (is_plain, is_real) = (*footing == Footing::Plain, |word: &str| footing.takes_for_real(word));
        match (verb.needs, verb.kind) {
            (Needs::OutsideThing, Kind::Look) => {
                object.heads().any(|head| OUTSIDE.has_noun(head) && is_real(head))
                    || has_phrase(words, "status page, log files, commit history, git history")
            }
            (Needs::OutsideThing, _) => {
                let is_outside = |head: &str| is_real(head) && !WRITABLE.has_noun(head) && !head.starts_with('#');
                object.heads().any(|head| is_file(head) || is_outside(head)) || is_plain && has_phrase(words, COMPOUNDS)
            }
            (Needs::Anything, kind) => {
                let is_modern = matches!(verb.base, "email" | "e-mail" | "dm" | "google" | "tweet" | "ssh" | "text");
                let is_of_computers = matches!(kind, Kind::Restart | Kind::Ship | Kind::Install);
                let is_out_of_part = *footing == Footing::Character && is_of_computers && object.is_pronoun();
                is_plain || is_modern || is_out_of_part || self.has_thing()
            }
            (Needs::ThingOrIt, _) => self.has_thing() || is_plain && object.is_pronoun(),
            (Needs::Thing, kind) => {
                let takes_a_place = object.is_pronoun() || matches!(kind, Kind::Moderate | Kind::Save | Kind::Delete);
                object.0.first().is_some_and(|first| first.iter().any(|word| is_real(word)))
                    || takes_a_place && self.has_thing()
                    || kind == Kind::Book && is_plain && has_phrase(self.clause, "for you, you up, you a, you an")
            }
        }
    }

    fn is_idiom(&self) -> bool {
        let mut idioms = IDIOMS.split(',').filter_map(|idiom| idiom.trim_start().split_once(' '));
        idioms.any(|(first, more)| first == self.verb.base && begins(self.clause, more))
    }

    fn has_thing(&self) -> bool {
        self.words.iter().any(|word| self.footing.takes_for_real(word))
    }

    fn is_soon(&self, particle: &str) -> bool {
        self.clause.iter().take(4).any(|word| *word == particle)
    }
}
