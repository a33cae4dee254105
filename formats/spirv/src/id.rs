//! Ids, alone and in pairs.

use core::fmt;

use opcodec::{Operand, Value};

/// The name of a value, type, block or the like. A field's role in the schema says whether it is
/// defined there.
///
/// ```
/// assert_eq!(opcodec_spirv::Id(7).to_string(), "%7");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Operand)]
#[op(prefix = "%")]
pub struct Id(#[op(use)] pub u32);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.display().fmt(f)
    }
}

/// Two ids, such as a value of `OpPhi` and the block that it comes from.
///
/// ```
/// use opcodec::List;
/// use opcodec_spirv::{Id, Op, PairIdRefIdRef};
///
/// let variables = List::new(&[PairIdRefIdRef(Id(3), Id(4))]);
/// let phi = Op::Phi { result_type: Id(1), result: Id(2), variables };
/// assert_eq!(phi.to_string(), "%2 = OpPhi %1 %3 %4");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct PairIdRefIdRef(pub Id, pub Id);

/// A structure type, and the index of one of its members.
///
/// ```
/// use opcodec::List;
/// use opcodec_spirv::{Id, Op, PairIdRefLiteralInteger};
///
/// let targets = List::new(&[PairIdRefLiteralInteger(Id(2), 0)]);
/// let op = Op::GroupMemberDecorate { decoration_group: Id(1), targets };
/// assert_eq!(op.to_string(), "OpGroupMemberDecorate %1 %2 0");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct PairIdRefLiteralInteger(pub Id, pub u32);
