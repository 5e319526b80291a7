//! The forms that Kubernetes gives to names.

use std::net::IpAddr;

use crate::model::selector::{is_label_key, is_label_value};

#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    /// One part of a DNS name, as for a container, a volume or a Service.
    DnsLabel,
    /// The name of most objects.
    DnsName,
    /// A DNS name that may start with `*.`.
    Host,
    PortName,
    LabelKey,
    LabelValue,
    /// A key of a ConfigMap or a Secret.
    DataKey,
    /// What Kubernetes allowed before 1.32, and Argo Rollouts still asks for.
    StrictVariable,
    Variable,
    HeaderName,
    RelativePath,
    Address,
    AddressRange,
    Sysctl,
}

impl Syntax {
    pub fn allows(self, text: &str) -> bool {
        let is_made_of = |punctuation: &str| {
            text.bytes().all(|byte| byte.is_ascii_alphanumeric() || punctuation.as_bytes().contains(&byte))
        };
        let is_file_name = || is_made_of("-._") && text != "." && !text.starts_with("..");
        match self {
            Self::DnsLabel => text.len() <= 63 && is_dns_part(text),
            Self::DnsName => text.len() <= 253 && text.split('.').all(is_dns_part),
            Self::Host => Self::DnsName.allows(text.strip_prefix("*.").unwrap_or(text)),
            Self::PortName => {
                let has_letter = text.bytes().any(|byte| byte.is_ascii_lowercase());
                text.len() <= 15 && is_dns_part(text) && has_letter && !text.contains("--")
            }
            Self::LabelKey => is_label_key(text),
            Self::LabelValue => is_label_value(text),
            Self::DataKey => text.len() <= 253 && is_file_name(),
            Self::StrictVariable => is_file_name() && !text.starts_with(|first: char| first.is_ascii_digit()),
            Self::Variable => text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && byte != b'='),
            Self::HeaderName => is_made_of("-"),
            Self::RelativePath => !text.starts_with('/') && text.split('/').all(|part| part != ".."),
            Self::AddressRange => text.trim().split_once('/').is_some_and(|(address, bits)| {
                let most = if address.contains(':') { 128 } else { 32 };
                Self::Address.allows(address) && bits.parse::<u8>().is_ok_and(|bits| bits <= most)
            }),
            Self::Sysctl => Self::DnsName.allows(&text.replace('_', "-").replace('/', ".")),
            Self::Address => text.parse::<IpAddr>().is_ok(),
        }
    }

    /// What it is called, and how to write one.
    pub fn in_words(self) -> (&'static str, &'static str) {
        match self {
            Self::DnsLabel => {
                ("name", "use at most 63 lower-case letters, digits and `-`, with no `-` at either end")
            }
            Self::DnsName => {
                ("name", "use lower-case letters, digits, `-` and `.`, with a letter or digit at each end")
            }
            Self::Host => ("host", "write a DNS name in lower case, with no scheme, port or path"),
            Self::PortName => {
                ("port name", "use at most 15 lower-case letters, digits and `-`, with at least one letter")
            }
            Self::LabelKey => {
                ("key", "use an optional domain and `/`, then at most 63 letters, digits, `-`, `_` and `.`")
            }
            Self::LabelValue => (
                "label value",
                "use at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end",
            ),
            Self::DataKey => ("key", "use letters, digits, `-`, `_` and `.`"),
            Self::StrictVariable => {
                ("variable name", "use letters, digits, `-`, `_` and `.`, and start with no digit")
            }
            Self::Variable => ("variable name", "use printable ASCII other than `=`"),
            Self::HeaderName => ("header name", "use letters, digits and `-`"),
            Self::RelativePath => ("relative path", "remove the leading `/` and any `..`"),
            Self::AddressRange => ("range of addresses", "write one such as `10.0.0.0/8`"),
            Self::Sysctl => ("sysctl", "write it in lower case, as in `net.core.somaxconn`"),
            Self::Address => ("IP address", "write an address such as `10.0.0.1`"),
        }
    }
}

fn is_dns_part(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !text.is_empty() && !text.starts_with('-') && !text.ends_with('-') && text.bytes().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use super::Syntax::*;

    #[test]
    fn each_syntax_has_its_edges() {
        for (syntax, valid, invalid) in [
            (DnsLabel, &["a", "0-a"][..], &["a.b", "A", "a-", "a_b", &"a".repeat(64)][..]),
            (DnsName, &["a.b-c"], &["a..b", ".a", "a.B"]),
            (Host, &["*.example.com"], &["*", "a.*.com", "https://a.com", "a.com:80"]),
            (PortName, &["http", "h2c-80"], &["8080", "a--b", "http_1", "prometheus-stats"]),
            (StrictVariable, &["_A", "a.b-c"], &["1A", "A B", "A:B"]),
            (Variable, &["1A", "A:B"], &["A=B", "É"]),
            (RelativePath, &["a/b", "a..b"], &["/a", "a/../b"]),
        ] {
            assert!(valid.iter().all(|text| syntax.allows(text)), "{valid:?}");
            assert!(!invalid.iter().any(|text| syntax.allows(text)), "{invalid:?}");
        }
    }
}
