//! Runs PDL patterns on an IR of your own: a list of nodes, each of which is also its one result.

use opcodec_pdl::bytecode::{Kind, Version};
use opcodec_pdl::generate::{Function, Match, Step, compile};
use opcodec_pdl::{Entity, Error, Executor, Host, Limits, Natives, NewOp, Program};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Input,
    Const,
    Mul,
    Shift,
    Output,
    Value,
}

struct Node {
    name: Name,
    operands: Vec<usize>,
    value: Option<i64>,
    is_erased: bool,
}

/// Nodes have no order but that of their operands, so a new one just goes to the end.
#[derive(Default)]
struct Graph(Vec<Node>);

impl Graph {
    fn add(&mut self, name: Name, operands: &[usize], value: Option<i64>) -> usize {
        self.0.push(Node { name, operands: operands.to_vec(), value, is_erased: false });
        self.0.len() - 1
    }

    fn show(&self, node: usize) -> String {
        match (&self.0[node], &self.0[node].operands[..]) {
            (Node { value: Some(value), .. }, _) => value.to_string(),
            (Node { name: Name::Mul, .. }, &[a, b]) => {
                format!("({} * {})", self.show(a), self.show(b))
            }
            (Node { name: Name::Shift, .. }, &[a, b]) => {
                format!("({} << {})", self.show(a), self.show(b))
            }
            (_, &[only]) => self.show(only),
            _ => "x".into(),
        }
    }
}

impl Host for Graph {
    type Op = usize;
    type Value = usize;
    type Type = ();
    type Attribute = i64;
    type Name = Name;

    fn parse_name(&mut self, text: &str) -> Result<Name, Error> {
        match text {
            "const" => Ok(Name::Const),
            "mul" => Ok(Name::Mul),
            "shift" => Ok(Name::Shift),
            "value" => Ok(Name::Value),
            _ => Err(Error::new(format!("nothing is called {text:?}"))),
        }
    }

    fn parse_type(&mut self, text: &str) -> Result<(), Error> {
        if text == "i64" { Ok(()) } else { Err(Error::new("the only type is i64")) }
    }

    fn parse_attribute(&mut self, text: &str) -> Result<i64, Error> {
        text.trim_end_matches(" : i64").parse().map_err(Error::new)
    }

    fn index(&self, op: usize) -> usize {
        op
    }

    fn contains(&self, op: usize) -> bool {
        !self.0[op].is_erased
    }

    fn name(&self, op: usize) -> Name {
        self.0[op].name
    }

    fn operand_count(&self, op: usize) -> usize {
        self.0[op].operands.len()
    }

    fn operand(&self, op: usize, index: usize) -> usize {
        self.0[op].operands[index]
    }

    fn result_count(&self, _: usize) -> usize {
        1
    }

    fn result(&self, op: usize, _: usize) -> usize {
        op
    }

    fn attribute(&self, op: usize, key: Name) -> Option<i64> {
        self.0[op].value.filter(|_| key == Name::Value)
    }

    fn value_type(&self, _: usize) {}

    fn defining_op(&self, value: usize) -> Option<usize> {
        Some(value)
    }

    // A real compiler keeps use lists.
    fn users(&self, value: usize) -> impl Iterator<Item = usize> {
        let uses = self
            .0
            .iter()
            .enumerate()
            .flat_map(|(user, node)| node.operands.iter().map(move |&used| (user, used)));
        uses.filter(move |&(_, used)| used == value).map(|(user, _)| user)
    }

    fn is_pure(&self, op: usize) -> bool {
        self.0[op].name != Name::Output
    }

    fn create(&mut self, op: &NewOp<'_, Self>, _: usize) -> Result<usize, Error> {
        Ok(self.add(op.name, op.operands, op.attributes.first().map(|&(_, value)| value)))
    }

    fn replace_uses(&mut self, old: usize, new: usize) {
        let uses = self.0.iter_mut().flat_map(|node| &mut node.operands);
        uses.filter(|used| **used == old).for_each(|used| *used = new);
    }

    fn erase(&mut self, op: usize) {
        self.0[op].is_erased = true;
        self.0[op].operands.clear();
    }

