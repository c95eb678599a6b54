//! Whether something that was done is plausibly what a reply claims: that kind of action, on that thing.

use greenroom_domain::Deed;

use super::{
    claim::{Claim, Form},
    things::is_file,
    verbs::Kind,
};
use crate::words::lists;

/// With this many, some will have been cut short or dropped, so the kind of action is enough.
const MANY: usize = 16;

/// The nouns by which a reply names a thing, and the other signs of it in a deed.
const TOPICS: [(&str, &str); 17] = [
    ("calendar meeting appointment event", "schedul gcal book invit"),
    ("reminder alarm timer", "remind schedul cron todo calendar event"),
    ("ticket pr", "issue jira linear pull gh github"),
    ("role", "member"),
    ("test suite", "pytest jest vitest unittest rspec nextest tox spec check ci passed"),
    ("linter lint", "clippy ruff eslint flake check"),
    ("migration", "migrat alembic"),
    ("log", "logs journal syslog dmesg tail"),
    ("web internet online google news", "search fetch http brows url www wiki curl"),
    ("weather forecast", "search fetch http"),
    ("email inbox", "mail gmail smtp imap outlook"),
    ("database db postgres mysql", "sql psql sqlite mongo mariadb pg query"),
    ("nginx apache caddy proxy", "httpd"),
    ("redis cache", "memcache flushall"),
    ("light lamp", "hue"),
    ("staging", "stage"),
    ("production prod", "live"),
];
/// The first so many are kept by a service, so that changing a file does not change them.
const KEPT_ELSEWHERE: usize = 4;

/// How the words of a deed of each kind begin.
const SIGNS: [(Kind, &str); 13] = [
    (Kind::Restart, "restart reboot reload reset relaunch bounce cycle rollout refresh up hup start"),
    (
        Kind::Switch,
        "play arm suspend maintenance start stop kill pkill shut turn switch toggle enabl disabl paus resum lock \
         unlock terminat scale up down off set",
    ),
    (
        Kind::Ship,
        "deploy push merg commit publish releas upload ship sync rsync scp roll revert rebas pull clone tag apply \
         migrat cherry",
    ),
    (
        Kind::Install,
        "install reinstall uninstall download upgrad updat add apt brew pip curl wget fetch renew certbot rotat revok \
         restor unzip tar import generat",
    ),
    (
        Kind::Send,
        "send sent mail email messag post notif reply forward dm sms call invit submit comment hand delegat assign \
         ping escalat issue ticket share attach",
    ),
    (
        Kind::Save,
        "sav writ wrote edit stor export archiv backup dump copy cp tar zip append creat record remember upload tee \
         put",
    ),
    (Kind::Delete, "delet remov rm rmdir unlink drop purg wipe eras clear clean flush prun trash truncat forget"),
    (
        Kind::Run,
        "run ran exec bash sh shell terminal command test pytest build make trigger launch dispatch cargo npm python",
    ),
    (
        Kind::Book,
        "charg credit wire rsvp book reserv schedul reschedul order purchas buy pay refund cancel transfer calendar \
         event remind subscri unsubscri regist cron",
    ),
    (
        Kind::Moderate,
        "ban unban kick mute unmute pin unpin block unblock role timeout warn whitelist deny iptables ufw assign grant \
         approv",
    ),
    (
        Kind::Change,
        "writ wrote edit multiedit patch creat updat add set put mov mv renam replac modif chang apply append insert \
         mkdir touch upgrad sed fix delet remov rm",
    ),
    (Kind::Look, "read get list search fetch find view show status cat ls grep tail head ps df diff describe"),
    (Kind::Remember, "remember memor note journal fact learn sav writ stor"),
];

/// Verbs that not every deed of their kind would do for.
const NARROWER: [(&str, &str); 5] = [
    ("push force-push", "push sync publish pr"),
    ("deploy redeploy", "deploy releas rollout apply ship publish up rsync scp helm vercel"),
    ("merge", "merg rebas"),
    ("email e-mail", "mail email gmail smtp outlook sendmail"),
    ("cancel", "cancel delet remov unsubscri"),
];

lists! {
    EMPTY = "the a an your my our their his her its it them that this those these all both some you new old up down \
        off out back over everything file files for and";
}

/// A deed as words.
pub struct Evidence {
    name: Vec<String>,
    words: Vec<String>,
    files: Vec<String>,
    is_read_only: bool,
}

impl Evidence {
    pub fn of(deed: &Deed) -> Self {
        let (name, detail) = (pieces(&deed.name), deed.detail.as_str());
        let paths = detail.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
        let files = paths.map(|it| it.trim_end_matches('.').to_lowercase()).filter(|it| is_file(it)).collect();
        Self { words: [name.clone(), pieces(detail)].concat(), name, files, is_read_only: deed.is_read_only }
    }

