//! Executes loops: any loop to its fixed point, and the march loop through the phases of a hit or a miss.

use std::rc::Rc;

use naga::{Block, Expression, Handle};

use super::{CallFrame, Exits, Flow, Interpreter, MarchOutcome, PathDependent};
use crate::shader::ir::march::{
    ray::{Phase, Ray},
    state::{Progress, State},
    symbol::{Dependence, Role, Symbol, create_id},
};

/// A marcher must leave its loop within this many iterations of reaching the surface or the far limit.
const MAX_FINAL_ITERATIONS: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Loop<'a> {
    pub body: &'a Block,
    pub continuing: &'a Block,
    pub break_if: Option<Handle<Expression>>,
}

/// The loop that steps along the ray of `head_start`.
struct MarchLoop<'a> {
    blocks: Loop<'a>,
    ray: Rc<Ray>,
}

impl<'a> Interpreter<'a> {
    pub(super) fn execute_loop(&mut self, frame: &mut CallFrame<'a>, blocks: Loop<'a>, mut state: State) -> Flow {
        let (outer_exits, outer_exit_count) = (std::mem::take(&mut frame.exits), frame.exit_count);
        let outer_condition = std::mem::replace(&mut state.condition, Symbol::from_bool(true));
        let outer_dependence = frame.caller_dependence;
        frame.caller_dependence = outer_dependence.max(outer_condition.get_dependence());

        let calls_scene = [blocks.body, blocks.continuing].iter().any(|block| self.scene_callers.reaches_target(block));
        match state.progress.clone() {
            Progress::Called(ray) if calls_scene => self.execute_march(frame, &MarchLoop { blocks, ray }, state)?,
            _ => self.iterate_to_fixed_point(frame, blocks, state)?,
        }

        frame.caller_dependence = outer_dependence;
        frame.exit_count = outer_exit_count;
        let Exits { by_break, by_return, .. } = std::mem::replace(&mut frame.exits, outer_exits);
        // The loop's own conditions matter outside it only if they choose between a `break` and a `return`.
        let has_both = by_break.is_some() && by_return.is_some();
        let leave_loop = |state: State| {
            let combined = Symbol::from_operation("loop", &[outer_condition, state.condition]);
            State { condition: if has_both { combined } else { outer_condition }, ..state }
        };
        if let Some(returned) = by_return {
            frame.record_exit(|exits| &mut exits.by_return, leave_loop(returned));
        }
        Ok(by_break.map(leave_loop))
    }

    /// Returns the state at the head of the next iteration.
    fn execute_iteration(&mut self, frame: &mut CallFrame<'a>, blocks: Loop<'a>, state: State) -> Flow {
        self.add_work(state.memory.len())?;
        let end = self.execute_block(frame, blocks.body, state)?;
        let Some(state) = State::join(frame.exits.by_continue.take(), end) else { return Ok(None) };
        let Some(state) = self.execute_block(frame, blocks.continuing, state)? else { return Ok(None) };
        let condition =
            blocks.break_if.map_or(Symbol::from_bool(false), |test| self.get_value(frame, test).summarize());
        if condition.get_bool() != Some(false) {
            frame.record_exit(|exits| &mut exits.by_break, state.enter_branch(condition, 0));
        }
        Ok((condition.get_bool() != Some(true)).then(|| state.enter_branch(condition, 1)))
    }

    fn create_loop_id(&mut self) -> u64 {
        self.loop_count += 1;
        create_id(("loop", self.loop_count))
    }

    fn iterate_to_fixed_point(
        &mut self,
        frame: &mut CallFrame<'a>,
        blocks: Loop<'a>,
        mut head: State,
    ) -> Result<(), PathDependent> {
        let loop_id = self.create_loop_id();
        while let Some(next) = self.execute_iteration(frame, blocks, head.clone())? {
            // An iteration that holds the march is not joined with later ones, which get no head start.
            let has_marched = head.progress == Progress::NotCalled && next.progress != Progress::NotCalled;
            let widened = if has_marched { next } else { head.widen(&next, loop_id, |widened, _, _| widened) };
            if widened == head {
                break;
            }
            head = widened;
        }
        Ok(())
    }

