//! Random attributes and types, a share of them invalid.

use fastrand::Rng;

pub(super) const FLOATS: [(&str, u32); 18] = [
    ("f16", 16),
    ("bf16", 16),
    ("tf32", 19),
    ("f32", 32),
    ("f64", 64),
    ("f80", 80),
    ("f128", 128),
    ("f4E2M1FN", 4),
    ("f6E2M3FN", 6),
    ("f6E3M2FN", 6),
    ("f8E3M4", 8),
    ("f8E4M3", 8),
    ("f8E4M3FN", 8),
    ("f8E4M3FNUZ", 8),
    ("f8E4M3B11FNUZ", 8),
    ("f8E5M2", 8),
    ("f8E5M2FNUZ", 8),
    ("f8E8M0FNU", 8),
];

/// `value` decides what is spelled and `style` how, so one seed for `value` gives spellings that are
/// equal or nearly so.
pub(super) struct Speller {
    value: Rng,
    style: Rng,
    depth: u32,
}

struct Scalar {
    name: String,
    bits: u32,
    is_float: bool,
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn one_in(rng: &mut Rng, count: u32) -> bool {
    rng.u32(..count) == 0
}

impl Speller {
    pub(super) fn new(value: Rng, style: Rng) -> Self {
        Self { value, style, depth: 0 }
    }

    fn list(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> String) -> String {
        self.depth += 1;
        let items: Vec<_> = (0..count).map(|_| item(self)).collect();
        self.depth -= 1;
        items.join(pick(&mut self.style, &[", ", ",", " , "]))
    }

    fn some(&mut self, item: impl FnMut(&mut Self) -> String) -> String {
        let count = self.value.usize(..4);
        self.list(count, item)
    }

    fn inner(&mut self, item: impl FnMut(&mut Self) -> String) -> String {
        self.list(1, item)
    }

    fn unsigned(&mut self, value: u128) -> String {
        match self.style.u32(..4) {
            0 => format!("{value:#x}"),
            1 => format!("0{value}"),
            _ => value.to_string(),
        }
    }

    fn small(&mut self, end: u128) -> String {
        let value = self.value.u128(..end);
        self.unsigned(value)
    }

    fn scalar(&mut self) -> Scalar {
        if self.value.bool() {
            let (name, bits) = pick(&mut self.value, &FLOATS);
            return Scalar { name: name.into(), bits, is_float: true };
        }
        let bits = pick(&mut self.value, &[1, 1, 3, 8, 8, 12, 32, 32, 64, 127, 128, 129, 136, 300]);
        let name = match pick(&mut self.value, &["i", "i", "si", "ui"]) {
            "si" if bits == 64 => "index".into(),
            prefix => format!("{prefix}{bits}"),
        };
        Scalar { name, bits, is_float: false }
    }

    fn literal(&mut self, scalar: &Scalar) -> String {
        let Scalar { bits, is_float, .. } = *scalar;
        let pattern = self.value.u128(..) >> 128u32.saturating_sub(bits);
        let sign = if one_in(&mut self.value, 4) { "-" } else { "" };
        match (is_float, self.value.u32(..8)) {
            _ if one_in(&mut self.style, 60) => {
                pick(&mut self.style, &["1", "1.5", "-0", "0x1FF"]).into()
            }
            (true, 0 | 1) => format!("{pattern:#X}"),
            (true, choice) => {
                let power =
                    if choice == 2 { self.value.i32(-160..140) } else { self.value.i32(-9..9) };
                let value = f64::from(self.value.u32(..40)) * 2f64.powi(power);
                match self.style.u32(..4) {
                    0 => format!("{sign}{value:.3e}"),
                    1 => format!("{sign}{:.20E}", value * 1.000_001),
                    _ => format!("{sign}{value:.25e}"),
                }
            }
            (false, choice) if bits == 1 && !one_in(&mut self.style, 4) => (choice < 4).to_string(),
            // All ones, and the sign bit alone.
            (false, 0) if self.style.bool() => "-1".into(),
            (false, 0) => format!("0x{:x}{}", (1 << (bits % 4)) - 1, "F".repeat(bits as usize / 4)),
            (false, 1) => {
                let sign = pick(&mut self.style, &["", "-"]);
                format!("{sign}0x{}{}", 1 << ((bits - 1) % 4), "0".repeat((bits as usize - 1) / 4))
            }
            (false, 2) => format!("{sign}{}", self.unsigned(pattern)),
            (false, _) => self.small(4),
        }
    }

