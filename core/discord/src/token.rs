//! A bot's token, and whether Discord still takes it.

use greenroom_domain::{Secret, ports::Refusal};
use reqwest::header::HeaderValue;
use tokio::sync::watch;

pub struct Token {
    secret: Secret,
    variable: String,
    rejected: watch::Sender<bool>,
}

impl Token {
    pub fn new(secret: &Secret, variable: String) -> Self {
        let pasted = secret.expose().trim();
        let bare = pasted.strip_prefix("Bot ").unwrap_or(pasted).trim_start();
        Self { secret: Secret::new(bare), variable, rejected: watch::Sender::new(false) }
    }

    pub fn secret(&self) -> &Secret {
        &self.secret
    }

    pub fn variable(&self) -> &str {
        &self.variable
    }

    /// The `Authorization` header, unless sending it is known to be pointless.
    pub fn header(&self) -> Result<HeaderValue, Refusal> {
        if *self.rejected.borrow() {
            return Err(self.refusal());
        }
        let token = self.secret.expose();
        let plausible = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        let mut header =
            HeaderValue::from_str(&format!("Bot {token}")).ok().filter(|_| plausible).ok_or_else(|| {
                Refusal(format!(
                    "{} is empty or holds a character that no token has. Copy the token again from the Bot page of \
                 the Discord developer portal.",
                    self.variable
                ))
            })?;
        header.set_sensitive(true);
        Ok(header)
    }

    /// For good: Discord bans an address that keeps sending a bad token, and with it every bot here.
    pub fn reject(&self) -> Refusal {
        self.rejected.send_replace(true);
        self.refusal()
    }

    /// Ends once Discord has rejected the token, on whichever request.
    pub async fn rejection(&self) -> Refusal {
        // This fails only without a sender, and `self` holds it.
        let _ = self.rejected.subscribe().wait_for(|rejected| *rejected).await;
        self.refusal()
    }

    /// For text from the other end, which could quote the request.
    pub fn mask(&self, text: &str) -> String {
        text.replace(self.secret.expose(), "[secret]")
    }

    fn refusal(&self) -> Refusal {
        Refusal(format!(
            "Discord rejected the token in {0}. Choose Reset Token on the Bot page of the Discord developer portal, \
             and put the new one in {0}.",
            self.variable
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(value: &str) -> Token {
        Token::new(&Secret::new(value), "ADA_TOKEN".into())
    }

    #[test]
    fn a_token_is_taken_as_people_paste_it() {
        for pasted in ["a.b-c", " a.b-c\r\n", "Bot a.b-c"] {
            let header = token(pasted).header().unwrap();
            assert_eq!(header, "Bot a.b-c");
            assert!(!format!("{header:?}").contains("a.b-c"));
        }
    }

    #[test]
    fn what_cannot_be_a_token_is_refused_without_being_shown() {
        for value in ["", "hunter2\nX-Other: 1", "hunter2 too", "hunter2\u{200b}"] {
            let Refusal(why) = token(value).header().unwrap_err();
            assert!(why.contains("ADA_TOKEN") && !why.contains("hunter2"), "{why}");
        }
    }
}
