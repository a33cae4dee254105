//! Expressions that wait for their labels, and what they come to.

use super::Program;
use crate::error::Error;
use crate::reflect::spelling::width_of;
use crate::schema::{Kind, Operator};

/// The operators and names that one expression can have, with those of its names' definitions.
const MOST_STEPS: u32 = 4096;
const MOST_DEPTH: u32 = 512;

const TOO_LARGE: Error = Error::invalid("the result does not fit in 64 bits");
const TOO_LONG: Error = Error::invalid(
    "a name here is defined by itself, or the expression has over 4096 parts or is over 512 deep",
);
pub(super) const NOT_YET: Error = Error::invalid(
    "this must be known where it stands, so it cannot use a label or a name that is defined later",
);

/// The index of a [`Node`] in its source.
pub(in crate::text) type NodeId = u32;

/// An expression, worked out as far as its names allow.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::text) enum Term {
    Number(i128),
    Node(NodeId),
}

#[derive(Clone, Copy)]
pub(in crate::text) enum Node {
    /// A name that is not defined yet.
    Unbound,
    /// The address of the item at this index.
    At(usize),
    Number(i128),
    Offset(NodeId, i64),
    Unary(Unary, NodeId),
    Binary(Operator, NodeId, NodeId),
}

#[derive(Clone, Copy)]
pub(in crate::text) enum Unary {
    Keep,
    Negate,
    Invert,
    Not,
    LowByte,
    HighByte,
    Call(fn(i128) -> i128),
}

fn within_limit(number: Option<i128>) -> Result<i128, Error> {
    number.filter(|number| number.unsigned_abs() <= 1 << 64).ok_or(TOO_LARGE)
}

impl Unary {
    fn apply(self, number: i128) -> Result<i128, Error> {
        within_limit(Some(match self {
            Self::Keep => number,
            Self::Negate => -number,
            Self::Invert => !number,
            Self::Not => (number == 0).into(),
            Self::LowByte => number & 0xff,
            Self::HighByte => number >> 8 & 0xff,
            Self::Call(function) => function(number),
        }))
    }
}

impl Operator {
    fn apply(self, left: i128, right: i128) -> Result<i128, Error> {
        let shift = || {
            u32::try_from(right)
                .ok()
                .filter(|&bits| bits <= 64)
                .ok_or(Error::invalid("a shift is from 0 to 64"))
        };
        within_limit(Some(match self {
            Self::Divide | Self::Remainder if right == 0 => {
                return Err(Error::invalid("this divides by zero"));
            }
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => return within_limit(left.checked_mul(right)),
            Self::Divide => left / right,
            Self::Remainder => left % right,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => return within_limit(left.checked_mul(1 << shift()?)),
            Self::ShiftRight => left >> shift()?,
            Self::Equal => (left == right).into(),
            Self::Unequal => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::LessOrEqual => (left <= right).into(),
            Self::Greater => (left > right).into(),
            Self::GreaterOrEqual => (left >= right).into(),
            Self::Both => (left != 0 && right != 0).into(),
            Self::Either => (left != 0 || right != 0).into(),
        }))
    }
}

/// The working out of one expression. `position` gives the address of an item.
pub(super) struct Evaluation<'e, F> {
    nodes: &'e [Node],
    position: F,
    steps: u32,
    /// Whether the value depends on an address.
    pub(super) has_label: bool,
}

impl<'e, F: Fn(usize) -> Option<u64>> Evaluation<'e, F> {
    #[inline]
    pub(super) fn new(nodes: &'e [Node], position: F) -> Self {
        Self { nodes, position, steps: 0, has_label: false }
    }

    #[inline]
    pub(super) fn value(&mut self, node: NodeId) -> Result<i128, Error> {
        self.at_depth(node, 0)
    }

    fn at_depth(&mut self, node: NodeId, depth: u32) -> Result<i128, Error> {
        self.steps += 1;
        if self.steps > MOST_STEPS || depth > MOST_DEPTH {
            return Err(TOO_LONG);
        }
        match *self.nodes.get(node as usize).unwrap_or(&Node::Unbound) {
            Node::Unbound => Err(NOT_YET),
            Node::At(item) => {
                self.has_label = true;
                (self.position)(item).map(i128::from).ok_or(NOT_YET)
            }
            Node::Number(number) => Ok(number),
            Node::Offset(base, units) => {
                within_limit(Some(self.at_depth(base, depth + 1)? + i128::from(units)))
            }
            Node::Unary(operator, operand) => operator.apply(self.at_depth(operand, depth + 1)?),
            Node::Binary(operator, left, right) => {
                operator.apply(self.at_depth(left, depth + 1)?, self.at_depth(right, depth + 1)?)
            }
        }
    }
}

