//! What a set of 500 opcodes costs to compile: derived, hand-written, and with deku and binrw. Also
//! what all of SPIR-V costs, beside rspirv.
//!
//! Each contender is a crate that exports a decoder and an encoder. Its dependencies are built
//! before the clock starts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use opcodec_benches::{print_ratios, record};
use opcodec_tests::tools;

const OPCODES: usize = 500;
const TURNS: usize = 2;

/// Each variant's operand types: none to four, with the first two kinds the most common.
fn variants() -> Vec<Vec<&'static str>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut operands = || {
        let registers = ["u8"].repeat(random.usize(..=3));
        let constant =
            [None, None, Some("u16"), Some("i16"), Some("u32"), Some("i32"), Some("i64")];
        registers.into_iter().chain(constant[random.usize(..constant.len())]).collect()
    };
    (0..OPCODES).map(|_| operands()).collect()
}

/// A line for each variant, made from its number and what `field` makes of its fields.
fn lines(field: impl Fn(usize, &str) -> String, line: impl Fn(usize, String) -> String) -> String {
    let fields = |types: &[&str]| types.iter().enumerate().map(|(at, ty)| field(at, ty)).collect();
    variants().iter().enumerate().map(|(code, types)| line(code, fields(types)) + "\n").collect()
}

fn declaration(attributes: &str, of_variant: impl Fn(usize) -> String) -> String {
    let variants = lines(
        |at, ty| format!("f{at}: {ty}, "),
        |code, fields| match &*fields {
            "" => format!("{} Op{code},", of_variant(code)),
            _ => format!("{} Op{code} {{ {fields} }},", of_variant(code)),
        },
    );
    format!("{attributes} pub enum Op {{\n{variants}}}\n")
}

fn by_hand() -> String {
    let decode = lines(
        |at, ty| format!("f{at}: {ty}::from_le_bytes(take(code)?), "),
        |code, fields| format!("{code} => Op::Op{code} {{ {fields} }},"),
    );
    let patterns =
        lines(|at, _| format!("f{at}, "), |code, fields| format!("Op::Op{code} {{ {fields} }}"));
    let bodies = lines(
        |at, _| format!("out.extend_from_slice(&f{at}.to_le_bytes()); "),
        |code, fields| format!("{{ out.extend_from_slice(&{code}u16.to_le_bytes()); {fields} }}"),
    );
    let encode: Vec<_> = patterns
        .lines()
        .zip(bodies.lines())
        .map(|(left, right)| format!("{left} => {right}"))
        .collect();
    let (declaration, encode) = (declaration("", |_| String::new()), encode.join("\n"));
    format!(
        "{declaration}
        fn take<const N: usize>(code: &mut &[u8]) -> Option<[u8; N]> {{
            let (bytes, rest) = code.split_first_chunk()?;
            *code = rest;
            Some(*bytes)
        }}
        pub fn decode(code: &mut &[u8]) -> Option<Op> {{
            Some(match u16::from_le_bytes(take(code)?) {{ {decode} _ => return None }})
        }}
        pub fn encode(op: &Op, out: &mut Vec<u8>) {{ match op {{ {encode} }} }}"
    )
}

fn derived(keys: &str) -> String {
    let attributes = format!("#[derive(Instruction)] #[op(format = Tagged<Bytes, u16>, {keys})]");
    declaration(&attributes, |_| String::new())
        + "use opcodec::{Bytes, Encoder, Error, Instruction, Reader, Tagged};
        pub fn decode(code: &mut Reader<Bytes>) -> Result<Op, Error> { Op::decode_from(code, &mut ()) }
        pub fn encode(op: &Op, out: &mut Encoder<Tagged<Bytes, u16>>) -> Result<(), Error> { out.push(op) }"
}

fn with_deku() -> String {
    let attributes =
        "#[derive(DekuRead, DekuWrite)] #[deku(id_type = \"u16\", endian = \"little\")]";
    declaration(attributes, |code| format!("#[deku(id = {code})]"))
        + "use deku::prelude::*;
        pub fn decode(code: &[u8]) -> Result<Op, DekuError> { Ok(Op::from_bytes((code, 0))?.1) }
        pub fn encode(op: &Op) -> Result<Vec<u8>, DekuError> { op.to_bytes() }"
}

fn with_binrw() -> String {
    let attributes = "#[derive(BinRead, BinWrite)] #[brw(little)]";
    declaration(attributes, |code| format!("#[brw(magic = {code}u16)]"))
        + "use {binrw::{BinRead, BinResult, BinWrite}, std::io::Cursor};
        pub fn decode(code: &mut Cursor<&[u8]>) -> BinResult<Op> { Op::read(code) }
        pub fn encode(op: &Op, out: &mut Cursor<Vec<u8>>) -> BinResult<()> { op.write(out) }"
}

/// A crate with this dependency and no code.
fn project(dependency: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("build-time");
    let manifest = format!(
        "[workspace]\n[package]\nname = 'set'\nedition = '2024'\n[dependencies]\n{dependency}"
    );
    fs::create_dir_all(root.join("src")).expect("the folder can be made");
    fs::write(root.join("Cargo.toml"), manifest).expect("the manifest can be saved");
    fs::write(root.join("src/lib.rs"), "").expect("the source can be saved");
    root
}

/// The seconds that a command of cargo takes.
fn cargo(root: &Path, command: &str) -> f64 {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(command.split(' ')).current_dir(root).env("CARGO_TARGET_DIR", "target");
    let start = Instant::now();
    tools::output(cargo.env("CARGO_INCREMENTAL", "0").env("RUSTC_WRAPPER", ""));
    start.elapsed().as_secs_f64()
}

fn race(contender: &str, dependency: &str, source: &str) {
    for command in ["check", "build --release"] {
        let root = project(dependency);
        cargo(&root, command);
        for _ in 0..TURNS {
            fs::write(root.join("src/lib.rs"), source).expect("the source can be saved");
            let seconds = cargo(&root, command);
            println!("{contender}: cargo {command}: {seconds:.2} s");
            record(&format!("500 opcodes: cargo {command}"), contender, seconds);
        }
    }
}

/// Builds the package itself, which is then the only thing that is not built already.
fn race_library(contender: &str, package: &str, source: &str) {
    let root = project(&format!("{package} = {source}"));
    cargo(&root, "build --release");
    for _ in 0..TURNS {
        cargo(&root, &format!("clean --release -p {package}"));
        record("SPIR-V: cargo build --release", contender, cargo(&root, "build --release"));
    }
}

fn main() {
    let ours = concat!("opcodec.path = '", env!("CARGO_MANIFEST_DIR"), "/../runtime'");
    race("by hand", "", &by_hand());
    race("opcodec, with builder and handler", ours, &derived(""));
    race("opcodec", ours, &derived("no_builder, no_handler"));
    let spirv = concat!("{ path = '", env!("CARGO_MANIFEST_DIR"), "/../formats/spirv' }");
    race_library("opcodec", "opcodec-spirv", spirv);
    race_library("rspirv", "rspirv", "'0.13'");
    let deku = "deku = { version = '0.20', default-features = false, features = ['std'] }";
    race("deku", deku, &with_deku());
    race("binrw", "binrw = '0.15'", &with_binrw());
    print_ratios();
}
