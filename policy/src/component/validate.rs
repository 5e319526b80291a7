//! The `validate` interface.

use super::Component;
use crate::api::validate::{Finding, Guest, Reference, Request, Rule};
use crate::api::{InvalidInput, Setting};
use crate::validate;

impl Guest for Component {
    fn rules() -> Vec<Rule> {
        validate::rules()
    }

    fn references(subject: String, settings: Vec<Setting>) -> Result<Vec<Reference>, InvalidInput> {
        validate::references(&subject, &settings)
    }

    fn check(request: Request) -> Result<Vec<Finding>, InvalidInput> {
        validate::check(&request)
    }
}
