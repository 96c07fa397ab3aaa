//! Evaluates WGSL's logical and numeric built-in functions on constants. The bitwise functions are in `bits`.

use super::{Constant, DataType, Element, Evaluator, Number, value::scale_by_power_of_two};

/// Every `@const` built-in function except `bitcast` and the constructors, sorted for binary search.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "abs", "acos", "acosh", "all", "any", "asin", "asinh", "atan", "atan2", "atanh", "ceil", "clamp", "cos", "cosh",
    "countLeadingZeros", "countOneBits", "countTrailingZeros", "cross", "degrees", "determinant", "distance", "dot",
    "dot4I8Packed", "dot4U8Packed", "exp", "exp2", "extractBits", "faceForward", "firstLeadingBit",
    "firstTrailingBit", "floor", "fma", "fract", "frexp", "insertBits", "inverseSqrt", "ldexp", "length", "log",
    "log2", "max", "min", "mix", "modf", "normalize", "pack2x16float", "pack2x16snorm", "pack2x16unorm",
    "pack4x8snorm", "pack4x8unorm", "pack4xI8", "pack4xI8Clamp", "pack4xU8", "pack4xU8Clamp", "pow", "quantizeToF16",
    "radians", "reflect", "refract", "reverseBits", "round", "saturate", "select", "sign", "sin", "sinh",
    "smoothstep", "sqrt", "step", "tan", "tanh", "transpose", "trunc", "unpack2x16float", "unpack2x16snorm",
    "unpack2x16unorm", "unpack4x8snorm", "unpack4x8unorm", "unpack4xI8", "unpack4xU8",
];

/// Returns `name` with a static lifetime, if it is a built-in function that a const-expression may call.
pub fn find_builtin(name: &str) -> Option<&'static str> {
    NAMES.binary_search(&name).ok().map(|index| NAMES[index])
}

impl Evaluator {
    pub(super) fn evaluate_builtin(&self, name: &str, arguments: &[&Constant]) -> Option<Constant> {
        match (name, arguments) {
            ("all" | "any", [flags]) => {
                flags.ty.get_vector_size().filter(|_| flags.ty.get_element() == Some(Element::Bool))?;
                let true_count = flags.components.iter().filter(|flag| flag.to_i64() != 0).count();
                let required_count = if name == "all" { flags.components.len() } else { 1 };
                Some(Constant::new_scalar(Element::Bool, Number::from_bool(true_count >= required_count)))
            }
            ("select", [reject, accept, condition]) => self.evaluate_select(reject, accept, condition),
            ("abs" | "sign" | "min" | "max" | "clamp" | "dot", _) => self.evaluate_numeric(name, arguments),
            ("transpose" | "determinant", [matrix]) => self.evaluate_matrix_function(name, matrix),
            ("modf" | "frexp", [value]) => self.split_floats(name, value),
            ("ldexp", [fraction, exponent]) => self.evaluate_ldexp(fraction, exponent),
            ("length" | "distance" | "normalize" | "cross" | "reflect" | "refract" | "faceForward", _) => {
                self.evaluate_geometric(name, arguments)
            }
            _ if name.contains("Bit") || name.starts_with("count") => self.evaluate_bit_function(name, arguments),
            _ if name.contains("ack") || name == "quantizeToF16" => self.evaluate_packing(name, arguments),
            _ => self.evaluate_componentwise(name, arguments),
        }
    }

    fn evaluate_select(&self, reject: &Constant, accept: &Constant, condition: &Constant) -> Option<Constant> {
        let (values, _) = self.convert_to_common_element(&[reject, accept], false)?;
        let size = get_common_size(&values)?;
        [1, size].into_iter().find(|&size| condition.ty == DataType::new_vector(size, Element::Bool))?;
        let select_component =
            |index| values[usize::from(condition.get_splatted(index).to_i64() != 0)].components[index];
        Some(Constant::new(values[0].ty.clone(), (0..size).map(select_component)))
    }

    /// Evaluates the functions that take integers as well as floats.
    fn evaluate_numeric(&self, name: &str, arguments: &[&Constant]) -> Option<Constant> {
        let (arguments, element) =
            self.convert_to_common_element(arguments, false).filter(|(_, element)| *element != Element::Bool)?;
        let size = get_common_size(&arguments)?;
        if let ("dot", [left, right], 2..) = (name, &arguments[..], size) {
            let products = self.evaluate_binary("*", left, right)?;
            let mut terms = products.components.iter().map(|&product| Constant::new_scalar(element, product));
            let first = terms.next()?;
            return terms.try_fold(first, |sum, term| self.evaluate_binary("+", &sum, &term));
        }
        let min = |a, b| if b < a { b } else { a };
        let max = |a, b| if a < b { b } else { a };
        let components = (0..size).map(|index| {
            let numbers: Vec<_> = arguments.iter().map(|argument| argument.components[index]).collect();
            Some(match (name, &numbers[..]) {
                ("abs", &[Number::Float(x)]) => Number::Float(x.abs()),
                ("abs", &[Number::Integer(x)]) => Number::Integer(x.wrapping_abs()),
                ("sign", &[Number::Float(x)]) => Number::Float(if x == 0.0 { 0.0 } else { x.signum() }),
                ("sign", &[Number::Integer(x)]) if element != Element::U32 => Number::Integer(x.signum()),
                ("min", &[a, b]) => min(a, b),
                ("max", &[a, b]) => max(a, b),
                ("clamp", &[x, low, high]) => {
                    self.flag_unless_in_range(low <= high);
                    min(max(x, low), high)
                }
                _ => return None,
            })
        });
        // The conversion wraps the result of `abs(i32::MIN)`.
        let components = components.map(|number| Some(self.convert_number(number?, element, element)));
        Some(Constant::new(arguments[0].ty.clone(), components.collect::<Option<Vec<_>>>()?))
    }

