//! Splits the tokens of long functions into segments.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use crate::shader::source::{
    scope::Scope,
    syntax::{Item, Syntax},
};

pub(super) struct Plan<'a> {
    pub syntax: &'a Syntax,
    pub functions: Vec<LongFunction<'a>>,
    /// In the order of their first tokens.
    pub segments: Vec<Segment>,
    scope: Scope,
    segment_tokens: usize,
    /// The last token that refers to each local, by the token of its name.
    last_uses: HashMap<usize, usize>,
}

pub(super) struct LongFunction<'a> {
    pub name: &'a str,
    /// The name token of each parameter.
    pub parameters: Vec<usize>,
    pub body: NestedBlock,
    /// Indices of all its segments, at any depth.
    pub segment_indices: Range<usize>,
}

/// Consecutive statements, or one long statement whose blocks are other segments.
pub(super) struct Segment {
    pub tokens: Range<usize>,
    /// The `->` and result type of the enclosing function. Empty if it has no result.
    pub result: Range<usize>,
    pub is_in_loop: bool,
    pub nested_blocks: Vec<NestedBlock>,
    /// The name tokens of the locals that it uses and does not declare.
    pub imports: BTreeSet<usize>,
    /// The name tokens of the locals that it declares for later segments.
    pub exports: Vec<usize>,
}

/// The statements of a block, which have been moved into separate segments.
pub(super) struct NestedBlock {
    pub tokens: Range<usize>,
    /// Indices into [`Plan::segments`].
    pub segments: Vec<usize>,
    /// The variable of a `for` header, which those segments may use.
    pub exports: Vec<usize>,
}

impl Segment {
    pub fn has_exports(&self) -> bool {
        !self.exports.is_empty() || self.nested_blocks.iter().any(|nested_block| !nested_block.exports.is_empty())
    }

    /// Lists the token ranges outside the nested blocks. There is one more range than there are blocks.
    pub fn list_own_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = [self.tokens.start]
            .into_iter()
            .chain(self.nested_blocks.iter().map(|nested_block| nested_block.tokens.end));
        let ends = self.nested_blocks.iter().map(|nested_block| nested_block.tokens.start).chain([self.tokens.end]);
        starts.zip(ends).map(|(start, end)| start..end)
    }
}

impl<'a> Plan<'a> {
    /// Returns `None` if no function has more than `max_function_tokens`, or if such a function can't be split.
    pub fn new(syntax: &'a Syntax, max_function_tokens: usize, segment_tokens: usize) -> Option<Self> {
        let functions = syntax.items.iter().filter(|item| syntax.get_keyword(item) == "fn");
        let is_long = |item: &&Item| {
            syntax.find_body_start(item).is_some_and(|open| item.tokens.end - open > max_function_tokens)
        };
        let mut long_functions = functions.filter(is_long).peekable();
        long_functions.peek()?;
        let scope = Scope::new(syntax);
        let last_uses =
            (0..syntax.tokens.len()).filter_map(|token| Some((scope.get_local_declaration(token)?, token))).collect();
        let mut plan = Self { syntax, functions: Vec::new(), segments: Vec::new(), scope, segment_tokens, last_uses };
        for item in long_functions {
            let (open, first_segment) = (syntax.find_body_start(item)?, plan.segments.len());
            let result = syntax.skip_token_tree(item.keyword + 2)..open;
            let body = plan.split_block(open + 1..syntax.get_matching_bracket(open)?, &result, false)?;
            let (name, parameters) = (syntax.get_name(item), syntax.list_parameters(item).collect());
            let segment_indices = first_segment..plan.segments.len();
            plan.functions.push(LongFunction { name, parameters, body, segment_indices });
        }
        Some(plan)
    }

    /// Whether `token` refers to a parameter or a local.
    pub fn is_local(&self, token: usize) -> bool {
        self.scope.get_local_declaration(token).is_some()
    }

