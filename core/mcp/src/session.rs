//! The protocol, over either transport: the handshake, the list of tools, and calls.

use std::{io, sync::Arc, time::Duration};

use greenroom_turn::ToolError;
use rmcp::{
    ClientHandler, Peer, RoleClient, ServiceError, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, ClientCapabilities, ClientConfig, Implementation, JsonObject,
        PaginatedRequestParams, ProtocolVersion, Tool,
    },
    service::{NotificationContext, RunningService},
    transport::{Transport, streamable_http_client::StreamableHttpError},
};
use tokio::{sync::Notify, time::timeout};

use crate::{content, latch::Latch};

pub const EXPIRED: &str = "its session expired";
const MOST_TOOLS: usize = 1000;
const MOST_PAGES: usize = 100;

pub type Client = RunningService<RoleClient, Listener>;

/// It offers a server nothing: no roots, no sampling and no questions to the user.
#[derive(Default)]
pub struct Listener {
    /// Of the list of tools.
    pub changes: Arc<Notify>,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("greenroom", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.changes.notify_one();
    }
}

pub async fn connect(transport: impl Transport<RoleClient> + 'static) -> Result<Client, String> {
    Listener::default().serve(transport).await.map_err(|error| format!("its handshake failed: {error}"))
}

pub struct Session {
    pub peer: Peer<RoleClient>,
    pub timeout: Duration,
    /// Whoever sets this ends the session.
    pub trouble: Latch,
    /// The actor's full account of that, which follows.
    pub ending: Latch,
}

impl Session {
    pub async fn list(&self) -> Result<Vec<Tool>, String> {
        let (mut tools, mut cursor) = (Vec::new(), None);
        for _ in 0..MOST_PAGES {
            let page = self.peer.list_tools(Some(PaginatedRequestParams::default().with_cursor(cursor))).await;
            let page = page.map_err(|error| format!("it did not list its tools: {error}"))?;
            tools.extend(page.tools);
            if tools.len() > MOST_TOOLS {
                return Err(format!("it lists more than {MOST_TOOLS} tools"));
            }
            cursor = page.next_cursor.filter(|cursor| !cursor.is_empty());
            if cursor.is_none() {
                return Ok(tools);
            }
        }
        Err(format!("its list of tools runs past {MOST_PAGES} pages"))
    }

    /// Sends the call once, whatever happens. Dropping this tells the server that the call is cancelled.
    pub async fn call(&self, tool: &str, arguments: JsonObject) -> Result<String, ToolError> {
        let call = self.peer.call_tool_once(CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments));
        let answer = tokio::select! {
            biased;
            answer = timeout(self.timeout, call) => answer,
            reason = self.ending.wait() => return Err(ToolError::Broken(reason)),
        };
        let refused = |text: &str| Err(ToolError::Refused(text.into()));
        self.trouble.set(match answer {
            Ok(Ok(CallToolResponse::Complete(result))) => return content::outcome(&result),
            Ok(Ok(_)) => return refused("the tool wants more input or to run as a task, and neither is supported"),
            Ok(Err(ServiceError::McpError(error))) => return refused(&error.message),
            Ok(Err(error)) if is_expiry(&error) => {
                self.trouble.set(EXPIRED);
                return refused("the server's session had expired, so the call was not made; call it again");
            }
            Ok(Err(ServiceError::TransportClosed)) => format!("it hung up before it answered `{tool}`"),
            Ok(Err(error)) => format!("its answer to `{tool}` made no sense: {error}"),
            Err(_) => format!("it did not answer `{tool}` within its `timeout` of {:?}", self.timeout),
        });
        Err(ToolError::Broken(self.ending.wait().await))
    }
}

fn is_expiry(error: &ServiceError) -> bool {
    let ServiceError::TransportSend(sending) = error else { return false };
    matches!(sending.error.downcast_ref(), Some(StreamableHttpError::<io::Error>::SessionExpired))
}
