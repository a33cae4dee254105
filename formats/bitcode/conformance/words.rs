//! The words that `llvm-dis` prints for a module's globals and instructions, made from typed records.

use std::collections::HashMap;

use opcodec::Value;
use opcodec_bitcode::records::*;
use opcodec_bitcode::{BlockKind, Context, Item, Reader};

/// Stands for a constant that is not spelled out here.
pub(crate) const ANY_CONSTANT: &str = "?";

/// What ids are called.
#[derive(Default)]
pub(crate) struct Names {
    types: Vec<String>,
    type_name: Option<String>,
    values: HashMap<ValueId, String>,
    blocks: Vec<String>,
    scopes: Vec<String>,
}

/// Splits at blanks and punctuation, but not inside quotes, which are dropped.
pub(crate) fn words(line: &str) -> Vec<String> {
    let mut is_quoted = false;
    let parts = line.split(|c: char| {
        is_quoted ^= c == '"';
        !is_quoted && " ,()[]{}<>=\n".contains(c)
    });
    parts.map(|word| word.replace('"', "")).filter(|word| !word.is_empty()).collect()
}

/// An enumerant or a mask, in LLVM's spelling.
pub(crate) fn keyword(value: &impl Value) -> String {
    let name = value.display().to_string().to_lowercase().replace('|', " ");
    let renamed = match name.as_str() {
        "none" => "",
        "seqcst" => "seq_cst",
        "acqrel" => "acq_rel",
        "uincwrap" => "uinc_wrap",
        "nnan ninf nsz arcp contract afn reassoc" => "fast",
        "inbounds nusw" => "inbounds",
        "inbounds nusw nuw" => "inbounds nuw",
        "afn reassoc" => "reassoc afn",
        "float" => "float",
        other => other.strip_prefix("float").unwrap_or(other),
    };
    renamed.to_owned()
}

pub(crate) fn string(text: Text<'_>) -> String {
    String::from_utf8(text.to_vec()).unwrap()
}

impl Names {
    /// The names of each function's values and blocks, which come after its instructions.
    pub(crate) fn of_functions(file: &[u8]) -> Vec<(HashMap<ValueId, String>, Vec<String>)> {
        let (mut reader, mut functions) = (Reader::new(file).unwrap(), Vec::new());
        // Values and blocks in the order in which LLVM numbers those that have no name.
        let (mut order, mut values, mut blocks) = (Vec::new(), HashMap::new(), Vec::new());
        let (mut next, mut block) = (ValueId(0), 0);
        while let Some(item) = reader.next().unwrap() {
            let defined = (next.0..item.context.next_value().0).map(|id| Ok(ValueId(id)));
            let was_in_function = !order.is_empty();
            match item.record {
                None if item.context.block() == Some(BlockKind::Function) && !was_in_function => {
                    order.extend(defined.chain([Err(0)]));
                    block = 0;
                }
                Some(Record::Function(FunctionRecord::DeclareBlocks { count, .. })) => {
                    blocks = vec![String::new(); count as usize];
                }
                Some(record @ Record::Function(_)) => {
                    order.extend(defined);
                    if record.variant().unwrap().terminator && block + 1 < blocks.len() {
                        block += 1;
                        order.push(Err(block));
                    }
                }
                Some(Record::ValueName(ValueNameRecord::Value { value, name })) => {
                    values.insert(value, format!("%\"{}\"", string(name)));
                }
                Some(Record::ValueName(ValueNameRecord::Block { block, name })) => {
                    blocks[block.0 as usize] = format!("%\"{}\"", string(name));
                }
                None if was_in_function && item.context.block() == Some(BlockKind::Module) => {
                    let mut numbers = 0..;
                    for place in order.drain(..) {
                        let name = match place {
                            Ok(value) => values.entry(value).or_default(),
                            Err(block) => &mut blocks[block],
                        };
                        if name.is_empty() {
                            *name = format!("%{}", numbers.next().unwrap());
                        }
                    }
                    functions.push((std::mem::take(&mut values), std::mem::take(&mut blocks)));
                }
                _ => {}
            }
            next = item.context.next_value();
        }
        functions
    }

