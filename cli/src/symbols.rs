//! `symbols`: what bitcode defines and needs, as llvm-nm prints it.

use std::borrow::Cow;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use opcodec::command::{Member, files};
use opcodec_bitcode::SymbolTable;
use opcodec_bitcode::bitstream::Cursor;
use opcodec_bitcode::container::Kind;
use opcodec_module::Name;

use crate::bitcode::Bitcode;
use crate::demangle::demangle;
use crate::module::each_module;

/// The systems on which a constant has the letter `S`. The symtab blob does not say which those are.
const DARWIN: [&str; 7] = ["darwin", "macos", "ios", "tvos", "watchos", "xros", "driverkit"];

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  opcodec symbols a.bc\n  opcodec symbols -gC --defined-only lib.a b.o"
)]
pub(crate) struct Command {
    /// Show the names of C++ and Rust as their source has them
    #[arg(short = 'C', long)]
    demangle: bool,
    /// List only undefined symbols
    #[arg(short, long)]
    undefined_only: bool,
    /// List only defined symbols
    #[arg(short = 'U', long)]
    defined_only: bool,
    /// List only external symbols
    #[arg(short = 'g', long)]
    extern_only: bool,
    /// The files to list: bitcode, or archives and objects that hold some
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

struct Symbol<'a> {
    name: Cow<'a, [u8]>,
    letter: char,
    is_global: bool,
}

/// The symbols of all the modules in one member.
#[derive(Default)]
struct Symbols<'a> {
    all: Vec<Symbol<'a>>,
    triple: Option<String>,
    /// Why those of inline assembly are not among them.
    missing: Option<opcodec_module::Error>,
}

/// What is printed for one member.
struct Listing {
    text: Vec<u8>,
    message: Option<String>,
    is_complete: bool,
}

impl Command {
    pub(crate) fn run(&self) -> Result<()> {
        let mut is_complete = true;
        let print = |listing: Listing| {
            files::print(|out| Ok(out.write_all(&listing.text)?))?;
            listing.message.iter().for_each(|message| files::report(message));
            is_complete &= listing.is_complete;
            Ok(())
        };
        files::for_each(&Bitcode, &self.files, |member| self.list(member), print)?;
        ensure!(is_complete, "some symbols are not listed");
        Ok(())
    }

    fn list(&self, member: &Member<'_>) -> Result<Listing> {
        let (bytes, is_bare) = (member.bytes, Kind::of(member.input.bytes).is_none());
        ensure!(
            !is_bare || Cursor::is_bitstream(bytes),
            crate::not_bitcode(member.input.path, bytes)
        );
        let Symbols { mut all, triple, missing } =
            Symbols::listed(bytes).map_or_else(|| Symbols::resolved(bytes), Ok)?;
        let message = match &missing {
            Some(error) => Some(format!("error: {member}: {error}")),
            None => all.is_empty().then(|| format!("note: {member}: no symbols")),
        };
        all.retain(|symbol| self.wants(symbol));
        all.sort_by(|left, right| left.name.cmp(&right.name));
        let mut text = self.heading(member).map_or(Vec::new(), |it| format!("\n{it}:\n").into());
        let width = address_width(&triple.unwrap_or_default());
        all.iter().try_for_each(|symbol| self.write_line(symbol, width, &mut text))?;
        Ok(Listing { text, message, is_complete: missing.is_none() })
    }

    fn wants(&self, symbol: &Symbol<'_>) -> bool {
        let is_left_out =
            if symbol.is_undefined() { self.defined_only } else { self.undefined_only };
        !is_left_out && (symbol.is_global || !self.extern_only)
    }

    fn heading(&self, member: &Member<'_>) -> Option<String> {
        let file = files::input_name(member.input.path);
        let names = Vec::from_iter(member.names.iter().map(|name| files::name(Path::new(name))));
        let within = |names: &[String]| String::from_iter(names.iter().map(|it| format!("({it})")));
        match (Kind::of(member.input.bytes), &names[..]) {
            (_, []) => (self.files.len() > 1).then_some(file),
            (Some(Kind::Universal), [architecture, rest @ ..]) => {
                Some(format!("{file}{} (for architecture {architecture})", within(rest)))
            }
            (Some(Kind::Archive | Kind::ThinArchive), [name, rest @ ..]) => {
                Some(format!("{name}{}", within(rest)))
            }
            _ => Some(member.to_string()),
        }
    }

    fn write_line(&self, symbol: &Symbol<'_>, width: usize, text: &mut Vec<u8>) -> Result<()> {
        let fill = if symbol.is_undefined() { b' ' } else { b'-' };
        text.resize(text.len() + width, fill);
        text.extend([b' ', symbol.letter as u8, b' ']);
        let demangled = self.demangle.then(|| demangle(&symbol.name)).flatten();
        let name = demangled.as_ref().map_or(&*symbol.name, String::as_bytes);
        // Control characters would reach the terminal, or pass for further symbols.
        let is_ascii = name.iter().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
        if is_ascii || str::from_utf8(name).is_ok_and(|name| !name.contains(char::is_control)) {
            text.extend_from_slice(name);
        } else {
            write!(text, "{}", Name::from(name))?;
        }
        text.push(b'\n');
        Ok(())
    }
}

impl Symbol<'_> {
    fn is_undefined(&self) -> bool {
        matches!(self.letter, 'U' | 'w')
    }
}

impl<'a> Symbols<'a> {
    /// Those of the symtab blob, if the file has one that tells all.
    fn listed(bytes: &'a [u8]) -> Option<Self> {
        let table = SymbolTable::of(bytes)?;
        let triple = String::from_utf8_lossy(table.triple).into_owned();
        let is_darwin = DARWIN.iter().any(|system| triple.contains(system));
        if is_darwin && table.symbols.iter().any(|symbol| matches!(symbol.letter(), 'D' | 'd')) {
            return None;
        }
        let all = table.symbols.iter().map(|symbol| Symbol {
            name: symbol.name.into(),
            letter: symbol.letter(),
            is_global: symbol.is_global(),
        });
        Some(Self { all: all.collect(), triple: Some(triple), missing: None })
    }

    fn resolved(bytes: &[u8]) -> Result<Self> {
        let mut symbols = Self::default();
        let symbol = |name: &Name, letter: char| Symbol {
            name: name.to_vec().into(),
            letter,
            is_global: !matches!(letter, 't' | 'd' | 's'),
        };
        each_module(bytes, |lazy| {
            symbols.triple.get_or_insert_with(|| lazy.module().triple.to_string());
            symbols
                .all
                .extend(lazy.module().symbols().iter().map(|it| symbol(&it.name, it.letter)));
            match lazy.assembly_symbols() {
                Ok(all) => symbols.all.extend(all.iter().map(|it| symbol(&it.name, it.letter))),
                Err(error) => symbols.missing = Some(error),
            }
            Ok(())
        })?;
        Ok(symbols)
    }
}

/// The columns that `llvm-nm` leaves for an address, which it takes from the architecture's name.
fn address_width(triple: &str) -> usize {
    let architecture = triple.split('-').next().unwrap_or_default();
    let is_wide =
        architecture.contains("64") && !architecture.ends_with("_32") && architecture != "air64"
            || ["amdgcn", "s390x", "systemz", "sparcv9", "bpf", "bpfel", "bpfeb", "ve", "spirv"]
                .contains(&architecture);
    if is_wide { 16 } else { 8 }
}
