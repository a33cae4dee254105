//! SPIR-V decoding, encoding and text, beside SPIRV-Tools, rspirv, rspirv2 and spirt.

use std::hint::black_box;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use divan::Bencher;
use opcodec_benches::spirv::{by_for_loop, by_selective_visitor, by_try_each};
use opcodec_benches::{print_ratios, record, reported, run};
use opcodec_spirv::text::{Assembler, Disassembler};
use opcodec_spirv::{Module, ModuleWriter, Op};
use opcodec_tests::{corpus, tools};
use rspirv::binary::{Assemble, Consumer, ParseAction};

const INPUTS: [&str; 2] = ["corpus", "libclc"];
const BASELINE_PASSES: &str = "5";

type Files = Vec<(PathBuf, Vec<u8>)>;

/// Only the modules that every peer can read, so that all do the same work.
fn files(input: &str) -> &'static Files {
    fn readable(paths: impl IntoIterator<Item = PathBuf>) -> Files {
        let files = paths.into_iter().map(|path| (path.clone(), corpus::read(&path)));
        let by_all = |bytes: &[u8]| {
            rspirv::dr::load_bytes(bytes).is_ok() && by_rspirv2(bytes) && by_spirt(bytes)
        };
        files.filter(|(_, bytes)| by_all(bytes)).collect()
    }
    static CORPUS: LazyLock<Files> =
        LazyLock::new(|| readable(corpus::spirv_modules().into_iter().map(|(path, _)| path)));
    static LIBCLC: LazyLock<Files> = LazyLock::new(|| readable(corpus::libclc_spirv()));
    if input == "corpus" { &CORPUS } else { &LIBCLC }
}

fn by_opcodec_unread(bytes: &[u8]) -> bool {
    Module::new(bytes).unwrap().instructions().all(|op| black_box(&op).is_ok())
}

/// Its streaming parser, which is faster than its loader.
fn by_rspirv(bytes: &[u8]) -> bool {
    struct Discard;

    impl Consumer for Discard {
        fn initialize(&mut self) -> ParseAction {
            ParseAction::Continue
        }

        fn finalize(&mut self) -> ParseAction {
            ParseAction::Continue
        }

        fn consume_header(&mut self, _: rspirv::dr::ModuleHeader) -> ParseAction {
            ParseAction::Continue
        }

        fn consume_instruction(&mut self, instruction: rspirv::dr::Instruction) -> ParseAction {
            black_box(instruction);
            ParseAction::Continue
        }
    }

    rspirv::binary::parse_bytes(bytes, &mut Discard).is_ok()
}

/// Loading decodes each instruction once, to check it.
fn by_rspirv2(bytes: &[u8]) -> bool {
    black_box(rspirv2::module::Module::<rspirv2::core::inst_set::CoreInstSet>::from_bytes(bytes))
        .is_ok()
}

fn by_spirt(bytes: &[u8]) -> bool {
    let parser = spirt::spv::read::ModuleParser::read_from_spv_bytes(bytes.to_vec());
    parser.is_ok_and(|mut parser| parser.all(|instruction| black_box(&instruction).is_ok()))
}

macro_rules! decoders {
    ($($function:ident: $name:literal, $decode:ident;)*) => {$(
        #[divan::bench(args = INPUTS, sample_count = 20)]
        fn $function(bencher: Bencher, input: &str) {
            let files = files(input);
            let pass = || assert!(files.iter().all(|(_, bytes)| $decode(bytes)));
            run(bencher, &format!("decode {input}"), $name, pass);
        }
    )*};
}

decoders! {
    decode_opcodec: "opcodec", by_for_loop;
    decode_opcodec_lending: "opcodec, through try_each", by_try_each;
    decode_opcodec_selective: "opcodec, decorations and entry points", by_selective_visitor;
    decode_opcodec_unread: "opcodec, operands not summed", by_opcodec_unread;
    decode_rspirv: "rspirv", by_rspirv;
    decode_rspirv2: "rspirv2", by_rspirv2;
    decode_spirt: "spirt", by_spirt;
}

