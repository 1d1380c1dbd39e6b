//! A kernel's text: its files, and the structs and enumerations that it shares with the host.

use std::fmt::Write;

use super::Profile;
use crate::view::Type;

/// OpenCL C text, with the name that a build log gives it.
#[derive(Clone, Copy)]
pub struct File {
    pub name: &'static str,
    pub text: &'static str,
    /// `None` if both profiles use it.
    pub profile: Option<Profile>,
}

/// A file under `src`, for both profiles or for the one that is named.
macro_rules! cl_file {
    (@ $path:literal, $profile:expr) => {
        $crate::device::File {
            name: $path,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/", $path)),
            profile: $profile,
        }
    };
    ($path:literal) => { $crate::device::cl_file!(@ $path, None) };
    ($path:literal for $profile:ident) => { $crate::device::cl_file!(@ $path, Some($crate::device::Profile::$profile)) };
}

pub(crate) use cl_file;

/// Defines an enumeration whose choices have names in the kernels. The host either defines the name of one choice, or
/// has them all declared and passes one's number.
macro_rules! enumeration {
    ($(#[$about:meta])* $visible:vis enum $name:ident { $($(#[$choice_about:meta])* $choice:ident = $text:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visible enum $name {
            $($(#[$choice_about])* $choice,)*
        }

        #[allow(dead_code, reason = "each enumeration is used in one of the two ways")]
        impl $name {
            pub const ALL: &[Self] = &[$(Self::$choice),*];

            pub fn name(self) -> &'static str {
                [$($text),*][self as usize]
            }

            pub fn declare(declarations: &mut Vec<String>) {
                declarations.push(format!("enum {{ {} }};\n", [$($text),*].join(", ")));
            }
        }
    };
}

pub(crate) use enumeration;

const COMMON: [File; 7] = [
    cl_file!("../include/halfcl_device.h"),
    cl_file!("device/prelude.cl"),
    cl_file!("device/arithmetic.cl"),
    cl_file!("device/access_cpu.cl" for Cpu),
    cl_file!("device/turn_cpu.cl" for Cpu),
    cl_file!("device/access_gpu.cl" for Gpu),
    cl_file!("device/access.cl"),
];

/// One kernel. A program holds no more, since PoCL takes 0.1 s or more per kernel to hand over a binary.
pub struct Source {
    pub kernel: &'static str,
    /// `declare` of each struct and enumeration that the files share with the host.
    pub declarations: &'static [fn(&mut Vec<String>)],
    /// In order. The common files come before them.
    pub files: &'static [File],
}

impl Source {
    pub(super) fn text(&self, profile: Profile) -> String {
        let mut parts = vec![type_definitions()];
        self.declarations.iter().for_each(|declare| declare(&mut parts));
        let files = COMMON.iter().chain(self.files).filter(|file| file.profile.is_none_or(|only| only == profile));
        parts.extend(files.map(|file| format!("#line 1 \"{}\"\n{}", file.name, file.text)));
        parts.concat()
    }
}

/// Each type's name and code, and from the code its name in lower case and the unsigned integer of its size.
fn type_definitions() -> String {
    let mut text = String::from("#define ABSENT 0\n#define BITS_0 ushort\n#define NAME_0 f16\n");
    for ty in Type::ALL {
        let (code, bits) = (ty.code(), ["uchar", "ushort", "uint", "ulong"][ty.bytes().ilog2() as usize]);
        let name = format!("{ty:?}").to_lowercase();
        writeln!(text, "#define {ty:?} {code}\n#define BITS_{code} {bits}\n#define NAME_{code} {name}")
            .expect("a String takes any text");
    }
    text
}
