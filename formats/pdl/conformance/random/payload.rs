//! A random payload, with regions, unreachable blocks and pure ops.

use fastrand::Rng;

use super::{ATTRIBUTES, KEYS, NAMES, chance, pick, some_type};

struct Payload<'r> {
    rng: &'r mut Rng,
    text: String,
    /// The values in scope, with their types.
    values: Vec<(String, &'static str)>,
    next: u32,
}

pub(super) fn text(rng: &mut Rng) -> String {
    let count = rng.usize(30..150);
    let mut payload = Payload { rng, text: String::new(), values: Vec::new(), next: 0 };
    payload.op("t.source", 0, 2, 0);
    payload.ops(count, 0);
    payload.text
}

impl Payload<'_> {
    fn ops(&mut self, count: usize, depth: u32) {
        for _ in 0..count {
            let operands = *pick(self.rng, &[0, 1, 1, 1, 2, 2, 2, 3, 6]);
            let results = *pick(self.rng, &[0, 1, 1, 1, 1, 1, 2, 6]);
            match self.rng.u32(..20) {
                0 | 1 => self.arithmetic(),
                2 => self.op("t.left", 1, 0, 0),
                3 => self.op("t.right", 2, 0, 0),
                4 if depth < 3 => self.op("t.region", operands, results, depth + 1),
                _ => {
                    let name = pick(self.rng, &NAMES);
                    self.op(name, operands, results, 0);
                }
            }
        }
    }

    fn define(&mut self, ty: &'static str) -> String {
        self.next += 1;
        self.values.push((format!("%v{}", self.next), ty));
        format!("%v{}", self.next)
    }

    fn arithmetic(&mut self) {
        let operand = self.values.iter().rfind(|(_, ty)| *ty == "i32").filter(|_| self.rng.bool());
        let op = match operand {
            Some((operand, _)) => format!("arith.muli {operand}, {operand}"),
            None => "arith.constant 7".into(),
        };
        let result = self.define("i32");
        self.text += &format!("{result} = {op} : i32\n");
    }

    /// It has a region at `depth`, unless that is 0.
    fn op(&mut self, name: &str, operands: usize, results: usize, depth: u32) {
        let recent = &self.values[self.values.len().saturating_sub(4)..];
        let (operands, inputs): (Vec<_>, Vec<_>) =
            (0..operands).map(|_| pick(self.rng, recent).clone()).unzip();
        let regions = if depth == 0 { String::new() } else { self.region(depth) };
        let entry =
            |key| chance(self.rng, 50).then(|| format!("{key} = {}", pick(self.rng, &ATTRIBUTES)));
        let attributes: Vec<_> = KEYS.into_iter().filter_map(entry).collect();
        let outputs: Vec<_> = (0..results).map(|_| some_type(self.rng)).collect();
        let results: Vec<_> = outputs.iter().map(|ty| self.define(ty)).collect();
        if !results.is_empty() {
            self.text += &format!("{} = ", results.join(", "));
        }
        let (operands, attributes) = (operands.join(", "), attributes.join(", "));
        let (inputs, outputs) = (inputs.join(", "), outputs.join(", "));
        self.text += &format!(
            "\"{name}\"({operands}){regions} {{{attributes}}} : ({inputs}) -> ({outputs})\n"
        );
    }

    fn region(&mut self, depth: u32) -> String {
        let (outer, visible) = (std::mem::take(&mut self.text), self.values.len());
        let ends: &[_] = match self.rng.u32(..3) {
            0 => &["[^b2]", "[^b2]", ""],
            1 => &["[^b1, ^b2]", "[^b2]", ""],
            _ => &[""],
        };
        for (index, successors) in ends.iter().enumerate() {
            let (before, ty, count) =
                (self.values.len(), some_type(self.rng), self.rng.usize(1..8));
            let argument = self.define(ty);
            self.text += &format!("^b{index}({argument}: {ty}):\n");
            self.ops(count, depth);
            self.text += &format!("\"t.end\"(){successors} : () -> ()\n");
            if index > 0 {
                self.values.truncate(before);
            }
        }
        self.values.truncate(visible);
        format!(" ({{\n{}}})", std::mem::replace(&mut self.text, outer))
    }
}
