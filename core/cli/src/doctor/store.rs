//! The store, and what holds the fleet back: through its process if there is one, and else on a copy.

use std::{fs::File, sync::Arc};

use greenroom_doctor::{Check, Finding, check_writable, examine_holds, examine_running, examine_stopped, private_copy};
use greenroom_domain::{
    MessageId,
    ports::{Archive, Store},
};
use greenroom_store::SledStore;

use crate::{client::Client, data_dir, reach::Home, terminal::counted};

const SUBJECT: &str = "data_dir";

pub async fn examine(home: &Home) -> Vec<Finding> {
    let examined = match home.running() {
        Ok(Some(client)) => return running(&client).await,
        Ok(None) => stopped(home).await.map(|found| [vec![examine_stopped(home.listen)], found].concat()),
        Err(error) => Err(error),
    };
    examined.unwrap_or_else(|error| {
        let remedy = "run this as the user that runs the fleet, or correct `data_dir`";
        vec![Check::Store.fails(SUBJECT, format!("{error:#}")).remedy(remedy)]
    })
}

async fn running(client: &Client) -> Vec<Finding> {
    let mut findings = match client.status().await {
        Ok(status) => examine_running(&status),
        Err(error) => {
            let silent = Check::Process.fails("listen", format!("{error:#}"));
            return vec![silent.remedy("read the fleet's log, and run this again once it is ready")];
        }
    };
    // No message has this id, but the store has to be read to say so.
    findings.push(match client.report(MessageId(1)).await {
        Ok(_) => Check::Store.ok(SUBJECT, "the running fleet has the store open, and reads it"),
        Err(error) => Check::Store.fails(SUBJECT, format!("{error:#}")),
    });
    findings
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
