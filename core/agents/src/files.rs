//! Files on their way into a workspace, and out of it.

use std::path::Path;

use greenroom_domain::{Attachment, ports::Upload};
use greenroom_output::Redactor;
use greenroom_turn::Brief;
use greenroom_workspace::Folder;
use tokio::task::spawn_blocking;

use crate::excerpt;

const UPLOADS: &str = ".greenroom/uploads";
/// A message's own, and those of the one that it replies to.
const MOST_SAVED: usize = 20;
const LARGEST_SAVED: usize = 25 << 20;
/// Discord's limits.
const MOST_ATTACHED: usize = 10;
const LARGEST_ATTACHED: usize = 10 << 20;
const ALL_ATTACHED: usize = 24 << 20;

/// Returns a line on each, for the prompt.
pub async fn save(brief: &Brief, workspace: &Path) -> Vec<String> {
    let files = brief.turn.trigger.attachments.iter().filter(|file| file.url.is_some());
    let (files, mut lines): (Vec<&Attachment>, _) = (files.take(MOST_SAVED).collect(), Vec::new());
    for (position, file) in files.into_iter().enumerate() {
        let path = format!("{UPLOADS}/{}-{position}-{}", brief.turn.key.cause, plain_name(&file.name));
        lines.push(match fetch(brief, file, workspace, path.clone()).await {
            Ok(()) => format!("The attachment {:?} is saved in your working directory as {path}", file.name),
            Err(why) => format!("The attachment {:?} could not be saved: {why}", file.name),
        });
    }
    lines
}

async fn fetch(brief: &Brief, file: &Attachment, workspace: &Path, path: String) -> Result<(), String> {
    if file.bytes > LARGEST_SAVED as u64 {
        return Err(format!("it is over the limit of {} MiB", LARGEST_SAVED >> 20));
    }
    let bytes = brief.link.download(file.url.as_deref().unwrap_or_default(), LARGEST_SAVED).await;
    let (bytes, workspace) = (bytes.map_err(|error| error.to_string())?, workspace.to_owned());
    let write = move || {
        let folder = Folder::open(&workspace)?;
        let _ = folder.write(&format!("{UPLOADS}/.gitignore"), b"*\n", false);
        // An earlier attempt's, or a link that would lead the write elsewhere.
        let _ = folder.remove(&path);
        folder.write(&path, &bytes, false)
    };
    spawn_blocking(write).await.map_err(|error| error.to_string())?
}

/// Its end is kept, for the extension.
fn plain_name(name: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' };
    let plain: String = name.chars().map(plain).collect();
    plain[plain.len().saturating_sub(80)..].into()
}

/// Returns the files that may be posted, and a line on each that may not.
pub async fn collect(workspace: &Path, paths: Vec<String>, redactor: &Redactor) -> (Vec<Upload>, Vec<String>) {
    let (workspace, redactor) = (workspace.to_owned(), redactor.clone());
    let collect = move || {
        let (mut uploads, mut refusals) = (Vec::<Upload>::new(), Vec::new());
        for path in paths {
            let room = ALL_ATTACHED.saturating_sub(uploads.iter().map(|upload| upload.bytes.len()).sum());
            let upload = match uploads.len() {
                MOST_ATTACHED.. => Err(format!("{path} is more than one message can take")),
                _ => read(&workspace, &path, LARGEST_ATTACHED.min(room), &redactor),
            };
            match upload.map_err(|why| excerpt(&redactor, &why, 200).replace('`', "'")) {
                Ok(upload) => uploads.push(upload),
                Err(why) => refusals.push(format!("Not attached: `{why}`")),
            }
        }
        (uploads, refusals)
    };
    spawn_blocking(collect).await.unwrap_or_default()
}

fn read(workspace: &Path, path: &str, most_bytes: usize, redactor: &Redactor) -> Result<Upload, String> {
    let bytes = redactor.mask_file(Folder::open(workspace)?.read(path, most_bytes)?);
    let bytes = bytes.ok_or_else(|| format!("{path} holds a secret, and is no text in which to mask it"))?.into();
    Ok(Upload { name: plain_name(&redactor.mask(path.rsplit('/').next().unwrap_or(path))), bytes })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf_16_hides_no_secret_with_or_without_its_mark() {
        let (root, redactor) =
            (tempfile::tempdir().unwrap(), Redactor::new(&[greenroom_domain::Secret::new("hunter22")]));
        for text in ["hunter22", "\u{feff}hunter22"] {
            let wide: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            std::fs::write(root.path().join("wide"), wide).unwrap();
            assert!(read(root.path(), "wide", 99, &redactor).is_err_and(|why| why.contains("holds a secret")));
        }
    }

    #[test]
    fn a_name_is_one_short_plain_part_of_a_path() {
        assert_eq!(plain_name("../a b$c\n.txt"), ".._a_b_c_.txt");
        assert_eq!(plain_name(&format!("{}.tar.gz", "é".repeat(300))), format!("{}.tar.gz", "_".repeat(73)));
    }
}
