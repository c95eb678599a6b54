//! Lists a bot's servers and their channels to pick from.

use greenroom_domain::{
    ports::{ChannelForm, Right, SendError, SurveyedChannel},
    spec::Fleet,
};

use super::{Interview, token::patiently};
use crate::console::{self, numbers, tell};

impl Interview<'_> {
    /// For a new fleet.
    pub(super) async fn declare_channels(&mut self) -> Result<(), String> {
        let channels = self.list_channels().await?;
        let picked = pick(&channels, "any channel that they can see").await?;
        if picked.is_empty() {
            return Ok(());
        }
        picked.iter().for_each(|channel| self.plan.declare(&channel.name, channel.id));
        let read = |answer: &str| match numbers(answer, channels.len())?[..] {
            [] => Ok(None),
            [one] if channels[one].form == ChannelForm::Text => Ok(Some(&channels[one])),
            _ => Err("give the number of one text channel".into()),
        };
        if let Some(ops) = console::ask_until("Number of the channel for alerts (Enter for none)", "", read).await? {
            self.plan.send_alerts_to(&ops.name, ops.id);
        }
        Ok(())
    }

    /// For a bot that joins `fleet`. A channel that is not declared stays so, or the other bots would work there too.
    pub(super) async fn assign_channels(&mut self, fleet: &Fleet) -> Result<(), String> {
        let channels = self.list_channels().await?;
        let name = |channel: &SurveyedChannel| match fleet.channels.iter().find(|declared| declared.id == channel.id) {
            Some(declared) => declared.name.clone(),
            None => channel.id.to_string(),
        };
        loop {
            let mut plan = self.plan.clone();
            let picked: Vec<_> = pick(&channels, "the fleet's usual ones").await?.into_iter().map(name).collect();
            plan.bots.iter_mut().for_each(|bot| bot.channels.clone_from(&picked));
            match self.project.preview(&plan) {
                Err(fault) if !picked.is_empty() => tell(&fault),
                _ => {
                    self.plan = plan;
                    return Ok(());
                }
            }
        }
    }

    /// Those of one server, as the first bot with a working token sees them. Without Discord there are none.
    async fn list_channels(&self) -> Result<Vec<SurveyedChannel>, String> {
        let signed_in = self.plan.bots.iter().find_map(|bot| Some((bot, bot.account.as_ref()?)));
        let Some((bot, account)) = signed_in else { return Ok(Vec::new()) };
        let fleet = self.project.preview(&self.plan)?;
        let Some(spec) = fleet.bot(&bot.key.as_str().into()) else { return Ok(Vec::new()) };
        let surveyor = self.surveyor(&fleet, spec);
        let unlisted = |error: SendError| {
            tell(&format!("The channels cannot be listed: {error}"));
            Vec::new()
        };
        let server = loop {
            let servers = match patiently(surveyor.servers()).await {
                Ok(servers) => servers,
                Err(error) => return Ok(unlisted(error)),
            };
            let mut options: Vec<_> = servers.iter().map(|(_, name)| name.clone()).collect();
            let title = match servers.is_empty() {
                true => format!("{} is in no server yet. Invite it with the link above.", bot.name),
                false => "Which server's channels do you want to pick from?".into(),
            };
            options.extend(["Look again", "Pick no channels now"].map(String::from));
            let chosen = console::choose(&title, &options).await?;
            match servers.get(chosen) {
                Some((server, _)) => break *server,
                None if chosen > servers.len() => return Ok(Vec::new()),
                None => {}
            }
        };
        let mut channels = match patiently(surveyor.server(server, account.user)).await {
            Ok(server) => server.channels,
            Err(error) => return Ok(unlisted(error)),
        };
        channels
            .retain(|it| matches!(it.form, ChannelForm::Text | ChannelForm::Forum) && it.rights.contains(&Right::View));
        if channels.is_empty() {
            tell(&format!("{} can see no text channel there. `greenroom doctor` will say what to change.", bot.name));
        }
        Ok(channels)
    }
}

async fn pick<'a>(channels: &'a [SurveyedChannel], otherwise: &str) -> Result<Vec<&'a SurveyedChannel>, String> {
    if channels.is_empty() {
        return Ok(Vec::new());
    }
    let label = |channel: &SurveyedChannel| {
        let note = match channel.form {
            ChannelForm::Forum => " (a forum)",
            _ if !channel.rights.contains(&Right::Send) => " (it may not post there yet)",
            _ => "",
        };
        format!("#{}{note}", channel.name)
    };
    console::list("Which channels should be answered in?", &channels.iter().map(label).collect::<Vec<_>>());
    let question = format!("Numbers, as in 1 3 (Enter for {otherwise})");
    let picked = console::ask_until(&question, "", |answer| numbers(answer, channels.len())).await?;
    Ok(picked.into_iter().map(|index| &channels[index]).collect())
}
