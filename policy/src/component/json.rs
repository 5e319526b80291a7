//! The `json` interface.

use super::Component;
use crate::api::json::Guest;

impl Guest for Component {
    fn call(name: String, arguments: String) -> Result<String, String> {
        crate::json::call(&name, arguments)
    }
}
