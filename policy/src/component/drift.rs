//! The `drift` interface.

use super::Component;
use crate::api::InvalidInput;
use crate::api::drift::{Comparison, Guest, Request};
use crate::apply;
use crate::settings::spelt_right;

impl Guest for Component {
    fn diff(request: Request) -> Result<Comparison, InvalidInput> {
        spelt_right(&request.settings)?;
        apply::diff(&request)
    }
}
