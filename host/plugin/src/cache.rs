//! Compiled plugins on disk.
//!
//! Native code runs outside the sandbox, so whoever can write an entry can run anything. An entry
//! is used only if no other user could have written it, or replaced a folder on the way to it.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::{env, io};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use wasmtime::Engine;
use wasmtime::component::Component;

use user::User;

const EXTENSION: &str = "rollguard-code";

/// Each edit of a policy adds an entry, so the oldest are removed.
const MOST_ENTRIES: usize = 32;

pub(super) fn default_folder() -> Option<PathBuf> {
    // A relative path would lead into the repository that is being checked.
    let absolute = |path: &PathBuf| path.is_absolute();
    let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(absolute);
    let base = named.or_else(|| Some(env::home_dir().filter(absolute)?.join(".cache")))?;
    Some(base.join("rollguard").join("policies"))
}

/// The place of one component's code. The file holds the code, then a checksum.
pub(super) struct Entry {
    folder: PathBuf,
    key: String,
    user: User,
}

impl Entry {
    /// Absent if the folder cannot be made, or cannot be trusted.
    pub fn find(folder: &Path, engine: &Engine, wasm: &[u8]) -> Option<Self> {
        let (user, folder) = User::with_private_folder(folder)?;
        let mut compiler = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut compiler);
        let key = format!("{:x}-{:016x}", Sha256::digest(wasm), compiler.finish());
        Some(Self { folder, key, user })
    }

    pub fn load(&self, engine: &Engine) -> Option<Component> {
        let mut file = File::open(self.path()).ok()?;
        if !self.user.alone_can_write(&file.metadata().ok()?) {
            return None;
        }
        let mut content = Vec::new();
        file.read_to_end(&mut content).ok()?;
        let (code, checksum) = content.split_last_chunk()?;
        if *checksum != self.checksum(code) {
            return None;
        }
        // SAFETY: only this user can have written the file, and the checksum shows that it is what
        // `save` wrote for this key.
        #[allow(unsafe_code)]
        unsafe { Component::deserialize(engine, code) }.ok()
    }

    pub fn save(&self, component: &Component) -> wasmtime::Result<()> {
        let code = component.serialize()?;
        // A temporary file has mode 600, and renaming it shows other processes all of it or none.
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(&code)?;
        file.write_all(&self.checksum(&code))?;
        file.persist(self.path())?;
        Ok(remove_oldest(&self.folder)?)
    }

    fn path(&self) -> PathBuf {
        self.folder.join(&self.key).with_extension(EXTENSION)
    }

    fn checksum(&self, code: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(&self.key).chain_update(code).finalize().into()
    }
}

fn remove_oldest(folder: &Path) -> io::Result<()> {
    let paths = fs::read_dir(folder)?.filter_map(|entry| Some(entry.ok()?.path()));
    let mut entries: Vec<_> = paths.filter(|path| path.extension() == Some(OsStr::new(EXTENSION))).collect();
    entries.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|file| file.modified()).ok()));
    entries.iter().skip(MOST_ENTRIES).try_for_each(fs::remove_file)
}

#[cfg(unix)]
mod user {
    use std::fs::{DirBuilder, Metadata};
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    use std::path::{Path, PathBuf};

    const ROOT: u32 = 0;
    const OTHERS_WRITE: u32 = 0o022;
    /// In a sticky folder such as `/tmp`, others cannot rename what is not theirs.
    const STICKY: u32 = 0o1000;

    pub struct User(u32);

    impl User {
        /// The user of this process, and the real path of a folder that is theirs alone.
        pub fn with_private_folder(folder: &Path) -> Option<(Self, PathBuf)> {
            DirBuilder::new().recursive(true).mode(0o700).create(folder).ok()?;
            let folder = folder.canonicalize().ok()?;
            // The owner of a new file is the user, as this file system knows them.
            let user = Self(tempfile::tempfile_in(&folder).ok()?.metadata().ok()?.uid());
            let is_safe = |parent: &Path| parent.symlink_metadata().is_ok_and(|it| user.can_rely_on(&it));
            let is_private = user.alone_can_write(&folder.symlink_metadata().ok()?)
                && folder.ancestors().skip(1).all(is_safe);
            is_private.then_some((user, folder))
        }

        pub fn alone_can_write(&self, file: &Metadata) -> bool {
            file.uid() == self.0 && file.mode() & OTHERS_WRITE == 0
        }

        fn can_rely_on(&self, parent: &Metadata) -> bool {
            [self.0, ROOT].contains(&parent.uid())
                && (parent.mode() & OTHERS_WRITE == 0 || parent.mode() & STICKY != 0)
        }
    }
}

/// Without owners and modes nothing can be verified, so nothing is cached.
#[cfg(not(unix))]
mod user {
    use std::fs::Metadata;
    use std::path::{Path, PathBuf};

    pub enum User {}

    impl User {
        pub fn with_private_folder(_: &Path) -> Option<(Self, PathBuf)> {
            None
        }

        pub fn alone_can_write(&self, _: &Metadata) -> bool {
            match *self {}
        }
    }
}
