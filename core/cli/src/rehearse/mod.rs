//! `greenroom rehearse`: the same fleet, through the same code, with the stage in place of Discord.

mod buttons;
mod call;
mod chat;
mod linger;
mod pane;
mod set;
mod slash;
mod transcript;
mod trust;

use std::{
    io::{BufRead, IsTerminal},
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Context;
use greenroom_config::Needs;
use greenroom_domain::spec::Fleet;
use greenroom_stage::Stage;
use greenroom_web::Admin;
use tokio::sync::mpsc;

pub use self::trust::trust_the_stage;
use self::{chat::Chat, pane::Pane, set::Set};
use crate::{
    admin_token,
    dashboard::Door,
    launch::{Premises, launch},
    signals::Signals,
    site::Site,
    stores::Stores,
    terminal,
    voice::read_audio,
};

#[derive(clap::Args)]
pub struct Script {
    /// Say this, wait for the answers, and go on to the next; then exit
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    say: Vec<String>,
    /// After any --say, play this audio file into the first voice room and wait for quiet; then exit
    #[arg(long, value_name = "IN.wav")]
    speak: Vec<PathBuf>,
    /// Write what was heard in the voice room, as 16-bit PCM
    #[arg(long, value_name = "OUT.wav", requires = "speak")]
    record: Option<PathBuf>,
}

pub async fn rehearse(path: &Path, Script { say, speak, record }: Script) -> anyhow::Result<ExitCode> {
    // Before any model is loaded, so that a wrong path shows at once.
    let speeches = speak.iter().map(|file| read_audio(file)).collect::<anyhow::Result<Vec<_>>>()?;
    if let Some(file) = &record {
        let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        folder.read_dir().with_context(|| format!("cannot write {}", file.display()))?;
    }
    let (mut signals, scratch, set) = (Signals::catch()?, tempfile::tempdir()?, Set::new(Stage::start().await?));
    // A local model may keep every core busy.
    set.stage.set_tap_deadline(chat::HEARD_WITHIN);
    let mut door = None;
    let claim = async |fleet: &Fleet| {
        // The real fleet may be running on `listen`.
        let (listener, token_file) = match TcpListener::bind(fleet.listen) {
            Ok(listener) => {
                let token_file = admin_token::path_for_rehearsal(listener.local_addr()?);
                (listener, token_file)
            }
            Err(_) => (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, None),
        };
        let address = listener.local_addr()?;
        let token = match token_file.and_then(|file| admin_token::read_or_create(&file).ok()) {
            Some(token) => token,
            None => admin_token::read_or_create(&admin_token::path_in(scratch.path()))?,
        };
        let site = Site::new(listener, Admin { token, spool: scratch.path().into() });
        door = Some(Door { address, sessions: site.sessions() });
        let site = site.with_stage(Pane::routes(set.clone()));
        Ok(Premises { store: Stores::local(scratch.path())?.store, joining: None, site, edges: Vec::new() })
    };
    let (staged, folder) = (set.clone(), scratch.path().to_owned());
    let runtime = tokio::select! {
        started = launch(path, Needs::ModelKeys, None, move |fleet| staged.admit(fleet, &folder), claim, terminal::report) => started?,
        () = signals.stop() => return Ok(ExitCode::SUCCESS),
    };

    let door = door.context("the rehearsal has no address")?;
    let mut chat = Chat::new(set.clone(), runtime.control(), door.clone());
    let cast = set.cast();
    let names = cast.bots.iter().map(|bot| bot.name.as_str()).collect::<Vec<_>>().join(", ");
    let channel = cast.channels.first().map_or("", |(name, _)| name);
    let apart = "Nothing here reaches Discord, and the fleet's history and memory are not used.";
    chat.transcript.aside(&format!("Rehearsing with {names} in #{channel}. {apart}"));
    chat.transcript.aside(&format!("Metrics are at http://{}/metrics", door.address));
    // A script ends before anyone could follow the link.
    if say.is_empty() && speeches.is_empty() {
        chat.offer_dashboard();
    }

    let at_terminal = std::io::stdin().is_terminal();
    let is_scripted = !say.is_empty() || !speeches.is_empty() || !at_terminal;
    let obey = async {
        // At a terminal, SIGHUP means that its window has closed.
        while signals.next().await == crate::signals::Order::Reload && !at_terminal {
            runtime.control().reload();
        }
    };
    let conversing = async {
        if !say.is_empty() || speeches.is_empty() {
            chat.converse(lines(say), is_scripted).await?;
        }
        if speeches.is_empty() { Ok(()) } else { chat.call(speeches, record.as_deref()).await }
    };
    let conversed = tokio::select! {
        conversed = conversing => conversed,
        () = obey => if is_scripted { Err(anyhow::anyhow!("a signal cut the script short")) } else { Ok(()) },
    };
    chat.transcript.end_line();
    runtime.shut_down(async {}).await;
    conversed.map(|()| if is_scripted && chat.transcript.has_failures { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The script, or else standard input. It is read on a thread that nothing waits for at exit.
fn lines(script: Vec<String>) -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        let typed = std::io::stdin().lock().split(b'\n').map_while(Result::ok);
        let typed = typed.map(|line| String::from_utf8_lossy(&line).into_owned());
        let mut lines: Box<dyn Iterator<Item = String>> =
            if script.is_empty() { Box::new(typed) } else { Box::new(script.into_iter()) };
        lines.try_for_each(|line| sender.blocking_send(line))
    });
    receiver
}
