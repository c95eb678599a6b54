//! A key written as a JavaScript regex, whose every run is paid for beforehand.
//!
//! A regular pattern runs in linear time. Any other backtracks. The engine does not tell how many steps it took, so
//! such a pattern is tried under a low limit first, and under higher ones only if it needs them.

mod boundaries;
mod clues;
mod javascript;
mod probes;

use std::sync::OnceLock;

use fancy_regex::{CompileError, Error, Expr, Regex, RegexBuilder};

use self::javascript::Translation;
pub use self::{clues::Clues, javascript::Literal};
use crate::work::Work;

const STEP_LIMITS: [usize; 5] = [1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20];
/// In characters and classes, with counted repeats written out.
const MAX_SIZE: usize = 5_000;
const MAX_COMPILED_BYTES: usize = 2 << 20;
const VARYING: &str = "has a look-behind of varying length, which is not supported";
const TOO_LARGE: &str = "is too large; shorten it, or lower its counts such as `{1000}`";

pub struct Pattern {
    engine: Engine,
    size: usize,
}

enum Engine {
    Linear(Regex),
    /// One for each of the limits.
    Backtracking(String, Box<[OnceLock<Option<Regex>>; STEP_LIMITS.len()]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    RanAway,
    OutOfWork,
}

impl Pattern {
    /// Gives nothing for what JavaScript would refuse, which SillyTavern takes as plain text. An error completes
    /// "the regex …".
    pub fn compile(literal: Literal) -> Result<Option<(Self, Clues)>, String> {
        let Some((pattern, tree, translation)) = Self::prepare(literal)? else { return Ok(None) };
        // Regular patterns are probed too: one that would freeze SillyTavern is a mistake that its author should hear of.
        let probes = probes::probes(&tree);
        if !probes.is_empty() {
            let regex = build(&translation.metered, STEP_LIMITS[STEP_LIMITS.len() - 1])?;
            if let Some(probe) = probes.iter().find(|probe| regex.is_match(probe.as_str()).is_err()) {
                let length = probe.chars().count();
                return Err(format!(
                    "runs away: it backtracks over a million times on a text of {length} characters. \
                     Avoid a repeat inside a repeat, such as `(a+)+`"
                ));
            }
        }
        Ok(Some((pattern, clues::clues(&tree))))
    }

    /// For a pattern that was probed already, with other names in it.
    pub fn compile_again(literal: Literal) -> Option<Self> {
        Self::prepare(literal).ok()?.map(|(pattern, ..)| pattern)
    }

    fn prepare(literal: Literal) -> Result<Option<(Self, Expr, Translation)>, String> {
        if literal.source.chars().count() > MAX_SIZE * 4 {
            return Err(TOO_LARGE.into());
        }
        let simpler = boundaries::without_outer_boundaries(literal);
        let literal = Literal { source: simpler.as_deref().unwrap_or(literal.source), ..literal };
        let Some(translation) = literal.translate() else { return Ok(None) };
        let tree = Expr::parse_tree(&translation.plain).map_err(refusal)?.expr;
        let size = size(&tree);
        if size > MAX_SIZE {
            return Err(TOO_LARGE.into());
        }
        let engine = if translation.is_regular {
            // Anchored, so that the engine builds no filter of its own. That is most of its time, and clues do the job.
            Engine::Linear(build(&format!(r"\A(?s:.*?){}", translation.plain), 0)?)
        } else {
            let mut engines: Box<[OnceLock<_>; STEP_LIMITS.len()]> = Box::default();
            engines[0] = OnceLock::from(Some(build(&translation.metered, STEP_LIMITS[0])?));
            Engine::Backtracking(translation.metered.clone(), engines)
        };
        Ok(Some((Self { engine, size }, tree, translation)))
    }

    pub fn is_match(&self, text: &str, work: &mut Work) -> Result<bool, Stopped> {
        let mut pay = |steps| if work.spend(steps) { Ok(()) } else { Err(Stopped::OutOfWork) };
        match &self.engine {
            Engine::Linear(regex) => {
                pay(text.len().saturating_mul(self.size + 2) / 32)?;
                regex.is_match(text).map_err(|_| Stopped::RanAway)
            }
            Engine::Backtracking(source, engines) => {
                // Each place at which a match could start costs a step.
                for (engine, limit) in engines.iter().zip(STEP_LIMITS).filter(|&(_, limit)| limit > text.len()) {
                    pay(limit)?;
                    let regex = engine.get_or_init(|| build(source, limit).ok());
                    if let Some(is_match) = regex.as_ref().and_then(|regex| regex.is_match(text).ok()) {
                        return Ok(is_match);
                    }
                }
                Err(Stopped::RanAway)
            }
        }
    }
}

fn build(source: &str, steps: usize) -> Result<Regex, String> {
    let mut builder = RegexBuilder::new(source);
    // A whole DFA takes longer to build than a key will ever spend running.
    builder.backtrack_limit(steps).delegate_size_limit(MAX_COMPILED_BYTES).delegate_dfa_size_limit(0);
    builder.build().map_err(refusal)
}

fn refusal(error: Error) -> String {
    match &error {
        Error::CompileError(cause) => match &**cause {
            CompileError::InnerError(inner) if inner.size_limit().is_some() => TOO_LARGE.into(),
            CompileError::LookBehindNotConst | CompileError::VariableLookBehindRequiresFeature => VARYING.into(),
            CompileError::FeatureNotYetSupported(feature) if feature.contains("lookbehind") => VARYING.into(),
            _ => format!("cannot be used: {cause}"),
        },
        Error::ParseError(_, cause) => format!("cannot be used: {cause}"),
        _ => format!("cannot be used: {error}"),
    }
}

fn size(expr: &Expr) -> usize {
    match expr {
        Expr::Repeat { child, lo, hi, .. } => {
            size(child).saturating_mul(if *hi == usize::MAX { *lo } else { *hi }.max(1))
        }
        _ => expr.children_iter().map(size).fold(0, usize::saturating_add).max(1),
    }
}
