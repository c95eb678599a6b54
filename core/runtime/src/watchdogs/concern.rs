//! What each watchdog watches.

use greenroom_conversation::allowances;
use greenroom_domain::UserId;

use crate::Generation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concern {
    Connections,
    Gateways,
    Models,
    Decisions,
    Turns,
    Stuck,
    Budgets,
    Files,
    Plugins,
    Restarts,
    Mailboxes,
    Store,
    Speech,
    Calls,
    Deafness,
    Decryption,
    Wakes,
    Playback,
    Audits,
    Features,
}

impl Concern {
    pub const ALL: [Self; 20] = {
        use Concern::*;
        [
            Connections,
            Gateways,
            Models,
            Decisions,
            Turns,
            Stuck,
            Budgets,
            Files,
            Plugins,
            Restarts,
            Mailboxes,
            Store,
            Speech,
            Calls,
            Deafness,
            Decryption,
            Wakes,
            Playback,
            Audits,
            Features,
        ]
    };

    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// How its notice of recovery goes on after the subject.
    pub fn recovery(self) -> &'static str {
        self.words().1
    }

    /// A spent budget or a quarantine outlasts a restart, and so must the memory of having said so.
    pub fn memo(self) -> Option<String> {
        matches!(self, Self::Budgets | Self::Plugins).then(|| format!("alarms/{}", self.name()))
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Connections => ("connections", "is connected again"),
            Self::Gateways => ("gateways", "hears again"),
            Self::Models => ("models", "is serving again"),
            Self::Decisions => ("decisions", "considers messages again"),
            Self::Turns => ("turns", "answers again"),
            Self::Stuck => ("stuck", "has no stuck turn any more"),
            Self::Budgets => ("budgets", "has room again"),
            Self::Files => ("files", "has been reloaded"),
            Self::Plugins => ("plugins", "is out of quarantine"),
            Self::Restarts => ("restarts", "is steady again"),
            Self::Mailboxes => ("mailboxes", "has caught up"),
            Self::Store => ("store", "works again"),
            Self::Speech => ("speech", "is serving again"),
            Self::Calls => ("calls", "is in its call again"),
            Self::Deafness => ("ears", "hears its room again"),
            Self::Audits => ("audits", "is understood again"),
            Self::Decryption => ("decryption", "decrypts speech again"),
            Self::Wakes => ("wakes", "has woken a bot again"),
            Self::Features => ("features", "works again"),
            Self::Playback => ("playback", "is heard again"),
        }
    }

    /// A subject that has left the file will never recover, so its alarm is forgotten.
    pub fn still_has(self, subject: &str, generation: &Generation) -> bool {
        let Generation { fleet, positions, models, .. } = generation;
        match self {
            Self::Connections | Self::Gateways | Self::Decisions | Self::Turns | Self::Stuck => {
                positions.contains_key(subject)
            }
            Self::Calls | Self::Deafness | Self::Decryption | Self::Playback | Self::Audits => {
                positions.contains_key(subject)
            }
            Self::Speech => generation.speech.has(subject),
            Self::Wakes => fleet.rooms().any(|(room, _)| room.name == subject),
            Self::Models => models.contains_key(subject),
            Self::Budgets => {
                fleet.bots.iter().flat_map(|bot| allowances(fleet, bot, UserId(0), "")).any(|held| held.key == subject)
            }
            Self::Files | Self::Plugins | Self::Restarts | Self::Mailboxes | Self::Store | Self::Features => true,
        }
    }
}
