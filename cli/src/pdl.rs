//! The subcommands on PDL: those of every format, and `opcodec pdl`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{ArgMatches, Args, Subcommand, ValueEnum};
use opcodec::command::files::{self, with_bytes};
use opcodec::command::{FileFormat, ListOptions, Stats, counted};
use opcodec::graph::Graph;
use opcodec::schema::Schema;
use opcodec::{Buffer, Encoder, Instruction, text};
use opcodec_pdl::bytecode::{Op, Version};
use opcodec_pdl::{Executor, Ir, Limits, Natives, Parts, Program};

use crate::foreign;

pub(crate) struct Pdl;

impl FileFormat for Pdl {
    fn name(&self) -> &'static str {
        "pdl"
    }

    fn title(&self) -> &'static str {
        "compiled PDL"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["pdlbc"]
    }

    fn has_magic(&self, start: &[u8]) -> bool {
        start.starts_with(&Program::MAGIC)
    }

    fn check(&self, bytes: &[u8], _strict: bool) -> Result<String> {
        let program = Program::from_bytes(bytes)?;
        let instructions = program.matcher().chain(program.rewriters()).count() as u64;
        let patterns = program.parts().patterns.len() as u64;
        Ok(format!("{}, {}", counted(instructions, "instruction"), counted(patterns, "pattern")))
    }

    /// Reading a program verifies it, so `check` has done this.
    fn verify(&self, bytes: &[u8]) -> Result<()> {
        Ok(Program::from_bytes(bytes).map(drop)?)
    }

    fn graphs(&self, bytes: &[u8], wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Graph>> {
        let graphs = Program::from_bytes(bytes)?.graphs();
        Ok(graphs.into_iter().filter(|graph| wanted(&graph.name)).collect())
    }

    fn sets(&self) -> Vec<&'static Schema> {
        vec![Op::SCHEMA]
    }

    fn stats(&self, bytes: &[u8]) -> Result<Stats> {
        let program = Program::from_bytes(bytes)?;
        let mut stats = Stats::new("pdl");
        for (_, op) in program.matcher().chain(program.rewriters()) {
            stats.count(op.variant().name);
        }
        stats.extra.insert("patterns".into(), program.parts().patterns.len().into());
        stats.extra.insert("constants".into(), program.parts().constants.len().into());
        Ok(stats)
    }

    fn list(&self, bytes: &[u8], options: &ListOptions<'_>, out: &mut dyn Write) -> Result<()> {
        let style = text::Listing::new().offsets(options.offsets);
        Ok(out.write_all(Program::from_bytes(bytes)?.listing(&style).as_bytes())?)
    }

    fn is_listing(&self, text: &[u8]) -> bool {
        text::Cursor::new(text).eat(".pdl")
    }

    fn assemble(&self, text: &[u8], _: &ArgMatches) -> Result<Vec<u8>> {
        Ok(Program::assemble(text)?.to_bytes()?)
    }

    fn convert(&self, bytes: &[u8], _: &ArgMatches) -> Result<Vec<u8>> {
        let program = Program::from_bytes(bytes)?;
        let encode = |code: &mut dyn Iterator<Item = (u32, Op<'_>)>| -> Result<Vec<u8>> {
            let mut encoder = Encoder::new(Buffer::new(), program.layout());
            for (_, op) in code {
                encoder.push(&op)?;
            }
            Ok(encoder.into_bytes())
        };
        let (matcher, rewriters) =
            (encode(&mut program.matcher())?, encode(&mut program.rewriters())?);
        Ok(Program::new(Parts { matcher, rewriters, ..program.parts().clone() })?.to_bytes()?)
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Compile `pdl_interp` in MLIR's generic syntax to a program
    Compile {
        /// The patterns: `@matcher` and `@rewriters`, alone or in a `module @patterns`
        file: PathBuf,
        /// The file to write. A failed run leaves it as it was
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
        /// The release whose opcodes and layouts to use
        #[arg(long, default_value = "22")]
        llvm: Release,
    },
    /// Print the matches of each op as JSON
    Match(Input),
    /// Apply the patterns until nothing changes, and print the result
    Run {
        #[command(flatten)]
        input: Input,
        /// Stop after N rewrites [default: 100,000, and 20 more for each op]
        #[arg(long, value_name = "N")]
        max_rewrites: Option<u64>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Release {
    #[value(name = "15")]
    Llvm15,
    #[value(name = "22")]
    Llvm22,
}

#[derive(Args)]
pub(crate) struct Input {
    /// `module @patterns` and `module @ir` in MLIR's generic syntax, or with --patterns the payload
    file: PathBuf,
    /// Take the patterns from this file, text or compiled
    #[arg(long, value_name = "P")]
    patterns: Option<PathBuf>,
    /// Register the native constraints and rewrites that MLIR's tests call
    #[arg(long)]
    test_natives: bool,
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Compile { file, output, llvm } => compile(&file, &output, llvm),
            Self::Match(input) => input.execute(|executor, ir| {
                let report = executor.report_matches(ir)?;
                files::print(|out| Ok(out.write_all(report.as_bytes())?))
            }),
            Self::Run { input, max_rewrites } => {
                input.execute(|executor, ir| rewrite(executor, ir, max_rewrites))
            }
        }
    }
}