    pub(super) fn number(&mut self) -> String {
        let scalar = self.scalar();
        format!("{} : {}", self.literal(&scalar), scalar.name)
    }

    fn nested(&mut self, sizes: &[usize], item: &mut dyn FnMut(&mut Self) -> String) -> String {
        let Some((&size, inner)) = sizes.split_first() else { return item(self) };
        format!("[{}]", self.list(size, |this| this.nested(inner, item)))
    }

    /// A splat, lists or hex.
    fn values(&mut self, sizes: &[usize], scalar: Option<&Scalar>, is_complex: bool) -> String {
        let (seed, is_splat) = (self.value.u64(..), one_in(&mut self.value, 3));
        let mut element = |this: &mut Self| {
            if is_splat {
                this.value.seed(seed);
            }
            match scalar {
                Some(scalar) if is_complex => {
                    format!("({})", this.list(2, |it| it.literal(scalar)))
                }
                Some(scalar) => this.literal(scalar),
                None => this.string(),
            }
        };
        let count: usize = sizes.iter().product();
        match scalar {
            Some(scalar) if one_in(&mut self.value, 4) => {
                let count = if is_splat && self.style.bool() { 1 } else { count };
                let width = scalar.bits.div_ceil(8) as usize * (1 + usize::from(is_complex));
                let count = if scalar.bits == 1 { count.div_ceil(8) } else { count };
                let mut bytes = String::new();
                for _ in 0..count + usize::from(one_in(&mut self.style, 20)) {
                    if is_splat {
                        self.value.seed(seed);
                    }
                    bytes.extend(
                        (0..width)
                            .map(|_| pick(&mut self.value, &["00", "00", "01", "03", "3f", "FF"])),
                    );
                }
                format!("\"0x{bytes}\"")
            }
            _ if is_splat && self.style.bool() => element(self),
            _ if one_in(&mut self.style, 20) => self.nested(&[2], &mut element),
            _ => self.nested(sizes, &mut element),
        }
    }

    pub(super) fn elements(&mut self) -> String {
        let scalar = self.scalar();
        let shapes: [&[usize]; 9] =
            [&[], &[0], &[1], &[2], &[3], &[9], &[2, 2], &[1, 2, 1], &[2, 0]];
        let sizes =
            if one_in(&mut self.value, 40) { &[101] } else { pick(&mut self.value, &shapes) };
        let kind = self.value.u32(..10);
        if kind == 0 && scalar.name != "index" {
            let literals = self.some(|this| this.literal(&scalar));
            return format!(
                "array<{}{}{literals}>",
                scalar.name,
                if literals.is_empty() { "" } else { ": " }
            );
        }
        // MLIR garbles lists of `complex<i1>`.
        let is_complex = kind < 3 && scalar.bits > 1;
        let (element, scalar) = match kind {
            _ if is_complex => (format!("complex<{}>", scalar.name), Some(&scalar)),
            3 => ("!t.text".into(), None),
            _ => (scalar.name.clone(), Some(&scalar)),
        };
        let container =
            if kind == 4 { pick(&mut self.value, &["vector", "memref"]) } else { "tensor" };
        let dimensions: String = sizes.iter().map(|size| format!("{size}x")).collect();
        let ty = format!("{container}<{dimensions}{element}>");
        if !one_in(&mut self.value, 4) {
            return format!("dense<{}> : {ty}", self.values(sizes, scalar, is_complex));
        }
        let count = self.value.usize(1..3);
        let shapes: [&[usize]; 4] = [&[count, sizes.len()], &[count, sizes.len()], &[count], &[]];
        let shape = pick(&mut self.style, &shapes);
        let indices = self.nested(shape, &mut |this| this.small(2));
        format!("sparse<{indices}, {}> : {ty}", self.values(&[count], scalar, is_complex))
    }

