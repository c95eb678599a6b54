//! Compiled components, one for each content hash, kept for as long as a chain uses them.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

use greenroom_domain::spec::PluginSource;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use wasmtime::{
    Engine,
    component::{Component, InstancePre},
};

use crate::{
    fault::brief,
    imports, inspect,
    plugin::Kind,
    refusal::{REBUILD, Refusal},
    runner::lower_priority,
    sandbox::Context,
};

const COMPILE_LIMIT: Duration = Duration::from_secs(300);
/// A component over this size takes seconds to compile, as Python's and JavaScript's do.
const LARGE_BYTES: usize = 1 << 20;

pub(crate) struct Library {
    engine: Engine,
    shelf: Mutex<HashMap<Key, Weak<Entry>>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// Its bytes never change, so a fleet's many chains need not hash them.
    Builtin(&'static str),
    Content([u8; 32]),
}

/// Whoever comes first compiles, and the others wait for that.
type Entry = OnceLock<Result<InstancePre<Context>, Refusal>>;

pub(crate) struct Compiled {
    pub(crate) pre: InstancePre<Context>,
    /// Absent for a built-in.
    pub(crate) sha256: Option<[u8; 32]>,
    _on_shelf: Arc<Entry>,
}

impl Library {
    pub(crate) fn new(engine: Engine) -> Self {
        Self { engine, shelf: Mutex::default() }
    }

    pub(crate) async fn get(self: &Arc<Self>, kind: Kind, source: &PluginSource) -> Result<Compiled, Refusal> {
        let (library, source) = (self.clone(), source.clone());
        let work = tokio::task::spawn_blocking(move || library.get_blocking(kind, &source));
        match tokio::time::timeout(COMPILE_LIMIT, work).await {
            Ok(Ok(compiled)) => compiled,
            Ok(Err(error)) => Err(Refusal::new(format!("the compiler failed: {}", brief(&error.to_string())), REBUILD)),
            Err(_) => Err(Refusal::new(format!("compiling took over {COMPILE_LIMIT:?}"), "use a smaller plugin")),
        }
    }

    fn get_blocking(&self, kind: Kind, source: &PluginSource) -> Result<Compiled, Refusal> {
        let (key, bytes) = match source {
            PluginSource::Builtin => (Key::Builtin(kind.world), kind.builtin),
            PluginSource::File { bytes, .. } => (Key::Content(Sha256::digest(bytes).into()), &bytes[..]),
        };
        let sha256 = if let Key::Content(hash) = key { Some(hash) } else { None };
        let entry = self.entry(key);
        let pre = entry.get_or_init(|| self.compile(bytes)).clone()?;
        Ok(Compiled { pre, sha256, _on_shelf: entry })
    }

    fn entry(&self, key: Key) -> Arc<Entry> {
        let mut shelf = self.shelf.lock();
        shelf.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            shelf.retain(|_, entry| entry.strong_count() > 0);
            let entry = Arc::default();
            shelf.insert(key, Arc::downgrade(&entry));
            entry
        })
    }

    fn compile(&self, bytes: &[u8]) -> Result<InstancePre<Context>, Refusal> {
        let unusable = |error: wasmtime::Error| {
            Refusal::new(format!("the component cannot be used: {}", brief(&format!("{error:#}"))), REBUILD)
        };
        inspect::format(bytes)?;
        let component = self.on_own_threads(bytes).map_err(unusable)?;
        inspect::demands(&component)?;
        imports::link(&component).and_then(|linker| linker.instantiate_pre(&component)).map_err(unusable)
    }

    /// A local model works on the process's shared threads, and would wait behind the compiler there.
    fn on_own_threads(&self, bytes: &[u8]) -> wasmtime::Result<Component> {
        let is_large = bytes.len() > LARGE_BYTES;
        let threads = rayon_core::ThreadPoolBuilder::new()
            .num_threads(std::thread::available_parallelism().map_or(1, usize::from))
            .thread_name(|_| "plugin-compile".into())
            .start_handler(move |_| is_large.then(lower_priority).unwrap_or_default())
            .build()?;
        threads.install(|| Component::from_binary(&self.engine, bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EMPTY_COMPONENT: &[u8] = b"\0asm\x0d\0\x01\0";
    const KIND: Kind = Kind { world: "router", builtin: EMPTY_COMPONENT };

    #[test]
    fn equal_bytes_are_compiled_once_and_freed_with_their_last_user() {
        let library = Library::new(Engine::default());
        let get = |path: &str, bytes: &[u8]| {
            library.get_blocking(KIND, &PluginSource::File { path: path.into(), bytes: bytes.into() }).unwrap()
        };
        let (first, second) = (get("a.wasm", EMPTY_COMPONENT), get("b.wasm", EMPTY_COMPONENT));
        let entry = Arc::downgrade(&first._on_shelf);
        assert!(Arc::ptr_eq(&first._on_shelf, &second._on_shelf));

        drop(first);
        assert_eq!(entry.strong_count(), 1);
        drop(second);
        assert_eq!(entry.strong_count(), 0);

        let _edited = get("a.wasm", &[EMPTY_COMPONENT, b"\0\x02\x01x"].concat());
        assert_eq!(library.shelf.lock().len(), 1);
    }
}
