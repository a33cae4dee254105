//! The subcommands on SPIR-V.

use std::io::Write;

use anyhow::Result;
use clap::ArgMatches;
use opcodec::command::{FileFormat, Listing, Stats, counted};
use opcodec::{Instruction, Value};
use opcodec_spirv::{Header, Module, ModuleWriter};

pub(crate) struct Spirv;

impl FileFormat for Spirv {
    fn name(&self) -> &'static str {
        "spirv"
    }

    fn title(&self) -> &'static str {
        "SPIR-V"
    }

    fn has_magic(&self, start: &[u8]) -> bool {
        Header::has_magic(start)
    }

    fn check(&self, bytes: &[u8], strict: bool) -> Result<String> {
        let module = Module::new(bytes)?;
        let mut instructions =
            if strict { module.instructions().strict() } else { module.instructions() };
        let count = instructions.try_fold(0, |count, op| op.map(|_| count + 1))?;
        Ok(counted(count, "instruction"))
    }

    fn stats(&self, bytes: &[u8]) -> Result<Stats> {
        let mut stats = Stats { format: "spirv", ..Stats::default() };
        for op in Module::new(bytes)?.instructions() {
            let op = op?;
            stats.count(op.variant().name);
            stats.unknown += u64::from(op.has_unknown());
        }
        Ok(stats)
    }

    fn list(&self, bytes: &[u8], _: &Listing<'_>, out: &mut dyn Write) -> Result<()> {
        let module = Module::new(bytes)?;
        writeln!(out, "{}", module.header())?;
        module.instructions().try_for_each(|op| Ok(writeln!(out, "{}", op?)?))
    }

    fn convert(&self, bytes: &[u8], _: &ArgMatches) -> Result<Vec<u8>> {
        let module = Module::new(bytes)?;
        let mut writer = ModuleWriter::with_header(module.header());
        module.instructions().try_for_each(|op| writer.push(&op?))?;
        Ok(writer.finish())
    }
}
