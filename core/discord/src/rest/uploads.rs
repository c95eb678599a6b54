//! The files of a post.

use greenroom_domain::ports::{SendError, Upload};
use reqwest::multipart::{Form, Part};

const MAX_FILES: usize = 10;
const MAX_FILE_MIB: usize = 10;
/// Discord's limit on the whole request.
const MAX_REQUEST_MIB: usize = 25;
/// For the text, the buttons and the parts' headers.
const OVERHEAD: usize = 64 << 10;
const MAX_NAME: usize = 200;

/// Refuses what Discord would, before it is sent.
pub fn check(files: &[Upload]) -> Result<(), SendError> {
    let why = if files.len() > MAX_FILES {
        format!("a message takes at most {MAX_FILES}")
    } else if let Some(file) = files.iter().find(|file| file.bytes.len() > MAX_FILE_MIB << 20) {
        format!("{} is over the limit of {MAX_FILE_MIB} MiB", name(file))
    } else if files.iter().map(|file| file.bytes.len()).sum::<usize>() + OVERHEAD > MAX_REQUEST_MIB << 20 {
        format!("together they are over the limit of {MAX_REQUEST_MIB} MiB")
    } else {
        return Ok(());
    };
    Err(SendError::Refused(format!("could not attach the files: {why}")))
}

pub fn form(payload: String, files: &[Upload]) -> Form {
    files.iter().enumerate().fold(Form::new().percent_encode_noop().text("payload_json", payload), |form, (n, file)| {
        form.part(format!("files[{n}]"), Part::bytes(file.bytes.to_vec()).file_name(name(file)))
    })
}

/// Nothing that could end its header or name a folder. A long one keeps its end, which tells the type.
fn name(file: &Upload) -> String {
    let safe = |c: char| if c.is_control() || matches!(c, '"' | '\\' | '/' | ';') { '_' } else { c };
    let excess = file.name.chars().count().saturating_sub(MAX_NAME);
    let name: String = file.name.chars().skip(excess).map(safe).collect();
    if name.trim().is_empty() { "file".into() } else { name }
}