impl Program {
    /// A new node of the code whose labels are in sight, if there is any.
    pub(in crate::text) fn node(&mut self, node: Node) -> Option<NodeId> {
        Some(self.sources.get_mut(self.source?)?.node(node))
    }

    pub(super) fn node_of(&mut self, term: Term) -> NodeId {
        match term {
            Term::Node(node) => node,
            Term::Number(number) => self.node(Node::Number(number)).unwrap_or(NodeId::MAX),
        }
    }

    fn term(&mut self, node: Node) -> Term {
        Term::Node(self.node(node).unwrap_or(NodeId::MAX))
    }

    pub(in crate::text) fn unary(&mut self, operator: Unary, operand: Term) -> Result<Term, Error> {
        match operand {
            Term::Number(number) => operator.apply(number).map(Term::Number),
            Term::Node(node) => Ok(self.term(Node::Unary(operator, node))),
        }
    }

    pub(in crate::text) fn binary(
        &mut self,
        operator: Operator,
        left: Term,
        right: Term,
    ) -> Result<Term, Error> {
        let offset = match (operator, left, right) {
            (_, Term::Number(left), Term::Number(right)) => {
                return operator.apply(left, right).map(Term::Number);
            }
            (Operator::Add, Term::Node(base), Term::Number(units)) => self.offset_node(base, units),
            (Operator::Subtract, Term::Node(base), Term::Number(units)) => {
                self.offset_node(base, -units)
            }
            _ => None,
        };
        let node = offset
            .unwrap_or_else(|| Node::Binary(operator, self.node_of(left), self.node_of(right)));
        Ok(self.term(node))
    }

    /// A chain of names, each some units after the last, stays one step deep.
    fn offset_node(&self, base: NodeId, units: i128) -> Option<Node> {
        Some(match *self.sources.get(self.source?)?.nodes.get(base as usize)? {
            Node::Offset(base, first) => {
                Node::Offset(base, (units + i128::from(first)).try_into().ok()?)
            }
            _ => Node::Offset(base, units.try_into().ok()?),
        })
    }

    /// The value of a term that must need no label.
    pub(super) fn constant(&self, term: Term) -> Result<i128, Error> {
        let nodes = self.source.and_then(|it| self.sources.get(it)).map_or(&[][..], |it| &it.nodes);
        match term {
            Term::Number(number) => Ok(number),
            Term::Node(node) => Evaluation::new(nodes, |_| None).value(node),
        }
    }
}

/// Whether all names in an expression are defined, and its labels are before the item at `next`.
pub(super) fn is_settled(nodes: &[Node], node: NodeId, next: usize) -> bool {
    let (mut open, mut steps) = (alloc::vec::Vec::new(), 0..MOST_STEPS);
    let mut current = Some(node);
    while let Some(node) = current.take().or_else(|| open.pop()) {
        match nodes.get(node as usize).filter(|_| steps.next().is_some()) {
            None | Some(Node::Unbound) => return false,
            Some(&Node::At(item)) if item > next => return false,
            Some(Node::At(_) | Node::Number(_)) => {}
            Some(&(Node::Offset(inner, _) | Node::Unary(_, inner))) => current = Some(inner),
            Some(&Node::Binary(_, left, right)) => open.extend([left, right]),
        }
    }
    true
}

/// `number` with the other sign, if only that fits a field of this `kind` that is `signless`.
#[inline]
pub(in crate::text) fn wrapped(number: i128, kind: Kind, signless_bits: Option<u8>) -> i128 {
    let Some((stored, (bits, is_signed))) =
        signless_bits.and_then(|it| Some((it, width_of(kind)?)))
    else {
        return number;
    };
    let span = 1i128 << bits.min(stored.into());
    match is_signed {
        true if (span / 2..span).contains(&number) => number - span,
        false if (-span / 2..0).contains(&number) => number + span,
        _ => number,
    }
}
