//! What the stage cannot show: the portal's rarer switches, categories, timeouts, many servers, and silence.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use async_trait::async_trait;
use greenroom_domain::{Secret, UserId, ports::*, spec::*};

use super::*;
use crate::Verdict;

/// Server `n` has the one channel `n`.
#[derive(Clone, Default)]
struct World {
    servers: u64,
    form: Option<ChannelForm>,
    has_odd_switches: bool,
    is_timed_out: bool,
    is_silent: bool,
    hides_servers: bool,
    asked: Arc<AtomicUsize>,
}

impl Surveyors for World {
    fn surveyor(&self, _: Login) -> Box<dyn Surveyor> {
        Box::new(self.clone())
    }
}

#[async_trait]
impl Surveyor for World {
    async fn account(&self) -> Result<SurveyedAccount, SendError> {
        self.asked.fetch_add(1, Ordering::Relaxed);
        if self.is_silent {
            std::future::pending::<()>().await;
        }
        Ok(SurveyedAccount {
            user: UserId(3),
            name: "Ada".into(),
            application: 4,
            owner: None,
            reads_content: true,
            has_interactions_url: self.has_odd_switches,
            needs_code_grant: self.has_odd_switches,
        })
    }

    async fn logins(&self) -> Result<LoginAllowance, SendError> {
        Ok(LoginAllowance { total: 1000, remaining: 1000, reserve: 3, refills_in: Duration::ZERO })
    }

    async fn servers(&self) -> Result<Vec<(ServerId, String)>, SendError> {
        Ok((1..=self.servers).map(|id| (ServerId(id), format!("server {id}"))).collect())
    }

    async fn server(&self, server: ServerId, _: UserId) -> Result<SurveyedServer, SendError> {
        self.asked.fetch_add(1, Ordering::Relaxed);
        if self.hides_servers {
            return Err(SendError::Gone("no such server".into()));
        }
        let channel = SurveyedChannel {
            id: ChannelId(server.0),
            name: "talk".into(),
            form: self.form.unwrap_or(ChannelForm::Text),
            is_age_restricted: false,
            rights: Right::ALL.into_iter().filter(|right| *right != Right::SendInThreads).collect(),
        };
        Ok(SurveyedServer { roles: BTreeSet::new(), is_timed_out: self.is_timed_out, channels: vec![channel] })
    }

    async fn locate(&self, channel: ChannelId) -> Result<Whereabouts, SendError> {
        Ok(Whereabouts::Server { server: ServerId(channel.0), parent: None })
    }

    async fn has_member(&self, _: ServerId, _: UserId) -> Result<bool, SendError> {
        Ok(true)
    }
}

async fn said(world: &World, bots: usize, channel: u64, verdict: Verdict) -> Vec<String> {
    let bot = |number| {
        let model = ModelChoice { model: "home".into(), settings: ModelSettings::default() };
        let bot = BotSpec::new(&format!("bot{number}"), "TOKEN", Secret::new("token"), model);
        Arc::new(BotSpec { channels: Some([ChannelId(channel)].into()), ..bot })
    };
    let fleet = Fleet { bots: (0..bots).map(bot).collect(), ..Fleet::default() };
    let findings = examine_discord(&fleet, world, Duration::from_secs(20)).await.into_iter();
    findings.filter(|it| it.verdict == verdict).map(|it| it.message + "; " + &it.remedy.unwrap_or_default()).collect()
}

async fn check(world: World, failures: &[&str]) {
    let said = said(&world, 1, 1, Verdict::Failure).await;
    assert_eq!(said.len(), failures.len(), "{said:?}");
    assert!(said.iter().zip(failures).all(|(said, words)| said.contains(words)), "{said:?}");
}

#[tokio::test]
async fn each_failure_names_the_setting_in_discord() {
    let one = || World { servers: 1, ..World::default() };
    let switched = World { has_odd_switches: true, ..World::default() };
    check(one(), &[]).await;
    check(switched, &["empty Interactions Endpoint URL", "turn off Requires OAuth2 Code Grant"]).await;
    check(World { is_timed_out: true, ..one() }, &["Remove Timeout"]).await;
    check(World { form: Some(ChannelForm::Other), ..one() }, &["is a category"]).await;
    check(World { form: Some(ChannelForm::Forum), ..one() }, &["lacks Send Messages in Threads"]).await;
}

#[tokio::test]
async fn a_server_that_cannot_be_read_hides_nothing_of_the_account() {
    let world = World { servers: 1, hides_servers: true, has_odd_switches: true, ..World::default() };
    check(world, &["no such server", "empty Interactions Endpoint URL"]).await;
}

#[tokio::test]
async fn of_many_servers_only_the_first_and_those_with_its_channels_are_surveyed() {
    let world = World { servers: 500, ..World::default() };
    let warnings = said(&world, 1, 400, Verdict::Warning).await;
    assert!(warnings[0].starts_with("it lacks Send Messages in Threads in 400"), "{warnings:?}");
    assert_eq!(world.asked.load(Ordering::Relaxed), 1 + 10 + 1);
}

#[tokio::test(start_paused = true)]
async fn a_silent_discord_is_not_waited_for_by_every_bot() {
    let (world, began) = (World { is_silent: true, ..World::default() }, tokio::time::Instant::now());
    let failures = said(&world, 1000, 1, Verdict::Failure).await;
    assert_eq!(failures.len(), 1000);
    assert!(failures.iter().all(|it| it.contains("did not answer within 20s") && it.contains("discord.api_url")));
    assert!(began.elapsed() < Duration::from_secs(60) && world.asked.load(Ordering::Relaxed) < 100);
}
