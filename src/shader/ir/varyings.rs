//! Passes the most used uniforms as flat varyings from the vertex stage.
//!
//! Mesa's CPU drivers load each scalar of a uniform once per pixel, in about 25 instructions. A varying takes one,
//! which shortens both the compile time and the frame time. Also, if a branch depends on a uniform at a fixed offset,
//! lavapipe 22 recompiles the shader at every draw and leaks the result.
//!
//! Each scalar adds over a millisecond to the compile of the vertex stage, so only those that are read are passed.

use std::{collections::BTreeSet, fmt::Write};

use naga::{
    AddressSpace, Binding, Block, Expression, Function, FunctionArgument, GlobalVariable, Handle, Interpolation,
    Literal, Module, Scalar, Span, Statement, Type, TypeInner, UniqueArena, VectorSize,
};

use super::emit_expression;

const VARYING_UNIFORMS: [&str; 4] = ["frame", "marchpad_pass", "marchpad_values", "marchpad_xray"];
/// The number of varying locations that all of those uniforms occupy.
pub const VARYING_COUNT: u32 = 27;

/// A 32-bit word of a uniform of bind group 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Word {
    binding: u32,
    offset: u32,
}

/// Converts each of `VARYING_UNIFORMS` into a private variable, which the entry point initializes first. Returns the
/// WGSL of the matching vertex stage, `vertex_with_uniforms`, to be appended to `engine/fullscreen.wgsl`.
pub fn convert_uniforms_to_varyings(module: &mut Module) -> String {
    let words = find_read_words(module);
    let (types, function) = (&mut module.types, &mut module.entry_points[0].function);
    let rows = (0..words.len().div_ceil(4) as u32).map(|location| add_argument(types, function, location)).collect();
    let mut reader = VaryingReader { types, function, block: Block::new(), words: &words, rows };
    for (handle, global) in module.global_variables.iter_mut() {
        let Some(binding) = get_varying_binding(global) else { continue };
        (global.space, global.binding) = (AddressSpace::Private, None);
        let pointer = reader.emit_expression(Expression::GlobalVariable(handle));
        let value = reader.read_value(global.ty, Word { binding, offset: 0 });
        reader.block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
    }
    reader.function.body.splice(..0, reader.block);
    write_vertex_stage(&words)
}

fn get_varying_binding(global: &GlobalVariable) -> Option<u32> {
    VARYING_UNIFORMS.contains(&global.name.as_deref()?).then_some(global.binding.as_ref()?.binding)
}

/// The type and the byte offset of each member, element, column or component of `ty`. Empty for a scalar.
fn list_parts(types: &mut UniqueArena<Type>, ty: Handle<Type>) -> Vec<(Handle<Type>, u32)> {
    let insert_type = |inner, types: &mut UniqueArena<Type>| types.insert(Type { name: None, inner }, Span::UNDEFINED);
    let (element, count, stride) = match types[ty].inner {
        TypeInner::Struct { ref members, .. } => {
            return members.iter().map(|member| (member.ty, member.offset)).collect();
        }
        TypeInner::Array { base, size: naga::ArraySize::Constant(size), stride } => (base, size.get(), stride),
        TypeInner::Matrix { columns, rows, scalar } => {
            (insert_type(TypeInner::Vector { size: rows, scalar }, types), columns as u32, 16)
        }
        TypeInner::Vector { size, scalar } => (insert_type(TypeInner::Scalar(scalar), types), size as u32, 4),
        _ => return Vec::new(),
    };
    (0..count).map(|index| (element, index * stride)).collect()
}