    fn expression(&mut self, names: [&str; 4], size: u32) -> String {
        if size == 0 {
            return match self.value.u32(..7) {
                0 | 1 => self.small(5),
                index => names[index as usize % 4].into(),
            };
        }
        let (left_size, seed) = (self.value.u32(..size), self.value.get_seed());
        let mut left = self.expression(names, left_size);
        let mut right = self.expression(names, size - 1 - left_size);
        let operator = pick(
            &mut self.value,
            &["+", "+", "+", "-", "-", "*", "*", "floordiv", "ceildiv", "mod", "%"],
        );
        if !"+-".contains(operator) && !one_in(&mut self.value, 12) {
            right = pick(
                &mut self.value,
                &["2", "2", "3", "4", "8", "1", "0", "-1", "-2", names[2], names[3]],
            )
            .into();
        } else if one_in(&mut self.value, 4) {
            // The same term twice, for the rules that merge them.
            let resume = self.value.get_seed();
            self.value.seed(seed);
            right = self.expression(names, left_size);
            self.value.seed(resume);
        }
        if operator == "%" {
            let before = pick(&mut self.value, &["", "", names[1]]);
            let plus = if before.is_empty() { "" } else { " + " };
            return format!("({before}{plus}{left} - ({left} floordiv {right}) * {right})");
        }
        if "+*".contains(operator) && one_in(&mut self.style, 4) {
            (left, right) = (right, left);
        }
        let sign = if one_in(&mut self.value, 10) { "-" } else { "" };
        match self.style.u32(..6) {
            0 => format!("{sign}{left} {operator} {right}"),
            _ => format!("{sign}({left} {operator} {right})"),
        }
    }

    pub(super) fn affine(&mut self) -> String {
        let names = pick(
            &mut self.style,
            &[["d0", "d1", "s0", "s1"], ["i", "j", "n", "m"], ["d1", "s0", "d0", "i32"]],
        );
        let space = format!("({}, {})[{},{}]", names[0], names[1], names[2], names[3]);
        let size = self.value.u32(..8);
        let left = self.expression(names, size);
        if !one_in(&mut self.value, 4) {
            return format!("affine_map<{space} -> ({left})>");
        }
        let right = self.expression(names, size % 3);
        match (self.value.bool(), self.style.bool()) {
            (true, _) => format!("affine_set<{space} : ({left} == {right})>"),
            (_, true) => format!("affine_set<{space} : ({left} >= {right})>"),
            (_, false) => format!("affine_set<{space} : ({right} <= {left})>"),
        }
    }

    fn string(&mut self) -> String {
        let spellings = [
            ["a", "\\61"],
            ["b c", "b\\20c"],
            ["\\n", "\\0A"],
            ["é", "\\C3\\a9"],
            ["\\\"", "\\22"],
        ];
        format!("\"{}\"", pick(&mut self.value, &spellings)[self.style.usize(..2)])
    }

    fn bare_location(&mut self) -> String {
        match self.value.u32(..if self.depth < 3 { 10 } else { 4 }) {
            _ if one_in(&mut self.style, 50) => {
                pick(&mut self.style, &["#seven", "1", "\"a\":", "fused"]).into()
            }
            0 => pick(&mut self.style, &["unknown", "fused[]"]).into(),
            1 => self.string(),
            2 => pick(&mut self.style, &["#here", "\"a\":1:2", "\"a\" : 1 : 0x2"]).into(),
            3 => {
                let forms = [
                    "1",
                    "1:0",
                    "1:2 to :2",
                    "1:2 to 1:2",
                    "1:2 to :5",
                    "1:2 to 1:5",
                    "1:2 to 3:4",
                ];
                format!("\"a\":{}", pick(&mut self.style, &forms))
            }
            4 => format!("{}({})", self.string(), self.inner(Self::bare_location)),
            5 => format!(
                "callsite({} at {})",
                self.inner(Self::bare_location),
                self.inner(Self::bare_location)
            ),
            6 | 7 => format!("fused[{}]", self.some(Self::bare_location)),
            _ => format!("fused<{}>[{}]", self.small(2), self.some(Self::bare_location)),
        }
    }

    pub(super) fn location(&mut self) -> String {
        format!("loc({})", self.bare_location())
    }

    fn layout(&mut self, rank: usize) -> String {
        let rank = rank + usize::from(one_in(&mut self.style, 15));
        let name = pick(&mut self.style, &["d", "x"]);
        let names: Vec<_> = (0..rank).map(|index| format!("{name}{index}")).collect();
        let names = names.join(", ");
        match self.value.u32(..6) {
            0 | 1 => {
                let strides =
                    self.list(rank, |this| pick(&mut this.value, &["1", "?", "-4", "0"]).into());
                let offset =
                    pick(&mut self.style, &["", ", offset: 0", ", offset : 0x0", ", offset: ?"]);
                format!(", strided<[{strides}]{offset}>")
            }
            2 => format!(", affine_map<({names})[s] -> ({names})>"),
            3 => format!(", affine_map<({names}) -> (0)>"),
            _ if self.style.bool() => format!(", affine_map<({names}) -> ({names})>"),
            _ => String::new(),
        }
    }

