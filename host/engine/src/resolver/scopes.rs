//! What is near what.
//!
//! Objects are read in order of path, so a file or a folder is a range of their numbers. What a
//! deployer applies counts as one file, in a folder named after the deployer's own.

use std::ops::Range;
use std::path::{Component, Path};
use std::sync::Arc;

use rollguard_manifests::Manifest;

pub struct Scopes {
    scopes: Vec<Scope>,
    /// The scope of each object's file.
    files: Vec<usize>,
}

struct Scope {
    objects: Range<usize>,
    parent: Option<usize>,
    depth: usize,
}

impl Scopes {
    pub fn new(manifests: &[&Arc<Manifest>]) -> Self {
        let mut scopes = vec![Scope { objects: 0..manifests.len(), parent: None, depth: 0 }];
        let mut files = Vec::with_capacity(manifests.len());
        // The scopes around the last object, outermost first, and the path that they spell.
        let (mut open, mut open_path) = (vec![0], Path::new(""));
        for (number, manifest) in manifests.iter().enumerate() {
            let path = manifest.scope();
            if path.as_os_str() != open_path.as_os_str() {
                let is_shared = |(a, b): &(Component, Component)| a == b;
                open.truncate(
                    1 + path.components().zip(open_path.components()).take_while(is_shared).count(),
                );
                for depth in open.len()..=path.components().count() {
                    scopes.push(Scope { objects: number..number, parent: open.last().copied(), depth });
                    open.push(scopes.len() - 1);
                }
                open_path = path;
            }
            open[1..].iter().for_each(|scope| scopes[*scope].objects.end = number + 1);
            files.push(open[open.len() - 1]);
        }
        Self { scopes, files }
    }

    /// The objects of this one's file, then of its folder, and so on outward. An object that has
    /// no place is equally near to all.
    pub fn around(&self, object: usize) -> impl Iterator<Item = Range<usize>> {
        let innermost = self.files.get(object).copied().unwrap_or(0);
        let outward =
            std::iter::successors(Some(&self.scopes[innermost]), |scope| Some(&self.scopes[scope.parent?]));
        let mut last = None;
        outward
            .map(|scope| scope.objects.clone())
            .filter(move |objects| last.replace(objects.clone()).as_ref() != Some(objects))
    }

    /// How many folders down an object's file is.
    pub fn depth(&self, object: usize) -> usize {
        self.files.get(object).map_or(0, |file| self.scopes[*file].depth)
    }

    pub fn share_a_file(&self, a: usize, b: usize) -> bool {
        self.files.get(a) == self.files.get(b)
    }
}
