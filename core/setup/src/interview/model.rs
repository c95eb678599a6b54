//! Finds a model server on this machine, or takes the one that is named, or falls back on a model in process.

use std::{path::Path, time::Duration};

use futures::future::join_all;
use greenroom_config::foreign::looks_secret;
use greenroom_domain::{Secret, ports::ModelSurveyor};
use tokio::time::timeout;
use url::Url;

use super::{ANY_MODEL, Interview, bot::check_variable};
use crate::{
    FleetWishes, SetupError,
    console::{self, tell},
    plan::Model,
};

const FOUND_WITHIN: Duration = Duration::from_secs(5);
const LISTED_WITHIN: Duration = Duration::from_secs(15);
const KEY_ENV: &str = "MODEL_API_KEY";
/// A longer list is not worth reading.
const MOST_LISTED: usize = 40;
const NOT_FOR_CHAT: [&str; 6] = ["embed", "rerank", "whisper", "tts", "minilm", "bge-"];

impl Interview<'_> {
    pub(super) async fn settle_model(
        &mut self,
        wishes: &FleetWishes,
        models: &dyn ModelSurveyor,
    ) -> Result<(), SetupError> {
        let key_env = wishes.key_env.as_deref().map(|name| check_variable("--key-env", name)).transpose()?;
        self.plan.model = match &wishes.model_url {
            _ if wishes.is_local => wishes.model.as_deref().map_or_else(Model::default, local),
            Some(url) => self.at_server(address(url)?, wishes.model.clone(), key_env, models).await?,
            None => self.search(wishes, key_env, models).await?,
        };
        tell(&match &self.plan.model {
            Model::Served { url, name, .. } => format!("The model is {name}, at {url}."),
            Model::Local(name) => format!("The model is {name}, in this process."),
        });
        Ok(())
    }

    async fn search(
        &mut self,
        wishes: &FleetWishes,
        key_env: Option<String>,
        models: &dyn ModelSurveyor,
    ) -> Result<Model, SetupError> {
        let candidates = wishes.candidates.iter().filter(|url| !url.trim().is_empty());
        let candidates = candidates.map(|url| address(url)).collect::<Result<Vec<_>, _>>()?;
        // No key is sent, since anything may be listening there.
        let listings = join_all(candidates.iter().map(|url| chat_models(models, url, None, FOUND_WITHIN))).await;
        let is_wanted = |name: &String| {
            wishes.model.as_ref().is_none_or(|it| it == name || name.strip_suffix(":latest") == Some(it.as_str()))
        };
        let mut found = Vec::new();
        for (url, listing) in candidates.iter().zip(listings) {
            found.extend(listing.into_iter().flatten().filter(is_wanted).take(MOST_LISTED).map(|name| (url, name)));
        }
        let served = |(url, name): &(&String, String)| Model::Served {
            url: url.to_string(),
            name: name.clone(),
            key_env: key_env.clone(),
        };
        let wanted = wishes.model.as_ref().map_or("a chat model".into(), |name| format!("the model {name}"));
        let tried = if candidates.is_empty() { String::new() } else { format!(" at {}", candidates.join(", ")) };
        let none_found = format!("no server with {wanted} was found{tried}");
        if !self.may_ask {
            return match found.first() {
                Some(first) => Ok(served(first)),
                None if self.wishes.takes_defaults && wishes.model.is_none() => Ok(Model::default()),
                None => Err(SetupError::Usage(format!("{none_found}; start one, or give:\n\n  {ANY_MODEL}"))),
            };
        }
        let mut options: Vec<_> = found.iter().map(|(url, name)| format!("{name}, at {url}")).collect();
        options.push("A small model in this process: a 700 MB download, quick to try and not clever".into());
        options.push("Another OpenAI-compatible server".into());
        let title = if found.is_empty() { format!("Which model? ({none_found})") } else { "Which model?".into() };
        let chosen = console::choose(&title, &options).await?;
        match found.get(chosen) {
            Some(one) => Ok(served(one)),
            None if chosen == found.len() => Ok(Model::default()),
            None => {
                let url = console::ask_until("Its address, as in http://127.0.0.1:11434/v1", "", address).await?;
                let key_env = self.ask_for_key(key_env).await?;
                self.at_server(url, wishes.model.clone(), key_env, models).await
            }
        }
    }

    /// Gives the variable that will hold the key, if there is one.
    async fn ask_for_key(&mut self, named: Option<String>) -> Result<Option<String>, String> {
        let variable = named.clone().unwrap_or(KEY_ENV.into());
        if self.project.variable(&variable)?.is_some() {
            let is_meant = named.is_some() || console::confirm(&format!("Is its key the one in {variable}?")).await?;
            return Ok(is_meant.then_some(variable));
        }
        if self.check_env_file(&variable).inspect_err(|fault| tell(fault)).is_err() {
            return Ok(named);
        }
        loop {
            match console::secret("Its API key (not shown; Enter for none)").await? {
                Some(key) if key.expose().bytes().all(|byte| byte.is_ascii_graphic()) => {
                    self.plan.secrets.insert(variable.clone(), key);
                    return Ok(Some(variable));
                }
                Some(_) => tell("  a key has no spaces, and no characters outside ASCII; copy it again"),
                None => return Ok(named),
            }
        }
    }

    async fn at_server(
        &self,
        url: String,
        name: Option<String>,
        key_env: Option<String>,
        models: &dyn ModelSurveyor,
    ) -> Result<Model, SetupError> {
        if let Some(name) = name {
            return Ok(Model::Served { url, name, key_env });
        }
        let key = match &key_env {
            Some(variable) => self.plan.secrets.get(variable).cloned().or(self.project.variable(variable)?),
            None => None,
        };
        let listing = chat_models(models, &url, key.as_ref(), LISTED_WITHIN).await;
        let typed = |name: &str| if name.is_empty() { Err("give its name".into()) } else { Ok(name.to_owned()) };
        let name = match listing {
            Ok(mut names) if names.len() == 1 || !self.may_ask => names.swap_remove(0),
            Ok(mut names) if names.len() <= MOST_LISTED => {
                let chosen = console::choose("Which of its models?", &names).await?;
                names.swap_remove(chosen)
            }
            Err(why) if !self.may_ask => {
                return Err(SetupError::Usage(format!("{why}\nTo use that server all the same, give --model NAME.")));
            }
            unlisted => {
                unlisted.err().iter().for_each(|why| tell(why));
                console::ask_until("The server's name for the model", "", typed).await?
            }
        };
        Ok(Model::Served { url, name, key_env })
    }
}

