//! A Rollout's TrafficSplit.

family! {
    competing_split,
    split_not_owned,
}
