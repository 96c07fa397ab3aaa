//! Checks that `scene` is a pure function of its argument, so that calls to it can be skipped.

use naga::{
    AddressSpace, Module,
    valid::{GlobalUse, ModuleInfo},
};

use super::find_function;
use crate::shader::PrePassDisabledReason;

pub(in crate::shader) fn find_scene_side_effects(module: &Module, info: &ModuleInfo) -> Option<PrePassDisabledReason> {
    let scene = &info[find_function(module, "scene")?];
    let functions = module.functions.iter().map(|(handle, _)| &info[handle]);
    let function_infos: Vec<_> =
        functions.chain((0..module.entry_points.len()).map(|index| info.get_entry_point(index))).collect();
    let uses_mutable_global = module.global_variables.iter().any(|(handle, global)| {
        global.space == AddressSpace::Private
            && !scene[handle].is_empty()
            && function_infos.iter().any(|function| function[handle].contains(GlobalUse::WRITE))
    });
    (uses_mutable_global || scene.may_kill).then_some(PrePassDisabledReason::SideEffects)
}
