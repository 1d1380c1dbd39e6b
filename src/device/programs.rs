//! The kernels and tables of one context and device, each made at its first use and shared among handles.

use std::sync::{Arc, Mutex, Weak};

use opencl3::error_codes::CL_BUILD_PROGRAM_FAILURE;

use super::cache::{Cache, Key};
use super::checked::Checked;
use super::lazy::Lazy;
use super::probe::{self, Verdict};
use super::profile::MIN_GROUP;
use super::sys::{self, Buffer, Context, Device, DeviceInfo};
use super::{Profile, Program, Settings, Unit, lock};
use crate::error::*;

pub struct Kernel {
    /// Locked from setting the arguments until the launch is enqueued.
    pub(super) raw: Mutex<sys::Kernel>,
    /// The items in a work-group; `GROUP` in the kernel.
    pub group: i64,
}

pub struct Programs {
    kernels: Lazy<Program, Kernel>,
    tables: Lazy<&'static str, Buffer>,
    verdict: Lazy<(), Verdict>,
    pub context: Context,
    pub device: Device,
    pub info: DeviceInfo,
    pub profile: Profile,
    pub(super) cache: Cache,
    pub(super) unit: Option<Unit>,
    pub(super) checked: Checked,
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
        let (kernels, tables, verdict, checked) = Default::default();
        let unit = profile.pick(None, Unit::of(&info));
        let programs =
            Arc::new(Self { kernels, tables, verdict, context, device, info, profile, cache, unit, checked });
        all.push(Arc::downgrade(&programs));
        Ok(programs)
    }

    pub fn kernel(&self, program: impl Fn(i64) -> Program) -> Result<Arc<Kernel>> {
        self.kernels.get(&program(self.profile.largest_group(&self.info)), || {
            self.build(&program, self.verdict()?, &self.cache)
        })
    }

    /// What halfcl does in place of the driver's own operations.
    pub fn work_arounds(&self) -> Result<Vec<&'static str>> {
        Ok(self.verdict()?.work_arounds())
    }

    pub(super) fn verdict(&self) -> Result<Verdict> {
        self.verdict.get(&(), || self.probe()).map(|verdict| *verdict)
    }

    /// A constant table on the device.
    pub fn table(&self, name: &'static str, fill: impl FnOnce() -> Vec<u16>) -> Result<Arc<Buffer>> {
        self.tables.get(&name, || Buffer::holding(&self.context, &fill()))
    }

    pub(super) fn key(&self, text: &str, options: &str) -> Key {
        Key::of(&[text, options, &self.info.name, &self.info.platform, &self.info.versions])
    }

    /// Runs the probe, unless this process or the disk has the verdict for this device and driver.
    fn probe(&self) -> Result<Verdict> {
        static VERDICTS: Mutex<Vec<(Key, Verdict)>> = Mutex::new(Vec::new());
        let options = format!("{} verdict {}", self.profile.options(&self.info), env!("CARGO_PKG_VERSION"));
        let key = self.key(&probe::SOURCE.text(self.profile), &options);
        if let Some(&(_, verdict)) = lock(&VERDICTS).iter().find(|(known, _)| *known == key) {
            return Ok(verdict);
        }
        let verdict = match self.cache.load(key).and_then(|bytes| Verdict::from_bytes(&bytes)) {
            Some(stored) => stored,
            None => match self.build(&|_| probe::SOURCE.with(&[]), Verdict::SOUND, &Cache::new(None)) {
                Ok(kernel) => {
                    let verdict = probe::run(&kernel, &self.context, self.device, &self.info)?;
                    self.cache.store(key, &verdict.to_bytes());
                    verdict
                }
                // Not stored, since the cause may be a passing one.
                Err(error) if error.status == CL_BUILD_PROGRAM_FAILURE => Verdict::UNTRUSTED,
                Err(error) => return Err(error),
            },
        };
        lock(&VERDICTS).push((key, verdict));
        Ok(verdict)
    }

    /// Builds for the largest work-group that works. Most drivers say afterwards what a kernel allows, and Adreno's
    /// fails the build.
    fn build(&self, program: &dyn Fn(i64) -> Program, verdict: Verdict, cache: &Cache) -> Result<Kernel> {
        let largest = self.profile.largest_group(&self.info);
        let mut group = largest.min(program(largest).largest_group);
        let mut first_failure = None;
        loop {
            let program = program(group);
            let (name, text) = (program.source.kernel, program.source.text(self.profile));
            let allowed = match self.compile(name, &text, &self.options(&program, verdict, group), cache) {
                Ok(kernel) => match kernel.max_group(self.device)? as i64 {
                    allowed if allowed < group => allowed,
                    _ => return Ok(Kernel { raw: Mutex::new(kernel), group }),
                },
                Err(error) if error.status == CL_BUILD_PROGRAM_FAILURE => {
                    first_failure.get_or_insert(error);
                    group / 2
                }
                Err(error) => return Err(error),
            };
            if allowed < MIN_GROUP {
                let cause = format!("the device runs {name} in groups of only {allowed}; set HALFCL_PROFILE=cpu");
                return Err(first_failure.unwrap_or_else(|| Error::new(HALFCL_NO_DEVICE, cause)));
            }
            group = 1 << allowed.ilog2();
        }
    }

    pub(super) fn options(&self, program: &Program, verdict: Verdict, group: i64) -> String {
        format!("{}{}{} -DGROUP={group}", self.profile.options(&self.info), program.options(), verdict.options())
    }

    pub(super) fn compile(&self, name: &str, text: &str, options: &str, cache: &Cache) -> Result<sys::Kernel> {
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
