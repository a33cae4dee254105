//! The subcommands that leave a part of a module out.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use clap::{ArgMatches, Args, Subcommand};
use opcodec::command::{FileFormat, files};
use opcodec_module::{GlobalId, LazyModule, Name, Written};

use crate::bitcode::Bitcode;
use crate::members;
use crate::module::{Writing, each_module};
use crate::spirv::Spirv;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Remove the debug information from LLVM bitcode or SPIR-V
    #[command(after_help = "Examples:\n  opcodec strip a.bc -o small.bc\n  \
                            opcodec strip a.spv -o small.spv")]
    Strip(Paths),
    /// Cut functions out of LLVM bitcode, as llvm-extract does
    ///
    /// The result has their bodies, and declares the functions and variables that they use.
    #[command(after_help = "Examples:\n  opcodec extract --function main a.bc -o main.bc\n  \
                            opcodec extract --function f --function g a.bc -o both.bc")]
    Extract {
        /// A function to keep, by the name of its symbol; the flag can repeat
        #[arg(long = "function", value_name = "NAME", required = true)]
        functions: Vec<OsString>,
        #[command(flatten)]
        paths: Paths,
    },
}

#[derive(Args)]
#[command(arg = members::flag())]
pub(crate) struct Paths {
    /// The file to read
    file: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    writing: Writing,
}

impl Command {
    /// `flags` are those of the subcommand.
    pub(crate) fn run(&self, flags: &ArgMatches) -> Result<()> {
        let (Self::Strip(paths) | Self::Extract { paths, .. }) = self;
        files::rewrite(&Bitcode, &paths.file, &paths.output, flags, |bytes| match self {
            Self::Strip(_) => strip(bytes, paths),
            Self::Extract { functions, .. } => {
                ensure!(Bitcode.has_magic(bytes), crate::not_bitcode(&paths.file, bytes));
                paths.writing.join(&extract(bytes, functions, &paths.writing)?)
            }
        })
    }
}

fn strip(bytes: &[u8], paths: &Paths) -> Result<Vec<u8>> {
    if Spirv.has_magic(bytes) {
        ensure!(!paths.writing.names_release(), "it is SPIR-V, and --to is for LLVM bitcode");
        return Ok(opcodec_spirv::Module::new(&Spirv.binary(bytes)?)?.strip_debug_info()?);
    }
    if !Bitcode.has_magic(bytes) {
        let own =
            crate::own_format(bytes).map(|it| format!("this is {it}, which strip cannot read"));
        let what = own.or_else(|| crate::foreign::advice(&paths.file, bytes));
        bail!(what.unwrap_or_else(|| "it is neither LLVM bitcode nor SPIR-V".to_owned()));
    }
    let modules = each_module(bytes, |lazy| {
        let mut module = lazy.finish()?;
        module.strip_debug_info();
        paths.writing.write(&module)
    })?;
    paths.writing.join(&modules)
}

/// Gives a module for each one that defines any of the functions.
fn extract(bytes: &[u8], names: &[OsString], writing: &Writing) -> Result<Vec<Written>> {
    let names: BTreeSet<_> = names.iter().map(|it| Name::from(it.as_encoded_bytes())).collect();
    // For each name that a global has, whether it is ever a function with a body.
    let mut found = HashMap::new();
    let modules = each_module(bytes, |lazy| {
        let mut functions = Vec::new();
        for (id, global) in lazy.module().globals().filter(|(_, it)| names.contains(&it.name)) {
            functions.extend(global.body().map(|_| id));
            *found.entry(global.name.clone()).or_default() |= global.body().is_some();
        }
        (!functions.is_empty()).then(|| extract_from(lazy, &functions, writing)).transpose()
    })?;
    match names.iter().find(|&name| found.get(name) != Some(&true)) {
        Some(name) if found.contains_key(name) => {
            Err(anyhow!("@{name} is no function with a body"))
        }
        Some(name) => Err(anyhow!("it has no function @{name}; `opcodec symbols` lists the names")),
        None => Ok(modules.into_iter().flatten().collect()),
    }
}

fn extract_from(
    mut lazy: LazyModule<'_>,
    functions: &[GlobalId],
    writing: &Writing,
) -> Result<Written> {
    functions.iter().try_for_each(|&function| lazy.load(function).map(drop))?;
    let mut module = lazy.module().clone();
    drop(lazy);
    module.extract(functions)?;
    writing.write(&module)
}
