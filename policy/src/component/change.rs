//! The `change` interface.

use super::Component;
use crate::api::change::{Consequence, Guest, Request};
use crate::api::validate::Reference;
use crate::api::{InvalidInput, Setting};
use crate::change;
use crate::settings::spelt_right;

impl Guest for Component {
    fn references(subject: String, settings: Vec<Setting>) -> Result<Vec<Reference>, InvalidInput> {
        change::references(&subject, spelt_right(&settings)?)
    }

    fn judge(request: Request) -> Result<Option<Consequence>, InvalidInput> {
        spelt_right(&request.settings)?;
        change::judge(&request)
    }
}
