//! What LLVM demands of globals. It renames one whose name is taken, and rejects the other faults.

use foldhash::HashMap;

use crate::error::{Result, ensure};
use crate::metadata::SUBPROGRAM;
use crate::release::Feature;
use crate::walk::Walk;
use crate::{
    Comdat, Constant, ConstantId, Dialect, DllStorage, Function, Global, GlobalId, GlobalKind,
    Linkage, Module, Target, Type, TypeId, Value, Variable, Visibility,
};

/// Whether the linker looks for its definition in another module.
fn is_defined_elsewhere(global: &Global) -> bool {
    global.is_declaration() || global.linkage == Linkage::AvailableExternally
}

impl Module {
    /// Refuses a module whose globals LLVM would rename or reject.
    pub(crate) fn check_linkage(&self, target: Target) -> Result {
        self.check_names().map_err(|(_, error)| error)?;
        // Up to 3.4, an alias could be of a declaration.
        let checks_aliasees =
            target.release().has(Feature::GlobalFields) || self.dialect >= Dialect::V3_2;
        let (mut comdats, mut aliasees) = (HashMap::default(), Walk::default());
        let mut check = |id: GlobalId| {
            let global = &self[id];
            self.check_global(id)?;
            check_symbol(global)?;
            match &global.kind {
                GlobalKind::Variable(variable) => self.check_variable(global, variable)?,
                GlobalKind::Function(function) => self.check_function(global, function)?,
                GlobalKind::Alias(_) if checks_aliasees => self.check_aliasee(id, &mut aliasees)?,
                GlobalKind::Alias(_) => {}
                GlobalKind::IFunc(resolver) => self.check_resolver(*resolver)?,
            }
            let Some(Comdat { name, kind }) = global.comdat.as_deref() else { return Ok(()) };
            let first = *comdats.entry(name).or_insert(kind);
            ensure!(first == kind, "the comdat ${name} is {kind:?} here, and {first:?} before");
            Ok(())
        };
        self.globals()
            .try_for_each(|(id, _)| check(id).map_err(|error| error.in_global(self.label(id))))
    }

    fn check_variable(&self, global: &Global, variable: &Variable) -> Result {
        let ty = &self.types[global.value_type];
        let is_scalable = matches!(ty, Type::Vector { scalable: true, .. });
        ensure!(!is_scalable, "a variable cannot be a scalable vector");
        match (global.linkage, variable.initializer) {
            (Linkage::Appending, _) => {
                ensure!(matches!(ty, Type::Array { .. }), "only an array can be Appending");
            }
            (Linkage::Common, Some(initializer)) => {
                ensure!(self.is_zero(initializer), "a Common variable must start as zero");
                ensure!(!variable.constant, "a Common variable cannot be constant");
                ensure!(global.comdat.is_none(), "a Common variable cannot be in a comdat");
            }
            _ => {}
        }
        let is_used_list = matches!(global.name.reserved(), Some("used" | "compiler.used"));
        let is_structor_list =
            matches!(global.name.reserved(), Some("global_ctors" | "global_dtors"));
        let Some(list) = variable.initializer.filter(|_| is_used_list || is_structor_list) else {
            return Ok(());
        };
        ensure!(global.linkage == Linkage::Appending, "this list must be Appending");
        let element = ty.parts().next().unwrap_or(TypeId::VOID);
        let is_pointer = |ty: &TypeId| self.types.address_space(*ty).is_some();
        if is_structor_list {
            let fields: Vec<_> = self.types[element].parts().collect();
            let suits = matches!(&fields[..], [TypeId::I32, rest @ ..]
                if matches!(rest.len(), 1 | 2) && rest.iter().all(is_pointer));
            ensure!(suits, "each entry must be an i32 and two pointers");
            return Ok(());
        }
        ensure!(is_pointer(&element), "each entry must be a pointer");
        for &entry in self.constants.operands(list) {
            let is_named = self.base_of(entry).is_some_and(|id| !self[id].name.is_empty());
            ensure!(is_named, "each entry must be a global with a name");
        }
        Ok(())
    }

    fn check_function(&self, global: &Global, function: &Function) -> Result {
        let linkage = global.linkage;
        ensure!(
            !matches!(linkage, Linkage::Appending | Linkage::Common),
            "a function cannot be {linkage:?}"
        );
        if let Some(body) = &function.body {
            ensure!(body.blocks().len() > 0, "its body has no blocks");
            ensure!(!global.name.starts_with(b"llvm."), "an intrinsic cannot have a body");
            return Ok(());
        }
        ensure!(function.personality.is_none(), "a declaration cannot have a personality");
        for attachment in &global.attachments {
            let is_of_definition = self
                .metadata
                .node(attachment.node)
                .is_some_and(|node| node.code == SUBPROGRAM && node.is_distinct());
            let kind = self.metadata.kind_name(attachment.kind);
            ensure!(
                *kind != "prof" && !(*kind == "dbg" && is_of_definition),
                "a declaration cannot have the !{kind} attachment of a definition"
            );
        }
        Ok(())
    }

