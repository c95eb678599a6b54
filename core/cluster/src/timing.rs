//! Every period of a cluster, as a share of its lease.

use std::time::Duration;

use greenroom_domain::ports::Enrolled;

pub fn renew_every(lease: Duration) -> Duration {
    lease / 10
}

/// From sending a renewal. The rest of the lease is for disconnecting, and for clocks that run at different rates.
pub fn trusted_for(lease: Duration) -> Duration {
    lease * 8 / 10
}

/// Long enough for every node that is alive to have shown it.
pub fn settle_within(lease: Duration) -> Duration {
    lease * 3 / 10
}

pub fn is_late(node: &Enrolled) -> bool {
    node.silence > settle_within(node.lease)
}

/// It has joined and is still reading its state, so it would leave a bot waiting. Its first round brings its first report.
pub fn is_starting(node: &Enrolled) -> bool {
    node.report.generation == 0
}
