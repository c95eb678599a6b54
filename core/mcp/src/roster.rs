//! The servers that the file names now. Whoever asks first after a reload brings it up to date.

use std::{collections::BTreeMap, sync::Arc};

use greenroom_turn::Backstage;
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
        let specs = &self.backstage.fleet().tools.servers;
        for (name, server) in servers.extract_if(.., |name, server| specs.get(name) != Some(&server.spec)) {
            server.retire(!specs.contains_key(&name));
        }
        for (name, spec) in specs {
            let new = || Arc::new(Server::new(name.clone(), spec.clone(), self.backstage.clone()));
            servers.entry(name.clone()).or_insert_with(new);
        }
        servers.clone()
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
