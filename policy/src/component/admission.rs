//! The `admission` interface.

use super::Component;
use crate::admission;
use crate::api::admission::{Guest, Request, Verdict};
use crate::api::validate::Finding;
use crate::api::{InvalidInput, ObjectId, Setting};
use crate::settings::spelt_right;

impl Guest for Component {
    fn review(request: Request) -> Result<Verdict, InvalidInput> {
        spelt_right(&request.settings)?;
        admission::review(&request)
    }

    fn decide(
        objects: Vec<ObjectId>,
        findings: Vec<Finding>,
        settings: Vec<Setting>,
    ) -> Result<Verdict, InvalidInput> {
        admission::decide(&objects, findings, spelt_right(&settings)?)
    }
}
