//! The bitcode in archives and objects, for the subcommands.

use std::io;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use clap::{Arg, ArgAction, ArgMatches};
use opcodec::command::{Content, Input, Visit, files};
use opcodec_bitcode::container::{Kind, Member, Members};
use opcodec_module::LazyModule;

pub(crate) const ADVICE: &str = "pick one with --member NAME";

pub(crate) fn flag() -> Arg {
    let member = Arg::new("member").long("member").value_name("NAME").action(ArgAction::Append);
    member.help("Take only the member, architecture or section with this name")
}

/// Shows `visit` the members that the flags ask for. It is an error if none of them has bitcode.
pub(crate) fn each(input: &Input<'_>, visit: &mut Visit<'_>) -> Result<()> {
    let wanted = values(input.flags, "member");
    let Some(kind) = Kind::of(input.bytes) else {
        ensure!(wanted.is_empty(), "--member is for a file that has members, and this has none");
        return visit(&[], Content::Code(input.bytes));
    };
    // `cfg` has a `--function` too, and does its own search.
    let is_listing = input.flags.try_contains_id("ir").unwrap_or(false);
    let functions = if is_listing { values(input.flags, "function") } else { Vec::new() };
    let (mut is_named, mut has_bitcode, mut is_found) = (false, false, false);
    let members = Members::new(input.bytes).with_loader(|path| load_beside(input.path, path));
    for Member { names, bitcode, .. } in members {
        if !wanted.iter().all(|name| names.contains(name)) {
            // The wanted member can be among those that the damage hides.
            if bitcode.is_ok() || !names.iter().all(|name| wanted.contains(name)) {
                continue;
            }
        }
        is_named = true;
        has_bitcode |= bitcode != Ok(None);
        let content = match &bitcode {
            Ok(Some(bytes)) if lacks_all(bytes, &functions) => continue,
            Ok(Some(bytes)) => Content::Code(bytes),
            Ok(None) => Content::Other,
            Err(error) => Content::Damaged(error.clone().into()),
        };
        is_found |= !matches!(content, Content::Other);
        visit(&names, content)?;
    }
    match (is_named, has_bitcode) {
        _ if is_found => Ok(()),
        (false, _) => bail!("there is no member `{}`", wanted.join("` with `")),
        (_, true) => bail!("no member defines a function `{}`", functions.join("` or `")),
        _ if !wanted.is_empty() => bail!("`{}` holds no LLVM bitcode", wanted.join("` with `")),
        _ => bail!("this is {kind} with no LLVM bitcode in it; {}", how_to_compile(kind)),
    }
}

/// The values of a flag that the subcommand may not have.
fn values(flags: &ArgMatches, flag: &str) -> Vec<String> {
    let values = flags.try_get_raw(flag).ok().flatten().into_iter().flatten();
    values.map(|value| value.to_string_lossy().into_owned()).collect()
}

/// Whether functions are asked for, and a member is known to define none of them.
fn lacks_all(bitcode: &[u8], functions: &[String]) -> bool {
    let defines_one = |lazy: &LazyModule<'_>| {
        let module = lazy.module();
        functions.iter().filter_map(|name| module.find(name)).any(|id| module[id].body().is_some())
    };
    !functions.is_empty()
        && LazyModule::open_all(bitcode).is_ok_and(|all| !all.iter().any(defines_one))
}

fn how_to_compile(kind: Kind) -> &'static str {
    match kind {
        Kind::Dxil => "only shader model 6 and later have it",
        _ => "compile with `-flto` or `-fembed-bitcode`, or with rustc's `-C embed-bitcode=yes`",
    }
}

/// Reads a member of the thin archive at `archive`.
fn load_beside(archive: &Path, member: &Path) -> io::Result<Vec<u8>> {
    // The dot keeps a member named `-` from being standard input.
    let path = Path::new(".").join(archive.with_file_name("")).join(member);
    // A pipe or a device might never end.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let bytes = files::with_bytes(&path, |bytes| Ok(bytes.to_vec()));
    bytes.map_err(|error| io::Error::other(error.root_cause().to_string()))
}
