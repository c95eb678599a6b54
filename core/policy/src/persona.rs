//! A chain of persona plugins: it shapes the prompt once, and the reply as it streams.

use std::{iter, sync::Arc};

use async_trait::async_trait;
use greenroom_domain::{
    UserId,
    ports::{Call, Line, PersonaChain, PluginFailure, Prompt, Role, Scene, Shaper},
};
use wasmtime::component::InstancePre;

use crate::{
    bindings::{PersonaPre, shaping, types},
    convert,
    imports::Portrayal,
    plugin::{Answer, Kind, Occasion, Plugin, World},
    sandbox::{Context, Sandbox},
    shaper::{Reply, ShapesReplies},
};

pub(crate) struct Personas(pub(crate) Arc<[Plugin<PersonaPre<Context>>]>);

/// What each call about one turn is given, and what it may ask for.
pub(crate) struct Setting {
    scene: shaping::Scene,
    portrayal: Portrayal,
}

impl Setting {
    fn of(scene: Arc<Scene>) -> Self {
        Self { scene: lower_scene(&scene), portrayal: Portrayal::of(scene) }
    }
}

#[async_trait]
impl PersonaChain for Personas {
    async fn shape_prompt(&self, call: Call, scene: Arc<Scene>, prompt: Prompt) -> Result<Prompt, PluginFailure> {
        let (occasion, setting) = (occasion(call, &scene), Arc::new(Setting::of(scene)));
        let mut prompt = Arc::new(lower_prompt(prompt));
        for plugin in self.0.iter() {
            let (setting, given) = (setting.clone(), prompt.clone());
            let job = move |world: &PersonaPre<Context>, sandbox: &mut Sandbox, call: &_| {
                sandbox.data_mut().portrayal = setting.portrayal.clone();
                let guest = world.instantiate(&mut *sandbox)?;
                guest.greenroom_policy_shaping().call_shape_prompt(sandbox, call, &setting.scene, &given)
            };
            match plugin.call(&occasion, job, |_| Ok(())).await {
                Ok(shaped) => {
                    plugin.succeeded();
                    prompt = Arc::new(shaped);
                }
                Err(failure) => drop(plugin.excuse(failure)?),
            }
        }
        Ok(lift_prompt(Arc::unwrap_or_clone(prompt)))
    }

    fn begin_reply(&self, call: Call, scene: Arc<Scene>) -> Box<dyn Shaper> {
        Box::new(Reply::new(self.0.clone(), occasion(call, &scene), Setting::of(scene)))
    }
}

impl World for PersonaPre<Context> {
    const KIND: Kind = Kind { world: "persona", builtin: include_bytes!("../../../plugins/dist/persona.wasm") };

    fn bind(pre: InstancePre<Context>) -> wasmtime::Result<Self> {
        Self::new(pre)
    }

    fn check(&self, sandbox: &mut Sandbox, settings: &str) -> Answer<types::Needs> {
        self.instantiate(&mut *sandbox)?.greenroom_policy_shaping().call_check(sandbox, settings)
    }
}

impl ShapesReplies for PersonaPre<Context> {
    type Context = Setting;

    fn shape(
        &self,
        sandbox: &mut Sandbox,
        call: &types::Call,
        Setting { scene, portrayal }: &Setting,
        segment: &types::Segment,
    ) -> Answer<types::Shaped> {
        sandbox.data_mut().portrayal = portrayal.clone();
        self.instantiate(&mut *sandbox)?.greenroom_policy_shaping().call_shape_reply(sandbox, call, scene, segment)
    }
}

fn occasion(call: Call, scene: &Scene) -> Occasion {
    Occasion::new(call, vec![scene.bot.spec.key.clone()])
}

fn lower_scene(scene: &Scene) -> shaping::Scene {
    let person = |person| convert::person(person, iter::once(&scene.bot).chain(&scene.others));
    shaping::Scene {
        bot: convert::bot(&scene.bot),
        others: scene.others.iter().map(convert::bot).collect(),
        speaker: person(&scene.speaker),
        people: scene.people.iter().map(person).collect(),
        labels: scene.labels.iter().map(|(id, name)| shaping::Label { id: *id, name: name.clone() }).collect(),
        place: convert::place(&scene.place, scene.channel_name.as_deref()),
    }
}

fn lower_prompt(Prompt { system, lines }: Prompt) -> shaping::Prompt {
    let lower = |Line { role, speaker, author, text }| {
        let role = match role {
            Role::User => shaping::Role::User,
            Role::Assistant => shaping::Role::Assistant,
        };
        shaping::Line { role, speaker, author: author.map(|id| id.0), text }
    };
    shaping::Prompt { system, lines: lines.into_iter().map(lower).collect() }
}

fn lift_prompt(shaping::Prompt { system, lines }: shaping::Prompt) -> Prompt {
    let lift = |shaping::Line { role, speaker, author, text }| {
        let role = match role {
            shaping::Role::User => Role::User,
            shaping::Role::Assistant => Role::Assistant,
        };
        Line { role, speaker, author: author.map(UserId), text }
    };
    Prompt { system, lines: lines.into_iter().map(lift).collect() }
}
