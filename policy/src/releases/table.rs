//! The form of the table of behaviours, and the questions that it answers.

use super::{ArgoVersion, Behaviour};

pub(super) struct Row {
    pub name: &'static str,
    pub since: ArgoVersion,
    pub until: Option<ArgoVersion>,
    pub summary: &'static str,
}

/// Makes [`Behaviour`] and its rows from one list, so that the two cannot disagree.
macro_rules! behaviours {
    ($($name:ident since ($($since:literal),+) $(until ($($until:literal),+))?: $summary:literal,)*) => {
        /// Something that some releases of Argo Rollouts do and others do not.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Behaviour {
            $(#[doc = $summary] $name,)*
        }

        impl Behaviour {
            /// Every behaviour, oldest first.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub(super) fn row(self) -> &'static Row {
                const ROWS: &[Row] = &[$(Row {
                    name: stringify!($name),
                    since: ArgoVersion::first(&[$($since),+]),
                    until: [$(ArgoVersion::first(&[$($until),+]))?].first().copied(),
                    summary: $summary,
                }),*];
                &ROWS[self as usize]
            }
        }
    };
}

pub(super) use behaviours;

impl Behaviour {
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// What the controller does, in one line with no full stop.
    pub fn summary(self) -> &'static str {
        self.row().summary
    }

    /// The first release that has it.
    pub fn since(self) -> ArgoVersion {
        self.row().since
    }

    /// The first release that no longer has it.
    pub fn until(self) -> Option<ArgoVersion> {
        self.row().until
    }

    pub fn is_in(self, release: ArgoVersion) -> bool {
        self.since() <= release && self.until().is_none_or(|until| release < until)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_in_order_and_described() {
        assert!(Behaviour::ALL.is_sorted_by_key(|behaviour| behaviour.since()));
        for behaviour in Behaviour::ALL {
            assert!(behaviour.is_in(behaviour.since()), "{} is in no release", behaviour.name());
            assert!(!behaviour.summary().is_empty() && !behaviour.summary().ends_with('.'));
        }
    }

    #[test]
    fn a_behaviour_lasts_from_since_up_to_until() {
        let has = |text| Behaviour::IstioSkipsNamedRoute.is_in(ArgoVersion::parse(text).unwrap().unwrap());
        assert_eq!(["1.2", "1.3.0", "1.8.2", "1.8.3", "1.8"].map(has), [false, true, true, false, false]);
    }
}
