//! Marks on disk of the builds that are under way, so that a compiler that crashes does not go on crashing.
//!
//! A mark is an empty file that its maker keeps locked. One that is not locked belongs to an attempt that never ended.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::cache::{Key, new_file};

/// An attempt that is under way. Dropping it ends it.
pub struct Attempt {
    mark: PathBuf,
    /// How the names of all marks for the same program start.
    stem: String,
    _locked: NamedTempFile,
}

fn stem(family: Key) -> String {
    format!("{}-attempt-", family.file_name())
}

fn abandoned(folder: &Path, stem: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let marks = entries.filter(|entry| {
        entry.file_name().to_string_lossy().starts_with(stem) && entry.file_type().is_ok_and(|kind| kind.is_file())
    });
    // A shared lock, so that two who look at once do not take each other for the maker.
    marks
        .map(|entry| entry.path())
        .filter(|path| File::open(path).is_ok_and(|file| file.try_lock_shared().is_ok()))
        .collect()
}

/// How many attempts at the programs of a family never ended.
pub fn count_abandoned(folder: &Path, family: Key) -> usize {
    abandoned(folder, &stem(family)).len()
}

impl Attempt {
    pub fn begin(folder: &Path, family: Key, program: Key) -> io::Result<Self> {
        let stem = stem(family) + &program.file_name();
        // Locked before it has the name that others look for.
        let locked = new_file(folder)?;
        locked.as_file().lock()?;
        let mark = folder.join(format!("{stem}{}", locked.path().file_name().unwrap_or_default().display()));
        fs::rename(locked.path(), &mark)?;
        Ok(Self { mark, stem, _locked: locked })
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        // Since this one ended, the earlier ones at the same program were cut short by something else, such as Ctrl-C.
        let earlier = self.mark.parent().map(|folder| abandoned(folder, &self.stem)).unwrap_or_default();
        for mark in earlier.iter().chain([&self.mark]) {
            let _ = fs::remove_file(mark);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_attempts_that_never_ended_count_and_an_ended_one_clears_those_at_its_program() {
        let folder = tempfile::tempdir().unwrap();
        let [family, one, other] = ["family", "one", "other"].map(|name| Key::of(&[name]));
        let begin = |program| Attempt::begin(folder.path(), family, program).unwrap();
        let count = || count_abandoned(folder.path(), family);
        let running = [one, one, other].map(begin);
        assert_eq!(count(), 0);
        // What the system does when a process dies.
        running.iter().for_each(|attempt| attempt._locked.as_file().unlock().unwrap());
        assert_eq!((count(), count_abandoned(folder.path(), one)), (3, 0));
        drop(begin(one));
        assert_eq!(count(), 1);
    }
}
