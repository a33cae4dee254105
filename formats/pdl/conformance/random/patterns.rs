//! Random patterns in `pdl`, which MLIR lowers.

use fastrand::Rng;

use super::{ATTRIBUTES, KEYS, NAMES, chance, pick, some_type};

const VALUE: &str = "!pdl.value";
const VALUES: &str = "!pdl.range<value>";
const TYPE: &str = "!pdl.type";
const TYPES: &str = "!pdl.range<type>";

type Typed = (String, &'static str);

struct Pattern<'r> {
    rng: &'r mut Rng,
    lines: Vec<String>,
    /// What the match has bound so far.
    values: Vec<Typed>,
    types: Vec<String>,
    attributes: Vec<String>,
}

pub(super) fn text(rng: &mut Rng) -> String {
    let count = rng.usize(4..30);
    let pattern = |index| {
        let (lines, values, types, attributes) = Default::default();
        let mut pattern = Pattern { rng, lines, values, types, attributes };
        if chance(pattern.rng, 8) {
            pattern.two_roots(index)
        } else {
            pattern.one_root(index)
        }
        format!(
            "pdl.pattern : benefit({}) {{\n{}\n}}\n",
            pattern.rng.u32(..4),
            pattern.lines.join("\n")
        )
    };
    (0..count).map(pattern).collect()
}

/// `%a, %b : type, type`
pub(super) fn typed(items: &[Typed]) -> String {
    let (names, types): (Vec<_>, Vec<_>) = items.iter().cloned().unzip();
    format!("{} : {}", names.join(", "), types.join(", "))
}

/// The text after `operation` or `create_operation`.
pub(super) fn operation(
    name: &str,
    operands: &[Typed],
    attributes: &[String],
    types: &[Typed],
) -> String {
    let part = |is_empty: bool, text: String| if is_empty { String::new() } else { text };
    let operands = part(operands.is_empty(), format!("({})", typed(operands)));
    let attributes = part(attributes.is_empty(), format!(" {{{}}}", attributes.join(", ")));
    format!(
        "\"{name}\"{operands}{attributes}{}",
        part(types.is_empty(), format!(" -> ({})", typed(types)))
    )
}

