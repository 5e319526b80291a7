//! A container's requests and limits.

use crate::model::Node;
use crate::model::quantity::Quantity;
use crate::server::{Objections, Syntax};
use crate::wording::closest;

const STANDARD: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

pub(super) fn check<'a>(resources: Node<'a>, found: &mut Objections<'a>) {
    let (requests, limits) = (resources.get("requests"), resources.get("limits"));
    for (name, amount) in requests.fields().chain(limits.fields()) {
        if name.contains('/') {
            found.text(amount, name, Syntax::LabelKey);
        } else if !STANDARD.contains(&name) && !name.starts_with("hugepages-") {
            let help = match closest(name, STANDARD) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "use `cpu`, `memory` or a name with a domain, such as `nvidia.com/gpu`".to_owned(),
            };
            found.add(amount, format!("`{name}` is not a resource"), help);
        }
        if Quantity::of(amount).is_some_and(|quantity| quantity.nanos() < 0) {
            found.add(amount, format!("the amount of `{name}` is negative"), "use zero or more");
        }
    }
    for (name, request) in requests.fields() {
        let Some(requested) = Quantity::of(request).map(Quantity::nanos) else { continue };
        let limit = limits.get(name);
        let allowed = Quantity::of(limit).map(Quantity::nanos);
        let is_exclusive =
            name.starts_with("hugepages-") || name.contains('/') && !name.contains("kubernetes.io/");
        if is_exclusive && allowed != Some(requested) {
            found.add(
                request,
                format!("`{name}` needs a limit that equals its request"),
                "set both to one amount",
            );
        } else if allowed.is_some_and(|allowed| requested > allowed) {
            let fault = format!("the request of {request} `{name}` is above its limit of {limit}");
            found.add(request, fault, "lower the request, or raise the limit").other =
                Some((limit, "the limit"));
        }
    }
}
