//! Makes the tables of a pruned scene storage textures.
//!
//! Mesa's CPU drivers read a sampled texture through a function call that selects a mip level for each pixel, in about
//! 150 instructions. They read a storage texture inline, in a third of those.

use naga::{Expression, ImageClass, ImageDimension, Module, Span, StorageAccess, StorageFormat, Type, TypeInner};

use crate::shader::{Resource, SceneTable};

/// Does nothing unless `engine/pruning.wgsl` is linked.
pub fn convert_scene_tables_to_storage(module: &mut Module) {
    let tables =
        module.global_variables.iter().filter_map(|(handle, global)| match Resource::from_global(module, global)? {
            (_, Resource::SceneTable(SceneTable::Cells)) => Some((handle, StorageFormat::R32Uint)),
            (_, Resource::SceneTable(SceneTable::Instructions)) => Some((handle, StorageFormat::Rgba32Uint)),
            _ => None,
        });
    for (table, format) in tables.collect::<Vec<_>>() {
        let class = ImageClass::Storage { format, access: StorageAccess::LOAD };
        let inner = TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class };
        module.global_variables[table].ty = module.types.insert(Type { name: None, inner }, Span::UNDEFINED);
        for (_, function) in module.functions.iter_mut() {
            let table_expression =
                function.expressions.fetch_if(|expression| *expression == Expression::GlobalVariable(table));
            for (_, expression) in function.expressions.iter_mut() {
                if let Expression::ImageLoad { image, level, .. } = expression
                    && Some(*image) == table_expression
                {
                    *level = None;
                }
            }
        }
    }
}
