//! Parses expressions and types, evaluates the constant parts, and records each maximal one as a site.

use std::ops::Range;

use super::{
    Constant, ConstantSite, DataType, Element, Form, NodeId, Number, Operation, Usage, find_builtin,
    parser::{Parser, Term},
};
use crate::shader::{
    library, limits,
    source::syntax::{PRECEDENCE, TokenKind},
};

/// Greater than the depth of any expression that naga accepts.
const MAX_DEPTH: usize = 2 * limits::MAX_OPERATORS;
/// The index of the shift operators in [`PRECEDENCE`]. A template argument has no operator of lower precedence outside
/// brackets.
const SHIFT_PRECEDENCE: usize = 7;

pub(super) struct Expression {
    pub tokens: Range<usize>,
    pub term: Term,
    pub form: Form,
    /// The converted arguments of a constant vector constructor. Each is a separate site, so that the driver still sees
    /// a splat, and still folds the constant components of a vector that contains a slider.
    components: Vec<Expression>,
}

impl Expression {
    fn get_node(&self) -> Option<NodeId> {
        if let Term::Constant(node) = self.term { Some(node) } else { None }
    }
}

impl<'a> Parser<'a> {
    pub fn peek_token(&self) -> &'a str {
        self.syntax.get_text(self.position)
    }

    pub fn peek_operator(&self) -> &'static str {
        self.syntax.get_operator(self.position)
    }

    pub fn accept_token(&mut self, token: &str) -> bool {
        let is_next = self.peek_token() == token;
        self.position += usize::from(is_next);
        is_next
    }

    pub fn expect_token(&mut self, token: &str) -> Option<()> {
        self.accept_token(token).then_some(())
    }

    /// Records `expression` as a site if it is constant.
    pub fn add_site(&mut self, expression: Expression, usage: Usage) {
        let Some(mut node) = expression.get_node() else { return };
        let Expression { tokens, mut form, components, .. } = expression;
        if !components.is_empty() {
            return components.into_iter().for_each(|component| self.add_site(component, usage));
        }
        let call = &self.graph.get_nodes()[node];
        if let (true, &Operation::Builtin(function)) = (call.value.ty.is_builtin_result(), &call.operation) {
            let Some(argument) = self.convert_element(call.operands[0], Element::F32) else { return };
            (node, form) = (argument, Form::Call(function));
        }
        let usage = if self.is_constant_required { Usage::Required } else { usage };
        self.sites.push(ConstantSite { tokens, node, usage, form });
    }

    fn convert_element(&mut self, node: NodeId, element: Element) -> Option<NodeId> {
        self.graph.add_conversion(node, self.graph.get_type(node).with_element(element))
    }

    /// Gives a constant `expression` the element type that its context needs, if it converts to that automatically.
    fn set_element(&mut self, expression: &mut Expression, element: Element) -> Option<()> {
        expression.term = Term::Constant(self.convert_element(expression.get_node()?, element)?);
        Some(())
    }

    /// Creates the expression from the token `start` up to the current position.
    fn create_expression(&self, start: usize, term: Term, form: Form) -> Expression {
        Expression { tokens: start..self.position, term, form, components: Vec::new() }
    }

    /// Evaluates `operation` if all `operands` are constant, and otherwise records the constant ones as sites.
    fn apply_operation(&mut self, operation: Option<Operation>, operands: Vec<Expression>) -> Term {
        let nodes = operands.iter().map(Expression::get_node).collect::<Option<Vec<_>>>();
        // naga defers some calls to run time although their default arguments are out of range, such as `smoothstep`
        // with equal edges.
        let is_deferred = matches!(operation, Some(Operation::Builtin(_)))
            && nodes.iter().flatten().any(|&node| self.graph.is_dynamic(node));
        if let Some(node) =
            operation.zip(nodes).and_then(|(operation, nodes)| self.graph.add_operation(operation, nodes))
        {
            return Term::Constant(node);
        }
        let is_runtime = is_deferred || operands.iter().any(|operand| matches!(operand.term, Term::Runtime));
        let usage = if is_runtime { Usage::Runtime } else { Usage::Required };
        operands.into_iter().for_each(|operand| self.add_site(operand, usage));
        if is_runtime { Term::Runtime } else { Term::Unevaluated }
    }

    pub fn parse_expression(&mut self) -> Option<Expression> {
        self.parse_binary(0, false)
    }

    fn parse_binary(&mut self, min_precedence: usize, is_in_template: bool) -> Option<Expression> {
        let (start, site_count) = (self.position, self.sites.len());
        let mut left = self.parse_unary()?;
        loop {
            let operator =
                if self.syntax.is_subtraction_of_negation(self.position) { "-" } else { self.peek_operator() };
            let precedence = PRECEDENCE.iter().position(|operators| operators.contains(&operator));
            let is_applicable =
                |precedence: &usize| *precedence >= min_precedence && !(is_in_template && operator == ">>");
            let Some(precedence) = precedence.filter(is_applicable) else { return Some(left) };
            self.position += operator.len();
            let right = self.parse_binary(precedence + 1, is_in_template)?;
            let term = if matches!(right.term, Term::Unevaluated) && self.short_circuits(&left, operator) {
                self.sites.truncate(site_count);
                left.term
            } else {
                self.apply_operation(Some(Operation::Binary(operator)), vec![left, right])
            };
            left = self.create_expression(start, term, Form::Other);
        }
    }

    /// Whether `left` alone determines the result of `operator`, so that the right operand may be out of range.
    fn short_circuits(&self, left: &Expression, operator: &str) -> bool {
        let node = left.get_node().filter(|&node| matches!(operator, "&&" | "||") && !self.graph.is_dynamic(node));
        node.map(|node| &self.graph.get_nodes()[node].value).is_some_and(|value| {
            value.ty == DataType::Scalar(Element::Bool) && value.components[0] == Number::from_bool(operator == "||")
        })
    }

    fn parse_unary(&mut self) -> Option<Expression> {
        self.depth += 1;
        let expression = if self.depth < MAX_DEPTH { self.parse_prefixed() } else { None };
        self.depth -= 1;
        expression
    }

    fn parse_prefixed(&mut self) -> Option<Expression> {
        let start = self.position;
        if self.peek_operator() == "--" {
            return None;
        }
        let Some(operator) = ["-", "!", "~", "*", "&"].into_iter().find(|operator| self.accept_token(operator)) else {
            return self.parse_postfixed();
        };
        let operand = self.parse_unary()?;
        let form = if operator == "-" && operand.form == Form::Literal { Form::Literal } else { Form::Other };
        let term = match operator {
            "*" | "&" => Term::Runtime,
            _ => self.apply_operation(Some(Operation::Unary(operator)), vec![operand]),
        };
        Some(self.create_expression(start, term, form))
    }

    fn parse_postfixed(&mut self) -> Option<Expression> {
        let start = self.position;
        let mut base = self.parse_primary()?;
        loop {
            let term = if self.accept_token(".") {
                let member = self.syntax.is_word(self.position).then(|| self.peek_token().to_owned())?;
                self.position += 1;
                self.apply_operation(Some(Operation::Member(member)), vec![base])
            } else if self.accept_token("[") {
                let mut index = self.parse_expression()?;
                self.expect_token("]")?;
                self.set_element(&mut index, Element::I32);
                // A variable index makes a driver keep the base in memory, so an index is lifted only if it depends on
                // an input.
                let is_static_index = index.get_node().is_some_and(|node| !self.graph.is_dynamic(node));
                if is_static_index && matches!(base.term, Term::Runtime) {
                    self.add_site(index, Usage::Required);
                    Term::Runtime
                } else {
                    self.apply_operation(Some(Operation::Index), vec![base, index])
                }
            } else {
                return Some(base);
            };
            base = self.create_expression(start, term, Form::Other);
        }
    }

    fn parse_primary(&mut self) -> Option<Expression> {
        let (start, token) = (self.position, self.peek_token());
        self.position += 1;
        let literal = match token {
            "(" => {
                let inner = self.parse_expression()?;
                self.expect_token(")")?;
                return Some(Expression { tokens: start..self.position, ..inner });
            }
            "true" | "false" => Some(Constant::new_scalar(Element::Bool, Number::from_bool(token == "true"))),
            _ if self.syntax.has_kind(start, TokenKind::Number) => Constant::parse_literal(token),
            _ if self.syntax.is_word(start) => return self.parse_named(start),
            _ => return None,
        };
        let term = literal.map_or(Term::Unevaluated, |value| Term::Constant(self.graph.add_literal(value)));
        Some(self.create_expression(start, term, Form::Literal))
    }

    /// Parses the name at the token `start`, with any template list and arguments after it.
    fn parse_named(&mut self, start: usize) -> Option<Expression> {
        let (name, site_count) = (self.syntax.get_text(start), self.sites.len());
        let declaration = self.scope.get_declaration(start);
        let has_template = declaration.is_none() && self.syntax.opens_template(self.position);
        let term = match declaration {
            Some(name) if self.syntax.get_previous_text(name) == "override" && self.is_override_forbidden() => {
                Term::Runtime
            }
            Some(declaration) => self.declarations.get(&declaration).cloned().unwrap_or(Term::Runtime),
            None if has_template => self.parse_template(name)?.map_or(Term::Unevaluated, Term::Type),
            None => DataType::from_name(name).or_else(|| find_library_struct(name)).map_or(Term::Runtime, Term::Type),
        };
        if self.peek_token() != "(" {
            return Some(self.create_expression(start, term, Form::Name));
        }

        let mut arguments = self.parse_arguments()?;
        let operation = match (term, find_builtin(name)) {
            (Term::Type(ty), _) if has_template && name == "bitcast" => Some(Operation::Bitcast(ty)),
            (Term::Type(ty), _) => Some(Operation::Construct(ty)),
            (Term::Unevaluated, _) => None,
            (_, Some(builtin)) if declaration.is_none() => Some(Operation::Builtin(builtin)),
            _ if declaration.is_none()
                && (name == "array" || DataType::from_generator(name, Element::F32).is_some()) =>
            {
                Some(Operation::Infer(name.into()))
            }
            _ => {
                self.add_runtime_arguments(if declaration.is_none() { name } else { "" }, arguments);
                return Some(self.create_expression(start, Term::Runtime, Form::Other));
            }
        };
        if let Some(Operation::Construct(ty @ DataType::Vector(_, element))) = &operation
            && arguments.iter_mut().all(|argument| self.set_element(argument, *element).is_some())
            && let nodes = arguments.iter().filter_map(Expression::get_node).collect()
            && let Some(node) = self.graph.add_operation(Operation::Construct(ty.clone()), nodes)
        {
            let expression = self.create_expression(start, Term::Constant(node), Form::Other);
            return Some(Expression { components: arguments, ..expression });
        }
        let term = self.apply_operation(operation, arguments);
        if matches!(term, Term::Constant(_)) {
            // An array's length in the template list is part of this expression.
            self.sites.truncate(site_count);
        }
        Some(self.create_expression(start, term, Form::Other))
    }

    fn is_override_forbidden(&self) -> bool {
        let keyword = self.syntax.find_item_at(self.position).map(|item| self.syntax.get_keyword(item));
        self.is_constant_required && !matches!(keyword, Some("override" | "var"))
    }

    /// Records the constant `arguments` of a function that can't be evaluated. `builtin` is empty for a user function.
    fn add_runtime_arguments(&mut self, builtin: &str, arguments: Vec<Expression>) {
        let is_sampling = builtin.starts_with("textureSample") || builtin.starts_with("textureGather");
        for (index, mut argument) in arguments.into_iter().enumerate() {
            // naga gives the argument of a derivative its default type, which may be an integer.
            let element = argument.get_node().and_then(|node| self.graph.get_type(node).get_element());
            if element == Some(Element::AbstractInt) && (builtin.starts_with("dpd") || builtin.starts_with("fwidth")) {
                argument.form = Form::Converted;
                self.set_element(&mut argument, Element::F32);
            }
            let ty = argument.get_node().map(|node| self.graph.get_type(node));
            let is_offset = matches!(ty, Some(DataType::Vector(_, element)) if element.is_integer());
            // Only `textureGather` has a constant first argument, which selects the component.
            let usage = if is_sampling && (is_offset || index == 0) { Usage::Required } else { Usage::Runtime };
            self.add_site(argument, usage);
        }
    }

    pub fn parse_arguments(&mut self) -> Option<Vec<Expression>> {
        self.expect_token("(")?;
        self.parse_list(")", Self::parse_expression)
    }

    fn parse_list(
        &mut self,
        closing_token: &str,
        parse: fn(&mut Self) -> Option<Expression>,
    ) -> Option<Vec<Expression>> {
        let mut list = Vec::new();
        while !self.accept_token(closing_token) {
            list.push(parse(self)?);
            if self.peek_token() != closing_token {
                self.expect_token(",")?;
            }
        }
        Some(list)
    }

    /// Returns `None` for a syntax error, and `Some(None)` for a type that [`DataType`] can't represent.
    fn parse_template(&mut self, generator: &str) -> Option<Option<DataType>> {
        self.expect_token("<")?;
        let arguments = self.parse_list(">", |parser| parser.parse_binary(SHIFT_PRECEDENCE, true))?;
        let terms: Vec<_> = arguments.iter().map(|argument| &argument.term).collect();
        let ty = match (generator, &terms[..]) {
            ("bitcast", [Term::Type(ty)]) => Some(ty.clone()),
            (_, [Term::Type(DataType::Scalar(element))]) => DataType::from_generator(generator, *element),
            ("array", [Term::Type(base), Term::Constant(length)]) if !self.graph.is_dynamic(*length) => {
                let length = &self.graph.get_nodes()[*length].value;
                let is_integer = matches!(length.ty, DataType::Scalar(element) if element.is_integer());
                let length = usize::try_from(length.components[0].to_i64()).ok();
                let length = length.filter(|length| is_integer && (1..=limits::MAX_ARRAY_LENGTH).contains(length));
                length.map(|length| DataType::Array(base.clone().into(), length))
            }
            _ => None,
        };
        arguments.into_iter().for_each(|argument| self.add_site(argument, Usage::Required));
        Some(ty)
    }
}

/// Returns the type of the library struct `name`, such as `Ray`.
fn find_library_struct(name: &str) -> Option<DataType> {
    if !name.starts_with(|first: char| first.is_ascii_uppercase()) {
        return None;
    }
    let (file, item) = library::get_files().iter().map(|file| &file.syntax).find_map(|file| {
        Some((file, &file.items[file.find_item_index(name)?])).filter(|(_, item)| file.get_keyword(item) == "struct")
    })?;
    let members = file
        .list_members(item)
        .map(|token| Some((file.get_text(token).into(), DataType::from_name(file.get_text(token + 2))?)));
    Some(DataType::new_struct(Some(name.into()), members.collect::<Option<_>>()?))
}
