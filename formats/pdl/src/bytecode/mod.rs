//! The instruction set: one enum for the bytecode of MLIR 22 and of LLVM 15.
//!
//! ```
//! use opcodec::{Instruction, Reader};
//! use opcodec_pdl::bytecode::{Layout, Mem, Op, Version};
//!
//! let get = Op::GetOperand { index: 1, op: Mem(0), value: Mem(2) };
//! let mut room = [0; 16];
//! assert_eq!(get.encode_into(&mut room, &Layout::new(Version::Llvm22))?, [24, 0, 0, 0, 2, 0]);
//! let old = get.encode_into(&mut room, &Layout::new(Version::Llvm15))?;
//! assert_eq!(old, [22, 0, 0, 0, 2, 0]);
//! assert_eq!(Op::decode_from(&mut Reader::new(old), &mut Layout::new(Version::Llvm15))?, get);
//! # Ok::<(), opcodec::Error>(())
//! ```

mod operands;

use opcodec::{Instruction, List, Words16};

use self::operands::UnlessInferred;
pub use self::operands::{
    Address, ConstraintId, ConstraintTail, Input, Keyed, Kind, Layout, Mem, Output, RewriteId,
    Store, Version,
};

/// The `group` that selects all operands or results.
pub const ALL_GROUPS: u32 = u32::MAX;

