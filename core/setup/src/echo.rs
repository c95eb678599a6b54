//! Keeps what is typed off the screen.

use std::io::{self, stdin};

use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcgetattr, tcsetattr};

/// `_POSIX_VDISABLE`.
const NO_KEY: u8 = if cfg!(target_os = "linux") { 0 } else { 0xff };

/// The terminal is as it was once this is dropped, so Ctrl-C must be caught and lead to that.
pub struct Hidden {
    before: Termios,
    is_answered: bool,
}

impl Hidden {
    pub fn begin() -> io::Result<Self> {
        let before = tcgetattr(stdin())?;
        let mut hidden = before.clone();
        hidden.local_modes.remove(LocalModes::ECHO | LocalModes::ECHONL);
        // Ctrl-Z and Ctrl-\ would hand the terminal back with its echo off.
        hidden.special_codes[SpecialCodeIndex::VSUSP] = NO_KEY;
        hidden.special_codes[SpecialCodeIndex::VQUIT] = NO_KEY;
        tcsetattr(stdin(), OptionalActions::Now, &hidden)?;
        Ok(Self { before, is_answered: false })
    }

    pub fn end(mut self) {
        self.is_answered = true;
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        // Half a token must not be left for the shell to read.
        let when = if self.is_answered { OptionalActions::Now } else { OptionalActions::Flush };
        let _ = tcsetattr(stdin(), when, &self.before);
    }
}
