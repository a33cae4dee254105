//! Variables, functions, aliases and ifuncs.

use std::sync::Arc;

use opcodec_bitcode::records::{Alignment, CallingConvention, Sanitizers};

use crate::{
    Attachment, AttributesId, Body, CodeModel, ComdatKind, DllStorage, Linkage, Name, ThreadLocal,
    TypeId, UnnamedAddr, Value, Visibility,
};

/// Something with an address and, mostly, a name. [`Module`](crate::Module) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields bear the names that LLVM's manual explains")]
pub struct Global {
    /// Empty if it has none.
    pub name: Name,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dll_storage: DllStorage,
    pub thread_local: ThreadLocal,
    pub unnamed_addr: UnnamedAddr,
    pub dso_local: bool,
    pub alignment: Alignment,
    pub section: Option<Arc<Name>>,
    pub partition: Option<Arc<Name>>,
    /// Globals with equal comdats are kept or discarded together.
    pub comdat: Option<Arc<Comdat>>,
    pub attributes: Option<AttributesId>,
    pub attachments: Vec<Attachment>,
    pub(crate) value_type: TypeId,
    pub(crate) ty: TypeId,
    pub(crate) is_removed: bool,
    /// Whether its file had it as a `dllimport` alias, which releases up to 5 allowed. LLVM 22
    /// still reads that, so it is written as it came.
    pub(crate) is_old_imported_alias: bool,
}

/// The sorts of [`Global`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum GlobalKind {
    /// Data.
    Variable(Variable),
    /// Code.
    Function(Function),
    /// Another name for this address.
    Alias(Value),
    /// A function whose address this resolver gives at load time.
    IFunc(Value),
}

/// What only a variable has.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields bear the names that LLVM's manual explains")]
pub struct Variable {
    /// `None` for a declaration.
    pub initializer: Option<Value>,
    pub constant: bool,
    pub externally_initialized: bool,
    pub sanitizers: Sanitizers,
    pub code_model: CodeModel,
}

impl Variable {
    /// A variable that can change.
    pub fn new(initializer: Option<Value>) -> Self {
        Self {
            initializer,
            constant: false,
            externally_initialized: false,
            sanitizers: Sanitizers::default(),
            code_model: CodeModel::Default,
        }
    }
}

/// What only a function has.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields bear the names that LLVM's manual explains")]
pub struct Function {
    /// `None` for a declaration. In a [`LazyModule`](crate::LazyModule), a body that is not loaded
    /// yet has no blocks.
    pub body: Option<Body>,
    pub convention: CallingConvention,
    pub personality: Option<Value>,
    pub prefix: Option<Value>,
    pub prologue: Option<Value>,
    pub gc: Option<Arc<Name>>,
}

/// A declaration with C's convention.
impl Default for Function {
    fn default() -> Self {
        let convention = CallingConvention::C;
        Self { body: None, convention, personality: None, prefix: None, prologue: None, gc: None }
    }
}

/// A group of globals that the linker takes from one module only.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Comdat {
    /// What identifies the group across modules.
    pub name: Name,
    /// Which module it is taken from.
    pub kind: ComdatKind,
}

impl Global {
    /// The type of what is at its address.
    pub fn value_type(&self) -> TypeId {
        self.value_type
    }

    /// Whether another module must define it.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(function) => function.body.is_none(),
            _ => false,
        }
    }

    /// The function that it is.
    #[inline]
    pub fn function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// As [`function`](Self::function).
    pub fn function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    /// Its code, if it is a function that has some.
    #[inline]
    pub fn body(&self) -> Option<&Body> {
        self.function()?.body.as_ref()
    }

    /// As [`body`](Self::body).
    pub fn body_mut(&mut self) -> Option<&mut Body> {
        self.function_mut()?.body.as_mut()
    }

    /// The constants that it refers to outside its body.
    pub(crate) fn operands(&self) -> impl Iterator<Item = Value> + use<> {
        let operands = match &self.kind {
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Function(it) => [it.personality, it.prefix, it.prologue],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        operands.into_iter().flatten()
    }

    pub(crate) fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let operands = match &mut self.kind {
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
            GlobalKind::Function(it) => {
                [&mut it.personality, &mut it.prefix, &mut it.prologue].map(Option::as_mut)
            }
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
        };
        operands.into_iter().flatten()
    }
}
