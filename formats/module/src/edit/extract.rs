//! Cutting functions out of a module.

use foldhash::{HashMap, HashSet};

use super::uses::Values;
use crate::error::{Result, invalid, unsupported};
use crate::{
    CastOpcode, Constant, ConstantId, Constants, Expression, Flags, Function, Global, GlobalId,
    GlobalKind, Linkage, MetadataItem, Module, Name, Op, TypeId, Value, Variable, Visibility,
};

impl Module {
    /// Keeps only these functions, and a declaration of each global that they use, as `llvm-extract`
    /// does. The module's inline assembly and the debug information of what goes are removed too.
    ///
    /// A local global becomes external and hidden, and a `linkonce` function `weak`, so that the
    /// result can be linked with the rest. An alias or ifunc becomes a declaration with a new id.
    ///
    /// It looks at no other bodies, so it suits a copy of [`LazyModule::module`](crate::LazyModule::module)
    /// in which only these are loaded.
    ///
    /// ```
    /// use opcodec_module::{Module, Op, TypeId};
    ///
    /// let mut module = Module::new();
    /// let ty = module.types.function(TypeId::VOID, &[]);
    /// let [caller, callee, other] = ["caller", "callee", "other"].map(|it| module.add_function(it, ty));
    /// module.build(caller)?.call(callee, &[])?;
    /// for function in [caller, callee, other] {
    ///     module.build(function)?.add(Op::Return, &[])?;
    /// }
    ///
    /// module.extract(&[caller])?;
    /// assert!(module[callee].is_declaration());
    /// assert_eq!(module.find("other"), None);
    /// # Ok::<(), opcodec_module::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If one is no function with a body, or they take the address of a block in a function that is
    /// not among them. The module is then unchanged.
    pub fn extract(&mut self, functions: &[GlobalId]) -> Result {
        if let Some(&id) = functions.iter().find(|&&id| !self[id].has_code()) {
            return Err(invalid!("it is no function with a body").in_global(self.label(id)));
        }
        let kept: HashSet<_> = functions.iter().copied().collect();
        let needed = self.needed_by(functions, |id| kept.contains(&id));
        let lost_blocks = self.lost_block_addresses(&kept, &needed)?;

        self.inline_asm = Name::default();
        self.forget_block_addresses(&lost_blocks);
        for id in self.global_ids() {
            self[id].make_linkable();
            if !kept.contains(&id) {
                self[id].make_declaration();
            }
        }
        self.remove_with_mentions(&self.globals_where(|id, _| !needed.has(id.into())));
        self.declare_aliases();
        self.prune_call_profile();
        self.prune_compile_units();
        Ok(())
    }

    /// The `blockaddress` constants of the functions that are not kept.
    fn lost_block_addresses(
        &self,
        kept: &HashSet<GlobalId>,
        needed: &Values,
    ) -> Result<HashSet<ConstantId>> {
        let mut lost = HashSet::default();
        for id in (0..self.constants.len()).map(ConstantId::at) {
            let Constant::Expression(expression) = &self.constants[id] else { continue };
            let (Op::BlockAddress, &[Value::Global(function), Value::Block(block)]) =
                (expression.op, &*expression.operands)
            else {
                continue;
            };
            let blocks = self[function].body().map_or(0, |body| body.blocks().len());
            let error = match kept.contains(&function) {
                true if (1..blocks).contains(&block.index()) => continue,
                true => invalid!("block {} has no address to take", block.index()),
                false if needed.has(Value::Constant(id)) => {
                    unsupported!("the address of one of its blocks is needed, so extract it too")
                }
                false => {
                    lost.insert(id);
                    continue;
                }
            };
            return Err(error.about("blockaddress").in_global(self.label(function)));
        }
        Ok(lost)
    }

    /// Each becomes the address 1, as in LLVM. Only metadata can still hold one.
    fn forget_block_addresses(&mut self, lost: &HashSet<ConstantId>) {
        if lost.is_empty() {
            return;
        }
        let one = self.integer(TypeId::I32, 1);
        let mut constants = Constants::default();
        for id in (0..self.constants.len()).map(ConstantId::at) {
            let ty = self.constants.type_of(id);
            let constant = if lost.contains(&id) {
                let op = Op::Cast { opcode: CastOpcode::IntToPtr, to: ty };
                let cast = Expression { op, flags: Flags::NONE, operands: [one].into() };
                Constant::Expression(cast.into())
            } else {
                self.constants[id].clone()
            };
            constants.add(ty, constant);
        }
        self.constants = constants;
    }

