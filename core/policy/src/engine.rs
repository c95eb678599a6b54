//! Configures wasmtime: pooled instances where address space allows, and ordinary ones where it is capped.

use std::path::Path;

use wasmtime::{Cache, CacheConfig, Config, Enabled, Engine, PoolingAllocationConfig};

use crate::{
    runner::MAX_CALLS,
    sandbox::{MAX_INSTANCES, MAX_MEMORIES, MAX_TABLE_ELEMENTS, MAX_TABLES},
};

/// A plugin runs on its caller's stack, which is 2 MiB on a tokio worker.
const STACK_BYTES: usize = 512 << 10;

/// This much of a used slot is wiped by hand, which is faster than faulting its pages in again.
const RESIDENT_BYTES: usize = 256 << 10;

pub(crate) fn build(cache_dir: Option<&Path>) -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config.epoch_interruption(true).max_wasm_stack(STACK_BYTES).wasm_backtrace_max_frames(None);
    config.cache(cache_dir.and_then(|folder| {
        open_cache(folder)
            .inspect_err(|error| tracing::warn!("compiled plugins will not be kept in {}: {error:#}", folder.display()))
            .ok()
    }));

    Engine::new(config.clone().allocation_strategy(pool())).or_else(|error| {
        tracing::debug!("no address space for a pool of plugin instances, so calls are slower: {error:#}");
        // By default each memory would reserve 4 GiB.
        Engine::new(config.memory_reservation(0).memory_reservation_for_growth(8 << 20).memory_guard_size(64 << 10))
    })
}

fn open_cache(folder: &Path) -> wasmtime::Result<Cache> {
    let mut config = CacheConfig::new();
    // A folder of its own, because wasmtime deletes files that it does not know.
    config.with_directory(std::path::absolute(folder)?.join("wasmtime"));
    Cache::new(config)
}

/// Big enough that the most calls, each at its limits, cannot exhaust it.
fn pool() -> PoolingAllocationConfig {
    let for_all_calls = |each: usize| (each * MAX_CALLS) as u32;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(for_all_calls(1))
        .total_core_instances(for_all_calls(MAX_INSTANCES))
        .total_memories(for_all_calls(MAX_MEMORIES))
        .total_tables(for_all_calls(MAX_TABLES))
        .max_memories_per_module(MAX_MEMORIES as u32)
        .max_tables_per_module(MAX_TABLES as u32)
        .table_elements(MAX_TABLE_ELEMENTS)
        .max_unused_warm_slots(16)
        .linear_memory_keep_resident(RESIDENT_BYTES)
        .table_keep_resident(RESIDENT_BYTES)
        .pagemap_scan(Enabled::Auto);
    pool
}