/// Never empty.
async fn chat_models(
    models: &dyn ModelSurveyor,
    url: &str,
    key: Option<&Secret>,
    deadline: Duration,
) -> Result<Vec<String>, String> {
    let listed = timeout(deadline, models.catalogue(url, key)).await;
    let listed = listed.map_err(|_| format!("{url} did not list its models within {deadline:?}"))?;
    let mut names = listed.map_err(|error| error.to_string())?;
    names.retain(|name| !name.trim().is_empty() && !name.contains(char::is_control));
    names.retain(|name| NOT_FOR_CHAT.iter().all(|mark| !name.to_lowercase().contains(mark)));
    if names.is_empty() { Err(format!("{url} lists no chat model")) } else { Ok(names) }
}

/// The file's paths start from its own folder, and the command line's do not.
fn local(name: &str) -> Model {
    let folder = Path::new(name).is_dir().then(|| std::path::absolute(name).ok()).flatten();
    Model::Local(folder.map_or(name.into(), |folder| folder.display().to_string()))
}

/// As people give it: perhaps with no scheme, with no `/v1`, or with the whole route. The error does not quote it.
fn address(typed: &str) -> Result<String, String> {
    let typed = typed.trim();
    // It would pass for a host, and be sent to a name server.
    if !typed.contains([':', '/']) && looks_secret(typed) {
        return Err("that looks like a key, and not like an address such as http://127.0.0.1:11434/v1".into());
    }
    let url = Url::parse(&if typed.contains("://") { typed.into() } else { format!("http://{typed}") }).ok();
    let mut url = (url.filter(|url| matches!(url.scheme(), "http" | "https")))
        .ok_or("a model server's address is written like http://127.0.0.1:11434/v1")?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
        return Err("a model server's address has no password and no `?` part; its key goes in a variable".into());
    }
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
    url.set_path(if path.is_empty() { "/v1" } else { &path });
    Ok(url.into())
}

#[cfg(test)]
mod tests {
    use super::address;

    #[test]
    fn an_address_is_taken_as_people_give_it() {
        for typed in ["box:1234", " http://box:1234/ ", "http://box:1234/v1/", "http://box:1234/v1/chat/completions"] {
            assert_eq!(address(typed).unwrap(), "http://box:1234/v1");
        }
        assert_eq!(address("https://a.test/api/v2").unwrap(), "https://a.test/api/v2");
        for typed in
            ["", "ftp://a.test", "https://me:hunter2@a.test", "https://a.test/v1?key=hunter2", "sk-hunter2hunter2"]
        {
            assert!(!address(typed).unwrap_err().contains("hunter2"));
        }
    }
}
