//! The contract on PostgreSQL, and what several nodes and a network add to it.

mod connecting;
#[path = "contract/mod.rs"]
mod contract;
mod leases;
mod mail;
mod moving;
mod outages;
mod racing;

use std::{ops::Deref, sync::Arc, time::Duration};

use futures::future::join_all;
use greenroom_domain::{ports::*, spec::DatabaseSpec, *};
use greenroom_rig::{Database, Postgres, eventually};
use greenroom_store::PostgresStore;

use crate::{desk::*, furniture::*, site::new_schema};

const BACKEND: Backend = Backend::Postgres;
/// No lease ends unless a test ends it.
const LEASE: Duration = Duration::from_secs(300);

struct Node {
    commons: Arc<PostgresStore>,
    slot: u8,
    desk: Desk,
}

/// The schema has its user's name, so `Database::sql` finds the tables.
fn spec(url: String) -> DatabaseSpec {
    DatabaseSpec { schema: "greenroom".into(), ..new_schema(url) }
}

async fn join(url: String, name: &str) -> Node {
    let spec = spec(url);
    let commons = Arc::new(PostgresStore::connect(&spec).await.unwrap());
    let Admitted { epoch, slot } = commons.join(card(name), LEASE).await.unwrap();
    assert_eq!(next_mail(&commons).await, Mail::Missed);
    Node { desk: Desk::of(Site::Schema(spec), commons.clone(), epoch), slot, commons }
}

async fn two_nodes() -> (Database, Node, Node) {
    let database = Database::fresh().await;
    let (north, south) = (join(database.url(), "north").await, join(database.url(), "south").await);
    (database, north, south)
}

fn card(name: &str) -> NodeCard {
    NodeCard { name: name.into(), ..NodeCard::default() }
}

async fn next_mail(commons: &PostgresStore) -> Mail {
    tokio::time::timeout(Duration::from_secs(60), commons.receive()).await.expect("no mail came")
}

async fn lapse(database: &Database, node: &Node) {
    database.sql(&format!("update nodes set renewed = now() - lease where epoch = {}", node.epoch.0)).await;
}

async fn until_true(database: &Database, condition: &str) {
    let ask = async || Some(database.sql(&format!("select {condition}")).await).filter(|answer| answer == "t");
    eventually(async || ask().await.ok_or_else(|| condition.to_owned())).await;
}

/// Each write of a record whose key ends so waits, after its checks and before its commit, until `open_gate`.
async fn close_gate(database: &Database, ending: &str) {
    let sql = format!(
        "create table gate as select;
        create function wait() returns trigger language plpgsql as $$ begin
            while exists (select from gate) loop perform pg_sleep(0.01); end loop; return new;
        end $$;
        create trigger wait before update on receipts for each row
        when (current_setting('test.is_gated', true) = 'yes') execute function wait();
        create function mark() returns trigger language plpgsql as $$ begin
            perform set_config('test.is_gated', 'yes', true); return new;
        end $$;
        create trigger mark before insert on records for each row
        when (encode(new.key, 'escape') like '%{ending}') execute function mark()"
    );
    database.sql(&sql).await;
}

async fn until_waiting_for(database: &Database, event: &str) {
    let waiting = format!("from pg_stat_activity where datname = current_database() and wait_event = '{event}'");
    until_true(database, &format!("exists (select {waiting})")).await;
}

async fn open_gate(database: &Database) {
    database.sql("delete from gate").await;
}

impl Node {
    /// Each bot's login is its name.
    async fn take(&self, bots: &[&str]) -> Vec<String> {
        let offers = bots.iter().map(|&bot| Offer { bot: bot.into(), login: bot.into(), group: None }).collect();
        self.commons.take(self.epoch, offers).await.unwrap().iter().map(BotKey::to_string).collect()
    }

    async fn shelve(&self, key: &str, text: &str) -> StoreResult<()> {
        self.store.shelve(self.epoch, vec![(key.into(), Some(Record::of(&text)?))]).await
    }

    async fn shelved(&self, key: &str) -> Option<String> {
        self.store.shelved(key.into()).await.unwrap().map(|record| record.read(key).unwrap())
    }

    async fn changes(&self) -> ShelfChanges {
        self.commons.shelf_changes(self.epoch).await.unwrap()
    }

    async fn spend(&self, limit: u64) -> bool {
        self.store.hold_budget(self.epoch, vec![allowance(limit)], NOW).await.unwrap().is_ok()
    }
}

impl Deref for Node {
    type Target = Desk;

    fn deref(&self) -> &Desk {
        &self.desk
    }
}
