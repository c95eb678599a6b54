//! Renders a conversation with the model's own Jinja chat template, as Transformers would.

use greenroom_domain::ports::{ChatRequest, ModelError, Role};
use minijinja::{Environment, Error, ErrorKind, syntax::SyntaxConfig, value::Serde};
use serde_json::{Map, Value, json};

use super::files::named_token;

const NAME: &str = "chat template";
/// Far more instructions than a real template needs, so that only an endless one runs out.
const FUEL: u64 = 5_000_000;

pub(super) struct ChatTemplate {
    environment: Environment<'static>,
    variables: Map<String, Value>,
}

impl ChatTemplate {
    pub(super) fn new(source: String, tokenizer_config: &Value) -> Result<Self, String> {
        let invalid = |error: Error| format!("its chat template is invalid: {error}");
        let mut environment = Environment::new();
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build().map_err(invalid)?);
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.set_fuel(Some(FUEL));
        // Debug output would put people's messages into errors.
        environment.set_debug(false);
        environment.add_function("raise_exception", |message: String| {
            Err::<String, _>(Error::new(ErrorKind::InvalidOperation, message))
        });
        environment.add_template_owned(NAME, source).map_err(invalid)?;
        let variables = ["bos_token", "eos_token", "pad_token", "unk_token"]
            .into_iter()
            .filter_map(|name| Some((name.to_owned(), json!(named_token(tokenizer_config, name)?))))
            .chain([("add_generation_prompt".to_owned(), json!(true)), ("tools".to_owned(), Value::Null)])
            .collect();
        Ok(Self { environment, variables })
    }

    pub(super) fn render(&self, request: &ChatRequest) -> Result<String, ModelError> {
        let system = request.system.as_str();
        let mut turns: Vec<_> = request.messages.iter().map(|it| (role_name(it.role), it.text.as_str())).collect();
        let opening;
        if !system.is_empty() {
            if let Ok(prompt) = self.run(request, &[&[("system", system)], &turns[..]].concat())
                && prompt.contains(system.trim())
            {
                return Ok(prompt);
            }
            // This template refuses or drops a system message, so the persona opens the first message.
            if let Some((_, first)) = turns.first_mut() {
                opening = format!("{system}\n\n{first}");
                *first = &opening;
            }
        }
        self.run(request, &turns)
            .map_err(|error| ModelError::Refused(format!("the local model's chat template failed: {error}")))
    }

    fn run(&self, request: &ChatRequest, turns: &[(&str, &str)]) -> Result<String, Error> {
        let mut variables = self.variables.clone();
        if let Some(Value::Object(own)) = request.settings.extra.get("chat_template_kwargs") {
            variables.extend(own.clone());
        }
        let messages = turns.iter().map(|(role, text)| json!({ "role": role, "content": text }));
        variables.insert("messages".into(), messages.collect());
        self.environment.get_template(NAME)?.render(Serde(&variables))
    }
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::User => "user",
        Role::Assistant => "assistant",
    }
}

#[cfg(test)]
mod tests {
    use greenroom_domain::{ports::ChatMessage, spec::ModelSettings};

    use super::*;

    const EACH: &str = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}";

    #[track_caller]
    fn check(template: &str, expected: Result<&str, &str>) {
        let extra = Map::from_iter([("chat_template_kwargs".to_owned(), json!({ "mood": "calm" }))]);
        let request = ChatRequest {
            tools: Default::default(),
            system: "Be Ada.".into(),
            messages: vec![ChatMessage { role: Role::User, text: "{{ 1 }} <&>".into() }],
            images: Vec::new(),
            settings: ModelSettings { extra, ..ModelSettings::default() },
        };
        let tokens = json!({ "bos_token": { "content": "<s>" }, "eos_token": "</s>" });
        let template = ChatTemplate::new(template.into(), &tokens);
        match (template.and_then(|it| it.render(&request).map_err(|error| error.to_string())), expected) {
            (Err(error), Err(part)) => assert!(error.contains(part), "{error}"),
            (rendered, _) => assert_eq!(rendered.as_deref().map_err(String::as_str), expected),
        }
    }

    #[test]
    fn messages_are_data() {
        check(EACH, Ok("[system]Be Ada.[user]{{ 1 }} <&>"));
    }

    #[test]
    fn templates_get_what_transformers_gives_them() {
        let template = "  {% if add_generation_prompt and tools is none %}\n\
                        {{ bos_token + messages[0]['content'].strip() + mood.upper() + eos_token }}{% endif %}";
        check(template, Ok("<s>Be Ada.CALM</s>"));
    }

    #[test]
    fn the_persona_survives_a_template_without_a_system_role() {
        let refuses = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}".to_owned() + EACH;
        for template in [refuses, EACH.replace("messages", "messages if m.role != 'system'")] {
            check(&template, Ok("[user]Be Ada.\n\n{{ 1 }} <&>"));
        }
    }

    #[test]
    fn a_bad_template_is_an_error() {
        check("{% for %}", Err("chat template is invalid"));
        check("{{ raise_exception('roles must alternate') }}", Err("roles must alternate"));
        check("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", Err("fuel"));
    }
}