    fn execute_march(
        &mut self,
        frame: &mut CallFrame<'a>,
        march: &MarchLoop<'a>,
        mut entry: State,
    ) -> Result<(), PathDependent> {
        // The model holds one marcher.
        let start = self.model.start.take().filter(|_| self.model.get_marcher().is_none()).ok_or(PathDependent)?;
        entry.progress = Progress::Marched;
        replace_depth(&mut entry, &march.ray, start, create_carried_depth());
        let approaching = self.approach_surface(frame, march, entry.clone())?;

        if self.outcome == MarchOutcome::Hit {
            return self.finish_march(frame, march, approaching, Phase::Contact);
        }
        // A miss can leave the loop after any number of iterations. Only a head start begins beyond the far limit,
        // and never in contact.
        let condition = Symbol::from_dependence(self.create_loop_id(), Dependence::Path);
        let [entry, approaching] = [entry, approaching].map(|state| State { condition, ..state });
        self.finish_march(frame, march, entry.clone(), Phase::Beyond { is_contact: false })?;
        for state in [entry, approaching] {
            if let Some(escaped) = self.execute_phase(frame, march, state, Phase::Escape)? {
                for is_contact in [false, true] {
                    self.finish_march(frame, march, escaped.clone(), Phase::Beyond { is_contact })?;
                }
            }
        }
        Ok(())
    }

    /// The state after one or more iterations through empty space, none of which may leave the loop.
    fn approach_surface(
        &mut self,
        frame: &mut CallFrame<'a>,
        march: &MarchLoop<'a>,
        entry: State,
    ) -> Result<State, PathDependent> {
        let loop_id = self.create_loop_id();
        // The number of these iterations differs between the two runs.
        let condition = Symbol::from_dependence(loop_id, Dependence::Path);
        let mut execute_approach = |state: State| {
            let next = self.execute_phase(frame, march, state, Phase::Approach)?;
            let has_left = frame.exits.by_break.is_some() || frame.exits.by_return.is_some();
            next.filter(|_| !has_left).map(|next| State { condition, ..next }).ok_or(PathDependent)
        };
        let mut head = execute_approach(entry)?;
        loop {
            let widened = head.widen(&execute_approach(head.clone())?, loop_id, infer_role);
            if widened == head {
                return Ok(State { condition: Symbol::from_bool(true), ..head });
            }
            head = widened;
        }
    }

    /// Repeats `phase` until every path has left the loop.
    fn finish_march(
        &mut self,
        frame: &mut CallFrame<'a>,
        march: &MarchLoop<'a>,
        mut state: State,
        phase: Phase,
    ) -> Result<(), PathDependent> {
        for _ in 0..MAX_FINAL_ITERATIONS {
            match self.execute_phase(frame, march, state, phase)? {
                Some(next) => state = next,
                None => return Ok(()),
            }
        }
        Err(PathDependent)
    }

    fn execute_phase(
        &mut self,
        frame: &mut CallFrame<'a>,
        march: &MarchLoop<'a>,
        mut state: State,
        phase: Phase,
    ) -> Flow {
        let depth = self.model.begin_iteration(&march.ray, phase);
        replace_depth(&mut state, &march.ray, create_carried_depth(), depth);
        let mut next = self.execute_iteration(frame, march.blocks, state)?;
        let next_depth = self.model.end_iteration().ok_or(PathDependent)?;
        if let Some(next) = &mut next {
            replace_depth(next, &march.ray, next_depth, create_carried_depth());
        }
        Ok(next)
    }
}

/// Stands for the depth between two iterations, so that the states at the loop's head can be compared.
fn create_carried_depth() -> Symbol {
    Symbol::from_dependence(create_id("carried_depth"), Dependence::Path)
}

/// Replaces a depth, and the point of `ray` at that depth, in every variable.
fn replace_depth(state: &mut State, ray: &Ray, old: Symbol, new: Symbol) {
    let replacements: Vec<_> =
        [(old, new)].into_iter().chain(ray.get_point(old).into_iter().zip(ray.get_point(new))).collect();
    let replace_symbol =
        |symbol: Symbol| replacements.iter().find(|(old, _)| old.id == symbol.id).map_or(symbol, |pair| pair.1);
    for value in &mut state.memory {
        *value = value.map_symbols(&replace_symbol);
    }
}

/// Gives `widened` the role of a variable that goes from `before` to `after` in one iteration of the march.
/// A counter is guessed from two constants, and the next iteration confirms or withdraws the guess.
fn infer_role(widened: Symbol, before: Symbol, after: Symbol) -> Symbol {
    widened.with_role(match (before.role, after.role, before.get_constant().zip(after.get_constant())) {
        (_, _, Some((base, next))) => Role::Counter { base, rate: next - base },
        (Role::Counter { base, rate }, next, _) if next == Role::Counter { base: base + rate, rate } => before.role,
        (Role::Counter { .. }, ..) => Role::None,
        _ => before.merge_roles(after),
    })
}
