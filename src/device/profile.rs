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
pub const LARGEST_GROUP: i64 = 256;
pub const MIN_GROUP: i64 = 8;

impl Profile {
    pub(super) fn suiting(device: &DeviceInfo) -> Self {
        if device.is_cpu || (device.max_group as i64) < MIN_GROUP { Self::Cpu } else { Self::Gpu }
    }

    pub fn pick<T>(self, cpu: T, gpu: T) -> T {
        if self == Self::Cpu { cpu } else { gpu }
    }

    /// The elements in a vector; `W` in the kernels.
    pub fn lanes(self) -> i64 {
        self.pick(16, 8)
    }

    pub(super) fn largest_group(self, device: &DeviceInfo) -> i64 {
        self.pick(1, 1 << (device.max_group as i64).clamp(MIN_GROUP, LARGEST_GROUP).ilog2())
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
