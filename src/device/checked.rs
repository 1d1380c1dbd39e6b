//! Kernels for a matrix unit. One is used only once it has passed a check on this device, and whatever goes wrong
//! before that is no error: the caller multiplies in float instead.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::attempts::{self, Attempt};
use super::cache::Key;
use super::lazy::Lazy;
use super::programs::Programs;
use super::{Kernel, Program, Unit};
use crate::error::Result;

/// One attempt may have been cut short by chance.
const MOST_ABANDONED: usize = 2;
const PASSED: &[u8] = b"passed";
const FAILED: &[u8] = b"failed";

#[derive(Default)]
pub struct Checked {
    /// `None` for one that failed.
    kernels: Lazy<Program, Option<Arc<Kernel>>>,
    /// Settled once, so that a product's bits do not change while a program runs.
    is_given_up: OnceLock<bool>,
    passed: AtomicUsize,
    failed: AtomicUsize,
}

impl Programs {
    /// The device's unit, unless it has been given up.
    pub fn usable_unit(&self) -> Option<Unit> {
        let is_given_up = |&unit: &Unit| {
            let count = |folder| attempts::count_abandoned(folder, self.verdict_key(unit.name(), ""));
            self.cache.folder().map_or(0, count) >= MOST_ABANDONED
        };
        self.unit.filter(|unit| !self.checked.is_given_up.get_or_init(|| is_given_up(unit)))
    }

    pub fn describe_unit(&self) -> String {
        let [passed, failed] = [&self.checked.passed, &self.checked.failed].map(|count| count.load(Relaxed));
        match (self.unit.map(Unit::title), self.usable_unit()) {
            (None, _) => "none".into(),
            (Some(title), None) => format!("none ({title} was given up after builds that never ended)"),
            (Some(title), _) => format!("{title} (kernels so far: {passed} in use, {failed} replaced by float)"),
        }
    }

    /// `passes` is asked unless this process or the disk has its verdict.
    pub fn checked_kernel(
        &self, unit: Unit, program: &Program, passes: impl FnOnce(&Arc<Kernel>) -> Result<bool>,
    ) -> Option<Arc<Kernel>> {
        let entry = self.checked.kernels.get(program, || {
            let kernel = self.build_and_check(unit, program, passes).unwrap_or(None);
            if kernel.is_some() { &self.checked.passed } else { &self.checked.failed }.fetch_add(1, Relaxed);
            Ok(kernel)
        });
        Option::clone(&*entry.ok()?)
    }

    fn verdict_key(&self, text: &str, options: &str) -> Key {
        self.key(text, &format!("{options} check {}", env!("CARGO_PKG_VERSION")))
    }

    /// An error leaves no verdict on disk, since its cause may be a passing one.
    fn build_and_check(
        &self, unit: Unit, program: &Program, passes: impl FnOnce(&Arc<Kernel>) -> Result<bool>,
    ) -> Result<Option<Arc<Kernel>>> {
        let (text, group) = (program.source.text(self.profile), program.largest_group);
        let options = self.options(program, self.verdict()?, group) + &unit.options();
        let key = self.verdict_key(&text, &options);
        let stored = self.cache.load(key);
        if stored.as_deref() == Some(FAILED) {
            return Ok(None);
        }
        let is_known = stored.as_deref() == Some(PASSED);
        // Where no mark can be written, no verdict can either, and each process finds out for itself.
        let begin = |folder| Attempt::begin(folder, self.verdict_key(unit.name(), ""), key).ok();
        let _attempt = self.cache.folder().filter(|_| !is_known).and_then(begin);

        let raw = self.compile(program.source.kernel, &text, &options, &self.cache)?;
        let fits = raw.max_group(self.device)? as i64 >= group;
        let kernel = Arc::new(Kernel { raw: Mutex::new(raw), group });
        let is_sound = fits && (is_known || passes(&kernel)?);
        if !is_known {
            self.cache.store(key, if is_sound { PASSED } else { FAILED });
        }
        Ok(is_sound.then_some(kernel))
    }
}
