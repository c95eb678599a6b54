//! From fleet.yaml to a validated fleet.
