//! Questions and answers. They go to standard error, so that standard output has only the outcome.

use std::io::{BufRead, IsTerminal, Read, Write, stderr, stdin};

use greenroom_domain::Secret;
use tokio::sync::oneshot;

use crate::echo::Hidden;

const LONGEST_ANSWER: u64 = 16 << 10;
const ENDED: &str = "the input ended before the questions did; nothing was written";

pub fn has_terminal() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

pub fn tell(text: &str) {
    show(&format!("{text}\n"));
}

/// Trimmed. Enter alone gives `default`.
async fn ask(question: &str, default: &str) -> Result<String, String> {
    show(&if default.is_empty() { format!("{question}: ") } else { format!("{question} [{default}]: ") });
    let answer = read_line().await?.ok_or(ENDED)?;
    Ok(if answer.is_empty() { default.into() } else { answer })
}

/// Asks again until `read` accepts the answer.
pub async fn ask_until<T>(
    question: &str,
    default: &str,
    read: impl Fn(&str) -> Result<T, String>,
) -> Result<T, String> {
    loop {
        match read(&ask(question, default).await?) {
            Ok(answer) => return Ok(answer),
            Err(fault) => tell(&format!("  {fault}")),
        }
    }
}

pub async fn confirm(question: &str) -> Result<bool, String> {
    let read = |answer: &str| match &*answer.to_lowercase() {
        "y" | "yes" => Ok(true),
        "n" | "no" => Ok(false),
        _ => Err("answer yes or no".into()),
    };
    ask_until(question, "no", read).await
}

/// Numbers them from 1.
pub fn list(title: &str, options: &[String]) {
    tell(&format!("\n{title}"));
    for (index, option) in options.iter().enumerate() {
        tell(&format!("{:>4}  {}", index + 1, option.replace('\n', " ")));
    }
}

/// Gives an index into `options`.
pub async fn choose(title: &str, options: &[String]) -> Result<usize, String> {
    list(title, options);
    let read = |answer: &str| match numbers(answer, options.len())?[..] {
        [one] => Ok(one),
        _ => Err("give one number".into()),
    };
    ask_until("Number", "1", read).await
}

/// The indexes that an answer such as `1, 3` picks from a list.
pub fn numbers(answer: &str, count: usize) -> Result<Vec<usize>, String> {
    let index = |word: &str| word.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < count);
    let words = answer.split([' ', ',']).filter(|word| !word.is_empty());
    words.map(index).collect::<Option<_>>().ok_or_else(|| format!("pick by number, from 1 to {count}"))
}

/// At a terminal it shows `question` and no echo; otherwise it takes the next line. Absent if that is empty or missing.
pub async fn secret(question: &str) -> Result<Option<Secret>, String> {
    let line = if stdin().is_terminal() {
        let hidden = Hidden::begin().map_err(|error| format!("cannot turn off the terminal's echo: {error}"))?;
        show(&format!("{question}: "));
        let line = read_line().await?.ok_or(ENDED)?;
        hidden.end();
        tell("");
        Some(line)
    } else {
        read_line().await?
    };
    Ok(line.filter(|line| !line.is_empty()).map(Secret::new))
}

/// On a thread that nothing waits for, so that a signal can end the program meanwhile.
async fn read_line() -> Result<Option<String>, String> {
    let (sender, receiver) = oneshot::channel();
    std::thread::spawn(move || {
        let mut line = Vec::new();
        let read = stdin().lock().take(LONGEST_ANSWER).read_until(b'\n', &mut line);
        sender.send(read.map(|_| line))
    });
    match receiver.await.map_err(|_| ENDED)?.map_err(|error| format!("cannot read standard input: {error}"))? {
        line if line.is_empty() => Ok(None),
        line if line.len() as u64 == LONGEST_ANSWER => Err(format!("a line is over {} KiB", LONGEST_ANSWER >> 10)),
        line => Ok(Some(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().into())),
    }
}

/// The name of a server, a channel or a model must not be able to drive the terminal.
fn show(text: &str) {
    let text: String = text.chars().filter(|c| !c.is_control() || *c == '\n').collect();
    let _ = stderr().write_all(text.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::numbers;

    #[test]
    fn a_pick_is_numbers_within_the_list() {
        assert_eq!(numbers("3, 1  2", 3), Ok(vec![2, 0, 1]));
        assert_eq!(numbers("", 3), Ok(vec![]));
        for answer in ["0", "4", "-1", "one", "99999999999999999999999"] {
            assert!(numbers(answer, 3).is_err(), "{answer}");
        }
    }
}
