//! A ready host: ops, blocks and use lists in arenas.
//!
//! Nothing is ever taken out of an arena, so a handle stays safe to ask about after its op is erased.

mod blocks;
mod edit;
mod host;
mod parse;
mod print;
mod scopes;
mod segments;
mod traits;

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use foldhash::HashSet;

use crate::error::Result;
use crate::host::{Host, NewOp};
use crate::syntax::{Attribute, Name, Shape, Terms, Type};

/// Declares handles, each an index into one arena of [`Ir`].
macro_rules! handles {
    ($($(#[$doc:meta])* $vis:vis $name:ident in $arena:ident: $data:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        $vis struct $name(NonZeroU32);

        impl $name {
            /// Parsing and creating keep the arenas far below 2^32 entries.
            #[inline]
            fn at(index: usize) -> Self {
                Self(NonZeroU32::new(index as u32 + 1).unwrap_or(NonZeroU32::MAX))
            }

            #[inline]
            pub(crate) fn index(self) -> usize {
                (self.0.get() - 1) as usize
            }
        }

        impl Index<$name> for Arenas {
            type Output = $data;

            #[inline]
            fn index(&self, handle: $name) -> &$data {
                &self.$arena[handle.index()]
            }
        }

        impl IndexMut<$name> for Arenas {
            #[inline]
            fn index_mut(&mut self, handle: $name) -> &mut $data {
                &mut self.$arena[handle.index()]
            }
        }
    )*};
}

handles! {
    /// An operation of an [`Ir`].
    pub Operation in ops: OpData;
    /// A result or block argument of an [`Ir`].
    pub Value in values: ValueData;
    pub(crate) Block in blocks: BlockData;
    Use in uses: UseData;
    Extra in extras: ExtraData;
}

/// Consecutive entries of an arena.
#[derive(Debug, Clone, Copy, Default)]
struct Span {
    start: u32,
    count: u32,
}

impl Span {
    fn new(start: usize, count: usize) -> Self {
        Self { start: start as u32, count: count as u32 }
    }

    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.count as usize
    }
}

/// What matching reads of an op. The rest is in [`Links`], to keep this in half a cache line.
#[derive(Debug, Clone)]
struct OpData {
    name: Name,
    operands: Span,
    results: Span,
    properties: Attribute,
    attributes: Attribute,
    /// Nothing once the op is erased.
    block: Option<Block>,
}

/// An op's place in its block. An erased op keeps it, so that a new op can be put where that one
/// stood.
#[derive(Debug, Clone, Default)]
struct Links {
    previous: Option<Operation>,
    next: Option<Operation>,
    last_block: Option<Block>,
    extra: Option<Extra>,
    byte_offset: u32,
}

/// The parts that most ops lack, stored apart to keep [`Links`] small.
#[derive(Debug, Clone, Default)]
struct ExtraData {
    regions: Vec<Vec<Block>>,
    successors: Vec<Block>,
    /// Whether the text had properties without entries, such as `<{}>`, which must be printed
    /// again.
    states_properties: bool,
}

#[derive(Debug, Clone)]
struct ValueData {
    ty: Type,
    op: Option<Operation>,
    first_use: Option<Use>,
    /// The block of an argument.
    block: Option<Block>,
}

#[derive(Debug, Clone)]
struct UseData {
    value: Value,
    op: Operation,
    previous: Option<Use>,
    next: Option<Use>,
}

#[derive(Debug, Clone, Default)]
struct BlockData {
    parent: Option<Operation>,
    arguments: Span,
    first: Option<Operation>,
    last: Option<Operation>,
    is_erased: bool,
}

#[derive(Debug, Clone, Default)]
struct Arenas {
    ops: Vec<OpData>,
    links: Vec<Links>,
    values: Vec<ValueData>,
    uses: Vec<UseData>,
    blocks: Vec<BlockData>,
    extras: Vec<ExtraData>,
}

