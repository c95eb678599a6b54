//! A database in memory, on tokio's clock, and one node's connection to it.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use greenroom_domain::{BotKey, NodeCard, NodeReport, Offer, ports::*};
use parking_lot::Mutex;
use tokio::{sync::mpsc, time::Instant};

#[derive(Default)]
pub struct Tables {
    nodes: Vec<Row>,
    leases: BTreeMap<BotKey, Lease>,
    locks: BTreeMap<String, Epoch>,
}

struct Row {
    node: Enrolled,
    joined: Instant,
    renewed: Instant,
    mail: mpsc::Sender<Mail>,
}

impl Tables {
    fn living(&mut self) -> impl Iterator<Item = &mut Row> {
        self.nodes.iter_mut().filter(|row| row.renewed.elapsed() < row.node.lease)
    }

    fn row(&mut self, epoch: Epoch) -> StoreResult<&mut Row> {
        self.living().find(|row| row.node.epoch == epoch).ok_or(StoreError::Fenced)
    }
}

pub struct Wire {
    tables: Arc<Mutex<Tables>>,
    pub is_cut: AtomicBool,
    mail: (mpsc::Sender<Mail>, tokio::sync::Mutex<mpsc::Receiver<Mail>>),
}

impl Wire {
    pub fn to(tables: &Arc<Mutex<Tables>>) -> Arc<Self> {
        let (sender, receiver) = mpsc::channel(1024);
        Arc::new(Self { tables: tables.clone(), is_cut: false.into(), mail: (sender, receiver.into()) })
    }

    async fn with<T>(&self, op: impl FnOnce(&mut Tables) -> StoreResult<T>) -> StoreResult<T> {
        while self.is_cut.load(Ordering::Relaxed) {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        op(&mut self.tables.lock())
    }
}

#[async_trait]
impl Commons for Wire {
    async fn join(&self, card: NodeCard, lease: Duration) -> StoreResult<Admitted> {
        self.with(|tables| {
            let (epoch, (report, age, silence), now) =
                (Epoch(tables.nodes.len() as u64 + 1), Default::default(), Instant::now());
            let node = Enrolled { epoch, card: card.into(), report, age, lease, silence };
            tables.nodes.push(Row { node, joined: now, renewed: now, mail: self.mail.0.clone() });
            Ok(Admitted { epoch, slot: epoch.0 as u8 })
        })
        .await
    }

    async fn renew(&self, epoch: Epoch) -> StoreResult<()> {
        self.with(|tables| tables.row(epoch).map(|row| row.renewed = Instant::now())).await
    }

    async fn leave(&self, epoch: Epoch) -> StoreResult<()> {
        self.with(|tables| tables.row(epoch).map(|row| row.node.lease = Duration::ZERO).or(Ok(()))).await
    }

    async fn publish(&self, epoch: Epoch, card: Option<NodeCard>, report: Option<NodeReport>) -> StoreResult<()> {
        self.with(|tables| {
            let node = &mut tables.row(epoch)?.node;
            node.card = card.map_or(node.card.clone(), Arc::new);
            node.report = report.map_or(node.report.clone(), Arc::new);
            Ok(())
        })
        .await
    }

    async fn roll(&self) -> StoreResult<Roll> {
        let now =
            |row: &mut Row| Enrolled { age: row.joined.elapsed(), silence: row.renewed.elapsed(), ..row.node.clone() };
        self.with(|tables| Ok(Roll { leases: tables.leases.clone().into(), nodes: tables.living().map(now).collect() }))
            .await
    }

    async fn take(&self, epoch: Epoch, bots: Vec<Offer>) -> StoreResult<Vec<BotKey>> {
        self.with(|tables| {
            let (node, mut taken) = (tables.row(epoch)?.node.card.name.clone(), Vec::new());
            for Offer { bot, login, .. } in bots {
                let holder = tables.leases.get(&bot).map(|lease| lease.holder);
                if holder.is_none_or(|holder| holder == epoch || tables.row(holder).is_err()) {
                    tables.leases.insert(bot.clone(), Lease { holder: epoch, login, node: node.clone() });
                    taken.push(bot);
                }
            }
            Ok(taken)
        })
        .await
    }

    async fn release(&self, epoch: Epoch, bots: Vec<BotKey>) -> StoreResult<()> {
        self.with(|tables| {
            tables.leases.retain(|bot, lease| lease.holder != epoch || !bots.contains(bot));
            Ok(())
        })
        .await
    }

    async fn confirm(&self, epoch: Epoch, bot: BotKey) -> StoreResult<()> {
        self.with(|tables| {
            tables.row(epoch)?;
            tables.leases.get(&bot).filter(|lease| lease.holder == epoch).map(drop).ok_or(StoreError::Fenced)
        })
        .await
    }

    async fn try_lock(&self, epoch: Epoch, name: String) -> StoreResult<bool> {
        self.with(|tables| {
            tables.row(epoch)?;
            let holder = tables.locks.get(&name).copied().filter(|holder| tables.row(*holder).is_ok());
            tables.locks.insert(name, holder.unwrap_or(epoch));
            Ok(holder.is_none_or(|holder| holder == epoch))
        })
        .await
    }

    async fn unlock(&self, epoch: Epoch, name: String) -> StoreResult<()> {
        self.with(|tables| {
            tables.locks.retain(|lock, holder| (lock, *holder) != (&name, epoch));
            Ok(())
        })
        .await
    }

    async fn send(&self, from: Epoch, to: Option<Epoch>, text: String) -> StoreResult<()> {
        self.with(|tables| {
            tables.row(from)?;
            for row in tables.living().filter(|row| to.map_or(row.node.epoch != from, |to| row.node.epoch == to)) {
                row.mail.try_send(Mail::Letter { from, text: text.clone() }).unwrap();
            }
            Ok(())
        })
        .await
    }

    async fn receive(&self) -> Mail {
        self.mail.1.lock().await.recv().await.unwrap()
    }

    async fn shelf_changes(&self, epoch: Epoch) -> StoreResult<ShelfChanges> {
        self.with(|tables| tables.row(epoch).map(|_| ShelfChanges::default())).await
    }
}