    /// Puts a declaration at the module's end in place of each alias, and then of each ifunc.
    fn declare_aliases(&mut self) {
        let mut old = self.globals_where(|_, it| matches!(it.kind, GlobalKind::Alias(_)));
        old.extend(self.globals_where(|_, it| matches!(it.kind, GlobalKind::IFunc(_))));
        let mut declarations = HashMap::default();
        for id in old {
            let Global { value_type, ty, thread_local, .. } = self[id];
            let kind = match self.types.signature(value_type) {
                Some(_) => GlobalKind::Function(Function::default()),
                None => GlobalKind::Variable(Variable::new(None)),
            };
            let address_space = self.types.address_space(ty).unwrap_or(0);
            let declaration =
                self.add_global(self[id].name.clone(), value_type, address_space, kind);
            self[declaration].thread_local = thread_local;
            self.remove(id);
            declarations.insert(Value::Global(id), Value::Global(declaration));
        }
        if !declarations.is_empty() {
            self.replace_uses(&declarations);
        }
    }

    fn replace_uses(&mut self, replacements: &HashMap<Value, Value>) {
        let replace = |value: &mut Value| *value = *replacements.get(value).unwrap_or(value);
        for global in &mut self.globals {
            global.operands_mut().for_each(replace);
            global.body_mut().into_iter().flat_map(|body| &mut body.operands).for_each(replace);
        }
        for id in (0..self.constants.len()).map(ConstantId::at) {
            self.constants.operands_mut(id).iter_mut().for_each(replace);
        }
        for id in self.metadata.ids() {
            if let Some(&new) = self.metadata.as_value(id).and_then(|it| replacements.get(&it)) {
                self.metadata.set_value(id, new);
            }
        }
    }

    /// Drops the edges of the profile's call graph that have lost an end.
    fn prune_call_profile(&mut self) {
        let metadata = &mut self.metadata;
        let lists = metadata.named.iter().filter(|(name, _)| *name == "llvm.module.flags");
        let profile = lists.flat_map(|(_, flags)| flags).find_map(|&flag| {
            let mut links = metadata.tuple_links(flag)?.skip(1);
            let (key, edges) = (links.next()??, links.next()??);
            matches!(metadata.get(key), MetadataItem::String(b"CG Profile"))
                .then_some((flag, edges))
        });
        let Some((flag, edges)) = profile else { return };
        let Some(edges) = metadata.tuple_links(edges) else { return };
        let is_whole =
            |edge| metadata.tuple_links(edge).is_some_and(|it| it.take(3).all(|end| end.is_some()));
        let edges: Vec<_> = edges.filter(|edge| edge.is_some_and(is_whole)).collect();
        let edges = metadata.distinct_tuple(&edges);
        metadata.set_link(flag, 2, Some(edges));
    }
}

impl Global {
    fn has_code(&self) -> bool {
        !self.is_removed && self.body().is_some_and(|body| body.blocks().len() > 0)
    }

    /// Lets another module refer to it, and keeps an optimizer from discarding it.
    fn make_linkable(&mut self) {
        self.linkage = match self.linkage {
            Linkage::Internal | Linkage::Private => {
                (self.visibility, self.dso_local) = (Visibility::Hidden, true);
                Linkage::External
            }
            Linkage::LinkOnceAny => Linkage::WeakAny,
            Linkage::LinkOnceOdr => Linkage::WeakOdr,
            other => other,
        };
    }

    /// Takes away the definition of a variable or function.
    fn make_declaration(&mut self) {
        match &mut self.kind {
            GlobalKind::Variable(it) if it.initializer.is_some() => it.initializer = None,
            GlobalKind::Function(it) if it.body.is_some() => {
                (it.body, it.personality, it.prefix, it.prologue) = (None, None, None, None);
                self.attachments.clear();
            }
            _ => return,
        }
        (self.linkage, self.comdat) = (Linkage::External, None);
    }
}