/// An MLIR module, read from and printed in the generic syntax. It is a [`Host`].
///
/// Patterns apply to the *payload*: what `module @ir` holds if the outermost module has one, and
/// otherwise what the outermost module holds. `Display` prints all of it, as MLIR would.
///
/// ```
/// let ir = opcodec_pdl::Ir::parse(r#"%five = "a.const"() {value = 0x5} : () -> i32"#)?;
/// assert_eq!(
///     ir.to_string(),
///     r#""builtin.module"() ({
///   %0 = "a.const"() {value = 5 : i64} : () -> i32
/// }) : () -> ()
/// "#
/// );
/// # Ok::<(), opcodec_pdl::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Ir {
    arenas: Arenas,
    pub(crate) terms: Terms,
    /// By the index of an op's name.
    traits: Vec<Option<OpTraits>>,
    /// The handles of [`Segments::keys`].
    segment_keys: [Vec<Name>; 2],
    /// The names of the ops that have segment sizes as a property in the text.
    segmented: HashSet<(Name, Segments)>,
    pub(crate) top: Operation,
    payload: Operation,
    /// The `{-# ... #-}` sections, which hold the data of `dense_resource`.
    metadata: String,
}

type Inference = dyn Fn(&mut Ir, &NewOp<'_, Ir>) -> Result<Vec<Type>> + Send + Sync;

/// What an [`Ir`] knows about the ops of one name. Of an undeclared op it knows only its text.
///
/// ```
/// use opcodec_pdl::{Error, Host, Ir, OpTraits};
///
/// let mut ir = Ir::parse(r#"%0 = "arith.constant"() <{value = true}> : () -> i1"#)?;
/// let constant = OpTraits::default().pure().property("value").infer_types(|ir, op| {
///     let ty = op.attributes.first().and_then(|&(_, value)| ir.attribute_type(value));
///     Ok(vec![ty.ok_or_else(|| Error::new("a constant needs a typed value"))?])
/// });
/// ir.declare("arith.constant", constant);
/// assert!(ir.is_pure(ir.walk()[0]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct OpTraits {
    is_pure: bool,
    properties: Vec<String>,
    inference: Option<Arc<Inference>>,
}

/// Which of an op's lists segment sizes divide into groups.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Segments {
    Operands,
    Results,
}

impl Segments {
    /// The key of the sizes, and its older spelling, which MLIR still reads.
    fn keys(self) -> [&'static str; 2] {
        match self {
            Self::Operands => ["operandSegmentSizes", "operand_segment_sizes"],
            Self::Results => ["resultSegmentSizes", "result_segment_sizes"],
        }
    }
}

impl Ir {
    /// The ops of the payload, each before those that it holds.
    pub fn walk(&self) -> Vec<Operation> {
        self.arenas.descendants(self.payload)
    }

    /// The arguments of each block of the payload, with the blocks in the order of the text.
    pub(crate) fn arguments_by_block(&self) -> Vec<Vec<Value>> {
        let mut pending: Vec<_> = self.arenas.blocks_of(self.payload).rev().collect();
        let mut arguments = Vec::new();
        while let Some(block) = pending.pop() {
            arguments.push(self.arguments(block).collect());
            let start = pending.len();
            pending.extend(self.ops_in(block).flat_map(|op| self.arenas.blocks_of(op)));
            pending[start..].reverse();
        }
        arguments
    }

    /// Erases `module @patterns` from the outermost module, if it is there.
    pub fn remove_patterns(&mut self) {
        if let Some(patterns) = self.patterns() {
            self.arenas.erase_if_unused(&[patterns], &[]);
        }
    }

    /// The text of a name.
    pub fn name_text(&self, name: Name) -> &str {
        self.terms.name_text(name)
    }

    /// An attribute as MLIR prints it.
    pub fn attribute_text(&self, attribute: Attribute) -> &str {
        self.terms.text(attribute)
    }

