//! Which matrix unit a device has. That is settled from its description before anything is compiled, since a compiler
//! may crash on another chip's instruction.

use super::enumeration;
use super::sys::DeviceInfo;

const AMD: u32 = 0x1002;

enumeration! {
    pub enum Unit {
        Sm75 = "UNIT_SM75",
        /// And every later NVIDIA chip.
        Sm80 = "UNIT_SM80",
        Gfx11 = "UNIT_GFX11",
        Gfx12 = "UNIT_GFX12",
        Gfx942 = "UNIT_GFX942",
        /// No unit, but an instruction that adds two products of halves to a float.
        Dot2 = "UNIT_DOT2",
        /// Intel's, by the smallest size of a sub-group. At any other size the instruction does nothing.
        Xe8 = "UNIT_XE8",
        Xe16 = "UNIT_XE16",
    }
}

impl Unit {
    pub(super) fn of(device: &DeviceInfo) -> Option<Self> {
        if let Some(capability) = device.compute_capability {
            // The GTX 16 cards are sm_75 without tensor cores, and run the instruction slowly on other hardware.
            let is_without = ["GTX 16", "MX4", "MX5", " T4", " T5", " T6", " T1", " T2"];
            let emulates = device.name != "Tesla T4" && is_without.iter().any(|part| device.name.contains(part));
            return match capability {
                [major, _] if major >= 8 => Some(Self::Sm80),
                [7, 5] if !emulates => Some(Self::Sm75),
                _ => None,
            };
        }
        if device.extensions.split(' ').any(|name| name == "cl_intel_subgroup_matrix_multiply_accumulate") {
            return match device.smallest_sub_group? {
                8 => Some(Self::Xe8),
                16 => Some(Self::Xe16),
                _ => None,
            };
        }
        // AMD's own drivers name a device as in "gfx942:sramecc+:xnack-". Mesa's does not, and has no built-ins.
        let chip = device.name.strip_prefix("gfx").filter(|_| device.vendor_id == AMD)?.split(':').next()?;
        match chip.split_at_checked(chip.len().checked_sub(1)?)? {
            ("110" | "115", _) => Some(Self::Gfx11),
            ("120", _) => Some(Self::Gfx12),
            ("94", "2") => Some(Self::Gfx942),
            // gfx90a is left out, since it flushes subnormal halves.
            ("90", "6") | ("101", "1" | "2") | ("103", _) => Some(Self::Dot2),
            _ => None,
        }
    }

    /// The items that execute an instruction together; `WARP` in the kernel.
    pub fn warp(self) -> i64 {
        match self {
            Self::Xe8 => 8,
            Self::Xe16 => 16,
            Self::Sm75 | Self::Sm80 | Self::Gfx11 | Self::Gfx12 => 32,
            Self::Gfx942 | Self::Dot2 => 64,
        }
    }

    /// What `halfcl_describe` calls it.
    pub(super) fn title(self) -> &'static str {
        ["sm_75", "sm_80", "gfx11", "gfx12", "gfx942", "fdot2", "xmx8", "xmx16"][self as usize]
    }

    pub(super) fn options(self) -> String {
        let registers = if matches!(self, Self::Xe8 | Self::Xe16) { " -cl-intel-256-GRF-per-thread" } else { "" };
        format!(" -D{}=1 -DWARP={}{registers}", self.name(), self.warp())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str) -> DeviceInfo {
        DeviceInfo { name: name.into(), ..DeviceInfo::default() }
    }

    #[test]
    fn nvidia_is_judged_by_its_compute_capability() {
        let unit = |name, capability| Unit::of(&DeviceInfo { compute_capability: Some(capability), ..named(name) });
        assert_eq!(unit("Tesla V100", [7, 0]), None);
        assert_eq!(unit("NVIDIA GeForce GTX 1660", [7, 5]), None);
        assert_eq!(unit("NVIDIA T400", [7, 5]), None);
        assert_eq!(unit("Tesla T4", [7, 5]), Some(Unit::Sm75));
        assert_eq!(unit("NVIDIA TITAN RTX", [7, 5]), Some(Unit::Sm75));
        assert_eq!(unit("NVIDIA GeForce RTX 5090", [12, 0]), Some(Unit::Sm80));
    }

    #[test]
    fn amd_is_judged_by_the_name_that_its_own_driver_gives() {
        let unit = |name| Unit::of(&DeviceInfo { vendor_id: AMD, ..named(name) });
        let known = ["gfx1100", "gfx1151", "gfx1201", "gfx942:sramecc+:xnack-", "gfx906:xnack-", "gfx1030"];
        assert_eq!(
            known.map(unit),
            [Unit::Gfx11, Unit::Gfx11, Unit::Gfx12, Unit::Gfx942, Unit::Dot2, Unit::Dot2].map(Some)
        );
        let others = ["gfx90a", "gfx900", "gfx1010", "gfx1250", "gfx", "AMD Radeon Graphics (radeonsi, gfx1100)"];
        assert_eq!(others.map(unit), [None; 6]);
        assert_eq!(Unit::of(&named("gfx1100")), None);
    }

    #[test]
    fn intel_needs_the_extension_and_a_known_sub_group() {
        let unit = |extensions: &str, smallest_sub_group| {
            Unit::of(&DeviceInfo { extensions: extensions.into(), smallest_sub_group, ..named("Intel(R) Graphics") })
        };
        let xmx = "cl_khr_fp16 cl_intel_subgroup_matrix_multiply_accumulate";
        assert_eq!(
            [Some(8), Some(16), Some(4), None].map(|size| unit(xmx, size)),
            [Some(Unit::Xe8), Some(Unit::Xe16), None, None]
        );
        assert_eq!(unit("cl_intel_subgroup_matrix_multiply_accumulate_tf32", Some(16)), None);
    }
}
