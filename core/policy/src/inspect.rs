//! Tells what is wrong with a file in an operator's terms, where wasmtime would speak of offsets and types.

use greenroom_domain::ports::PluginDescription;
use wasmtime::{
    Engine,
    component::{Component, types::ComponentItem},
};

use crate::{
    fault::brief,
    imports,
    library::Compiled,
    refusal::{REBUILD, Refusal},
    sandbox::{MAX_MEMORIES, MAX_TABLES},
};

const MAGIC: &[u8] = b"\0asm";
const CORE_VERSION: &[u8] = b"\x01\0\0\0";
/// Every released version of the contract, oldest first.
const VERSIONS: [&str; 4] = ["0.1.0", "0.1.1", "0.1.2", "0.1.3"];
const WASM_PAGE_BYTES: u64 = 64 << 10;
const WORLD_OF_INTERFACE: [(&str, &str); 3] = [("routing", "router"), ("shaping", "persona"), ("speaking", "speech")];

/// Passes what looks like one whole component.
pub(crate) fn format(bytes: &[u8]) -> Result<(), Refusal> {
    if !bytes.starts_with(MAGIC) && !MAGIC.starts_with(bytes) {
        return Err(Refusal::new(
            "the file is not WebAssembly",
            "set `path` to the .wasm that the plugin's build wrote",
        ));
    }
    if bytes.get(4..8) == Some(CORE_VERSION) {
        return Err(Refusal::new(
            "the file is a core WebAssembly module, not a component",
            "build it with `greenroom plugin build`, or wrap it with `wasm-tools component new`",
        ));
    }
    skip_sections(bytes).ok_or_else(|| {
        Refusal::new(
            format!("the file is truncated: it breaks off after {} bytes", bytes.len()),
            "copy or build it again, and let that finish",
        )
    })
}

/// After the header, each section is an id, a length in LEB128 and that many bytes.
fn skip_sections(bytes: &[u8]) -> Option<()> {
    let mut rest = bytes.get(8..)?;
    while let Some((_id, section)) = rest.split_first() {
        let digits = section.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
        let (length, body) = section.split_at(digits);
        let length = length.iter().rev().fold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f));
        rest = body.get(usize::try_from(length).ok()?..)?;
    }
    Some(())
}

/// Passes a component that asks for nothing that plugins may not have.
pub(crate) fn demands(component: &Component) -> Result<(), Refusal> {
    if let Some((_, version)) = worlds(component).into_iter().find(|(_, version)| !VERSIONS.contains(&&**version)) {
        let known = VERSIONS.join(", ");
        return Err(Refusal::new(
            format!(
                "the plugin is for version {} of greenroom:policy, and this Greenroom has {known}",
                brief(&version)
            ),
            format!("upgrade Greenroom, or {REBUILD}"),
        ));
    }
    let unknown = callable_imports(component).into_iter().filter(|import| !imports::is_offered(import));
    let unknown: Vec<_> = unknown.map(|import| format!("`{import}`")).collect();
    if !unknown.is_empty() {
        return Err(Refusal::new(
            format!("the plugin imports {}, which the host does not offer", brief(&unknown.join(", "))),
            "remove that: a plugin may import greenroom:policy's `state`, `log`, `hearing` and `portrayal`, and WASI 0.2",
        ));
    }
    match component.resources_required() {
        Some(needs) if needs.num_memories as usize > MAX_MEMORIES || needs.num_tables as usize > MAX_TABLES => {
            let (memories, tables) = (needs.num_memories, needs.num_tables);
            Err(Refusal::new(
                format!("the plugin has {memories} memories and {tables} tables"),
                format!("build it with at most {MAX_MEMORIES} memories and {MAX_TABLES} tables"),
            ))
        }
        _ => Ok(()),
    }
}

pub(crate) fn has_state(component: &Component) -> bool {
    callable_imports(component).iter().any(|import| imports::is_state(import))
}

pub(crate) fn describe(compiled: &Compiled) -> Result<PluginDescription, Refusal> {
    let component = compiled.pre.component();
    let (world, version) = worlds(component).into_iter().next().ok_or_else(|| not_a_plugin("KIND"))?;
    let pages = component.resources_required().and_then(|needs| needs.max_initial_memory_size);
    Ok(PluginDescription {
        world: world.into(),
        version,
        imports: callable_imports(component),
        sha256: compiled.sha256.iter().flatten().map(|byte| format!("{byte:02x}")).collect(),
        initial_memory_bytes: pages.unwrap_or(0).saturating_mul(WASM_PAGE_BYTES),
    })
}

fn callable_imports(component: &Component) -> Vec<String> {
    let (engine, shape) = (component.engine(), component.component_type());
    shape
        .imports(engine)
        .filter(|(_, import)| !is_only_types(&import.ty, engine))
        .map(|(name, _)| name.into())
        .collect()
}

/// Every plugin imports the contract's `types`, which gives it nothing to call.
fn is_only_types(item: &ComponentItem, engine: &Engine) -> bool {
    match item {
        ComponentItem::Type(_) => true,
        ComponentItem::ComponentInstance(instance) => {
            instance.exports(engine).all(|(_, export)| matches!(export.ty, ComponentItem::Type(_)))
        }
        _ => false,
    }
}

/// Explains why `component` could not be bound to the world `wanted`.
pub(crate) fn mismatch(component: &Component, wanted: &str, error: &wasmtime::Error) -> Refusal {
    let worlds = worlds(component);
    match worlds.iter().find(|(world, _)| *world == wanted).or(worlds.first()) {
        None => not_a_plugin(wanted),
        Some((world, _)) if *world != wanted => Refusal::new(
            format!("this is a {world} plugin, not a {wanted} plugin"),
            format!("move it to `plugins.{world}`"),
        ),
        Some(_) => Refusal::new(format!("the plugin is incomplete: {}", brief(&format!("{error:#}"))), REBUILD),
    }
}

fn not_a_plugin(wanted: &str) -> Refusal {
    Refusal::new(
        "the component is not a Greenroom plugin: it exports nothing from greenroom:policy",
        format!(
            "start from `greenroom plugin new DIR --kind {wanted}`; in Rust, name the plugin in `export_{wanted}!`"
        ),
    )
}

/// Each with its version.
fn worlds(component: &Component) -> Vec<(&'static str, String)> {
    let world = |export: &str| {
        let name = export.strip_prefix("greenroom:policy/")?;
        let (interface, version) = name.split_once('@').unwrap_or((name, "(none)"));
        WORLD_OF_INTERFACE.iter().find(|(known, _)| *known == interface).map(|(_, world)| (*world, version.into()))
    };
    component.component_type().exports(component.engine()).filter_map(|(name, _)| world(name)).collect()
}
