//! What each watchdog watches.

use greenroom_conversation::allowances;
use greenroom_domain::UserId;

use crate::Generation;

macro_rules! concerns {
    ($($variant:ident $name:literal $recovery:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Concern {
            $($variant,)*
        }

        impl Concern {
            pub const ALL: [Self; [$($name,)*].len()] = [$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// How its notice of recovery goes on after the subject.
            pub fn recovery(self) -> &'static str {
                match self {
                    $(Self::$variant => $recovery,)*
                }
            }
        }
    };
}

concerns! {
    Connections "connections" "is connected again",
    Gateways "gateways" "hears again",
    Models "models" "is serving again",
    Decisions "decisions" "considers messages again",
    Turns "turns" "answers again",
    Stuck "stuck" "has no stuck turn any more",
    Budgets "budgets" "has room again",
    Files "files" "has been reloaded",
    Plugins "plugins" "is out of quarantine",
    Restarts "restarts" "is steady again",
    Mailboxes "mailboxes" "has caught up",
    Store "store" "works again",
    Speech "speech" "is serving again",
    Calls "calls" "is in its call again",
    Deafness "ears" "hears its room again",
    Decryption "decryption" "decrypts speech again",
    Wakes "wakes" "has woken a bot again",
    Playback "playback" "is heard again",
    Audits "audits" "is understood again",
    Features "features" "works again",
    Cluster "cluster" "is no longer a concern",
}

impl Concern {
    /// A spent budget or a quarantine outlasts a restart, and so must the memory of having said so.
    pub fn memo(self) -> Option<String> {
        matches!(self, Self::Budgets | Self::Plugins).then(|| format!("alarms/{}", self.name()))
    }

    /// Whether its subjects are bots that only their own node can watch.
    pub fn is_the_holders(self) -> bool {
        matches!(self, Self::Connections | Self::Gateways | Self::Turns | Self::Stuck)
            || matches!(self, Self::Calls | Self::Deafness | Self::Decryption | Self::Playback | Self::Audits)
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
            Self::Files
            | Self::Plugins
            | Self::Restarts
            | Self::Mailboxes
            | Self::Store
            | Self::Features
            | Self::Cluster => true,
        }
    }
}
