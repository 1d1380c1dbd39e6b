//! Checks a caller's operands, and remembers where each lies.

use super::arguments::*;
use crate::device::Call;
pub(super) use crate::device::sys::Access::{self, Read, ReadWrite, Write};
use crate::device::sys::Place;
use crate::error::*;
pub(super) use crate::view::Type::F16;
pub(super) use crate::view::size;
use crate::view::{Elements, Layout, Matrix, Members, Memory, Region, Type, Vector, View};

/// A view of a caller's buffer.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a, V> {
    pub view: V,
    pub members: Members<'a>,
    pub place: Place,
}

impl<'a, V> Operand<'a, V> {
    /// Another view of the same buffer.
    pub fn viewed<W>(self, view: impl FnOnce(V) -> Result<W>) -> Result<Operand<'a, W>> {
        Ok(Operand { view: view(self.view)?, members: self.members, place: self.place })
    }

    pub fn with_members(self, members: Members<'_>) -> Operand<'_, V> {
        Operand { view: self.view, members, place: self.place }
    }
}

impl<'a, V: View> Operand<'a, V> {
    pub fn elements(&self) -> Elements<'a> {
        self.view.elements(self.members, self.place.base)
    }
}

impl Operand<'_, Matrix> {
    /// The operand as the first of `count` matrices, its stride apart.
    pub fn repeated(self, count: i64) -> Self {
        Self { members: self.view.members(count), ..self }
    }
}

/// An operand's name in messages, and what the routine does with it.
pub(super) type Role = (&'static str, Access);

pub(super) fn region(call: &Call, (name, access): Role, (ty, at): Typed<At>) -> Result<Operand<'static, Region>> {
    let written = !matches!(access, Read | Access::HostRead);
    let absent = Region { name, memory: Memory::None, ty, offset: at.offset, buffer_bytes: 0, written };
    let Some(info) = at.buffer.info().map_err(|error| error.concerning(name))? else {
        return Ok(Operand { view: absent, members: Members::ONE, place: Place::default() });
    };
    call.admit(name, &info, access)?;
    let view = Region { memory: Memory::Buffer(info.raw), buffer_bytes: info.bytes, ..absent };
    Ok(Operand { view, members: Members::ONE, place: info.place })
}

pub(super) fn vector(call: &Call, role: Role, len: i64, (ty, x): Typed<VectorArg>) -> Result<Operand<'static, Vector>> {
    region(call, role, (ty, x.at))?.viewed(|region| region.vector(len, x.inc))
}

pub(super) fn matrix(
    call: &Call, role: Role, layout: Layout, [rows, cols]: [i64; 2], (ty, a): Typed<MatrixArg>,
) -> Result<Operand<'static, Matrix>> {
    region(call, role, (ty, a.at))?.viewed(|region| region.matrix(layout, rows, cols, a.ld))
}

pub(super) fn triangle(call: &Call, role: Role, n: i64, a: TriangleArg) -> Result<Operand<'static, Matrix>> {
    region(call, role, (F16, a.at))?.viewed(|region| region.triangle(a.layout, a.triangle, n, a.storage))
}

/// An output is read too, unless its beta is 0.
pub(super) fn scaled_by(beta: f32) -> Access {
    if beta == 0.0 { Write } else { ReadWrite }
}

/// Refuses an operand of any other type than the two `allowed`. `name` is that of the type's argument.
pub(super) fn among<A>(name: &'static str, operand: Typed<A>, allowed: [Type; 2]) -> Result<Typed<A>> {
    let (ty, [one, other]) = (operand.0, allowed);
    if allowed.contains(&ty) {
        return Ok(operand);
    }
    let cause = format_args!(" is {ty}, but must be {one} or {other}");
    Err(Error::about(name, HALFCL_INVALID_TYPE, cause))
}

pub(super) fn half_or_float<A>(name: &'static str, operand: Typed<A>) -> Result<Typed<A>> {
    among(name, operand, [F16, Type::F32])
}

/// The size of a listed batch, all of whose lists have to be as long.
pub(super) fn batch_count<const N: usize>(lengths: [usize; N]) -> Result<usize> {
    if lengths.iter().any(|&length| length != lengths[0]) {
        return Err(Error::about("batch_count", HALFCL_INVALID_SIZE, " is not the length of every list"));
    }
    size("batch_count", lengths[0]).and(Ok(lengths[0]))
}
