//! The store, and what holds the fleet back: through its process if there is one, and else on a copy.

use std::{fs::File, sync::Arc};

use greenroom_doctor::{
    Check, Finding, check_writable, examine_holds, examine_nodes, examine_running, examine_stopped, private_copy,
};
use greenroom_domain::{
    MessageId,
    ports::{Archive, Store},
    spec::Fleet,
};
use greenroom_store::SledStore;

use super::database;
use crate::{client::Client, data_dir, reach::Home, terminal::counted};

const SUBJECT: &str = "data_dir";

/// Also returns the name of the node that runs here, if one does.
pub async fn examine(home: &Home, fleet: Option<&Fleet>) -> (Vec<Finding>, Option<String>) {
    let client = match home.running() {
        Ok(client) => client,
        Err(error) => return (vec![unreadable(&error)], None),
    };
    let (mut findings, node) = match &client {
        Some(client) => running(client, fleet).await,
        None => Default::default(),
    };
    match home.cluster() {
        Ok(Some(cluster)) => findings.extend(database::examine(home, &cluster.database, fleet, client.is_some()).await),
        Ok(None) if client.is_some() => {}
        Ok(None) => match stopped(home).await {
            Ok(found) => findings.extend([examine_stopped(home.listen)].into_iter().chain(found)),
            Err(error) => findings.push(unreadable(&error)),
        },
        Err(_) => findings.push(
            (Check::Store.warns(database::SUBJECT, "the database was not checked"))
                .remedy("correct `cluster` and set its variable, and run `greenroom doctor` again"),
        ),
    }
    (findings, node)
}

fn unreadable(error: &anyhow::Error) -> Finding {
    let remedy = "run this as the user that runs the fleet, or correct `data_dir`";
    Check::Store.fails(SUBJECT, format!("{error:#}")).remedy(remedy)
}

async fn running(client: &Client, fleet: Option<&Fleet>) -> (Vec<Finding>, Option<String>) {
    let status = match client.status().await {
        Ok(status) => status,
        Err(error) => {
            let silent = Check::Process.fails("listen", format!("{error:#}"));
            return (vec![silent.remedy("read the fleet's log, and run this again once it is ready")], None);
        }
    };
    let mut findings = [examine_running(&status), examine_nodes(&status, fleet)].concat();
    let subject = if status.cluster.is_some() { database::SUBJECT } else { SUBJECT };
    if status.cluster.as_ref().is_none_or(|cluster| cluster.cut_off.is_none()) {
        // No message has this id, but the store has to be read to say so.
        findings.push(match client.report(MessageId(1)).await {
            Ok(_) => Check::Store.ok(subject, "the running fleet has the store open, and reads it"),
            Err(error) => Check::Store.fails(subject, format!("{error:#}")),
        });
    }
    (findings, status.cluster.map(|cluster| cluster.node))
}

async fn stopped(home: &Home) -> anyhow::Result<Vec<Finding>> {
    let (folder, name) = (data_dir::store_in(&home.data_dir), home.data_dir.display());
    if let Err(error) = check_writable(&folder) {
        anyhow::bail!("the fleet could not write to {name}: {error}");
    }
    if !data_dir::has_store(&home.data_dir)? {
        return Ok(vec![Check::Store.ok(SUBJECT, format!("there is none yet, and the first run makes one in {name}"))]);
    }
    let original = folder.clone();
    let copying = move || private_copy(&original).map(|copy| (SledStore::open(copy.path()), copy));
    let (store, copy) = match tokio::task::spawn_blocking(copying).await? {
        Ok(opened) => opened,
        Err(error) => {
            let unread = Check::Store.warns(SUBJECT, format!("the store in {name} was not read: {error}"));
            return Ok(vec![unread.remedy("run this again while the fleet is running")]);
        }
    };
    let nowhere = Arc::new(File::options().write(true).open("/dev/null")?);
    let read = async {
        let store = store?;
        anyhow::Ok((store.export(nowhere).await?, store.holds().await?))
    };
    Ok(match read.await {
        Ok((records, holds)) => {
            let message = format!("the store in {name} is sound, with {}", counted(records as usize, "record"));
            [vec![Check::Store.ok(SUBJECT, message)], examine_holds(&holds)].concat()
        }
        Err(error) => {
            let [copy, folder] = [copy.path(), &folder].map(|path| path.display().to_string());
            vec![Check::Store.fails(SUBJECT, error.to_string().replace(&copy, &folder))]
        }
    })
}
