//! `/api/ledger`. The query's `as` names who is asking; the web sets it for an agent's token.

use std::sync::Arc;

use greenroom_domain::ports::{ApiError, ApiMethod, ApiReply, ApiRequest, ApiResult};
use serde_json::{Map, Value};

use crate::{
    desk::Desk,
    order::invalid,
    party::{OPERATOR, Party, Role},
    secrets::holds_secret,
    verbs::{READ, VERBS},
};

const LONGEST_NAME: usize = 64;

pub async fn serve(desk: &Arc<Desk>, request: &ApiRequest, path: &[String]) -> ApiResult {
    let mut query: Map<_, _> = request.query.iter().map(|(key, value)| (key.clone(), Value::from(&**value))).collect();
    let party = party(desk, query.remove("as").as_ref().and_then(Value::as_str))?;
    let no_route = || ApiError::NotFound("there is no such route".into());
    let (verb, fields) = match (request.method, path) {
        (ApiMethod::Get, []) => (READ, query.into()),
        (ApiMethod::Get, [id]) => {
            query.insert("id".into(), id.as_str().into());
            (READ, query.into())
        }
        (ApiMethod::Post, [name]) => {
            let verb = VERBS.iter().find(|verb| verb.kind.is_some() && verb.name == name.replace('-', "_"));
            if !query.is_empty() {
                return Err(invalid("the query takes only `as`; the fields go in the body, as JSON"));
            }
            (verb.ok_or_else(no_route)?, serde_json::from_slice(&request.body).unwrap_or(Value::Null))
        }
        _ => return Err(no_route()),
    };
    desk.serve(party, verb, fields).await.map(ApiReply::Json)
}

fn party(desk: &Desk, name: Option<&str>) -> Result<Party, ApiError> {
    let Some(name) = name else { return Ok(Party { name: OPERATOR.into(), role: Role::Operator }) };
    let is_name = (1..=LONGEST_NAME).contains(&name.len())
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
        && name != OPERATOR
        && !holds_secret(name, &desk.backstage.redactor());
    if !is_name {
        let why = format!("`as` takes up to {LONGEST_NAME} letters, digits, `-`, `_` and `.`, and not `{OPERATOR}`");
        return Err(invalid(why));
    }
    Ok(Party { name: name.into(), role: Role::Outsider })
}
