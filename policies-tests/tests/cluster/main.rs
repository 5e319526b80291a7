//! Tests against a real API server. `scripts/test-cluster` starts one and runs them.

mod apply;
mod audit;
mod embed;
mod live;
mod preview;
mod serve;
mod traffic;
mod watch;
