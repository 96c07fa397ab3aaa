//! Evaluates WGSL's operators, constructors and component accesses on constants.

use super::{Constant, DataType, Element, Evaluator, Number};

/// What a node of the graph computes from its operands.
#[derive(Clone, Debug)]
pub enum Operation {
    /// A value in the source, with no operand.
    Literal,
    /// A control or an integral, by its index among the inputs, with no operand.
    Input(usize),
    Unary(&'static str),
    Binary(&'static str),
    Builtin(&'static str),
    Bitcast(DataType),
    /// An automatic conversion.
    Convert(DataType),
    /// A constructor with an explicit type.
    Construct(DataType),
    /// A constructor such as `vec3` or `array` that infers its element type.
    Infer(String),
    Index,
    /// A struct member or a swizzle.
    Member(String),
}

impl Evaluator {
    pub fn evaluate(&self, operation: &Operation, operands: &[&Constant]) -> Option<Constant> {
        match (operation, operands) {
            (Operation::Unary(operator), [operand]) => self.evaluate_unary(operator, operand),
            (Operation::Binary(operator), [left, right]) => self.evaluate_binary(operator, left, right),
            (Operation::Builtin(name), _) => self.evaluate_builtin(name, operands),
            (Operation::Bitcast(target), [operand]) => self.evaluate_bitcast(target, operand),
            (Operation::Convert(target), [operand]) => self.convert_implicitly(operand, target),
            (Operation::Construct(ty), _) => self.construct(ty, operands),
            (Operation::Infer(generator), _) => self.construct(&infer_type(generator, operands)?, operands),
            (Operation::Index, [base, index]) => self.evaluate_index(base, index),
            (Operation::Member(name), [base]) => get_member(base, name),
            _ => None,
        }
    }

    fn evaluate_unary(&self, operator: &str, operand: &Constant) -> Option<Constant> {
        operand.ty.get_vector_size()?;
        let element = operand.ty.get_element()?;
        let components = operand.components.iter().map(|&number| match (operator, number, element) {
            ("!", Number::Integer(flag), Element::Bool) => Some(Number::from_bool(flag == 0)),
            (_, _, Element::Bool) | ("-", _, Element::U32) => None,
            ("-", Number::Float(float), _) => Some(Number::Float(-float)),
            ("-", Number::Integer(n), _) => Some(Number::Integer(self.wrap_integer(-i128::from(n), element))),
            ("~", Number::Integer(n), _) => Some(Number::Integer(self.wrap_integer((!n).into(), element))),
            _ => None,
        });
        Some(Constant::new(operand.ty.clone(), components.collect::<Option<Vec<_>>>()?))
    }

    pub(super) fn evaluate_binary(&self, operator: &str, left: &Constant, right: &Constant) -> Option<Constant> {
        use DataType::{Matrix, Scalar, Vector};
        if matches!(operator, "<<" | ">>") {
            return self.evaluate_shift(operator, left, right);
        }
        let (operands, element) = self.convert_to_common_element(&[left, right], false)?;
        let (left, right) = (&operands[0], &operands[1]);
        let is_arithmetic = matches!(operator, "+" | "-" | "*" | "/" | "%");
        let ty = match (operator, &left.ty, &right.ty) {
            ("*", Matrix(..), Matrix(..) | Vector(..)) | ("*", Vector(..), Matrix(..)) => {
                return self.multiply_matrices(left, right, element);
            }
            ("*", ty @ Matrix(..), Scalar(_)) | ("*", Scalar(_), ty @ Matrix(..)) => ty,
            ("+" | "-", ty @ Matrix(..), other) if ty == other => ty,
            ("&&" | "||", Vector(..), _) => return None,
            (_, ty @ (Scalar(_) | Vector(..)), other) if ty == other => ty,
            (_, ty @ Vector(..), Scalar(_)) | (_, Scalar(_), ty @ Vector(..)) if is_arithmetic => ty,
            _ => return None,
        };
        let components = (0..ty.count_components())
            .map(|index| self.combine_numbers(operator, left.get_splatted(index), right.get_splatted(index), element));
        let is_comparison = matches!(operator, "==" | "!=" | "<" | ">" | "<=" | ">=");
        let ty = if is_comparison { ty.with_element(Element::Bool) } else { ty.clone() };
        Some(Constant::new(ty, components.collect::<Option<Vec<_>>>()?))
    }

    fn combine_numbers(&self, operator: &str, left: Number, right: Number, element: Element) -> Option<Number> {
        let flag = match (operator, element) {
            ("==", _) => left == right,
            ("!=", _) => left != right,
            ("&" | "&&", Element::Bool) => left.to_i64() & right.to_i64() != 0,
            ("|" | "||", Element::Bool) => left.to_i64() | right.to_i64() != 0,
            (_, Element::Bool) => return None,
            ("<", _) => left < right,
            (">", _) => left > right,
            ("<=", _) => left <= right,
            (">=", _) => left >= right,
            _ if element.is_float() => {
                let (left, right) = (left.to_f64(), right.to_f64());
                let result = match operator {
                    "+" => left + right,
                    "-" => left - right,
                    "*" => left * right,
                    "/" => left / right,
                    "%" => left % right,
                    _ => return None,
                };
                return Some(Number::Float(self.round_float(result, element)));
            }
            _ => return self.combine_integers(operator, left.to_i64().into(), right.to_i64().into(), element),
        };
        Some(Number::from_bool(flag))
    }

    fn combine_integers(&self, operator: &str, left: i128, right: i128, element: Element) -> Option<Number> {
        let result = match operator {
            "+" => left + right,
            "-" => left - right,
            "*" => left * right,
            "&" => left & right,
            "|" => left | right,
            "^" => left ^ right,
            "/" | "%" => {
                let is_defined = right != 0 && i128::from(self.wrap_integer(left / right, element)) == left / right;
                self.flag_unless_in_range(is_defined);
                let divisor = if is_defined { right } else { 1 };
                if operator == "/" { left / divisor } else { left % divisor }
            }
            _ => return None,
        };
        Some(Number::Integer(self.wrap_integer(result, element)))
    }

    fn evaluate_shift(&self, operator: &str, left: &Constant, right: &Constant) -> Option<Constant> {
        let element = left.ty.get_element().filter(|element| element.is_integer())?;
        let right = self.convert_implicitly(right, &DataType::new_vector(left.ty.get_vector_size()?, Element::U32))?;
        let components = left.components.iter().zip(&*right.components).map(|(number, count)| {
            let (number, count) = (i128::from(number.to_i64()), count.to_i64());
            self.flag_unless_in_range(element.is_abstract() || count < 32);
            let count = if element.is_abstract() { count.min(64) } else { count % 32 };
            let exact = if operator == "<<" { number << count } else { number >> count };
            let wrapped = self.wrap_integer(exact, element);
            self.flag_unless_in_range(exact == wrapped.into());
            Number::Integer(wrapped)
        });
        Some(Constant::new(left.ty.clone(), components))
    }

    /// A `left` vector is a row vector, and a `right` vector is a column vector.
    fn multiply_matrices(&self, left: &Constant, right: &Constant, element: Element) -> Option<Constant> {
        use DataType::{Matrix, Vector};
        let (ty, rows, inner_size) = match (&left.ty, &right.ty) {
            (&Matrix(inner_size, rows, _), &Matrix(columns, size, _)) if size == inner_size => {
                (Matrix(columns, rows, element), rows, inner_size)
            }
            (&Matrix(inner_size, rows, _), &Vector(size, _)) if size == inner_size => {
                (Vector(rows, element), rows, inner_size)
            }
            (&Vector(inner_size, _), &Matrix(columns, size, _)) if size == inner_size => {
                (Vector(columns, element), 1, inner_size)
            }
            _ => return None,
        };
        let components = (0..ty.count_components()).map(|index| {
            let (column, row) = (index / rows, index % rows);
            let pairs =
                (0..inner_size).map(|k| (left.components[k * rows + row], right.components[column * inner_size + k]));
            Number::Float(self.sum_products(pairs.map(|(a, b)| (a.to_f64(), b.to_f64())), element))
        });
        Some(Constant::new(ty.clone(), components))
    }

    /// Rounds after each product and each sum.
    pub(super) fn sum_products(&self, pairs: impl Iterator<Item = (f64, f64)>, element: Element) -> f64 {
        pairs.fold(0.0, |sum, (a, b)| self.round_float(sum + self.round_float(a * b, element), element))
    }

    fn construct(&self, ty: &DataType, arguments: &[&Constant]) -> Option<Constant> {
        use DataType::{Array, Matrix, Scalar, Struct, Vector};
        let expected_types: Vec<DataType> = match (ty, arguments) {
            (_, []) => return Some(Constant::new_zero(ty.clone())),
            (Scalar(element) | Vector(_, element) | Matrix(.., element), [argument])
                if argument.ty.with_element(*element) == *ty =>
            {
                return self.cast_components(argument, *element);
            }
            (Vector(size, element), [argument]) => {
                let number = self.convert_implicitly(argument, &Scalar(*element))?.components[0];
                return Some(Constant::new(ty.clone(), vec![number; *size]));
            }
            (Vector(_, element), _) => {
                let get_type = |part: &&Constant| Some(DataType::new_vector(part.ty.get_vector_size()?, *element));
                arguments.iter().map(get_type).collect::<Option<_>>()?
            }
            (Matrix(columns, rows, element), _) if arguments.len() == *columns => {
                vec![Vector(*rows, *element); *columns]
            }
            (Scalar(element) | Matrix(.., element), _) => vec![Scalar(*element); ty.count_components()],
            (Array(base, length), _) => vec![DataType::clone(base); *length],
            (Struct(definition), _) => definition.members.iter().map(|(_, ty)| ty.clone()).collect(),
        };
        let mut components = Vec::new();
        for (argument, expected_type) in arguments.iter().zip(&expected_types) {
            components.extend_from_slice(&self.convert_implicitly(argument, expected_type)?.components);
        }
        let is_complete = arguments.len() == expected_types.len() && components.len() == ty.count_components();
        is_complete.then(|| Constant::new(ty.clone(), components))
    }

    fn evaluate_index(&self, base: &Constant, index: &Constant) -> Option<Constant> {
        let (ty, length) = match &base.ty {
            DataType::Vector(size, element) => (DataType::Scalar(*element), *size),
            DataType::Matrix(columns, rows, element) => (DataType::Vector(*rows, *element), *columns),
            DataType::Array(ty, length) => (DataType::clone(ty), *length),
            _ => return None,
        };
        if !matches!(index.ty, DataType::Scalar(element) if element.is_integer()) {
            return None;
        }
        let index = usize::try_from(index.components[0].to_i64()).unwrap_or(usize::MAX);
        self.flag_unless_in_range(index < length);
        let stride = ty.count_components();
        Some(Constant { ty, components: base.components[index.min(length - 1) * stride..][..stride].into() })
    }
}

fn infer_type(generator: &str, arguments: &[&Constant]) -> Option<DataType> {
    let elements = arguments.iter().filter_map(|argument| argument.ty.get_element());
    if generator == "array" {
        let first = &arguments.first().filter(|first| !first.ty.is_builtin_result())?.ty;
        let base = Element::unify(elements).map_or(first.clone(), |element| first.with_element(element));
        return Some(DataType::Array(base.into(), arguments.len()));
    }
    let min_element = match generator.starts_with("mat") {
        true if arguments.is_empty() => return None,
        true => Some(Element::AbstractFloat),
        false => arguments.is_empty().then_some(Element::AbstractInt),
    };
    DataType::from_generator(generator, Element::unify(elements.chain(min_element))?)
}

fn get_member(base: &Constant, name: &str) -> Option<Constant> {
    match &base.ty {
        DataType::Struct(definition) => {
            let index = definition.members.iter().position(|(member, _)| member == name)?;
            let offset: usize = definition.members[..index].iter().map(|(_, ty)| ty.count_components()).sum();
            let ty = definition.members[index].1.clone();
            Some(Constant { components: base.components[offset..][..ty.count_components()].into(), ty })
        }
        DataType::Vector(_, element) if name.len() <= 4 => {
            let select_components = |letters: &str| -> Option<Vec<_>> {
                name.chars().map(|letter| base.components.get(letters.find(letter)?).copied()).collect()
            };
            Some(Constant::new(
                DataType::new_vector(name.len(), *element),
                select_components("xyzw").or_else(|| select_components("rgba"))?,
            ))
        }
        _ => None,
    }
}
