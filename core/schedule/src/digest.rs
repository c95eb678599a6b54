//! Reads from Discord what a digest is to sum up, as far as it may be repeated where the digest goes.

use greenroom_conversation::may_overhear;
use greenroom_domain::{
    ChannelId, FROM_ELSEWHERE, MessageId, Place, Scopes,
    ports::{DiscordLink, Latest, SendError},
    spec::{BotSpec, Fleet, ScheduleSpec},
};
use greenroom_turn::Backstage;

use crate::{
    runs::Hitch,
    transcript::{self, Section},
};

const USUAL: &str = "Write a short digest of what was said in the channels below: the topics, what was decided, and \
                     what is still open. Keep to what is there.";
/// Of 100 messages each, for one channel or thread.
const MOST_PAGES: usize = 50;
/// For one channel, the latest first.
const MOST_THREADS: usize = 20;
/// The prompt is stored with its turn.
const MOST_TOKENS: usize = 50_000;

pub struct Reader<'a> {
    pub backstage: &'a dyn Backstage,
    pub link: &'a dyn DiscordLink,
    pub spec: &'a ScheduleSpec,
    /// Where the digest goes.
    pub place: Place,
    /// After the first id, and up to the second.
    pub span: (MessageId, MessageId),
    /// The last digest's own messages.
    pub told: Vec<MessageId>,
}

impl Reader<'_> {
    /// A channel that has to be left out joins `troubles`.
    pub async fn prompt(
        &self,
        channels: &[ChannelId],
        own: Option<&str>,
        troubles: &mut Vec<String>,
    ) -> Result<String, Hitch> {
        let fleet = self.backstage.fleet();
        let bot = fleet.bot(&self.spec.bot).ok_or(Hitch::Offline)?;
        let mut sections = Vec::new();
        for &channel in channels {
            match self.channel(&fleet, bot, channel).await {
                Ok(more) => sections.extend(more),
                Err(Hitch::Lasting(cause)) => troubles.push(format!("it leaves out <#{channel}>: {cause}")),
                Err(hitch) => return Err(hitch),
            }
        }
        let has_bystanders = sections.iter().any(|section| section.has_bystanders);
        sections.retain(|section| !section.lines.is_empty());
        if sections.is_empty() {
            return Err(Hitch::Quiet(match has_bystanders {
                true => format!("only those spoke who may not use {}; `history.bystanders` includes them", bot.key),
                false if troubles.is_empty() => "nothing was said".into(),
                false => troubles.join("; "),
            }));
        }
        let (task, count) = (own.unwrap_or(USUAL), |text: &str| self.backstage.count_tokens(&bot.key, text));
        Ok(format!("{task}\n\n{}", transcript::fitted(&sections, room(bot, task, &count), &count)))
    }

    /// The channel itself, and then those of its threads that are as open.
    async fn channel(&self, fleet: &Fleet, bot: &BotSpec, channel: ChannelId) -> Result<Vec<Section>, Hitch> {
        let place = self.link.place_of(channel).filter(|place| self.link.can_see(place));
        let Some((place, server)) = place.and_then(|place| Some((place, place.server?))) else {
            return Err(Hitch::Lasting(format!("{} cannot see it; check the id and the permissions", bot.key)));
        };
        let scopes = |place: &Place| Scopes::at(fleet, place, self.link.openness(place), FROM_ELSEWHERE);
        let may_repeat = |place: &Place| scopes(&self.place).admit(&scopes(place).own);
        if !may_repeat(&place) {
            let cause = "not everyone who reads the digest may read it. To allow that, give both channels one `scope`";
            return Err(Hitch::Lasting(cause.into()));
        }
        let mut known = self.link.channels_of(server).await?;
        known.retain(|latest| self.link.can_see(&latest.place) && may_repeat(&latest.place));
        // These are all public, though the link no longer knows of them.
        match self.link.archived_threads(place, self.span.0.created_at()).await {
            Ok(archived) => known.extend(archived),
            Err(SendError::Unavailable(cause)) => return Err(Hitch::Passing(cause)),
            Err(SendError::Gone(_) | SendError::Refused(_)) => {}
        }
        known.retain(|Latest { place, message }| place.parent == Some(channel) && *message > Some(self.span.0));
        known.sort_by_key(|latest| std::cmp::Reverse((latest.message, latest.place.channel)));
        known.dedup();

        let title = |place: &Place| self.link.label(server, place.channel.0).unwrap_or_else(|| "a thread".into());
        let mut sections = vec![self.section(fleet, bot, place, format!("#{}", title(&place))).await?];
        for Latest { place: thread, .. } in known.into_iter().take(MOST_THREADS) {
            match self.section(fleet, bot, thread, format!("#{} / {}", title(&place), title(&thread))).await {
                Ok(section) => sections.push(section),
                // It has been deleted or closed meanwhile.
                Err(Hitch::Lasting(_)) => {}
                Err(hitch) => return Err(hitch),
            }
        }
        Ok(sections)
    }

    async fn section(&self, fleet: &Fleet, bot: &BotSpec, place: Place, title: String) -> Result<Section, Hitch> {
        let (redactor, (mut after, until)) = (self.backstage.redactor(), self.span);
        let account = |bot: &BotSpec| Some((self.backstage.link(&bot.key)?.account()?.id, bot.name.clone()));
        let accounts: Vec<_> = fleet.bots.iter().filter_map(|bot| account(bot)).collect();
        let mut section = Section::new(&redactor.mask(&title));
        for _ in 0..MOST_PAGES {
            let page = self.link.messages_after(place, after).await?;
            after = page.last().map_or(until, |last| last.id);
            for message in page.iter().filter(|it| it.id <= until && !it.system && !self.told.contains(&it.id)) {
                let ours = accounts.iter().find(|(id, _)| *id == message.author.id()).map(|(_, name)| name);
                if ours.is_some() || may_overhear(fleet, bot, &place, &message.author) {
                    let row = redactor.history_row(message);
                    section.add(ours.unwrap_or(&row.author.person.name), &row, &self.spec.timezone);
                } else {
                    section.has_bystanders = true;
                }
            }
            if after >= until {
                return Ok(section);
            }
        }
        Ok(Section { is_cut_short: true, ..section })
    }
}

/// In tokens. A share is left for what features and plugins add to the prompt, and more for tools.
fn room(bot: &BotSpec, task: &str, count: &dyn Fn(&str) -> usize) -> usize {
    let first = bot.models.first().map(|it| it.settings.context_tokens.saturating_sub(it.settings.max_tokens));
    let card = bot.character.iter().flat_map(|it| [&it.card.description, &it.card.personality, &it.card.scenario]);
    let texts = card.chain([&bot.persona]).chain(bot.context_files.iter().map(|file| &file.text));
    let free = first.unwrap_or(0).saturating_sub(texts.map(|text| count(text)).sum::<usize>() + count(task));
    (free / 4 * if bot.tools.listed.is_empty() { 3 } else { 2 }).min(MOST_TOKENS)
}
