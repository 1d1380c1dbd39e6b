//! The devices, and what each says of itself.

use std::ffi::c_void;

use opencl3::device;
use opencl3::error_codes::{CL_INVALID_VALUE, CL_PLATFORM_NOT_FOUND_KHR};
use opencl3::platform::platform;
use opencl3::types::cl_device_id;

use super::{Named, library};
use crate::error::Result;

const CL_DEVICE_SUB_GROUP_SIZES_INTEL: u32 = 0x4108;

/// Kept alive by the contexts and queues that are made on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device(pub(super) cl_device_id);

// SAFETY: the calls that take a device are thread-safe.
unsafe impl Send for Device {}
// SAFETY: the calls that take a device are thread-safe.
unsafe impl Sync for Device {}

#[derive(Clone, Debug, Default)]
pub struct DeviceInfo {
    pub name: String,
    pub platform: String,
    /// The versions of the platform, the device and the driver.
    pub versions: String,
    pub is_cpu: bool,
    pub is_gpu: bool,
    pub is_discrete: bool,
    /// What halfcl needs and the device does not have.
    pub lacks: Vec<&'static str>,
    pub max_buffer_bytes: usize,
    pub compute_units: i64,
    pub max_group: usize,
    pub float_width: i64,
    pub vendor_id: u32,
    /// Their names, with spaces between.
    pub extensions: String,
    /// Whether `fma` on floats is an instruction.
    pub has_fma: bool,
    /// Major and minor, on NVIDIA's driver.
    pub compute_capability: Option<[u32; 2]>,
    /// On Intel's driver.
    pub smallest_sub_group: Option<usize>,
}

impl Device {
    /// The devices of each platform, or why that platform could not list them.
    pub fn by_platform() -> Result<Vec<Result<Vec<Self>>>> {
        library()?;
        let platforms = match platform::get_platform_ids() {
            Err(CL_PLATFORM_NOT_FOUND_KHR) => Vec::new(),
            found => found.named("clGetPlatformIDs")?,
        };
        let devices = |platform| device::get_device_ids(platform, device::CL_DEVICE_TYPE_ALL).named("clGetDeviceIDs");
        Ok(platforms.into_iter().map(|platform| Ok(devices(platform)?.into_iter().map(Self).collect())).collect())
    }

    pub fn info(self) -> Result<DeviceInfo> {
        let ask = |what| device::get_device_info(self.0, what).named("clGetDeviceInfo");
        let platform = ask(device::CL_DEVICE_PLATFORM)?.to_ptr() as *mut c_void;
        let ask_platform = |what| platform::get_platform_info(platform, what).named("clGetPlatformInfo");
        let kind = ask(device::CL_DEVICE_TYPE)?.to_ulong();
        let is_gpu = kind & device::CL_DEVICE_TYPE_GPU != 0;
        let versions = [
            ask_platform(platform::CL_PLATFORM_VERSION)?,
            ask(device::CL_DEVICE_VERSION)?,
            ask(device::CL_DRIVER_VERSION)?,
        ];
        let first_dimension = ask(device::CL_DEVICE_MAX_WORK_ITEM_SIZES)?.to_vec_size()[0];
        let extensions = String::from(ask(device::CL_DEVICE_EXTENSIONS)?);
        let compute_capability = match extensions.contains("cl_nv_device_attribute_query") {
            true => Some([
                ask(device::CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)?.to_uint(),
                ask(device::CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)?.to_uint(),
            ]),
            false => None,
        };
        let smallest_sub_group = match extensions.contains("cl_intel_required_subgroup_size") {
            true => device::get_device_data(self.0, CL_DEVICE_SUB_GROUP_SIZES_INTEL)
                .named("clGetDeviceInfo")?
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| usize::from_ne_bytes(bytes))
                .min(),
            false => None,
        };
        let name_of_platform = String::from(ask_platform(platform::CL_PLATFORM_NAME)?);
        let abilities = Abilities {
            is_available: ask(device::CL_DEVICE_AVAILABLE)?.to_uint() != 0,
            has_compiler: ask(device::CL_DEVICE_COMPILER_AVAILABLE)?.to_uint() != 0,
            // A device of OpenCL 1.0 does not know the question.
            language: match ask(device::CL_DEVICE_OPENCL_C_VERSION) {
                Err(error) if error.status == CL_INVALID_VALUE => String::new(),
                answer => answer?.into(),
            },
            profile: ask(device::CL_DEVICE_PROFILE)?.into(),
            extensions: &extensions,
            floats: ask(device::CL_DEVICE_SINGLE_FP_CONFIG)?.to_ulong(),
            is_early_rusticl: name_of_platform == "rusticl"
                && String::from(ask(device::CL_DRIVER_VERSION)?).starts_with("22."),
            is_little_endian: ask(device::CL_DEVICE_ENDIAN_LITTLE)?.to_uint() != 0,
        };
        let has_fma = abilities.floats & device::CL_FP_FMA != 0;
        Ok(DeviceInfo {
            name: ask(device::CL_DEVICE_NAME)?.into(),
            platform: name_of_platform,
            versions: versions.map(String::from).join("; "),
            is_cpu: kind & device::CL_DEVICE_TYPE_CPU != 0 && !is_gpu,
            is_gpu,
            is_discrete: is_gpu && ask(device::CL_DEVICE_HOST_UNIFIED_MEMORY)?.to_uint() == 0,
            lacks: abilities.lacks(),
            max_buffer_bytes: ask(device::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?.to_ulong().try_into().unwrap_or(usize::MAX),
            compute_units: ask(device::CL_DEVICE_MAX_COMPUTE_UNITS)?.to_uint().max(1).into(),
            max_group: ask(device::CL_DEVICE_MAX_WORK_GROUP_SIZE)?.to_size().min(first_dimension),
            float_width: ask(device::CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)?.to_uint().into(),
            vendor_id: ask(device::CL_DEVICE_VENDOR_ID)?.to_uint(),
            extensions,
            has_fma,
            compute_capability,
            smallest_sub_group,
        })
    }
}

/// The answers that decide whether halfcl can run on a device.
struct Abilities<'a> {
    is_available: bool,
    has_compiler: bool,
    /// "OpenCL C 1.2", and then anything.
    language: String,
    profile: String,
    extensions: &'a str,
    floats: u64,
    is_little_endian: bool,
    /// Mesa 22 says itself, on stderr, that what it makes of the kernels may be incorrect.
    is_early_rusticl: bool,
}

impl Abilities<'_> {
    fn lacks(&self) -> Vec<&'static str> {
        let numbers = self.language.trim().trim_start_matches("OpenCL C ").split(|c: char| !c.is_ascii_digit());
        let version: Vec<u32> = numbers.take(2).map_while(|number| number.parse().ok()).collect();
        // The embedded profile makes these optional. Its other differences, such as smaller images, do not matter.
        let has_long = self.profile.contains("FULL_PROFILE") || self.extensions.contains("cles_khr_int64");
        let needs = [
            ("availability", self.is_available),
            ("a compiler", self.has_compiler),
            ("OpenCL C 1.2", version[..] >= [1, 2][..]),
            ("64-bit integers", has_long),
            ("rounding to nearest", self.floats & device::CL_FP_ROUND_TO_NEAREST != 0),
            ("infinities and NaN", self.floats & device::CL_FP_INF_NAN != 0),
            ("a Mesa later than 22", !self.is_early_rusticl),
            ("little-endian memory", self.is_little_endian),
        ];
        needs.into_iter().filter(|(_, has)| !has).map(|(need, _)| need).collect()
    }
}
