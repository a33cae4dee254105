//! The nodes that describe variables, labels and places in the source.

use opcodec_bitcode::records::{MetadataRecord as R, Nullable};

use super::{Fitting, link_to};

impl Fitting<'_> {
    pub(super) fn fit_variable(&mut self, record: &mut R<'_>) {
        match record {
            R::GlobalVariable {
                header, name, variable, template_parameters, annotations, ..
            } => {
                if header.version >= 2 && !self.release.reaches(8) {
                    (header.version, *variable) = (1, Some(Nullable::Null));
                }
                // A string literal has none.
                if *name == Nullable::Null && !self.release.reaches(15) {
                    *name = link_to(Some(self.module.metadata.string(b"(unnamed)")));
                }
                self.cut_links([(8, template_parameters), (14, annotations)]);
            }
            R::LocalVariable { flags, annotations, .. } => {
                self.flags(flags);
                self.cut_links([(14, annotations)]);
            }
            R::Label { header, column, suspend_index, .. } => {
                self.replace(21, &mut header.artificial, true, false);
                self.cut(21, column, 0);
                self.cut(21, suspend_index, u64::MAX);
            }
            R::Location { is_implicit, atom_group, atom_rank, .. } => {
                self.cut(8, is_implicit, false);
                self.cut(21, atom_group, 0);
                self.cut(21, atom_rank, 0);
            }
            _ => {}
        }
    }
}
