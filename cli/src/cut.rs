//! The subcommands that leave a part of a module out.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use clap::{Args, Subcommand};
use opcodec::command::{FileFormat, counted, files};
use opcodec_bitcode::MAGIC;
use opcodec_module::{Dropped, LazyModule, Module, Name, Target, Written};

use crate::bitcode::Bitcode;
use crate::module::each_module;
use crate::spirv::Spirv;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Remove the debug information from LLVM bitcode or SPIR-V
    ///
    /// Bitcode of any release is written for LLVM 22.
    #[command(after_help = "Examples:\n  opcodec strip a.bc -o small.bc\n  \
                            opcodec strip a.spv -o small.spv")]
    Strip(Paths),
    /// Cut functions out of LLVM bitcode, as llvm-extract does
    ///
    /// The result has their bodies, and declares the functions and variables that they use. It is
    /// written for LLVM 22.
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
pub(crate) struct Paths {
    /// The file to read
    file: PathBuf,
    /// The file to write; bitcode is for LLVM 22
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Name each sort of hint that is dropped from bitcode, with the reason
    #[arg(long)]
    list_dropped: bool,
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match &self {
            Self::Strip(paths) => paths.run(|bytes| strip(bytes, paths)),
            Self::Extract { functions, paths } => paths.run(|bytes| {
                ensure!(Bitcode.has_magic(bytes), crate::not_bitcode(&paths.file, bytes));
                Ok(paths.join(&extract(bytes, functions)?))
            }),
        }
    }
}

fn write(module: &Module) -> Result<Written> {
    Ok(module.write(Target::Llvm22)?)
}

fn strip(bytes: &[u8], paths: &Paths) -> Result<Vec<u8>> {
    if Spirv.has_magic(bytes) {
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
        write(&module)
    })?;
    Ok(paths.join(&modules))
}

/// Gives a module for each one that defines any of the functions.
fn extract(bytes: &[u8], names: &[OsString]) -> Result<Vec<Written>> {
    let names: BTreeSet<_> = names.iter().map(|it| Name::from(it.as_encoded_bytes())).collect();
    // For each name that a global has, whether it is ever a function with a body.
    let mut found = HashMap::new();
    let modules = each_module(bytes, |lazy| {
        let mut functions = Vec::new();
        for (id, global) in lazy.module().globals().filter(|(_, it)| names.contains(&it.name)) {
            functions.extend(global.body().map(|_| id));
            *found.entry(global.name.clone()).or_default() |= global.body().is_some();
        }
        (!functions.is_empty()).then(|| extract_from(lazy, &functions)).transpose()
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
    functions: &[opcodec_module::GlobalId],
) -> Result<Written> {
    functions.iter().try_for_each(|&function| lazy.load(function).map(drop))?;
    let mut module = lazy.module().clone();
    drop(lazy);
    module.extract(functions)?;
    write(&module)
}

impl Paths {
    fn run(&self, job: impl FnOnce(&[u8]) -> Result<Vec<u8>>) -> Result<()> {
        files::compile(&self.file, &self.output, job)
    }

    /// Makes one file of the modules, and reports what they lack.
    fn join(&self, modules: &[Written]) -> Vec<u8> {
        let mut file = Vec::from(MAGIC);
        file.extend(modules.iter().flat_map(|written| &written.bytes[MAGIC.len()..]));
        let mut dropped = BTreeMap::<_, u64>::new();
        for (what, count) in modules.iter().flat_map(|written| written.dropped.iter()) {
            *dropped.entry(what).or_default() += count;
        }
        if self.list_dropped {
            for (what, count) in dropped {
                let reason = Dropped::reason(what).map(|it| format!(": {it}")).unwrap_or_default();
                files::report(&format!("dropped: {what} ({count}){reason}"));
            }
        } else if !dropped.is_empty() {
            let hints = dropped.extract_if(.., |what, _| Dropped::reason(what).is_some());
            let hints = hints.map(|(_, count)| count).reduce(|sum, count| sum + count);
            let hints = hints.map(|count| counted(count, "hint"));
            let parts = Vec::from_iter(dropped.into_keys().chain(hints.as_deref())).join(", ");
            files::report(&format!("dropped: {parts}; --list-dropped gives the details"));
        }
        file
    }
}
