//! What the executor and the driver need from an IR.

use std::hash::Hash;

use crate::error::{Error, Result};

/// An IR that patterns can match and rewrite. [`Ir`](crate::Ir) is a ready one, and
/// `examples/pdl_own_ir.rs` implements the trait for a small IR of its own.
///
/// Handles are compared with `==`, so equal attributes and types must have equal handles. The handle
/// of an erased op must not be given to a new one during a run. The executor checks each change
/// first: it never leaves a use of an erased value, and it reads no more of an erased op than
/// [`index`](Self::index), [`contains`](Self::contains) and [`parent`](Self::parent).
///
/// ```
/// use opcodec_pdl::{Host, Ir};
///
/// let ir = Ir::parse(r#"%x = "a.source"() : () -> i32  "a.sink"(%x) : (i32) -> ()"#)?;
/// let [source, sink] = ir.walk()[..] else { unreachable!() };
/// assert_eq!(ir.defining_op(ir.operand(sink, 0)), Some(source));
/// # Ok::<(), opcodec_pdl::Error>(())
/// ```
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait Host: Sized {
    /// An operation.
    type Op: Copy + Eq;
    /// A result of an op, or an argument of a block.
    type Value: Copy + Eq;
    /// The type of a value.
    type Type: Copy + Eq;
    /// A constant that an op carries.
    type Attribute: Copy + Eq + Hash;
    /// The name of an op, or the key of an attribute.
    type Name: Copy + Eq + Hash;

    /// The handle of a name that a program mentions.
    ///
    /// # Errors
    ///
    /// If this IR cannot have it.
    fn parse_name(&mut self, text: &str) -> Result<Self::Name>;

    /// The handle of a type that a program mentions. `text` is what MLIR prints, such as `i32`.
    ///
    /// # Errors
    ///
    /// If this IR cannot have it.
    fn parse_type(&mut self, text: &str) -> Result<Self::Type>;

    /// The handle of an attribute that a program mentions. `text` is what MLIR prints, such as
    /// `7 : i64`.
    ///
    /// # Errors
    ///
    /// If this IR cannot have it.
    fn parse_attribute(&mut self, text: &str) -> Result<Self::Attribute>;

    /// A small number that no other op has or had. The driver indexes a table with it.
    fn index(&self, op: Self::Op) -> usize;

    /// Whether `op` has not been erased.
    fn contains(&self, op: Self::Op) -> bool;

    /// Whether `value` has not been erased. An IR with nested blocks must answer for their arguments.
    fn contains_value(&self, value: Self::Value) -> bool {
        self.defining_op(value).is_none_or(|op| self.contains(op))
    }

    /// The name of `op`.
    fn name(&self, op: Self::Op) -> Self::Name;

    /// How many operands `op` has.
    fn operand_count(&self, op: Self::Op) -> usize;

    /// The operand at `index`, which is below the count.
    fn operand(&self, op: Self::Op, index: usize) -> Self::Value;

    /// How many results `op` has.
    fn result_count(&self, op: Self::Op) -> usize;

    /// The result at `index`, which is below the count.
    fn result(&self, op: Self::Op, index: usize) -> Self::Value;

    /// The attribute of `op` under `key`.
    fn attribute(&self, op: Self::Op, key: Self::Name) -> Option<Self::Attribute>;

    /// The type of an attribute, if it has one.
    fn attribute_type(&self, attribute: Self::Attribute) -> Option<Self::Type> {
        None
    }

    /// The type of a value.
    fn value_type(&self, value: Self::Value) -> Self::Type;

    /// The op whose result `value` is or was.
    fn defining_op(&self, value: Self::Value) -> Option<Self::Op>;

    /// The op of each use of `value`. MLIR gives the newest use first.
    fn users(&self, value: Self::Value) -> impl Iterator<Item = Self::Op>;

    /// Whether `op` has no side effects and ends no block, so that the driver may erase it if unused.
    fn is_pure(&self, op: Self::Op) -> bool {
        false
    }

    /// The sizes of the groups that the operands of `op` form, if it is an op that states them.
    fn operand_segments(&self, op: Self::Op) -> Option<&[u32]> {
        None
    }

    /// The sizes of the groups that the results of `op` form, if it is an op that states them.
    fn result_segments(&self, op: Self::Op) -> Option<&[u32]> {
        None
    }

    /// The result types of an op that a pattern creates without them.
    ///
    /// # Errors
    ///
    /// If they cannot be inferred.
    fn infer_types(&mut self, op: &NewOp<'_, Self>) -> Result<Vec<Self::Type>> {
        Err(Error::new("the host declares no type inference for this op"))
    }

    /// Adds an op just before `place`. If this rewrite has erased `place`, the op goes where that
    /// stood, after any others that were put there.
    ///
    /// # Errors
    ///
    /// If this IR cannot have such an op.
    fn create(&mut self, op: &NewOp<'_, Self>, place: Self::Op) -> Result<Self::Op>;

    /// Makes each use of `old` a use of `new`, which is another value.
    fn replace_uses(&mut self, old: Self::Value, new: Self::Value);

    /// Erases `op` and its uses of other values. The ops inside it have been erased.
    fn erase(&mut self, op: Self::Op);

    /// Appends the ops directly inside `parent` in order, or for `None` the outermost ones.
    fn children(&self, parent: Option<Self::Op>, ops: &mut Vec<Self::Op>);

    /// The op that holds `op` or held it when it was erased, unless `op` is an outermost one.
    fn parent(&self, op: Self::Op) -> Option<Self::Op> {
        None
    }

    /// Appends the arguments of the blocks directly inside `op`.
    fn block_arguments(&self, op: Self::Op, values: &mut Vec<Self::Value>) {}

    /// Appends the ops directly inside `op` in the order of erasing them: by default the last first.
    fn children_to_erase(&self, op: Self::Op, ops: &mut Vec<Self::Op>) {
        let start = ops.len();
        self.children(Some(op), ops);
        ops[start..].reverse();
    }

    /// Where `op` stands in its source text, for [`Error::quoting`].
    fn byte_offset(&self, op: Self::Op) -> Option<usize> {
        None
    }

    /// Erases the blocks that control cannot reach, and tells whether there were any.
    fn erase_unreachable_blocks(&mut self) -> bool {
        false
    }
}

/// An op that is to be created. See [`Rewriter`](crate::Rewriter) for an example.
pub struct NewOp<'a, H: Host> {
    /// Its name.
    pub name: H::Name,
    /// Its operands.
    pub operands: &'a [H::Value],
    /// Its attributes, by key.
    pub attributes: &'a [(H::Name, H::Attribute)],
    /// The types of its results.
    pub types: &'a [H::Type],
}

impl<H: Host> NewOp<'_, H> {
    /// An op with no operands, attributes or results.
    pub fn named(name: H::Name) -> Self {
        Self { name, operands: &[], attributes: &[], types: &[] }
    }
}
