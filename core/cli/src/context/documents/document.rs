//! What can be done with the rules, a persona or a context file.

use anyhow::{Context, bail};
use greenroom_domain::ports::ApiMethod;
use serde_json::{Value, json};

use crate::{
    context::{
        Call, Desk, Session,
        entries::outcome,
        items,
        layout::{gist, minute, size, table},
        plain, text,
    },
    personas::PERSONA,
};

pub struct Document<'a> {
    session: &'a Session,
    read: Call,
    called: String,
    /// The rules are there, and empty, before anyone has written them.
    is_rules: bool,
}

impl<'a> Document<'a> {
    pub fn rules(session: &'a Session) -> Self {
        Self { session, read: Call::get("documents/rules"), called: "the rules".into(), is_rules: true }
    }

    pub fn of_bot(session: &'a Session, bot: &str, file: Option<&str>) -> Self {
        let file = file.unwrap_or(PERSONA);
        let read = Call::get("personas").at(bot).at(file);
        Self { session, read, called: format!("{bot}'s {file}"), is_rules: false }
    }

    pub async fn show(&self, version: Option<u64>) -> anyhow::Result<()> {
        let desk = self.session.desk().await?;
        let shown = match version {
            Some(_) => desk.ask(self.read.clone().with("version", version)).await?,
            None => self.present(&desk).await?,
        };
        self.session.report(shown, |it| plain(&it["text"]));
        Ok(())
    }

    pub async fn edit(&self) -> anyhow::Result<()> {
        let before = self.present(&self.session.desk().await?).await?;
        if let Some(why) = before["read_only"].as_str() {
            bail!("{why}");
        }
        let save = async |text| self.session.ask(self.saving(text, Some(&before))).await;
        match text::edit(&plain(&before["text"]), save).await? {
            Some(saved) => self.report(saved),
            None => self.session.report(before, |_| "Nothing has changed."),
        }
        Ok(())
    }

    pub async fn write(&self, argument: Option<String>) -> anyhow::Result<()> {
        let is_blank_on_purpose = argument.as_deref().is_some_and(|text| text.trim().is_empty());
        let text = text::given(argument)?;
        // As when the command before it in a pipe has failed.
        if text.trim().is_empty() && !is_blank_on_purpose {
            bail!("standard input is empty, so nothing has changed");
        }
        self.session.ask(self.saving(text, None)).await.map(|saved| self.report(saved))
    }

    pub async fn history(&self) -> anyhow::Result<()> {
        let row = |it: &Value| {
            let (bytes, gist) = (plain(&it["text"]).len() as u64, gist(&Value::Null, &it["text"]));
            [plain(&it["version"]), minute(&it["updated"]), size(bytes), plain(&it["actor"]), gist]
        };
        let versions = self.versions(&self.session.desk().await?).await?;
        self.session.report(versions, |list| table(list, "No version has been recorded.", row));
        Ok(())
    }

    pub async fn revert(&self, version: Option<u64>) -> anyhow::Result<()> {
        let desk = self.session.desk().await?;
        let present = self.present(&desk).await?;
        let earlier = match version {
            Some(_) => desk.ask(self.read.clone().with("version", version)).await?,
            None => {
                let versions = self.versions(&desk).await?;
                let differing = items(&versions).iter().find(|it| it["text"] != present["text"]).cloned();
                differing.with_context(|| format!("there is no earlier version of {}", self.called))?
            }
        };
        desk.ask(self.saving(plain(&earlier["text"]), Some(&present))).await.map(|saved| self.report(saved))
    }

    async fn present(&self, desk: &Desk) -> anyhow::Result<Value> {
        self.ask_or(desk, self.read.clone(), json!({ "name": "rules", "version": 0, "text": "" })).await
    }

    async fn versions(&self, desk: &Desk) -> anyhow::Result<Value> {
        self.ask_or(desk, self.read.clone().with("history", Some(true)), json!({ "items": [] })).await
    }

    async fn ask_or(&self, desk: &Desk, call: Call, unwritten: Value) -> anyhow::Result<Value> {
        if self.is_rules { Ok(desk.find(call).await?.unwrap_or(unwritten)) } else { desk.ask(call).await }
    }

    /// With `over`, it is refused if someone else has saved since that was read.
    fn saving(&self, text: String, over: Option<&Value>) -> Call {
        let (mut call, mut body) = (self.read.clone(), json!({ "text": text }));
        call.0.method = ApiMethod::Put;
        if let Some(over) = over {
            let mark = if self.is_rules { "version" } else { "sha256" };
            body[format!("if_{mark}")] = over[mark].clone();
        }
        call.json(body)
    }

    fn report(&self, saved: Value) {
        self.session.report(saved, |it| {
            let done = outcome(it, &format!("{}, at version {}", self.called, it["version"]));
            match plain(&it["shared_with"]) {
                others if others.is_empty() => done,
                others => format!("{done}\nThe same file is used by {others}."),
            }
        });
    }
}
