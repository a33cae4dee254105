//! The WebAssembly example beside wasmparser and wasmprinter, and its pass on ten times the code.

use std::hint::black_box;

use opcodec::{Body, File};
use opcodec_benches::wasm::{Totals, by_for_loop, by_visitor};
use opcodec_benches::{print_ratios, take_turns};
use opcodec_examples::wasm::counters::add_counters;
use opcodec_examples::wasm::module::{Module, Section};
use opcodec_tests::corpus;
use wasmparser::{FunctionBody, Parser, Payload, VisitOperator};

/// What an operand of wasmparser adds to the [`Totals`], by its name.
macro_rules! term {
    (memarg $value:ident) => {
        $value.offset
    };
    (relative_depth $value:ident) => {
        u64::from($value)
    };
    (function_index $value:ident) => {
        u64::from($value)
    };
    (local_index $value:ident) => {
        u64::from($value)
    };
    (global_index $value:ident) => {
        u64::from($value)
    };
    (type_index $value:ident) => {
        u64::from($value)
    };
    (table_index $value:ident) => {
        u64::from($value)
    };
    ($other:ident $value:ident) => {{
        let _ = $value;
        0
    }};
}

macro_rules! summing {
    ($(@$proposal:ident $op:ident $({ $($name:ident: $ty:ty),* })? => $visit:ident ($($arity:tt)*))*) => {
        $(summing!($visit $($($name: $ty),*)?);)*
    };
    (visit_i32_const $name:ident: $ty:ty) => { summing!(constant visit_i32_const $ty); };
    (visit_i64_const $name:ident: $ty:ty) => { summing!(constant visit_i64_const $ty); };
    (constant $visit:ident $ty:ty) => {
        #[inline]
        fn $visit(&mut self, value: $ty) {
            self.0.add(value as u64);
        }
    };
    ($visit:ident $($name:ident: $ty:ty),*) => {
        #[inline]
        fn $visit(&mut self $(, $name: $ty)*) {
            self.0.add(0 $(+ term!($name $name))*);
        }
    };
}

struct Peer(Totals);

impl<'a> VisitOperator<'a> for Peer {
    type Output = ();

    wasmparser::for_each_visit_operator!(summing);
}

fn bodies(file: &[u8]) -> impl Iterator<Item = FunctionBody<'_>> {
    Parser::new(0).parse_all(file).filter_map(|payload| match payload.unwrap() {
        Payload::CodeSectionEntry(body) => Some(body),
        _ => None,
    })
}

fn by_their_visitor(file: &[u8]) -> Totals {
    let mut peer = Peer(Totals::default());
    for body in bodies(file) {
        let mut code = body.get_operators_reader().unwrap();
        while !code.eof() {
            code.visit_operator(&mut peer).unwrap();
        }
    }
    peer.0
}

fn by_their_reader(file: &[u8]) {
    for body in bodies(file) {
        let mut code = body.get_operators_reader().unwrap();
        while !code.eof() {
            black_box(code.read().as_ref().unwrap());
        }
    }
}

/// Our listing does not indent blocks, so the peer is spared that work too.
fn by_wasmprinter(file: &[u8]) -> String {
    let mut text = String::new();
    let mut sink = wasmprinter::PrintFmtWrite(&mut text);
    wasmprinter::Config::new().indent_text("").print(file, &mut sink).unwrap();
    text
}

fn last_body(file: &[u8]) -> usize {
    let module = Module::from_bytes(file).unwrap();
    module.functions().last().unwrap().body.instructions().map(Result::unwrap).count()
}

fn reading(name: &str, file: &[u8]) {
    let totals = by_visitor(file);
    assert_eq!(totals, by_their_visitor(file));
    let race = |job| format!("{name}, {} operators: {job}", totals.count);
    take_turns(
        &race("decode"),
        &[
            ("opcodec", &|| _ = black_box(by_visitor(file))),
            ("opcodec, in a for loop", &|| by_for_loop(file)),
            ("opcodec, opening it and reading only the last body", &|| {
                _ = black_box(last_body(file))
            }),
            ("wasmparser's visitor", &|| _ = black_box(by_their_visitor(file))),
            ("wasmparser's read", &|| by_their_reader(file)),
        ],
    );
    take_turns(
        &race("list"),
        &[
            ("opcodec", &|| _ = black_box(Module::disassemble(file).unwrap())),
            ("wasmprinter", &|| _ = black_box(wasmprinter::print_bytes(file).unwrap())),
            ("wasmprinter, with no indentation", &|| _ = black_box(by_wasmprinter(file))),
        ],
    );
}

/// The code section of `file` alone, with `copies` of each function, and each body `length` times as long.
fn enlarged(file: &[u8], copies: usize, length: usize) -> Vec<u8> {
    let module = Module::from_bytes(file).unwrap();
    let longer = Vec::from_iter(module.functions().map(|it| it.body.bytes().repeat(length)));
    let is_code = |section: &Section| matches!(section, Section::Code(_));
    let Some(Section::Code(mut all)) = module.sections.into_iter().find(is_code) else { panic!() };
    for (code, longer) in all.value.value.iter_mut().zip(&longer) {
        code.0.value.body = Body::new(longer);
    }
    all.value.value = vec![all.value.value; copies].concat();
    Module { version: 1, sections: vec![Section::Code(all)] }.to_bytes().unwrap()
}

fn editing(name: &str, file: &[u8]) {
    let [usual, more, longer] = [(1, 1), (10, 1), (1, 10)].map(|it| enlarged(file, it.0, it.1));
    let count = |file| _ = black_box(add_counters(file).unwrap());
    take_turns(
        &format!("{name}: add a counter to each function, against ten modules"),
        &[
            // Passes of one length are as likely to be disturbed.
            ("opcodec", &|| (0..10).for_each(|_| count(&usual))),
            ("one module with ten times the functions", &|| count(&more)),
            ("one module whose functions are ten times as long", &|| count(&longer)),
        ],
    );
}

fn main() {
    let [esbuild, resvg, sqlite, ..] = corpus::npm_wasm().map(|path| corpus::read(&path));
    reading("esbuild", &esbuild);
    reading("resvg", &resvg);
    reading("SQLite", &sqlite);
    editing("SQLite", &sqlite);
    print_ratios();
}
