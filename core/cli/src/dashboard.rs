//! `greenroom dashboard`.

use std::{net::SocketAddr, path::Path};

use greenroom_web::{CODE_LASTS, Sessions, sign_in_link};
use serde_json::json;

use crate::{
    client::{Client, SignIn, reachable},
    reach::Home,
    terminal::{answer, complain},
};

#[derive(clap::Args)]
pub struct Dashboard {
    /// Link to `listen`, even if `dashboard.url` is set
    #[arg(long)]
    local: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(path: &Path, Dashboard { local, json }: Dashboard) -> anyhow::Result<()> {
    let home = Home::of(path)?;
    let (client, is_rehearsal) = match home.running()? {
        Some(client) => (client, false),
        None => (Client::rehearsal(home.listen, &home.data_dir).await?, true),
    };
    let SignIn { code, url } = client.sign_in().await?;
    let url = url.filter(|_| !local && !is_rehearsal);
    let link = sign_in_link(url.as_deref().unwrap_or(client.root()), &code);
    let lasts = CODE_LASTS.as_secs();
    answer(json, json!({ "link": link, "expires_in": lasts, "rehearsal": is_rehearsal }), &link);
    if !json {
        let whose = if is_rehearsal { "This is a rehearsal. " } else { "" };
        complain(format_args!("{whose}The link signs in one browser, within {} minutes.", lasts / 60));
    }
    Ok(())
}

/// The dashboard of this very process.
#[derive(Clone)]
pub struct Door {
    pub address: SocketAddr,
    pub sessions: Sessions,
}

impl Door {
    pub fn link(&self) -> String {
        let code = self.sessions.invite(jiff::Timestamp::now().as_millisecond());
        sign_in_link(&format!("http://{}/", reachable(self.address)), &code)
    }
}
