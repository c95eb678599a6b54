//! The servers that the file names now, and in a cluster only those of this node's bots. Whoever asks first after a
//! reload or a move brings it up to date.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use greenroom_domain::spec::Fleet;
use greenroom_turn::{Backstage, at_work_here};
use parking_lot::Mutex;

use crate::{catalogue::Catalogue, server::Server, session::Session};

type Servers = BTreeMap<String, Arc<Server>>;

pub struct Roster {
    pub backstage: Arc<dyn Backstage>,
    servers: Mutex<Servers>,
}

impl Roster {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self { backstage, servers: Mutex::default() }
    }

    /// A server whose entry has changed is a new one.
    pub fn current(&self) -> Servers {
        let mut servers = self.servers.lock();
        let fleet = self.backstage.fleet();
        let listed = self.backstage.node().map(|_| self.groups_listed_here(&fleet));
        let is_needed = |name: &str| listed.as_ref().is_none_or(|listed| listed.contains(name));
        let specs: BTreeMap<_, _> = fleet.tools.servers.iter().filter(|(name, _)| is_needed(name)).collect();
        for (name, server) in servers.extract_if(.., |name, server| specs.get(name) != Some(&&server.spec)) {
            server.retire(!specs.contains_key(&name));
        }
        for (name, spec) in specs {
            let new = || Arc::new(Server::new(name.clone(), spec.clone(), self.backstage.clone()));
            servers.entry(name.clone()).or_insert_with(new);
        }
        servers.clone()
    }

    fn groups_listed_here<'a>(&self, fleet: &'a Fleet) -> BTreeSet<&'a str> {
        let listings = at_work_here(&*self.backstage, fleet).into_values().flat_map(|bot| &bot.tools.listed);
        listings.map(|listing| listing.group.as_str()).collect()
    }

    pub async fn session(&self, name: &str) -> Result<(Arc<Session>, Catalogue), String> {
        loop {
            let server = self.current().remove(name);
            let server = server.ok_or_else(|| format!("`{name}` is no longer among the `mcp_servers` in use"))?;
            if let Some(session) = server.session().await {
                return session;
            }
        }
    }
}
