//! One contender, on a scene of its own. Both get the same.

use std::{
    fs::{self, File},
    ops::Deref,
    process::Stdio,
    time::Instant,
};

use greenroom_rig::{DEADLINE, Program, token};
use greenroom_stage::Activity;
use serde_json::json;
use tokio::{
    process::{Child, Command},
    time::timeout,
};

use crate::{
    scene::{Layout, Scene, await_quiet},
    usage::Usage,
};

#[derive(Clone, Copy, Debug)]
pub enum Contender {
    Greenroom,
    Baseline,
}

/// Runs `measure` for one and then the other.
pub async fn each<T>(measure: impl AsyncFn(Contender) -> T) -> [T; 2] {
    [measure(Contender::Greenroom).await, measure(Contender::Baseline).await]
}

pub struct Arena {
    scene: Scene,
    pub usage: Usage,
    pub spawned_at: Instant,
    _child: Child,
    program: Program,
}

impl Arena {
    /// Returns once the stage has given every bot its session.
    pub async fn open(contender: Contender, layout: Layout) -> Self {
        let scene = Scene::set(layout).await;
        let program = scene.program(json!({}));
        let mut command = match contender {
            Contender::Greenroom => program.command(&["run"]),
            Contender::Baseline => baseline(&scene),
        };
        let log = File::create(program.folder.path().join("log")).unwrap();
        let (mut feed, spawned_at) = (scene.stage.subscribe(), Instant::now());
        let child = command.stdout(Stdio::null()).stderr(log).kill_on_drop(true).spawn().unwrap();
        let arena = Self { scene, usage: Usage(child.id().unwrap()), spawned_at, _child: child, program };
        for _ in &arena.keys {
            let connection = async { while !matches!(feed.recv().await.unwrap(), Activity::Connected { .. }) {} };
            timeout(DEADLINE, connection).await.expect("every bot connects");
        }
        arena
    }

    pub async fn await_quiet(&self) {
        await_quiet(&[self.usage]).await;
    }
}

impl Deref for Arena {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = fs::read_to_string(self.program.folder.path().join("log")).unwrap_or_default();
            log.lines().skip(log.lines().count().saturating_sub(40)).for_each(|line| eprintln!("{line}"));
        }
    }
}

fn baseline(Scene { stage, model, keys, .. }: &Scene) -> Command {
    let python =
        std::env::var("GREENROOM_PYTHON").expect("GREENROOM_PYTHON names a Python with discord.py; use `make bench`");
    let mut command = Command::new(python);
    command.args(["-c", include_str!("baseline.py"), &stage.api_url(), &stage.gateway_url(), &model.url]);
    command.args(keys.iter().map(|key| token(key)));
    command
}