    fn evaluate_componentwise(&self, name: &str, arguments: &[&Constant]) -> Option<Constant> {
        let (arguments, element) = self.convert_to_common_element(arguments, true)?;
        let has_scalar_factor = name == "mix" && arguments.len() == 3 && arguments[2].ty == DataType::Scalar(element);
        let size = get_common_size(&arguments[..arguments.len() - usize::from(has_scalar_factor)])?;
        let round = |float| self.round_float(float, element);
        let components = (0..size).map(|index| {
            let floats: Vec<_> = arguments.iter().map(|argument| argument.get_splatted(index).to_f64()).collect();
            let result = match (name, &floats[..]) {
                (_, &[x]) => apply_unary_function(name, x)?,
                ("atan2", &[y, x]) => y.atan2(x),
                ("pow", &[base, exponent]) => base.powf(exponent),
                ("step", &[edge, x]) => f64::from(edge <= x),
                ("fma", &[a, b, c]) => a.mul_add(b, c),
                ("mix", &[a, b, t]) => round(a * round(1.0 - t)) + round(b * t),
                ("smoothstep", &[low, high, x]) => {
                    let t = round(round(x - low) / round(high - low)).clamp(0.0, 1.0);
                    round(t * t) * round(3.0 - 2.0 * t)
                }
                _ => return None,
            };
            Some(Number::Float(round(result)))
        });
        Some(Constant::new(arguments[0].ty.clone(), components.collect::<Option<Vec<_>>>()?))
    }

    fn evaluate_geometric(&self, name: &str, arguments: &[&Constant]) -> Option<Constant> {
        let (arguments, element) = self.convert_to_common_element(arguments, true)?;
        let has_ratio = name == "refract" && arguments.len() == 3 && arguments[2].ty == DataType::Scalar(element);
        let size = get_common_size(&arguments[..arguments.len() - usize::from(has_ratio)])?;
        let vectors: Vec<_> = arguments.iter().map(list_floats).collect();
        let round = |float| self.round_float(float, element);
        let dot = |a: &[f64], b: &[f64]| self.sum_products(a.iter().copied().zip(b.iter().copied()), element);
        let length = |a: &[f64]| if size == 1 { a[0].abs() } else { round(dot(a, a).sqrt()) };
        let add_scaled = |a: &[f64], a_factor: f64, b: &[f64], b_factor: f64| -> Vec<f64> {
            a.iter().zip(b).map(|(a, b)| round(round(a * a_factor) + round(b * b_factor))).collect()
        };
        let result = match (name, &vectors[..], size) {
            ("length", [a], _) => vec![length(a)],
            ("distance", [a, b], _) => vec![length(&add_scaled(a, 1.0, b, -1.0))],
            ("normalize", [a], 2..) => a.iter().map(|x| x / length(a)).collect(),
            ("cross", [a, b], 3) => [(1, 2), (2, 0), (0, 1)].map(|(i, j)| dot(&[a[i], -a[j]], &[b[j], b[i]])).into(),
            ("reflect", [incident, normal], 2..) => add_scaled(incident, 1.0, normal, -2.0 * dot(normal, incident)),
            ("faceForward", [normal, incident, reference], 2..) => {
                normal.iter().map(|&x| if dot(incident, reference) < 0.0 { x } else { -x }).collect()
            }
            ("refract", [incident, normal, ratio], 2..) if has_ratio => {
                let (cosine, ratio) = (dot(normal, incident), ratio[0]);
                let k = round(1.0 - ratio * ratio * (1.0 - cosine * cosine));
                if k < 0.0 {
                    vec![0.0; size]
                } else {
                    add_scaled(incident, ratio, normal, -(ratio * cosine + k.sqrt()))
                }
            }
            _ => return None,
        };
        let ty = DataType::new_vector(result.len(), element);
        Some(Constant::new(ty, result.into_iter().map(|float| Number::Float(round(float)))))
    }

    fn evaluate_matrix_function(&self, name: &str, matrix: &Constant) -> Option<Constant> {
        let DataType::Matrix(columns, rows, element) = matrix.ty else { return None };
        if name == "transpose" {
            let components = (0..columns * rows).map(|i| matrix.components[i % columns * rows + i / columns]);
            return Some(Constant::new(DataType::Matrix(rows, columns, element), components));
        }
        let determinant = (columns == rows).then(|| compute_determinant(&list_floats(matrix), rows))?;
        Some(Constant::new_scalar(element, Number::Float(self.round_float(determinant, element))))
    }

