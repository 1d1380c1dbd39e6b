//! The handle: a queue, the programs of its context and device, and its scratch.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::programs::Programs;
use super::scratch::Pool;
use super::sys::{Context, Queue};
use super::{Kernel, Profile, Program, Unit, lock, select};
use crate::error::{Result, setting};

/// What the environment decides about a handle.
#[derive(Clone, Debug)]
pub struct Settings {
    /// `None` picks the profile that suits the device.
    pub profile: Option<Profile>,
    /// `None` keeps no compiled programs.
    pub cache_dir: Option<PathBuf>,
    /// Whether products may use a matrix unit.
    pub matrix_units: bool,
}

impl Settings {
    pub fn from_environment() -> Result<Self> {
        let profile = setting("HALFCL_PROFILE", &[("cpu", Profile::Cpu), ("gpu", Profile::Gpu)])?;
        let cache_dir = match std::env::var_os("HALFCL_CACHE_DIR").map(PathBuf::from) {
            None => dirs::cache_dir().map(|folder| folder.join("halfcl")),
            // A service file or an IDE passes ~ on as it is.
            Some(folder) => match folder.strip_prefix("~") {
                Ok(rest) => dirs::home_dir().map(|home| home.join(rest)),
                // An empty path is an error here, and so keeps nothing.
                Err(_) => std::path::absolute(folder).ok(),
            },
        };
        let matrix_units = setting("HALFCL_MATRIX_UNITS", &[("on", true), ("off", false)])?.unwrap_or(true);
        Ok(Self { profile, cache_dir, matrix_units })
    }
}

pub struct Handle {
    pub(super) scratch: Mutex<Pool>,
    pub(super) queue: Queue,
    pub(super) programs: Arc<Programs>,
    pub(super) out_of_order: bool,
    matrix_units: bool,
}

impl Handle {
    pub fn new(queue: Queue, settings: &Settings) -> Result<Self> {
        let (context, device, out_of_order) = queue.info()?;
        let programs = Programs::shared(context, device, settings)?;
        select::require_able(&programs.info)?;
        Ok(Self::with(queue, programs, out_of_order, settings.matrix_units))
    }

    fn with(queue: Queue, programs: Arc<Programs>, out_of_order: bool, matrix_units: bool) -> Self {
        let scratch = Mutex::new(Pool::new(out_of_order, programs.info.max_buffer_bytes));
        Self { scratch, queue, programs, out_of_order, matrix_units }
    }

    pub fn on_default_device(settings: &Settings) -> Result<Self> {
        let device = select::default_device()?;
        Self::new(Queue::new(&Context::new(device)?, device)?, settings)
    }

    /// A handle with the same programs and an in-order queue of its own.
    pub fn sibling(&self) -> Result<Self> {
        let queue = Queue::new(self.context(), self.programs.device)?;
        Ok(Self::with(queue, self.programs.clone(), false, self.matrix_units))
    }

    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    pub fn context(&self) -> &Context {
        &self.programs.context
    }

    pub fn matrix_unit(&self) -> Option<Unit> {
        self.matrix_units.then(|| self.programs.usable_unit())?
    }

    /// A kernel for the matrix unit, if it builds and `passes` its check.
    pub fn unit_kernel(
        &self, program: &Program, passes: impl FnOnce(&Arc<Kernel>) -> Result<bool>,
    ) -> Option<Arc<Kernel>> {
        self.programs.checked_kernel(self.matrix_unit()?, program, passes)
    }

    /// One line for a bug report.
    pub fn describe(&self) -> Result<String> {
        let (info, profile) = (&self.programs.info, self.programs.profile.pick("cpu", "gpu"));
        let version = env!("CARGO_PKG_VERSION");
        let work_arounds = self.programs.work_arounds()?;
        let work_arounds = if work_arounds.is_empty() { "none".into() } else { work_arounds.join(", ") };
        let device = format!("{} ({}); {}", info.name, info.platform, info.versions);
        let unit = if self.matrix_units { self.programs.describe_unit() } else { "off".into() };
        let line = format!(
            "halfcl {version} on {device}; profile {profile}; work-arounds: {work_arounds}; matrix unit: {unit}"
        );
        Ok(line.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// Releases the scratch that no call is using. On PoCL a buffer holds on to the queue that it was last used on.
    pub fn release_idle_scratch(&self) -> Result<()> {
        lock(&self.scratch).release_idle()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // OpenCL keeps what queued commands use, so there is no need to wait, and nobody to tell of a failure.
        let _ = self.queue.flush();
    }
}
