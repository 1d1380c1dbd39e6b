//! How work is laid out on a device, and what its compiler may be given.

use super::sys::DeviceInfo;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Work-groups of one item, which walks a long contiguous run in 16-wide vectors.
    Cpu,
    /// Work-groups of many items, with neighbouring items on neighbouring 16-byte words.
    Gpu,
}

/// The `gpu` kernels are written for groups of this many items, or a smaller power of two.
const GROUP: usize = 256;
/// Eight items share one block of a sum.
pub const MIN_GROUP: usize = 8;

impl Profile {
    pub(super) fn suiting(device: &DeviceInfo) -> Self {
        if device.is_cpu || device.max_group < MIN_GROUP { Self::Cpu } else { Self::Gpu }
    }

    pub fn pick<T>(self, cpu: T, gpu: T) -> T {
        if self == Self::Cpu { cpu } else { gpu }
    }

    pub(super) fn largest_group(self, device: &DeviceInfo) -> usize {
        self.pick(1, 1 << device.max_group.clamp(MIN_GROUP, GROUP).ilog2())
    }

    /// The build options that every program gets.
    pub(super) fn options(self, device: &DeviceInfo) -> String {
        // Macros cannot decide this: Oclgrind compiles `__builtin_prefetch` and then cannot run it.
        let known = ["Portable Computing Language", "Intel"].iter().any(|name| device.platform.contains(name));
        let cpu = self == Self::Cpu;
        let builtins = cpu && device.is_cpu && known;
        // PoCL prints warnings on the caller's stderr unless given -w.
        format!("-w -DCPU={} -DBUILTINS={} -DNATIVE_WIDTH={}", u8::from(cpu), u8::from(builtins), device.float_width)
    }
}