#[divan::bench(args = INPUTS, sample_count = 20)]
fn encode_opcodec(bencher: Bencher, input: &str) {
    let modules: Vec<_> =
        files(input).iter().map(|(_, bytes)| Module::new(bytes).unwrap()).collect();
    let decoded: Vec<Vec<Op>> =
        modules.iter().map(|module| module.instructions().map(Result::unwrap).collect()).collect();
    run(bencher, &format!("encode {input}"), "opcodec", || {
        for (module, ops) in modules.iter().zip(&decoded) {
            let mut writer = ModuleWriter::with_header(module.header());
            ops.iter().for_each(|op| writer.push(op).unwrap());
            black_box(writer.finish());
        }
    });
}

#[divan::bench(args = INPUTS, sample_count = 20)]
fn encode_rspirv(bencher: Bencher, input: &str) {
    let modules: Vec<_> =
        files(input).iter().map(|(_, bytes)| rspirv::dr::load_bytes(bytes).unwrap()).collect();
    run(bencher, &format!("encode {input}"), "rspirv", || {
        modules.iter().for_each(|module| drop(black_box(module.assemble())));
    });
}

fn listings(input: &str, disassembler: Disassembler) -> impl Iterator<Item = Vec<u8>> {
    let modules = files(input).iter().map(|(_, bytes)| Module::new(bytes).unwrap());
    modules.map(move |module| disassembler.list(&module).unwrap())
}

/// The baseline lists with raw ids, and assembles that listing.
#[divan::bench(args = INPUTS, sample_count = 20)]
fn text_listed(bencher: Bencher, input: &str) {
    let pass = || listings(input, Disassembler::new().raw_ids(true)).map(black_box).count();
    run(bencher, &format!("to text {input}"), "opcodec", pass);
}

#[divan::bench(args = INPUTS, sample_count = 20)]
fn text_listed_with_names(bencher: Bencher, input: &str) {
    let pass = || listings(input, Disassembler::new()).map(black_box).count();
    run(bencher, &format!("to text {input}"), "opcodec, friendly names", pass);
}

fn assemble_all(bencher: Bencher, input: &str, race: &str, assembler: Assembler) {
    let texts: Vec<_> = listings(input, Disassembler::new().raw_ids(true)).collect();
    run(bencher, &format!("{race} {input}"), "opcodec", || {
        texts.iter().for_each(|text| drop(black_box(assembler.assemble(text).unwrap())));
    });
}

#[divan::bench(args = INPUTS, sample_count = 20)]
fn text_assembled(bencher: Bencher, input: &str) {
    assemble_all(bencher, input, "from text", Assembler::new());
}

#[divan::bench(args = INPUTS, sample_count = 20)]
fn text_assembled_with_ids_preserved(bencher: Bencher, input: &str) {
    let assembler = Assembler::new().preserve_numeric_ids(true);
    assemble_all(bencher, input, "from text, ids preserved,", assembler);
}

/// It times itself, once for the whole benchmark.
#[divan::bench(args = INPUTS, sample_count = 1, sample_size = 1)]
fn whole_run_of_spirv_tools(input: &str) {
    let mut baseline = Command::new(corpus::path_from_env("OPCODEC_SPV_PARSE"));
    let paths = files(input).iter().map(|(path, _)| path);
    let report = tools::text(baseline.args(["--bench", BASELINE_PASSES]).args(paths));
    let size = format!(
        "{} files, {} instructions",
        reported(&report, "files"),
        reported(&report, "instructions")
    );
    record(
        &format!("decode {input}"),
        &format!("spvBinaryParse ({size})"),
        reported(&report, "parse_s"),
    );
    assert_eq!(reported(&report, "as_files"), reported(&report, "files"));
    for (race, peer, key) in [
        ("to text", "spvBinaryToText", "dis_s"),
        ("from text", "spvTextToBinary", "as_renumber_s"),
        ("from text, ids preserved,", "spvTextToBinary", "as_s"),
    ] {
        record(&format!("{race} {input}"), peer, reported(&report, key));
    }
}

fn main() {
    divan::main();
    print_ratios();
}
