//! A Rollout's TrafficSplit.

use crate::model::routers::Router;

family! {
    concerns: |subject, _| Router::Smi.is_used_by(subject);
    competing_split,
    split_not_owned,
}
