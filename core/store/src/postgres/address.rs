//! The URL, taken apart. No problem that is reported here quotes it, since a slip can put the password anywhere.

use std::{error::Error, path::PathBuf, time::Duration};

use percent_encoding::percent_decode_str;
use tokio_postgres::{Config, config::Host};

use super::tls::{Mode, Wishes};

const FORM: &str =
    "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any @, ?, & or % in the password";
/// Of libpq's parameters, those that are likely to be met.
const UNSUPPORTED: [&str; 7] = ["sslcrl", "sslcrldir", "sslpassword", "sslsni", "gssencmode", "passfile", "service"];
const KEEPALIVE: Duration = Duration::from_secs(5);

pub struct Address {
    /// One for each host, so that each gets its own deadline.
    pub servers: Vec<Config>,
    pub tls: Wishes,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, String> {
        let rest = ["postgres://", "postgresql://"].iter().find_map(|scheme| url.trim().strip_prefix(scheme));
        let rest = rest.ok_or(FORM)?;
        let (login, rest) = rest.split_at(rest.find('@').map_or(0, |at| at + 1));
        if login.contains('?') || rest.contains('@') {
            return Err(FORM.into());
        }
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, name) = rest.split_once('/').unwrap_or((rest, ""));

        let (mut tls, mut others) = (Wishes::default(), Vec::new());
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            let (key, value) = parameter.split_once('=').ok_or(FORM)?;
            let value = percent_decode_str(value).decode_utf8_lossy();
            match key {
                "sslmode" => tls.mode = Some(Mode::named(&value)?),
                "sslrootcert" => tls.roots = Some(PathBuf::from(&*value)),
                "sslcert" => tls.certificate = Some(PathBuf::from(&*value)),
                "sslkey" => tls.key = Some(PathBuf::from(&*value)),
                _ if UNSUPPORTED.contains(&key) => return Err(format!("`{key}` is not supported; take it out")),
                _ => others.push(parameter),
            }
        }
        let server = |host| server(&format!("postgres://{login}{host}/{name}?{}", others.join("&")));
        Ok(Self { servers: hosts.split(',').map(server).collect::<Result<_, _>>()?, tls })
    }
}

fn server(url: &str) -> Result<Config, String> {
    let mut config: Config = url.parse().map_err(|error: tokio_postgres::Error| {
        match error.source().map(ToString::to_string) {
            // It names one of the parser's own options, and not the value.
            Some(cause) if cause.starts_with("invalid value for option") => format!("{cause}; {FORM}"),
            Some(cause) if cause.starts_with("unknown option") => format!("it has an unknown parameter; {FORM}"),
            _ => FORM.into(),
        }
    })?;
    if config.get_hosts().iter().all(|host| *host == Host::Tcp(String::new())) {
        return Err(format!("it names no host; {FORM}"));
    }
    if config.get_application_name().is_none() {
        config.application_name("greenroom");
    }
    config.keepalives_idle(KEEPALIVE).keepalives_interval(KEEPALIVE).tcp_user_timeout(KEEPALIVE * 2);
    Ok(config)
}

pub fn host_of(server: &Config) -> String {
    let port = server.get_ports().first().unwrap_or(&5432);
    match server.get_hosts().first() {
        Some(Host::Tcp(host)) if host.contains(':') => format!("[{host}]:{port}"),
        Some(Host::Tcp(host)) => format!("{host}:{port}"),
        Some(Host::Unix(folder)) => folder.display().to_string(),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_host_gets_the_login_and_the_parameters() {
        let url = "postgresql://ada:p%40ss@one,[::1]:6/fleet?sslmode=verify-ca&application_name=x&sslrootcert=a%20b";
        let Address { servers, tls } = Address::parse(url).unwrap();
        assert_eq!(servers.iter().map(host_of).collect::<Vec<_>>(), ["one:5432", "[::1]:6"]);
        for server in servers {
            assert_eq!(server.get_password(), Some(&b"p@ss"[..]));
            assert_eq!((server.get_dbname(), server.get_application_name()), (Some("fleet"), Some("x")));
        }
        assert_eq!((tls.mode, tls.roots), (Some(Mode::VerifyCa), Some("a b".into())));
    }

    #[test]
    fn a_slip_never_shows_the_password() {
        for url in [
            "canary",
            "mysql://ada:canary@host/db",
            "postgres://ada:canary",
            "postgres://ada:a@canary@host/db",
            "postgres://host/db?password=a@canary",
            "postgres://host/db?password=a&canary=b",
            "postgres://ada:canary@/db",
            "postgres://ada:canary@host/db?sslmode=canary",
        ] {
            assert!(!Address::parse(url).err().expect(url).contains("canary"), "{url}");
        }
    }
}
