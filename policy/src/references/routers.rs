//! What the routers rules need.

use super::Needs;
use crate::model::Object;

pub(super) fn collect<'a>(_subject: Object<'a>, _needs: &mut Needs<'a>) {}
