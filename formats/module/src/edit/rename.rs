//! Renaming a global.

use std::sync::Arc;

use crate::error::{Result, ensure};
use crate::{Comdat, Constant, ConstantId, GlobalId, Module, Name};

impl Module {
    /// Gives a global another name, and so the comdat that bears its name, in all its members.
    ///
    /// Code, data and metadata refer to a global by its id, so they follow. Debug information keeps
    /// the names that the source had. Each call looks at all globals and constants.
    ///
    /// ```
    /// use opcodec_module::{Module, TypeId};
    ///
    /// let mut module = Module::new();
    /// let ty = module.types.function(TypeId::VOID, &[]);
    /// let [start, stop] = ["start", "stop"].map(|name| module.add_function(name, ty));
    /// module.rename(start, "begin")?;
    /// assert_eq!(module.find("begin"), Some(start));
    ///
    /// let error = module.rename(stop, "begin").unwrap_err();
    /// assert_eq!(error.to_string(), "in @stop: another global has the name @begin");
    /// # Ok::<(), opcodec_module::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the new name is empty, has a NUL, or is that of another global or comdat; if either name
    /// starts with `llvm.`; or if inline assembly has the old one as a word, since its text cannot
    /// follow. The module is then unchanged.
    pub fn rename(&mut self, global: GlobalId, name: impl Into<Name>) -> Result {
        let (old, new) = (self[global].name.clone(), name.into());
        if old == new {
            return Ok(());
        }
        self.check_renaming(&old, &new).map_err(|error| error.in_global(self.label(global)))?;
        for comdat in self.globals.iter_mut().filter_map(|it| it.comdat.as_mut()) {
            if comdat.name == old {
                *comdat = Arc::new(Comdat { name: new.clone(), kind: comdat.kind });
            }
        }
        self[global].name = new;
        Ok(())
    }

    fn check_renaming(&self, old: &Name, new: &Name) -> Result {
        ensure!(!new.is_empty() && !new.contains(&0), "a name cannot be empty, or have a NUL");
        for name in [old, new] {
            ensure!(!name.starts_with(b"llvm."), "LLVM gives the name @{name} a meaning");
        }
        ensure!(self.find(&**new).is_none(), "another global has the name @{new}");
        let mut comdats = self.globals().filter_map(|(_, it)| it.comdat.as_deref());
        ensure!(comdats.all(|it| it.name != *new), "a comdat has the name ${new}");
        ensure!(
            !self.inline_assembly().any(|text| mentions(text, old)),
            "inline assembly has its name"
        );
        Ok(())
    }

    /// The assembly outside functions, and each piece that is called.
    fn inline_assembly(&self) -> impl Iterator<Item = &Name> {
        let constants = (0..self.constants.len()).map(|it| &self.constants[ConstantId::at(it)]);
        let called = constants.filter_map(|constant| match constant {
            Constant::InlineAsm(asm) => Some(&asm.text),
            _ => None,
        });
        called.chain([&self.inline_asm])
    }
}

/// Some targets put `_` before each symbol, unless its name starts with the byte 1.
fn mentions(assembly: &[u8], name: &[u8]) -> bool {
    let name = name.strip_prefix(b"\x01").unwrap_or(name);
    let is_gap = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'_' && !name.contains(byte);
    let mut words = assembly.split(is_gap);
    !name.is_empty() && words.any(|word| word == name || word.strip_prefix(b"_") == Some(name))
}
