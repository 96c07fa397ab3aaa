//! Constant propagation on naga's IR, as a driver performs it after inlining calls and unrolling loops. This file
//! handles variables and control flow, and `expressions` finds the hazards in expressions.

mod expressions;

use std::{collections::BTreeMap, rc::Rc};

pub(super) use expressions::convert_scalar;
use naga::{AddressSpace, Block, Expression, Function, Handle, Module, Statement};

use super::hazards::{FoldId, Hazards};
use crate::shader::{
    compile::constant::{Constants, NodeId},
    source::linked::LinkedSource,
};

/// After this many visits of blocks, statements and expressions, a loop is visited once instead of twice, so that
/// nested loops take linear time.
const MAX_VISIT_COUNT: usize = 200_000;

/// The result of the analysis for a value or a pointer.
#[derive(Clone, Copy, Default, PartialEq)]
struct Fact {
    /// `None` if the value varies at run time.
    fold: Option<FoldId>,
    /// Whether it comes from a function that is undefined on a whole interval, such as `sqrt`.
    may_be_nan: bool,
    is_non_negative: bool,
    /// For a pointer: the index of its variable in `Propagator::memory`, and whether it points to the whole variable.
    target: Option<(usize, bool)>,
}

/// The variables that a block stores to, by their index in `Propagator::memory`.
type Stores = BTreeMap<usize, Fact>;

/// The state of one inlined call.
struct Frame<'a> {
    function: &'a Function,
    /// Indexed by expression.
    facts: Vec<Fact>,
    /// The conditions of the enclosing branches, inside the innermost loop.
    condition: Fact,
    /// The conditions of the exits from the innermost loop or `switch`.
    exits: Vec<Fact>,
    result: Option<Fact>,
}

struct Propagator<'a> {
    module: &'a Module,
    source: &'a LinkedSource<'a>,
    constants: &'a mut Constants,
    site_nodes: &'a [NodeId],
    /// For each node that existed before the propagation, whether it depends on an integral.
    has_integral: Vec<bool>,
    hazards: Hazards,
    /// A constant that depends on no site, and whose value is not tracked.
    opaque_constant: Fact,
    /// For each function, the facts of its expressions that are the same in every call.
    static_facts: Vec<Option<Rc<[Fact]>>>,
    /// The global variables, and then the locals of each active call.
    memory: Vec<Fact>,
    /// Each store so far, as a variable's index and its previous fact.
    undo_log: Vec<(usize, Fact)>,
    visit_count: usize,
}

/// `site_nodes` has the value of each site in its concrete type. The first `integral_count` inputs are never constant.
pub(super) fn find_hazards(
    module: &Module,
    source: &LinkedSource,
    constants: &mut Constants,
    site_nodes: &[NodeId],
    integral_count: usize,
) -> Hazards {
    let mut propagator = Propagator {
        module,
        source,
        has_integral: constants.graph.mark_integral_dependents(integral_count),
        constants,
        site_nodes,
        hazards: Hazards { folds: vec![Default::default()], hazards: Vec::new() },
        opaque_constant: Fact { fold: Some(0), ..Fact::default() },
        static_facts: vec![None; module.functions.len()],
        memory: Vec::new(),
        undo_log: Vec::new(),
        visit_count: 0,
    };
    for (_, global) in module.global_variables.iter() {
        let fact = match (global.space, global.init) {
            (AddressSpace::Private, Some(init)) => propagator.describe_global_constant(init),
            (AddressSpace::Private, None) => propagator.opaque_constant,
            _ => Fact::default(),
        };
        propagator.memory.push(fact);
    }
    for entry in &module.entry_points {
        let facts = propagator.find_static_facts(&entry.function);
        propagator.visit_function(&entry.function, facts, &[]);
    }
    propagator.hazards
}

impl<'a> Propagator<'a> {
    fn visit_call(&mut self, handle: Handle<Function>, arguments: &[Fact]) -> Fact {
        let function = &self.module.functions[handle];
        let facts =
            self.static_facts[handle.index()].clone().unwrap_or_else(|| self.find_static_facts(function).into());
        self.static_facts[handle.index()] = Some(facts.clone());
        self.visit_function(function, facts.to_vec(), arguments)
    }

    fn visit_function(&mut self, function: &'a Function, mut facts: Vec<Fact>, arguments: &[Fact]) -> Fact {
        let first_local = self.memory.len();
        for (_, local) in function.local_variables.iter() {
            self.memory.push(local.init.map_or(self.opaque_constant, |init| facts[init.index()]));
        }
        let create_pointer_fact = |variable| Fact { target: Some((variable, true)), ..Fact::default() };
        for ((_, expression), fact) in function.expressions.iter().zip(&mut facts) {
            match *expression {
                Expression::FunctionArgument(index) => {
                    *fact = arguments.get(index as usize).copied().unwrap_or_default()
                }
                Expression::GlobalVariable(global) => *fact = create_pointer_fact(global.index()),
                Expression::LocalVariable(local) => *fact = create_pointer_fact(first_local + local.index()),
                _ => {}
            }
        }
        self.visit_count += facts.len();
        let log_start = self.undo_log.len();
        let mut frame = Frame { function, facts, condition: self.opaque_constant, exits: Vec::new(), result: None };
        self.visit_block(&function.body, &mut frame);
        self.undo_log.extract_if(log_start.., |(variable, _)| *variable >= first_local).for_each(drop);
        self.memory.truncate(first_local);
        frame.result.unwrap_or_default()
    }

