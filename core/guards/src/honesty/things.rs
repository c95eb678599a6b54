//! What a verb acts on, and whether that is real or only part of a story.

use super::verbs::verb;
use crate::words::{is_pause, lists};

lists! {
    /// No story has them, so they are real whoever speaks.
    TECHNICAL = "server service daemon container pod cluster vm instance nginx apache caddy redis postgres postgresql \
        mysql mongodb database db docker kubernetes k8s systemd cron cronjob crontab webhook endpoint api backend \
        frontend app application website repo repository main commit pr github gitlab git jira slack discord trello \
        gmail google dropbox aws s3 npm pypi production prod staging deployment deploy ci pipeline workflow config \
        configuration dns firewall certificate cert ssl cache router wifi laptop pc folder directory spreadsheet email \
        e-mail inbox dm reminder calendar internet online bot hotfix rollback backup migration restart reboot \
        dependency dependencies linter readme dockerfile plugin spotify playlist subscription password vpn amazon \
        wikipedia reddit twitter youtube cloud cpu minecraft todo to-do pdf zoom uber dashboard url thermostat";
    /// Real unless the reply is a story.
    MODERN = "file log test suite build script command code patch fix change update job process worker machine \
        computer system host node disk drive package library version release snapshot setting permission account \
        channel thread role user ticket issue bug timer alarm notification invite appointment reservation booking \
        flight hotel meeting document doc site web query queries token port phone desktop data search scan benchmark \
        environment gateway proxy queue admin moderator mod refund payment invoice screenshot photo image workspace \
        pizza ip nickname";
    /// Real only from a bot that plays no part.
    EVERYDAY = "branch master bucket notion reply message text report table order event task entry record row list \
        note link post form request team support light lamp door heating tv music pizza taxi cab ride room contact \
        restaurant dentist doctor landlord manager boss client customer bill money fund card key session schema index \
        page status weather forecast news price stock availability attachment copy confirmation invitation \
        announcement summary detail call slot cart profile spam metric usage space trash project diagnostic developer \
        engineer staff owner complaint feedback volume temperature";
    pub FICTION = "sword blade dagger bow arrow shield armor armour raven owl pigeon falcon dragon goblin orc troll \
        wizard witch mage spell potion scroll rune wand curse ritual amulet king queen prince princess lord lady \
        milord sire majesty liege knight squire castle kingdom realm throne tavern inn innkeeper dungeon guild village \
        temple guard troop soldier archer army cavalry scout messenger courier envoy horse caravan ship starship \
        shuttle vessel sail cannon crew captain commander ensign admiral lieutenant reactor warp hyperdrive thruster \
        airlock hull torpedo drone droid android mech beacon distress colony planet orbit sector starfleet sensor \
        mainframe bridge gold coin treasure quest traveler traveller adventurer bandit demon vampire ghost portal \
        crystal magic parchment quill vault forge elder council detective suspect hideout bunker outpost choom \
        megacorp coordinates alien specimen corpo netrunner";
    pub PRONOUNS = "it them that this those these everything both him her";
    pub PARTICLES = "up down off on out over back through into in at to for";
    /// They lead from a thing to the place that it is in.
    PLACES = "to in on from into onto at through via under across against of";
    /// The thing has been named by the time that one of these comes.
    pub BOUNDS = "and but so because since which who where when while as if then with without for by about like using \
        before after now just already again too earlier today tomorrow yesterday tonight successfully myself here \
        there below above locally twice anyway yet right straight called named i is are was were has have will should \
        can could would may might";
    EXTENSIONS = "txt md json yaml yml toml ini conf cfg env csv log pdf docx xlsx html css js jsx ts tsx py rs go \
        java rb c h cpp sh sql lock xml png jpg zip gz service";
}

/// How far a speaker is from the real world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Footing {
    Plain,
    Character,
    Story,
}

impl Footing {
    /// Whether `word` names something of the real world, from this speaker.
    pub fn takes_for_real(self, word: &str) -> bool {
        is_file(word)
            || TECHNICAL.has_noun(word)
            || self < Self::Story && (MODERN.has_noun(word) || word.starts_with(['#', '@']))
            || self == Self::Plain && EVERYDAY.has_noun(word)
    }
}

/// What a verb acts on: its phrase, and then each place that follows.
pub struct Object<'a>(pub Vec<&'a [&'a str]>);

impl<'a> Object<'a> {
    pub fn at_start_of(words: &'a [&'a str]) -> Self {
        let is_bound = |at: usize| {
            let is_relative = at > 1 && matches!(words[at], "that" | "you") && !PLACES.has(words[at - 1]);
            let is_purpose = words[at] == "to" && words.get(at + 1).is_some_and(|next| is_infinitive(next));
            let is_sought = at == 0 && words[at] == "for";
            let is_time =
                at > 0 && matches!(words[at], "this" | "a" | "last") && matches!(words[at - 1], "it" | "that");
            (is_pause(words[at]) || BOUNDS.has(words[at]) || is_relative || is_purpose || is_time) && !is_sought
        };
        let end = (0..words.len()).find(|at| is_bound(*at)).unwrap_or(words.len());
        Self(words[..end].split(|word| PLACES.has(word)).filter(|phrase| !phrase.is_empty()).collect())
    }

    pub fn words(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.0.iter().flat_map(|phrase| phrase.iter().copied())
    }

    /// The noun that each phrase ends in.
    pub fn heads(&self) -> impl Iterator<Item = &'a str> + '_ {
        let is_head = |word: &&str| !PARTICLES.has(word) && !word.starts_with(|c: char| c.is_ascii_digit());
        self.0.iter().filter_map(move |phrase| phrase.iter().copied().rfind(is_head))
    }

    pub fn is_pronoun(&self) -> bool {
        let is_bare = |phrase: &[&str]| phrase.iter().all(|it| PRONOUNS.has(it) || PARTICLES.has(it) || *it == "all");
        self.0.first().is_none_or(|phrase| is_bare(phrase))
    }
}

fn is_infinitive(word: &str) -> bool {
    lists! { COMMON = "use be include handle show see help match reflect avoid keep ensure allow work explain"; }
    COMMON.has(word) || verb(word).is_some_and(|verb| verb.base == word && !is_named(word))
}

pub fn is_named(word: &str) -> bool {
    Footing::Plain.takes_for_real(word)
}

pub fn is_file(word: &str) -> bool {
    word.trim_start_matches('#').starts_with('/')
        || word.rsplit_once('.').is_some_and(|(stem, extension)| EXTENSIONS.has(extension) && stem != "node")
}
