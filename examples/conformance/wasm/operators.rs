//! Operators, one by one: wasmparser judges their kinds, operands and lengths, and wasmprinter their names.

use std::collections::BTreeSet;
use std::convert::Infallible;

use opcodec::schema::{Class, Field, Schema};
use opcodec::{Body, File, Instruction, OperandVisitor, Scalar, Value};
use opcodec_examples::wasm::isa::Op;
use opcodec_examples::wasm::module::{Module, Section};
use wasmparser::{
    BinaryReader, BlockType, BrTable, HeapType, Ieee32, Ieee64, MemArg, Operator, OperatorsReader,
    Parser, Payload, V128, ValType, WasmFeatures,
};

/// The proposals that version 2.0 is made of, as wasmparser names them.
const PROPOSALS: [&str; 6] =
    ["mvp", "sign_extension", "saturating_float_to_int", "bulk_memory", "reference_types", "simd"];

/// An operand, or a piece of one. A float is its bits.
#[derive(Debug, PartialEq)]
enum Part {
    Number(i128),
    Name(&'static str),
    /// Only later versions have it.
    Later,
}

struct OurParts(Vec<Part>);

impl OperandVisitor for OurParts {
    type Error = Infallible;

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Infallible> {
        self.0.push(Part::Number(match scalar {
            Scalar::Unsigned(number) => number.into(),
            Scalar::Signed(number) => number.into(),
            Scalar::Unsigned128(number) => number as i128,
            Scalar::F32(number) => number.to_bits().into(),
            Scalar::F64(number) => number.to_bits().into(),
            other => panic!("no operator has {other:?}"),
        }));
        Ok(())
    }

    fn enter(&mut self, schema: &'static Schema, index: usize) -> Result<(), Infallible> {
        if schema.name != "Op" && !matches!(schema.class, Class::Group { .. }) {
            self.0.push(Part::Name(schema.variants[index].name));
        }
        Ok(())
    }

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        if field.name == "width" { Ok(()) } else { value.visit(self) }
    }
}

trait TheirParts {
    fn parts(&self) -> Vec<Part>;
}

macro_rules! their_parts {
    ($($($ty:ty),+ => |$it:pat_param| $parts:expr;)*) => {$($(
        impl TheirParts for $ty {
            fn parts(&self) -> Vec<Part> {
                let $it = self;
                Vec::from_iter($parts)
            }
        }
    )+)*};
}

their_parts! {
    u8, u32, i32, i64 => |&number| [Part::Number(number.into())];
    Ieee32, Ieee64 => |float| [Part::Number(float.bits().into())];
    V128 => |vector| [Part::Number(vector.i128())];
    [u8; 16] => |lanes| lanes.iter().flat_map(u8::parts);
    Vec<ValType> => |types| types.iter().flat_map(ValType::parts);
    BrTable<'_> => |table| {
        table.targets().map(Result::unwrap).chain([table.default()]).flat_map(|it| it.parts())
    };
    MemArg => |access| {
        let offset = u32::try_from(access.offset).map_or(vec![Part::Later], |it| it.parts());
        access.align.parts().into_iter().chain(offset)
    };
    BlockType => |&block| match block {
        BlockType::Empty => vec![Part::Name("void")],
        BlockType::Type(ty) => [Part::Name("result")].into_iter().chain(ty.parts()).collect(),
        BlockType::FuncType(index) => vec![Part::Name("type"), Part::Number(index.into())],
    };
    HeapType => |&heap| match heap {
        HeapType::FUNC => ValType::FUNCREF.parts(),
        HeapType::EXTERN => ValType::EXTERNREF.parts(),
        _ => vec![Part::Later],
    };
    ValType => |ty| {
        let names = ["i32", "i64", "f32", "f64", "v128", "funcref", "externref"];
        [names.into_iter().find(|name| *name == ty.to_string()).map_or(Part::Later, Part::Name)]
    };
}

