//! What memories, journal entries, facts and files have in common on the command line.

use anyhow::ensure;
use clap::{Args, builder::RangedU64ValueParser};
use serde_json::{Map, Value, json};

use super::{Call, Session, plain, text};

#[derive(Args)]
pub struct Filter {
    /// Only those with all of these tags
    #[arg(long, visible_alias = "tags", value_delimiter = ',')]
    tag: Vec<String>,
    /// Only those about all of these subjects
    #[arg(long, value_delimiter = ',', value_name = "SUBJECT")]
    about: Vec<String>,
    /// Only those that this bot may recall
    #[arg(long)]
    bot: Option<String>,
    /// Only those in this scope
    #[arg(long)]
    scope: Option<String>,
    /// Only those that came from this person
    #[arg(long, value_name = "USER", value_parser = super::people::parse_user)]
    from: Option<u64>,
    /// Only the pinned
    #[arg(long)]
    pinned: bool,
    /// At most so many, newest first
    #[arg(long, default_value_t = 50, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    limit: usize,
    /// However many there are
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// Only ids below this
    #[arg(long, value_name = "ID")]
    before: Option<u64>,
}

impl Filter {
    pub async fn list(self, session: &Session, call: Call, words: fn(&Value) -> String) -> anyhow::Result<()> {
        let call = call.with_list("tag", &self.tag).with_list("about", &self.about).with("bot", self.bot);
        let call = call.with("scope", self.scope).with("from", self.from).with("pinned", self.pinned.then_some(true));
        let limit = if self.all { usize::MAX } else { self.limit };
        session.report(session.desk().await?.list(call, limit, self.before).await?, words);
        Ok(())
    }
}

#[derive(Args)]
pub struct Labels {
    /// Its tags, separated by commas; "" is none
    #[arg(long, visible_alias = "tag", value_delimiter = ',')]
    tags: Option<Vec<String>>,
    /// Its subjects: topics, or user ids
    #[arg(long, value_delimiter = ',', value_name = "SUBJECTS")]
    about: Option<Vec<String>>,
    /// The only bots that may recall it; "" is none
    #[arg(long, visible_alias = "bot", value_delimiter = ',')]
    bots: Option<Vec<String>>,
    /// Let every bot recall it, as is the default
    #[arg(long, conflicts_with = "bots")]
    all_bots: bool,
    /// Where it may be repeated: fleet (the default), server:ID, channel:ID, named:NAME, or a channel's name
    #[arg(long)]
    pub scope: Option<String>,
}

impl Labels {
    /// The fields that were given, of these and of `others`.
    pub fn and<const N: usize>(self, others: [(&str, Option<String>); N]) -> Map<String, Value> {
        let words =
            |list: Vec<String>| list.iter().map(|word| word.trim()).filter(|it| !it.is_empty()).collect::<Value>();
        let bots = if self.all_bots { Some(Value::Null) } else { self.bots.map(words) };
        let lists = [("tags", self.tags.map(words)), ("about", self.about.map(words)), ("bots", bots)];
        let texts = others.into_iter().chain([("scope", self.scope)]).map(|(key, text)| (key, text.map(Value::from)));
        lists.into_iter().chain(texts).filter_map(|(key, value)| Some((key.into(), value?))).collect()
    }
}

#[derive(Args)]
pub struct Ids {
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<u64>,
}

impl Ids {
    /// Stops at the first refusal, and still reports what was done before it. One id gives one object, not a list.
    pub async fn each(
        self,
        session: &Session,
        call: impl Fn(u64) -> Call,
        words: impl Fn(u64, &Value) -> String,
    ) -> anyhow::Result<()> {
        let (desk, mut answers, mut lines, mut ending) = (session.desk().await?, Vec::new(), Vec::new(), Ok(()));
        for id in &self.ids {
            ending = desk.ask(call(*id)).await.map(|answer| {
                lines.push(words(*id, &answer));
                answers.push(answer);
            });
            if ending.is_err() {
                break;
            }
        }
        match (&answers[..], self.ids.len()) {
            ([], _) => {}
            ([answer], 1) => session.report(answer.clone(), |_| lines.join("\n")),
            _ => session.report(json!({ "items": answers }), |_| lines.join("\n")),
        }
        ending
    }
}

/// Changes a memory or a journal entry. With nothing given, it opens the text in an editor.
pub async fn edit(
    session: &Session,
    (route, noun): (&str, &str),
    id: u64,
    text: Option<String>,
    mut fields: Map<String, Value>,
) -> anyhow::Result<()> {
    let (read, write, saved) = (Call::get(route).at(id), Call::patch(route).at(id), format!("Saved {noun} {id}."));
    if text.is_some() {
        fields.insert("text".into(), text::given(text)?.into());
    }
    if !fields.is_empty() {
        return session.tell(write.json(fields), |_| saved).await;
    }
    let before = session.ask(read.clone()).await?;
    let save = async |text| {
        let desk = session.desk().await?;
        ensure!(desk.ask(read).await?["text"] == before["text"], "{noun} {id} was changed while you edited it");
        desk.ask(write.json(json!({ "text": text }))).await
    };
    match text::edit(&plain(&before["text"]), save).await? {
        Some(after) => session.report(after, |_| saved),
        None => session.report(before, |_| "Nothing has changed."),
    }
    Ok(())
}

/// How a write that may find its entry there already ended.
pub fn outcome(answer: &Value, what: &str) -> String {
    match answer["outcome"].as_str() {
        Some("added") => format!("Added {what}."),
        Some("unchanged") => format!("No change to {what}."),
        _ => format!("Saved {what}."),
    }
}
