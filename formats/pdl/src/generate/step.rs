//! The ops of `pdl_interp`, and what each takes and gives.

use crate::bytecode::Kind;
use crate::error::{Result, bail, ensure};
use crate::sort::{Sort, listed};

/// An op of `pdl_interp` with its attributes. Attributes and types are MLIR text.
///
/// A test has two successors: where to go if it holds, and where if not. A switch has the default,
/// and then one for each case. See the [module](super) for an example.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text names its fields")]
pub enum Step<'a> {
    /// Tests that the native constraint `name` holds for the inputs, or if `negated` that it fails.
    ApplyConstraint { name: &'a str, negated: bool, results: Vec<Kind> },
    /// Calls the native rewrite `name` on the inputs.
    ApplyRewrite { name: &'a str, results: Vec<Kind> },
    /// Tests that two inputs are equal.
    AreEqual,
    /// Goes to its one successor.
    Branch,
    /// Tests that an attribute is this one.
    CheckAttribute(&'a str),
    /// Tests that an op has exactly, or `at_least`, `count` operands.
    CheckOperandCount { count: u32, at_least: bool },
    /// Tests that an op has this name.
    CheckOperationName(&'a str),
    /// Tests that an op has exactly, or `at_least`, `count` results.
    CheckResultCount { count: u32, at_least: bool },
    /// Tests that a type is this one.
    CheckType(&'a str),
    /// Tests that a range of types holds these.
    CheckTypes(Vec<&'a str>),
    /// Goes on with the next element of the innermost loop.
    Continue,
    /// Gives this attribute.
    CreateAttribute(&'a str),
    /// Creates an op called `name`. Of the inputs, the values are its operands, the attributes go
    /// under the `keys`, and the types are those of its results unless the host is to `infer` them.
    CreateOperation { name: &'a str, keys: Vec<&'a str>, infer: bool },
    /// Joins the inputs into a range of this kind.
    CreateRange(Kind),
    /// Gives this type.
    CreateType(&'a str),
    /// Gives a range of these types.
    CreateTypes(Vec<&'a str>),
    /// Erases an op.
    Erase,
    /// Gives the element of a range at this index.
    Extract(u32),
    /// Ends the function.
    Finalize,
    /// Gives each element of a range. Its successors are where to go at the end, and the body.
    ForEach,
    /// Gives the attribute of an op under this key.
    GetAttribute(&'a str),
    /// Gives the type of an attribute.
    GetAttributeType,
    /// Gives the op that defines a value, or the first of a range.
    GetDefiningOp,
    /// Gives the operand of an op at this index.
    GetOperand(u32),
    /// Gives a `group` of an op's operands, or all: as a range, or as a `single` value.
    GetOperands { group: Option<u32>, single: bool },
    /// Gives the result of an op at this index.
    GetResult(u32),
    /// Gives a `group` of an op's results, or all: as a range, or as a `single` value.
    GetResults { group: Option<u32>, single: bool },
    /// Gives the ops that use a value, or a range of values.
    GetUsers,
    /// Gives the type of a value, or the types of a range.
    GetValueType,
    /// Tests that the input is not null.
    IsNotNull,
    /// Records a match with the inputs as the rewriter's arguments, and goes to its one successor.
    RecordMatch(Match<'a>),
    /// Replaces an op with the values that follow it.
    Replace,
    /// Switches on an attribute.
    SwitchAttribute(Vec<&'a str>),
    /// Switches on the number of an op's operands.
    SwitchOperandCount(Vec<u32>),
    /// Switches on the name of an op.
    SwitchOperationName(Vec<&'a str>),
    /// Switches on the number of an op's results.
    SwitchResultCount(Vec<u32>),
    /// Switches on a type.
    SwitchType(Vec<&'a str>),
    /// Switches on a range of types.
    SwitchTypes(Vec<Vec<&'a str>>),
}

/// The attributes of [`Step::RecordMatch`]. See the [module](super) for an example.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Match<'a> {
    /// The name of the rewriter.
    pub rewriter: &'a str,
    /// From 0 to 32,767.
    pub benefit: u16,
    /// The name of the op that the pattern is meant for.
    pub root: Option<&'a str>,
    /// The names of the ops that the rewriter creates.
    pub generated_ops: Vec<&'a str>,
    /// How many of the last inputs are no arguments, but the ops that were matched.
    pub matched_ops: usize,
}

impl<'a> Match<'a> {
    /// A match that states no more than it must.
    pub fn new(rewriter: &'a str, benefit: u16) -> Self {
        Self { rewriter, benefit, root: None, generated_ops: Vec::new(), matched_ops: 0 }
    }
}

impl<'a> Step<'a> {
    /// [`Step::CreateOperation`] with the result types among its inputs.
    pub fn create(name: &'a str, keys: &[&'a str]) -> Self {
        Self::CreateOperation { name, keys: keys.to_vec(), infer: false }
    }

    /// The name of the variant.
    pub(super) fn name(&self) -> String {
        format!("{self:?}").chars().take_while(char::is_ascii_alphabetic).collect()
    }

    /// The number of successors, if it ends a block.
    pub(super) fn successor_count(&self) -> Option<usize> {
        Some(match self {
            Self::Continue | Self::Finalize => 0,
            Self::Branch | Self::RecordMatch(_) => 1,
            Self::ApplyConstraint { .. }
            | Self::AreEqual
            | Self::CheckAttribute(_)
            | Self::CheckOperandCount { .. }
            | Self::CheckOperationName(_)
            | Self::CheckResultCount { .. }
            | Self::CheckType(_)
            | Self::CheckTypes(_)
            | Self::ForEach
            | Self::IsNotNull => 2,
            Self::SwitchAttribute(cases)
            | Self::SwitchOperationName(cases)
            | Self::SwitchType(cases) => 1 + cases.len(),
            Self::SwitchOperandCount(cases) | Self::SwitchResultCount(cases) => 1 + cases.len(),
            Self::SwitchTypes(cases) => 1 + cases.len(),
            _ => return None,
        })
    }

    pub(super) fn check_place(&self, in_matcher: bool) -> Result<()> {
        match self {
            Self::ApplyRewrite { .. }
            | Self::CreateOperation { .. }
            | Self::Erase
            | Self::Replace => {
                ensure!(!in_matcher, "it changes the IR, so it cannot stand in the matcher");
            }
            Self::RecordMatch(_) | Self::GetUsers => {
                ensure!(in_matcher, "it cannot stand in a rewriter")
            }
            Self::Finalize => {}
            _ => {
                ensure!(in_matcher || self.successor_count().is_none(), "a rewriter cannot branch")
            }
        }
        Ok(())
    }

    /// What it gives for these inputs.
    pub(super) fn outputs(&self, inputs: &[Sort]) -> Result<Vec<Sort>> {
        use Sort::{Attribute, Operation, OperationRange, Type, TypeRange, Value, ValueRange};
        let all = |sorts: &[Sort], element| sorts.iter().all(|sort| sort.element() == element);
        let has_kinds = !inputs.contains(&OperationRange);
        Ok(match (self, inputs) {
            (Self::ApplyConstraint { results, .. } | Self::ApplyRewrite { results, .. }, _)
                if has_kinds =>
            {
                results.iter().map(|&kind| kind.into()).collect()
            }
            (Self::AreEqual, [left, right]) if left == right && has_kinds => vec![],
            (Self::Branch | Self::Continue | Self::Finalize, [])
            | (Self::CheckAttribute(_) | Self::SwitchAttribute(_), [Attribute])
            | (Self::CheckType(_) | Self::SwitchType(_), [Type])
            | (Self::CheckTypes(_) | Self::SwitchTypes(_), [TypeRange])
            | (Self::CheckOperandCount { .. } | Self::SwitchOperandCount(_), [Operation])
            | (Self::CheckResultCount { .. } | Self::SwitchResultCount(_), [Operation])
            | (
                Self::CheckOperationName(_) | Self::SwitchOperationName(_) | Self::Erase,
                [Operation],
            )
            | (Self::IsNotNull, [_]) => vec![],
            (Self::Replace, [Operation, values @ ..]) if all(values, Value) => vec![],
            (Self::RecordMatch(found), _)
                if has_kinds
                    && inputs
                        .ends_with(&vec![Operation; found.matched_ops.min(inputs.len() + 1)]) =>
            {
                vec![]
            }
            (Self::CreateOperation { keys, infer, .. }, _) => {
                let count =
                    |element| inputs.iter().filter(|sort| sort.element() == element).count();
                let (keys, attributes) = (keys.len(), count(Attribute));
                ensure!(keys == attributes, "it has {keys} keys for {attributes} attributes");
                ensure!(!infer || count(Type) == 0, "its result types are both given and inferred");
                ensure!(count(Operation) == 0, "an op is no operand; take its results");
                vec![Operation]
            }
            (&Self::CreateRange(kind), _)
                if kind.is_range() && all(inputs, Sort::from(kind).element()) =>
            {
                vec![kind.into()]
            }
            (Self::CreateAttribute(_), []) | (Self::GetAttribute(_), [Operation]) => {
                vec![Attribute]
            }
            (Self::CreateType(_), [])
            | (Self::GetAttributeType, [Attribute])
            | (Self::GetValueType, [Value]) => vec![Type],
            (Self::CreateTypes(_), []) | (Self::GetValueType, [ValueRange]) => vec![TypeRange],
            (Self::Extract(_) | Self::ForEach, [range]) if range.element() != *range => {
                vec![range.element()]
            }
            (Self::GetDefiningOp, [Value | ValueRange]) => vec![Operation],
            (Self::GetOperand(_) | Self::GetResult(_), [Operation]) => vec![Value],
            (Self::GetOperands { single, .. } | Self::GetResults { single, .. }, [Operation]) => {
                vec![if *single { Value } else { ValueRange }]
            }
            (Self::GetUsers, [Value | ValueRange]) => vec![OperationRange],
            _ => bail!("it cannot take {}", listed(inputs)),
        })
    }
}
