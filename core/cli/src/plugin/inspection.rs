//! The report of `plugin inspect`.

use greenroom_workshop::{Cost, Inspection};

use crate::terminal::counted;

pub fn describe(Inspection { description, size_bytes, load_seconds, settings, call, warnings }: &Inspection) -> String {
    let call = match call {
        Cost::Measured { median_seconds, calls } => {
            format!("{} on a typical input, the median of {}", time(*median_seconds), counted(*calls, "call"))
        }
        Cost::Unmeasured { error } => format!("not measured: {error}\n`--settings JSON` tries other settings"),
    };
    let rows = [
        ("world", description.world.clone()),
        ("contract", format!("greenroom:policy@{}", description.version)),
        ("imports", imports(&description.imports)),
        ("size", size(*size_bytes as u64)),
        ("sha256", description.sha256.clone()),
        ("memory", format!("{} at the start of a call", size(description.initial_memory_bytes))),
        ("load", time(*load_seconds)),
        ("settings", settings.clone()),
        ("call", call),
    ];
    let rows = rows.into_iter().chain(warnings.iter().map(|warning| ("warning", warning.clone())));
    let row = |(label, text): (&str, String)| format!("{label:10}{}", text.replace('\n', &format!("\n{:10}", "")));
    rows.map(row).collect::<Vec<_>>().join("\n")
}

fn imports(imports: &[String]) -> String {
    let (wasi, mut lines): (Vec<_>, Vec<_>) = imports.iter().cloned().partition(|name| name.starts_with("wasi:"));
    if !wasi.is_empty() {
        lines.push("from WASI, which grants nothing (no files, sockets or environment):".into());
        lines.extend(wasi.iter().map(|name| format!("  {name}")));
    }
    if lines.is_empty() { "none".into() } else { lines.join("\n") }
}

pub fn size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes.div_ceil(1024)),
        _ => format!("{:.1} MiB", bytes as f64 / 1024.0 / 1024.0),
    }
}

fn time(seconds: f64) -> String {
    match seconds {
        ..0.001 => format!("{:.0} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.1} s"),
    }
}
