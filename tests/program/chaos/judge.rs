//! The verdict, from the questions and the stage's history alone.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use greenroom_rig::BOTS;
use greenroom_stage::{Message, Stage};

use super::{
    cast::{Place, bot_of, partner},
    replies::{Shape, Tag},
};

const FINDINGS_SHOWN: usize = 20;

#[derive(Clone, Copy)]
pub struct Question {
    pub id: u64,
    pub place: Place,
    pub bot: usize,
    pub tag: Tag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breach {
    Lost,
    Twice,
    /// The final text is not the whole of the last attempt that showed.
    Stale,
    /// A post that nothing called for.
    Stray,
    CapPassed,
}

#[derive(Default)]
pub struct Verdict {
    pub findings: Vec<(Breach, String)>,
    pub questions: usize,
    /// Replies in which a later attempt replaced an earlier one.
    pub rewritten: usize,
    replies: usize,
    capped: usize,
    deleted: usize,
}

/// The posts that show one attempt of one bot, oldest first.
struct Reply {
    bot: usize,
    tag: Tag,
    chunks: Vec<Message>,
}

pub fn judge(stage: &Stage, questions: &[Question]) -> Verdict {
    let mut verdict = Verdict { questions: questions.len(), ..Verdict::default() };
    let channels: BTreeSet<u64> = questions.iter().map(|question| question.place.channel).collect();
    let mut attempts = BTreeMap::<_, Vec<Message>>::new();
    for post in channels.into_iter().flat_map(|channel| stage.all_messages(channel)) {
        let Some(bot) = bot_of(post.author) else { continue };
        let tag = Tag::all_in(&post.text).next();
        match tag {
            _ if post.deleted => verdict.deleted += 1,
            Some(tag) => attempts.entry((tag, bot)).or_default().push(post),
            None => verdict.findings.push((Breach::Stray, describe(&post))),
        }
    }
    let mut replies = BTreeMap::<_, Vec<Reply>>::new();
    for ((tag, bot), chunks) in attempts {
        replies.entry(tag.number).or_default().push(Reply { bot, tag, chunks });
    }
    for question in questions {
        verdict.follow(question, replies.remove(&question.tag.number).unwrap_or_default());
    }
    verdict
}

impl Verdict {
    /// Finds each reply that is due, and objects to the rest.
    fn follow(&mut self, question: &Question, mut replies: Vec<Reply>) {
        let Question { id, place, bot, tag } = *question;
        let mut answer = |cause, bot| self.take_answer(question, &mut replies, cause, bot);
        let first = answer(id, bot);
        let mut beyond_cap = None;
        match tag.shape {
            Shape::Both => drop(answer(id, partner(bot))),
            Shape::Loop => {
                let mut speakers = [partner(bot), bot].into_iter().cycle().take(place.cap);
                beyond_cap = first.and_then(|first| speakers.try_fold(first, answer));
                self.capped += usize::from(beyond_cap.is_some());
            }
            _ => {}
        }
        for Reply { chunks, .. } in replies {
            let breach = match chunks[0].reply_to() {
                None => Breach::Stale,
                Some(cause) if beyond_cap.is_some_and(|last| cause >= last) => Breach::CapPassed,
                Some(_) => Breach::Stray,
            };
            self.findings.push((breach, describe_all(&chunks)));
        }
    }

