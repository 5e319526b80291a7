//! Reads files, folders, kustomizations and Helm charts into objects that know where they were written.
//!
//! ```
//! let input = rollguard::manifests::parse("web.yaml", "apiVersion: v1\nkind: Service\n".to_owned());
//! assert_eq!(input.manifests[0].locate("/kind").unwrap().to_string(), "web.yaml:2:1");
//! ```

pub use rollguard_manifests::{Input, Manifest, ObjectRef, Position, Skip, parse, read};
