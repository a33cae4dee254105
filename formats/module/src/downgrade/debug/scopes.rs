//! The nodes that describe units, files, functions and other scopes.

use opcodec_bitcode::records::{Link, MetadataRecord as R, NamespaceHeader, Nullable};

use super::{Fitting, id_of, link_to};
use crate::error::Result;
use crate::metadata::{IMPORTED_ENTITY, LABEL, LOCAL_VARIABLE, NodeRecords};

const SHA_256: u32 = 3;
/// The kind of unit that has only directives for the assembler, and the one with line tables.
const DIRECTIVES_ONLY: u32 = 3;
const LINE_TABLES_ONLY: u32 = 2;
/// Marks a language that is given by DWARF 6's name and a version.
const VERSIONED: u64 = 1 << 63;
/// Up to 8, the mark of a main program was among the general flags.
const MAIN: u32 = 1 << 8;
const OLD_MAIN: u32 = 1 << 21;

/// DWARF 5's number for the language that DWARF 6 gives this name, or else C99's.
fn unversioned(name: u64) -> u64 {
    match name {
        0x03 => 0x1d, // C11
        0x04 => 0x21, // C++14
        0x0d => 0x10, // Objective-C
        0x0e => 0x11, // Objective-C++
        _ => 0x0c,
    }
}

impl Fitting<'_> {
    pub(super) fn fit_scope(&mut self, record: &mut R<'_>) {
        match record {
            R::File { checksum_kind, checksum, source, .. } => {
                if *checksum_kind == Some(SHA_256) && !self.release.reaches(11) {
                    (*checksum_kind, *checksum, self.lost) =
                        (Some(0), Some(Nullable::Null), self.lost + 1);
                }
                self.cut_links([(7, source)]);
            }
            R::CompileUnit {
                language,
                emission_kind,
                name_table_kind,
                ranges_base_address,
                sysroot,
                sdk,
                language_version,
                ..
            } => {
                if *language & VERSIONED != 0 && !self.release.reaches(22) {
                    *language = unversioned(*language & !VERSIONED);
                }
                self.replace(8, emission_kind, DIRECTIVES_ONLY, LINE_TABLES_ONLY);
                self.replace(17, name_table_kind, Some(3), Some(0));
                // In 6 and 7 this only says whether the table is GNU's, and 2 stands for none.
                if *name_table_kind == Some(2) && !self.release.reaches(8) {
                    *name_table_kind = Some(0);
                }
                self.cut(6, name_table_kind, 0);
                self.cut(11, ranges_base_address, false);
                self.cut_links([(11, sysroot), (11, sdk)]);
                self.cut(22, language_version, 0);
            }
            R::Subprogram { .. } => self.fit_subprogram(record),
            R::Module { file, api_notes, line, is_declaration, .. } => {
                if file.is_some() && !self.release.reaches(11) {
                    self.cut_links([(11, file), (11, api_notes)]);
                    (*api_notes, *line) = (Some(Nullable::Null), None);
                }
                self.cut(12, is_declaration, false);
            }
            R::ImportedEntity { elements, .. } => self.cut_links([(14, elements)]),
            &mut R::CommonBlock { distinct, scope, name, .. } if !self.release.reaches(9) => {
                let header = NamespaceHeader { distinct, export_symbols: false };
                *record = R::Namespace { header, scope, file: None, name, line: None };
                self.lost += 1;
            }
            _ => {}
        }
    }

    fn fit_subprogram(&mut self, record: &mut R<'_>) {
        let R::Subprogram {
            header,
            is_local,
            is_definition,
            virtuality,
            subprogram_flags,
            flags,
            is_optimized,
            unit,
            retained_nodes,
            annotations,
            target_function,
            key_instructions,
            ..
        } = record
        else {
            return;
        };
        self.flags(flags);
        self.cut_links([(14, annotations), (15, target_function)]);
        self.cut(21, key_instructions, false);
        self.fit_retained(retained_nodes, unit.unwrap_or(Nullable::Null));
        let Some(own) = subprogram_flags else { return };
        if *own & MAIN != 0 && !self.release.reaches(9) {
            (*own, *flags) = (*own & !MAIN, *flags | OLD_MAIN);
        }
        let known = [(10, u32::MAX), (9, 0x1ff)]
            .into_iter()
            .find(|it| self.release.reaches(it.0))
            .map_or(0x1f, |it| it.1);
        self.lost += usize::from(*own & !known != 0);
        *own &= known;
        if !self.release.reaches(8) {
            [*is_local, *is_definition, *is_optimized] =
                [2, 3, 4].map(|bit| Some(*own >> bit & 1 == 1));
            (*virtuality, *subprogram_flags) = (Some(*own & 3), None);
            header.has_subprogram_flags = false;
        }
    }

    /// A function's list has had labels since 7, and imports since 17. Before, its unit listed those.
    fn fit_retained(&mut self, list: &mut Link, unit: Link) {
        let metadata = &mut self.module.metadata;
        let Some(nodes) = id_of(*list).and_then(|id| metadata.tuple_links(id)) else { return };
        let (mut kept, mut count) = (Vec::new(), 0);
        for node in nodes {
            count += 1;
            match (node.and_then(|id| metadata.node(id)).map(|it| it.code), id_of(unit)) {
                (Some(LOCAL_VARIABLE), _) => kept.push(node),
                (Some(LABEL), _) if self.release.reaches(7) => kept.push(node),
                (Some(IMPORTED_ENTITY), _) if self.release.reaches(17) => kept.push(node),
                (Some(IMPORTED_ENTITY), Some(unit)) => {
                    self.imports.entry(unit).or_default().push(node)
                }
                _ => self.lost += 1,
            }
        }
        if kept.len() < count {
            *list = link_to(Some(metadata.tuple(&kept)));
        }
    }

    /// Adds the imports that were taken from functions to their units.
    pub(super) fn list_imports(&mut self) -> Result {
        let (mut decoder, metadata) = (NodeRecords::default(), &mut self.module.metadata);
        for (unit, moved) in std::mem::take(&mut self.imports) {
            let Some(mut record) = metadata.node(unit).and_then(|node| decoder.decode(node)) else {
                continue;
            };
            let R::CompileUnit { imports, .. } = &mut record else { continue };
            let own = id_of(*imports).and_then(|id| metadata.tuple_links(id));
            let all: Vec<_> = own.into_iter().flatten().chain(moved).collect();
            *imports = link_to(Some(metadata.tuple(&all)));
            NodeRecords::default().store(metadata, unit, &record)?;
        }
        Ok(())
    }
}
