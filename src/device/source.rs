//! What a kernel is built from: files, the structs that it shares with the host, and compile-time choices.

use std::fmt::{self, Display, Write};
use std::hash::{Hash, Hasher};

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

const COMMON: [File; 6] = [
    cl_file!("../include/halfcl_device.h"),
    cl_file!("device/prelude.cl"),
    cl_file!("device/arithmetic.cl"),
    cl_file!("device/access_cpu.cl" for Cpu),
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
    pub fn with(&'static self, defines: &[Define]) -> Program {
        Program { source: self, defines: defines.to_vec(), largest_group: super::profile::LARGEST_GROUP }
    }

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

/// A macro's name and value.
pub type Define = (&'static str, Value);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value {
    Number(i64),
    /// `None` for an operand that is absent.
    Type(Option<Type>),
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(is_set: bool) -> Self {
        Self::Number(is_set.into())
    }
}

impl From<Type> for Value {
    fn from(ty: Type) -> Self {
        Self::Type(Some(ty))
    }
}

impl From<Option<Type>> for Value {
    fn from(ty: Option<Type>) -> Self {
        Self::Type(ty)
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(out, "{number}"),
            Self::Type(Some(ty)) => write!(out, "{ty:?}"),
            Self::Type(None) => write!(out, "ABSENT"),
        }
    }
}

/// A kernel with its compile-time choices.
#[derive(Clone)]
pub struct Program {
    pub(super) source: &'static Source,
    defines: Vec<Define>,
    pub(super) largest_group: i64,
}

impl Program {
    pub fn and(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.defines.push((name, value.into()));
        self
    }

    /// Asks for work-groups of no more than `items`, a power of two.
    pub fn in_groups_of(self, items: i64) -> Self {
        Self { largest_group: items, ..self }
    }

    pub(super) fn options(&self) -> String {
        self.defines.iter().map(|(name, value)| format!(" -D{name}={value}")).collect()
    }
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.source, other.source) && self.defines == other.defines
    }
}

impl Eq for Program {}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Every call looks its kernel up, so the names are stood for by their lengths.
        let fold = |sum: i64, &(name, value): &Define| {
            let value = match value {
                Value::Number(number) => number,
                Value::Type(ty) => ty.map_or(0, Type::code),
            };
            sum.wrapping_mul(1021).wrapping_add(value + 31 * name.len() as i64)
        };
        state.write_i64(self.defines.iter().fold(self.source.kernel.len() as i64, fold));
    }
}
