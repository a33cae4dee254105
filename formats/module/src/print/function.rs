//! The headers and blocks of functions.

use super::attributes::take;
use super::printer::Printer;
use super::values::Label;
use crate::{BlockId, Function, GlobalId, Op, Slot, Value};

impl Printer<'_> {
    pub(super) fn function(&mut self, id: GlobalId, function: &Function) {
        let global = &self.module[id];
        self.enter(id);
        self.attribute_comment(global);
        if function.body.is_some() {
            self.out.put("define");
        } else {
            self.out.put("declare");
            self.attachments(" ", &global.attachments);
        }
        self.linkage(global);
        self.signature(id, function);
        self.properties(id, function);
        if function.body.is_some() {
            self.attachments(" ", &global.attachments);
            self.out.put(" {\n");
            self.blocks(id);
            self.out.put("}");
        }
        self.out.put("\n");
    }

    fn signature(&mut self, id: GlobalId, function: &Function) {
        let global = &self.module[id];
        let Some(signature) = self.module.types.signature(global.value_type) else { return };
        let mut groups = self.lists.get(global.attributes);
        self.convention(function.convention);
        self.attributes(take(&mut groups, Slot::RETURN));
        self.out.put(" ");
        self.ty(signature.returns);
        self.out.put(" ");
        self.global_name(id);
        self.out.put("(");
        self.list((0..).zip(signature.parameters), |this, (index, &ty)| {
            this.ty(ty);
            this.attributes(take(&mut groups, Slot(index + 1)));
            if function.body.is_some() {
                this.out.put(" ");
                this.value(Value::Argument(index));
            }
        });
        self.close_parameters(signature.parameters.len(), signature.variadic);
    }

    fn properties(&mut self, id: GlobalId, function: &Function) {
        let global = &self.module[id];
        self.unnamed_addr(global);
        self.code_address_space(global.ty);
        self.global_attributes(global);
        self.setting(" section ", global.section.as_deref());
        self.setting(" partition ", global.partition.as_deref());
        self.comdat(" comdat", global);
        self.alignment(" align ", global.alignment);
        self.setting(" gc ", function.gc.as_deref());
        let constants = [function.prefix, function.prologue, function.personality];
        for (key, value) in [" prefix ", " prologue ", " personality "].into_iter().zip(constants) {
            if let Some(value) = value {
                self.out.put(key);
                self.typed(value);
            }
        }
    }

    fn blocks(&mut self, function: GlobalId) {
        let (body, edges) = (self.body, self.edges(function));
        let mut edges = &edges[..];
        for block in body.blocks() {
            self.block_label(block, &mut edges);
            for id in body.block(block) {
                match body[id].op {
                    _ if !self.goes_on() => return,
                    Op::Bundle(_) => continue,
                    Op::Debug(_) => self.out.put("    "),
                    _ => self.out.put("  "),
                }
                self.instruction(id);
                self.out.put("\n");
            }
        }
    }

    fn block_label(&mut self, block: BlockId, edges: &mut &[(BlockId, BlockId)]) {
        let label = self.state.locals.blocks[block.index()];
        let (own, rest) = edges.split_at(edges.iter().take_while(|it| it.0 == block).count());
        *edges = rest;
        if block != BlockId::ENTRY {
            self.out.put("\n");
        } else if !matches!(label, Label::Name(_)) {
            return;
        }
        let start = self.out.position();
        self.label(self.body, label);
        self.out.put(":");
        if block != BlockId::ENTRY {
            self.predecessors(self.out.position() - start, own);
        }
        self.out.put("\n");
    }
}
