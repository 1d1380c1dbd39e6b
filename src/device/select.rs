//! Chooses the device of a default handle, and refuses one that halfcl cannot run on.

use std::sync::Mutex;

use super::lock;
use super::sys::{Device, DeviceInfo};
use crate::error::*;

struct Candidate<T> {
    /// Of the platform, and of the device on it.
    numbers: (usize, usize),
    info: DeviceInfo,
    device: T,
}

/// The best able device among those that `HALFCL_DEVICE` stands for.
pub fn default_device() -> Result<Device> {
    // Drivers start up inside the first listing, and some do that wrongly on two threads at once.
    static LISTING: Mutex<()> = Mutex::new(());
    let _alone = lock(&LISTING);

    // One broken driver must not hide the others' devices.
    let (mut candidates, mut failure) = (Vec::new(), None);
    for (platform, devices) in Device::by_platform()?.into_iter().enumerate() {
        let describe = |(index, device): (usize, Device)| {
            Ok(Candidate { numbers: (platform, index), info: device.info()?, device })
        };
        match devices.and_then::<Vec<_>, _>(|devices| devices.into_iter().enumerate().map(describe).collect()) {
            Ok(found) => candidates.extend(found),
            Err(error) => failure = Some(error),
        }
    }
    if candidates.is_empty() {
        let advice = match std::env::consts::OS {
            "linux" => "no OpenCL device; install a driver, or Debian's pocl-opencl-icd to run on the processor",
            _ => "no OpenCL device; install a driver that has OpenCL",
        };
        return Err(failure.unwrap_or_else(|| Error::new(HALFCL_NO_DEVICE, advice)));
    }
    let wanted = std::env::var_os("HALFCL_DEVICE").unwrap_or_default();
    choose(&candidates, wanted.to_string_lossy().trim()).copied()
}

pub fn require_able(info: &DeviceInfo) -> Result<()> {
    if info.lacks.is_empty() {
        return Ok(());
    }
    Err(Error::new(HALFCL_NO_DEVICE, format!("the queue is on {}{}", label(info), shortcomings(info))))
}

fn label(info: &DeviceInfo) -> String {
    format!("{} ({})", info.name, info.platform)
}

fn shortcomings(info: &DeviceInfo) -> String {
    if info.lacks.is_empty() { String::new() } else { format!(", which lacks {}", info.lacks.join(", ")) }
}

fn choose<'a, T>(all: &'a [Candidate<T>], wanted: &str) -> Result<&'a T> {
    let numbers = wanted.split_once(':').and_then(|(platform, device)| platform.parse().ok().zip(device.parse().ok()));
    let matches = |each: &Candidate<T>| match numbers {
        Some(numbers) => each.numbers == numbers,
        None => label(&each.info).to_lowercase().contains(&wanted.to_lowercase()),
    };
    let able = all.iter().filter(|each| each.info.lacks.is_empty() && matches(each));
    let best = able.min_by_key(|each| (!each.info.is_discrete, !each.info.is_gpu));
    best.map(|each| &each.device).ok_or_else(|| {
        let entry = |Candidate { numbers: (platform, index), info, .. }: &Candidate<T>| {
            format!("{platform}:{index} {}{}", label(info), shortcomings(info))
        };
        let problem = match wanted {
            "" => "no usable OpenCL device".to_owned(),
            _ => format!("HALFCL_DEVICE is \"{wanted}\", which matches no usable device"),
        };
        let list: Vec<String> = all.iter().map(entry).collect();
        Error::new(HALFCL_NO_DEVICE, format!("{problem}; the devices are: {}", list.join("; ")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn devices() -> [Candidate<&'static str>; 4] {
        let device = |numbers, name: &'static str, is_gpu, is_discrete| {
            let (platform, lacks) =
                (format!("{name} Platform"), if name == "Old" { vec!["OpenCL C 1.2"] } else { vec![] });
            let info = DeviceInfo { name: name.into(), platform, is_gpu, is_discrete, lacks, ..DeviceInfo::default() };
            Candidate { numbers, info, device: name }
        };
        [
            device((0, 0), "Old", true, true),
            device((1, 0), "Processor", false, false),
            device((1, 1), "Integrated", true, false),
            device((3, 0), "Card 3090:xnack", true, true),
        ]
    }

    #[test]
    fn a_discrete_gpu_comes_first_then_any_gpu_unless_one_is_named() {
        let all = devices();
        assert_eq!(*choose(&all, "").unwrap(), "Card 3090:xnack");
        assert_eq!(*choose(&all[..3], "").unwrap(), "Integrated");
        assert_eq!(*choose(&all[..2], "").unwrap(), "Processor");
        assert_eq!(*choose(&all, "SOR PLAT").unwrap(), "Processor");
        assert!(choose(&all, "old").unwrap_err().message.contains("1:0 Processor (Processor Platform)"));
    }

    #[test]
    fn two_numbers_pick_a_platform_and_a_device() {
        let all = devices();
        assert_eq!(["1:0", "1:1"].map(|wanted| *choose(&all, wanted).unwrap()), ["Processor", "Integrated"]);
        assert_eq!(["3:0", "3090", "3090:x"].map(|wanted| *choose(&all, wanted).unwrap()), ["Card 3090:xnack"; 3]);
        assert!(choose(&all, "2:0").unwrap_err().message.contains("\"2:0\", which matches no usable device"));
        assert!(choose(&all, "0:0").unwrap_err().message.contains("0:0 Old (Old Platform), which lacks OpenCL C 1.2"));
    }
}
