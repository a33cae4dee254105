//! What LLVM 22 has, from its own headers. `opt` takes more: any record that it can skip, and any
//! name for an intrinsic.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use opcodec_bitcode::bitstream::{Cursor, Entry};
use opcodec_module::{Module, TypeId};
use opcodec_tests::tools;

/// The blocks that a module needs, each with the enum of its record codes.
const BLOCKS: [(u32, &str); 15] = [
    (8, "ModuleCodes"),
    (9, "AttributeCodes"),
    (10, "AttributeCodes"),
    (11, "ConstantsCodes"),
    (12, "FunctionCodes"),
    (13, "IdentificationCodes"),
    (14, "ValueSymtabCodes"),
    (15, "MetadataCodes"),
    (16, "MetadataCodes"),
    (17, "TypeCodes"),
    (18, "UseListCodes"),
    (21, "OperandBundleTagCode"),
    (22, "MetadataCodes"),
    (23, "StrtabCodes"),
    (26, "SyncScopeNameCode"),
];

/// The letters that start a specifier of a data layout.
const LAYOUT_LETTERS: &str = "eESPGApivfaFmn";

pub(crate) struct Release {
    codes: HashMap<u32, HashSet<u64>>,
    intrinsics: HashSet<String>,
}

/// The numbers that a C enum gives with `=`.
fn numbers_of(header: &str, name: &str) -> HashSet<u64> {
    let body = header.split_once(&format!("enum {name} {{")).unwrap().1.split_once("};").unwrap().0;
    let code = String::from_iter(body.lines().filter_map(|line| line.split("//").next()));
    code.split(',').filter_map(|item| item.split_once('=')?.1.trim().parse().ok()).collect()
}

impl Release {
    pub(crate) fn of_headers() -> Self {
        let folder = tools::text(Command::new("llvm-config-22").arg("--includedir"));
        let folder = Path::new(folder.trim()).join("llvm");
        let header = fs::read_to_string(folder.join("Bitcode/LLVMBitCodes.h")).unwrap();
        let codes = BLOCKS.map(|(block, name)| (block, numbers_of(&header, name))).into();

        let mut intrinsics = HashSet::new();
        for entry in fs::read_dir(folder.join("IR")).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if name.starts_with("Intrinsic") && !name.ends_with(".td") {
                let text = fs::read_to_string(entry.path()).unwrap();
                let named = text.lines().filter_map(|line| line.split_once("// llvm."));
                intrinsics.extend(named.filter_map(|(_, it)| Some(it.split_once(" (")?.0.into())));
            }
        }
        Self { codes, intrinsics }
    }

    pub(crate) fn foreign_records(&self, file: &[u8]) -> Vec<String> {
        let (mut cursor, mut foreign) = (Cursor::new(file).unwrap(), Vec::new());
        while let Some(entry) = cursor.next().unwrap() {
            if let Entry::Record(record) = entry
                && let (block @ 1.., code) = (record.block_id(), record.code())
                && !self.codes.get(&block).is_some_and(|codes| codes.contains(&code))
            {
                foreign.push(format!("record {code} of block {block}"));
            }
        }
        foreign
    }

    /// The intrinsics and layout specifiers that the release lacks.
    pub(crate) fn foreign_names(&self, module: &Module) -> Vec<String> {
        let functions = module.globals().filter(|(_, global)| global.function().is_some());
        let names = functions.map(|(_, global)| global.name.to_string());
        let mut foreign: Vec<_> = names
            .filter(|name| name.strip_prefix("llvm.").is_some_and(|it| !self.has_intrinsic(it)))
            .collect();
        let layout = module.data_layout.to_string();
        let is_foreign = |part: &&str| part.starts_with(|first| !LAYOUT_LETTERS.contains(first));
        foreign.extend(layout.split('-').filter(is_foreign).map(str::to_owned));
        foreign
    }

    /// A name can end in the types that it is overloaded on, such as `v4i32` or `p0`.
    fn has_intrinsic(&self, name: &str) -> bool {
        let is_type =
            |part: &str| part.starts_with(['i', 'f', 'v', 'p']) && part.ends_with(char::is_numeric);
        self.intrinsics.contains(name)
            || name
                .rsplit_once('.')
                .is_some_and(|(stem, it)| is_type(it) && self.has_intrinsic(stem))
    }
}

#[test]
fn the_lists_lack_what_opt_takes() {
    let (release, mut module) = (Release::of_headers(), Module::new());
    let ty = module.types.function(TypeId::I32, &[TypeId::I32]);
    for name in ["llvm.ctpop.i32", "llvm.ctpop.twice", "llvm.invented.i32", "plain"] {
        module.add_function(name, ty);
    }
    module.data_layout = "e-s0:64:64".into();
    assert_eq!(
        release.foreign_names(&module),
        ["llvm.ctpop.twice", "llvm.invented.i32", "s0:64:64"]
    );

    let listing = "bitcode 1 magic b\"BC\\xc0\\xde\"\nblock Module width 3 dialect \"5-22\" {\nraw 99 [1]\n}\n";
    let file = opcodec_bitcode::text::assemble(listing.as_bytes()).unwrap();
    assert_eq!(release.foreign_records(&file), ["record 99 of block 8"]);
}
