//! Compiles shader source to a validated [`Program`], with its controls and diagnostics. This layer consists of pure
//! functions, and does not depend on the GPU, the file system or the UI.
//!
//! A module may import only those above it in this table.
//!
//! | Module | Contents |
//! |---|---|
//! | [`limits`] | The documented size limits |
//! | `subset_search` | The search for the constants that a compiler accepts as variables |
//! | `source` | [`SourceSet`], the tokens, items and scopes of any WGSL text, source maps, and [`Diagnostic`] |
//! | [`library`] | The embedded WGSL library and engine |
//! | `symbols` | Signatures and documentation of built-in and declared names |
//! | `interface` | Entry points, annotations, controls, images, passes and per-frame inputs |
//! | `ir` | Analyses and transforms on naga's IR: loop guard, instrumentation, marcher analysis, driver workarounds |
//! | [`glsl`] | Translation of GLSL to WGSL |
//! | `diagnostics` | The hints and quick fixes that are added to naga's errors, and terminal reports |
//! | `compile` | Limit checks, constant evaluation, linking, lifting of constants to uniforms, and [`Program`] |
//! | `pruning` | The tree of shapes in a large `scene`, and the tables with which a shader evaluates only the near ones |
//! | [`analysis`] | Editor support: highlighting, hover, completion and refactorings |
//! | `standalone` | Export of a program as one WGSL file that runs without marchpad |
//!
//! [`compile()`] turns a [`SourceSet`] into a [`Program`], [`Program::build_module`] builds its module for one
//! [`Pass`], and [`export_standalone`] exports it. naga is recursive, so call them on a thread with a stack of
//! [`STACK_SIZE`].

#![warn(missing_docs)]

pub mod analysis;
mod compile;
mod diagnostics;
pub mod glsl;
mod interface;
mod ir;
pub mod library;
pub mod limits;
mod pruning;
mod source;
mod standalone;
mod subset_search;
mod symbols;

pub use analysis::{attach_image, write_params_to_source};
pub use compile::{
    compile, compile_incrementally,
    program::{
        Program,
        build::{CompiledModule, LiteralMode},
    },
};
use interface::entry_point::EntryPointKind;
pub use interface::{
    control::{Control, Integral, Widget},
    dimension::SceneDimension,
    image::{Bitmap, ImageInput, MipChain, MipLevel, Resource, SceneTable, parse_image_path},
    inputs::{FrameInputs, View},
    pass::Pass,
    pre_pass_reason::PrePassDisabledReason,
    value::{Params, Scalar, Type, Value},
};
pub use ir::{
    Marcher, Optimizations, VARYING_COUNT, break_loop_chains, compute_branch_depth, convert_scene_tables_to_storage,
    convert_uniforms_to_varyings, count_inlined_operations, find_large_indexed_array, optimize_module,
};
pub use pruning::{PrunedScene, SceneAnalysis, SceneTables, ShapeCountPrediction, TableBuilder, UniformWords};
pub use source::{
    diagnostic::{Diagnostic, Fix, Location, Severity, TextDiagnostic, TextFix},
    files::{FileId, SourceFile, SourceSet, Span},
    syntax,
    text::{Edit, apply_edits},
};
pub use standalone::export_standalone;

pub use crate::platform::STACK_SIZE;