    fn visit_block(&mut self, block: &'a Block, frame: &mut Frame<'a>) {
        self.visit_count += 1 + block.len();
        for statement in block {
            match statement {
                Statement::Emit(range) => {
                    for handle in range.clone() {
                        self.visit_count += 1;
                        self.visit_expression(handle, frame);
                    }
                }
                Statement::Block(inner) => self.visit_block(inner, frame),
                Statement::Store { pointer, value } => {
                    let (pointer, value) = (frame.facts[pointer.index()], frame.facts[value.index()]);
                    if let Some((variable, is_whole)) = pointer.target {
                        let fact = if is_whole { value } else { self.merge_facts(&[self.memory[variable], value]) };
                        self.store_fact(variable, fact);
                    }
                }
                Statement::Call { function, arguments, result } => {
                    let arguments: Vec<_> = arguments.iter().map(|argument| frame.facts[argument.index()]).collect();
                    let fact = self.visit_call(*function, &arguments);
                    result.iter().for_each(|result| frame.facts[result.index()] = fact);
                }
                Statement::Return { value: Some(value) } => {
                    let value = frame.facts[value.index()];
                    frame.result = Some(match frame.result {
                        None if frame.condition == self.opaque_constant => value,
                        previous_result => {
                            self.choose_fact(frame.condition, &[previous_result.unwrap_or(value), value])
                        }
                    });
                }
                Statement::Break => frame.exits.push(frame.condition),
                Statement::If { condition, accept, reject } => {
                    self.visit_branches(frame.facts[condition.index()], &[accept, reject], frame);
                }
                Statement::Switch { selector, cases } => {
                    let loop_exits = std::mem::take(&mut frame.exits);
                    let bodies: Vec<_> = cases.iter().map(|case| &case.body).collect();
                    self.visit_branches(frame.facts[selector.index()], &bodies, frame);
                    frame.exits = loop_exits;
                }
                Statement::Loop { body, continuing, break_if } => self.visit_loop([body, continuing], *break_if, frame),
                _ => {}
            }
        }
    }

    fn store_fact(&mut self, variable: usize, fact: Fact) {
        self.undo_log.push((variable, std::mem::replace(&mut self.memory[variable], fact)));
    }

    /// Visits `blocks` in order, and returns their stores instead of applying them.
    fn visit_isolated(&mut self, blocks: &[&'a Block], frame: &mut Frame<'a>) -> Stores {
        let log_start = self.undo_log.len();
        blocks.iter().for_each(|block| self.visit_block(block, frame));
        let mut stores = Stores::new();
        for (variable, previous) in self.undo_log.drain(log_start..).rev() {
            stores.entry(variable).or_insert(std::mem::replace(&mut self.memory[variable], previous));
        }
        stores
    }

    fn visit_branches(&mut self, condition: Fact, branches: &[&'a Block], frame: &mut Frame<'a>) {
        let outer_condition = frame.condition;
        frame.condition = self.merge_facts(&[outer_condition, condition]);
        let mut alternatives: BTreeMap<usize, Vec<Fact>> = BTreeMap::new();
        for branch in branches {
            for (variable, fact) in self.visit_isolated(&[branch], frame) {
                alternatives.entry(variable).or_default().push(fact);
            }
        }
        frame.condition = outer_condition;
        for (variable, mut facts) in alternatives {
            facts.extend((facts.len() < branches.len()).then_some(self.memory[variable]));
            let fact = self.choose_fact(condition, &facts);
            self.store_fact(variable, fact);
        }
    }

    /// Visits the loop twice: once for its first iteration, and once for all later iterations.
    fn visit_loop(&mut self, blocks: [&'a Block; 2], break_if: Option<Handle<Expression>>, frame: &mut Frame<'a>) {
        let outer_exits = std::mem::take(&mut frame.exits);
        let outer_condition = std::mem::replace(&mut frame.condition, self.opaque_constant);
        let mut stores = self.visit_isolated(&blocks, frame);
        let mut exits = std::mem::take(&mut frame.exits);
        exits.extend(break_if.map(|condition| frame.facts[condition.index()]));

        // A driver can unroll a loop that has a constant exit condition, regardless of its other exits.
        let bounds: Vec<_> = exits.iter().copied().filter(|exit| exit.fold.is_some()).collect();
        let bound = if bounds.is_empty() { Fact::default() } else { self.merge_facts(&bounds) };
        if self.visit_count < MAX_VISIT_COUNT {
            self.merge_stores(stores, bound);
            stores = self.visit_isolated(&blocks, frame);
        }
        self.merge_stores(stores, if bounds.len() == exits.len() { bound } else { Fact::default() });
        (frame.exits, frame.condition) = (outer_exits, outer_condition);
    }

    /// Merges each of `stores` with its variable's current fact. The result also depends on the loop's `bound`.
    fn merge_stores(&mut self, stores: Stores, bound: Fact) {
        for (variable, stored) in stores {
            let bound = Fact { may_be_nan: false, is_non_negative: true, ..bound };
            let fact = self.merge_facts(&[self.memory[variable], stored, bound]);
            self.store_fact(variable, fact);
        }
    }

    /// Returns the fact of a choice among `alternatives`. A constant `condition` may select any of them, so one
    /// constant alternative makes the result constant.
    fn choose_fact(&mut self, condition: Fact, alternatives: &[Fact]) -> Fact {
        let merged = self.merge_facts(alternatives);
        let mut constants: Vec<_> = alternatives.iter().copied().filter(|fact| fact.fold.is_some()).collect();
        if condition.fold.is_none() || constants.is_empty() {
            return Fact { fold: None, ..merged };
        }
        constants.push(condition);
        Fact { fold: self.merge_facts(&constants).fold, ..merged }
    }
}
