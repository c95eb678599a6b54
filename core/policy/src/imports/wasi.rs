//! A WASI 0.2 with nothing behind it, for toolchains that cannot do without one.
//!
//! Each function that a component imports is answered by its name or else by its type, so there is no file, socket
//! or variable to keep it away from. The clocks and the random bytes follow from the call's time and seed.

use wasmtime::{
    StoreContextMut,
    component::{
        Component, Linker, Resource, ResourceType, Type, Val,
        types::{ComponentFunc, ComponentItem},
    },
};

use crate::{
    fault::{Fault, brief},
    sandbox::Context,
};

/// These are held outside the plugin's memory, where its limit does not see them.
const MOST_HANDLES: u32 = 10_000;
const MOST_RANDOM_BYTES: u64 = 64 << 10;
const STDERR: u32 = 2;
const NANOS_IN_A_MS: u64 = 1_000_000;
/// How the error types of files, sockets, streams and HTTP say no.
const REFUSALS: [&str; 4] = ["access", "access-denied", "closed", "HTTP-request-denied"];

#[derive(Clone, Default)]
pub(crate) struct Wasi {
    unix_ms: u64,
    random: u64,
    /// Sleeping takes no time, and is all that moves the monotonic clock.
    slept_ms: u32,
    handles: u32,
}

/// Every resource. Its number is the time at which a pollable is ready, or which output a stream is.
struct Handle;

type Store<'a> = StoreContextMut<'a, Context>;

impl Wasi {
    pub(crate) fn new(unix_ms: i64, seed: u64) -> Self {
        Self { unix_ms: unix_ms.try_into().unwrap_or(0), random: seed, ..Self::default() }
    }

    /// SplitMix64, spelt out so that a seed means the same in every release.
    fn draw(&mut self) -> u64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.random ^ self.random >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}

pub(super) fn is_offered(import: &str) -> bool {
    import.starts_with("wasi:") && import.contains("@0.2.")
}

