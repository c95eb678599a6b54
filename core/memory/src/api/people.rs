//! `people`.

use std::sync::Arc;

use greenroom_domain::{
    Scope, UserId,
    ports::{ApiError, ApiMethod::*, ApiRequest, ApiResult},
};

use super::{input, no_route, views};
use crate::{body::Body, library::Library, limits, people::Acquaintance};

pub async fn serve(library: &Arc<Library>, request: &ApiRequest, path: &[&str]) -> ApiResult {
    let id = match (request.method, path) {
        (Get, []) => return views::items(library.catalog.read().people.values().map(views::person)),
        (_, [id]) => UserId(id.parse().map_err(|_| ApiError::Invalid(format!("{id:?} is not a user id")))?),
        _ => return Err(no_route()),
    };
    let missing = || ApiError::NotFound(format!("the map has nobody with the id {id}"));
    match request.method {
        Get => views::reply(library.catalog.read().people.get(&id).map(views::person).ok_or_else(missing)?),
        Put => put(library, id, Body::parse(&request.body, &["name", "persona", "scope"])?).await,
        Delete => match library.desk().await?.remove_person(id).await? {
            true => views::deleted(),
            false => Err(missing()),
        },
        Post | Patch => Err(no_route()),
    }
}

async fn put(library: &Arc<Library>, id: UserId, mut body: Body) -> ApiResult {
    let (desk, redactor) = (library.desk().await?, library.redactor());
    let old = desk.catalog.read().people.get(&id).cloned();
    let mut person = old.unwrap_or(Acquaintance { id, name: None, persona: None, scope: Scope::Fleet, updated: 0 });
    let unless_blank = |text: String| Some(text).filter(|text| !text.is_empty());
    if let Some(name) = body.nullable::<String>("name")? {
        let name = limits::line("name", &name.unwrap_or_default(), limits::PERSON_NAME_CHARS, &redactor)?;
        person.name = unless_blank(name);
    }
    if let Some(persona) = body.nullable::<String>("persona")? {
        let persona = limits::prose("persona", persona.unwrap_or_default().trim(), limits::PERSONA_BYTES, &redactor)?;
        person.persona = unless_blank(persona);
    }
    if let Some(scope) = body.nullable::<String>("scope")? {
        person.scope = scope.map_or(Ok(Scope::Fleet), |scope| input::scope(&scope, &desk.backstage.fleet()))?;
    }
    person.updated = desk.backstage.now();
    desk.save_person(person.clone()).await?;
    views::reply(views::person(&person))
}
