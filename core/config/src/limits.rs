//! Bounds on input, all well above what a real fleet needs.

use std::time::Duration;

pub const MIB: u64 = 1 << 20;

pub const YAML_BYTES: u64 = 4 * MIB;
pub const DOTENV_BYTES: u64 = MIB;
pub const PERSONA_BYTES: u64 = MIB;
pub const SKILL_BYTES: u64 = MIB;
pub const PLUGIN_BYTES: u64 = 128 * MIB;
pub const CARD_BYTES: u64 = 128 * MIB;
pub const BOOK_BYTES: u64 = 32 * MIB;
/// Each bot's books count, unless another bot has the same books and settings.
pub const ALL_LORE_BYTES: u64 = 256 * MIB;
/// A bot's `lorebooks`, or its `context_files`.
pub const FILES_OF_A_KIND: usize = 64;
/// Of one bot.
pub const SKILLS: usize = 256;
/// Of a tool's result, or of a command's output.
pub const TEXT_BYTES: usize = 16 << 20;
/// Once one load has read this much, it opens no further file.
pub const ALL_FILES_BYTES: u64 = 512 * MIB;

pub const NESTING: usize = 32;
/// In one file, with every alias expanded.
pub const VALUES: usize = 500_000;
pub const EXPANDED_BYTES: u64 = 32 * MIB;
/// Over all bots, each with its own copy of what it inherits.
pub const FLEET_VALUES: u64 = 1_000_000;
pub const FLEET_TEXT_BYTES: u64 = 64 * MIB;

/// Items in one list, or entries under `bots`, `models` or `channels`.
pub const ENTRIES: usize = 5_000;
pub const NAME_CHARS: usize = 64;
/// A model with all its fallbacks.
pub const MODEL_CHAIN: usize = 16;
pub const DURATION: Duration = Duration::from_secs(30 * 24 * 3600);
/// How long data may be kept: ten years, with their leap days.
pub const AGE: Duration = Duration::from_secs(3653 * 24 * 3600);
/// In the unit of the prices.
pub const AMOUNT: u64 = 1_000_000_000;

/// Kept on disk, the one in use among them.
pub const GENERATIONS: usize = 10;

/// Errors listed in one run, and as many warnings.
pub const DIAGNOSTICS: usize = 500;
