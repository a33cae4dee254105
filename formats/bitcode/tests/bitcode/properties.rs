//! For the records of each block, any words list and assemble back.

use opcodec::testing::check_in;
use opcodec_bitcode::records::*;
use opcodec_bitcode::{Context, Dialect};

fn context(dialect: Dialect) -> Context {
    let mut cx = Context::default();
    cx.set_dialect(dialect);
    cx
}

macro_rules! blocks {
    ($($test:ident: $set:ident,)*) => {
        $(#[test]
        fn $test() {
            for dialect in [Dialect::V3_1, Dialect::V5] {
                check_in::<$set>(|| context(dialect));
            }
        })*

        #[test]
        fn no_block_is_left_out() {
            let names = Record::SCHEMAS.iter().map(|schema| schema.name);
            assert_eq!(Vec::from_iter(names), [$(stringify!($set)),*]);
        }
    };
}

blocks! {
    block_info_records: BlockInfoRecord,
    identification_records: IdentificationRecord,
    module_records: ModuleRecord,
    attribute_list_records: AttributeListRecord,
    attribute_group_records: AttributeGroupRecord,
    type_records: TypeRecord,
    type_name_records: TypeNameRecord,
    constant_records: ConstantRecord,
    function_records: FunctionRecord,
    value_name_records: ValueNameRecord,
    metadata_records: MetadataRecord,
    attachment_records: AttachmentRecord,
    use_list_records: UseListRecord,
    module_path_records: ModulePathRecord,
    summary_records: SummaryRecord,
    bundle_tag_records: BundleTagRecord,
    metadata_kind_records: MetadataKindRecord,
    string_table_records: StringTableRecord,
    symbol_cache_records: SymbolCacheRecord,
    sync_scope_records: SyncScopeRecord,
}
