//! Rewrites the SPIR-V instructions that naga rejects or translates into invalid WGSL.

use std::collections::{HashMap, HashSet};

const HEADER_LENGTH: usize = 5;
/// The index of the header word that is greater than every id.
const ID_BOUND: usize = 3;

const UNDEF: u32 = 1;
const NAME: u32 = 5;
const EXT_INST: u32 = 12;
const EXECUTION_MODE: u32 = 16;
const TYPE_INT: u32 = 21;
const TYPE_FLOAT: u32 = 22;
const TYPE_VECTOR: u32 = 23;
const CONSTANT_NULL: u32 = 46;
const FUNCTION: u32 = 54;
const COMPOSITE_CONSTRUCT: u32 = 80;
const COMPOSITE_EXTRACT: u32 = 81;
const NEGATE: u32 = 126;
const SUBTRACT: u32 = 130;
const REMAINDER: u32 = 138;
const MODULO: u32 = 139;

/// Instructions of the `GLSL.std.450` set that WGSL defines only for vectors.
const NORMALIZE: u32 = 69;
const REFRACT: u32 = 72;

/// Yields the opcode and the operands of each instruction.
fn read_instructions(words: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = words.get(HEADER_LENGTH..).unwrap_or_default();
    std::iter::from_fn(move || {
        let instruction = rest.split_off(..(rest.first()? >> 16).max(1) as usize)?;
        Some((instruction[0] & 0xffff, &instruction[1..]))
    })
}

fn write_instruction(words: &mut Vec<u32>, opcode: u32, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | opcode);
    words.extend(operands);
}

/// `words` starts with the module's header.
fn allocate_id(words: &mut [u32]) -> u32 {
    words[ID_BOUND] += 1;
    words[ID_BOUND] - 1
}

pub(super) fn rewrite_instructions(words: &[u32]) -> Vec<u32> {
    let (mut globals, mut functions) = (words[..HEADER_LENGTH].to_vec(), Vec::new());
    let (mut float_types, mut unsigned_types) = (HashSet::new(), HashSet::new());
    for (opcode, operands) in read_instructions(words) {
        match (opcode, operands) {
            // naga rejects OpenGL's lower-left origin mode, which the shader does not depend on.
            (EXECUTION_MODE, _) => {}
            (UNDEF, _) => write_instruction(&mut globals, CONSTANT_NULL, operands),
            // naga computes a modulo in floats. The two differ only below zero, where GLSL leaves `%` undefined.
            (MODULO, _) => write_instruction(&mut functions, REMAINDER, operands),
            // WGSL has no negation of an unsigned value.
            (NEGATE, &[ty, result, operand]) if unsigned_types.contains(&ty) => {
                let zero = allocate_id(&mut globals);
                write_instruction(&mut globals, CONSTANT_NULL, &[ty, zero]);
                write_instruction(&mut functions, SUBTRACT, &[ty, result, zero, operand]);
            }
            (EXT_INST, &[ty, _, _, NORMALIZE..=REFRACT, ..]) if float_types.contains(&ty) => {
                write_as_vector_call(operands, &mut globals, &mut functions);
            }
            _ if opcode == FUNCTION || !functions.is_empty() => write_instruction(&mut functions, opcode, operands),
            _ => {
                match (opcode, operands) {
                    (TYPE_FLOAT, &[ty, ..]) => _ = float_types.insert(ty),
                    (TYPE_INT, &[ty, _, 0]) => _ = unsigned_types.insert(ty),
                    (TYPE_VECTOR, &[ty, scalar, _]) if unsigned_types.contains(&scalar) => {
                        _ = unsigned_types.insert(ty)
                    }
                    _ => {}
                }
                write_instruction(&mut globals, opcode, operands);
            }
        }
    }
    [globals, functions].concat()
}

/// Computes `normalize`, `faceforward`, `reflect` or `refract` of scalars on vectors whose second component is zero.
fn write_as_vector_call(operands: &[u32], globals: &mut Vec<u32>, functions: &mut Vec<u32>) {
    let &[float_type, result, set, instruction, ref arguments @ ..] = operands else { return };
    let [vector_type, zero, vector_result] = std::array::from_fn(|_| allocate_id(globals));
    let mut call = vec![vector_type, vector_result, set, instruction];
    // The last argument of `refract` is a scalar in every overload.
    let (widened, unchanged) = arguments.split_at(arguments.len() - usize::from(instruction == REFRACT));
    for &argument in widened {
        let vector = allocate_id(globals);
        write_instruction(functions, COMPOSITE_CONSTRUCT, &[vector_type, vector, argument, zero]);
        call.push(vector);
    }
    call.extend(unchanged);
    write_instruction(functions, EXT_INST, &call);
    write_instruction(functions, COMPOSITE_EXTRACT, &[float_type, result, vector_result, 0]);
    write_instruction(globals, TYPE_VECTOR, &[vector_type, float_type, 2]);
    write_instruction(globals, CONSTANT_NULL, &[float_type, zero]);
}

/// Returns the mangled name of the last function that starts in `words`.
pub(super) fn find_last_function_name(words: &[u32]) -> Option<String> {
    let (mut names, mut last_id) = (HashMap::new(), None);
    for instruction in read_instructions(words) {
        match instruction {
            (NAME, [id, name @ ..]) => drop(names.insert(id, name)),
            (FUNCTION, [_, id, ..]) => last_id = Some(id),
            _ => {}
        }
    }
    let bytes = names.get(last_id?)?.iter().flat_map(|word| word.to_le_bytes());
    Some(bytes.take_while(|&byte| byte != 0).map(char::from).collect())
}
