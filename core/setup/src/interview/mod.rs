//! Fills in a plan: from the flags, from what can be found out, and by asking.

mod bot;
mod channels;
mod model;
mod token;

use greenroom_config::FleetFile;
use greenroom_domain::{
    UserId,
    ports::{ModelSurveyor, Surveyors},
    spec::Fleet,
};

use crate::{
    BotWishes, FleetWishes, SetupError, Wishes,
    console::{self, tell},
    parse_id,
    plan::Plan,
    project::Project,
};

const ANY_MODEL: &str = "--model-url URL   an OpenAI-compatible server, with --model NAME unless it lists its models
  --local           or a small model that runs in this process";

pub struct Interview<'a> {
    project: &'a Project,
    wishes: &'a Wishes,
    discord: &'a dyn Surveyors,
    may_ask: bool,
    plan: Plan,
}

impl<'a> Interview<'a> {
    pub fn new(project: &'a Project, wishes: &'a Wishes, discord: &'a dyn Surveyors) -> Self {
        let may_ask = console::has_terminal() && !wishes.takes_defaults;
        Self { project, wishes, discord, may_ask, plan: Plan::default() }
    }

    pub async fn for_fleet(mut self, wishes: &FleetWishes, models: &dyn ModelSurveyor) -> Result<Plan, SetupError> {
        if self.wishes.bots.is_empty() && !self.may_ask && !self.wishes.takes_defaults {
            return Err(SetupError::Usage(format!(
                "there is no terminal to ask at, so `init` needs flags:

  --bot NAME        a bot's name

and, unless a model server is running on this machine, one of:

  {ANY_MODEL}

Or give --yes, for a bot named Ada and the first model that is found. `greenroom init --help` lists the rest."
            )));
        }
        if self.may_ask {
            tell("Enter takes the answer in brackets. Nothing is written before the end, so Ctrl-C is safe.");
        }
        let plan = &mut self.plan;
        (plan.listen, plan.api_url) = (wishes.listen.clone(), wishes.api_url.clone());
        plan.operators.clone_from(&wishes.operators);
        wishes.channels.iter().for_each(|(name, id)| plan.declare(name.as_deref().unwrap_or("lobby"), *id));
        wishes.ops_channel.into_iter().for_each(|id| plan.send_alerts_to("ops", id));

        self.settle_model(wishes, models).await?;
        let named = self.wishes.bots.iter().map(|name| Some(name.as_str()));
        for name in named.chain(self.wishes.bots.is_empty().then_some(None)) {
            self.add_bot(name, &BotWishes::default(), &[]).await?;
        }
        while self.may_ask && self.wishes.bots.is_empty() && console::confirm("\nAdd another bot?").await? {
            self.add_bot(None, &BotWishes::default(), &[]).await?;
        }
        if self.may_ask && self.plan.channels.is_empty() {
            self.declare_channels().await?;
        }
        if self.plan.operators.is_empty() {
            self.settle_operator().await?;
        }
        Ok(self.plan)
    }

    pub async fn for_bot(mut self, wishes: &BotWishes, fleet: &Fleet) -> Result<Plan, SetupError> {
        let file = FleetFile::open(&self.project.file)?;
        let (models, inherited) = (file.keys("models"), file.keys("defaults"));
        let must_choose = wishes.model.is_none() && !inherited.iter().any(|key| key == "model");
        let missing = [
            self.wishes
                .bots
                .is_empty()
                .then(|| "\n  NAME          the bot's name, as in `greenroom init bot Bram`".into()),
            (must_choose && models.len() > 1 && !self.wishes.takes_defaults)
                .then(|| format!("\n  --model KEY   one of {}", models.join(", "))),
        ];
        let missing: String = missing.into_iter().flatten().collect();
        if !self.may_ask && !missing.is_empty() {
            return Err(SetupError::Usage(format!(
                "with no terminal to ask at, or with --yes, `init bot` needs:\n{missing}"
            )));
        }
        let model = match must_choose {
            true if self.may_ask && models.len() > 1 => {
                models.get(console::choose("Which model should it use?", &models).await?).cloned()
            }
            true => models.first().cloned(),
            false => wishes.model.clone(),
        };
        let wishes = BotWishes { model, token_env: wishes.token_env.clone(), channels: wishes.channels.clone() };
        let taken: Vec<_> = fleet.bots.iter().map(|bot| bot.token_env.as_str()).collect();
        self.add_bot(self.wishes.bots.first().map(String::as_str), &wishes, &taken).await?;
        if self.may_ask && wishes.channels.is_empty() {
            self.assign_channels(fleet).await?;
        }
        Ok(self.plan)
    }

    async fn settle_operator(&mut self) -> Result<(), String> {
        let owner = self.plan.bots.iter().find_map(|bot| bot.account.as_ref()?.owner);
        let operator = if self.may_ask {
            tell("\nOnly operators get answers at first. To find your Discord user id, turn on Developer Mode under");
            tell("User Settings → Advanced, then right-click your name and choose Copy User ID.");
            let (question, default) = match owner {
                Some(owner) => ("Your user id (Enter for the application's owner)", owner.to_string()),
                None => ("Your user id (Enter to add it later)", String::new()),
            };
            let read = |answer: &str| (!answer.is_empty()).then(|| parse_id(answer).map(UserId)).transpose();
            console::ask_until(question, &default, read).await?
        } else {
            owner.inspect(|owner| tell(&format!("The application's owner, {owner}, is the operator.")))
        };
        self.plan.operators.extend(operator);
        Ok(())
    }
}
