//! The socket on which systemd hears from a service, as in sd_notify(3). No child learns of it, since each is given a
//! cleared environment.

use std::{
    env,
    ffi::OsStr,
    io::{self, ErrorKind},
    os::unix::net::{SocketAddr, UnixDatagram},
    time::Duration,
};

use tokio::time::{Instant, sleep};

const SEND_WITHIN: Duration = Duration::from_secs(5);
const RETRY_EVERY: Duration = Duration::from_millis(20);

pub struct Socket {
    socket: UnixDatagram,
    address: SocketAddr,
    /// How long systemd waits for a sign of life, if it does.
    pub watchdog: Option<Duration>,
}

impl Socket {
    pub fn from_environment() -> Option<Self> {
        let name = env::var_os("NOTIFY_SOCKET").filter(|name| !name.is_empty())?;
        Self::open(&name).inspect_err(|error| tracing::warn!("NOTIFY_SOCKET cannot be used: {error}")).ok()
    }

    fn open(name: &OsStr) -> io::Result<Self> {
        let address = match name.as_encoded_bytes() {
            [b'/', ..] => SocketAddr::from_pathname(name)?,
            #[cfg(target_os = "linux")]
            [b'@', name @ ..] => <SocketAddr as std::os::linux::net::SocketAddrExt>::from_abstract_name(name)?,
            _ => return Err(io::Error::other("it is neither an absolute path nor an abstract name")),
        };
        // Never connected, since systemd binds the name anew when it is upgraded.
        let socket = UnixDatagram::unbound()?;
        socket.set_nonblocking(true)?;
        let number = |variable| env::var(variable).ok()?.parse::<u64>().ok();
        let is_ours = number("WATCHDOG_PID").is_none_or(|process| process == u64::from(std::process::id()));
        let watchdog = number("WATCHDOG_USEC").filter(|micros| is_ours && *micros > 0).map(Duration::from_micros);
        Ok(Self { socket, address, watchdog })
    }

    /// Takes lines of `KEY=value`. The fleet runs on whether or not they arrive.
    pub async fn send(&self, lines: &str) -> io::Result<()> {
        let deadline = Instant::now() + SEND_WITHIN;
        loop {
            match self.socket.send_to_addr(lines.as_bytes(), &self.address) {
                Err(full) if full.kind() == ErrorKind::WouldBlock && Instant::now() < deadline => {
                    sleep(RETRY_EVERY).await;
                }
                sent => return sent.map(drop),
            }
        }
    }
}