    fn shaped(&mut self, container: &str) -> String {
        let rank = self.value.usize(..3);
        let marks: &[_] = if container == "vector" { &["2", "4", "[4]"] } else { &["0", "4", "?"] };
        let size = |this: &mut Self| {
            let marks = if one_in(&mut this.value, 12) { &["0", "?", "[2]", "*"] } else { marks };
            format!("{}{}", pick(&mut this.value, marks), pick(&mut this.style, &["x", " x "]))
        };
        let sizes: String = (0..rank).map(|_| size(self)).collect();
        let sizes = if one_in(&mut self.value, 10) { "*x".into() } else { sizes };
        let mut element = if self.value.bool() { self.scalar().name } else { self.inner(Self::ty) };
        // Whether the type of a dialect can stand in these is up to the dialect.
        if container != "tensor" && element.starts_with("!t") {
            element = "index".into();
        }
        let mut extras = String::new();
        if container == "memref" {
            extras = self.layout(rank);
            let spaces = [
                ["", ", 0"],
                [", 0 : i8", ", false"],
                [", 1", ", 0x1 : i64"],
                [", \"a\"", ", {a}"],
                ["", ", 1.0"],
            ];
            extras += pick(&mut self.value, &spaces)[self.style.usize(..2)];
        } else if one_in(&mut self.value, 5) {
            // MLIR takes these encodings only through an alias, which we print expanded.
            let encoding = self.inner(Self::attribute);
            if !encoding.starts_with("array") && !encoding.starts_with("distinct") {
                extras = format!(", {encoding}");
            }
        }
        format!("{container}<{sizes}{element}{extras}>")
    }

    pub(super) fn ty(&mut self) -> String {
        match self.value.u32(..if self.depth < 3 { 13 } else { 4 }) {
            0 | 1 => self.scalar().name,
            2 => {
                pick(&mut self.value, &["none", "!t.a<1,  2>", "!t<a<1,  2>>", "!t<\"a\">"]).into()
            }
            3 => pick(&mut self.style, &["!pair", "tuple <i32,f32>"]).into(),
            4 => format!("complex<{}>", self.inner(Self::ty)),
            5 => format!("tuple<{}>", self.some(Self::ty)),
            6 => format!("({}) -> ({})", self.some(Self::ty), self.some(Self::ty)),
            7 => self.shaped("vector"),
            8 | 9 => self.shaped("tensor"),
            _ => self.shaped("memref"),
        }
    }

    fn name(&mut self) -> String {
        let spellings =
            [["a", "\"a\""], ["b.c$", "\"b.c$\""], ["\"1\"", "\"\\31\""], ["unit", "\"unit\""]];
        pick(&mut self.value, &spellings)[self.style.usize(..2)].into()
    }

    pub(super) fn attribute(&mut self) -> String {
        match self.value.u32(..if self.depth < 2 { 17 } else { 12 }) {
            0 => self.number(),
            1 => pick(&mut self.style, &["#seven", "7", "0x7 : i64", "7.", "7.0 : f64", "unit"])
                .into(),
            2 => self.string() + pick(&mut self.style, &["", " : none", " : i32"]),
            3 => format!("@{}", self.name()),
            4 => format!(
                "@{}{}@{}",
                self.name(),
                pick(&mut self.style, &["::", " :: "]),
                self.name()
            ),
            5 => self.elements(),
            6 => self.affine(),
            7 => self.location(),
            8 => self.ty(),
            9 => {
                let number = self.value.u32(..3);
                let held = [["", "unit"], ["7", "#seven"], ["[]", "[ ]"]][number as usize];
                format!(
                    "distinct[{}]<{}>",
                    self.unsigned(number.into()),
                    pick(&mut self.style, &held)
                )
            }
            10 => format!("dense_resource<{}> : {}", self.name(), self.inner(Self::ty)),
            11 => {
                let symbol =
                    pick(&mut self.style, &["#t.a", "#t<a>", "#t.a<\"b\">", "#t<a b>", "#t.a$"]);
                format!("{symbol}{}", pick(&mut self.value, &["", " : none", " : i32"]))
            }
            12..=14 => format!("[{}]", self.some(Self::attribute)),
            _ => format!(
                "{{{}}}",
                self.some(|this| format!("{} = {}", this.name(), this.attribute()))
            ),
        }
    }
}
