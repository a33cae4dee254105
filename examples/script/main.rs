//! A small scripting language: closures, exceptions and stack traces, with no loop of its own.
//!
//! `compiler.rs` makes the file that `file.rs` declares, and `machine.rs` has the handlers. `programs/tour.script`
//! shows the language.
//!
//! ```text
//! cargo run --release --example script -- run examples/script/programs/tour.script
//! cargo run --example script -- compile examples/script/programs/tour.script tour.bin
//! cargo run --example script -- dis tour.bin
//! ```

#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use opcodec::command::anyhow::{Error, Result};
use opcodec::command::clap::{Command, arg, value_parser};
use opcodec::command::{Tool, WholeFile, files};
use opcodec::{File, Profile};
use opcodec_examples::script::compiler::compile;
use opcodec_examples::script::file::Script;
use opcodec_examples::script::machine::{Machine, prepare};

/// The file of a script, which can be compiled already.
fn compiled(input: &[u8]) -> Result<Vec<u8>> {
    if input.starts_with(b"\0") {
        return Ok(input.into());
    }
    compile(str::from_utf8(input)?).map_err(Error::from_boxed)
}

/// Runs a script, and adds what it prints to `output`. With a `profile`, it counts each step up to the first fault.
fn run(input: &[u8], profile: Option<&mut Profile>, output: &mut String) -> Result<()> {
    let bytes = compiled(input)?;
    let script = Script::from_bytes(&bytes)?;
    let (mut machine, mut prepared) = (Machine::new(&script), prepare(&script)?);
    let outcome = match profile {
        Some(profile) => {
            prepared.run_hooked(&mut machine, |_, next| profile.count(&next)).map(drop)
        }
        None => machine.run(&mut prepared),
    };
    output.push_str(&machine.output);
    outcome.map_err(|error| Error::msg(machine.explain(&script, &error)))
}

fn main() -> ExitCode {
    let [input, output] =
        [arg!(<INPUT>), arg!(<OUTPUT>)].map(|path| path.value_parser(value_parser!(PathBuf)));
    let command = Command::new("script").subcommands([
        Command::new("run").about("Run a script or its compiled file").arg(&input),
        Command::new("profile")
            .about("Run it, and tell which sequences are worth fusing")
            .arg(&input),
        Command::new("compile").about("Store a script as a file of code").args([input, output]),
    ]);
    Tool(&[&WholeFile::<Script>::new("script")]).run(command, |all| {
        let (name, own) = all.subcommand().expect("one is required");
        let path = |name| own.get_one::<PathBuf>(name).expect("it is required");
        if name == "compile" {
            return files::compile(path("INPUT"), path("OUTPUT"), compiled);
        }
        let (mut profile, mut printed) = ((name == "profile").then(Profile::new), String::new());
        let outcome =
            files::with_bytes(path("INPUT"), |input| run(input, profile.as_mut(), &mut printed));
        printed.extend(profile.map(|profile| profile.to_string()));
        files::print(|out| Ok(out.write_all(printed.as_bytes())?)).and(outcome)
    })
}
