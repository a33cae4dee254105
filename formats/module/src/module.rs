//! A whole module.

use std::ops::{Index, IndexMut};

use opcodec_bitcode::Dialect;
use opcodec_bitcode::bitstream::Wrapper;
use opcodec_bitcode::records::Alignment;

use crate::{
    Attributes, Body, Constants, DllStorage, Dropped, Function, Global, GlobalId, GlobalKind,
    Linkage, Metadata, Name, ThreadLocal, TypeId, Types, UnnamedAddr, Value, Variable, Visibility,
};

/// A module of LLVM's IR, with every reference resolved.
///
/// An id is good only in the module or body that gave it. Indexing with another can panic.
///
/// ```
/// use opcodec_module::{Linkage, Module, Target, TypeId};
///
/// let mut module = Module::new();
/// let answer = module.integer(TypeId::I32, 42);
/// let variable = module.add_variable("answer", answer);
/// module[variable].linkage = Linkage::Internal;
///
/// let module = Module::read(&module.write(Target::Llvm22)?.bytes)?;
/// let variable = module.find("answer").unwrap();
/// assert_eq!(module[variable].linkage, Linkage::Internal);
/// # Ok::<(), opcodec_module::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Module {
    /// The target, or nothing.
    pub triple: Name,
    /// The sizes and alignments of the target's types, or nothing.
    pub data_layout: Name,
    /// The file that it was compiled from.
    pub source_filename: Option<Name>,
    /// Assembly outside any function.
    pub inline_asm: Name,
    /// The libraries to link with, which releases up to 3.2 name.
    pub libraries: Vec<Name>,
    /// Its types.
    pub types: Types,
    /// Its constants.
    pub constants: Constants,
    /// Its attribute lists.
    pub attributes: Attributes,
    /// Its metadata.
    pub metadata: Metadata,
    /// The names that [`Op::Bundle`](crate::Op::Bundle) counts.
    pub bundle_tags: Vec<Name>,
    /// The names that [`SyncScope`](crate::SyncScope) counts.
    pub sync_scopes: Vec<Name>,
    pub(crate) globals: Vec<Global>,
    pub(crate) dialect: Dialect,
    /// What stood around the file that it was read from.
    pub(crate) wrapper: Option<Wrapper>,
    /// What the file had and the module has no place for.
    pub(crate) dropped: Dropped,
}

impl Default for Module {
    fn default() -> Self {
        Self::new()
    }
}

impl Module {
    /// An empty module, with opaque pointers.
    pub fn new() -> Self {
        Self {
            triple: Name::default(),
            data_layout: Name::default(),
            source_filename: None,
            inline_asm: Name::default(),
            libraries: Vec::new(),
            types: Types::new(),
            constants: Constants::default(),
            attributes: Attributes::default(),
            metadata: Metadata::default(),
            bundle_tags: Vec::new(),
            sync_scopes: vec!["singlethread".into(), Name::default()],
            globals: Vec::new(),
            dialect: Dialect::default(),
            wrapper: None,
            dropped: Dropped::default(),
        }
    }

    /// The age of the file that it was read from, which gives its intrinsics their meaning.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Its variables, functions, aliases and ifuncs.
    pub fn globals(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        let all = self.globals.iter().enumerate().map(|(index, it)| (GlobalId::at(index), it));
        all.filter(|(_, global)| !global.is_removed)
    }

    /// The global with this name. It looks at each in turn.
    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<GlobalId> {
        self.globals().find(|(_, global)| *global.name == *name.as_ref()).map(|(id, _)| id)
    }

    /// Adds a global with external linkage.
    pub fn add_global(
        &mut self,
        name: impl Into<Name>,
        value_type: TypeId,
        address_space: u32,
        kind: GlobalKind,
    ) -> GlobalId {
        self.globals.push(Global {
            name: name.into(),
            kind,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: DllStorage::Default,
            thread_local: ThreadLocal::No,
            unnamed_addr: UnnamedAddr::No,
            dso_local: false,
            alignment: Alignment(0),
            section: None,
            partition: None,
            comdat: None,
            attributes: None,
            attachments: Vec::new(),
            value_type,
            ty: self.types.pointer_to(value_type, address_space),
            is_removed: false,
            is_old_imported_alias: false,
        });
        GlobalId::at(self.globals.len() - 1)
    }

    /// Declares a function of the type `ty`. [`build`](Self::build) gives it a body.
    pub fn add_function(&mut self, name: impl Into<Name>, ty: TypeId) -> GlobalId {
        self.add_global(name, ty, 0, GlobalKind::Function(Function::default()))
    }

