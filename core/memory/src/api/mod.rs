//! The routes of `docs/api.md`. Whoever reaches them is an operator, and sees every scope.

mod documents;
mod entries;
mod facts;
mod files;
mod input;
mod lists;
mod memories;
mod people;
mod recall;
mod views;
mod wording;

use std::sync::Arc;

use greenroom_domain::ports::{ApiError, ApiMethod::*, ApiRequest, ApiResult};

use crate::library::Library;

const ROUTES: [&str; 9] =
    ["memories", "journal", "facts", "files", "documents", "people", "recall", "knowledge", "undo"];

pub async fn serve(library: &Arc<Library>, request: &ApiRequest) -> Option<ApiResult> {
    let path: Vec<&str> = request.path.iter().map(String::as_str).collect();
    let (route, rest) = path.split_first().filter(|(route, _)| ROUTES.contains(route))?;
    Some(dispatch(library, request, route, rest).await)
}

async fn dispatch(library: &Arc<Library>, request: &ApiRequest, route: &str, rest: &[&str]) -> ApiResult {
    // The others check their own. A `scope` that went unread would put a private thing in every prompt.
    let takes_query = matches!(
        (request.method, route, rest),
        (Get, "memories" | "journal" | "files" | "recall", [])
            | (Get, "memories", ["duplicates"])
            | (Get, "documents", _)
            | (Post, "files", [])
            | (_, "facts", _)
    );
    if !takes_query {
        input::Query::of(request, &[])?;
    }
    match (request.method, route, rest) {
        (_, "memories", _) => memories::serve(library, request, rest).await,
        (_, "journal", _) => entries::journal(library, request, rest).await,
        (_, "facts", _) => facts::serve(library, request, rest).await,
        (_, "files", _) => files::serve(library, request, rest).await,
        (_, "documents", _) => documents::serve(library, request, rest).await,
        (_, "people", _) => people::serve(library, request, rest).await,
        (Get, "recall", []) => recall::recall(library, request).await,
        (Get, "knowledge", []) => recall::knowledge(library).await,
        (Post, "undo", []) => {
            let write = serde_json::from_slice(&request.body).map_err(|error| ApiError::Invalid(error.to_string()))?;
            library.undo(write).await.and_then(|()| views::reply(serde_json::json!({ "undone": true })))
        }
        _ => Err(no_route()),
    }
}

fn no_route() -> ApiError {
    ApiError::NotFound("there is no such route".into())
}
