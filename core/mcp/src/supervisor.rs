//! The `mcp_servers` actor, which keeps one `mcp_server` child for each server in use.

use std::{collections::BTreeMap, sync::Arc};

use futures::StreamExt;
use greenroom_supervise::{Address, ChildSpec, Context, Intensity, Step, Worker};

use crate::{roster::Roster, server::Server};

pub fn spec(roster: Arc<Roster>) -> ChildSpec {
    let address = Address::new(1);
    ChildSpec::new("mcp_servers", "mcp_servers", address.clone(), move || Supervisor {
        roster: roster.clone(),
        address: address.clone(),
        running: BTreeMap::new(),
    })
}

struct Supervisor {
    roster: Arc<Roster>,
    address: Address<()>,
    running: BTreeMap<String, Arc<Server>>,
}

impl Worker for Supervisor {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        let (mut changes, address) = (self.roster.backstage.changes(), self.address.clone());
        cx.spawn(async move {
            while changes.next().await.is_some() {
                // If the mailbox is full, what is in it will do.
                let _ = address.try_send(());
            }
        });
        self.handle(cx, ()).await
    }

    async fn handle(&mut self, cx: &mut Context, (): ()) -> Step {
        let wanted = self.roster.current();
        let is_gone = |name: &String, old: &mut Arc<Server>| wanted.get(name).is_none_or(|new| !Arc::ptr_eq(old, new));
        for (name, _) in self.running.extract_if(.., is_gone).collect::<Vec<_>>() {
            cx.stop_child(&name).await;
        }
        for (name, server) in wanted {
            if self.running.insert(name.clone(), server.clone()).is_none() {
                let spec = ChildSpec::task("mcp_server", name, move || server.clone().run());
                cx.start_child(spec.intensity(|| Intensity::UNLIMITED)).await?;
            }
        }
        Ok(())
    }
}