    /// Defines a variable, of the type of the constant `initializer`.
    pub fn add_variable(&mut self, name: impl Into<Name>, initializer: Value) -> GlobalId {
        let kind = GlobalKind::Variable(Variable::new(Some(initializer)));
        self.add_global(name, self.constant_type(initializer), 0, kind)
    }

    /// Takes a global out. Writing fails if code or data still refer to it.
    pub fn remove(&mut self, global: GlobalId) {
        self[global].is_removed = true;
    }

    /// The type of a value, as it is used in `function`. Local values need one.
    pub fn type_of(&self, value: Value, function: Option<GlobalId>) -> Option<TypeId> {
        match (value, function.map(|id| &self[id])) {
            (Value::Argument(_) | Value::Instruction(_), None) => None,
            (_, Some(function)) => self.type_in(value, function.value_type, function.body()?),
            _ => Some(self.constant_type(value)),
        }
    }

    #[inline]
    pub(crate) fn type_in(
        &self,
        value: Value,
        function_type: TypeId,
        body: &Body,
    ) -> Option<TypeId> {
        match value {
            Value::Instruction(id) => body.get(id).map(|it| it.ty),
            Value::Argument(index) => {
                self.types.signature(function_type)?.parameters.get(index as usize).copied()
            }
            _ => Some(self.constant_type(value)),
        }
    }

    /// The type of a value that needs no body to tell, and `void` for any other.
    #[inline]
    pub(crate) fn constant_type(&self, value: Value) -> TypeId {
        match value {
            Value::Global(id) => self[id].ty,
            Value::Constant(id) => self.constants.type_of(id),
            Value::Block(_) => TypeId::LABEL,
            Value::Metadata(_) => TypeId::METADATA,
            _ => TypeId::VOID,
        }
    }

    /// The ids of some globals, for a loop that changes the module.
    pub(crate) fn globals_where(&self, test: impl Fn(GlobalId, &Global) -> bool) -> Vec<GlobalId> {
        self.globals().filter(|&(id, global)| test(id, global)).map(|(id, _)| id).collect()
    }

    pub(crate) fn global_ids(&self) -> Vec<GlobalId> {
        self.globals_where(|_, _| true)
    }

    /// The functions that have a body.
    pub(crate) fn definitions(&self) -> Vec<GlobalId> {
        self.globals_where(|_, global| global.body().is_some())
    }

    /// What errors call a global.
    #[cold]
    pub(crate) fn label(&self, id: GlobalId) -> Name {
        let name = &self[id].name;
        if name.is_empty() { id.index().to_string().as_str().into() } else { name.clone() }
    }

    /// The name of an intrinsic, without `llvm.`, if `callee` is one.
    pub(crate) fn intrinsic(&self, callee: Value) -> Option<&str> {
        let Value::Global(id) = callee else { return None };
        self[id].function().and(self[id].name.reserved())
    }

    /// The parts of the data layout.
    pub(crate) fn layout_parts(&self) -> impl Iterator<Item = &str> {
        let parts = self.data_layout.split(|&byte| byte == b'-');
        parts.filter(|part| !part.is_empty()).map(|part| str::from_utf8(part).unwrap_or("?"))
    }

    /// The address space that the data layout gives after `letter`.
    pub(crate) fn layout_address_space(&self, letter: char) -> u32 {
        self.layout_parts().find_map(|part| part.strip_prefix(letter)?.parse().ok()).unwrap_or(0)
    }

    pub(crate) fn pointer_bits(&self, address_space: u32) -> u32 {
        let stated = |wanted: u32| {
            self.layout_parts().find_map(|part| {
                let mut fields = part.strip_prefix('p')?.split(':');
                let space = fields.next()?.parse().unwrap_or(0);
                let bits = fields.next()?.parse().ok()?;
                (space == wanted && (1..=1024).contains(&bits)).then_some(bits)
            })
        };
        stated(address_space).or_else(|| stated(0)).unwrap_or(64)
    }

    /// Whether a part of the triple after the first starts with one of `words`.
    pub(crate) fn triple_has(&self, words: &[&str]) -> bool {
        let mut parts = self.triple.split(|&byte| byte == b'-').skip(1);
        parts.any(|part| words.iter().any(|word| part.starts_with(word.as_bytes())))
    }

    pub(crate) fn is_darwin(&self) -> bool {
        self.triple_has(&["darwin", "macos", "ios", "tvos", "watchos", "xros", "driverkit"])
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }
}

impl IndexMut<GlobalId> for Module {
    #[inline]
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id.index()]
    }
}
