//! Infers expression types in source that naga rejected. `None` means that the type is unknown, not that it is invalid.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    fmt,
    ops::Range,
};

use super::expression::{Assignment, Expression, ExpressionKind, skip_templated_name};
use crate::shader::{
    Scalar, Type,
    interface::literal,
    library,
    source::{
        scope::Scope,
        syntax::{Item, Syntax},
    },
};

/// Maximum recursion depth of one query, through expressions and the declarations that they reference.
pub(super) const MAX_DEPTH: usize = 3000;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum InferredType {
    /// A scalar or a vector, with its length.
    ScalarOrVector(Scalar, usize),
    /// Integer literals with no suffix, which convert to any numeric type. Holds the component count.
    AbstractInt(usize),
    /// Columns and rows.
    Matrix(usize, usize),
    Struct(String),
    Array(Box<InferredType>),
}

impl InferredType {
    /// The type that a built-in name such as `vec3f` stands for.
    pub fn from_name(name: &str) -> Option<Self> {
        let parse_size = |digit: &u8| usize::from(digit - b'0');
        Some(match name.as_bytes() {
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']
            | [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', b'f'] => {
                Self::Matrix(parse_size(columns), parse_size(rows))
            }
            _ => Type::from_name(name).map(|ty| Self::ScalarOrVector(ty.scalar, ty.len))?,
        })
    }

    /// Returns the component count of a scalar or a vector.
    pub fn len(&self) -> Option<usize> {
        match self {
            Self::ScalarOrVector(_, len) | Self::AbstractInt(len) => Some(*len),
            _ => None,
        }
    }

    /// Returns `None` for an abstract integer, a struct or an array.
    pub fn get_scalar(&self) -> Option<Scalar> {
        match self {
            Self::ScalarOrVector(scalar, _) => Some(*scalar),
            Self::Matrix(..) => Some(Scalar::F32),
            _ => None,
        }
    }

    /// Returns the type that a `let` or a `var` infers from this one.
    pub fn into_concrete(self) -> Self {
        if let Self::AbstractInt(len) = self { Self::ScalarOrVector(Scalar::I32, len) } else { self }
    }

    /// Whether WGSL accepts this type where `expected` is required.
    pub fn is_assignable_to(&self, expected: &Self) -> bool {
        match (self, expected) {
            (Self::AbstractInt(len), Self::ScalarOrVector(scalar, expected)) => {
                len == expected && *scalar != Scalar::Bool
            }
            (Self::Array(element), Self::Array(expected)) => element.is_assignable_to(expected),
            _ => self == expected,
        }
    }

    /// Returns the result type of combining `types`: the largest component count, and `f32` if any is a float.
    pub fn find_common_type(types: &[Self]) -> Option<Self> {
        let len = types.iter().try_fold(0, |max_len, ty| Some(ty.len()?.max(max_len))).filter(|&len| len > 0)?;
        let iter_scalars = || types.iter().filter_map(Self::get_scalar);
        let scalar = iter_scalars().find(|scalar| *scalar == Scalar::F32).or(iter_scalars().next());
        Some(scalar.map_or(Self::AbstractInt(len), |scalar| Self::ScalarOrVector(scalar, len)))
    }

    pub fn with_len(&self, len: usize) -> Self {
        self.get_scalar().map_or(Self::AbstractInt(len), |scalar| Self::ScalarOrVector(scalar, len))
    }
}

impl fmt::Display for InferredType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ScalarOrVector(scalar, 1) => f.write_str(scalar.get_name()),
            Self::ScalarOrVector(Scalar::Bool, len) => write!(f, "vec{len}<bool>"),
            Self::ScalarOrVector(scalar, len) => write!(f, "vec{len}{}", &scalar.get_name()[..1]),
            Self::AbstractInt(_) => self.clone().into_concrete().fmt(f),
            Self::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}f"),
            Self::Struct(name) => f.write_str(name),
            Self::Array(element) => write!(f, "array<{element}>"),
        }
    }
}

