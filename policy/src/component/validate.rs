//! The `validate` interface.

use super::Component;
use crate::api::validate::{Finding, Guest, Reference, Request, Rule};
use crate::api::{InvalidInput, Setting};
use crate::settings::spelt_right;
use crate::validate;

impl Guest for Component {
    fn rules() -> Vec<Rule> {
        validate::rules()
    }

    fn references(subject: String, settings: Vec<Setting>) -> Result<Vec<Reference>, InvalidInput> {
        validate::references(&subject, spelt_right(&settings)?)
    }

    fn check(request: Request) -> Result<Vec<Finding>, InvalidInput> {
        spelt_right(&request.settings)?;
        validate::check(&request)
    }
}
