//! What earlier records say about later ones.

mod results;
mod types;
mod typing;

pub use types::{TypeShape, Types};
pub use typing::TypeTable;

use crate::records::{LongCalls, Numbering, SummaryLayout, TypeId, TypedValue, ValueId};
use crate::{BlockKind, Dialect, MAGIC};

/// The dialect, the open blocks, the types, and the type of every value so far.
///
/// ```
/// use opcodec::Instruction;
/// use opcodec_bitcode::records::{ConstantRecord, TypeId, TypeRecord, ValueId};
/// use opcodec_bitcode::{Context, TypeShape};
///
/// let mut cx = Context::default();
/// TypeRecord::Integer { width: 8 }.update(&mut cx);
/// ConstantRecord::SetType { ty: TypeId(0) }.update(&mut cx);
/// ConstantRecord::Integer { value: -3 }.update(&mut cx);
///
/// assert_eq!(cx.next_value(), ValueId(1));
/// let ty = cx.type_of(ValueId(0)).unwrap();
/// assert_eq!(cx.types().shape(ty), TypeShape::Integer { width: 8 });
/// ```
#[derive(Debug, Clone)]
pub struct Context {
    is_ir: bool,
    dialect: Dialect,
    block: Option<BlockKind>,
    outer: Vec<BlockKind>,
    numbering: Numbering,
    pub(crate) types: Types,
    /// Arguments are left out, so that entering a function takes constant time.
    values: Vec<Defined>,
    /// The functions that have a body, each with its function type.
    bodies: Vec<(ValueId, TypeId)>,
    pub(crate) bodies_entered: usize,
    body: Body,
    pub(crate) constant_type: Option<TypeId>,
    stack_address_space: u32,
    pub(crate) summary: SummaryLayout,
    pub(crate) long_calls: LongCalls,
}

#[derive(Debug, Clone, Copy)]
struct Defined {
    /// `u32::MAX` if it is not known.
    ty: u32,
    /// A constant's value, which can be the index of a struct's field.
    index: u32,
}

#[derive(Debug, Clone, Copy)]
struct Body {
    function: Option<(ValueId, TypeId)>,
    arguments: u32,
    /// The module's numbering, whose next id is that of the first argument.
    outer: Numbering,
}

impl Body {
    const NONE: Self = Self { function: None, arguments: 0, outer: Numbering::FIRST };
}

/// The context at the start of a file of LLVM's IR.
impl Default for Context {
    fn default() -> Self {
        Self::new(MAGIC)
    }
}

impl opcodec::Context for Context {
    #[inline]
    fn version(&self) -> u32 {
        self.dialect as u32
    }
}

impl AsRef<Numbering> for Context {
    #[inline(always)]
    fn as_ref(&self) -> &Numbering {
        &self.numbering
    }
}

impl Context {
    /// The context at the start of a stream. With any magic but the IR's, only BLOCKINFO is known.
    pub const fn new(magic: [u8; 4]) -> Self {
        Self {
            is_ir: u32::from_le_bytes(magic) == u32::from_le_bytes(MAGIC),
            dialect: Dialect::V5,
            block: None,
            outer: Vec::new(),
            numbering: Numbering::FIRST,
            types: Types::EMPTY,
            values: Vec::new(),
            bodies: Vec::new(),
            bodies_entered: 0,
            body: Body::NONE,
            constant_type: None,
            stack_address_space: 0,
            summary: SummaryLayout::FIRST,
            long_calls: LongCalls::Refused,
        }
    }

    /// The dialect of the last module.
    #[inline]
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Sets the dialect. A module's `Version` record does so too.
    pub fn set_dialect(&mut self, dialect: Dialect) {
        self.dialect = dialect;
        self.numbering.is_relative = dialect >= Dialect::V3_2;
    }

    /// The innermost open block.
    #[inline]
    pub fn block(&self) -> Option<BlockKind> {
        self.block
    }

    /// The open blocks, outermost first.
    pub fn path(&self) -> impl Iterator<Item = BlockKind> {
        self.outer.iter().copied().chain(self.block)
    }

    /// The function whose body is open.
    pub fn function(&self) -> Option<ValueId> {
        Some(self.body.function?.0)
    }

    /// The module's types.
    #[inline]
    pub fn types(&self) -> &Types {
        &self.types
    }

    /// The id that the next value takes.
    #[inline]
    pub fn next_value(&self) -> ValueId {
        ValueId(self.numbering.next)
    }

