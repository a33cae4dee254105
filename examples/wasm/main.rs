//! WebAssembly 2.0: whole modules, and a pass that counts calls.
//!
//! `cargo run --example wasm -- asm examples/wasm/data/tour.txt -o tour.wasm`, and then `dis`, `check`,
//! `stats`, `convert` or `count tour.wasm counted.wasm`

#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use opcodec::command::clap::{Command, arg, value_parser};
use opcodec::command::{Tool, WholeFile, files};
use opcodec_examples::wasm::counters::add_counters;
use opcodec_examples::wasm::module::Module;

fn main() -> ExitCode {
    let paths =
        [arg!(<INPUT>), arg!(<OUTPUT>)].map(|path| path.value_parser(value_parser!(PathBuf)));
    let count = Command::new("count").about("Make each function count its calls").args(paths);
    Tool(&[&WholeFile::<Module>::new("wasm")]).run(Command::new("wasm").subcommand(count), |all| {
        let path = |name| all.subcommand().and_then(|(_, own)| own.get_one::<PathBuf>(name));
        let (input, output) = path("INPUT").zip(path("OUTPUT")).expect("both are required");
        files::write(output, &files::with_bytes(input, |bytes| Ok(add_counters(bytes)?))?)
    })
}
