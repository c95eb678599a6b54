//! Which faults come, in which order. They come in rounds, after each of which the fleet may catch up. That keeps the
//! run inside the limits at which the product gives up on purpose, and says so.

use greenroom_rig::Shutdown;
use greenroom_stage::Route;
use rand::prelude::*;

use super::cast::BOT_COUNT;

/// A turn is set aside after 12 attempts, or 5 crashes. A round also has one SIGTERM, and may crash one turn more.
const KILLS_PER_ROUND: usize = 4;
const CRASHES_PER_ROUND: usize = 3;
/// In a cluster most faults can cost a turn an attempt, and each kill takes a lease's time.
const FAULTS_PER_CLUSTER_ROUND: usize = 5;
const KILLS_PER_DEAL: usize = 2;
/// A channel holds 256 turns.
const MOST_MESSAGES_PER_ROUND: usize = 400;
/// Each round of the first deal has every other fault. Later ones have this share, since most wait for their effect.
const LATER_SHARE: f64 = 0.35;

/// Dealt in full before any comes again, so that a short run has them all. Few lose a session, since a token's
/// IDENTIFYs are five seconds apart, and capped for the day.
const KILLS: [(Moment, Outage); 8] = [
    (Moment::Any, Outage::Brief),
    (Moment::Any, Outage::Brief),
    (Moment::Any, Outage::OneSessionExpires),
    (Moment::ResponseHeld, Outage::Brief),
    (Moment::ResponseHeld, Outage::NoncesExpire),
    (Moment::ResponseHeld, Outage::Long),
    (Moment::SurplusDeleted, Outage::Brief),
    (Moment::MidReply, Outage::NoncesExpire),
];

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Kill(Moment, Outage),
    Terminate,
    CrashActor { by_panic: bool },
    DropSocket,
    InvalidateSession { resumable: bool },
    Rest { bot: usize, route: Route, trouble: Trouble },
    Reload,
    Node(NodeFault),
}

/// Each strikes the node that holds the bot at hand, or the database.
#[derive(Clone, Copy, Debug)]
pub enum NodeFault {
    /// Past its lease, as is the next.
    FreezeMidReply,
    Freeze,
    /// From the database alone.
    CutOff(Break),
    Drain,
    RestartDatabase(Shutdown),
    /// For longer than the lease.
    LoseDatabase(Shutdown),
    KillClusterActor,
}

#[derive(Clone, Copy, Debug)]
pub enum Break {
    Reset,
    Silence,
}

#[derive(Clone, Copy, Debug)]
pub enum Moment {
    /// Also while it starts, or reads what it has missed.
    Any,
    /// Discord has a post, and the program does not know it.
    ResponseHeld,
    /// Several chunks of a reply show, and more is to come.
    MidReply,
    /// A shorter attempt has deleted a chunk, which the next attempt will need.
    SurplusDeleted,
}

#[derive(Clone, Copy, Debug)]
pub enum Outage {
    Brief,
    NoncesExpire,
    OneSessionExpires,
    /// Every nonce and session expires, and a thread is opened meanwhile.
    Long,
}

#[derive(Clone, Copy, Debug)]
pub enum Trouble {
    LostResponse,
    RateLimited,
    ServerError,
}

pub struct Plan {
    pub rounds: Vec<Vec<Fault>>,
    pub messages_per_fault: usize,
    /// How often a fault is tried if it hits nothing.
    pub tries: usize,
}

impl Plan {
    pub fn new(seed: u64, messages: usize, kills: usize) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let count = kills.div_ceil(KILLS_PER_ROUND).max(messages.div_ceil(MOST_MESSAGES_PER_ROUND)).max(1);
        let deals = std::iter::repeat_with(|| shuffled(KILLS, &mut rng));
        let kills: Vec<_> = deals.flatten().take(count * KILLS_PER_ROUND).collect();
        let mut rounds: Vec<_> = kills.chunks(KILLS_PER_ROUND).map(|kills| round(kills, &mut rng)).collect();
        for round in rounds.iter_mut().skip(KILLS.len() / KILLS_PER_ROUND) {
            round.retain(|fault| matches!(fault, Fault::Kill(..)) || rng.random_bool(LATER_SHARE));
        }
        let messages_per_fault = messages.div_ceil(rounds.iter().map(Vec::len).sum());
        // Whatever was left open by mistake would be answered again after this.
        rounds.push(vec![Fault::Kill(Moment::Any, Outage::Brief)]);
        Self { rounds, messages_per_fault, tries: 1 }
    }

    /// Each deal has every kind of fault, and about `messages` questions.
    pub fn for_cluster(seed: u64, deals: usize, messages: usize) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let kills = std::iter::repeat_with(|| shuffled(KILLS, &mut rng)).flatten();
        let kills: Vec<_> = kills.take(deals * KILLS_PER_DEAL).collect();
        let mut rounds: Vec<_> = kills.chunks(KILLS_PER_DEAL).flat_map(|kills| deal(kills, &mut rng)).collect();
        let messages_per_fault = (deals * messages).div_ceil(rounds.iter().map(Vec::len).sum());
        // Whatever was left open by mistake would be answered again by a node that joins.
        rounds.push(vec![Fault::Terminate]);
        Self { rounds, messages_per_fault, tries: 5 }
    }
}

fn deal(kills: &[(Moment, Outage)], rng: &mut StdRng) -> Vec<Vec<Fault>> {
    let [one_way, other_way] = shuffled([Shutdown::Fast, Shutdown::Immediate], rng);
    let own = [
        NodeFault::Freeze,
        NodeFault::CutOff(Break::Reset),
        NodeFault::CutOff(Break::Silence),
        NodeFault::Drain,
        NodeFault::RestartDatabase(one_way),
        NodeFault::LoseDatabase(other_way),
        NodeFault::KillClusterActor,
    ];
    let faults = shuffled([round(kills, rng), own.map(Fault::Node).into()].concat(), rng);
    // Alone in its round, so that the judge speaks straight after the thaw.
    let first = vec![Fault::Node(NodeFault::FreezeMidReply)];
    [first].into_iter().chain(faults.chunks(FAULTS_PER_CLUSTER_ROUND).map(Vec::from)).collect()
}

fn round(kills: &[(Moment, Outage)], rng: &mut StdRng) -> Vec<Fault> {
    let mut faults = vec![Fault::Terminate, Fault::DropSocket, Fault::Reload];
    faults.push(Fault::InvalidateSession { resumable: rng.random_bool(0.4) });
    faults.extend(kills.iter().map(|&(moment, outage)| Fault::Kill(moment, outage)));
    faults.extend((0..CRASHES_PER_ROUND).map(|n| Fault::CrashActor { by_panic: n % 2 == 0 }));

    let mut write = || *[Route::CreateMessage, Route::CreateMessage, Route::EditMessage].choose(rng).unwrap();
    let troubles: [_; BOT_COUNT] = [
        (Route::CreateMessage, Trouble::LostResponse),
        (write(), Trouble::RateLimited),
        (write(), Trouble::ServerError),
        (*[Route::EditMessage, Route::DeleteMessage].choose(rng).unwrap(), Trouble::LostResponse),
    ];
    // One for each bot, since a request is retried only a few times.
    let dealt = shuffled(troubles, rng).into_iter().enumerate();
    faults.extend(dealt.map(|(bot, (route, trouble))| Fault::Rest { bot, route, trouble }));
    shuffled(faults, rng)
}

fn shuffled<Item, List: AsMut<[Item]>>(mut list: List, rng: &mut StdRng) -> List {
    list.as_mut().shuffle(rng);
    list
}
