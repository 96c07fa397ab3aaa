//! Parses declarations and statements to find where expressions start. `expressions` parses the expressions.

use std::collections::HashMap;

use super::{
    ConstantSite, DataType, Form, Graph, Usage,
    expressions::Expression,
    parser::{Parser, Term},
};
use crate::shader::{
    compile::link::create_linked_source,
    source::{
        scope::Scope,
        syntax::{Item, Syntax, TokenKind},
    },
};

/// The sites are in no particular order.
pub(super) fn find_sites(syntax: &Syntax, scope: &Scope, input_items: &[usize]) -> (Graph, Vec<ConstantSite>) {
    let inputs = input_items.iter().enumerate().filter_map(|(index, &item)| Some((syntax.items[item].name?, index)));
    let mut parser = Parser {
        syntax,
        scope,
        graph: Graph::default(),
        sites: Vec::new(),
        declarations: HashMap::new(),
        position: 0,
        is_constant_required: false,
        depth: 0,
        inputs: inputs.collect(),
        source: create_linked_source(syntax),
        visited_items: vec![false; syntax.items.len()],
    };
    (0..syntax.items.len()).for_each(|index| parser.visit_item(index));
    (parser.graph, parser.sites)
}

impl Parser<'_> {
    /// Parses item `index`, after the constants and types that it references. `limit_checks` bounds the recursion
    /// depth.
    fn visit_item(&mut self, index: usize) {
        let (syntax, item) = (self.syntax, &self.syntax.items[index]);
        let keyword = syntax.get_keyword(item);
        if std::mem::replace(&mut self.visited_items[index], true)
            || matches!(keyword, "enable" | "requires" | "diagnostic")
        {
            return;
        }
        for target in item.tokens.clone().filter_map(|token| syntax.get_referenced_item(token)) {
            if matches!(syntax.get_keyword(&syntax.items[target]), "const" | "override" | "alias" | "struct") {
                self.visit_item(target);
            }
        }
        self.position = item.tokens.start;
        self.is_constant_required = keyword != "fn";
        while self.position < item.tokens.end {
            let (start, site_count) = (self.position, self.sites.len());
            if self.parse_fragment(item).is_none() || self.position > item.tokens.end {
                // A syntax error, which naga reports.
                self.sites.truncate(site_count);
                let is_boundary = |token: &usize| matches!(syntax.get_text(*token), ";" | "{" | "}");
                self.position = (start + 1..item.tokens.end).find(is_boundary).unwrap_or(item.tokens.end);
            }
        }
    }

    /// Consumes at least one token of `item`: a keyword, a separator, an expression or a whole declaration.
    fn parse_fragment(&mut self, item: &Item) -> Option<()> {
        let (syntax, start) = (self.syntax, self.position);
        self.position += 1;
        match syntax.get_text(start) {
            keyword @ ("const" | "override") => return self.parse_constant(keyword == "override"),
            "struct" => return self.parse_struct(),
            "alias" => {
                self.position += 1;
                self.expect_token("=")?;
                let term = self.parse_expression()?.term;
                self.declarations.insert(start + 1, term);
            }
            "@" => {
                self.position = start;
                return self.parse_attributes();
            }
            "var" if syntax.get_text(start + 1) == "<" => {
                self.position = (start..start + 7).find(|&token| syntax.get_text(token) == ">")? + 2;
            }
            "fn" => self.position += 2,
            "var" | "let" | "for" => self.position += 1,
            "case" | "default" | "const_assert" => self.is_constant_required = true,
            ";" | "{" => self.is_constant_required = syntax.get_keyword(item) != "fn",
            "return" | "if" | "else" | "while" | "loop" | "switch" | "break" | "continue" | "continuing"
            | "discard" => {}
            "-" if syntax.get_text(start + 1) == ">" => self.position += 1,
            word if matches!(word, "(" | "-" | "!" | "~" | "*" | "&") || !syntax.has_kind(start, TokenKind::Symbol) => {
                self.position = start;
                return self.parse_root();
            }
            _ => {}
        }
        Some(())
    }

    /// Parses an expression that is not part of another, and any assignment operator after it.
    fn parse_root(&mut self) -> Option<()> {
        let (start, site_count) = (self.position, self.sites.len());
        let expression = self.parse_expression()?;
        let operator = self.peek_operator();
        if operator.ends_with('=') || matches!(operator, "++" | "--") {
            self.position += operator.len();
            // The target of an assignment stays as written, so that naga reports an assignment to a constant.
            self.sites.extract_if(site_count.., |site| site.tokens.start == start).for_each(drop);
        } else {
            self.add_site(expression, Usage::Runtime);
        }
        Some(())
    }

    fn parse_attributes(&mut self) -> Option<()> {
        while self.accept_token("@") {
            let takes_expressions = !matches!(self.peek_token(), "builtin" | "interpolate" | "diagnostic");
            self.position += 1;
            if self.peek_token() == "(" && takes_expressions {
                self.parse_arguments()?.into_iter().for_each(|argument| self.add_site(argument, Usage::Required));
            } else if self.peek_token() == "(" {
                self.position = self.syntax.skip_token_tree(self.position);
            }
        }
        Some(())
    }

    /// marchpad never sets an `override`, so it is treated as a constant of a concrete type.
    fn parse_constant(&mut self, is_override: bool) -> Option<()> {
        let name = self.position;
        self.position += 1;
        self.is_constant_required = true;
        let declared_type = if self.accept_token(":") { Some(self.parse_expression()?.term) } else { None };
        if !self.accept_token("=") {
            return is_override.then_some(());
        }
        let initializer = self.parse_expression()?;
        let node = match (&initializer.term, declared_type) {
            (Term::Constant(node), None) if is_override => {
                let ty = self.graph.get_type(*node);
                ty.get_element()
                    .map(|element| ty.with_element(element.concretize()))
                    .and_then(|ty| self.graph.add_conversion(*node, ty))
            }
            (Term::Constant(node), None) => Some(*node),
            (Term::Constant(node), Some(Term::Type(ty))) => self.graph.add_conversion(*node, ty),
            _ => None,
        };
        let Some(node) = node else {
            self.declarations.insert(name, if is_override { Term::Runtime } else { Term::Unevaluated });
            self.add_site(initializer, Usage::Required);
            return Some(());
        };
        let Expression { tokens, form, .. } = initializer;
        let form = if form == Form::Literal { form } else { Form::Other };
        self.sites.push(ConstantSite { tokens, node, usage: Usage::Declaration, form });
        let node = self.inputs.get(&name).map_or(node, |&index| self.graph.add_input(index, node));
        self.declarations.insert(name, Term::Constant(node));
        Some(())
    }

    fn parse_struct(&mut self) -> Option<()> {
        let name = self.position;
        self.position += 1;
        self.expect_token("{")?;
        let mut members = Vec::new();
        while !self.accept_token("}") {
            self.parse_attributes()?;
            let member = self.peek_token().to_owned();
            self.position += 1;
            self.expect_token(":")?;
            members.push(self.parse_expression()?.term.into_type().map(|ty| (member, ty)));
            self.accept_token(",");
        }
        let members = members.into_iter().collect::<Option<Vec<_>>>().filter(|members| !members.is_empty());
        let ty = members.map(|members| DataType::new_struct(Some(self.source.get_linked_name(name)), members));
        self.declarations.insert(name, ty.map_or(Term::Unevaluated, Term::Type));
        Some(())
    }
}
