//! Files in the bot's own folder.

use std::path::PathBuf;

use greenroom_domain::ports::Upload;
use greenroom_output::Redactor;
use greenroom_turn::{FileEdit, Notice};
use greenroom_workspace::Folder;
use parking_lot::Mutex;

use super::{Answer, BuiltIn, Call, Done, LARGEST_TEXT, MOST_ENTRIES, PAGE, Parameter, text_of};

const LARGEST_UPLOAD: usize = 10 << 20;
const PATH: Parameter = ("path", "string", "Within the workspace, such as notes/plan.md");

/// Held across a change, or of two turns that edit one file at once, one would undo the other's work.
static CHANGING: Mutex<()> = Mutex::new(());

pub const TOOLS: &[BuiltIn] = &[
    BuiltIn {
        name: "list_files",
        purpose: "Lists a folder of your workspace.",
        parameters: &[("path?", "string", "Absent: the top"), PAGE],
        is_read_only: true,
        run: |call| Box::pin(list(call)),
    },
    BuiltIn {
        name: "read_file",
        purpose: "Reads a page of a text file in your workspace.",
        parameters: &[PATH, PAGE],
        is_read_only: true,
        run: |call| Box::pin(call.read(root(call))),
    },
    BuiltIn {
        name: "write_file",
        purpose: "Creates or replaces a text file in your workspace.",
        parameters: &[PATH, ("content", "string", "The whole text")],
        is_read_only: false,
        run: |call| Box::pin(write(call)),
    },
    BuiltIn {
        name: "edit_file",
        purpose: "Replaces one passage of a text file in your workspace.",
        parameters: &[PATH, ("old", "string", "Text that occurs exactly once"), ("new", "string", "What replaces it")],
        is_read_only: false,
        run: |call| Box::pin(edit(call)),
    },
    BuiltIn {
        name: "delete_file",
        purpose: "Deletes a file from your workspace.",
        parameters: &[PATH],
        is_read_only: false,
        run: |call| Box::pin(delete(call)),
    },
    BuiltIn {
        name: "attach_file",
        purpose: "Posts a file from your workspace in this channel.",
        parameters: &[PATH],
        is_read_only: false,
        run: |call| Box::pin(attach(call)),
    },
];

fn root(Call { brief, .. }: &Call) -> PathBuf {
    let bot = &brief.bot.spec;
    bot.tools.workspace.clone().unwrap_or_else(|| brief.fleet.data_dir.join("workspaces").join(bot.key.as_str()))
}

async fn list(call: &Call<'_>) -> Answer {
    let entries = call.in_folder(root(call), |folder, path| folder.list(path, MOST_ENTRIES)).await?;
    let lines = entries.iter().map(|entry| match entry.is_folder {
        true => format!("{}/", entry.name),
        false => format!("{} ({} bytes)", entry.name, entry.bytes),
    });
    let more = (entries.len() == MOST_ENTRIES).then(|| "[there may be more]".into());
    call.paged(&call.brief.redactor.mask(&lines.chain(more).collect::<Vec<_>>().join("\n")))
}

async fn write(call: &Call<'_>) -> Answer {
    let after = call.text("content").to_owned();
    call.in_folder(root(call), |folder, path| {
        let _alone = CHANGING.lock();
        let before = text_of(folder, path).unwrap_or_default();
        folder.write(path, after.as_bytes(), true)?;
        Ok(changed(format!("Wrote {} bytes to {path}.", after.len()), path, before, after))
    })
    .await
}

async fn edit(call: &Call<'_>) -> Answer {
    let (old, new, redactor) = (call.text("old").to_owned(), call.text("new").to_owned(), call.brief.redactor.clone());
    call.in_folder(root(call), move |folder, path| edit_in(folder, path, &old, &new, &redactor)).await
}

fn edit_in(folder: &Folder, path: &str, old: &str, new: &str, redactor: &Redactor) -> Answer {
    let _alone = CHANGING.lock();
    let before = text_of(folder, path)?;
    let after = replaced(&before, old, new, redactor)?;
    folder.write(path, after.as_bytes(), true)?;
    Ok(changed(format!("Edited {path}."), path, before, after))
}

/// The model sees the text masked, and must neither damage a secret nor make it unrecognisable to the mask.
fn replaced(text: &str, old: &str, new: &str, redactor: &Redactor) -> Result<String, String> {
    let (seen, after) = (redactor.mask(text), text.replacen(old, new, 1));
    match seen.matches(old).count() {
        0 => Err("`old` does not occur in the file; read it again".into()),
        1 if after.len() > LARGEST_TEXT => Err(format!("the file would be over the limit of {LARGEST_TEXT} bytes")),
        1 if redactor.mask(&after) == seen.replacen(old, new, 1) => Ok(after),
        1 => Err("the edit touches a secret, which cannot be changed".into()),
        times => Err(format!("`old` occurs {times} times; give more of the text around it")),
    }
}

async fn delete(call: &Call<'_>) -> Answer {
    call.in_folder(root(call), |folder, path| {
        let _alone = CHANGING.lock();
        let before = text_of(folder, path).unwrap_or_default();
        folder.remove(path)?;
        Ok(changed(format!("Deleted {path}."), path, before, String::new()))
    })
    .await
}

fn changed(text: String, path: &str, before: String, after: String) -> Done {
    Done { text, edits: vec![FileEdit { path: path.into(), before, after }] }
}

async fn attach(call: &Call<'_>) -> Answer {
    let (brief, redactor) = (call.brief, call.brief.redactor.clone());
    let reading = call.in_folder(root(call), move |folder, path| {
        let bytes = redactor.mask_file(folder.read(path, LARGEST_UPLOAD)?);
        let bytes =
            bytes.ok_or_else(|| format!("{path} holds a secret, which cannot be masked in a file that is not text"))?;
        Ok(Upload { name: path.rsplit('/').next().unwrap_or(path).into(), bytes: bytes.into() })
    });
    let file = reading.await?;
    let text = format!("Attached {} to the channel.", file.name);
    let notice = Notice { files: vec![file], ..Notice::new(brief.venue().await, "📎") };
    call.backstage.post(&brief.turn.key.bot, call.id, notice).await.map_err(|error| error.to_string())?;
    Ok(text.into())
}

#[cfg(test)]
mod tests {
    use greenroom_domain::Secret;

    use super::*;

    #[test]
    fn edits_made_at_once_all_hold() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::open(root.path()).unwrap();
        folder.write("list", b"end", true).unwrap();
        let append = || (0..50).all(|_| edit_in(&folder, "list", "end", "x end", &Redactor::default()).is_ok());
        std::thread::scope(|threads| {
            assert!([(); 4].map(|()| threads.spawn(append)).into_iter().all(|it| it.join().unwrap()))
        });
        assert_eq!(text_of(&folder, "list").unwrap().matches('x').count(), 200);
    }

    #[test]
    fn an_edit_needs_one_match_and_leaves_secrets_alone() {
        let edit = |old| replaced("key=hunter22\nport=1\n", old, "x", &Redactor::new(&[Secret::new("hunter22")]));
        assert_eq!(edit("port").unwrap(), "key=hunter22\nx=1\n");
        for (old, fault) in [("hunt", "does not occur"), ("=", "2 times"), ("", "times"), ("[redacted]", "a secret")] {
            assert!(edit(old).unwrap_err().contains(fault), "{old}");
        }
    }
}
