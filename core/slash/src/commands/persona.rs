//! `/persona`.

use greenroom_domain::ports::ApiMethod::Put;
use serde_json::{Value, json};

use super::{UNKNOWN, rewriting::require_current_files};
use crate::{
    request::{Answer, Request, items},
    suggest::{Candidate, plainly},
};

const ROUTE: &str = "personas";

pub async fn run(request: &Request<'_>, verb: &str) -> Answer {
    let bot = request.bot_key()?;
    let path: Vec<_> = [ROUTE, bot.as_str()].into_iter().chain(request.option("file")).collect();
    match verb {
        "show" => {
            let found = request.get(&path, &[]).await?;
            let text = found["text"].as_str().filter(|text| !text.is_empty());
            let shown = text.map_or_else(|| "It is empty.".into(), |text| request.block(text));
            Ok(format!("`{bot}`, from {}:\n{shown}", home(request, &found)))
        }
        "history" => {
            let line = |it: &Value| {
                let (time, actor) = (request.field(&it["updated"], 30), request.field(&it["actor"], 40));
                format!("- `{}` {time}, {actor}: {}", it["version"], request.field(&it["text"], 100))
            };
            let lines: Vec<_> =
                items(&request.get(&path, &[("history", "true".into())]).await?).iter().map(line).collect();
            Ok(if lines.is_empty() { "It has not been changed through Greenroom.".into() } else { lines.join("\n") })
        }
        "set" => write(request, &path, &request.required("text")?.replace("\\n", "\n")).await,
        "restore" => {
            let earlier = request.get(&path, &[("version", request.required("version")?.into())]).await?;
            write(request, &path, earlier["text"].as_str().unwrap_or_default()).await
        }
        _ => Err(UNKNOWN.into()),
    }
}

pub async fn files(request: &Request<'_>) -> Answer<Vec<Candidate>> {
    let listed = request.get(&[ROUTE], &[("bot", request.bot_key()?.to_string())]).await?;
    Ok(items(&listed).iter().filter_map(|it| it["file"].as_str()).map(plainly).collect())
}

async fn write(request: &Request<'_>, path: &[&str], text: &str) -> Answer {
    let _turn = request.desk.rewriting.lock().await;
    require_current_files(&*request.control)?;
    let change = json!({ "text": request.redactor.mask(text), "actor": request.actor() });
    let saved = request.send(Put, path, change).await?;
    if saved["outcome"] == "unchanged" {
        return Ok(format!("That is what {} says already.", home(request, &saved)));
    }
    let others: Vec<_> = saved["shared_with"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let others = if others.is_empty() {
        String::new()
    } else {
        format!(" It is also used by {}.", request.quote(&others.join(", "), 300))
    };
    Ok(format!(
        "Written to {} as version {}, and live in a moment.{others} `/persona history` has the old text.",
        home(request, &saved),
        saved["version"]
    ))
}

/// A text with no file of its own is in the fleet's file, or in its bot's folder.
fn home(request: &Request, described: &Value) -> String {
    let name = described["path"].as_str().and_then(|path| path.rsplit('/').next());
    name.map_or_else(|| "its `persona` key".into(), |name| request.quote(name, 200))
}
