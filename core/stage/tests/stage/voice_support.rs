//! A world with voice channels, sounds to compare, and a voice client that knows nothing but the wire.

use std::f32::consts::TAU;
use std::sync::Arc;

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit, Payload};
use futures::{SinkExt, StreamExt};
use greenroom_stage::{Activity, Stage, VoicePerson, voice_certificate};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};
use tokio::net::{TcpStream, UdpSocket};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream};

use crate::support::*;

pub const HALL: u64 = 15;
pub const BOOTH: u64 = 16;
/// An odd id, so the other dialect and transport mode from Hana's.
pub const IVO: u64 = 23;
pub const JUNE: u64 = 24;
pub const VOICE_STATES: u64 = 1 << 7;
pub const FRAME: usize = 960;
pub const AES: &str = "aead_aes256_gcm_rtpsize";
/// In samples.
const OPUS_DELAY: usize = 312;

pub async fn voice_world() -> Stage {
    let stage = world().await;
    stage.add_voice_channel(SERVER, HALL, "hall").unwrap();
    stage.add_voice_channel(SERVER, BOOTH, "booth").unwrap();
    for (id, name) in [(IVO, "ivo"), (JUNE, "june")] {
        stage.add_human(id, name).unwrap();
        stage.join(SERVER, id).unwrap();
    }
    stage
}

/// They enter the hall all at once.
pub async fn gather<const N: usize>(stage: &Stage, ids: [u64; N]) -> [VoicePerson; N] {
    let people = futures::future::try_join_all(ids.map(|id| stage.enter_voice(HALL, id))).await.unwrap();
    settle(&people).await;
    people.try_into().ok().unwrap()
}

pub async fn settle(people: impl IntoIterator<Item = &VoicePerson>) {
    for person in people {
        person.until_encrypted(DEADLINE).await.unwrap();
    }
}

/// A rising tone with an overtone, so that no two frames are alike.
pub fn sound(frames: usize, hertz: f32) -> Vec<f32> {
    let phases = (0..frames * FRAME).map(|index| index as f32 / 48_000.0).map(|time| TAU * hertz * time * (1.0 + time));
    phases.map(|phase| 0.3 * phase.sin() + 0.1 * (3.0 * phase).sin()).collect()
}

/// As it comes out of Opus.
pub fn delayed(sound: &[f32]) -> Vec<f32> {
    [&[0.0; OPUS_DELAY], &sound[..sound.len() - OPUS_DELAY]].concat()
}

/// In decibels, sample for sample.
pub fn signal_to_noise(heard: &[f32], sent: &[f32]) -> f32 {
    assert_eq!(heard.len(), sent.len());
    let noise: f32 = heard.iter().zip(sent).map(|(heard, sent)| (heard - sent).powi(2)).sum();
    10.0 * (sent.iter().map(|sample| sample.powi(2)).sum::<f32>() / noise).log10()
}

#[track_caller]
pub fn assert_alike(heard: &[f32], sent: &[f32]) {
    let ratio = signal_to_noise(heard, sent);
    assert!(ratio > 15.0, "the signal is only {ratio} dB above the noise");
}

pub async fn until_heard(stage: &Stage, listener: &VoicePerson, frames: usize) {
    stage.wait_until(DEADLINE, |_| listener.frames_heard() >= frames).await.unwrap();
}

/// Asserts that the listener hears one utterance, whole, and nothing else.
pub async fn check_hears(stage: &Stage, listener: &VoicePerson, speaker: &VoicePerson, id: u64) {
    let (sound, before) = (sound(10, 300.0), listener.frames_heard());
    speaker.speak(&sound).await.unwrap();
    until_heard(stage, listener, before + 10).await;
    let heard = &listener.heard()[before..];
    assert!(heard.iter().all(|frame| frame.speaker == id));
    assert_alike(&Vec::from_iter(heard.iter().map(|frame| frame.samples.clone())).concat(), &delayed(&sound));
}

/// Nobody spoke unencrypted, and nobody had to start its keys over.
#[track_caller]
pub fn assert_clean(stage: &Stage) {
    assert_eq!(stage.unencrypted_frames(), [].into());
    assert_eq!(stage.activity().iter().find(|it| matches!(it, Activity::KeysRefused { .. })), None);
}

pub fn ask_for(channel: Option<u64>) -> Value {
    let channel = channel.map(|id| id.to_string());
    json!({ "op": 4, "d": { "guild_id": SERVER, "channel_id": channel, "self_mute": false, "self_deaf": false } })
}

/// A bot that the gateway has admitted to the hall.
pub struct Admitted {
    pub gateway: Client,
    pub endpoint: String,
    /// The data of its IDENTIFY.
    pub identity: Value,
}

impl Admitted {
    pub async fn new(stage: &Stage, bot: u64) -> Self {
        let mut gateway = Client::log_in_with(stage, bot, 1 | VOICE_STATES).await;
        gateway.send(ask_for(Some(HALL))).await;
        let events = gateway.drain().await;
        let server = &events.iter().find(|event| event["t"] == "VOICE_SERVER_UPDATE").unwrap()["d"];
        let identity = json!({
            "server_id": SERVER.to_string(), "user_id": bot.to_string(), "session_id": gateway.session,
            "token": server["token"], "max_dave_protocol_version": 1,
        });
        Self { gateway, endpoint: server["endpoint"].as_str().unwrap().to_owned(), identity }
    }

