//! The store in which one call runs and then vanishes, and the limits on its memory, tables and output.

use greenroom_domain::spec::PluginLimits;
use wasmtime::{Engine, ResourceLimiter, Store, UpdateDeadline};

use crate::{
    fault::Fault,
    imports::{Hearing, Journal, Portrayal, Spaces, Wasi},
};

pub(crate) const MAX_INSTANCES: usize = 100;
pub(crate) const MAX_MEMORIES: usize = 2;
pub(crate) const MAX_TABLES: usize = 4;
pub(crate) const MAX_TABLE_ELEMENTS: usize = 100_000;

pub(crate) type Sandbox = Store<Context>;

/// All that the host holds for one call.
pub(crate) struct Context {
    meter: Meter,
    pub(crate) hearing: Hearing,
    pub(crate) journal: Journal,
    pub(crate) portrayal: Portrayal,
    pub(crate) spaces: Spaces,
    pub(crate) wasi: Wasi,
}

/// Counts all of a call's memories and tables against one allowance.
struct Meter {
    used: usize,
    limit: usize,
    heavy_above: usize,
}

/// `on_tick` runs at each tick that the plugin is running for, and may end the call. A call that needs more than
/// `heavy_above` bytes ends as [`Fault::Heavy`].
pub(crate) fn open(
    engine: &Engine,
    limits: &PluginLimits,
    heavy_above: usize,
    mut on_tick: impl FnMut() -> Result<(), Fault> + Send + Sync + 'static,
) -> Sandbox {
    let (meter, (hearing, journal, portrayal, spaces, wasi)) =
        (Meter { used: 0, limit: limits.memory_bytes, heavy_above }, Default::default());
    let mut store = Store::new(engine, Context { meter, hearing, journal, portrayal, spaces, wasi });
    store.limiter(|context| &mut context.meter);
    // Checked before anything is copied out of the plugin.
    store.set_hostcall_fuel(limits.output_bytes);
    store.set_epoch_deadline(1);
    store.epoch_deadline_callback(move |_| {
        on_tick()?;
        Ok(UpdateDeadline::Continue(1))
    });
    store
}

impl Meter {
    /// Growth is refused with a trap: a plugin that was merely told no would abort, and hide the cause.
    fn charge(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.used = self.used.saturating_add(bytes);
        if self.used > self.limit {
            Err(Fault::Memory(self.limit).into())
        } else if self.used > self.heavy_above {
            Err(Fault::Heavy.into())
        } else {
            Ok(true)
        }
    }
}

impl ResourceLimiter for Meter {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.charge(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if desired > MAX_TABLE_ELEMENTS {
            return Err(Fault::Table(MAX_TABLE_ELEMENTS).into());
        }
        self.charge(desired.saturating_sub(current) * size_of::<usize>())
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES
    }

    fn tables(&self) -> usize {
        MAX_TABLES
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memories_and_tables_share_one_allowance() {
        let mut meter = Meter { used: 0, limit: 1000, heavy_above: usize::MAX };
        assert!(meter.memory_growing(0, 400, None).unwrap());
        assert!(meter.memory_growing(400, 500, None).unwrap());
        assert!(meter.memory_growing(0, 500, None).unwrap());
        assert!(meter.table_growing(0, 1, None).is_err());
    }

    #[test]
    fn a_table_is_capped_whatever_the_allowance() {
        let mut meter = Meter { used: 0, limit: usize::MAX, heavy_above: usize::MAX };
        assert!(meter.table_growing(0, MAX_TABLE_ELEMENTS, None).unwrap());
        assert!(meter.table_growing(0, usize::MAX, None).is_err());
    }
}
