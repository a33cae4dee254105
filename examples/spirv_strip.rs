//! Strips the debug information from a SPIR-V module.
//!
//! `cargo run --example spirv_strip -- examples/data/ripple.spv stripped.spv`

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use opcodec_spirv::Module;

pub(crate) fn strip(bytes: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    Ok(Module::new(bytes)?.strip_debug_info()?)
}

fn run() -> Result<(), Box<dyn Error>> {
    let [_, input, output] = &*env::args_os().collect::<Vec<_>>() else {
        return Err("usage: spirv_strip INPUT OUTPUT".into());
    };
    let before = fs::read(input)?;
    let after = strip(&before)?;
    fs::write(output, &after)?;
    println!("{} bytes, down from {}", after.len(), before.len());
    Ok(())
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[test]
fn only_the_debug_instructions_go() {
    let listing = |bytes: &[u8]| -> Vec<String> {
        Module::new(bytes).unwrap().instructions().map(|op| op.unwrap().to_string()).collect()
    };
    let shader = include_bytes!("data/ripple.spv");
    let mut expected = listing(shader);
    let debug = ["OpString", "OpSource", "OpName", "OpMemberName", "OpLine"];
    expected.retain(|line| !debug.iter().any(|name| line.contains(name)));
    assert_eq!(listing(&strip(shader).unwrap()), expected);
}
