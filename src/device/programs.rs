//! The kernels and tables of one context and device, each made at its first use and shared among handles.

use std::collections::HashMap;
use std::fmt::Write;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, Weak};

use super::cache::{Cache, Key};
use super::profile::MIN_GROUP;
use super::sys::{self, Buffer, Context, Device, DeviceInfo};
use super::{Profile, Settings, lock, probe};
use crate::error::*;

const DEVICE_HEADER: &str = include_str!("../../include/halfcl_device.h");
const PRELUDE: &str = concat!(include_str!("prelude.cl"), include_str!("access.cl"));

/// The files that make up one kernel, in order. The device header, `prelude.cl` and `access.cl` come before them.
///
/// A program holds one kernel, since PoCL takes 0.1 s or more per kernel to hand over a binary.
#[derive(Clone, Copy)]
pub struct Source {
    pub kernel: &'static str,
    pub files: &'static [&'static str],
}

/// A kernel with its compile-time choices.
#[derive(Clone)]
pub struct Program {
    source: Source,
    defines: Vec<(&'static str, i64)>,
}

impl Source {
    pub fn with(self, defines: &[(&'static str, i64)]) -> Program {
        Program { source: self, defines: defines.to_vec() }
    }
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.source.kernel == other.source.kernel && self.defines == other.defines
    }
}

impl Eq for Program {}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.source.kernel, &self.defines).hash(state);
    }
}

pub struct Kernel {
    /// Locked from setting the arguments until the launch is enqueued.
    pub(super) raw: Mutex<sys::Kernel>,
    /// The items in a work-group; `GROUP` in the kernel.
    pub group: i64,
}

/// Values that are made once each. Making one holds up only the threads that want that same one, and a failure
/// is not remembered.
struct Lazy<K, V>(Mutex<HashMap<K, Entry<V>>>);
type Entry<V> = Arc<Mutex<Option<Arc<V>>>>;

impl<K: Hash + Eq + Clone, V> Lazy<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: &K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let entry = {
            let mut entries = lock(&self.0);
            entries.get(key).cloned().unwrap_or_else(|| entries.entry(key.clone()).or_default().clone())
        };
        let mut value = lock(&entry);
        match &*value {
            Some(made) => Ok(made.clone()),
            None => Ok(value.insert(Arc::new(make()?)).clone()),
        }
    }
}

pub struct Programs {
    kernels: Lazy<Program, Kernel>,
    tables: Lazy<&'static str, Buffer>,
    converts_rightly: Lazy<(), bool>,
    pub context: Context,
    pub device: Device,
    pub info: DeviceInfo,
    pub profile: Profile,
    cache: Cache,
}

impl Programs {
    /// The programs that another handle already has for this context and device, or a new, empty set.
    pub fn shared(context: Context, device: Device, settings: &Settings) -> Result<Arc<Self>> {
        static ALL: Mutex<Vec<Weak<Programs>>> = Mutex::new(Vec::new());
        let info = device.info()?;
        let profile = settings.profile.unwrap_or(Profile::suiting(&info));
        let cache = Cache::new(settings.cache_dir.clone());

        let mut all = lock(&ALL);
        all.retain(|programs| programs.strong_count() > 0);
        // A live set retains its context, so the address cannot have passed to another.
        let wanted = (context.raw(), device, profile, &cache);
        let same = |other: &Arc<Self>| (other.context.raw(), other.device, other.profile, &other.cache) == wanted;
        if let Some(programs) = all.iter().filter_map(Weak::upgrade).find(same) {
            return Ok(programs);
        }
        let (kernels, tables, converts_rightly) = (Lazy::new(), Lazy::new(), Lazy::new());
        let programs = Arc::new(Self { kernels, tables, converts_rightly, context, device, info, profile, cache });
        all.push(Arc::downgrade(&programs));
        Ok(programs)
    }

    pub fn kernel(&self, program: &Program) -> Result<Arc<Kernel>> {
        self.kernels.get(program, || {
            let by_driver = self.converts_rightly.get(&(), || self.check_conversions())?;
            self.build(program, *by_driver, &self.cache)
        })
    }

    /// A constant table on the device.
    pub fn table(&self, name: &'static str, fill: impl FnOnce() -> Vec<u16>) -> Result<Arc<Buffer>> {
        self.tables.get(&name, || Buffer::holding(&self.context, &fill()))
    }

    fn key(&self, text: &str, options: &str) -> Key {
        Key::of(&[text, options, &self.info.name, &self.info.platform, &self.info.versions])
    }

    /// Runs the probe, unless this process or the disk has the verdict for this device and driver.
    fn check_conversions(&self) -> Result<bool> {
        static VERDICTS: Mutex<Vec<(Key, bool)>> = Mutex::new(Vec::new());
        let options = format!("{} verdict {}", self.profile.options(&self.info), env!("CARGO_PKG_VERSION"));
        let key = self.key(&text(probe::SOURCE), &options);
        if let Some(&(_, verdict)) = lock(&VERDICTS).iter().find(|(known, _)| *known == key) {
            return Ok(verdict);
        }
        let verdict = match self.cache.load(key) {
            Some(stored) => stored == [1],
            None => {
                let kernel = self.build(&probe::SOURCE.with(&[]), true, &Cache::new(None))?;
                let verdict = probe::passes(&kernel, &self.context, self.device, self.info.is_cpu)?;
                self.cache.store(key, &[verdict.into()]);
                verdict
            }
        };
        lock(&VERDICTS).push((key, verdict));
        Ok(verdict)
    }

    /// Builds for the largest work-group that the kernel, once compiled, turns out to allow.
    fn build(&self, program: &Program, driver_converts: bool, cache: &Cache) -> Result<Kernel> {
        let (name, text) = (program.source.kernel, text(program.source));
        let mut options = self.profile.options(&self.info);
        for (define, value) in program.defines.iter().chain([&("DRIVER_CONVERTS", driver_converts.into())]) {
            write!(options, " -D{define}={value}").expect("a String takes any text");
        }
        let mut group = self.profile.largest_group(&self.info);
        loop {
            let kernel = self.compile(name, &text, &format!("{options} -DGROUP={group}"), cache)?;
            let allowed = kernel.max_group(self.device)?;
            if allowed >= group {
                return Ok(Kernel { raw: Mutex::new(kernel), group: group as i64 });
            }
            if allowed < MIN_GROUP {
                let cause = format!("the device runs {name} in groups of only {allowed}; set HALFCL_PROFILE=cpu");
                return Err(Error::new(HALFCL_NO_DEVICE, cause));
            }
            group = 1 << allowed.ilog2();
        }
    }

    fn compile(&self, name: &str, text: &str, options: &str, cache: &Cache) -> Result<sys::Kernel> {
        let key = self.key(text, options);
        let load =
            |binary: Vec<u8>| sys::Program::from_binary(&self.context, self.device, &binary, options)?.kernel(name);
        if let Some(Ok(kernel)) = cache.load(key).map(load) {
            return Ok(kernel);
        }
        let program = sys::Program::from_source(&self.context, self.device, text, options)?;
        if cache.is_enabled()
            && let Ok(Some(binary)) = program.binary()
        {
            cache.store(key, &binary);
        }
        program.kernel(name)
    }
}

fn text(source: Source) -> String {
    [&[DEVICE_HEADER, PRELUDE], source.files].concat().concat()
}
