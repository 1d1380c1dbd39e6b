//! Chooses the device of a default handle.

use std::sync::Mutex;

use super::lock;
use super::sys::{Device, DeviceInfo};
use crate::error::*;

/// The best usable device whose name, or whose platform's, contains `HALFCL_DEVICE`.
pub fn default_device() -> Result<Device> {
    // Drivers start up inside the first listing, and some do that wrongly on two threads at once.
    static LISTING: Mutex<()> = Mutex::new(());
    let _alone = lock(&LISTING);

    // One broken driver must not hide the others' devices.
    let (mut devices, mut failure) = (Vec::new(), None);
    for platform in Device::by_platform()? {
        let described = |found: Vec<Device>| found.into_iter().map(|device| Ok((device.info()?, device))).collect();
        match platform.and_then::<Vec<_>, _>(described) {
            Ok(found) => devices.extend(found),
            Err(error) => failure = Some(error),
        }
    }
    if devices.is_empty() {
        let advice = "no OpenCL device; install a driver, or Debian's pocl-opencl-icd to run on the processor";
        return Err(failure.unwrap_or_else(|| Error::new(HALFCL_NO_DEVICE, advice)));
    }
    let wanted = std::env::var_os("HALFCL_DEVICE").unwrap_or_default();
    choose(&devices, wanted.to_string_lossy().trim()).copied()
}

fn choose<'a, T>(devices: &'a [(DeviceInfo, T)], wanted: &str) -> Result<&'a T> {
    let label = |info: &DeviceInfo| format!("{} ({})", info.name, info.platform);
    let matches = |info: &DeviceInfo| label(info).to_lowercase().contains(&wanted.to_lowercase());
    let candidates = devices.iter().filter(|(info, _)| info.is_usable && matches(info));
    let best = candidates.min_by_key(|(info, _)| (!info.is_discrete, !info.is_gpu));
    best.map(|(_, device)| device).ok_or_else(|| {
        let note = |info: &DeviceInfo| if info.is_usable { "" } else { ", which is unavailable or not full-profile" };
        let all: Vec<String> = devices.iter().map(|(info, _)| label(info) + note(info)).collect();
        let problem = match wanted {
            "" => "no usable OpenCL device".to_owned(),
            _ => format!("HALFCL_DEVICE is \"{wanted}\", which matches no usable device"),
        };
        Error::new(HALFCL_NO_DEVICE, format!("{problem}; the devices are: {}", all.join("; ")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(name: &'static str, is_gpu: bool, is_discrete: bool) -> (DeviceInfo, &'static str) {
        let info = DeviceInfo {
            name: name.into(),
            platform: format!("{name} Platform"),
            is_cpu: !is_gpu,
            is_gpu,
            is_discrete,
            is_usable: name != "Offline",
            ..DeviceInfo::default()
        };
        (info, name)
    }

    #[test]
    fn a_discrete_gpu_comes_first_then_any_gpu_unless_one_is_named() {
        let all = [
            device("Offline", true, true),
            device("Processor", false, false),
            device("Integrated", true, false),
            device("Card", true, true),
        ];
        assert_eq!(*choose(&all, "").unwrap(), "Card");
        assert_eq!(*choose(&all[..3], "").unwrap(), "Integrated");
        assert_eq!(*choose(&all[..2], "").unwrap(), "Processor");
        assert_eq!(*choose(&all, "SOR PLAT").unwrap(), "Processor");
        assert!(choose(&all, "offline").unwrap_err().message.contains("Card (Card Platform)"));
    }
}
