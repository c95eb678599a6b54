//! `greenroom completions`.

use clap_complete::Shell;

use crate::terminal;

pub fn print(shell: Shell, mut program: clap::Command) {
    // The generator panics if it cannot write, as under `head`.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "greenroom", &mut script);
    terminal::write(String::from_utf8_lossy(&script));
}
