//! Keeps one copy of each constant table that is indexed by a variable.
//!
//! naga and glslang copy the table into a local variable for each read, and a driver again for each inlined call.
//! Mesa's CPU drivers take up to seconds to compile each copy.

use std::collections::HashMap;

use naga::{
    AddressSpace, Arena, Block, Constant, Expression, Function, GlobalVariable, Handle, Module, Span, Statement, Type,
    TypeInner,
};

use super::{
    arrays::count_scalars, list_operands, list_statement_parts, operands::rewrite_expressions, rewrite_statements,
    visit_statements,
};

/// A smaller table is cheap to copy.
const MIN_TABLE_SIZE: u32 = 32;

/// Makes every read of a table a read of one private variable that is never written.
pub(super) fn share_constant_tables(module: &mut Module) {
    let is_table =
        |ty: &TypeInner| matches!(ty, TypeInner::Array { .. }) && count_scalars(module, ty) >= MIN_TABLE_SIZE;
    let table_types: Vec<_> =
        module.types.iter().filter(|(_, ty)| is_table(&ty.inner)).map(|(handle, _)| handle).collect();
    if table_types.is_empty() {
        return;
    }
    let Module { functions, constants, global_expressions, global_variables, .. } = module;
    let mut tables =
        Tables { table_types, constants, global_expressions, global_variables, by_contents: HashMap::new() };
    for (_, function) in functions.iter_mut() {
        tables.replace_local_copies(function);
        tables.replace_indexed_constants(function);
    }
}

struct Tables<'a> {
    table_types: Vec<Handle<Type>>,
    constants: &'a Arena<Constant>,
    global_expressions: &'a mut Arena<Expression>,
    global_variables: &'a mut Arena<GlobalVariable>,
    by_contents: HashMap<String, Handle<GlobalVariable>>,
}

impl Tables<'_> {
    /// The variable that holds `value`, if that is a constant table.
    fn find_or_add(
        &mut self,
        expressions: &Arena<Expression>,
        value: Handle<Expression>,
    ) -> Option<Handle<GlobalVariable>> {
        let ty = match expressions[value] {
            Expression::Constant(constant) => self.constants[constant].ty,
            Expression::Compose { ty, .. } => ty,
            _ => return None,
        };
        self.table_types.contains(&ty).then_some(())?;
        let mut contents = String::new();
        let init = self.copy_constant(expressions, value, &mut contents)?;
        Some(*self.by_contents.entry(contents).or_insert_with(|| {
            let (space, memory_decorations) = (AddressSpace::Private, Default::default());
            let global = GlobalVariable { name: None, space, binding: None, ty, init: Some(init), memory_decorations };
            self.global_variables.append(global, Span::UNDEFINED)
        }))
    }

    /// Copies `value` to the module's expressions, if it is constant, and describes it in `contents`.
    fn copy_constant(
        &mut self,
        expressions: &Arena<Expression>,
        value: Handle<Expression>,
        contents: &mut String,
    ) -> Option<Handle<Expression>> {
        let mut copy = expressions[value].clone();
        *contents += &match copy {
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => format!("{copy:?}"),
            Expression::Compose { ty, .. } => format!("{ty:?}"),
            Expression::Splat { size, .. } => format!("{size:?}"),
            _ => return None,
        };
        for operand in list_operands(&mut copy)? {
            *operand = self.copy_constant(expressions, *operand, contents)?;
        }
        Some(self.global_expressions.append(copy, Span::UNDEFINED))
    }

    /// Replaces `TABLE[index]`.
    fn replace_indexed_constants(&mut self, function: &mut Function) {
        let find_table = |(_, expression): (_, &Expression)| match *expression {
            Expression::Access { base, .. } => self.find_or_add(&function.expressions, base),
            _ => None,
        };
        let tables: Vec<_> = function.expressions.iter().map(find_table).collect();
        rewrite_expressions(function, |handle, expression, arena| match (tables[handle.index()], expression) {
            (Some(table), Expression::Access { index, .. }) => {
                let base = arena.append(Expression::GlobalVariable(table), Span::UNDEFINED);
                Expression::Load { pointer: arena.append(Expression::Access { base, index }, Span::UNDEFINED) }
            }
            (_, expression) => expression,
        });
    }

    /// Replaces each local variable that holds one table at every read.
    fn replace_local_copies(&mut self, function: &mut Function) {
        let is_table =
            |local: Handle<naga::LocalVariable>| self.table_types.contains(&function.local_variables[local].ty);
        let pointers = function.expressions.iter().filter_map(|(handle, expression)| match *expression {
            Expression::LocalVariable(local) if is_table(local) => Some((handle, local)),
            _ => None,
        });
        for (pointer, local) in pointers.collect::<Vec<_>>() {
            let value = find_only_value(function, pointer, function.local_variables[local].init);
            let Some(table) = value.and_then(|value| self.find_or_add(&function.expressions, value)) else { continue };
            function.expressions[pointer] = Expression::GlobalVariable(table);
            rewrite_statements(&mut function.body, &mut |statement, span, block| {
                if !matches!(statement, Statement::Store { pointer: target, .. } if target == pointer) {
                    block.push(statement, span);
                }
            });
        }
    }
}

/// The value that every read of the local `variable` sees: its `init` if it is never written, or else that of its only
/// store, if all reads follow that in its block.
fn find_only_value(
    function: &mut Function,
    variable: Handle<Expression>,
    init: Option<Handle<Expression>>,
) -> Option<Handle<Expression>> {
    let Function { expressions, body, .. } = function;
    // For each expression, whether it is a pointer into the variable.
    let mut is_pointer = Vec::new();
    for (handle, expression) in expressions.iter() {
        is_pointer.push(match *expression {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => is_pointer[base.index()],
            _ => handle == variable,
        });
    }
    let mut write_count = 0;
    visit_statements(body, &mut |statement| match statement {
        Statement::Store { pointer, .. } => write_count += usize::from(is_pointer[pointer.index()]),
        Statement::Call { arguments, .. } => {
            write_count += arguments.iter().filter(|argument| is_pointer[argument.index()]).count()
        }
        _ => {}
    });
    let is_read = |handle: &Handle<Expression>| matches!(expressions[*handle], Expression::Load { pointer } if is_pointer[pointer.index()]);
    match write_count {
        0 => init,
        1 => find_store_before_reads(body, variable, &is_read, &mut None).ok()?,
        _ => None,
    }
}

/// A read that can precede the store.
struct EarlyRead;

/// The value of a store to `variable` in `block`. `stored` is the value that it is known to hold at the block's start.
fn find_store_before_reads(
    block: &mut Block,
    variable: Handle<Expression>,
    is_read: &impl Fn(&Handle<Expression>) -> bool,
    stored: &mut Option<Handle<Expression>>,
) -> Result<Option<Handle<Expression>>, EarlyRead> {
    let mut nested_store = None;
    for statement in block.iter_mut() {
        match statement {
            Statement::Store { pointer, value } if *pointer == variable => *stored = Some(*value),
            Statement::Emit(range) if stored.is_none() && range.clone().any(|handle| is_read(&handle)) => {
                return Err(EarlyRead);
            }
            _ => {
                for inner in list_statement_parts(statement).into_iter().flat_map(|(_, blocks)| blocks) {
                    nested_store =
                        find_store_before_reads(inner, variable, is_read, &mut stored.clone())?.or(nested_store);
                }
            }
        }
    }
    Ok(stored.or(nested_store))
}
