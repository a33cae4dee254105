//! The subcommands that resolve whole modules of bitcode.

mod graphs;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::error::ErrorKind::ArgumentConflict;
use clap::{Arg, ArgMatches, Command, value_parser};
use opcodec::command::files;
use opcodec_bitcode::MAGIC;
use opcodec_bitcode::bitstream::Cursor;
use opcodec_module::{LazyModule, Module, Target};

pub(crate) use graphs::graphs;

pub(crate) fn add_flags(convert: Command) -> Command {
    let to = Arg::new("to").long("to").value_name("RELEASE").value_parser(["llvm-22", "llvm-3.0"]);
    let api = Arg::new("android-api").long("android-api").value_name("N").requires("to");
    convert.arg(to.help("Resolve the module, and write it for this release")).arg(
        api.value_parser(value_parser!(u32).range(14..))
            .help("Put Android's wrapper around LLVM 3.0, for API 14 and up"),
    )
}

pub(crate) fn target(flags: &ArgMatches) -> Result<Option<Target>> {
    let (release, api) = (flags.get_one::<String>("to"), flags.get_one::<u32>("android-api"));
    Ok(match release.map(String::as_str) {
        None => None,
        Some("llvm-3.0") => Some(api.map_or(Target::Llvm3_0, |&api| Target::Android(api))),
        Some(_) if api.is_none() => Some(Target::Llvm22),
        Some(_) => bail!(clap::Error::raw(ArgumentConflict, "--android-api needs --to llvm-3.0\n")),
    })
}

/// Does `job` on each module of a file. If there are several, an error says which.
fn each_module<T>(
    bytes: &[u8],
    mut job: impl FnMut(LazyModule<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let modules = LazyModule::open_all(bytes)?;
    let is_alone = modules.len() == 1;
    let numbered = |(module, number)| match job(module) {
        outcome if is_alone => outcome,
        outcome => outcome.with_context(|| format!("module {number}")),
    };
    modules.into_iter().zip(1..).map(numbered).collect()
}

/// A bitstream of another kind has no module, and nothing more to check.
pub(crate) fn verify(bytes: &[u8]) -> Result<()> {
    if Cursor::new(bytes)?.magic() == MAGIC {
        each_module(bytes, |module| Ok(module.finish().map(drop)?))?;
    }
    Ok(())
}

pub(crate) fn convert(bytes: &[u8], target: Target) -> Result<Vec<u8>> {
    let modules = each_module(bytes, |module| Ok(module.finish()?.write(target)?))?;
    let count = modules.len();
    ensure!(
        count == 1 || target == Target::Llvm22,
        "it holds {count} modules, and a file of LLVM 3.0 has one"
    );
    let mut file = Vec::new();
    for written in modules {
        file.extend(&written.bytes[file.len().min(MAGIC.len())..]);
        for (what, count) in written.dropped.iter() {
            // A closed standard error is no reason to withhold the file.
            let _ = writeln!(std::io::stderr(), "dropped: {what} ({count})");
        }
    }
    Ok(file)
}

/// The columns that `llvm-nm` leaves for an address, which it takes from the architecture's name.
fn address_width(module: &Module) -> usize {
    let triple = module.triple.to_string();
    let architecture = triple.split('-').next().unwrap_or_default();
    let is_wide =
        architecture.contains("64") && !architecture.ends_with("_32") && architecture != "air64"
            || ["amdgcn", "s390x", "systemz", "sparcv9", "bpf", "bpfel", "bpfeb", "ve", "spirv"]
                .contains(&architecture);
    if is_wide { 16 } else { 8 }
}

pub(crate) fn symbols(path: &Path) -> Result<()> {
    let mut width = None;
    let modules = files::with_bytes(path, |bytes| {
        ensure!(Cursor::is_bitstream(bytes), "it is not LLVM bitcode");
        each_module(bytes, |lazy| {
            width.get_or_insert(address_width(lazy.module()));
            Ok(lazy.module().symbols())
        })
    })?;
    let mut symbols = modules.concat();
    symbols.sort_by(|left, right| left.name.cmp(&right.name));
    files::print(|out| {
        for symbol in symbols {
            let fill = if matches!(symbol.letter, 'U' | 'w') { " " } else { "-" };
            write!(out, "{} {} ", fill.repeat(width.unwrap_or_default()), symbol.letter)?;
            // Control characters would reach the terminal, or pass for further symbols.
            match str::from_utf8(&symbol.name) {
                Ok(name) if !name.contains(char::is_control) => writeln!(out, "{name}")?,
                _ => writeln!(out, "{}", symbol.name)?,
            }
        }
        Ok(())
    })
}
