//! Affine maps and sets.

mod print;
mod simplify;

use foldhash::HashMap;

use self::print::Style;
use self::simplify::{Expr, Exprs, Node, Operator};
use super::scan::Parser;
use super::terms::{Attribute, Shape};
use crate::error::{Error, Result, ensure};

const TIGHT_OPERATORS: [(&str, Operator); 3] =
    [("floordiv", Operator::FloorDiv), ("ceildiv", Operator::CeilDiv), ("mod", Operator::Mod)];

/// The dimensions and symbols of one map or set, and the expressions over them.
#[derive(Default)]
struct Space<'t> {
    exprs: Exprs,
    names: HashMap<&'t str, Node>,
    /// Whether the names are MLIR's own, `d0` and `s0` onwards, instead of `names`.
    has_printed_names: bool,
    dimensions: usize,
    symbols: usize,
}

impl<'t> Parser<'t, '_> {
    pub(super) fn affine_map(&mut self) -> Result<Attribute> {
        let (mut space, mut results) = (self.space("->")?, Vec::new());
        self.separated(")", |parser| parser.sum(&mut space).map(|result| results.push(result)))?;
        self.expect(">")?;
        let spelled: Result<Vec<_>> =
            results.iter().map(|&it| self.spell(&mut space, it)).collect();
        let text = format!("affine_map<{} -> ({})>", space.text(), spelled?.join(", "));
        let rank = space.dimensions;
        let nodes = results.iter().map(|&result| space.exprs.node(result));
        let is_identity = space.symbols == 0 && nodes.eq((0..rank).map(Node::Dimension));
        Ok(self.terms.intern(&text, None, || Shape::Layout { rank, is_identity }))
    }

    pub(super) fn affine_set(&mut self) -> Result<Attribute> {
        let (mut space, mut constraints) = (self.space(":")?, Vec::new());
        self.separated(")", |parser| parser.constraint(&mut space).map(|it| constraints.push(it)))?;
        self.expect(">")?;
        if constraints.is_empty() {
            constraints.push("0 == 0".into());
        }
        let text = format!("affine_set<{} : ({})>", space.text(), constraints.join(", "));
        Ok(self.terms.intern(&text, None, || Shape::Other))
    }

    /// Reads `<(dimensions)[symbols]`, then `arrow` and `(`.
    fn space(&mut self, arrow: &str) -> Result<Space<'t>> {
        let mut space = Space::default();
        self.expect("<")?;
        self.expect("(")?;
        space.dimensions = self.declare(&mut space, Node::Dimension, ")")?;
        if self.eat("[") {
            space.symbols = self.declare(&mut space, Node::Symbol, "]")?;
        }
        self.expect(arrow)?;
        self.expect("(")?;
        Ok(space)
    }

    /// Reads names up to `close`, and gives their number.
    fn declare(
        &mut self,
        space: &mut Space<'t>,
        node: fn(usize) -> Node,
        close: &str,
    ) -> Result<usize> {
        let mut count = 0;
        self.separated(close, |parser| {
            let (start, name) = (parser.offset(), parser.word());
            if name.is_empty() {
                return Err(parser.expected("a name"));
            }
            let is_new = space.names.insert(name, node(count)).is_none();
            ensure!(is_new, at start, "`{name}` is defined twice");
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    /// Reads a comparison, and spells it as one with zero.
    fn constraint(&mut self, space: &mut Space<'t>) -> Result<String> {
        let left = self.sum(space)?;
        let Some(relation) = [">", "<", "="].into_iter().find(|relation| self.eat(relation)) else {
            return Err(self.expected("`>=`, `<=` or `==`"));
        };
        self.expect("=")?;
        let right = self.sum(space)?;
        let (larger, smaller) = if relation == "<" { (right, left) } else { (left, right) };
        let negated = space.exprs.negate(smaller)?;
        let difference = space.exprs.apply(Operator::Add, larger, negated)?;
        Ok(self.spell(space, difference)? + if relation == "=" { " == 0" } else { " >= 0" })
    }

    fn sum(&mut self, space: &mut Space<'_>) -> Result<Expr> {
        let mut sum = self.product(space)?;
        while let Some(sign) = ["+", "-"].into_iter().find(|sign| self.eat(sign)) {
            let mut term = self.product(space)?;
            if sign == "-" {
                term = space.exprs.negate(term)?;
            }
            sum = space.exprs.apply(Operator::Add, sum, term)?;
        }
        Ok(sum)
    }

    fn product(&mut self, space: &mut Space<'_>) -> Result<Expr> {
        let mut product = self.factor(space)?;
        loop {
            let start = self.offset();
            let operator = match TIGHT_OPERATORS.iter().find(|(word, _)| self.eat_word(word)) {
                Some(&(_, operator)) => operator,
                None if self.eat("*") => Operator::Mul,
                None => return Ok(product),
            };
            let factor = self.factor(space)?;
            let is_affine = space.exprs.is_symbolic(factor)
                || (operator == Operator::Mul && space.exprs.is_symbolic(product));
            ensure!(is_affine, at start, "this is not affine: it scales by a dimension");
            product = space.exprs.apply(operator, product, factor)?;
        }
    }

    fn factor(&mut self, space: &mut Space<'_>) -> Result<Expr> {
        let start = self.offset();
        self.enter()?;
        let factor = if self.eat("(") {
            let inner = self.sum(space)?;
            self.expect(")")?;
            inner
        } else if self.eat("-") {
            let operand = self.factor(space)?;
            space.exprs.negate(operand)?
        } else if self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            space.exprs.leaf(Node::Constant(self.unsigned()?))
        } else {
            let unknown = || Error::new("expected a dimension, a symbol or a number").at(start);
            let node = space.named(self.word()).ok_or_else(unknown)?;
            space.exprs.leaf(node)
        };
        self.leave();
        Ok(factor)
    }

    /// MLIR's text for `expr`, unless that reads back as another expression. For example, MLIR drops
    /// the parentheses of `d0 + (d1 + d2)`, and yet holds it unequal to `d0 + d1 + d2`.
    fn spell(&mut self, space: &mut Space<'t>, expr: Expr) -> Result<String> {
        let text = space.exprs.text(expr, Style::Mlir);
        if !matches!(space.exprs.node(expr), Node::Binary(..) | Node::Constant(i64::MIN)) {
            return Ok(text);
        }
        space.has_printed_names = true;
        let read = Parser::new(&text, self.terms).sum(space);
        space.has_printed_names = false;
        // Running out of steps must not pass for a text that reads back wrongly.
        space.exprs.count_step()?;
        Ok(if read == Ok(expr) { text } else { space.exprs.text(expr, Style::Exact) })
    }
}

impl Space<'_> {
    fn named(&self, name: &str) -> Option<Node> {
        if !self.has_printed_names {
            // MLIR lets a map declare `symbol`, but reserves the word in expressions.
            return self.names.get(name).copied().filter(|_| name != "symbol");
        }
        let index = name.get(1..)?.parse().ok()?;
        Some(if name.starts_with('d') { Node::Dimension(index) } else { Node::Symbol(index) })
    }

    fn text(&self) -> String {
        let names = |prefix: char, count: usize| {
            (0..count).map(|index| format!("{prefix}{index}")).collect::<Vec<_>>().join(", ")
        };
        match self.symbols {
            0 => format!("({})", names('d', self.dimensions)),
            count => format!("({})[{}]", names('d', self.dimensions), names('s', count)),
        }
    }
}
