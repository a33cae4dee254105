//! Affine expressions as text.

use std::fmt::{self, Write};

use super::simplify::{Expr, Exprs, Node, Operator};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// With subtractions, and without parentheses inside a sum.
    Mlir,
    /// One operator for each node, so that the text reads back as the same tree.
    Exact,
}

impl Exprs {
    pub(super) fn text(&self, expr: Expr, style: Style) -> String {
        let mut printer = AffinePrinter { exprs: self, style, text: String::new() };
        // Writing to a string cannot fail.
        let _ = printer.expr(expr);
        printer.text
    }
}

struct AffinePrinter<'e> {
    exprs: &'e Exprs,
    style: Style,
    text: String,
}

impl AffinePrinter<'_> {
    fn expr(&mut self, expr: Expr) -> fmt::Result {
        let (left, operator, right) = match self.exprs.node(expr) {
            Node::Dimension(index) => return write!(self.text, "d{index}"),
            Node::Symbol(index) => return write!(self.text, "s{index}"),
            Node::Constant(i64::MIN) if self.style == Style::Exact => {
                return write!(self.text, "(-{} - 1)", i64::MAX);
            }
            Node::Constant(value) => return write!(self.text, "{value}"),
            Node::Binary(Operator::Add, left, right) => {
                self.expr(left)?;
                return self.addend(right);
            }
            Node::Binary(Operator::Mul, left, right) if self.exprs.constant(right) == Some(-1) => {
                self.text.push('-');
                return self.operand(left);
            }
            Node::Binary(Operator::Mul, left, right) => (left, " * ", right),
            Node::Binary(Operator::FloorDiv, left, right) => (left, " floordiv ", right),
            Node::Binary(Operator::CeilDiv, left, right) => (left, " ceildiv ", right),
            Node::Binary(Operator::Mod, left, right) => (left, " mod ", right),
        };
        self.operand(left)?;
        self.text.push_str(operator);
        self.operand(right)
    }

    /// The right side of a sum, with its sign.
    fn addend(&mut self, expr: Expr) -> fmt::Result {
        let is_sum = |expr| self.exprs.operands(Operator::Add, expr).is_some();
        let scaled = self.exprs.with_constant(Operator::Mul, expr);
        match (self.style, scaled, self.exprs.constant(expr)) {
            (Style::Mlir, Some((base, -1)), _) => {
                self.text.push_str(" - ");
                if is_sum(base) { self.operand(base) } else { self.expr(base) }
            }
            (Style::Mlir, Some((base, scale @ ..0)), _) => {
                self.text.push_str(" - ");
                self.operand(base)?;
                write!(self.text, " * {}", scale.unsigned_abs())
            }
            (Style::Mlir, _, Some(value @ ..0)) => write!(self.text, " - {}", value.unsigned_abs()),
            (style, ..) => {
                self.text.push_str(" + ");
                if style == Style::Exact && is_sum(expr) {
                    self.operand(expr)
                } else {
                    self.expr(expr)
                }
            }
        }
    }

    /// `expr`, in parentheses if it has an operator.
    fn operand(&mut self, expr: Expr) -> fmt::Result {
        if !matches!(self.exprs.node(expr), Node::Binary(..)) {
            return self.expr(expr);
        }
        self.text.push('(');
        self.expr(expr)?;
        self.text.write_char(')')
    }
}
