//! Reads a reply sentence by sentence, and knows what the earlier ones make of the next.

use super::{
    claim::{Claim, Context, claims, may_become_one},
    frame::INTERJECTIONS,
    markup::{Markup, Prose},
    things::{FICTION, Footing, is_named},
    verbs::Kind,
};
use crate::words::{begins, fold, has_phrase, is_pause, lists, split};

lists! {
    DONE = "done set finished complete completed sorted success handled care";
    /// What is written for someone else to say or send.
    pub DRAFTS = "draft template example sample email message reply response post tweet letter note announcement \
        changelog commit description resume cv bullet story poem haiku verse lyric scene dialogue monologue \
        translation sentence paragraph standup wording caption bio joke excuse apology entry option version rewrite \
        line phrase";
    OWN_WORK = "i done completed finished actions summary status progress recap set taken";
    EXHIBITS = "below above following here attached";
    RESULTS = "now shortly soon back passed pass passing green should successfully live fine good smoothly running \
        healthy confirmation gone went worked clean errors";
}

#[derive(Clone, Copy)]
pub struct Reader {
    markup: Markup,
    context: Context,
    /// The last heading was of a list that is not about the bot's work.
    is_under_other_heading: bool,
    draft: Draft,
    /// The reply holds, or points to, a piece of work.
    has_exhibit: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Draft {
    None,
    Announced,
    /// Nothing marks its end, so it runs to the end of the reply.
    Begun,
}

#[derive(Default)]
pub struct Reading {
    pub claims: Vec<Claim>,
    /// "Done!" or "Here's what I did:", which stands or falls with what follows.
    pub is_herald: bool,
    /// "It should be back up now", which stands or falls with what came before.
    pub is_sequel: bool,
    pub has_exhibit: bool,
    pub preamble: usize,
}

impl Reader {
    pub fn new(footing: Footing, is_draft: bool) -> Self {
        Self {
            markup: Markup::default(),
            context: Context { footing, is_reporting: false, is_of_others: false },
            is_under_other_heading: false,
            draft: if is_draft { Draft::Begun } else { Draft::None },
            has_exhibit: false,
        }
    }

    pub fn read(&mut self, sentence: &str) -> Reading {
        let prose = self.markup.read(sentence);
        if self.draft == Draft::Announced {
            self.draft = if prose.is_exhibit { Draft::None } else { Draft::Begun };
        }
        let folded = fold(&prose.text);
        let words = split(&folded);
        let is_heading = words.last() == Some(&":") || prose.starts_line && is_title(sentence.trim());
        let is_own_heading =
            is_heading && OWN_WORK.any(&words) && !has_phrase(&words, "would, will, can, you did, they");
        self.has_exhibit |= prose.is_exhibit || !is_own_heading && points_to_exhibit(&words);
        if self.draft == Draft::Begun || words.is_empty() {
            return Reading { has_exhibit: self.has_exhibit, ..Reading::default() };
        }
        if FICTION.any_noun(&words) && (self.context.footing > Footing::Plain || !words.iter().any(|it| is_named(it))) {
            self.context.footing = Footing::Story;
        }
        if prose.starts_line {
            self.is_under_other_heading &= prose.is_item;
            self.context.is_of_others = self.is_under_other_heading || sentence.trim_start().starts_with('|');
        }
        let mut claims = if is_speakers_line(&words, &prose) { Vec::new() } else { claims(&words, self.context) };
        let is_shown = self.has_exhibit || is_heading && !is_own_heading;
        let is_given =
            || has_phrase(&words, "you sent, you pasted, you shared, you posted, you provided, you gave, you attached");
        claims.retain(|claim| match claim.kind {
            Kind::Look => !is_given() && !words.contains(&"above"),
            _ => !(is_shown && claim.may_be_in_reply()),
        });
        let is_done = DONE.any(&words)
            && words.iter().all(|it| INTERJECTIONS.has(it) || matches!(*it, "." | "," | ":" | "i" | "have" | "took"));
        let is_herald =
            is_done || is_own_heading && has_phrase(&words, "i did, i have done, actions taken, completed, taken care");
        self.context.is_reporting |= is_herald;
        self.is_under_other_heading |= is_heading && !is_own_heading && claims.is_empty() && !prose.is_item;
        if claims.is_empty() && !is_own_heading && announces_draft(&words, is_heading) || opens_letter(&words, &prose) {
            self.draft = Draft::Announced;
        }
        let is_about_it = matches!(words[0], "it" | "everything" | "all" | "they" | "you" | "should" | "no" | "the");
        let is_sequel =
            is_about_it && RESULTS.any(&words) && !has_phrase(&words, "?, if, you can, you could, you should try");
        Reading { claims, is_herald, is_sequel, has_exhibit: self.has_exhibit, preamble: prose.preamble }
    }

    /// Whether the start of a sentence should wait for its end.
    pub fn is_in_doubt(mut self, start: &str) -> bool {
        let folded = fold(&{ self.markup }.read(start).text);
        self.draft != Draft::Begun
            && (may_become_one(&split(&folded), self.context) || {
                let reading = self.read(start);
                reading.is_herald || !reading.claims.is_empty()
            })
    }
}

fn is_title(line: &str) -> bool {
    line.starts_with("# ") || line.starts_with("##") || line.starts_with("**") && line.ends_with("**")
}

fn points_to_exhibit(words: &[&str]) -> bool {
    EXHIBITS.any(words) && has_phrase(words, "below, above, the following, here is, here are, here it is, here you go")
}

/// "Here's a message you could send:"
fn announces_draft(words: &[&str], is_heading: bool) -> bool {
    let is_offered = begins(words, "here") && DRAFTS.any_noun(words);
    let is_suggested = || {
        has_phrase(
            words,
            "could say, can say, could write, could send, can send, might say, like this, something like, try this, \
             how about, tell them, wrote, said, says",
        )
    };
    is_offered || is_heading && (DRAFTS.any_noun(words) || is_suggested())
}

fn opens_letter(words: &[&str], prose: &Prose) -> bool {
    let is_greeting = matches!(words, ["dear", .., ","] | ["hi" | "hello" | "hey", "team" | "all" | "everyone", ","]);
    prose.starts_line && (is_greeting || begins(words, "subject :"))
}

/// "Alice: I deployed it."
fn is_speakers_line(words: &[&str], prose: &Prose) -> bool {
    lists! { LABELS = "note edit result summary fyi btw ps also confirmed fixed answer tldr honestly"; }
    let words = &words[words.iter().take_while(|word| is_pause(word)).count()..];
    prose.starts_line
        && matches!(words, [name, ":", ..] if !INTERJECTIONS.has(name) && !LABELS.has(name) && !is_named(name)
            && super::verbs::verb(name).is_none())
}
