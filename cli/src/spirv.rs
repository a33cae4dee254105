//! The subcommands on SPIR-V.

use std::borrow::Cow;
use std::env;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command};
use opcodec::command::{FileFormat, ListOptions, Stats, counted};
use opcodec::graph::Graph;
use opcodec::schema::Schema;
use opcodec::{Instruction, Value};
use opcodec_spirv::text::{Assembler, Disassembler, Environment, from_hex, is_hex};
use opcodec_spirv::{Header, Module, ModuleWriter};

const DIS_FLAGS: [(&str, &str); 9] = [
    ("raw-id", "Show ids as numbers, in place of friendly names"),
    ("no-header", "Leave out the header's comments"),
    ("no-indent", "Do not line the instructions up"),
    ("color", "Use colour in a pipe too"),
    ("no-color", "Use no colour on a terminal"),
    ("comment", "Add headings, and show decorations beside their ids"),
    ("nested-indent", "Indent blocks by their depth in structured control flow"),
    ("reorder-blocks", "List blocks in the order of structured control flow"),
    ("handle-unknown-opcodes", "List unknown instructions as OpUnknown, which is the default"),
];

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).action(ArgAction::SetTrue)
}

/// As in `spirv-dis`, a file that `-o` names gets no colour.
fn wants_color(options: &ListOptions<'_>) -> bool {
    if options.flags.get_flag("color") {
        let output = options.flags.get_one::<PathBuf>("output");
        return options.to_terminal || output.is_some_and(|path| path.as_os_str() == "-");
    }
    let is_unwanted = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    options.to_terminal && !is_unwanted && !options.flags.get_flag("no-color")
}

pub(crate) struct Spirv;

impl FileFormat for Spirv {
    fn name(&self) -> &'static str {
        "spirv"
    }

    fn title(&self) -> &'static str {
        "SPIR-V"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["spv"]
    }

    fn has_magic(&self, start: &[u8]) -> bool {
        Header::has_magic(start) || is_hex(start)
    }

    fn binary<'f>(&self, file: &'f [u8]) -> Result<Cow<'f, [u8]>> {
        Ok(if is_hex(file) { from_hex(file)?.into() } else { file.into() })
    }

    fn check(&self, bytes: &[u8], strict: bool) -> Result<String> {
        Ok(counted(Module::new(bytes)?.check(strict)?, "instruction"))
    }

    fn verify(&self, bytes: &[u8]) -> Result<()> {
        Ok(Module::new(bytes)?.verify()?)
    }

    fn graphs(&self, bytes: &[u8], wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Graph>> {
        Ok(Module::new(bytes)?.graphs(wanted)?)
    }

    fn sets(&self) -> Vec<&'static Schema> {
        vec![opcodec_spirv::Op::SCHEMA]
    }

    fn stats(&self, bytes: &[u8]) -> Result<Stats> {
        let mut stats = Stats::new("spirv");
        for op in Module::new(bytes)?.instructions() {
            let op = op?;
            stats.count(op.variant().name);
            stats.unknown += u64::from(op.has_unknown());
        }
        Ok(stats)
    }

    fn add_flags(&self, subcommand: Command) -> Command {
        match subcommand.get_name() {
            "dis" => subcommand.args(DIS_FLAGS.map(|(name, help)| match name {
                "color" => switch(name, help).overrides_with("no-color"),
                _ => switch(name, help),
            })),
            "asm" => {
                let names =
                    PossibleValuesParser::new(Environment::ALL.iter().map(|each| each.name));
                let target = Arg::new("target-env").long("target-env").value_name("ENV");
                subcommand
                    .arg(target.value_parser(names).help("The client, which decides the version"))
                    .arg(switch("preserve-numeric-ids", "Keep the number of an id such as %12"))
            }
            _ => subcommand,
        }
    }

    fn list(&self, bytes: &[u8], options: &ListOptions<'_>, out: &mut dyn Write) -> Result<()> {
        let is_given = |flag| options.flags.get_flag(flag);
        let disassembler = Disassembler::new()
            .raw_ids(is_given("raw-id"))
            .header(!is_given("no-header"))
            .indent(!is_given("no-indent"))
            .nested_indent(is_given("nested-indent"))
            .reorder_blocks(is_given("reorder-blocks"))
            .comments(is_given("comment"))
            .offsets(options.offsets)
            .color(wants_color(options))
            .escapes_controls(options.to_terminal);
        disassembler
            .write(&Module::new(bytes)?, out)
            .map_err(|error| error.downcast::<opcodec::Error>().map_or_else(Into::into, Into::into))
    }

    fn lists_in_color(&self) -> bool {
        true
    }

    fn is_listing(&self, text: &[u8]) -> bool {
        Assembler::is_listing(text)
    }

    fn assemble(&self, text: &[u8], flags: &ArgMatches) -> Result<Vec<u8>> {
        let assembler =
            Assembler::new().preserve_numeric_ids(flags.get_flag("preserve-numeric-ids"));
        let target =
            flags.get_one::<String>("target-env").and_then(|name| Environment::named(name));
        Ok(target.map_or(assembler, |target| assembler.version(target.version)).assemble(text)?)
    }

    fn default_output(&self) -> Option<&'static str> {
        Some("out.spv")
    }

    fn convert(&self, bytes: &[u8], _: &ArgMatches) -> Result<Vec<u8>> {
        let module = Module::new(bytes)?;
        let mut writer = ModuleWriter::with_header(module.header());
        module.instructions().try_for_each(|op| writer.push(&op?))?;
        Ok(writer.finish())
    }
}