    pub(crate) fn enter_function(
        &mut self,
        (values, blocks): (HashMap<ValueId, String>, Vec<String>),
    ) {
        self.values.extend(values);
        self.blocks = blocks;
    }

    /// Learns what a record calls the type or value that it defines.
    pub(crate) fn note(&mut self, item: &Item<'_>, strings: &[u8]) {
        let last = ValueId(item.context.next_value().0.wrapping_sub(1));
        let name = match item.record {
            Some(Record::Type(record)) => return self.note_type(record),
            Some(Record::SyncScope(SyncScopeRecord::Name { text })) => {
                return self.scopes.push(string(text));
            }
            Some(Record::Module(ModuleRecord::Comdat { .. })) => return,
            Some(Record::Module(record)) if let Some(name) = record.name() => {
                match str::from_utf8(name.get(strings).unwrap()).unwrap() {
                    "" => ANY_CONSTANT.to_owned(),
                    name => format!("@\"{name}\""),
                }
            }
            Some(Record::Constant(record)) => match (record, &*self.type_of(last, item.context)) {
                (ConstantRecord::SetType { .. }, _) => return,
                (ConstantRecord::Integer { .. }, "i1") => "true".to_owned(),
                (ConstantRecord::Null { .. }, "i1") => "false".to_owned(),
                (ConstantRecord::Null { .. }, "ptr") => "null".to_owned(),
                (ConstantRecord::Null { .. }, "i8" | "i16" | "i32" | "i64") => "0".to_owned(),
                (ConstantRecord::Integer { value, .. }, _) => value.to_string(),
                (ConstantRecord::Undef { .. }, _) => "undef".to_owned(),
                (ConstantRecord::Poison { .. }, _) => "poison".to_owned(),
                _ => ANY_CONSTANT.to_owned(),
            },
            _ => return,
        };
        self.values.insert(last, name);
    }

    fn note_type(&mut self, record: TypeRecord<'_>) {
        let list = |types: opcodec::List<'_, TypeId>| {
            types.iter().map(|ty| self.ty(ty)).collect::<Vec<_>>().join(" ")
        };
        let text = match record {
            TypeRecord::Count { .. } => return,
            TypeRecord::Name { text } => return self.type_name = Some(string(text)),
            TypeRecord::Integer { width, .. } => format!("i{width}"),
            TypeRecord::Pointer { address_space: 0, .. } => "ptr".to_owned(),
            TypeRecord::Pointer { address_space, .. } => format!("ptr addrspace {address_space}"),
            TypeRecord::Array { length, element, .. } => format!("{length} x {}", self.ty(element)),
            TypeRecord::Vector { length, element, .. } => {
                format!("{length} x {}", self.ty(element))
            }
            TypeRecord::LiteralStruct { fields, .. } => list(fields),
            TypeRecord::Function { returns, .. } => self.ty(returns).to_owned(),
            TypeRecord::NamedStruct { .. }
            | TypeRecord::Opaque { .. }
            | TypeRecord::Target { .. } => {
                self.type_name.take().map_or(ANY_CONSTANT.to_owned(), |name| format!("%\"{name}\""))
            }
            TypeRecord::X86Fp80 { .. } => "x86_fp80".to_owned(),
            TypeRecord::PpcFp128 { .. } => "ppc_fp128".to_owned(),
            other => keyword(&other),
        };
        self.types.push(text);
    }

    /// For a function type, what it returns.
    pub(crate) fn ty(&self, ty: TypeId) -> &str {
        &self.types[ty.0 as usize]
    }

    pub(crate) fn type_of(&self, value: ValueId, cx: &Context) -> String {
        cx.type_of(value).map_or("untyped", |ty| self.ty(ty)).to_owned()
    }

    pub(crate) fn value(&self, value: ValueId) -> &str {
        &self.values[&value]
    }

    pub(crate) fn block(&self, block: BlockId) -> &str {
        &self.blocks[block.0 as usize]
    }

    pub(crate) fn scope(&self, scope: SyncScope) -> String {
        match scope {
            SyncScope::SYSTEM => String::new(),
            _ => format!("syncscope {}", self.scopes[scope.0 as usize]),
        }
    }
}