    /// Returns the first message of `bot`'s answer to `cause`.
    fn take_answer(&mut self, question: &Question, replies: &mut Vec<Reply>, cause: u64, bot: usize) -> Option<u64> {
        let answers =
            |reply: &mut Reply| reply.bot == bot && reply.chunks.iter().any(|it| it.reply_to() == Some(cause));
        let found: Vec<Reply> = replies.extract_if(.., answers).collect();
        let Some(Reply { tag, chunks, .. }) = found.first() else {
            let (name, tag, channel) = (BOTS[bot].0, question.tag, question.place.channel);
            self.findings.push((Breach::Lost, format!("{name} did not answer {cause} in {channel}, about {tag}")));
            return None;
        };
        let revisions = chunks.iter().flat_map(|chunk| &chunk.revisions);
        let shown: BTreeSet<Tag> = revisions.filter_map(|revision| Tag::all_in(&revision.text).next()).collect();
        let texts: BTreeSet<&str> = chunks.iter().map(|chunk| chunk.text.as_str()).collect();
        let words = chunks.iter().flat_map(|chunk| chunk.text.split_whitespace());
        let heads = chunks.iter().filter(|chunk| chunk.reply_to().is_some()).count();
        if found.len() > 1 || heads > 1 || texts.len() < chunks.len() {
            self.findings.push((Breach::Twice, describe_all(found.iter().flat_map(|reply| &reply.chunks))));
        } else if !words.eq(tag.whole_reply(bot).split_whitespace()) || shown.last() != Some(tag) {
            self.findings.push((Breach::Stale, describe_all(chunks)));
        }
        self.replies += 1;
        self.rewritten += usize::from(shown.len() > 1);
        Some(chunks[0].id)
    }
}

fn describe(post: &Message) -> String {
    let (start, length) = (post.text.chars().take(60).collect::<String>(), post.text.len());
    format!("{} in {}, replying to {:?}: {start:?} ({length} bytes)", post.id, post.channel, post.reply_to())
}

fn describe_all<'a>(posts: impl IntoIterator<Item = &'a Message>) -> String {
    posts.into_iter().map(describe).collect::<Vec<_>>().join("; ")
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let count = |kind| self.findings.iter().filter(|(breach, _)| *breach == kind).count();
        for (count, what) in [
            (self.questions, "questions"),
            (self.replies, "replies"),
            (self.rewritten, "replies rewritten by a later attempt"),
            (self.deleted, "surplus chunks deleted"),
            (self.capped, "handoff loops that reached their cap"),
            (count(Breach::Lost), "lost"),
            (count(Breach::Twice), "answered twice"),
            (count(Breach::Stale), "stale or partial"),
            (count(Breach::Stray), "stray"),
            (count(Breach::CapPassed), "past a cap"),
        ] {
            writeln!(out, "{count:>7}  {what}")?;
        }
        self.findings.iter().take(FINDINGS_SHOWN).try_for_each(|(breach, detail)| writeln!(out, "{breach:?}: {detail}"))
    }
}

mod tests {
    use greenroom_rig::*;
    use greenroom_stage::Draft;

    use super::{Breach::*, *};

    /// Ada is asked, in a channel with a cap of one. Each post is a bot, the attempt whose text it has, which of that
    /// text's paragraphs, and the earlier message to which it replies, the question being the first.
    async fn check(shape: Shape, posts: &[(usize, usize, usize, Option<usize>)], expected: &[Breach]) {
        let (stage, tag) = (build_world().await, Tag { shape, number: 0, attempt: 0 });
        let mut ids = vec![stage.say(LOBBY, MEMBER, "well?").unwrap()];
        for &(bot, attempt, paragraph, cause) in posts {
            let whole = Tag { attempt, ..tag }.whole_reply(bot);
            let draft = Draft::new(whole.split("\n\n").nth(paragraph).unwrap_or("…"));
            let draft = cause.into_iter().fold(draft, |draft, cause| draft.reply_to(ids[cause]));
            ids.push(stage.say(LOBBY, BOTS[bot].1, draft).unwrap());
        }
        let question = Question { id: ids[0], place: Place { channel: LOBBY, private_to: None, cap: 1 }, bot: 0, tag };
        let found: Vec<_> = judge(&stage, &[question]).findings.into_iter().map(|(breach, _)| breach).collect();
        assert_eq!(found, expected, "{shape:?} {posts:?}");
    }

    #[tokio::test]
    async fn the_judge_tells_each_breach() {
        let (first, handoff) = ((0, 1, 0, Some(0)), (1, 1, 0, Some(1)));
        check(Shape::Short, &[first], &[]).await;
        check(Shape::Short, &[], &[Lost]).await;
        check(Shape::Both, &[first], &[Lost]).await;
        check(Shape::Short, &[first, first], &[Twice]).await;
        check(Shape::Short, &[first, (0, 2, 0, Some(0))], &[Twice]).await;
        check(Shape::Short, &[first, (1, 1, 0, Some(0))], &[Stray]).await;
        check(Shape::Short, &[first, (0, 1, 1, None)], &[Stray]).await;
        check(Shape::Long, &[first, (0, 1, 1, None), (0, 1, 2, None)], &[]).await;
        check(Shape::Long, &[first, (0, 1, 1, None)], &[Stale]).await;
        check(Shape::Long, &[first, (0, 1, 2, None), (0, 1, 1, None)], &[Stale]).await;
        check(Shape::Long, &[(0, 4, 0, Some(0)), (0, 1, 1, None)], &[Stale]).await;
        check(Shape::Loop, &[first, handoff], &[]).await;
        check(Shape::Loop, &[first], &[Lost]).await;
        check(Shape::Loop, &[first, handoff, (0, 2, 0, Some(2))], &[CapPassed]).await;
    }
}
