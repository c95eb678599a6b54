//! A local server that speaks Discord's protocol: gateway v10, REST and voice, on loopback sockets.
//! [`Stage`] builds its world, speaks in it, inspects it and injects faults. Every id is a plain `u64`.
//!
//! ```
//! # use std::time::Duration;
//! # use greenroom_stage::{Bot, Stage};
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (server, lobby, hana, ada) = (1, 2, 3, 4);
//! let stage = Stage::start().await?;
//! stage.add_server(server, "Home")?;
//! stage.add_text_channel(server, lobby, "lobby")?;
//! stage.add_human(hana, "hana")?;
//! stage.add_bot(Bot::new(ada, "Ada", "ada-token"))?;
//! stage.join(server, hana)?;
//! stage.join(server, ada)?;
//!
//! // A client logs in at `stage.api_url()` with "ada-token".
//! stage.say(lobby, hana, "Ada, are you there?")?;
//! stage.wait_until(Duration::from_secs(5), |stage| stage.messages(lobby).len() == 1).await?;
//! # Ok(())
//! # }
//! ```

mod actions;
mod activity;
mod bot;
mod draft;
mod error;
mod gateway;
mod handle;
mod person;
mod rest;
mod slash;
mod snowflake;
mod state;
mod taps;
mod voice;
mod wire;
mod world;

pub use activity::Activity;
pub use bot::{Bot, BotStats};
pub use draft::Draft;
pub use error::StageError;
pub use gateway::Presence;
pub use handle::{Rekey, Stage, Thread};
pub use person::{HeardFrame, Spoken, VoicePerson};
pub use rest::{Failure, RateLimit, Route};
pub use slash::Answer;
pub use taps::{Field, Form, TapResponse};
pub use voice::tls::voice_certificate;
pub use voice::{Deafness, Impairment, VoiceStats};
pub use world::{Attachment, Button, Message, Permission, Pings, Reaction, Revision};
