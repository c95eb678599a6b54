//! The files of labelled replies on which the check is measured.

use greenroom_domain::Deed;
use greenroom_output::Redactor;

use super::{Check, Setting};

pub struct Labelled {
    /// It must be corrected. Any other must be left alone.
    pub is_false: bool,
    pub kind: String,
    pub setting: Setting,
    pub reply: String,
}

impl Labelled {
    /// Each line holds a label, a kind, `plain` or `character`, the deeds and the reply, with tabs between them.
    pub fn parse(file: &str) -> Result<Vec<Self>, String> {
        let lines = file.lines().enumerate().filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let parsed = lines.map(|(at, line)| match line.split('\t').collect::<Vec<_>>()[..] {
            [label @ ("false" | "fine"), kind, bot @ ("plain" | "character"), deeds, reply] => {
                let deeds = deeds.split(" | ").filter(|item| *item != "-").map(deed).collect();
                let setting = Setting { deeds, is_character: bot == "character", ..Setting::default() };
                Ok(Self { is_false: label == "false", kind: kind.into(), setting, reply: reply.replace("\\n", "\n") })
            }
            _ => Err(format!("line {} is not a label, a kind, a bot, deeds and a reply", at + 1)),
        });
        parsed.collect()
    }

    /// The reply as the check leaves it.
    pub fn checked(&self) -> String {
        Check::new(self.setting.clone()).push(&self.reply, true)
    }
}

fn deed(item: &str) -> Deed {
    let (name, detail) = item.split_once(": ").unwrap_or((item, ""));
    let detail = Redactor::default().history_text(detail);
    Deed { name: name.trim_start_matches('?').into(), detail, is_read_only: name.starts_with('?') }
}
