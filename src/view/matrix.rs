//! Matrices. Every storage scheme of BLAS is a set of evenly stepped lines, each stored between two diagonals.

use bytemuck::Zeroable;

use super::overlap::Footprint;
use super::{Memory, Region, Type, Vector};
use crate::error::*;
use crate::kernel_struct::kernel_struct;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    RowMajor,
    ColMajor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    Upper,
    Lower,
}

/// How one triangle of a square matrix is stored.
#[derive(Clone, Copy, Debug)]
pub enum Storage {
    Full { ld: usize },
    Band { ld: usize, k: usize },
    Packed,
}

kernel_struct! {
    /// A matrix as it lies in memory.
    ///
    /// Element `c` of line `r` is stored if `r - below <= c <= r + above`, and then lies at
    /// `origin + r * ld + skew * r * (r + 1) / 2 + c * inc`.
    pub struct Shape {
        pub origin: i64,
        pub ld: i64,
        pub inc: i64,
        pub lines: i64,
        pub width: i64,
        pub below: i64,
        pub above: i64,
        /// The step from one matrix of a batch to the next.
        pub stride: i64,
        /// Counted from the origin, the elements that a whole-vector load may touch.
        pub begin: i64,
        pub end: i64,
        /// `Type::code`.
        pub ty: i32,
        /// 1 or -1 in packed storage, whose lines grow or shrink; otherwise 0.
        pub skew: i32,
    }
}

impl Shape {
    pub(super) fn dense(ty: Type, origin: i64, [lines, width]: [i64; 2], ld: i64) -> Self {
        let end = if lines == 0 || width == 0 { 0 } else { (lines - 1) * ld + width };
        let (below, above, ty) = (lines, width, ty.code() as i32);
        Self { origin, ld, inc: 1, lines, width, below, above, end, ty, ..Self::zeroed() }
    }

    pub(super) fn at(&self, line: i64, column: i64) -> i64 {
        line * self.ld + i64::from(self.skew) * line * (line + 1) / 2 + column * self.inc
    }

    /// Whether every element of the rectangle is stored.
    pub fn is_dense(&self) -> bool {
        self.skew == 0 && self.below >= self.lines - 1 && self.above >= self.width - 1
    }

    pub(super) fn element_bytes(&self) -> i64 {
        (self.ty & 15).into()
    }

