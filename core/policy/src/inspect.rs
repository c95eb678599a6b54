//! Tells what is wrong with a file in an operator's terms, where wasmtime would speak of offsets and types.

use wasmtime::{
    Engine,
    component::{Component, types::ComponentItem},
};

use crate::{
    fault::brief,
    refusal::{REBUILD, Refusal},
    sandbox::{MAX_MEMORIES, MAX_TABLES},
};

const MAGIC: &[u8] = b"\0asm";
const CORE_VERSION: &[u8] = b"\x01\0\0\0";
const CONTRACT_VERSION: &str = "0.1.0";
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
            "wrap it with greenroom-pack or `wasm-tools component new`; see docs/plugins.md",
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
    let (engine, shape) = (component.engine(), component.component_type());
    let imports = shape.imports(engine).filter(|(_, import)| !is_only_types(&import.ty, engine));
    let imports: Vec<_> = imports.map(|(name, _)| format!("`{name}`")).collect();
    if !imports.is_empty() {
        return Err(Refusal::new(
            format!("plugins may import nothing, and this one imports {}", brief(&imports.join(", "))),
            "build it for wasm32-unknown-unknown, with no WASI and no functions of the host",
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
    let shape = component.component_type();
    let worlds: Vec<_> = shape.exports(component.engine()).filter_map(|(name, _)| world_and_version(name)).collect();
    match worlds.iter().find(|(world, _)| *world == wanted).or(worlds.first()) {
        None => Refusal::new(
            "the component is not a Greenroom plugin: it exports nothing from greenroom:policy",
            format!("build it for the `{wanted}` world; in Rust, name the plugin in `export_{wanted}!`"),
        ),
        Some((world, _)) if *world != wanted => Refusal::new(
            format!("this is a {world} plugin, not a {wanted} plugin"),
            format!("move it to `plugins.{world}`"),
        ),
        Some((_, version)) if *version != CONTRACT_VERSION => Refusal::new(
            format!("the plugin is for version {} of greenroom:policy, not {CONTRACT_VERSION}", brief(version)),
            REBUILD,
        ),
        Some(_) => Refusal::new(format!("the plugin is incomplete: {}", brief(&format!("{error:#}"))), REBUILD),
    }
}

fn world_and_version(export: &str) -> Option<(&'static str, &str)> {
    let name = export.strip_prefix("greenroom:policy/")?;
    let (interface, version) = name.split_once('@').unwrap_or((name, "(none)"));
    WORLD_OF_INTERFACE.iter().find(|(known, _)| *known == interface).map(|(_, world)| (*world, version))
}