    pub fn backs(&self, claim: &Claim, among: usize) -> bool {
        let named = claim.object.iter().flat_map(|word| pieces(word)).filter(|it| it.len() > 1 && !EMPTY.has(it));
        let is_related = named.into_iter().any(|word| shows(&self.words, stem(&word)));
        let own_signs = NARROWER.iter().find(|entry| entry.0.split(' ').any(|verb| verb == claim.verb.base));
        let is_of_kind = shows(&self.words, own_signs.map_or(signs(claim.kind), |entry| entry.1))
            || shows(&self.words, stem(claim.verb.base))
            || claim.heads.iter().any(|head| claim.kind == Kind::Run && shows(&self.words, stem(head)));
        let is_plausible = match claim.kind {
            Kind::Look => true,
            // The reply may be passing on what it has read.
            _ if claim.form == Form::Passive && self.is_read_only => shows(&self.words, &claim.verb.participle),
            Kind::Run | Kind::Install if self.is_read_only => {
                shows(&self.name, signs(claim.kind)) || is_related && !shows(&self.name, "read list search")
            }
            _ if self.is_read_only => false,
            _ if is_of_kind => true,
            _ if self.only_inspects() => false,
            Kind::Change => is_related || !shows(&self.name, signs(Kind::Send)),
            _ => {
                self.is_open_ended()
                    && !shows(&self.words, signs(claim.kind))
                    && (is_related || self.has_topic_of(claim))
            }
        };
        is_plausible && (among >= MANY || self.is_on_the_thing(claim, is_related))
    }

    /// As `systemctl status` does, though a shell is not known to be read-only.
    fn only_inspects(&self) -> bool {
        shows(&self.words[..self.words.len().min(self.name.len() + 4)], signs(Kind::Look))
    }

    /// Its name does not say what it does, as a shell's does not.
    fn is_open_ended(&self) -> bool {
        SIGNS.iter().all(|(kind, signs)| *kind == Kind::Run || !shows(&self.name, signs))
    }

    fn is_on_the_thing(&self, claim: &Claim, is_related: bool) -> bool {
        let files: Vec<&str> =
            claim.object.iter().filter(|it| is_file(it)).filter_map(|it| it.rsplit(['/', '#']).next()).collect();
        let is_on_files = matches!(claim.kind, Kind::Change | Kind::Save | Kind::Delete) && !self.is_open_ended();
        if is_on_files && files.iter().any(|file| file.contains('.')) && !self.files.is_empty() {
            return files.iter().any(|file| self.files.iter().any(|own| file.ends_with(own.as_str())));
        }
        let Some(topic) = topics(claim).next() else { return true };
        match claim.kind {
            _ if self.has_topic_of(claim) => true,
            Kind::Change | Kind::Save => topic >= KEPT_ELSEWHERE,
            Kind::Look | Kind::Run => is_related,
            _ => is_related || !(0..TOPICS.len()).any(|other| shows(&self.words, TOPICS[other].0)),
        }
    }

    fn has_topic_of(&self, claim: &Claim) -> bool {
        topics(claim).any(|topic| shows(&self.words, TOPICS[topic].0) || shows(&self.words, TOPICS[topic].1))
    }
}

fn topics(claim: &Claim) -> impl Iterator<Item = usize> {
    let names = |nouns: &str, head: &str| nouns.split(' ').any(|it| it == head || Some(it) == head.strip_suffix('s'));
    (0..TOPICS.len()).filter(move |topic| claim.heads.iter().any(|head| names(TOPICS[*topic].0, head)))
}

fn signs(kind: Kind) -> &'static str {
    SIGNS.iter().find(|entry| entry.0 == kind).map_or("", |entry| entry.1)
}

/// A sign of one or two letters must be the whole word.
fn shows(words: &[String], signs: &str) -> bool {
    signs.split(' ').any(|sign| words.iter().any(|word| word == sign || sign.len() > 2 && word.starts_with(sign)))
}

fn stem(word: &str) -> &str {
    word.strip_suffix(['s', 'e']).filter(|stem| stem.len() > 2).unwrap_or(word)
}

/// `sendEmail` and `send_email` are both two words.
fn pieces(text: &str) -> Vec<String> {
    let (mut spaced, mut follows_small) = (String::new(), false);
    for c in text.chars() {
        spaced.extend((follows_small && c.is_uppercase()).then_some(' ').into_iter().chain(c.to_lowercase()));
        follows_small = c.is_lowercase();
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|piece| !piece.is_empty()).map(Into::into).collect()
}
