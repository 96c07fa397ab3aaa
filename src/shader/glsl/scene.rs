//! Finds the distance function of a GLSL raymarcher and renames it to `scene`, which X-ray inspects. The rendered image
//! does not change, and a function with an unsuitable signature is ignored.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use naga::{Block, Expression, Function, Handle, LocalVariable, Module, Span, Statement, TypeInner};

use super::{
    identifiers::USER_PREFIX,
    items::Item,
    tokens::{Token, TokenSliceExt},
};
use crate::shader::ir::{emit_expression, rewrite_statements, visit_statements};

pub(super) const SCENE: &str = "scene";

/// Common names of a distance function, in lowercase and without `_`, in order of preference. Each is one bit of a
/// `u64` mask.
const SCENE_NAMES: &str = include_str!("scene_names.txt");

/// A function with the signature of a distance function.
pub(super) struct SceneCandidate {
    /// The function's name as mangled by glslang.
    mangled_name: String,
    /// The index of the function's name in [`SCENE_NAMES`].
    rank: Option<usize>,
    /// Whether the function returns a `vec3` or a `vec4`.
    may_return_color: bool,
    pub span: Range<usize>,
}

/// Returns at most one candidate per entry of [`SCENE_NAMES`]. A candidate with any other name must return `float`.
pub(super) fn find_candidates(items: &[Item]) -> Vec<SceneCandidate> {
    let mut seen_ranks = HashSet::new();
    let create_candidate = |item: &Item| {
        let (name, tokens) = (item.get_function_name()?, &item.tokens);
        let normalized_name = name.text.to_lowercase().replace('_', "");
        let rank = SCENE_NAMES.split_whitespace().position(|known| known == normalized_name);
        let takes_point = item.get_signature()?[1..] == ["vec3"]
            && tokens[..tokens.find_closing_bracket(2)?].iter().all(|word| !matches!(&*word.text, "out" | "inout"));
        let is_vector = matches!(tokens.get_text(0), "vec2" | "vec3" | "vec4");
        let is_candidate = takes_point
            && (tokens.get_text(0) == "float" || is_vector && rank.is_some())
            && rank.is_none_or(|rank| seen_ranks.insert(rank))
            && (!is_vector || starts_with_distance(&name.text, items));
        let may_return_color = is_vector && tokens.get_text(0) != "vec2";
        is_candidate.then_some(SceneCandidate {
            mangled_name: format!("{}(vf3;", name.text),
            rank,
            may_return_color,
            span: name.span.clone()?,
        })
    };
    items.iter().filter_map(create_candidate).collect()
}

/// Whether the first component of the result is the distance. Some shaders return a color or a material first, which
/// shows in their reading another single component, as in `map(p).w`, or from a variable that holds the result.
fn starts_with_distance(name: &str, items: &[Item]) -> bool {
    let is_x = |tokens: &[Token], value: usize| {
        let component = tokens.get_text(value + 2);
        (tokens.get_text(value + 1) == "." && component.len() == 1).then_some(matches!(component, "x" | "r" | "s"))
    };
    let (mut direct_reads, mut variable_reads) = (Vec::new(), Vec::new());
    for Item { tokens } in items {
        let mut result_variables = HashSet::new();
        for (i, token) in tokens.iter().enumerate() {
            if token.text == name && tokens.get_text(i + 1) == "(" {
                direct_reads.extend(tokens.find_closing_bracket(i + 1).and_then(|close| is_x(tokens, close)));
                result_variables
                    .extend((tokens.get_text(i.wrapping_sub(1)) == "=").then(|| tokens.get_text(i.wrapping_sub(2))));
            } else if result_variables.contains(&*token.text) {
                variable_reads.extend(is_x(tokens, i));
            }
        }
    }
    let is_mostly_x = 2 * direct_reads.iter().filter(|is_x| **is_x).count() >= direct_reads.len();
    is_mostly_x && (!direct_reads.is_empty() || variable_reads.is_empty() || variable_reads.contains(&true))
}

