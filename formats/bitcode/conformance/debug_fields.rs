//! The names, lines and sizes in debug information agree with `llvm-dis-22`.

use std::collections::BTreeSet;

use opcodec::schema::Field;
use opcodec::{OperandVisitor, Value};
use opcodec_bitcode::records::{ConstantRecord, FunctionRecord, MetadataRecord, Record};
use opcodec_bitcode::{BlockKind, Reader};

use crate::compiled::LISTED;
use crate::words::words;

/// The fields that are compared, by our name and by LLVM's.
const FIELDS: [(&str, &str); 24] = [
    ("name", "name"),
    ("linkage_name", "linkageName"),
    ("line", "line"),
    ("column", "column"),
    ("scope_line", "scopeLine"),
    ("size", "size"),
    ("offset", "offset"),
    ("alignment", "align"),
    ("argument", "arg"),
    ("filename", "filename"),
    ("directory", "directory"),
    ("checksum", "checksum"),
    ("producer", "producer"),
    ("identifier", "identifier"),
    ("virtual_index", "virtualIndex"),
    ("this_adjustment", "thisAdjustment"),
    ("target_function", "targetFuncName"),
    ("getter", "getter"),
    ("setter", "setter"),
    ("include_path", "includePath"),
    ("sysroot", "sysroot"),
    ("dwo_id", "dwoId"),
    ("data_size", "dataSize"),
    ("atom_group", "atomGroup"),
];

/// A node's kind, and those of its fields that are not zero.
type Node = (String, BTreeSet<(&'static str, String)>);

struct Fields<'m> {
    /// The text of each string and integer, by its metadata id.
    metadata: &'m [String],
    found: BTreeSet<(&'static str, String)>,
}

impl OperandVisitor for Fields<'_> {
    type Error = ();

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), ()> {
        let Some((_, name)) = FIELDS.iter().find(|(ours, _)| *ours == field.name) else {
            return if field.name == "enumerator" { value.visit(self) } else { Ok(()) };
        };
        let text = value.display().to_string();
        let text = match text.strip_prefix('!') {
            Some(id) => self.metadata[id.parse::<usize>().unwrap()].clone(),
            None => text,
        };
        self.found.extend((!["", "0", "null"].contains(&text.as_str())).then_some((*name, text)));
        Ok(())
    }
}

fn our_nodes(file: &[u8]) -> BTreeSet<Node> {
    let (mut reader, mut nodes) = (Reader::new(file).unwrap(), BTreeSet::new());
    let (mut metadata, mut in_module) = (Vec::new(), 0);
    let mut integers = std::collections::HashMap::new();
    // A node can name a value that comes after it, so each waits for the end of its block.
    let mut waiting = Vec::new();
    while let Some(item) = reader.next().unwrap() {
        match item.record {
            Some(Record::Constant(ConstantRecord::Integer { value, .. })) => {
                integers.insert(item.context.next_value().0 - 1, value);
            }
            Some(Record::Constant(ConstantRecord::Null { .. })) => {
                integers.insert(item.context.next_value().0 - 1, 0);
            }
            Some(Record::Metadata(record @ MetadataRecord::Strings { .. })) => {
                metadata.extend(
                    record.strings().map(|it| String::from_utf8_lossy(it.unwrap()).into_owned()),
                );
            }
            Some(Record::Metadata(MetadataRecord::Value { value, .. })) => {
                metadata.push(integers.get(&value.value.0).map_or(String::new(), i64::to_string));
            }
            Some(Record::Metadata(record)) if record.defined_ids() > 0 => {
                metadata.push(String::new());
                waiting.push(opcodec::Owned::new(&record));
            }
            Some(record @ Record::Function(FunctionRecord::DebugLocation { .. })) => {
                let mut fields = Fields { metadata: &metadata, found: BTreeSet::new() };
                record.visit(&mut fields).unwrap();
                nodes.insert(("Location".to_owned(), fields.found));
            }
            None if item.context.block() != Some(BlockKind::Metadata) => {
                for record in waiting.drain(..) {
                    let record: Record<'_> = record.get().into();
                    let mut fields = Fields { metadata: &metadata, found: BTreeSet::new() };
                    record.visit(&mut fields).unwrap();
                    nodes.insert((record.variant().unwrap().name.to_owned(), fields.found));
                }
                if item.context.block() == Some(BlockKind::Module) {
                    in_module = if in_module == 0 { metadata.len() } else { in_module };
                    metadata.truncate(in_module);
                }
            }
            _ => {}
        }
    }
    nodes
}

fn their_nodes(listing: &str) -> BTreeSet<Node> {
    let node = |line: &str| {
        let words = words(line.strip_prefix('!')?);
        let kind = words.iter().take(3).find_map(|word| word.strip_prefix("!DI"))?;
        let fields = words
            .windows(2)
            .filter(|pair| pair[1] != "0" && !pair[1].starts_with('!'))
            .filter_map(|pair| {
                let (_, name) =
                    FIELDS.iter().find(|(_, name)| pair[0].strip_suffix(':') == Some(name))?;
                let text = pair[1].replace("\\22", "\"");
                (!text.ends_with(':') || *name == "setter").then_some((*name, text))
            });
        Some((kind.to_owned(), fields.collect()))
    };
    listing.lines().filter_map(node).collect()
}

#[test]
fn debug_information_agrees_with_llvm_dis() {
    let mut count = 0;
    for (path, file, listing) in &*LISTED {
        let (mut ours, mut theirs) = (our_nodes(file), their_nodes(listing));
        for nodes in [&mut ours, &mut theirs] {
            nodes.retain(|(_, fields)| !fields.is_empty());
        }
        let differing: Vec<_> = ours.symmetric_difference(&theirs).take(10).collect();
        assert!(differing.is_empty(), "{}: {differing:#?}", path.display());
        count += ours.len();
    }
    println!("{count} nodes agree");
    assert!(count > 3000, "{count}");
}
