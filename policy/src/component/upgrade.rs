//! The `upgrade` interface.

use super::Component;
use crate::api::InvalidInput;
use crate::api::upgrade::{Guest, Impact};
use crate::api::validate::Request;
use crate::settings::spelt_right;
use crate::upgrade;

impl Guest for Component {
    fn judge(request: Request, version: String) -> Result<Impact, InvalidInput> {
        spelt_right(&request.settings)?;
        upgrade::judge(&request, &version)
    }
}
