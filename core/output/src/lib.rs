//! Cleanup, redaction and splitting of model output.
