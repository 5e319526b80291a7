//! The cache of compiled policies. An entry that is not trusted is replaced, and so has a new inode.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};

use policies_tests::{Sandbox, entries_of, run};
use rollguard::Limits;
use rollguard::plugin::Plugin;

use super::guests;

struct Cache(Sandbox);

impl Cache {
    fn new() -> Self {
        let sandbox = Sandbox::with(&[]);
        set_mode(sandbox.path(), 0o700);
        sandbox.write("policy.wasm", guests::binary("endless-loop"));
        Self(sandbox)
    }

    fn folder(&self) -> PathBuf {
        self.0.path().join("parent/cache")
    }

    fn load(&self) {
        let policy = self.0.path().join("policy.wasm");
        let plugin = Plugin::load_with_cache(&policy, Limits::default(), Some(&self.folder())).unwrap();
        assert_eq!(plugin.rules().unwrap(), []);
    }

    /// Whether the next load uses the entry after `tamper` has had it.
    fn trusts_after(tamper: impl FnOnce(&Path)) -> bool {
        let cache = Self::new();
        cache.load();
        let [entry] = &entries_of(&cache.folder())[..] else { panic!("expected one entry") };
        tamper(entry);
        let before = entry.metadata().unwrap().ino();
        cache.load();
        entry.metadata().unwrap().ino() == before
    }
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn an_entry_is_private_and_is_used_again() {
    assert!(Cache::trusts_after(|entry| {
        let mode = |path: &Path| path.metadata().unwrap().mode() & 0o777;
        assert_eq!((mode(entry), mode(entry.parent().unwrap())), (0o600, 0o700));
    }));
}

#[test]
fn an_entry_that_others_can_write_is_not_used() {
    assert!(!Cache::trusts_after(|entry| set_mode(entry, 0o620)));
    assert!(!Cache::trusts_after(|entry| set_mode(entry, 0o602)));
}

#[test]
fn an_entry_of_another_user_is_not_used() {
    // Only root can give a file away.
    let mut given = false;
    let trusted = Cache::trusts_after(|entry| {
        given = chown(entry, Some(entry.metadata().unwrap().uid() + 1), None).is_ok();
    });
    assert_eq!(trusted, !given);
}

#[test]
fn a_damaged_entry_is_not_used() {
    assert!(!Cache::trusts_after(|entry| fs::write(entry, "").unwrap()));
    assert!(!Cache::trusts_after(|entry| {
        let mut code = fs::read(entry).unwrap();
        let middle = code.len() / 2;
        code[middle] ^= 1;
        fs::write(entry, code).unwrap();
    }));
}

#[test]
fn a_folder_that_others_can_write_or_replace_is_not_used() {
    for open in ["parent", "parent/cache"] {
        let cache = Cache::new();
        fs::create_dir_all(cache.folder()).unwrap();
        set_mode(&cache.0.path().join(open), 0o777);
        cache.load();
        assert!(entries_of(&cache.folder()).is_empty(), "{open}");
    }
}

#[test]
fn a_policy_loads_when_the_folder_cannot_be_made() {
    let cache = Cache::new();
    cache.0.write("parent", "a file");
    cache.load();
    assert!(!cache.folder().exists());
}

#[test]
fn each_version_of_a_policy_has_an_entry_and_old_ones_are_removed() {
    let cache = Cache::new();
    cache.load();
    cache.0.write("parent/cache/notes.txt", "not an entry");
    for version in 1..=34 {
        let edited = guests::text("endless-loop").replace("1024", &(1024 + 8 * version).to_string());
        cache.0.write("policy.wasm", guests::assemble(&edited));
        cache.load();
        assert_eq!(entries_of(&cache.folder()).len() - 1, (version + 1).min(32));
    }
}

#[test]
fn the_binary_uses_the_home_folder_and_never_a_relative_path() {
    let Cache(sandbox) = Cache::new();
    let mut command = sandbox.command("rules --policy policy.wasm");
    let run = run(command.env("XDG_CACHE_HOME", "relative").env("HOME", sandbox.path()), "");
    assert_eq!(run.code, 0, "{run:?}");
    assert_eq!(entries_of(&sandbox.path().join(".cache/rollguard/policies")).len(), 1);
    assert!(!sandbox.path().join("relative").exists());
}
