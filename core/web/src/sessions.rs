//! Who is signed in to the dashboard. A code is traded once for a pass, so no browser ever has the admin token.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use greenroom_domain::{Secret, UnixMs};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::Admin;

pub const CODE_LASTS: Duration = Duration::from_secs(15 * 60);
pub const SESSION_LASTS: Duration = Duration::from_secs(7 * 24 * 3600);
/// Of codes, and of sessions. One more pushes out the oldest.
const MOST: usize = 64;
const FILE: &str = "dashboard-sessions";

#[derive(Clone)]
pub struct Sessions(Arc<Register>);

struct Register {
    token: Secret,
    folder: PathBuf,
    codes: Mutex<Expiring>,
    passes: Mutex<Expiring>,
    /// Held while the file is written, so that the last change is the one that stays.
    pen: Mutex<()>,
}

/// Neither half is enough. Scripts cannot read the cookie, and other ports of the host, which are sent the cookie,
/// cannot read the key.
#[derive(Clone)]
pub struct Pass {
    pub cookie: Secret,
    pub key: Secret,
}

/// From a digest to the time at which it expires.
type Expiring = BTreeMap<String, UnixMs>;

impl Sessions {
    /// A file that cannot be read signs everyone out.
    pub fn open(Admin { token, spool }: &Admin) -> Self {
        let stored = std::fs::read(spool.join(FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let (codes, passes, pen) = (Mutex::default(), Mutex::new(stored.unwrap_or_default()), Mutex::default());
        Self(Arc::new(Register { token: token.clone(), folder: spool.clone(), codes, passes, pen }))
    }

    pub fn invite(&self, now: UnixMs) -> String {
        let code = random();
        add(&mut self.0.codes.lock(), self.digest(&[&code]), now, CODE_LASTS);
        code
    }

    pub(crate) fn redeem(&self, code: &str, now: UnixMs) -> Option<Pass> {
        self.0.codes.lock().remove(&self.digest(&[code])).filter(|expires| now < *expires)?;
        let pass = Pass { cookie: Secret::new(random()), key: Secret::new(random()) };
        add(&mut self.0.passes.lock(), self.name_of(&pass), now, SESSION_LASTS);
        Some(pass)
    }

    pub(crate) fn admits(&self, pass: &Pass, now: UnixMs) -> bool {
        self.0.passes.lock().get(&self.name_of(pass)).is_some_and(|expires| now < *expires)
    }

    pub(crate) fn end(&self, pass: &Pass) {
        self.0.passes.lock().remove(&self.name_of(pass));
    }

    /// Cookies go by host and not by port, so each fleet needs a name of its own.
    pub(crate) fn cookie_name(&self) -> String {
        format!("greenroom-{:.8}", self.digest(&[]))
    }

    /// Blocks. The file holds only digests.
    pub(crate) fn save(&self) -> io::Result<()> {
        let _pen = self.0.pen.lock();
        let passes = serde_json::to_vec(&*self.0.passes.lock())?;
        let mut file = tempfile::NamedTempFile::new_in(&self.0.folder)?;
        file.write_all(&passes)?;
        file.persist(self.0.folder.join(FILE)).map(drop).map_err(Into::into)
    }

    fn name_of(&self, pass: &Pass) -> String {
        self.digest(&[pass.cookie.expose(), pass.key.expose()])
    }

    /// The token is part of it, so that a new token ends every session.
    fn digest(&self, parts: &[&str]) -> String {
        let hash = Sha256::new_with_prefix(self.0.token.expose());
        format!("{:x}", parts.iter().fold(hash, |hash, part| hash.chain_update(Sha256::digest(part))).finalize())
    }
}

fn add(known: &mut Expiring, digest: String, now: UnixMs, lasts: Duration) {
    known.retain(|_, expires| now < *expires);
    if known.len() >= MOST
        && let Some(oldest) = known.iter().min_by_key(|(_, expires)| **expires).map(|(digest, _)| digest.clone())
    {
        known.remove(&oldest);
    }
    known.insert(digest, now + lasts.as_millis() as UnixMs);
}

fn random() -> String {
    format!("{:032x}", rand::random::<u128>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(folder: &tempfile::TempDir, token: &str) -> Sessions {
        Sessions::open(&Admin { token: Secret::new(token), spool: folder.path().into() })
    }

    #[test]
    fn a_code_works_once_and_not_for_long() {
        let sessions = open(&tempfile::tempdir().unwrap(), "token");
        let (used, late) = (sessions.invite(0), sessions.invite(0));
        assert!(sessions.redeem(&used, 1).is_some());
        assert!(sessions.redeem(&used, 1).is_none());
        assert!(sessions.redeem(&late, CODE_LASTS.as_millis() as UnixMs).is_none());
        assert!(sessions.redeem("token", 1).is_none());
    }

    #[test]
    fn a_session_outlasts_a_restart_but_not_its_week_or_the_token() {
        let folder = tempfile::tempdir().unwrap();
        let sessions = open(&folder, "token");
        let pass = sessions.redeem(&sessions.invite(0), 0).unwrap();
        sessions.save().unwrap();
        assert!(open(&folder, "token").admits(&pass, 1));
        assert!(!open(&folder, "token").admits(&pass, SESSION_LASTS.as_millis() as UnixMs));
        assert!(!open(&folder, "another").admits(&pass, 1));
    }

    #[test]
    fn the_oldest_code_makes_room() {
        let sessions = open(&tempfile::tempdir().unwrap(), "token");
        let codes: Vec<_> = (0..=MOST as UnixMs).map(|now| sessions.invite(now)).collect();
        assert!(sessions.redeem(&codes[0], 100).is_none() && sessions.redeem(&codes[1], 100).is_some());
    }
}