/// How a built-in function's arguments and result relate.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BuiltinKind {
    /// Numeric arguments of one type; returns that type.
    Numeric,
    /// Float arguments of one type; returns that type.
    Float,
    /// Float arguments of one type; returns a scalar float.
    Norm,
    /// Vector arguments of one type; returns their component type.
    Dot,
}

/// Returns the kind and the argument count of a common built-in function.
pub(super) fn find_builtin(name: &str) -> Option<(BuiltinKind, usize)> {
    Some(match name {
        "abs" | "sign" => (BuiltinKind::Numeric, 1),
        "min" | "max" => (BuiltinKind::Numeric, 2),
        "clamp" => (BuiltinKind::Numeric, 3),
        "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "exp" | "exp2" | "log"
        | "log2" | "sqrt" | "inverseSqrt" | "floor" | "ceil" | "round" | "trunc" | "fract" | "saturate" | "radians"
        | "degrees" | "normalize" | "dpdx" | "dpdy" | "fwidth" => (BuiltinKind::Float, 1),
        "pow" | "step" | "atan2" | "reflect" | "cross" => (BuiltinKind::Float, 2),
        "mix" | "smoothstep" | "fma" | "refract" | "faceForward" => (BuiltinKind::Float, 3),
        "length" => (BuiltinKind::Norm, 1),
        "distance" => (BuiltinKind::Norm, 2),
        "dot" => (BuiltinKind::Dot, 2),
        _ => return None,
    })
}

/// Returns the component index of each letter of a swizzle.
pub(super) fn parse_swizzle(letters: &str) -> Option<Vec<usize>> {
    let find_component_indices =
        |component_names: &str| letters.chars().map(|letter| component_names.find(letter)).collect::<Option<Vec<_>>>();
    find_component_indices("xyzw").or_else(|| find_component_indices("rgba")).filter(|components| components.len() <= 4)
}

pub(super) struct TypeInference<'a> {
    pub syntax: &'a Syntax,
    pub scope: Scope,
    cache: RefCell<HashMap<Range<usize>, Option<InferredType>>>,
    depth: Cell<usize>,
}

impl<'a> TypeInference<'a> {
    pub fn new(syntax: &'a Syntax) -> Self {
        Self { syntax, scope: Scope::new(syntax), cache: RefCell::default(), depth: Cell::new(0) }
    }

    /// Returns the user's top-level item called `name`, or else the library's.
    pub fn find_item(&self, name: &str) -> Option<(&'a Syntax, &'a Item)> {
        let mut files = std::iter::once(self.syntax).chain(library::get_files().iter().map(|file| &file.syntax));
        files.find_map(|file| Some((file, &file.items[file.find_item_index(name)?])))
    }

    /// Resolves the type name at `token` in `file`, which is the user's file or a library file.
    pub fn resolve_type_name(&self, file: &Syntax, token: usize) -> Option<InferredType> {
        self.run_with_depth_limit(|| {
            let name = file.get_text(token);
            if let Some((file, item)) = self.find_item(name) {
                return match file.get_keyword(item) {
                    "struct" => Some(InferredType::Struct(name.into())),
                    "alias" => self.resolve_type_name(file, item.keyword + 3),
                    _ => None,
                };
            }
            if skip_templated_name(file, token) == token + 1 {
                return InferredType::from_name(name);
            }
            let element = self.resolve_type_name(file, token + 2)?;
            match name {
                "array" => Some(InferredType::Array(element.into())),
                "bitcast" => Some(element),
                _ => InferredType::from_name(name)
                    .or_else(|| Some(element.with_len(InferredType::from_name(&format!("{name}f"))?.len()?))),
            }
        })
    }

    /// The type after a function's `->`.
    pub fn get_return_type(&self, file: &Syntax, function: &Item) -> Option<InferredType> {
        let mut token = file.skip_token_tree(function.keyword + 2);
        (file.get_lenient_operator(token) == "->").then_some(())?;
        token += 2;
        while file.get_text(token) == "@" {
            token = if file.get_text(token + 2) == "(" { file.skip_token_tree(token + 2) } else { token + 2 };
        }
        self.resolve_type_name(file, token)
    }

