//! Ambassador: the weight is in a copy of each stable Mapping.

use super::prelude::*;

pub const MAPPING: Kind = Kind::new("getambassador.io", "Mapping");

pub const AMBASSADOR: &Profile = &Profile {
    name: "Ambassador",
    key: Key::BuiltIn(field("ambassador", Struct(&[required("mappings", TEXTS)]))),
    kinds: &[RoutingKind::new(MAPPING, "mappings").with_needs(needs_of_mapping)],
    features: &[],
    read: |settings| Rc::new(Ambassador(settings)),
};

/// A Rollout's `trafficRouting.ambassador`.
struct Ambassador<'a>(Node<'a>);

impl<'a> Router<'a> for Ambassador<'a> {
    fn settings(&self) -> Node<'a> {
        self.0
    }

    fn objects(&self) -> Vec<Named<'a>> {
        named_by_each(MAPPING, self.0.get("mappings").items())
    }

    fn need_neighbours(&self, needs: &mut Needs<'a>) {
        needs.users_of(self.services().canary, MAPPING);
    }

    fn patch_targets(&self) -> Option<Vec<PatchTarget<'a>>> {
        None
    }
}

/// The name of the copy that the controller makes of a stable Mapping.
pub fn canary_mapping_name(stable_mapping: &str) -> String {
    canary_name(stable_mapping)
}

/// The Service in a Mapping's `[scheme://]name[.namespace][:port]`.
pub fn service_name(mapping: Object<'_>) -> Option<&str> {
    let address = mapping.at("spec.service").text()?;
    address.split_once("://").map_or(address, |(_, rest)| rest).split(['.', ':']).next()
}

fn needs_of_mapping<'a>(mapping: Object<'a>, needs: &mut Needs<'a>) {
    if let Some(name) = service_name(mapping) {
        needs.named(Kind::SERVICE, mapping.namespace(), name);
    }
}
