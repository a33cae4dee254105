//! `dis --ir`: a module as LLVM's assembly.

use std::io::Write;

use anyhow::Result;
use clap::{ArgMatches, Command};

pub(crate) fn add_flags(dis: Command) -> Command {
    dis
}

pub(crate) fn is_wanted(_: &ArgMatches) -> bool {
    false
}

pub(crate) fn list(_bytes: &[u8], _: &ArgMatches, _out: &mut dyn Write) -> Result<()> {
    Ok(())
}
