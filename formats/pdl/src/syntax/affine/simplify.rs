//! Affine expressions. MLIR simplifies each one as it builds it and then compares the trees, so the
//! rules here are MLIR 22's, in its order: one more or one fewer changes which maps are equal.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use num_integer::Integer;

use self::Operator::{Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::error::{Result, ensure};

/// Simplifying and printing recurse over the tree, in which a sum is as deep as it is long.
const MAX_DEPTH: u32 = 500;
/// Each division can rebuild all of its dividend, which would take quadratic time.
const MAX_STEPS: u32 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Add,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

/// An index into [`Exprs`]. Equal trees have equal indices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Expr(usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Dimension(usize),
    Symbol(usize),
    Constant(i64),
    Binary(Operator, Expr, Expr),
}

#[derive(Clone, Copy)]
struct Facts {
    /// Whether it mentions no dimension.
    is_symbolic: bool,
    /// The largest number that is known to divide it.
    divisor: i64,
    depth: u32,
}

#[derive(Default)]
pub(super) struct Exprs {
    nodes: IndexMap<Node, Facts, RandomState>,
    steps: u32,
}

impl Exprs {
    pub(super) fn node(&self, expr: Expr) -> Node {
        self.nodes.keys()[expr.0]
    }

    pub(super) fn is_symbolic(&self, expr: Expr) -> bool {
        self.nodes[expr.0].is_symbolic
    }

    pub(super) fn leaf(&mut self, node: Node) -> Expr {
        let divisor = if let Node::Constant(value) = node { value.wrapping_abs() } else { 1 };
        let facts = Facts { is_symbolic: !matches!(node, Node::Dimension(_)), divisor, depth: 0 };
        Expr(self.nodes.insert_full(node, facts).0)
    }

    pub(super) fn negate(&mut self, expr: Expr) -> Result<Expr> {
        self.apply_constant(Mul, expr, -1)
    }

    pub(super) fn apply(&mut self, operator: Operator, left: Expr, right: Expr) -> Result<Expr> {
        self.count_step()?;
        let simplified = match (operator, self.constant(right)) {
            (Add, _) => self.simplify_sum(left, right)?,
            (Mul, _) => self.simplify_product(left, right)?,
            (Mod, Some(modulus @ 1..)) => self.simplify_remainder(left, modulus)?,
            (Mod, _) | (_, None | Some(0)) => None,
            (_, Some(divisor)) => self.simplify_quotient(operator, left, divisor)?,
        };
        simplified.map_or_else(|| self.build(operator, left, right), Ok)
    }

    pub(super) fn count_step(&mut self) -> Result<()> {
        self.steps += 1;
        ensure!(self.steps <= MAX_STEPS, "simplifying takes more than the limit of 2^20 steps");
        Ok(())
    }

    pub(super) fn constant(&self, expr: Expr) -> Option<i64> {
        let Node::Constant(value) = self.node(expr) else { return None };
        Some(value)
    }

    /// The operands of `expr`, if it applies `operator`.
    pub(super) fn operands(&self, operator: Operator, expr: Expr) -> Option<(Expr, Expr)> {
        let Node::Binary(found, left, right) = self.node(expr) else { return None };
        (found == operator).then_some((left, right))
    }

    /// The operands of `expr`, if it applies `operator` with a constant on the right.
    pub(super) fn with_constant(&self, operator: Operator, expr: Expr) -> Option<(Expr, i64)> {
        let (left, right) = self.operands(operator, expr)?;
        Some((left, self.constant(right)?))
    }

    fn number(&mut self, value: i64) -> Expr {
        self.leaf(Node::Constant(value))
    }

    fn apply_constant(&mut self, operator: Operator, left: Expr, right: i64) -> Result<Expr> {
        let right = self.number(right);
        self.apply(operator, left, right)
    }

    fn is_multiple(&self, expr: Expr, factor: i64) -> bool {
        self.nodes[expr.0].divisor.wrapping_rem(factor) == 0
    }

    fn build(&mut self, operator: Operator, mut left: Expr, mut right: Expr) -> Result<Expr> {
        if let (Node::Dimension(first), Node::Dimension(second))
        | (Node::Symbol(first), Node::Symbol(second)) = (self.node(left), self.node(right))
            && matches!(operator, Add | Mul)
            && first > second
        {
            (left, right) = (right, left);
        }
        let (first, second) = (self.nodes[left.0], self.nodes[right.0]);
        let divisor = match (operator, self.constant(right)) {
            (Mul, _) => first.divisor.wrapping_mul(second.divisor),
            (Add | Mod, _) => (first.divisor as u64).gcd(&(second.divisor as u64)) as i64,
            (_, Some(by)) if by != 0 && self.is_multiple(left, by) => {
                first.divisor.wrapping_div(by).wrapping_abs()
            }
            _ => 1,
        };
        let depth = first.depth.max(second.depth) + 1;
        ensure!(depth <= MAX_DEPTH, "an affine expression is deeper than the limit of {MAX_DEPTH}");
        let facts = Facts { is_symbolic: first.is_symbolic && second.is_symbolic, divisor, depth };
        Ok(Expr(self.nodes.insert_full(Node::Binary(operator, left, right), facts).0))
    }

