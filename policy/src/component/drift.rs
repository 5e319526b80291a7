//! The `drift` interface.

use super::Component;
use crate::api::InvalidInput;
use crate::api::drift::{Comparison, Guest, Request};
use crate::apply;

impl Guest for Component {
    fn diff(request: Request) -> Result<Comparison, InvalidInput> {
        apply::diff(&request)
    }
}
