//! Calls a running fleet's `/api`.

use std::{
    fs::File,
    io::Write,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    path::Path,
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use greenroom_domain::{
    Drained, FleetStatus, HoldChange, Holds, MessageId, Secret, VoiceOrder,
    ports::{ApiError, ApiMethod, ApiReply, ApiRequest, MessageReport, TrafficCursor, TrafficPage},
};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url, header, redirect};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{admin_token, terminal::harmless};

const ANSWER_WITHIN: Duration = Duration::from_secs(10);
/// A change may wait on Discord, or on a model being loaded.
const CHANGE_WITHIN: Duration = Duration::from_secs(5 * 60);
const TRANSFER_WITHIN: Duration = Duration::from_secs(60 * 60);
const CONNECT_WITHIN: Duration = Duration::from_secs(20);
/// The most that is held in memory of one shared file, or of one answer.
pub const LARGEST_TRANSFER: u64 = 2 << 30;
const LARGEST_REFUSAL: u64 = 1 << 20;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    /// For messages.
    address: String,
    is_remote: bool,
    api: Url,
    token: Option<Secret>,
}

#[derive(serde::Deserialize)]
pub struct SignIn {
    pub code: String,
    pub url: Option<String>,
}

/// Where this machine reaches what listens on `listen`.
pub fn reachable(mut listen: SocketAddr) -> SocketAddr {
    if listen.ip().is_unspecified() {
        listen.set_ip(if listen.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    listen
}

impl Client {
    pub fn new(listen: SocketAddr, token: Option<Secret>) -> anyhow::Result<Self> {
        let address = reachable(listen);
        let http = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false);
        let http = http.redirect(redirect::Policy::none()).build()?;
        let api = format!("http://{address}/api").parse()?;
        Ok(Self { http, address: address.to_string(), is_remote: false, api, token })
    }

    pub fn remote(api: Url, token: Secret, may_use_proxy: bool) -> anyhow::Result<Self> {
        let http = reqwest::Client::builder().redirect(redirect::Policy::none()).connect_timeout(CONNECT_WITHIN);
        let http = if may_use_proxy { http } else { http.no_proxy() };
        let http = http.tls_built_in_root_certs(api.scheme() == "https").build()?;
        Ok(Self {
            http,
            address: api.as_str().trim_end_matches("/api").into(),
            is_remote: true,
            api,
            token: Some(token),
        })
    }

    /// For when the fleet of `data_dir` is not running, and something else may be on its port.
    pub async fn rehearsal(listen: SocketAddr, data_dir: &Path) -> anyhow::Result<Self> {
        let token = admin_token::path_for_rehearsal(listen).and_then(|file| admin_token::read(&file));
        let client = Self::new(listen, token)?;
        match client.get(&["status"]).send().await {
            Err(error) if error.is_connect() => bail!("no fleet is running on {listen}; start it with `greenroom run`"),
            Ok(response) if response.status() == StatusCode::UNAUTHORIZED => bail!(
                "the fleet on {listen} wants its admin token, and is not the fleet whose `data_dir` is {}",
                data_dir.display()
            ),
            Err(error) => Err(client.unanswered(error)),
            Ok(_) => Ok(client),
        }
    }

    /// A code that signs one browser in, and the dashboard's public address, if it has one.
    pub async fn sign_in(&self) -> anyhow::Result<SignIn> {
        self.call(self.post(&["sign-ins"])).await
    }

    /// Where the dashboard is, as this client reaches it.
    pub fn root(&self) -> &str {
        self.api.as_str().trim_end_matches("api")
    }

    pub async fn status(&self) -> anyhow::Result<FleetStatus> {
        self.call(self.get(&["status"])).await
    }

    pub async fn report(&self, message: MessageId) -> anyhow::Result<Option<MessageReport>> {
        let response = self.send(self.get(&["messages", &message.to_string()])).await?;
        if response.status() == StatusCode::NOT_FOUND { Ok(None) } else { self.read(response).await }
    }

    pub async fn traffic(&self, before: Option<TrafficCursor>) -> anyhow::Result<TrafficPage> {
        let query = before.map(|TrafficCursor(message, pass)| [("message", message.0), ("pass", pass.into())]);
        self.call(self.get(&["traffic"]).query(&query)).await
    }

    pub async fn hold(&self, change: &HoldChange) -> anyhow::Result<Holds> {
        let request = match change {
            HoldChange::Pause { bot } => self.post(&["bots", bot.as_str(), "pause"]),
            HoldChange::Resume { bot } => self.post(&["bots", bot.as_str(), "resume"]),
            HoldChange::Out => self.post(&["out"]),
            HoldChange::Lift => self.post(&["out", "lift"]),
        };
        self.call(request).await
    }

    pub async fn restart(&self, bot: &str) -> anyhow::Result<()> {
        self.call::<Value>(self.post(&["bots", bot, "restart"])).await.map(drop)
    }

    pub async fn drain(&self, node: Option<String>, lift: bool) -> anyhow::Result<Drained> {
        self.call(self.post(&["drain"]).json(&serde_json::json!({ "node": node, "lift": lift }))).await
    }

    pub async fn voice(&self, order: &VoiceOrder) -> anyhow::Result<String> {
        self.field(self.post(&["voice"]).json(order), "done").await
    }

    pub async fn roll_back(&self) -> anyhow::Result<Vec<String>> {
        self.field(self.post(&["rollback"]), "changes").await
    }

    pub async fn export(&self, mut to: &File) -> anyhow::Result<u64> {
        let mut response = self.accepted(self.send(self.get(&["export"]).timeout(TRANSFER_WITHIN)).await?).await?;
        let records = response.headers().get(greenroom_web::RECORDS_HEADER);
        let records = records.and_then(|count| count.to_str().ok()?.parse().ok()).with_context(|| self.stranger())?;
        while let Some(chunk) = response.chunk().await.context("the export broke off")? {
            to.write_all(&chunk).context("cannot write the export")?;
        }
        Ok(records)
    }

    pub async fn restore(&self, from: File, replace: bool) -> anyhow::Result<u64> {
        let request = self.post(&["restore"]).query(&[("replace", replace)]).timeout(TRANSFER_WITHIN);
        let request = request.header(header::CONTENT_LENGTH, from.metadata()?.len());
        self.field(request.body(tokio::fs::File::from_std(from)), "records").await
    }

    /// A feature's refusal comes back as the [`ApiError`] that it was.
    pub async fn serve(&self, ApiRequest { method, path, query, body }: ApiRequest) -> anyhow::Result<ApiReply> {
        let method = match method {
            ApiMethod::Get => Method::GET,
            ApiMethod::Post => Method::POST,
            ApiMethod::Put => Method::PUT,
            ApiMethod::Patch => Method::PATCH,
            ApiMethod::Delete => Method::DELETE,
        };
        let route: Vec<_> = path.iter().map(String::as_str).collect();
        let mut request = self.request(method.clone(), &route).query(&query);
        if method != Method::GET {
            // Some proxies insist on a length, even of nothing.
            request = request.header(header::CONTENT_LENGTH, body.len()).body(body);
        }
        let within = if route.first() == Some(&"files") { TRANSFER_WITHIN } else { CHANGE_WITHIN };
        let mut response = self.accepted(self.send(request.timeout(within)).await?).await?;
        let bytes = receive(&mut response, LARGEST_TRANSFER).await?;
        if response.headers().contains_key(header::CONTENT_DISPOSITION) {
            return Ok(ApiReply::File { name: String::new(), bytes });
        }
        serde_json::from_slice(&bytes)
            .ok()
            .filter(Value::is_object)
            .map(ApiReply::Json)
            .with_context(|| self.stranger())
    }

    fn get(&self, route: &[&str]) -> RequestBuilder {
        self.request(Method::GET, route).timeout(ANSWER_WITHIN)
    }

    fn post(&self, route: &[&str]) -> RequestBuilder {
        self.request(Method::POST, route).timeout(CHANGE_WITHIN)
    }

    fn request(&self, method: Method, route: &[&str]) -> RequestBuilder {
        let mut url = self.api.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend(route);
        }
        self.token.iter().fold(self.http.request(method, url), |request, token| request.bearer_auth(token.expose()))
    }

    async fn field<T: DeserializeOwned>(&self, request: RequestBuilder, name: &str) -> anyhow::Result<T> {
        T::deserialize(&self.call::<Value>(request).await?[name]).with_context(|| self.stranger())
    }

    async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> anyhow::Result<T> {
        self.read(self.send(request).await?).await
    }

    async fn send(&self, request: RequestBuilder) -> anyhow::Result<Response> {
        request.send().await.map_err(|error| self.unanswered(error))
    }

    async fn read<T: DeserializeOwned>(&self, response: Response) -> anyhow::Result<T> {
        self.accepted(response).await?.json().await.with_context(|| self.stranger())
    }

    /// Turns a refusal into an error in the fleet's own words.
    async fn accepted(&self, mut response: Response) -> anyhow::Result<Response> {
        match response.status() {
            status if status.is_success() => Ok(response),
            StatusCode::UNAUTHORIZED if self.is_remote => {
                bail!(
                    "{} refused the token; use the contents of `admin-token` in that fleet's `data_dir`",
                    self.address
                )
            }
            status if status.is_redirection() => {
                let target = response.headers().get(header::LOCATION).and_then(|it| it.to_str().ok());
                let (address, target) = (&self.address, target.unwrap_or("another address"));
                bail!("{address} redirects to {target}, and the token does not follow; give the fleet's own URL")
            }
            StatusCode::UNAUTHORIZED => {
                bail!("the fleet on {} has another admin token than `admin-token` now holds; restart it", self.address)
            }
            status => {
                let body = receive(&mut response, LARGEST_REFUSAL).await.unwrap_or_default();
                let refusal: Value = serde_json::from_slice(&body).unwrap_or_default();
                Err(match (status, refusal["error"].as_str().map(harmless)) {
                    (StatusCode::NOT_FOUND, Some(why)) => ApiError::NotFound(why).into(),
                    (StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY, Some(why)) => {
                        ApiError::Invalid(why).into()
                    }
                    (StatusCode::CONFLICT, Some(why)) => ApiError::Conflict(why).into(),
                    (StatusCode::PAYLOAD_TOO_LARGE, why) => {
                        ApiError::TooLarge(why.unwrap_or("it is too large for the proxy before the fleet".into()))
                            .into()
                    }
                    (_, Some(why)) => anyhow!(why),
                    (_, None) if self.is_remote => {
                        anyhow!("{} answered {status}, and not as a fleet does", self.address)
                    }
                    (_, None) => anyhow!(self.stranger()),
                })
            }
        }
    }

    fn unanswered(&self, error: reqwest::Error) -> anyhow::Error {
        let guess = if self.is_remote { "" } else { "; it may be starting or stopping" };
        anyhow!(error.without_url()).context(format!("the fleet on {} did not answer{guess}", self.address))
    }

    fn stranger(&self) -> String {
        format!("what listens on {} is not a fleet of this version of Greenroom", self.address)
    }
}

async fn receive(response: &mut Response, limit: u64) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(chunk) =
        response.chunk().await.map_err(reqwest::Error::without_url).context("the answer broke off")?
    {
        ensure!((bytes.len() + chunk.len()) as u64 <= limit, "the answer is over the limit of {} MiB", limit >> 20);
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
