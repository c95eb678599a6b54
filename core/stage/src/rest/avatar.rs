//! The route by which a bot changes its own picture.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

use super::call::Call;
use super::form::Checked;
use super::refusal::Refusal;
use crate::gateway::Topic;

const IMAGE_LIMIT: usize = 10 << 20;
/// Room for an image that is a little too large, in base64.
pub const BODY_LIMIT: usize = 16 << 20;
const SIGNATURES: [(&str, &[u8]); 3] =
    [("image/png", b"\x89PNG\r\n\x1a\n"), ("image/jpeg", b"\xff\xd8\xff"), ("image/gif", b"GIF8")];

impl Call<'_> {
    pub fn edit_current_user(&mut self) -> Checked<Value> {
        if let Some(avatar) = self.body()?.get("avatar") {
            let picture = (!avatar.is_null()).then(|| image(avatar)).transpose()?;
            let bot = self.state.bot(self.bot)?;
            (bot.avatar, bot.avatar_changes) = (picture, bot.avatar_changes + 1);
            let hash = bot.avatar.is_some().then_some(bot.avatar_changes).map(|change| format!("{change:032x}"));
            self.state.world.accounts.entry(self.bot).and_modify(|account| account.avatar = hash);
            self.state.announce(Topic::Bot(self.bot), "USER_UPDATE", |view| view.current_user());
        }
        Ok(self.view().current_user())
    }
}

/// A data URI, whose type must be what its first bytes say.
fn image(value: &Value) -> Checked<Vec<u8>> {
    let invalid = || Refusal::invalid("avatar", "IMAGE_INVALID", "Invalid image data");
    let parts = value.as_str().and_then(|uri| uri.strip_prefix("data:")?.split_once(";base64,"));
    let (media_type, data) = parts.ok_or_else(invalid)?;
    let bytes = STANDARD.decode(data).map_err(|_| invalid())?;
    invalid().unless(SIGNATURES.iter().any(|(known, start)| *known == media_type && bytes.starts_with(start)))?;
    Refusal::invalid("avatar", "BINARY_TYPE_MAX_SIZE", "File cannot be larger than 10240.0 kb.")
        .unless(bytes.len() <= IMAGE_LIMIT)
        .map(|()| bytes)
}
