//! Opens one session with a server, outside any fleet, to see whether it works.

use std::future::pending;

use futures::FutureExt;
use greenroom_domain::spec::{McpServerSpec, McpTransport};
use greenroom_output::Redactor;
use tokio::time::timeout;

use crate::{
    catalogue, http,
    latch::Latch,
    session::{self, Session},
    stdio::Process,
};

/// The names of its tools, or why it failed, masked. It calls none of them, and leaves no process behind.
pub async fn list_tools(name: &str, spec: &McpServerSpec, redactor: &Redactor) -> Result<Vec<String>, String> {
    let trouble = Latch::default();
    let opened = match &spec.transport {
        McpTransport::Stdio(launch) => Process::start(launch, trouble.clone())
            .map(|(process, transport)| (Some(process), session::connect(transport).boxed())),
        McpTransport::Http { url, key, headers } => http::transport(url, key.as_ref(), headers, trouble.clone())
            .map(|transport| (None, session::connect(transport).boxed())),
    };
    let (mut process, connecting) = opened.map_err(|cause| redactor.mask(&cause))?;
    let listing = async {
        let client = connecting.await?;
        let (peer, trouble) = (client.peer().clone(), trouble.clone());
        let listed = Session { peer, timeout: spec.timeout, trouble, ending: Latch::default() }.list().await;
        let _ = client.cancel().await;
        listed
    };
    let exit = async {
        match &mut process {
            Some(process) => process.exit().await,
            None => pending().await,
        }
    };
    let late = || Err(format!("it did not list its tools within its `timeout` of {:?}", spec.timeout));
    let listed = tokio::select! {
        listed = timeout(spec.timeout, listing) => listed.unwrap_or_else(|_| late()),
        cause = exit => Err(cause),
    };
    match listed {
        Ok(tools) => Ok(catalogue::describe(name, tools, redactor).iter().map(|tool| tool.name.clone()).collect()),
        Err(cause) => {
            // The transport's own account, if it has one, comes first and says more.
            trouble.set(cause);
            let cause = redactor.mask(&trouble.wait().await);
            Err(match process {
                Some(process) => process.end(cause, redactor).await,
                None => cause,
            })
        }
    }
}
