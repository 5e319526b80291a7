//! The `catalog` interface.

use super::Component;
use crate::api::catalog::{Group, Guest};
use crate::catalog;

impl Guest for Component {
    fn groups() -> Vec<Group> {
        catalog::groups()
    }
}
