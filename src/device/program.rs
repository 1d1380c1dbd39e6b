//! A kernel's text with the macros that it is compiled with.

use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};

use super::Source;
use super::profile::LARGEST_GROUP;
use crate::view::Type;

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

impl Source {
    pub fn with(&'static self, defines: &[Define]) -> Program {
        Program { source: self, defines: defines.to_vec(), largest_group: LARGEST_GROUP }
    }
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