macro_rules! operand_parts {
    (mvp $($operand:ident)*) => { [$($operand.parts()),*].into_iter().flat_map(|it: Vec<Part>| it).collect() };
    (sign_extension $($operand:ident)*) => { operand_parts!(mvp $($operand)*) };
    (saturating_float_to_int $($operand:ident)*) => { operand_parts!(mvp $($operand)*) };
    (bulk_memory $($operand:ident)*) => { operand_parts!(mvp $($operand)*) };
    (reference_types $($operand:ident)*) => { operand_parts!(mvp $($operand)*) };
    (simd $($operand:ident)*) => { operand_parts!(mvp $($operand)*) };
    ($later:ident $($operand:ident)*) => {{ $(let _ = $operand;)* vec![Part::Later] }};
}

macro_rules! describe_operators {
    ($(@$proposal:ident $op:ident $({ $($operand:ident: $ty:ty),* })? => $visit:ident ($($arity:tt)*))*) => {
        /// The proposal and the visitor's method of each operator.
        const OPERATORS: &[(&str, &str)] = &[$((stringify!($proposal), stringify!($visit))),*];

        /// The visitor's method and the operands.
        fn described(operator: &Operator) -> (&'static str, Vec<Part>) {
            match operator {
                $(Operator::$op $({ $($operand),* })? => {
                    (stringify!($visit), operand_parts!($proposal $($($operand)*)?))
                })*
                other => panic!("wasmparser does not list {other:?}"),
            }
        }
    };
}

wasmparser::for_each_operator!(describe_operators);