fn compile(file: &Path, output: &Path, llvm: Release) -> Result<()> {
    let version = match llvm {
        Release::Llvm15 => Version::Llvm15,
        Release::Llvm22 => Version::Llvm22,
    };
    files::compile(file, output, |bytes| {
        Ok(parse(file, bytes, |text| Program::compile_for(text, version))?.to_bytes()?)
    })
}

fn rewrite(executor: &mut Executor<'_, Ir>, ir: &mut Ir, max_rewrites: Option<u64>) -> Result<()> {
    let mut limits = Limits::default();
    limits.rewrites = max_rewrites;
    let outcome = executor.rewrite_greedily(ir, limits)?;
    let printed = files::print(|out| Ok(writeln!(out, "{ir}")?));
    ensure!(outcome.converged, "the run does not converge within {} rounds", outcome.rounds);
    printed
}

impl Input {
    fn execute(
        &self,
        job: impl FnOnce(&mut Executor<'_, Ir>, &mut Ir) -> Result<()>,
    ) -> Result<()> {
        let given = self.patterns.as_deref().map(program).transpose()?;
        let run = |mut ir: Ir| {
            let program = if given.is_some() { given } else { ir.compile_patterns()? };
            let program = program.context(
                "there is no `module @patterns`; name a file of patterns with --patterns",
            )?;
            ir.remove_patterns();
            let natives = if self.test_natives { Natives::for_tests() } else { Natives::default() };
            job(&mut Executor::new(&program, &mut ir, natives)?, &mut ir)
        };
        with_bytes(&self.file, |bytes| {
            let (text, ir) = parse(&self.file, bytes, |text| {
                Ok((text, Ir::parse(text).map_err(|error| error.quoting(text))?))
            })?;
            run(ir).map_err(|error| match error.downcast::<opcodec_pdl::Error>() {
                Ok(error) => error.quoting(text).into(),
                Err(other) => other,
            })
        })
    }
}

fn program(path: &Path) -> Result<Program> {
    with_bytes(path, |bytes| match Pdl.has_magic(bytes) {
        true => Ok(Program::from_bytes(bytes)?),
        false => parse(path, bytes, Program::compile),
    })
}

/// Reads MLIR's text. If the file is something else, the error says what.
fn parse<'t, T>(
    path: &Path,
    bytes: &'t [u8],
    read: impl FnOnce(&'t str) -> Result<T, opcodec_pdl::Error>,
) -> Result<T> {
    ensure!(
        !Pdl.has_magic(bytes),
        "this is a compiled program, which `match` and `run` take after --patterns"
    );
    let text = str::from_utf8(bytes).context("the text is not UTF-8");
    text.and_then(|text| Ok(read(text)?)).map_err(|error| {
        match (crate::own_format(bytes), foreign::advice(path, bytes)) {
            (Some(what), _) => anyhow!("this is {what}, not MLIR's text"),
            (None, Some(advice)) if advice != foreign::MLIR_TEXT => anyhow!(advice),
            (None, _) => error,
        }
    })
}