    pub async fn dial(&self, version: u8) -> VoiceSocket {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(voice_certificate().unwrap().as_bytes()).unwrap()).unwrap();
        #[allow(deprecated, reason = "post-quantum key exchange is of no use on loopback")]
        let tls = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let tls = tls.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
        let connector = Some(Connector::Rustls(Arc::new(tls.with_no_client_auth())));
        let url = format!("wss://{}/?v={version}", self.endpoint);
        let (socket, _) = tokio_tungstenite::connect_async_tls_with_config(url, None, true, connector).await.unwrap();
        VoiceSocket { socket, version }
    }

    /// Past the session's description, with no key package sent.
    pub async fn connect(&self, version: u8) -> (VoiceSocket, Media) {
        let mut voice = self.dial(version).await;
        voice.send(0, self.identity.clone()).await;
        let ready = voice.until(2).await;
        let ssrc = (ready["d"]["ssrc"].as_u64().unwrap() as u32).to_be_bytes();
        let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
        assert_eq!(ready["d"]["ip"], "127.0.0.1");
        socket.connect(format!("127.0.0.1:{}", ready["d"]["port"])).await.unwrap();
        socket.send(&[&[0, 1, 0, 70][..], &ssrc, &[0; 66]].concat()).await.unwrap();
        let port = socket.local_addr().unwrap().port().to_be_bytes();
        assert_eq!(datagram(&socket).await, [&[0, 2, 0, 70][..], &ssrc, b"127.0.0.1", &[0; 55], &port].concat());
        voice.send(1, json!({ "protocol": "udp", "data": { "mode": AES } })).await;
        let key: Vec<u8> = serde_json::from_value(voice.until(4).await["d"]["secret_key"].take()).unwrap();
        (voice, Media { socket, ssrc, cipher: Aes256Gcm::new_from_slice(&key).unwrap(), sent: 0 })
    }
}

pub struct VoiceSocket {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    version: u8,
}

impl VoiceSocket {
    pub async fn send(&mut self, op: u8, data: Value) {
        self.send_raw(Message::text(json!({ "op": op, "d": data }).to_string())).await;
    }

    pub async fn send_raw(&mut self, message: Message) {
        self.socket.send(message).await.unwrap();
    }

    /// The next payload, or else the close code, if there was one. A binary frame reads as JSON with bytes for `d`.
    pub async fn next(&mut self) -> Result<Value, Option<u16>> {
        match timeout(DEADLINE, self.socket.next()).await.expect("the voice server is silent") {
            Some(Ok(Message::Close(frame))) => Err(frame.map(|frame| frame.code.into())),
            Some(Ok(Message::Binary(bytes))) if self.version == 4 => Ok(json!({ "op": bytes[0], "d": bytes[1..] })),
            Some(Ok(Message::Binary(bytes))) => {
                Ok(json!({ "seq": u16::from_be_bytes([bytes[0], bytes[1]]), "op": bytes[2], "d": bytes[3..] }))
            }
            Some(Ok(frame)) => Ok(serde_json::from_slice(&frame.into_data()).unwrap()),
            Some(Err(_)) | None => Err(None),
        }
    }

    pub async fn until(&mut self, op: u8) -> Value {
        loop {
            let payload = self.next().await.unwrap();
            if payload["op"] == op {
                return payload;
            }
        }
    }

    pub async fn ending(&mut self) -> Option<u16> {
        loop {
            if let Err(code) = self.next().await {
                return code;
            }
        }
    }

    /// Every payload sent so far. A heartbeat's acknowledgement marks the end, which also proves an absence.
    pub async fn drain(&mut self) -> Value {
        let beat = if self.version == 4 { json!(7) } else { json!({ "t": 7 }) };
        self.send(3, beat.clone()).await;
        let mut payloads = Vec::new();
        loop {
            match self.next().await.unwrap() {
                payload if payload == json!({ "op": 6, "d": beat }) => return payloads.into(),
                payload => payloads.push(payload),
            }
        }
    }
}

pub struct Media {
    pub socket: UdpSocket,
    ssrc: [u8; 4],
    cipher: Aes256Gcm,
    sent: u8,
}

impl Media {
    /// Under transport encryption alone.
    pub async fn send(&mut self, payload: &[u8]) {
        self.sent += 1;
        let header = [&[0x80, 120, 0, self.sent, 0, 0, 0, 0][..], &self.ssrc].concat();
        let nonce = [0, 0, 0, self.sent, 0, 0, 0, 0, 0, 0, 0, 0];
        let sealed = self.cipher.encrypt(&nonce.into(), Payload { msg: payload, aad: &header }).unwrap();
        self.socket.send(&[&header[..], &sealed, &nonce[..4]].concat()).await.unwrap();
    }

    /// The header with its extension's preamble, and the decrypted rest.
    pub async fn receive(&self) -> (Vec<u8>, Vec<u8>) {
        let datagram = datagram(&self.socket).await;
        let (header, rest) = datagram.split_at(16);
        let (sealed, counter) = rest.split_at(rest.len() - 4);
        let nonce: [u8; 12] = [counter, &[0; 8]].concat().try_into().unwrap();
        (header.to_vec(), self.cipher.decrypt(&nonce.into(), Payload { msg: sealed, aad: header }).unwrap())
    }
}

async fn datagram(socket: &UdpSocket) -> Vec<u8> {
    let mut buffer = [0; 2048];
    let length = timeout(DEADLINE, socket.recv(&mut buffer)).await.expect("no datagram came").unwrap();
    buffer[..length].to_vec()
}
