//! The flags of `dis` and `asm` for a derived set or file.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::prelude::rust_2024::*;
use std::{fs, io};

use anyhow::{Result, ensure};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::{ListOptions, files};
use crate::schema::Conventions;
use crate::text::{Assembled, Assembler, Listing, whole_integer};

pub(super) const SYMBOLS: &str = "symbols";

/// What `asm` makes of a text.
#[derive(Debug, Default)]
pub struct Products {
    pub(super) bytes: Vec<u8>,
    pub(super) included: Vec<PathBuf>,
    /// Texts that go to files of their own.
    pub(super) reports: Vec<(PathBuf, String)>,
}

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

fn valued(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

fn path(name: &'static str, help: &'static str) -> Arg {
    valued(name, "FILE", help).value_parser(value_parser!(PathBuf))
}

fn number<N: TryFrom<i128>>(conventions: &'static Conventions, text: &str) -> Result<N, String> {
    whole_integer(conventions, text)?.try_into().map_err(|_| "the number is out of range".into())
}

/// The flags that a file has too.
pub(super) fn with_common_flags(subcommand: Command, conventions: &'static Conventions) -> Command {
    let constant = move |text: &str| {
        let (name, value) = text.split_once('=').unwrap_or((text, "1"));
        number::<i64>(conventions, value).map(|value| (name.to_owned(), value))
    };
    let define = valued("define", "NAME[=VALUE]", "Define a constant, as 1 if it has no value");
    match subcommand.get_name() {
        "dis" => subcommand.args([
            switch("units", "Show the bytes or words of each instruction"),
            switch("no-spellings", "Show each instruction by its own name"),
        ]),
        "asm" => subcommand.args([
            define.short('D').action(ArgAction::Append).value_parser(constant),
            path(SYMBOLS, "Write the labels and constants to this file"),
        ]),
        _ => subcommand,
    }
}

/// The flags of code that has addresses.
pub(super) fn with_address_flags(
    subcommand: Command,
    conventions: &'static Conventions,
) -> Command {
    let address = move |text: &str| number::<u64>(conventions, text);
    let range = move |text: &str| {
        let (first, end) = text
            .split_once("..")
            .ok_or("write the first address, `..` and the one after the last")?;
        Some(address(first)?..address(end)?)
            .filter(|it| !it.is_empty())
            .ok_or_else(|| String::from("the range is empty"))
    };
    let base =
        valued("base", "ADDRESS", "The address that the code is loaded at").value_parser(address);
    match subcommand.get_name() {
        "dis" => subcommand.args([
            base,
            valued("entry", "ADDRESS", "An instruction starts here")
                .action(ArgAction::Append)
                .value_parser(address),
            switch(
                "follow",
                "List as code only what control reaches from the entries, or else from the start",
            ),
            valued("data", "FIRST..END", "List these addresses as data")
                .action(ArgAction::Append)
                .value_parser(range),
            path(SYMBOLS, "Take names from this file, whose lines are NAME = ADDRESS"),
            switch("no-labels", "Make no labels for targets"),
        ]),
        "asm" => subcommand.args([
            base,
            switch("hex", "Write Intel HEX, and not raw bytes"),
            path("listing", "Write each line with its address and its bytes to this file"),
        ]),
        _ => subcommand,
    }
}

fn all<'f, T: Clone + Send + Sync + 'static>(
    flags: &'f ArgMatches,
    name: &str,
) -> impl Iterator<Item = T> + use<'f, T> {
    flags.try_get_many::<T>(name).ok().flatten().into_iter().flatten().cloned()
}

fn is_set(flags: &ArgMatches, name: &str) -> bool {
    all(flags, name).any(|is_set| is_set)
}

pub(super) fn symbols_file(flags: &ArgMatches) -> Option<PathBuf> {
    all(flags, SYMBOLS).next()
}

pub(super) fn listing_style(&ListOptions { offsets, flags, .. }: &ListOptions<'_>) -> Listing {
    let style = Listing::new()
        .offsets(offsets)
        .units(is_set(flags, "units"))
        .follow(is_set(flags, "follow"));
    let style =
        style.spellings(!is_set(flags, "no-spellings")).new_labels(!is_set(flags, "no-labels"));
    let style = all(flags, "base").fold(style, Listing::base);
    all::<Range<u64>>(flags, "data")
        .fold(all(flags, "entry").fold(style, Listing::entry), Listing::data)
}

/// Adds the names in the file of `--symbols`, which `assemble` reads.
pub(super) fn with_symbols(
    style: Listing,
    flags: &ArgMatches,
    assemble: impl Fn(&Assembler, &[u8]) -> Result<Assembled>,
) -> Result<Listing> {
    let Some(path) = symbols_file(flags) else { return Ok(style) };
    files::with_bytes(&path, |text| {
        let Assembled { bytes, labels, constants, .. } = assemble(&reading(&path), text)?;
        ensure!(
            bytes.is_empty(),
            "a file of symbols has lines such as `NAME = ADDRESS`, and no code"
        );
        let constants =
            constants.into_iter().filter_map(|(name, value)| Some((name, value.try_into().ok()?)));
        Ok(constants.chain(labels).fold(style, |style, (name, address)| style.label(address, name)))
    })
}

/// An assembler for the text in `path`. It includes regular files only, since a device may never end.
fn reading(path: &Path) -> Assembler {
    Assembler::new().path(path).loader(|path| match fs::metadata(path)? {
        about if !about.is_file() => Err(io::Error::other("it is no regular file")),
        about if about.len() > 256 << 20 => {
            Err(io::Error::other("it is over the limit of 256 MiB"))
        }
        _ => fs::read(path),
    })
}

/// Has `assemble` work on the text in `path` with the options in `flags`.
pub(super) fn products(
    path: &Path,
    flags: &ArgMatches,
    assemble: impl FnOnce(&Assembler) -> Result<Assembled>,
) -> Result<Products> {
    let listing = all::<PathBuf>(flags, "listing").next();
    let assembler = reading(path).intel_hex(is_set(flags, "hex")).annotate(listing.is_some());
    let assembler = all(flags, "base").fold(assembler, Assembler::base);
    let assembler = all::<(String, i64)>(flags, "define")
        .fold(assembler, |it, (name, value)| it.define(name, value));
    let assembled = assemble(&assembler)?;
    let symbols = symbols_file(flags).map(|path| (path, assembled.symbols()));
    let reports =
        symbols.into_iter().chain(listing.map(|path| (path, assembled.annotated))).collect();
    Ok(Products { bytes: assembled.bytes, included: assembled.files, reports })
}