    fn children(&self, parent: Option<usize>, ops: &mut Vec<usize>) {
        if parent.is_none() {
            ops.extend((0..self.0.len()).filter(|&op| self.contains(op)));
        }
    }
}

/// `x * 1` becomes `x`, and `x * 2^n` becomes `x << n`. `Program::compile` takes the same as text.
fn patterns() -> Result<Program, Error> {
    let (mut matcher, mul) = Function::matcher();
    let (power, end) = (matcher.block(), matcher.block());
    matcher.require(Step::CheckOperationName("mul"), &[mul], end);
    let [x, factor] = [0, 1].map(|index| matcher.define(Step::GetOperand(index), &[mul]));
    let source = matcher.define(Step::GetDefiningOp, &[factor]);
    let number = matcher.define(Step::GetAttribute("value"), &[source]);
    matcher.require(Step::IsNotNull, &[number], end);
    matcher.require(Step::CheckAttribute("1"), &[number], power);
    matcher.branch(Step::RecordMatch(Match::new("identity", 2)), &[mul, x], &[power]);
    matcher.enter(power);
    let log2 =
        Step::ApplyConstraint { name: "log2", negated: false, results: vec![Kind::Attribute] };
    let bits = matcher.require(log2, &[number], end)[0];
    matcher.branch(Step::RecordMatch(Match::new("shift", 1)), &[mul, x, bits], &[end]);
    matcher.enter(end);
    matcher.add(Step::Finalize, &[]);

    let (mut identity, [mul, x]) = Function::rewriter("identity", [Kind::Operation, Kind::Value]);
    identity.add(Step::Replace, &[mul, x]);
    identity.add(Step::Finalize, &[]);

    let (mut shift, [mul, x, bits]) =
        Function::rewriter("shift", [Kind::Operation, Kind::Value, Kind::Attribute]);
    let ty = shift.define(Step::CreateType("i64"), &[]);
    let amount = shift.define(Step::create("const", &["value"]), &[bits, ty]);
    let amount = shift.define(Step::GetResult(0), &[amount]);
    let shifted = shift.define(Step::create("shift", &[]), &[x, amount, ty]);
    let shifted = shift.define(Step::GetResult(0), &[shifted]);
    shift.add(Step::Replace, &[mul, shifted]);
    shift.add(Step::Finalize, &[]);

    compile(&matcher, &[identity, shift], Version::Llvm22)
}

fn simplify(graph: &mut Graph) -> Result<u64, Error> {
    let natives = Natives::<Graph>::default().constraint("log2", |_, args, results| {
        let number = args.attribute(0)?;
        results.push(Entity::Attribute(number.trailing_zeros().into()));
        Ok(number > 0 && number.count_ones() == 1)
    });
    let outcome =
        Executor::new(&patterns()?, graph, natives)?.rewrite_greedily(graph, Limits::default())?;
    if outcome.converged {
        Ok(outcome.rewrites)
    } else {
        Err(Error::new("the patterns do not converge"))
    }
}

/// `x` times each of the factors, and the node that gives the product out.
fn product(factors: &[i64]) -> (Graph, usize) {
    let mut graph = Graph::default();
    let mut product = graph.add(Name::Input, &[], None);
    for &factor in factors {
        let factor = graph.add(Name::Const, &[], Some(factor));
        product = graph.add(Name::Mul, &[product, factor], None);
    }
    let output = graph.add(Name::Output, &[product], None);
    (graph, output)
}

fn main() -> Result<(), Error> {
    let (mut graph, output) = product(&[8, 1, 3]);
    println!("before: {}", graph.show(output));
    let rewrites = simplify(&mut graph)?;
    println!("after {rewrites} rewrites: {}", graph.show(output));
    Ok(())
}

#[test]
fn it_rewrites_and_erases_what_is_dead() {
    let (mut graph, output) = product(&[8, 1, 3]);
    assert_eq!(graph.show(output), "(((x * 8) * 1) * 3)");
    assert_eq!(simplify(&mut graph), Ok(2));
    assert_eq!(graph.show(output), "((x << 3) * 3)");
    assert_eq!(graph.0.iter().filter(|node| !node.is_erased).count(), 6);
}
