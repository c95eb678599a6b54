//! The report of `plugin test`.

use std::path::Path;

use greenroom_workshop::{CaseResult, Mismatch};

use crate::terminal::counted;

/// `file` holds the cases.
pub fn describe(cases: &[CaseResult], file: &Path) -> String {
    let mut lines = Vec::new();
    for CaseResult { name, passed, line, step, mismatches } in cases {
        if *passed {
            lines.push(format!("ok      {name}"));
            continue;
        }
        let step = step.map(|step| format!("step {step}, ")).unwrap_or_default();
        lines.push(format!("FAILED  {name} ({step}{}:{line})", file.display()));
        for Mismatch { what, expected, got } in mismatches {
            lines.push(format!("        {what}\n          expected  {expected}\n          got       {got}"));
        }
    }
    let passed = cases.iter().filter(|case| case.passed).count();
    lines.push(format!("\n{}: {passed} passed, {} failed", counted(cases.len(), "case"), cases.len() - passed));
    lines.join("\n")
}
