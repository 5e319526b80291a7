//! `rollguard serve` on loopback, and `rollguard krm`.

mod admission;
mod engines;
mod krm;
mod limits;
mod routes;
mod soak;
mod tls;