/// The words that `module` can read, in order.
fn find_read_words(module: &mut Module) -> Vec<Word> {
    let Module { types, global_variables, functions, entry_points, .. } = module;
    let mut read_parts = Vec::new();
    for function in functions.iter().map(|(_, function)| function).chain([&entry_points[0].function]) {
        // For each pointer to a known part of a uniform, the type and the first word of that part.
        let mut targets: Vec<Option<(Handle<Type>, Word)>> = Vec::with_capacity(function.expressions.len());
        for (_, expression) in function.expressions.iter() {
            targets.push(match *expression {
                Expression::GlobalVariable(global) => get_varying_binding(&global_variables[global])
                    .map(|binding| (global_variables[global].ty, Word { binding, offset: 0 })),
                Expression::AccessIndex { base, index } => targets[base.index()].map(|(ty, word)| {
                    let (part, offset) = list_parts(types, ty)[index as usize];
                    (part, Word { offset: word.offset + offset, ..word })
                }),
                Expression::Load { pointer } | Expression::Access { base: pointer, .. } => {
                    read_parts.extend(targets[pointer.index()]);
                    None
                }
                _ => None,
            });
        }
    }
    let mut words = BTreeSet::new();
    while let Some((ty, word)) = read_parts.pop() {
        let parts = list_parts(types, ty);
        words.extend(parts.is_empty().then_some(word));
        read_parts
            .extend(parts.into_iter().map(|(part, offset)| (part, Word { offset: word.offset + offset, ..word })));
    }
    words.into_iter().collect()
}

fn write_vertex_stage(words: &[Word]) -> String {
    let (mut text, mut members, mut rows) = (String::new(), String::new(), String::new());
    for uniform_words in words.chunk_by(|first, second| first.binding == second.binding) {
        let Word { binding, offset: last_offset } = uniform_words[uniform_words.len() - 1];
        let row_count = last_offset / 16 + 1;
        _ = writeln!(text, "@group(0) @binding({binding}) var<uniform> uniform{binding}: array<vec4u, {row_count}>;");
    }
    for (location, row) in words.chunks(4).enumerate() {
        let format_word =
            |Word { binding, offset }: &Word| format!("uniform{binding}[{}][{}]", offset / 16, offset / 4 % 4);
        let components: Vec<_> = (0..4).map(|index| row.get(index).map_or("0u".into(), format_word)).collect();
        _ = write!(members, "@location({location}) @interpolate(flat, either) row{location}: vec4u, ");
        _ = write!(rows, "vec4u({}), ", components.join(", "));
    }
    format!(
        "{text}struct UniformVaryings {{ @builtin(position) position: vec4f, {members}}}
        @vertex fn vertex_with_uniforms(@builtin(vertex_index) index: u32) -> UniformVaryings {{
            return UniformVaryings(get_triangle_corner(index), {rows});
        }}"
    )
}

fn add_argument(types: &mut UniqueArena<Type>, function: &mut Function, location: u32) -> Handle<Expression> {
    let inner = TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::U32 };
    let binding = Binding::Location {
        location,
        interpolation: Some(Interpolation::Flat),
        sampling: Some(naga::Sampling::Either),
        blend_src: None,
        per_primitive: false,
    };
    let ty = types.insert(Type { name: None, inner }, Span::UNDEFINED);
    let index = function.arguments.len() as u32;
    function.arguments.push(FunctionArgument { name: None, ty, binding: Some(binding) });
    function.expressions.append(Expression::FunctionArgument(index), Span::UNDEFINED)
}

struct VaryingReader<'a> {
    types: &'a mut UniqueArena<Type>,
    function: &'a mut Function,
    block: Block,
    /// The words that are passed, four in each of the arguments `rows`.
    words: &'a [Word],
    rows: Vec<Handle<Expression>>,
}

impl VaryingReader<'_> {
    /// Reads a value of type `ty` that starts at `word`. A word that is not passed is 0.
    fn read_value(&mut self, ty: Handle<Type>, word: Word) -> Handle<Expression> {
        if let TypeInner::Scalar(Scalar { kind, .. }) = self.types[ty].inner {
            let expr = self.emit_expression(match self.words.binary_search(&word) {
                Ok(index) => Expression::AccessIndex { base: self.rows[index / 4], index: index as u32 % 4 },
                Err(_) => Expression::Literal(Literal::U32(0)),
            });
            return self.emit_expression(Expression::As { expr, kind, convert: None });
        }
        let parts = list_parts(self.types, ty).into_iter();
        let components =
            parts.map(|(part, offset)| self.read_value(part, Word { offset: word.offset + offset, ..word })).collect();
        self.emit_expression(Expression::Compose { ty, components })
    }

    fn emit_expression(&mut self, expression: Expression) -> Handle<Expression> {
        emit_expression(&mut self.function.expressions, &mut self.block, expression)
    }
}
