//! Machine instructions for each instruction of a format, or each bitcode record, counted by callgrind.
//!
//! Noise cannot move these figures, so tune by them. The program runs itself under valgrind once for
//! each job. An argument keeps to the jobs whose names hold it.

use std::env;
use std::hint::black_box;
use std::mem::forget;
use std::process::Command;

use opcodec::{File, Instruction};
use opcodec_benches::spirv::{by_for_loop, by_selective_visitor, by_try_each};
use opcodec_benches::{riscv, wasm};
use opcodec_bitcode::bitstream::{Entry, Totals};
use opcodec_bitcode::{Reader, text};
use opcodec_examples::riscv::isa;
use opcodec_examples::wasm::module::Module as Wasm;
use opcodec_spirv::{Module, ModuleWriter};
use opcodec_tests::{corpus, tools};

/// The variable that names the job of a run under valgrind.
const JOB: &str = "OPCODEC_COUNTED_JOB";

/// A job gets its file, and does the work to be counted inside [`counted`].
type Job = (&'static str, fn(&[u8]));

/// The instructions or records in a file.
type Count = fn(&[u8]) -> usize;

const SPIRV: [Job; 5] = [
    ("SPIR-V check", |file| counted(|| Module::new(file).unwrap().check(false).is_ok())),
    ("SPIR-V sum, in a for loop", |file| counted(|| by_for_loop(file))),
    ("SPIR-V sum, through try_each", |file| counted(|| by_try_each(file))),
    ("SPIR-V decorations and entry points", |file| counted(|| by_selective_visitor(file))),
    ("SPIR-V encode", encode_spirv),
];

const BITCODE: [Job; 6] = [
    ("bitcode walk, with a checksum", |file| counted(|| Totals::of(file).is_ok())),
    ("bitcode check", |file| counted(|| Reader::new(file).unwrap().check().is_ok())),
    ("bitcode typed decode, through next", |file| counted(|| records_in(file) > 0)),
    ("bitcode dis", |file| counted(|| list_bitcode(file))),
    ("bitcode resolve", |file| counted(|| opcodec_module::Module::read(file).map(forget).is_ok())),
    ("bitcode write a module", write_module),
];

const RISCV: [Job; 1] = [("RISC-V decode, in a for loop", decode_riscv)];

const WASM: [Job; 2] = [
    ("WebAssembly decode, by dispatch", |file| counted(|| wasm::by_visitor(file).count > 0)),
    ("WebAssembly dis", |file| counted(|| Wasm::disassemble(file).is_ok())),
];

/// Callgrind counts inside this function alone.
#[inline(never)]
fn counted_work(work: &dyn Fn() -> bool) {
    assert!(black_box(work)());
}

fn counted(work: impl Fn() -> bool) {
    counted_work(&work);
}

fn encode_spirv(file: &[u8]) {
    let module = Module::new(file).unwrap();
    let ops: Vec<_> = module.instructions().map(Result::unwrap).collect();
    counted(|| {
        let mut writer = ModuleWriter::with_header(module.header());
        ops.iter().all(|op| writer.push(op).is_ok()) && writer.finish().len() == file.len()
    });
}

fn write_module(file: &[u8]) {
    let module = opcodec_module::Module::read(file).unwrap();
    counted(|| module.write(opcodec_module::Target::Llvm22).is_ok());
}

fn decode_riscv(code: &[u8]) {
    counted(|| {
        riscv::decode(code);
        true
    });
}

fn records_in(file: &[u8]) -> usize {
    let (mut reader, mut count) = (Reader::new(file).unwrap(), 0);
    while let Some(item) = reader.next().unwrap() {
        count += usize::from(matches!(item.entry, Entry::Record(_)));
    }
    count
}

fn list_bitcode(file: &[u8]) -> bool {
    let (mut listing, mut length) = (text::Listing::new(file).unwrap(), 0);
    while let Some(part) = listing.next_part().unwrap() {
        length += part.len();
    }
    length > 0
}

fn machine_instructions(job: &str) -> f64 {
    let report = tempfile::NamedTempFile::new().unwrap();
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=callgrind", "--toggle-collect=*counted_work*"]);
    valgrind.arg(format!("--callgrind-out-file={}", report.path().display()));
    tools::output(valgrind.arg(env::current_exe().unwrap()).env(JOB, job));
    let report = String::from_utf8(corpus::read(report.path())).unwrap();
    let total = report.lines().find_map(|line| line.strip_prefix("summary: ")?.parse().ok());
    total.filter(|&total| total > 0.0).expect("callgrind has counted the job")
}

fn main() {
    let spirv = corpus::read(&corpus::libclc_spirv()[0]);
    let bitcode = corpus::read(&corpus::large_bitcode()[0]);
    let filter =
        env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let instructions_in = |file: &[u8]| Module::new(file).unwrap().instructions().count();
    let formats: [(&[Job], _, Count); 4] = [
        (&SPIRV, spirv, instructions_in),
        (&BITCODE, bitcode, records_in),
        (&RISCV, riscv::code(), |code| isa::Op::decode_all(code).count()),
        (&WASM, corpus::read(&corpus::npm_wasm()[0]), |file| wasm::by_visitor(file).count as usize),
    ];
    for (jobs, file, items_in) in formats {
        for (name, job) in jobs {
            match env::var(JOB) {
                Ok(wanted) if wanted == *name => job(&file),
                Err(_) if name.contains(&filter) => {
                    println!(
                        "{name:40} {:6.0}",
                        machine_instructions(name) / items_in(&file) as f64
                    );
                }
                _ => {}
            }
        }
    }
}
