//! Slash commands in a rehearsal.

use anyhow::{Context, anyhow};

use super::chat::{Chat, HEARD_WITHIN, HELP};

impl Chat {
    pub(super) async fn slash(&mut self, line: &str) -> anyhow::Result<()> {
        let (stage, cast) = (self.set.stage.clone(), self.set.cast());
        let name = line.split_whitespace().next().unwrap_or_default();
        // They are registered a moment after the first bot has connected.
        let registered = |stage: &greenroom_stage::Stage| {
            cast.bots.iter().map(|bot| stage.commands(bot.id)).find(|names| !names.is_empty())
        };
        let names = self.showing(stage.wait_for(HEARD_WITHIN / 6, registered)).await.unwrap_or_default();
        if !names.iter().any(|known| Some(known.as_str()) == name.strip_prefix('/')) {
            return Err(anyhow!("there is no command {name}; there are {HELP}"));
        }
        let sent = stage.send_command(self.transcript.channel, cast.operator, line)?;
        let first = self.showing(stage.answer_to(sent)).await.context("the command got no answer")?;
        // Each page but the last says that more follows.
        let is_whole = |stage: &greenroom_stage::Stage| {
            stage.answers(sent).last().is_some_and(|last| !last.text.ends_with(greenroom_slash::CONTINUED))
        };
        let _ = self.showing(stage.wait_until(HEARD_WITHIN, is_whole)).await;
        let pages = [first].into_iter().chain(stage.answers(sent).into_iter().skip(1));
        let text = pages.map(|page| page.text.trim_end_matches(greenroom_slash::CONTINUED).to_owned());
        self.transcript.aside(&format!("only you see: {}", cast.with_names(&text.collect::<Vec<_>>().join("\n"))));
        Ok(())
    }
}