    /// Evaluates `modf` or `frexp`.
    fn split_floats(&self, name: &str, value: &Constant) -> Option<Constant> {
        let (values, element) = self.convert_to_common_element(&[value], true)?;
        let (ty, floats) = (DataType::new_vector(get_common_size(&values)?, element), list_floats(&values[0]));
        let (second_member, (fractions, second_components)): (_, (Vec<_>, Vec<_>)) = if name == "modf" {
            (("whole".into(), ty.clone()), floats.iter().map(|x| (x.fract(), Number::Float(x.trunc()))).unzip())
        } else {
            let exponent_type =
                ty.with_element(if element.is_abstract() { Element::AbstractInt } else { Element::I32 });
            (("exp".into(), exponent_type), floats.into_iter().map(split_exponent).unzip())
        };
        let ty = DataType::new_struct(None, vec![("fract".into(), ty), second_member]);
        Some(Constant::new(ty, fractions.into_iter().map(Number::Float).chain(second_components)))
    }

    fn evaluate_ldexp(&self, fraction: &Constant, exponent: &Constant) -> Option<Constant> {
        let size = fraction.ty.get_vector_size()?;
        // The result is abstract only if both arguments are.
        let is_abstract = fraction.ty.is_abstract() && exponent.ty.is_abstract();
        let (element, exponent_element, max_exponent) = match is_abstract {
            true => (Element::AbstractFloat, Element::AbstractInt, f64::MAX_EXP),
            false => (Element::F32, Element::I32, f32::MAX_EXP),
        };
        let fraction = self.convert_implicitly(fraction, &DataType::new_vector(size, element))?;
        let exponent = self.convert_implicitly(exponent, &DataType::new_vector(size, exponent_element))?;
        let components = fraction.components.iter().zip(&*exponent.components).map(|(fraction, exponent)| {
            self.flag_unless_in_range(exponent.to_i64() <= max_exponent.into());
            Number::Float(self.round_float(scale_by_power_of_two(fraction.to_f64(), exponent.to_i64()), element))
        });
        Some(Constant::new(fraction.ty.clone(), components))
    }
}

/// Returns the vector size of `values`, if they are scalars or vectors of one type.
pub(super) fn get_common_size(values: &[Constant]) -> Option<usize> {
    let ty = &values.first()?.ty;
    ty.get_vector_size().filter(|_| values.iter().all(|value| value.ty == *ty))
}

fn list_floats(value: &Constant) -> Vec<f64> {
    value.components.iter().map(|number| number.to_f64()).collect()
}

fn apply_unary_function(name: &str, x: f64) -> Option<f64> {
    Some(match name {
        "acos" => x.acos(),
        "acosh" => x.acosh(),
        "asin" => x.asin(),
        "asinh" => x.asinh(),
        "atan" => x.atan(),
        "atanh" => x.atanh(),
        "ceil" => x.ceil(),
        "cos" => x.cos(),
        "cosh" => x.cosh(),
        "degrees" => x.to_degrees(),
        "exp" => x.exp(),
        "exp2" => x.exp2(),
        "floor" => x.floor(),
        "fract" => x - x.floor(),
        "inverseSqrt" => x.sqrt().recip(),
        "log" => x.ln(),
        "log2" => x.log2(),
        "radians" => x.to_radians(),
        "round" => x.round_ties_even(),
        "saturate" => x.clamp(0.0, 1.0),
        "sin" => x.sin(),
        "sinh" => x.sinh(),
        "sqrt" => x.sqrt(),
        "tan" => x.tan(),
        "tanh" => x.tanh(),
        "trunc" => x.trunc(),
        _ => return None,
    })
}

/// Laplace expansion along the first column of a `size` by `size` matrix.
fn compute_determinant(matrix: &[f64], size: usize) -> f64 {
    if size == 1 {
        return matrix[0];
    }
    let terms = (0..size).map(|row| {
        let minor: Vec<_> = (size..matrix.len()).filter(|i| i % size != row).map(|i| matrix[i]).collect();
        let sign = if row % 2 == 0 { 1.0 } else { -1.0 };
        sign * matrix[row] * compute_determinant(&minor, size - 1)
    });
    terms.sum()
}

/// Returns a fraction with a magnitude in 0.5..1, and the exponent of the power of two that scales it to `float`.
fn split_exponent(float: f64) -> (f64, Number) {
    if float == 0.0 || !float.is_finite() {
        return (float, Number::Integer(0));
    }
    // `log2` is rounded, so the estimate may be off by one.
    let estimate = float.abs().log2().floor() as i64;
    let is_normalized = |exponent: &i64| scale_by_power_of_two(float.abs(), -exponent) < 1.0;
    let exponent = (estimate..estimate + 2).find(is_normalized).unwrap_or(estimate + 2);
    (scale_by_power_of_two(float, -exponent), Number::Integer(exponent))
}