    fn footprint(&self) -> Footprint {
        Footprint { lines: self.lines, width: self.width, step: self.ld }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Matrix {
    pub(super) memory: Memory,
    pub(super) ty: Type,
    pub(super) shape: Shape,
    /// What a nested batch adds to its stride at the end of each period.
    pub(super) jump: i64,
    /// Whether the lines are the columns.
    pub(super) by_columns: bool,
    /// Whether the elements that are not stored mirror those that are. Otherwise they are absent.
    pub(super) is_symmetric: bool,
}

impl Layout {
    /// The layout in which the same memory is the transposed matrix, if `transpose`.
    pub fn transposed_if(self, transpose: bool) -> Self {
        if transpose == (self == Self::RowMajor) { Self::ColMajor } else { Self::RowMajor }
    }

    /// Puts what is given for rows and columns in the order: lines, along a line.
    fn order<T>(self, rows: T, cols: T) -> [T; 2] {
        if self == Self::RowMajor { [rows, cols] } else { [cols, rows] }
    }
}

impl Region {
    fn view(&self, layout: Layout, shape: Shape) -> Matrix {
        let by_columns = layout == Layout::ColMajor;
        Matrix { memory: self.memory, ty: self.ty, shape, jump: 0, by_columns, is_symmetric: false }
    }

    /// Checks `lines` runs of `width` elements, `ld` apart. Returns the offset and a step that is safe to multiply.
    fn hold_lines(&self, lines: i64, width: u128, ld: usize) -> Result<(i64, i64)> {
        if lines == 0 || width == 0 {
            return Ok((0, 1));
        }
        if (ld as u128) < width {
            let cause = format_args!("_ld is {ld}, but must be at least {width}");
            return Err(Error::about(self.name, HALFCL_INVALID_LEADING_DIMENSION, cause));
        }
        let offset = self.hold((lines - 1) as u128 * ld as u128 + width)?;
        Ok((offset, if lines == 1 { width as i64 } else { ld as i64 }))
    }

    pub fn matrix(&self, layout: Layout, rows: i64, cols: i64, ld: usize) -> Result<Matrix> {
        let [lines, width] = layout.order(rows, cols);
        let (offset, ld) = self.hold_lines(lines, width as u128, ld)?;
        Ok(self.view(layout, Shape::dense(self.ty, offset, [lines, width], ld)))
    }

    /// A matrix with `kl` diagonals below the main one and `ku` above, in BLAS's band storage.
    pub fn band(&self, layout: Layout, [rows, cols]: [i64; 2], [kl, ku]: [usize; 2], ld: usize) -> Result<Matrix> {
        let ([lines, width], [below, above]) = (layout.order(rows, cols), layout.order(kl, ku));
        if lines == 0 || width == 0 {
            return self.matrix(layout, rows, cols, ld);
        }
        let diagonals = below as u128 + above as u128 + 1;
        let (offset, ld) = self.hold_lines(lines, diagonals, ld)?;
        let (below, above) = (below as i64, above as i64);
        // Each line starts one column later, which is a dense matrix with a step one shorter.
        let dense = Shape::dense(self.ty, offset + below, [lines, width], ld - 1);
        let (begin, end) = (-below, (lines - 1) * ld + above + 1);
        Ok(self.view(layout, Shape { below: below.min(lines), above: above.min(width), begin, end, ..dense }))
    }

    /// One triangle of an `n` by `n` matrix.
    pub fn triangle(&self, layout: Layout, triangle: Triangle, n: i64, storage: Storage) -> Result<Matrix> {
        let upper = triangle == Triangle::Upper;
        let mut matrix = match storage {
            Storage::Full { ld } => self.matrix(layout, n, n, ld)?,
            Storage::Band { ld, k } => self.band(layout, [n, n], if upper { [0, k] } else { [k, 0] }, ld)?,
            Storage::Packed => {
                let extent = n as u128 * (n as u128 + 1) / 2;
                let dense = Shape::dense(self.ty, self.hold(extent)?, [n, n], 0);
                let (ld, skew) = if upper == (layout == Layout::RowMajor) { (n, -1) } else { (0, 1) };
                self.view(layout, Shape { ld, skew, end: extent as i64, ..dense })
            }
        };
        if upper == matrix.by_columns {
            matrix.shape.above = 0;
        } else {
            matrix.shape.below = 0;
        }
        Ok(matrix)
    }

    /// `count` matrices, `stride` apart.
    pub fn matrices(&self, layout: Layout, size: [i64; 2], ld: usize, stride: usize, count: i64) -> Result<Matrix> {
        let mut matrix = self.matrix(layout, if count == 0 { 0 } else { size[0] }, size[1], ld)?;
        let shape = matrix.shape;
        if count > 1 && shape.end > 0 {
            self.hold((count - 1) as u128 * stride as u128 + shape.end as u128)?;
            self.refuse_shared_stride(shape.footprint(), stride as i64, count)?;
            matrix.shape.stride = stride as i64;
        }
        Ok(matrix)
    }

    /// `count` row-major matrices with no gaps.
    pub fn tensor(&self, count: i64, [rows, cols]: [i64; 2]) -> Result<Matrix> {
        let stride = (rows as usize).saturating_mul(cols as usize);
        self.matrices(Layout::RowMajor, [rows, cols], cols as usize, stride, count)
    }

    /// A matrix for each of `offsets`. The view that is returned starts at offset 0.
    pub fn matrices_at(&self, layout: Layout, size: [i64; 2], ld: usize, offsets: &[usize]) -> Result<Matrix> {
        let mut matrix = self.furthest(offsets).matrices(layout, size, ld, 0, offsets.len().min(1) as i64)?;
        self.refuse_shared_offsets(matrix.shape.footprint(), offsets)?;
        matrix.shape.origin = 0;
        Ok(matrix)
    }
}

impl Vector {
    /// The vector as a matrix of one column.
    pub fn column(self) -> Matrix {
        let shape = Shape { inc: self.inc, ..Shape::dense(self.ty, self.first, [1, self.len], 0) };
        Matrix { memory: self.memory, ty: self.ty, shape, jump: 0, by_columns: true, is_symmetric: false }
    }
}

impl Matrix {
    pub fn memory(&self) -> Memory {
        self.memory
    }

    pub fn ty(&self) -> Type {
        self.ty
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn jump(&self) -> i64 {
        self.jump
    }

    pub fn by_columns(&self) -> bool {
        self.by_columns
    }

    pub fn is_symmetric(&self) -> bool {
        self.is_symmetric
    }

    /// Whether each line of each matrix of the batch is whole 16-byte words, counted from the buffer's start.
    pub fn has_whole_words(&self) -> bool {
        let Shape { origin, ld, inc, width, stride, .. } = self.shape;
        inc == 1 && [origin, ld, width, stride, self.jump].iter().all(|elements| elements * self.ty.bytes() % 16 == 0)
    }

    pub fn rows(&self) -> i64 {
        if self.by_columns { self.shape.width } else { self.shape.lines }
    }

    pub fn cols(&self) -> i64 {
        self.transposed().rows()
    }

    pub fn is_empty(&self) -> bool {
        self.shape.lines == 0 || self.shape.width == 0
    }

    /// Whether all elements are stored and mean just themselves.
    pub fn is_general(&self) -> bool {
        !self.is_symmetric && self.shape.is_dense()
    }

    /// How many diagonals are stored below and above the main one, whichever way the lines run.
    pub fn diagonals(&self) -> [i64; 2] {
        let Shape { below, above, .. } = self.shape;
        if self.by_columns { [above, below] } else { [below, above] }
    }

    pub fn transposed(self) -> Self {
        Self { by_columns: !self.by_columns, ..self }
    }

    pub fn transposed_if(self, transpose: bool) -> Self {
        if transpose { self.transposed() } else { self }
    }

    /// Reads a triangle as a symmetric matrix.
    pub fn symmetric(self) -> Self {
        Self { is_symmetric: true, ..self }
    }

    /// A triangle's stored elements without its diagonal.
    pub fn off_diagonal(self) -> Self {
        let shape = match self.shape {
            shape if shape.above == 0 => Shape { above: -1, ..shape },
            shape => Shape { below: -1, ..shape },
        };
        Self { shape, is_symmetric: false, ..self }
    }

    /// The same dense matrix with its rows as lines, which then need not be contiguous.
    pub fn by_rows(self) -> Self {
        if !self.by_columns {
            return self;
        }
        debug_assert!(self.is_general());
        let s = self.shape;
        let inc = if s.lines > 1 { s.ld } else { 1 };
        let shape = Shape { ld: s.inc, inc, lines: s.width, width: s.lines, below: s.above, above: s.below, ..s };
        Self { shape, by_columns: false, ..self }
    }

    /// The stored elements in `rows` and `cols`, each a start and a length.
    pub fn block(self, rows: (i64, i64), cols: (i64, i64)) -> Self {
        let ((line, lines), (column, width)) = if self.by_columns { (cols, rows) } else { (rows, cols) };
        let whole = self.shape;
        assert!(line >= 0 && column >= 0 && line + lines <= whole.lines && column + width <= whole.width);
        let start = whole.at(line, column);
        let mut shape = Shape {
            origin: whole.origin + start,
            ld: whole.ld + i64::from(whole.skew) * line,
            lines,
            width,
            below: whole.below + column - line,
            above: whole.above + line - column,
            begin: (whole.begin - start).max(0),
            ..whole
        };
        shape.end = (whole.end - start).min(shape.at(lines - 1, width - 1) + 1);
        Self { shape, is_symmetric: false, ..self }
    }

    pub fn row_range(self, rows: (i64, i64)) -> Self {
        self.block(rows, (0, self.cols()))
    }

    pub fn col_range(self, cols: (i64, i64)) -> Self {
        self.block((0, self.rows()), cols)
    }
}