    /// How the next instruction stores value ids.
    #[inline(always)]
    pub fn numbering(&self) -> Numbering {
        self.numbering
    }

    /// The type of a value that is defined, if the type table has that type.
    #[inline(always)]
    pub fn type_of(&self, value: ValueId) -> Option<TypeId> {
        match self.defined(value) {
            Ok(defined) => defined.filter(|it| it.ty != u32::MAX).map(|it| TypeId(it.ty)),
            Err(argument) => {
                self.types.members(self.body.function?.1).get(argument as usize).copied()
            }
        }
    }

    /// The type of an operand, whether it is a forward reference or not.
    #[inline(always)]
    pub fn type_of_operand(&self, operand: TypedValue) -> Option<TypeId> {
        if operand.ty.is_some() { operand.ty } else { self.type_of(operand.id) }
    }

    /// What is known of a value, or else which argument it is.
    #[inline(always)]
    fn defined(&self, ValueId(id): ValueId) -> Result<Option<&Defined>, u32> {
        let Body { outer: Numbering { next: first, .. }, arguments, .. } = self.body;
        if id.wrapping_sub(first) < arguments {
            return Err(id.wrapping_sub(first));
        }
        Ok(self.values.get(if id < first { id } else { id - arguments } as usize))
    }

    /// Notes the start of a block. A module starts afresh, in the dialect that was last set.
    pub fn enter(&mut self, id: u32) -> BlockKind {
        let kind = match BlockKind::of(id, self.block, self.dialect) {
            kind if self.is_ir || kind == BlockKind::BlockInfo => kind,
            _ => BlockKind::Other(id),
        };
        match kind {
            BlockKind::Module => {
                let dialect = self.dialect;
                *self = Self::default();
                self.set_dialect(dialect);
            }
            BlockKind::Function => self.enter_function(),
            BlockKind::Constants => self.constant_type = self.types.int32,
            BlockKind::Summary | BlockKind::FullSummary => self.summary = SummaryLayout::default(),
            _ => {}
        }
        self.outer.extend(self.block.replace(kind));
        kind
    }

    fn enter_function(&mut self) {
        let function = self.bodies.get(self.bodies_entered).copied();
        self.bodies_entered += 1;
        let is_known = |(_, ty): &_| matches!(self.types.shape(*ty), TypeShape::Function { .. });
        let arguments =
            function.filter(is_known).map(|(_, ty)| self.types.members(ty).len() as u32);
        self.body = Body { function, arguments: arguments.unwrap_or(0), outer: self.numbering };
        self.numbering.next = self.numbering.next.saturating_add(arguments.unwrap_or(0));
        self.numbering.is_lost |= arguments.is_none();
    }

    /// Notes the end of the innermost open block.
    pub fn leave(&mut self) {
        match std::mem::replace(&mut self.block, self.outer.pop()) {
            Some(BlockKind::Types | BlockKind::OldTypes) => self.types.complete(),
            Some(BlockKind::Function) => {
                self.numbering = std::mem::replace(&mut self.body, Body::NONE).outer;
                self.values.truncate(self.numbering.next as usize);
            }
            _ => {}
        }
    }

    /// Whether as many bodies were entered as the module has definitions of functions.
    pub(crate) fn has_all_bodies(&self) -> bool {
        self.bodies_entered == self.bodies.len()
    }

    /// Leaves a block whose remaining records are not read.
    pub(crate) fn skip(&mut self) {
        self.numbering.is_lost |= self.block == Some(BlockKind::Constants);
        self.leave();
    }

    /// Accounts for a record that stays untyped.
    pub(crate) fn pass_untyped(&mut self, code: u64) {
        match self.block {
            Some(BlockKind::Types | BlockKind::OldTypes) => self.types.add(TypeShape::Unknown),
            Some(BlockKind::Constants) => self.define_constant(),
            Some(BlockKind::Function) => self.numbering.is_lost = true,
            Some(BlockKind::Module) => self.numbering.is_lost |= matches!(code, 7..=9 | 14 | 18),
            _ => {}
        }
    }

    #[inline]
    pub(crate) fn has_string_table(&self) -> bool {
        self.dialect >= Dialect::V5
    }

    pub(crate) fn set_module_version(&mut self, version: u32) {
        let absolute = self.dialect.min(Dialect::V3_1);
        self.set_dialect(Dialect::of_module_version(version.into()).unwrap_or(absolute));
    }

    pub(crate) fn keep_values(&mut self, count: u32) {
        self.values.truncate(count as usize);
        self.numbering.next = self.values.len() as u32;
    }
}
