//! The command's time and memory on a large input, and on one that is ten times as large.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use opcodec::reflect::{Draft, Reflect};
use opcodec_module::{Linkage, Module, Target};
use opcodec_spirv::ModuleWriter;
use opcodec_tests::{corpus, tools};

const ROUNDS: usize = 3;

type Enlarge = fn(&[u8], u32) -> Vec<u8>;

/// The module's instructions `copies` times over, each copy with ids of its own.
fn spirv(file: &[u8], copies: u32) -> Vec<u8> {
    let module = opcodec_spirv::Module::new(file).unwrap();
    let (mut writer, mut draft) = (ModuleWriter::new(module.header().version), Draft::new());
    for copy in 0..copies {
        let offset = i128::from(copy * module.header().bound);
        for op in module.instructions().map(Result::unwrap) {
            let moved =
                op.map_numbers(&mut draft, |slot, id| slot.role.map_or(id, |_| id + offset));
            writer.push(&moved.unwrap()).unwrap();
        }
    }
    writer.finish()
}

/// The module with `copies` of each function.
fn bitcode(file: &[u8], copies: u32) -> Vec<u8> {
    let mut module = Module::read(file).unwrap();
    let defined = module.globals().filter(|(_, global)| global.body().is_some());
    for (index, mut global) in Vec::from_iter(defined.map(|(_, it)| it.clone()).enumerate()) {
        (global.linkage, global.comdat) = (Linkage::External, None);
        for copy in 1..copies {
            global.name = format!("copy {copy} of {index}").as_str().into();
            let id = module.add_function("", global.value_type());
            module[id] = global.clone();
        }
    }
    module.write(Target::Llvm22).unwrap().bytes
}

/// The least seconds and kibibytes of a run.
fn measure(command: &Path, arguments: &str, input: &Path) -> [f64; 2] {
    let report = input.with_extension("time");
    let run = |_| {
        let (mut time, start) = (Command::new("time"), std::time::Instant::now());
        time.args(["-f", "%M", "-o"]).args([&report, command]).args(arguments.split(' '));
        time.arg(input).stdout(Stdio::null());
        assert!(time.status().unwrap().success(), "{arguments} {input:?}");
        [
            start.elapsed().as_secs_f64(),
            fs::read_to_string(&report).unwrap().trim().parse().unwrap(),
        ]
    };
    (0..ROUNDS).map(run).reduce(|best, run| [0, 1].map(|at| f64::min(best[at], run[at]))).unwrap()
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    tools::output(Command::new(env!("CARGO")).args(["build", "--release", "-p", "opcodec-cli"]));
    let (command, folder) = (root.join("target/release/opcodec"), tempfile::tempdir().unwrap());
    let both = ["check", "check --deep", "convert -o -", "cfg", "dis", "asm -o -"];
    let formats: [(_, _, Enlarge, &[&str]); 2] = [
        ("SPIR-V", corpus::libclc_spirv().remove(0), spirv, &[]),
        ("bitcode", corpus::large_bitcode().remove(1), bitcode, &["convert --to llvm-22 -o -"]),
    ];
    for (format, path, enlarge, own) in formats {
        let inputs = [1, 10].map(|copies| {
            let input = folder.path().join(copies.to_string());
            fs::write(&input, enlarge(&corpus::read(&path), copies)).unwrap();
            input
        });
        let [small, large] = inputs.each_ref().map(|input| fs::metadata(input).unwrap().len());
        println!("{format}: {small} and {large} bytes, {:.1} x", large as f64 / small as f64);
        for &arguments in both.iter().chain(own) {
            let [small, large] = inputs.each_ref().map(|input| {
                let listing = input.with_extension("txt");
                if arguments.starts_with("asm") {
                    tools::output(
                        Command::new(&command).arg("dis").arg(input).arg("-o").arg(&listing),
                    );
                    return measure(&command, arguments, &listing);
                }
                measure(&command, arguments, input)
            });
            let [time, memory] = [0, 1].map(|at| large[at] / small[at]);
            println!(
                "  {arguments:26} {:6.2} s {time:5.1} x {:6.0} MiB {memory:5.1} x",
                large[0],
                large[1] / 1024.0
            );
        }
    }
}
