//! Restart trees, bounded addresses and hang detection.