    fn simplify_sum(&mut self, left: Expr, right: Expr) -> Result<Option<Expr>> {
        let addend = self.constant(right);
        if let (Some(first), Some(second)) = (self.constant(left), addend) {
            return Ok(first.checked_add(second).map(|sum| self.number(sum)));
        }
        if self.constant(left).is_some() || (self.is_symbolic(left) && !self.is_symbolic(right)) {
            return self.apply(Add, right, left).map(Some);
        }
        if addend == Some(0) {
            return Ok(Some(left));
        }
        let offset = self.with_constant(Add, left);
        if let (Some((base, first)), Some(second)) = (offset, addend) {
            return self.apply_constant(Add, base, first.wrapping_add(second)).map(Some);
        }
        // x * 2 + x is x * 3.
        let [(first, first_scale), (second, second_scale)] =
            [left, right].map(|term| self.with_constant(Mul, term).unwrap_or((term, 1)));
        if first == second {
            return self
                .apply_constant(Mul, first, first_scale.wrapping_add(second_scale))
                .map(Some);
        }
        // (x + 2) + y is (x + y) + 2.
        if let Some((base, offset)) = offset {
            let sum = self.apply(Add, base, right)?;
            return self.apply_constant(Add, sum, offset).map(Some);
        }
        self.recognize_remainder(left, right)
    }

    /// `x - (x floordiv q) * q` is `x mod q`.
    fn recognize_remainder(&mut self, left: Expr, right: Expr) -> Result<Option<Expr>> {
        let Node::Binary(operator, scaled, scale) = self.node(right) else { return Ok(None) };
        if let (Some((quotient, factor)), Some(-1)) =
            (self.operands(Mul, scaled), self.constant(scale))
        {
            let is_remainder = self.operands(FloorDiv, quotient) == Some((left, factor));
            return is_remainder.then(|| self.apply(Mod, left, factor)).transpose();
        }
        let (Mul, Some((dividend, divisor))) = (operator, self.operands(FloorDiv, scaled)) else {
            return Ok(None);
        };
        let is_positive = self.constant(divisor).is_some_and(|divisor| divisor > 0);
        if is_positive && dividend == left && divisor == self.negate(scale)? {
            return self.apply(Mod, left, divisor).map(Some);
        }
        let Some((rest, last)) = self.operands(Add, left) else { return Ok(None) };
        self.simplify_sum(last, right)?.map(|tail| self.apply(Add, rest, tail)).transpose()
    }

    fn simplify_product(&mut self, left: Expr, right: Expr) -> Result<Option<Expr>> {
        let factor = self.constant(right);
        if let (Some(first), Some(second)) = (self.constant(left), factor) {
            return Ok(first.checked_mul(second).map(|product| self.number(product)));
        }
        if !self.is_symbolic(left) && !self.is_symbolic(right) {
            return Ok(None);
        }
        if !self.is_symbolic(right) || self.constant(left).is_some() {
            return self.apply(Mul, right, left).map(Some);
        }
        Ok(Some(match (self.with_constant(Mul, left), factor) {
            (_, Some(1)) => left,
            (_, Some(0)) => right,
            (Some((base, first)), Some(second)) => {
                self.apply_constant(Mul, base, first.wrapping_mul(second))?
            }
            // (x * 2) * y is (x * y) * 2.
            (Some((base, scale)), None) => {
                let product = self.apply(Mul, base, right)?;
                self.apply_constant(Mul, product, scale)?
            }
            (None, _) => return Ok(None),
        }))
    }

    fn simplify_quotient(
        &mut self,
        operator: Operator,
        left: Expr,
        by: i64,
    ) -> Result<Option<Expr>> {
        if let Some(value) = self.constant(left) {
            let divide = if operator == CeilDiv { Integer::div_ceil } else { Integer::div_floor };
            return Ok(value.checked_div(by).map(|_| self.number(divide(&value, &by))));
        }
        if by == 1 {
            return Ok(Some(left));
        }
        if let Some((base, scale)) = self.with_constant(Mul, left)
            && scale.wrapping_rem(by) == 0
        {
            return self.apply_constant(Mul, base, scale.wrapping_div(by)).map(Some);
        }
        if let (FloorDiv, Some((first, second))) = (operator, self.operands(Add, left))
            && (self.is_multiple(first, by) || self.is_multiple(second, by))
        {
            let first = self.apply_constant(FloorDiv, first, by)?;
            let second = self.apply_constant(FloorDiv, second, by)?;
            return self.apply(Add, first, second).map(Some);
        }
        Ok(None)
    }

    fn simplify_remainder(&mut self, left: Expr, modulus: i64) -> Result<Option<Expr>> {
        let reduced = match (self.node(left), self.with_constant(Mod, left)) {
            (Node::Constant(value), _) => return Ok(Some(self.number(value.rem_euclid(modulus)))),
            _ if self.is_multiple(left, modulus) => return Ok(Some(self.number(0))),
            (Node::Binary(Add, first, second), _) if self.is_multiple(first, modulus) => second,
            (Node::Binary(Add, first, second), _) if self.is_multiple(second, modulus) => first,
            (_, Some((inner, first @ 1..))) if first % modulus == 0 => inner,
            _ => return Ok(None),
        };
        self.apply_constant(Mod, reduced, modulus).map(Some)
    }
}
