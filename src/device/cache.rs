//! Compiled programs on disk. The cache is disposable: whatever goes wrong here costs a compile and nothing more.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_128;

const MAX_BYTES: u64 = 128 << 20;
/// Starts the name of every file that the cache makes, and of no file that it may not delete.
const PREFIX: &str = "halfcl-program-";
const SUM_BYTES: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cache {
    folder: Option<PathBuf>,
    max_bytes: u64,
}

/// The digest of everything that decides an entry's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u128);

impl Key {
    pub fn of(parts: &[&str]) -> Self {
        Self(xxh3_128(parts.join("\0").as_bytes()))
    }

    /// Covers the key too, so that an entry under another's name is refused.
    fn checksum(self, content: &[u8]) -> [u8; SUM_BYTES] {
        (xxh3_128(content) ^ self.0).to_le_bytes()
    }

    pub(super) fn file_name(self) -> String {
        format!("{PREFIX}{:032x}", self.0)
    }

    fn path(self, folder: &Path) -> PathBuf {
        folder.join(self.file_name())
    }
}

impl Cache {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, max_bytes: MAX_BYTES }
    }

    pub fn is_enabled(&self) -> bool {
        self.folder.is_some()
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn load(&self, key: Key) -> Option<Vec<u8>> {
        let path = key.path(self.folder.as_ref()?);
        let mut file = system::open_private(&path)?;
        file.metadata().ok().filter(|about| about.is_file() && about.len() <= self.max_bytes)?;
        let (mut sum, mut content) = ([0; SUM_BYTES], Vec::new());
        file.read_exact(&mut sum).and_then(|()| file.read_to_end(&mut content)).ok()?;
        (sum == key.checksum(&content)).then(|| {
            // Marks the entry as in use. On a read-only disk nothing is evicted either.
            let _ = system::set_modified(&path, SystemTime::now());
            content
        })
    }

    pub fn store(&self, key: Key, content: &[u8]) {
        if let Some(folder) = &self.folder {
            let _ = write(folder, key, content).and_then(|()| self.evict(folder));
        }
    }

    /// Deletes the entries that were used longest ago, until the rest fit.
    fn evict(&self, folder: &Path) -> io::Result<()> {
        let mut entries: Vec<_> = fs::read_dir(folder)?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
            .filter_map(|entry| Some((entry.metadata().ok()?, entry.path())))
            .collect();
        entries.sort_by_key(|(about, _)| std::cmp::Reverse(about.modified().ok()));
        let mut total = 0;
        for (about, path) in entries {
            total += about.len();
            if total > self.max_bytes {
                // Another process may have been quicker.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// An empty file with a temporary name, for the user alone.
pub(super) fn new_file(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    system::create_private_folder(folder)?;
    tempfile::Builder::new().prefix(PREFIX).tempfile_in(folder)
}

/// An entry gets its name only once it is whole.
fn write(folder: &Path, key: Key, content: &[u8]) -> io::Result<()> {
    let mut file = new_file(folder)?;
    file.write_all(&key.checksum(content))?;
    file.write_all(content)?;
    file.persist(key.path(folder))?;
    Ok(())
}

/// An entry is code that will run, so nobody else may have been able to write it.
#[cfg(unix)]
mod system {
    use std::fs::{DirBuilder, File};
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};

    use super::{Path, SystemTime, io};

    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)
    }

    /// Without O_NONBLOCK, a FIFO of that name would hang the open.
    fn open(path: &Path) -> io::Result<File> {
        File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)
    }

    pub fn open_private(path: &Path) -> Option<File> {
        let file = open(path).ok()?;
        let about = file.metadata().ok()?;
        (about.uid() == rustix::process::geteuid().as_raw() && about.mode() & 0o022 == 0).then_some(file)
    }

    pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
        open(path)?.set_modified(time)
    }
}

/// Files inherit their folder's access list, and that of the local application data admits no other user.
#[cfg(windows)]
mod system {
    use std::fs::{self, File};

    use super::{Path, SystemTime, io};

    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)
    }

    pub fn open_private(path: &Path) -> Option<File> {
        File::open(path).ok()
    }

    pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
        File::options().write(true).open(path)?.set_modified(time)
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[test]
    fn the_least_recently_used_entries_go_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: Some(folder.path().into()), max_bytes: 3500 };
        fs::write(folder.path().join("notes.txt"), [0; 9000]).unwrap();
        let keys = ["a", "b", "c", "d"].map(|name| Key::of(&[name]));
        for (age, &key) in (0..).zip(&keys[..3]) {
            cache.store(key, &[1; 1000]);
            system::set_modified(&key.path(folder.path()), UNIX_EPOCH + Duration::from_secs(age)).unwrap();
        }
        cache.load(keys[0]).unwrap();
        cache.store(keys[3], &[1; 1000]);
        assert_eq!(keys.map(|key| cache.load(key).is_some()), [true, false, true, true]);
        assert!(folder.path().join("notes.txt").exists());
    }

    #[test]
    fn an_entry_that_is_renamed_is_ignored() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(Some(folder.path().into()));
        let (key, other) = (Key::of(&["a"]), Key::of(&["b"]));
        cache.store(key, b"code");
        fs::copy(key.path(folder.path()), other.path(folder.path())).unwrap();
        assert_eq!((cache.load(key), cache.load(other)), (Some(b"code".to_vec()), None));
    }

    #[test]
    #[cfg(unix)]
    fn an_entry_that_is_writable_by_others_is_ignored() {
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::new(Some(folder.path().into())), Key::of(&["a"]));
        cache.store(key, b"code");
        assert!(cache.load(key).is_some());
        fs::set_permissions(key.path(folder.path()), fs::Permissions::from_mode(0o666)).unwrap();
        assert_eq!(cache.load(key), None);
    }
}