/// Selects the candidate that a raymarching loop calls. `module` must still have glslang's mangled names.
pub(super) fn select_candidate<'a>(
    module: &Module,
    candidates: &'a [SceneCandidate],
) -> Option<(Handle<Function>, &'a SceneCandidate)> {
    let get_bit = |candidate: &SceneCandidate| candidate.rank.map_or(0, |rank| 1u64 << rank);
    // For each function, two bit masks: the candidates that it reaches, and those that it reaches from inside a loop.
    let mut reachable: HashMap<Handle<Function>, [u64; 2]> = HashMap::new();
    let (mut entries, mut called_in_any_loop) = (Vec::new(), 0);
    // naga orders each function after its callees.
    for (handle, function) in module.functions.iter() {
        let get_reachable = |block: &Block, mask_index: usize| {
            let mut mask = 0;
            visit_statements(block, &mut |statement| {
                if let Statement::Call { function, .. } = statement {
                    mask |= reachable.get(function).map_or(0, |masks| masks[mask_index]);
                }
            });
            mask
        };
        let (callees, mut called_in_loop) = (get_reachable(&function.body, 0), get_reachable(&function.body, 1));
        visit_statements(&function.body, &mut |statement| {
            if let Statement::Loop { body, continuing, .. } = statement {
                called_in_loop |= get_reachable(body, 0) | get_reachable(continuing, 0);
            }
        });
        // A candidate that calls another in a loop and returns a color is the renderer.
        let own_candidate = candidates.iter().find(|candidate| {
            function.name.as_ref() == Some(&candidate.mangled_name)
                && !(candidate.may_return_color && called_in_loop != 0)
        });
        entries.extend(own_candidate.map(|candidate| (handle, candidate, callees)));
        reachable.insert(handle, [callees | own_candidate.map_or(0, get_bit), called_in_loop]);
        called_in_any_loop |= called_in_loop;
    }
    entries.retain(|(_, candidate, _)| called_in_any_loop & get_bit(candidate) != 0);
    let all_callees = entries.iter().fold(0, |all_callees, (_, _, callees)| all_callees | callees);
    let outermost = entries
        .into_iter()
        .filter(|(_, candidate, _)| candidate.rank == Some(0) || all_callees & get_bit(candidate) == 0);
    let best_named =
        outermost.map(|(handle, candidate, _)| (handle, candidate)).min_by_key(|(_, candidate)| candidate.rank);
    std::iter::successors(best_named, |&(callee, candidate)| {
        find_sole_caller(module, callee, candidates).filter(|_| candidate.rank != Some(0))
    })
    .last()
}

/// Returns the only caller of `callee`, if it is a candidate and makes no such call in a loop: it wraps that distance
/// function.
fn find_sole_caller<'a>(
    module: &Module,
    callee: Handle<Function>,
    candidates: &'a [SceneCandidate],
) -> Option<(Handle<Function>, &'a SceneCandidate)> {
    let contains_statement = |block: &Block, predicate: &dyn Fn(&Statement) -> bool| {
        let mut found = false;
        visit_statements(block, &mut |statement| found |= predicate(statement));
        found
    };
    let is_call = |statement: &Statement| matches!(statement, Statement::Call { function, .. } if *function == callee);
    let is_march_loop =
        |statement: &Statement| matches!(statement, Statement::Loop { body, .. } if contains_statement(body, &is_call));
    let mut callers = module.functions.iter().filter(|(_, function)| contains_statement(&function.body, &is_call));
    let (handle, caller) = callers
        .next()
        .filter(|(_, caller)| callers.next().is_none() && !contains_statement(&caller.body, &is_march_loop))?;
    Some((handle, candidates.iter().find(|candidate| caller.name.as_ref() == Some(&candidate.mangled_name))?))
}

/// Renames a function to `scene`, and makes it take its point by value, whereas glslang passes a pointer to a copy.
pub(super) fn convert_to_scene(module: &mut Module, scene: Handle<Function>) {
    for (_, function) in module.functions.iter_mut() {
        let arguments = function.arguments.iter_mut().map(|argument| &mut argument.name);
        let names = arguments.chain(function.local_variables.iter_mut().map(|(_, local)| &mut local.name));
        names.flatten().filter(|name| name.contains(SCENE)).for_each(|name| name.insert_str(0, USER_PREFIX));
    }
    let Function { name, arguments, expressions, local_variables, body, .. } = &mut module.functions[scene];
    *name = Some(SCENE.into());
    let TypeInner::Pointer { base: ty, .. } = module.types[arguments[0].ty].inner else { return };
    arguments[0].ty = ty;
    let span = Span::UNDEFINED;
    let copy = Expression::LocalVariable(local_variables.append(LocalVariable { name: None, ty, init: None }, span));
    let uses = expressions.iter_mut().filter(|(_, expression)| matches!(expression, Expression::FunctionArgument(_)));
    uses.for_each(|(_, expression)| *expression = copy.clone());
    let [pointer, value] =
        [copy, Expression::FunctionArgument(0)].map(|expression| expressions.append(expression, span));
    body.splice(..0, Block::from_vec(vec![Statement::Store { pointer, value }]));

    for (_, Function { expressions, body, .. }) in module.functions.iter_mut() {
        rewrite_statements(body, &mut |mut statement, span, block| {
            if let Statement::Call { function, arguments, .. } = &mut statement
                && *function == scene
            {
                arguments[0] = emit_expression(expressions, block, Expression::Load { pointer: arguments[0] });
            }
            block.push(statement, span);
        });
    }
}