/// An instruction. A test goes on at `yes` or `no`, and a switch at the target of the first equal
/// case or else at `default`.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Words16, context = Layout)]
#[allow(missing_docs, reason = "each variant's text names its fields")]
#[non_exhaustive]
pub enum Op<'a> {
    /// Tests whether the native `constraint` holds for `args`.
    #[op(terminator)]
    ApplyConstraint {
        constraint: ConstraintId,
        #[op(count = u16)]
        args: List<'a, Input>,
        #[op(when = cx.version == Version::Llvm22)]
        tail: Option<ConstraintTail<'a>>,
        yes: Address,
        no: Address,
    },
    /// Calls the native `rewrite` with `args`, and keeps its `results`.
    ApplyRewrite {
        rewrite: RewriteId,
        #[op(count = u16)]
        args: List<'a, Input>,
        #[op(count = u16)]
        results: List<'a, Output>,
    },
    /// Tests whether `left` and `right` are the same entity, or both null.
    #[op(terminator)]
    AreEqual {
        #[op(use)]
        left: Mem,
        #[op(use)]
        right: Mem,
        yes: Address,
        no: Address,
    },
    /// Tests whether two ranges of this `kind` have the same elements.
    #[op(terminator)]
    AreRangesEqual {
        kind: Kind,
        #[op(use)]
        left: Mem,
        #[op(use)]
        right: Mem,
        yes: Address,
        no: Address,
    },
    /// Goes on at `to`.
    #[op(terminator)]
    Branch { to: Address },
    /// Tests whether `op` has exactly, or `at_least`, `count` operands.
    #[op(terminator)]
    CheckOperandCount {
        #[op(use)]
        op: Mem,
        count: u32,
        at_least: bool,
        yes: Address,
        no: Address,
    },
    /// Tests whether `op` has this `name`.
    #[op(terminator)]
    CheckOperationName {
        #[op(use)]
        op: Mem,
        #[op(use)]
        name: Mem,
        yes: Address,
        no: Address,
    },
    /// Tests whether `op` has exactly, or `at_least`, `count` results.
    #[op(terminator)]
    CheckResultCount {
        #[op(use)]
        op: Mem,
        count: u32,
        at_least: bool,
        yes: Address,
        no: Address,
    },
    /// Tests whether `range` holds the constant array of `types`.
    #[op(terminator)]
    CheckTypes {
        #[op(use)]
        range: Mem,
        #[op(use)]
        types: Mem,
        yes: Address,
        no: Address,
    },
    /// Goes on with the next element of the loop at this `level`.
    #[op(terminator)]
    Continue { level: u16 },
    /// Creates `op`. Without `types`, the host infers them.
    #[op(encoding(code = 10, versions = ..22), encoding(code = 11, versions = 22..))]
    CreateOperation {
        #[op(def)]
        op: Mem,
        #[op(use)]
        name: Mem,
        #[op(count = u16)]
        operands: List<'a, Input>,
        #[op(count = u16)]
        attributes: List<'a, Keyed>,
        #[op(with = UnlessInferred, whole)]
        types: Option<List<'a, Input>>,
    },
    /// Makes `range` of the constant array of `types`.
    #[op(encoding(code = 11, versions = ..22), encoding(code = 10, versions = 22..))]
    #[op(alias = "CreateTypes")]
    CreateConstantTypeRange {
        #[op(def)]
        range: Mem,
        store: Store,
        #[op(use)]
        types: Mem,
    },
    /// Makes `range` of the types and ranges of types in `parts`.
    #[op(code = 12, versions = 22..)]
    CreateDynamicTypeRange {
        #[op(def)]
        range: Mem,
        store: Store,
        #[op(count = u16)]
        parts: List<'a, Input>,
    },
    /// Makes `range` of the values and ranges of values in `parts`.
    #[op(versions = 22..)]
    CreateDynamicValueRange {
        #[op(def)]
        range: Mem,
        store: Store,
        #[op(count = u16)]
        parts: List<'a, Input>,
    },
    /// Erases `op`.
    EraseOp {
        #[op(use)]
        op: Mem,
    },
    /// Takes the `op` at `index` in `range`, or null.
    ExtractOp {
        #[op(use)]
        range: Mem,
        index: u32,
        #[op(def)]
        op: Mem,
    },
    /// Takes the type `ty` at `index` in `range`, or null.
    ExtractType {
        #[op(use)]
        range: Mem,
        index: u32,
        #[op(def)]
        ty: Mem,
    },
    /// Takes the `value` at `index` in `range`, or null.
    ExtractValue {
        #[op(use)]
        range: Mem,
        index: u32,
        #[op(def)]
        value: Mem,
    },
    /// Ends the matcher or the rewriter.
    #[op(terminator)]
    Finalize,
    /// Runs the code that follows for each `element` of the range in `store`, then goes on at `done`.
    ForEach {
        store: Store,
        #[op(def)]
        element: Mem,
        kind: Kind,
        level: u16,
        done: Address,
    },
    /// Takes the `attribute` that `op` has under `key`, or null.
    GetAttribute {
        #[op(def)]
        attribute: Mem,
        #[op(use)]
        op: Mem,
        #[op(use)]
        key: Mem,
    },
    /// Takes the type `ty` of `attribute`, or null.
    GetAttributeType {
        #[op(def)]
        ty: Mem,
        #[op(use)]
        attribute: Mem,
    },
    /// Takes the `op` that defines `value`, or the first value of a range, or null.
    GetDefiningOp {
        #[op(def)]
        op: Mem,
        value: Input,
    },
    /// Takes the operand of `op` at `index`, or null. MLIR calls it `GetOperand0` to `3`, and `N`.
    GetOperand {
        #[op(fold = 0..4, escape)]
        index: u32,
        #[op(use)]
        op: Mem,
        #[op(def)]
        value: Mem,
    },
    /// Takes a `group` of the operands of `op` as a range, or as one value if there is no `store`.
    GetOperands {
        group: u32,
        #[op(use)]
        op: Mem,
        store: Store,
        #[op(def)]
        values: Mem,
    },
    /// Takes the result of `op` at `index`, or null. MLIR calls it `GetResult0` to `3`, and `N`.
    GetResult {
        #[op(fold = 0..4, escape)]
        index: u32,
        #[op(use)]
        op: Mem,
        #[op(def)]
        value: Mem,
    },
    /// Takes a `group` of the results of `op` as a range, or as one value if there is no `store`.
    GetResults {
        group: u32,
        #[op(use)]
        op: Mem,
        store: Store,
        #[op(def)]
        values: Mem,
    },
    /// Makes `users` the ops that use `value`, or the values of a range: one for each use.
    GetUsers {
        #[op(def)]
        users: Mem,
        store: Store,
        value: Input,
    },
    /// Takes the type `ty` of `value`, or null.
    GetValueType {
        #[op(def)]
        ty: Mem,
        #[op(use)]
        value: Mem,
    },
    /// Takes the `types` of a range of `values`, or null.
    GetValueRangeTypes {
        #[op(def)]
        types: Mem,
        store: Store,
        #[op(use)]
        values: Mem,
    },
    /// Tests whether `entity` is not null. An empty range is not.
    #[op(terminator)]
    IsNotNull {
        #[op(use)]
        entity: Mem,
        yes: Address,
        no: Address,
    },
    /// Notes that `pattern` matches the `ops`, with `args` for its rewriter, and goes on at `next`.
    #[op(terminator)]
    RecordMatch {
        pattern: u16,
        next: Address,
        #[op(use, count = u16)]
        ops: List<'a, Mem>,
        #[op(count = u16)]
        args: List<'a, Input>,
    },
    /// Replaces the results of `op` with `values`, and erases it.
    ReplaceOp {
        #[op(use)]
        op: Mem,
        #[op(count = u16)]
        values: List<'a, Input>,
    },
    /// Switches on `attribute`. `cases` is a constant array.
    #[op(terminator)]
    SwitchAttribute {
        #[op(use)]
        attribute: Mem,
        #[op(use)]
        cases: Mem,
        default: Address,
        #[op(len = cx.case_count(cases))]
        targets: List<'a, Address>,
    },
    /// Switches on the number of operands of `op`. `cases` is a constant dense vector.
    #[op(terminator)]
    SwitchOperandCount {
        #[op(use)]
        op: Mem,
        #[op(use)]
        cases: Mem,
        default: Address,
        #[op(len = cx.case_count(cases))]
        targets: List<'a, Address>,
    },
    /// Switches on the name of `op`. `cases` are constant names.
    #[op(terminator)]
    SwitchOperationName {
        #[op(use)]
        op: Mem,
        #[op(use, count = u16)]
        cases: List<'a, Mem>,
        default: Address,
        #[op(len = cases.len())]
        targets: List<'a, Address>,
    },
    /// Switches on the number of results of `op`. `cases` is a constant dense vector.
    #[op(terminator)]
    SwitchResultCount {
        #[op(use)]
        op: Mem,
        #[op(use)]
        cases: Mem,
        default: Address,
        #[op(len = cx.case_count(cases))]
        targets: List<'a, Address>,
    },
    /// Switches on the type `ty`. `cases` is a constant array of types.
    #[op(terminator)]
    SwitchType {
        #[op(use)]
        ty: Mem,
        #[op(use)]
        cases: Mem,
        default: Address,
        #[op(len = cx.case_count(cases))]
        targets: List<'a, Address>,
    },
    /// Switches on a `range` of types. `cases` is a constant array of arrays of types.
    #[op(terminator)]
    SwitchTypes {
        #[op(use)]
        range: Mem,
        #[op(use)]
        cases: Mem,
        default: Address,
        #[op(len = cx.case_count(cases))]
        targets: List<'a, Address>,
    },
}

/// One of a program's two arrays of code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Section {
    Matcher,
    Rewriters,
}

impl Section {
    /// The name of its field in a file.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Matcher => "matcher",
            Self::Rewriters => "rewriters",
        }
    }
}

/// Decodes `code`, and gives each instruction with its address.
pub(crate) fn instructions(
    code: &[u8],
    layout: Layout,
) -> impl Iterator<Item = Result<(u32, Op<'_>), opcodec::Error>> {
    let mut decoder = opcodec::Decoder::new(opcodec::Reader::new(code), layout);
    std::iter::from_fn(move || {
        let address = decoder.position() as u32;
        Some(decoder.next()?.map(|op| (address, op)))
    })
}