/// The name of our variant, with `_` for `.`, that a method of wasmparser's visitor stands for.
fn as_our_name(method: &'static str) -> &'static str {
    match &method["visit_".len()..] {
        "typed_select" | "typed_select_multi" => "select_",
        name => name,
    }
}

fn assert_same(ours: &Op, theirs: &Operator) {
    let (mut parts, (method, their_parts)) = (OurParts(Vec::new()), described(theirs));
    let Ok(()) = ours.visit(&mut parts);
    assert_eq!(ours.variant().name.replace('.', "_"), as_our_name(method));
    assert_eq!(parts.0, their_parts, "{theirs:?}");
}

/// Compares each operator in the functions of a module, and gives their number.
pub(super) fn compare(bytes: &[u8]) -> usize {
    let (mut text, mut config) = (String::new(), wasmprinter::Config::new());
    let (mut parser, features) = (Parser::new(0), WasmFeatures::WASM2 | WasmFeatures::MULTI_MEMORY);
    parser.set_features(features);
    config.indent_text("").features(features);
    let lines = config.offsets_and_lines(bytes, &mut text).unwrap();
    let mut lines = lines.filter_map(|(offset, line)| Some((offset?, line)));
    let mut bodies = parser.parse_all(bytes).filter_map(|payload| match payload.unwrap() {
        Payload::CodeSectionEntry(body) => Some(body),
        _ => None,
    });
    let mut count = 0;
    for function in Module::from_bytes(bytes).unwrap().functions() {
        let mut ours = function.body.instructions();
        let mut theirs = bodies.next().unwrap().get_operators_reader().unwrap();
        while !theirs.eof() {
            let offset = function.body.offset() + ours.position();
            assert_eq!(offset, theirs.original_position());
            let op = ours.next().unwrap().unwrap();
            assert_same(&op, &theirs.read().unwrap());
            // The text format writes the last `end` as a bracket.
            if !theirs.eof() {
                let (_, line) = lines.find(|&(at, _)| at == offset).unwrap();
                let mnemonic = op.variant().name.trim_end_matches('.');
                assert_eq!(line.split_whitespace().next(), Some(mnemonic));
            }
            count += 1;
        }
        assert!(ours.next().is_none());
    }
    assert!(bodies.next().is_none());
    count
}

/// An `if`, after which any operator can stand.
const OPENING: [u8; 2] = [0x04, 0x40];

/// The operator after [`OPENING`] and its length, if wasmparser finds one of version 2.0.
fn read_by_them(code: &[u8]) -> Option<(Operator<'_>, u64)> {
    // Version 2.0 reserves a zero in `memory.size` and `memory.grow`. We read the index that it became.
    let mut features = WasmFeatures::WASM2;
    features.set(WasmFeatures::MULTI_MEMORY, matches!(code[OPENING.len()], 0x3f | 0x40));
    let mut reader = OperatorsReader::new(BinaryReader::new_features(code, 0, features));
    let operator = reader.read().and_then(|_| reader.read()).ok()?;
    let length = reader.original_position() - OPENING.len() as u64;
    (!described(&operator).1.contains(&Part::Later)).then_some((operator, length))
}

/// Every byte, and each prefix with every number up to 511, both in one byte or two and padded.
fn opcodes() -> Vec<Vec<u8>> {
    let mut all = Vec::from_iter((0..=u8::MAX).map(|byte| vec![byte]));
    for prefix in [0xfc, 0xfd] {
        all.extend((0..0x80).map(|number| vec![prefix, number]));
        all.extend((0..512).map(|number| vec![prefix, number as u8 | 0x80, (number >> 7) as u8]));
    }
    all
}

/// A module that has a function for each of `bodies`. It need not be valid.
fn module_of(bodies: &[Vec<u8>]) -> Vec<u8> {
    let (types, code) = ("0,".repeat(bodies.len()), "locals [] {},".repeat(bodies.len()));
    let start = ".version 1\n.section Type([[] -> []])";
    let empty = format!("{start}\n.section Function([{types}])\n.section Code([{code}])");
    let empty = Module::assemble(empty).unwrap();
    let mut module = Module::from_bytes(&empty).unwrap();
    let Some(Section::Code(all)) = module.sections.last_mut() else { panic!() };
    for (code, body) in all.value.value.iter_mut().zip(bodies) {
        code.0.value.body = Body::new(body);
    }
    module.to_bytes().unwrap()
}

#[test]
fn the_opcodes_are_exactly_those_of_version_2_and_agree_on_random_operands() {
    let (mut random, mut seen, mut bodies) = (fastrand::Rng::with_seed(1), BTreeSet::new(), vec![]);
    for opcode in opcodes().iter().flat_map(|opcode| [opcode; 200]) {
        let operands = std::iter::repeat_with(|| match random.u8(..6) {
            0 | 1 => random.u8(..4),
            2 => [0x40, 0x6f, 0x70, 0x7b, 0x7c, 0x7d, 0x7e, 0x7f][random.usize(..8)],
            3 => 0x80,
            _ => random.u8(..),
        });
        let code = Vec::from_iter(OPENING.iter().chain(opcode).copied().chain(operands.take(20)));
        let mut decoder = Op::decode_all(&code[OPENING.len()..]);
        let (ours, theirs) = match (decoder.next().unwrap(), read_by_them(&code)) {
            (Ok(ours), Some((theirs, length))) if length == decoder.position() => (ours, theirs),
            (Err(_), None) => continue,
            (ours, theirs) => panic!("{code:02x?} is {ours:?} to us, and {theirs:?} to them"),
        };
        assert_same(&ours, &theirs);
        seen.insert(described(&theirs).0);
        let ends = match ours {
            Op::Block(_) | Op::Loop(_) | Op::If(_) => 3,
            Op::End => 1,
            _ => 2,
        };
        let operator = &code[..OPENING.len() + decoder.position() as usize];
        bodies.push([operator, &[0x0b; 3][..ends]].concat());
    }
    let wanted = OPERATORS.iter().filter(|(proposal, _)| PROPOSALS.contains(proposal));
    assert_eq!(seen, wanted.map(|&(_, method)| method).collect());
    let names = BTreeSet::from_iter(seen.into_iter().map(as_our_name));
    assert_eq!(names.len(), Op::SCHEMA.variants.len());

    let module = module_of(&bodies);
    assert!(compare(&module) > 3 * bodies.len());
    assert!(Module::assemble(Module::disassemble(&module).unwrap()).unwrap() == module);
}
