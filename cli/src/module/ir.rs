//! `dis --ir`: a module as LLVM's assembly.

use std::io::Write;

use anyhow::{Result, bail};
use clap::{Arg, ArgAction, ArgMatches, Command};
use opcodec_module::LazyModule;

use super::each_module;

pub(crate) fn add_flags(dis: Command) -> Command {
    let ir = Arg::new("ir").long("ir").action(ArgAction::SetTrue).conflicts_with("offsets");
    let function = Arg::new("function").long("function").value_name("NAME").requires("ir");
    dis.arg(ir.help("Print LLVM's assembly, as llvm-dis does"))
        .arg(function.help("With --ir, load and print only this function"))
}

pub(crate) fn is_wanted(flags: &ArgMatches) -> bool {
    flags.get_flag("ir")
}

pub(crate) fn list(bytes: &[u8], flags: &ArgMatches, out: &mut dyn Write) -> Result<()> {
    let Some(name) = flags.get_one::<String>("function") else {
        return each_module(bytes, |lazy| list_module(lazy, out)).map(drop);
    };
    if !each_module(bytes, |lazy| list_function(lazy, name, out))?.contains(&true) {
        bail!("there is no function `{}`", name.escape_debug());
    }
    Ok(())
}

fn list_module(lazy: LazyModule<'_>, out: &mut dyn Write) -> Result<()> {
    let module = lazy.finish()?;
    module.assembly().write_to(out)?;
    // Freeing a large module takes a while, and the process need not wait for that to end.
    if module.globals().nth(1000).is_some() {
        _ = std::thread::Builder::new().spawn(move || drop(module));
    }
    Ok(())
}

/// Tells whether the module has the function.
fn list_function(mut lazy: LazyModule<'_>, name: &str, out: &mut dyn Write) -> Result<bool> {
    let module = lazy.module();
    let Some(id) = module.find(name).filter(|&id| module[id].function().is_some()) else {
        return Ok(false);
    };
    if !module[id].is_declaration() {
        lazy.load(id)?;
    }
    lazy.module().assembly().write_global_to(id, out)?;
    Ok(true)
}
