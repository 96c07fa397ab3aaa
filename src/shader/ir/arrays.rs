//! Finds dynamically indexed arrays, which a driver must keep in memory instead of registers.

use naga::{AddressSpace, ArraySize, Expression, Module, TypeInner};

use super::validate;

/// Returns the number of scalars in the largest dynamically indexed array, if that exceeds `limit`.
pub fn find_large_indexed_array(module: &Module, limit: u32) -> Option<u32> {
    let count_if_over_limit = |ty: &TypeInner| {
        let scalar_count = matches!(ty, TypeInner::Array { .. }).then(|| count_scalars(module, ty));
        scalar_count.filter(|&count| count > limit)
    };
    module.types.iter().find_map(|(_, ty)| count_if_over_limit(&ty.inner))?;
    let info = validate::create_validator().validate(module).ok()?;
    let accesses = module.functions.iter().flat_map(|(handle, function)| {
        function.expressions.iter().filter_map(move |(_, expression)| match *expression {
            Expression::Access { base, .. } => Some((handle, base)),
            _ => None,
        })
    });
    let scalar_counts =
        accesses.filter_map(|(function, base)| match *info[function][base].ty.inner_with(&module.types) {
            TypeInner::Pointer { space: AddressSpace::Uniform, .. } => None,
            TypeInner::Pointer { base, .. } => count_if_over_limit(&module.types[base].inner),
            ref value => count_if_over_limit(value),
        });
    scalar_counts.max()
}

/// Unlike the size of `ty`, this leaves out padding.
pub(super) fn count_scalars(module: &Module, ty: &TypeInner) -> u32 {
    let count_in_type = |ty: naga::Handle<naga::Type>| count_scalars(module, &module.types[ty].inner);
    match *ty {
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
            length.get().saturating_mul(count_in_type(base))
        }
        TypeInner::Struct { ref members, .. } => members.iter().map(|member| count_in_type(member.ty)).sum(),
        TypeInner::Matrix { columns, rows, .. } => columns as u32 * rows as u32,
        TypeInner::Vector { size, .. } => size as u32,
        _ => 1,
    }
}