    /// A type as MLIR prints it.
    pub fn type_text(&self, ty: Type) -> &str {
        self.terms.text(ty.0)
    }

    /// The value of an integer attribute, if it is one and fits.
    pub fn integer(&self, attribute: Attribute) -> Option<i64> {
        let Shape::Integer(value) = self.terms.shape(attribute) else { return None };
        *value
    }

    /// The property or attribute of `op` under `key`.
    pub(crate) fn named_attribute(&self, op: Operation, key: &str) -> Option<Attribute> {
        self.attribute(op, self.terms.known_name(key)?)
    }

    pub(crate) fn patterns(&self) -> Option<Operation> {
        self.symbol(self.top, "patterns").filter(|&op| self.op_name(op) == "builtin.module")
    }

    /// The op directly inside `parent` whose `sym_name` is `name`.
    pub(crate) fn symbol(&self, parent: Operation, name: &str) -> Option<Operation> {
        self.arenas.children(parent).find(|&op| self.symbol_name(op) == Some(name))
    }

    pub(crate) fn symbol_name(&self, op: Operation) -> Option<&str> {
        self.terms.string(self.named_attribute(op, "sym_name")?)
    }

    pub(crate) fn op_name(&self, op: Operation) -> &str {
        self.name_text(self.arenas[op].name)
    }

    pub(crate) fn offset_of(&self, op: Operation) -> usize {
        self.arenas.links[op.index()].byte_offset as usize
    }

    #[inline]
    pub(crate) fn regions(&self, op: Operation) -> &[Vec<Block>] {
        self.arenas.regions(op)
    }

    pub(crate) fn successors(&self, op: Operation) -> &[Block] {
        self.arenas.extra(op).map_or(&[], |extra| &extra.successors)
    }

    pub(crate) fn ops_in(&self, block: Block) -> impl Iterator<Item = Operation> {
        self.arenas.ops_in(block)
    }

    pub(crate) fn arguments(&self, block: Block) -> impl ExactSizeIterator<Item = Value> + use<> {
        self.arenas[block].arguments.range().map(Value::at)
    }

    pub(crate) fn operands(&self, op: Operation) -> impl Iterator<Item = Value> {
        self.arenas.uses[self.arenas[op].operands.range()].iter().map(|operand| operand.value)
    }

    pub(crate) fn results(&self, op: Operation) -> impl Iterator<Item = Value> + Clone + use<> {
        self.arenas[op].results.range().map(Value::at)
    }
}

impl Arenas {
    #[inline]
    fn extra(&self, op: Operation) -> Option<&ExtraData> {
        Some(&self[self.links[op.index()].extra?])
    }

    #[inline]
    fn regions(&self, op: Operation) -> &[Vec<Block>] {
        self.extra(op).map_or(&[], |extra| &extra.regions)
    }

    fn blocks_of(&self, op: Operation) -> impl DoubleEndedIterator<Item = Block> {
        self.regions(op).iter().flatten().copied()
    }

    fn ops_in(&self, block: Block) -> impl Iterator<Item = Operation> {
        std::iter::successors(self[block].first, |op| self.links[op.index()].next)
    }

    fn children(&self, op: Operation) -> impl Iterator<Item = Operation> {
        self.blocks_of(op).flat_map(|block| self.ops_in(block))
    }

    /// The ops inside `op` at any depth, each before those that it holds.
    fn descendants(&self, op: Operation) -> Vec<Operation> {
        fn visit(arenas: &Arenas, op: Operation, found: &mut Vec<Operation>) {
            for child in arenas.children(op) {
                found.push(child);
                visit(arenas, child, found);
            }
        }
        let mut found = Vec::new();
        visit(self, op, &mut found);
        found
    }

    #[inline]
    fn users(&self, value: Value) -> impl Iterator<Item = Operation> {
        std::iter::successors(self[value].first_use, |&at| self[at].next).map(|at| self[at].op)
    }
}