    /// Follows an alias through constants and other aliases. `walk` has those seen before, with
    /// the globals numbered first.
    fn check_aliasee(&self, alias: GlobalId, walk: &mut Walk) -> Result {
        let count = self.globals.len();
        let operands = |node: usize| match node.checked_sub(count) {
            Some(constant) => self.constants[ConstantId::at(constant)].operands(),
            None => match &self.globals[node].kind {
                GlobalKind::Alias(aliasee) => std::slice::from_ref(aliasee),
                _ => &[],
            },
        };
        let node_of = |value: &Value| match value {
            Value::Global(id) => Some(id.index()),
            Value::Constant(id) => Some(count + id.index()),
            _ => None,
        };
        let aliasee = operands(alias.index())[0];
        let is_address =
            self.constants.get(aliasee).is_none_or(|it| matches!(it, Constant::Expression(_)));
        ensure!(is_address, "an alias must be of a global, or of an expression");
        walk.start(alias.index());
        while let Some(node) = walk.next(|node| operands(node).iter().filter_map(node_of)) {
            let is_copy =
                self.globals.get(node).is_some_and(|it| it.linkage == Linkage::AvailableExternally);
            for &operand in operands(node) {
                let Value::Global(id) = operand else { continue };
                let (target, name) = (&self[id], || self.label(id));
                if is_copy {
                    let is_alike = target.linkage == Linkage::AvailableExternally;
                    ensure!(is_alike, "it is AvailableExternally, and @{} is not", name());
                } else {
                    let is_defined = !is_defined_elsewhere(target);
                    ensure!(is_defined, "it is an alias of @{}, which is no definition", name());
                }
                let is_replaceable = matches!(target.kind, GlobalKind::Alias(_))
                    && matches!(target.linkage, Linkage::WeakAny | Linkage::LinkOnceAny);
                ensure!(!is_replaceable, "it is an alias of the weak alias @{}", name());
            }
        }
        ensure!(!walk.found_cycle, "the alias leads to itself");
        Ok(())
    }

    fn check_resolver(&self, resolver: Value) -> Result {
        let resolver = self.base_of(resolver).map(|id| &self[id]);
        if resolver.is_some_and(|it| matches!(it.kind, GlobalKind::Alias(_))) {
            return Ok(());
        }
        let suits = resolver.is_some_and(|it| {
            let returns = self.types.signature(it.value_type).map(|it| it.returns);
            !is_defined_elsewhere(it)
                && returns.and_then(|ty| self.types.address_space(ty)).is_some()
        });
        ensure!(suits, "its resolver must be a defined function that returns a pointer");
        Ok(())
    }

    /// The global that an address is in, under a few casts and offsets.
    fn base_of(&self, address: Value) -> Option<GlobalId> {
        const MOST_CASTS: usize = 16;
        let inner = |&value: &Value| self.constants.operands(value).first().copied();
        std::iter::successors(Some(address), inner).take(MOST_CASTS).find_map(|value| match value {
            Value::Global(id) => Some(id),
            _ => None,
        })
    }

    /// An aggregate counts as zero if its members are zero or are aggregates too.
    fn is_zero(&self, value: Value) -> bool {
        let is_plain_zero = |value: &Value| match self.constants.get(*value) {
            Some(Constant::Data(bytes)) => bytes.iter().all(|&byte| byte == 0),
            Some(Constant::Null | Constant::Integer(0) | Constant::Float([0, 0])) => true,
            constant => matches!(constant, Some(Constant::Aggregate(_))),
        };
        is_plain_zero(&value) && self.constants.operands(value).iter().all(is_plain_zero)
    }
}

/// What holds for every sort of global.
fn check_symbol(global: &Global) -> Result {
    use Linkage::{Appending, AvailableExternally, Common, External, ExternalWeak};
    let linkage = global.linkage;
    if global.is_declaration() {
        ensure!(
            matches!(linkage, External | ExternalWeak),
            "a declaration must be External or ExternalWeak, and it is {linkage:?}"
        );
    } else {
        ensure!(linkage != ExternalWeak, "a definition cannot be ExternalWeak");
    }
    if is_defined_elsewhere(global) {
        ensure!(global.comdat.is_none(), "it is defined elsewhere, so it cannot be in a comdat");
    }
    if let GlobalKind::Alias(_) | GlobalKind::IFunc(_) = global.kind {
        let is_ifunc = matches!(global.kind, GlobalKind::IFunc(_));
        let is_unsuited =
            matches!(linkage, Appending | Common) || is_ifunc && linkage == AvailableExternally;
        ensure!(!is_unsuited, "an alias or ifunc cannot be {linkage:?}");
        ensure!(
            global.section.is_none() && global.comdat.is_none(),
            "an alias or ifunc has no section or comdat of its own"
        );
    }
    match global.dll_storage {
        DllStorage::Default => {}
        // LLVM's reader ignores it then.
        _ if linkage.is_local() => {}
        DllStorage::Export => {
            ensure!(global.visibility != Visibility::Hidden, "an export cannot be Hidden");
        }
        DllStorage::Import if global.is_old_imported_alias => {}
        DllStorage::Import => {
            ensure!(is_defined_elsewhere(global), "an import cannot be a definition");
            let is_plain = global.visibility == Visibility::Default && !global.dso_local;
            ensure!(is_plain, "an import must have default visibility, and cannot be dso_local");
        }
    }
    Ok(())
}
