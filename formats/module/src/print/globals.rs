//! The outline of a module, and its variables, aliases and ifuncs.

use super::keywords::{self, lowercase};
use super::printer::Printer;
use crate::{
    Alignment, CodeModel, DllStorage, Global, GlobalId, GlobalKind, IndexMap, Linkage, Module,
    Name, UnnamedAddr, Value, Variable, Visibility,
};

/// The variables, aliases, ifuncs and functions, which is their order in the text.
pub(super) fn by_kind(module: &Module) -> [Vec<GlobalId>; 4] {
    let mut kinds: [Vec<_>; 4] = Default::default();
    for (id, global) in module.globals() {
        let kind = match global.kind {
            GlobalKind::Variable(_) => 0,
            GlobalKind::Alias(_) => 1,
            GlobalKind::IFunc(_) => 2,
            GlobalKind::Function(_) => 3,
        };
        kinds[kind].push(id);
    }
    kinds
}

impl Printer<'_> {
    /// All that comes before the globals.
    pub(super) fn head(&mut self, remarks: &[String]) {
        let module = self.module;
        let source = module.source_filename.as_deref().unwrap_or_default();
        self.out.put("; ModuleID = '");
        self.out.escaped(source);
        self.out.put("'\n");
        for remark in remarks {
            self.out.put("; ");
            self.out.escaped(remark.as_bytes());
            self.out.put("\n");
        }
        let settings = ["source_filename = ", "target datalayout = ", "target triple = "];
        for (key, text) in settings.into_iter().zip([source, &module.data_layout, &module.triple]) {
            if !text.is_empty() {
                self.quoted_line(key, text);
            }
        }
        self.out.put_if(!module.inline_asm.is_empty(), "\n");
        for line in module.inline_asm.split_inclusive(|&byte| byte == b'\n') {
            self.quoted_line("module asm ", line.strip_suffix(b"\n").unwrap_or(line));
        }
        self.struct_definitions();
        self.comdats();
    }

    fn quoted_line(&mut self, key: &str, text: &[u8]) {
        self.out.put(key);
        self.out.quoted(text);
        self.out.put("\n");
    }

    fn comdats(&mut self) {
        let (module, mut kinds) = (self.module, IndexMap::default());
        let [variables, _, _, functions] = by_kind(module);
        // Many globals can share one long name, which is then hashed only once.
        let mut seen = foldhash::HashSet::default();
        for comdat in functions.iter().chain(&variables).flat_map(|&id| &module[id].comdat) {
            if seen.insert(std::sync::Arc::as_ptr(comdat)) {
                kinds.entry(&comdat.name).or_insert(comdat.kind);
            }
        }
        for (name, kind) in kinds {
            self.out.put("\n$");
            self.out.name(name);
            self.out.put_all(&[" = comdat ", &lowercase(kind), "\n"]);
        }
    }

    /// An empty line comes before each function, and before the first of each other kind.
    pub(super) fn globals(&mut self, ids: &[GlobalId]) {
        let mut previous = None;
        for &id in ids {
            let kind = Some(std::mem::discriminant(&self.module[id].kind));
            self.out.put_if(kind != previous || self.module[id].function().is_some(), "\n");
            self.global(id);
            previous = kind;
        }
        self.current = None;
    }

    pub(super) fn global(&mut self, id: GlobalId) {
        if !self.goes_on() {
            return;
        }
        self.current = Some(id);
        let global = &self.module[id];
        match &global.kind {
            GlobalKind::Function(function) => return self.function(id, function),
            GlobalKind::Variable(variable) => self.variable(id, variable),
            GlobalKind::Alias(target) => self.indirect(id, " alias ", *target),
            GlobalKind::IFunc(resolver) => self.indirect(id, " ifunc ", *resolver),
        }
        self.attachments(", ", &global.attachments);
        self.global_attributes(global);
        self.out.put("\n");
    }

    /// The words from the linkage to the DLL storage, each after a space.
    pub(super) fn linkage(&mut self, global: &Global) {
        self.out.put(keywords::linkage(global.linkage));
        let is_implied = global.linkage.is_local()
            || global.visibility != Visibility::Default && global.linkage != Linkage::ExternalWeak;
        self.out.put_if(global.dso_local && !is_implied, " dso_local");
        self.out.put_if(global.visibility == Visibility::Hidden, " hidden");
        self.out.put_if(global.visibility == Visibility::Protected, " protected");
        self.out.put_if(global.dll_storage == DllStorage::Import, " dllimport");
        self.out.put_if(global.dll_storage == DllStorage::Export, " dllexport");
    }

    /// What all but a function start with.
    fn definition(&mut self, id: GlobalId) {
        let global = &self.module[id];
        self.global_name(id);
        self.out.put(" =");
        self.out
            .put_if(global.is_declaration() && global.linkage == Linkage::External, " external");
        self.linkage(global);
        self.out.put(keywords::thread_local(global.thread_local));
        self.unnamed_addr(global);
    }

    pub(super) fn unnamed_addr(&mut self, global: &Global) {
        self.out.put_if(global.unnamed_addr == UnnamedAddr::Local, " local_unnamed_addr");
        self.out.put_if(global.unnamed_addr == UnnamedAddr::Global, " unnamed_addr");
    }

    fn variable(&mut self, id: GlobalId, variable: &Variable) {
        let global = &self.module[id];
        self.definition(id);
        let space = self.module.types.address_space(global.ty).unwrap_or(0);
        self.address_space(space != 0, space);
        self.out.put_if(variable.externally_initialized, " externally_initialized");
        self.out.put(if variable.constant { " constant " } else { " global " });
        self.ty(global.value_type);
        if let Some(initializer) = variable.initializer {
            self.out.put(" ");
            self.value(initializer);
        }
        self.setting(", section ", global.section.as_deref());
        self.setting(", partition ", global.partition.as_deref());
        if variable.code_model != CodeModel::Default {
            self.out.put_all(&[", code_model \"", &lowercase(variable.code_model), "\""]);
        }
        self.out.put_if(variable.sanitizers.no_address, ", no_sanitize_address");
        self.out.put_if(variable.sanitizers.no_hwaddress, ", no_sanitize_hwaddress");
        self.out.put_if(variable.sanitizers.memtag, ", sanitize_memtag");
        self.out.put_if(variable.sanitizers.dynamic_init, ", sanitize_address_dyninit");
        self.comdat(", comdat", global);
        self.alignment(", align ", global.alignment);
    }

    fn indirect(&mut self, id: GlobalId, keyword: &str, target: Value) {
        let global = &self.module[id];
        self.definition(id);
        self.out.put(keyword);
        self.ty(global.value_type);
        self.out.put(", ");
        self.aliasee(target);
        self.setting(", partition ", global.partition.as_deref());
    }

    pub(super) fn setting(&mut self, key: &str, text: Option<&Name>) {
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            self.out.put(key);
            self.out.quoted(text);
        }
    }

    pub(super) fn comdat(&mut self, key: &str, global: &Global) {
        let Some(comdat) = &global.comdat else { return };
        self.out.put(key);
        if comdat.name != global.name || global.name.is_empty() {
            self.out.put("($");
            self.out.name(&comdat.name);
            self.out.put(")");
        }
    }

    #[inline(always)]
    pub(super) fn alignment(&mut self, key: &str, alignment: Alignment) {
        if let Some(bytes) = alignment.bytes() {
            self.out.put(key);
            self.out.number(bytes);
        }
    }
}