    /// The names of a struct's members.
    pub fn list_members(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.find_item(name).into_iter().flat_map(|(file, item)| file.list_members(item).map(|i| file.get_text(i)))
    }

    pub fn get_declared_type(&self, declaration: usize) -> Option<InferredType> {
        self.get_or_infer(declaration..declaration + 1, || match self.syntax.get_text(declaration + 1) {
            ":" => self.resolve_type_name(self.syntax, declaration + 2),
            "=" => Expression::parse(self.syntax, declaration + 2)
                .and_then(|value| self.infer_type(&value))
                .map(|ty| if self.get_declaration_kind(declaration) == "const" { ty } else { ty.into_concrete() }),
            _ => None,
        })
    }

    /// `let`, `var`, `const`, `fn` and so on, or `parameter`.
    pub fn get_declaration_kind(&self, declaration: usize) -> &'a str {
        match self.syntax.get_previous_text(declaration) {
            ">" => "var",
            "(" | "," | ")" => "parameter",
            keyword => keyword,
        }
    }

    /// Returns the initializer of a variable or a constant.
    pub fn get_initializer(&self, declaration: usize) -> Option<Expression> {
        let is_variable = matches!(self.get_declaration_kind(declaration), "let" | "var" | "const" | "override");
        Expression::parse_exact(self.syntax, is_variable.then(|| self.syntax.find_initializer(declaration))??)
    }

    /// Returns the assignments to a variable or to a part of it.
    pub fn list_assignments(&self, declaration: usize) -> impl Iterator<Item = Assignment> {
        let references = self.scope.get_references(declaration).iter().filter(move |&&token| token != declaration);
        references.filter_map(|&token| Assignment::parse(self.syntax, token))
    }

    fn get_or_infer(&self, tokens: Range<usize>, infer: impl FnOnce() -> Option<InferredType>) -> Option<InferredType> {
        if let Some(cached) = self.cache.borrow().get(&tokens) {
            return cached.clone();
        }
        // This placeholder terminates the recursion on cyclic constants.
        self.cache.borrow_mut().insert(tokens.clone(), None);
        let ty = infer();
        self.cache.borrow_mut().insert(tokens, ty.clone());
        ty
    }

    pub fn infer_types(&self, expressions: &[Expression]) -> Option<Vec<InferredType>> {
        expressions.iter().map(|expression| self.infer_type(expression)).collect()
    }

    pub fn infer_type(&self, expression: &Expression) -> Option<InferredType> {
        let (syntax, first) = (self.syntax, expression.tokens.start);
        self.run_with_depth_limit(|| match &expression.kind {
            ExpressionKind::Number => match literal::parse_number(syntax.get_text(first))? {
                (_, Scalar::I32) if !syntax.get_text(first).ends_with('i') => Some(InferredType::AbstractInt(1)),
                (_, scalar) => Some(InferredType::ScalarOrVector(scalar, 1)),
            },
            ExpressionKind::Name => match (self.scope.get_declaration(first), syntax.get_text(first)) {
                (Some(declaration), _) => self.get_declared_type(declaration),
                (None, "true" | "false") => Some(InferredType::ScalarOrVector(Scalar::Bool, 1)),
                (None, name) => {
                    let (file, item) = self.find_item(name).filter(|(file, item)| file.get_keyword(item) == "var")?;
                    self.resolve_type_name(file, item.name? + 2)
                }
            },
            ExpressionKind::Call(arguments) => self.infer_call_type(first, arguments),
            ExpressionKind::Member(base) => {
                match (self.infer_type(base)?, syntax.get_text(expression.tokens.end - 1)) {
                    (InferredType::Struct(name), member) => {
                        let (file, item) = self.find_item(&name)?;
                        self.resolve_type_name(file, file.list_members(item).find(|&i| file.get_text(i) == member)? + 2)
                    }
                    (vector, letters) => {
                        vector.len().and(parse_swizzle(letters)).map(|components| vector.with_len(components.len()))
                    }
                }
            }
            ExpressionKind::Index(base, _) => match self.infer_type(base)? {
                InferredType::Array(element) => Some(*element),
                InferredType::Matrix(_, rows) => Some(InferredType::ScalarOrVector(Scalar::F32, rows)),
                vector => vector.len().map(|_| vector.with_len(1)),
            },
            ExpressionKind::Unary(_) if matches!(syntax.get_text(first), "*" | "&") => None,
            ExpressionKind::Group(inner) | ExpressionKind::Unary(inner) => self.infer_type(inner),
            ExpressionKind::Binary(left, operator, right) => self.get_or_infer(expression.tokens.clone(), || {
                infer_binary_type(self.infer_type(left)?, operator, self.infer_type(right)?)
            }),
        })
    }

    fn infer_call_type(&self, token: usize, arguments: &[Expression]) -> Option<InferredType> {
        let name = self.syntax.get_text(token);
        if let Some((file, function)) = self.find_item(name).filter(|(file, item)| file.get_keyword(item) == "fn") {
            return self.get_return_type(file, function);
        }
        if let Some(constructed) = self.resolve_type_name(self.syntax, token) {
            return Some(constructed);
        }
        let types = self.infer_types(arguments)?;
        match name {
            "all" | "any" => Some(InferredType::ScalarOrVector(Scalar::Bool, 1)),
            "transpose" => types.into_iter().next().filter(|ty| matches!(ty, InferredType::Matrix(a, b) if a == b)),
            "array" => Some(InferredType::Array(
                InferredType::find_common_type(&types).filter(|ty| ty.get_scalar().is_some())?.into(),
            )),
            "select" => InferredType::find_common_type(types.get(..2)?).filter(|ty| ty.get_scalar().is_some()),
            "vec2" | "vec3" | "vec4" => Some(InferredType::find_common_type(&types)?.with_len(name[3..].parse().ok()?)),
            _ => match (find_builtin(name)?.0, InferredType::find_common_type(&types)?) {
                (BuiltinKind::Numeric, ty) => Some(ty),
                (BuiltinKind::Float, ty) => Some(InferredType::ScalarOrVector(Scalar::F32, ty.len()?)),
                (BuiltinKind::Norm, _) => Some(InferredType::ScalarOrVector(Scalar::F32, 1)),
                (BuiltinKind::Dot, ty) => Some(ty.with_len(1)),
            },
        }
    }

    fn run_with_depth_limit(&self, infer: impl FnOnce() -> Option<InferredType>) -> Option<InferredType> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let ty = (depth < MAX_DEPTH).then(infer).flatten();
        self.depth.set(depth);
        ty
    }
}

pub(super) fn is_comparison(operator: &str) -> bool {
    matches!(operator, "==" | "!=" | "<" | ">" | "<=" | ">=")
}

fn infer_binary_type(left: InferredType, operator: &str, right: InferredType) -> Option<InferredType> {
    match (left, right) {
        (InferredType::Matrix(_, rows), InferredType::Matrix(columns, _)) => Some(InferredType::Matrix(columns, rows)),
        (matrix @ InferredType::Matrix(..), other) | (other, matrix @ InferredType::Matrix(..))
            if other.len() == Some(1) =>
        {
            Some(matrix)
        }
        (InferredType::Matrix(_, len), _) | (_, InferredType::Matrix(len, _)) => {
            Some(InferredType::ScalarOrVector(Scalar::F32, len))
        }
        (left, _) if matches!(operator, "<<" | ">>") => Some(left).filter(|left| left.get_scalar().is_some()),
        (left, right) if is_comparison(operator) => {
            Some(InferredType::ScalarOrVector(Scalar::Bool, left.len()?.max(right.len()?)))
        }
        (left, right) => InferredType::find_common_type(&[left, right]),
    }
}