pub(super) fn add_to_linker(linker: &mut Linker<Context>, component: &Component) -> wasmtime::Result<()> {
    let (engine, shape) = (component.engine(), component.component_type());
    for (import, item) in shape.imports(engine).filter(|(import, _)| is_offered(import)) {
        let ComponentItem::ComponentInstance(interface) = item.ty else { continue };
        let (mut instance, unversioned) = (linker.instance(import)?, import.split('@').next().unwrap_or(import));
        for (name, export) in interface.exports(engine) {
            match export.ty {
                ComponentItem::Resource(_) => instance.resource(name, ResourceType::host::<Handle>(), |_, _| Ok(()))?,
                ComponentItem::ComponentFunc(_) => {
                    let (interface, function) = (unversioned.to_owned(), name.to_owned());
                    instance.func_new(name, move |mut store, shape, arguments, results| {
                        let result = answer(&mut store, (&interface, &function), &shape, arguments)?;
                        results.iter_mut().zip(result).for_each(|(slot, value)| *slot = value);
                        Ok(())
                    })?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn answer(
    store: &mut Store,
    (interface, function): (&str, &str),
    shape: &ComponentFunc,
    arguments: &[Val],
) -> wasmtime::Result<Option<Val>> {
    let handles = release_handles(store, arguments)?;
    let Context { wasi, journal, .. } = store.data_mut();
    let (first_handle, done) = (handles.first().copied().unwrap_or(0), Val::Result(Ok(None)));
    let in_ms = |nanos: &u64| u32::try_from(nanos.div_ceil(NANOS_IN_A_MS)).unwrap_or(u32::MAX);
    let forbidden = || Fault::Forbidden(brief(&format!("{interface}#{function}")));

    let value = match (interface, function.rsplit('.').next().unwrap_or(function), arguments) {
        ("wasi:clocks/wall-clock", "now", _) => datetime(wasi.unix_ms),
        ("wasi:clocks/wall-clock", "resolution", _) => datetime(1),
        ("wasi:clocks/monotonic-clock", "now", _) => Val::U64(u64::from(wasi.slept_ms) * NANOS_IN_A_MS),
        ("wasi:clocks/monotonic-clock", "resolution", _) => Val::U64(NANOS_IN_A_MS),
        (_, "subscribe-instant", [Val::U64(when)]) => handle(store, in_ms(when))?,
        (_, "subscribe-duration", [Val::U64(span)]) => {
            let when = wasi.slept_ms.saturating_add(in_ms(span));
            handle(store, when)?
        }
        ("wasi:io/poll", "ready", _) => Val::Bool(first_handle <= wasi.slept_ms),
        ("wasi:io/poll", "block" | "poll", _) => {
            wasi.slept_ms = wasi.slept_ms.max(handles.iter().copied().min().unwrap_or(0));
            let ready = (0..).zip(handles).filter(|(_, when)| *when <= wasi.slept_ms);
            Val::List(ready.map(|(index, _)| Val::U32(index)).collect())
        }
        (_, "get-random-u64" | "get-insecure-random-u64", _) => Val::U64(wasi.draw()),
        (_, "get-random-bytes" | "get-insecure-random-bytes", [Val::U64(count @ ..=MOST_RANDOM_BYTES)]) => {
            Val::List((0..*count).map(|_| Val::U8(wasi.draw().to_le_bytes()[0])).collect())
        }
        (_, "insecure-seed", _) => Val::Tuple(vec![Val::U64(wasi.draw()), Val::U64(wasi.draw())]),
        (_, "get-stderr", _) => handle(store, STDERR)?,
        ("wasi:io/streams", "check-write", _) => Val::Result(Ok(Some(Box::new(Val::U64(4096))))),
        ("wasi:io/streams", "write" | "blocking-write-and-flush", [_, Val::List(bytes)]) => {
            let bytes = bytes.iter().filter_map(|byte| if let Val::U8(byte) = byte { Some(*byte) } else { None });
            journal.print(first_handle == STDERR, bytes);
            done
        }
        ("wasi:io/streams", "flush" | "blocking-flush", _) => done,
        ("wasi:cli/exit", ..) => return Err(Fault::Crash("it exited".into()).into()),
        ("wasi:random/random" | "wasi:random/insecure", ..) => return Err(forbidden().into()),
        _ => match shape.results().next() {
            None => return Ok(None),
            Some(Type::Own(_)) => handle(store, 0)?,
            Some(result) => nothing(&result).ok_or_else(forbidden)?,
        },
    };
    Ok(Some(value))
}

/// The value of a type that says "there is none" or "you may not".
fn nothing(result: &Type) -> Option<Val> {
    let refusal = |error| match error {
        Type::Enum(cases) => cases.names().find(|case| REFUSALS.contains(case)).map(|case| Val::Enum(case.into())),
        Type::Variant(cases) => {
            cases.cases().find(|case| REFUSALS.contains(&case.name)).map(|case| Val::Variant(case.name.into(), None))
        }
        _ => None,
    };
    match result {
        Type::List(_) => Some(Val::List(Vec::new())),
        Type::Option(_) => Some(Val::Option(None)),
        Type::Result(result) => match result.err() {
            None => Some(Val::Result(Err(None))),
            Some(error) => refusal(error).map(|error| Val::Result(Err(Some(Box::new(error))))),
        },
        _ => None,
    }
}

/// Returns their numbers. A borrowed handle must be given back before the function returns.
fn release_handles(store: &mut Store, arguments: &[Val]) -> wasmtime::Result<Vec<u32>> {
    let mut numbers = Vec::new();
    for argument in arguments {
        match argument {
            Val::Resource(any) => numbers.push(any.try_into_resource::<Handle>(&mut *store)?.rep()),
            Val::List(items) => numbers.extend(release_handles(store, items)?),
            Val::Option(Some(item)) => numbers.extend(release_handles(store, std::slice::from_ref(item))?),
            _ => {}
        }
    }
    Ok(numbers)
}

fn handle(store: &mut Store, number: u32) -> wasmtime::Result<Val> {
    let wasi = &mut store.data_mut().wasi;
    wasi.handles += 1;
    if wasi.handles > MOST_HANDLES {
        return Err(Fault::Crash(format!("it opened over {MOST_HANDLES} WASI handles")).into());
    }
    Ok(Val::Resource(Resource::<Handle>::new_own(number).try_into_resource_any(store)?))
}

fn datetime(ms: u64) -> Val {
    let nanoseconds = (ms % 1000 * NANOS_IN_A_MS) as u32;
    Val::Record(vec![("seconds".into(), Val::U64(ms / 1000)), ("nanoseconds".into(), Val::U32(nanoseconds))])
}
