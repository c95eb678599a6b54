//! Lines for the operator's log: [`debug!`](crate::debug), [`info!`](crate::info) and [`warn!`](crate::warn!).
//! The host keeps the last 50 lines of a call, and 300 characters of each.

use std::panic::PanicHookInfo;

pub use crate::contract::log::Level;
use crate::host;

/// Logs a line at a level that is chosen at run time.
pub fn write(level: Level, text: &str) {
    host::log::write(level, text);
}

/// The host sees a panic only as a trap, and quotes the last warning with it.
pub(crate) fn report_panic(panic: &PanicHookInfo<'_>) {
    let message = panic.payload_as_str().unwrap_or("no message");
    match panic.location() {
        Some(place) => crate::warn!("panicked: {message} ({}:{})", place.file(), place.line()),
        None => crate::warn!("panicked: {message}"),
    }
}

/// Logs a line at `debug`. Takes the arguments of [`format!`].
#[macro_export]
macro_rules! debug {
    ($($format:tt)+) => { $crate::log::write($crate::log::Level::Debug, &::std::format!($($format)+)) };
}

/// Logs a line at `info`. Takes the arguments of [`format!`].
#[macro_export]
macro_rules! info {
    ($($format:tt)+) => { $crate::log::write($crate::log::Level::Info, &::std::format!($($format)+)) };
}

/// Logs a line at `warn`. Takes the arguments of [`format!`].
#[macro_export]
macro_rules! warn {
    ($($format:tt)+) => { $crate::log::write($crate::log::Level::Warn, &::std::format!($($format)+)) };
}