    /// Returns `let`, `var` or `const`, for the local that token `name` declares. A parameter counts as `let`.
    pub fn get_keyword(&self, name: usize) -> &str {
        match self.syntax.get_previous_text(name) {
            "var" | ">" => "var",
            "const" => "const",
            _ => "let",
        }
    }

    fn split_block(&mut self, block: Range<usize>, result: &Range<usize>, is_in_loop: bool) -> Option<NestedBlock> {
        let syntax = self.syntax;
        // `continuing` and `break if` are valid only directly in their own block, so they can't be moved.
        let is_movable = |statement: &Range<usize>| {
            !matches!(
                (syntax.get_text(statement.start), syntax.get_text(statement.start + 1)),
                ("continuing", _) | ("break", "if")
            )
        };
        let mut statement_groups: Vec<Range<usize>> = Vec::new();
        for statement in syntax.split_statements(block.clone()).take_while(is_movable) {
            match statement_groups.last_mut().filter(|group| statement.end - group.start <= self.segment_tokens) {
                Some(group) => group.end = statement.end,
                None => statement_groups.push(statement),
            }
        }
        let tokens = block.start..statement_groups.last().map_or(block.start, |group| group.end);
        let segments = statement_groups
            .into_iter()
            .map(|group| self.add_segment(group, result, is_in_loop))
            .collect::<Option<_>>()?;
        Some(NestedBlock { tokens, segments, exports: Vec::new() })
    }

    /// Returns the index of the new segment. `tokens` exceed `segment_tokens` only if they are one statement.
    fn add_segment(&mut self, tokens: Range<usize>, result: &Range<usize>, is_in_loop: bool) -> Option<usize> {
        let (syntax, index, keyword) = (self.syntax, self.segments.len(), self.syntax.get_text(tokens.start));
        let (imports, exports, nested_blocks) = Default::default();
        self.segments.push(Segment {
            tokens: tokens.clone(),
            result: result.clone(),
            is_in_loop,
            nested_blocks,
            imports,
            exports,
        });
        if tokens.len() > self.segment_tokens {
            let block_parent = if keyword == "switch" {
                syntax.get_matching_bracket(tokens.end - 1)? + 1..tokens.end
            } else {
                tokens.clone()
            };
            for open in syntax.iter_top_level(block_parent).filter(|&token| syntax.get_text(token) == "{") {
                let is_in_loop = is_in_loop || matches!(keyword, "loop" | "for" | "while");
                let mut nested_block =
                    self.split_block(open + 1..syntax.get_matching_bracket(open)?, result, is_in_loop)?;
                if keyword == "for" {
                    nested_block.exports = self.list_exports(tokens.start..open, open);
                }
                self.segments[index].nested_blocks.push(nested_block);
            }
        }
        let ranges: Vec<_> = self.segments[index].list_own_ranges().collect();
        let is_own = |token: usize| {
            ranges.get(ranges.partition_point(|range| range.end <= token)).is_some_and(|range| range.contains(&token))
        };
        let (mut imports, mut pending) = (BTreeSet::new(), ranges.clone());
        while let Some(range) = pending.pop() {
            for name in range.filter_map(|token| self.scope.get_local_declaration(token)).filter(|&name| !is_own(name))
            {
                // `continuing` may use a local of the loop's body, which is parsed later.
                if name > tokens.start {
                    return None;
                }
                // A constant is imported as its declaration, which may use others.
                if imports.insert(name) && self.get_keyword(name) == "const" {
                    pending.push(name..syntax.find_statement_end(name));
                }
            }
        }
        let exports = ranges.into_iter().flat_map(|range| self.list_exports(range, tokens.end)).collect();
        (self.segments[index].imports, self.segments[index].exports) = (imports, exports);
        Some(index)
    }

    /// Lists the run-time locals that `tokens` declare and that are used at or after token `start_token`.
    fn list_exports(&self, tokens: Range<usize>, start_token: usize) -> Vec<usize> {
        let is_used_later = |name: &usize| self.last_uses.get(name).is_some_and(|&last_use| last_use >= start_token);
        tokens.filter(is_used_later).filter(|&name| self.get_keyword(name) != "const").collect()
    }
}
