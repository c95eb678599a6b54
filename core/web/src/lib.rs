//! Metrics, health and the admin API.