impl Pattern<'_> {
    fn define(&mut self, text: &str) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name} = {text}"));
        name
    }

    fn ty(&mut self) -> String {
        let name = match self.rng.u32(..5) {
            0 if !self.types.is_empty() => return pick(self.rng, &self.types).clone(),
            1 => {
                let ty = some_type(self.rng);
                self.define(&format!("type : {ty}"))
            }
            _ => self.define("type"),
        };
        self.types.push(name.clone());
        name
    }

    fn attribute(&mut self) -> String {
        let text = match self.rng.u32(..6) {
            0 if !self.attributes.is_empty() => return pick(self.rng, &self.attributes).clone(),
            1 | 2 => format!("attribute = {}", pick(self.rng, &ATTRIBUTES)),
            3 => format!("attribute : {}", self.ty()),
            _ => "attribute".into(),
        };
        let name = self.define(&text);
        self.attributes.push(name.clone());
        name
    }

    fn operand(&mut self, depth: u32) -> Typed {
        let singles: Vec<_> = self.values.iter().filter(|(_, ty)| *ty == VALUE).cloned().collect();
        let text = match self.rng.u32(..10) {
            0 | 1 if !singles.is_empty() => return pick(self.rng, &singles).clone(),
            2..5 if depth < 2 => {
                let name =
                    if chance(self.rng, 15) { "arith.constant" } else { pick(self.rng, &NAMES) };
                let (op, types) = self.op(name, depth + 1, 1);
                format!("result {} of {op}", self.rng.usize(..types.len()))
            }
            5 => format!("operand : {}", self.ty()),
            _ => "operand".into(),
        };
        let value = (self.define(&text), VALUE);
        self.values.push(value.clone());
        value
    }

    /// Gives the op and its result types.
    fn op(&mut self, name: &str, depth: u32, least_results: usize) -> (String, Vec<Typed>) {
        let mut operands: Vec<_> =
            (0..*pick(self.rng, &[0, 1, 1, 2])).map(|_| self.operand(depth)).collect();
        if chance(self.rng, 40 + 20 * depth) {
            operands.push((self.define("operands"), VALUES));
            self.values.extend(operands.last().cloned());
        }
        let entry = |key| chance(self.rng, 15).then(|| format!("\"{key}\" = {}", self.attribute()));
        let attributes: Vec<_> = KEYS.into_iter().filter_map(entry).collect();
        let types = match self.rng.u32(..10) {
            0..3 if least_results == 0 => vec![(self.define("types"), TYPES)],
            3 if least_results == 0 => {
                let ty = some_type(self.rng);
                vec![(self.define(&format!("types : [{ty}]")), TYPES)]
            }
            _ => (0..least_results.max(*pick(self.rng, &[0, 1, 1, 1, 1, 2])))
                .map(|_| (self.ty(), TYPE))
                .collect(),
        };
        (
            self.define(&format!("operation {}", operation(name, &operands, &attributes, &types))),
            types,
        )
    }

    fn one_root(&mut self, index: usize) {
        let rank = self.rng.usize(..=NAMES.len());
        let (root, types) = self.op(NAMES.get(rank).unwrap_or(&"t.region"), 0, 0);
        self.lines.push(format!("rewrite {root} {{"));
        let singles: Vec<_> = self.values.iter().filter(|(_, ty)| *ty == VALUE).cloned().collect();
        if types.is_empty() && self.rng.bool() {
            self.lines.push(format!("erase {root}"));
        } else if matches!(types[..], [(_, TYPE), ..]) && !singles.is_empty() && self.rng.bool() {
            let values: Vec<_> = types.iter().map(|_| pick(self.rng, &singles).clone()).collect();
            self.lines.push(format!("replace {root} with ({})", typed(&values)));
        } else {
            if chance(self.rng, 30) {
                let ty = (self.define("type : i32"), TYPE);
                let helper = self.create(rank, index, &[ty]);
                let result = self.define(&format!("result 0 of {helper}"));
                self.values.push((result, VALUE));
            }
            let new = self.create(rank, index, &types);
            self.lines.push(format!("replace {root} with {new}"));
        }
        self.lines.push("}".into());
    }

    /// Creates an op whose name comes after the one at `rank`.
    fn create(&mut self, rank: usize, index: usize, types: &[Typed]) -> String {
        let later = NAMES.get(rank + 1 + self.rng.usize(..3));
        let name = later.map_or(format!("out.p{index}"), |name| name.to_string());
        let count = if self.values.is_empty() { 0 } else { self.rng.usize(..3) };
        let mut operands: Vec<_> =
            (0..count).map(|_| pick(self.rng, &self.values).clone()).collect();
        if count > 0 && chance(self.rng, 20) {
            operands = vec![(self.define(&format!("range {}", typed(&operands))), VALUES)];
        }
        let mut attributes =
            Vec::from_iter(self.attributes.last().map(|bound| format!("\"m\" = {bound}")));
        if self.rng.bool() {
            let value = pick(self.rng, &ATTRIBUTES);
            attributes.push(format!("\"k\" = {}", self.define(&format!("attribute = {value}"))));
        }
        self.define(&format!("operation {}", operation(&name, &operands, &attributes, types)))
    }

    /// Two ops without results that share an operand, which takes a loop over its users.
    fn two_roots(&mut self, index: usize) {
        let (shared, other) = (self.operand(1), (self.define("operand"), VALUE));
        let left = self.define(&format!(
            "operation {}",
            operation("t.left", std::slice::from_ref(&shared), &[], &[])
        ));
        let mut both = [shared, other];
        self.rng.shuffle(&mut both);
        let right = self.define(&format!("operation {}", operation("t.right", &both, &[], &[])));
        self.lines.push(format!("rewrite {} {{", pick(self.rng, &[&left, &right])));
        self.define(&format!(
            "operation {}",
            operation(&format!("out.p{index}"), &both[..1], &[], &[])
        ));
        self.lines.push(format!("erase {left}\nerase {right}\n}}"));
    }
}
