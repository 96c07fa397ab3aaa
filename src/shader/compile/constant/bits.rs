//! Evaluates the built-in functions that work on bit patterns: `bitcast`, bit fields, packing and unpacking.

use half::f16;

use super::{Constant, DataType, Element, Evaluator, Number, builtins::get_common_size};

/// How a `pack` or `unpack` function stores one component.
#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Snorm,
    Unorm,
    Half,
    Signed,
    Unsigned,
}

impl Evaluator {
    pub(super) fn evaluate_bitcast(&self, target: &DataType, value: &Constant) -> Option<Constant> {
        let (from, to) = (value.ty.get_element()?, target.get_element()?);
        if value.ty.get_vector_size()? != target.get_vector_size()? || [from, to].contains(&Element::Bool) {
            return None;
        }
        let needs_unsigned = (from, to) == (Element::AbstractInt, Element::U32)
            && value.components.iter().any(|number| number.to_i64() > i32::MAX.into());
        let value = self.cast_components(value, if needs_unsigned { Element::U32 } else { from.concretize() })?;
        Some(Constant::new(target.clone(), value.components.iter().map(|n| self.decode_word(n.to_word(), to))))
    }

    fn decode_word(&self, word: u32, element: Element) -> Number {
        match element {
            Element::F32 => Number::Float(self.round_float(f32::from_bits(word).into(), element)),
            _ => Number::Integer(self.wrap_integer(word.into(), element)),
        }
    }

    fn convert_to_word(&self, value: &Constant) -> Option<u32> {
        Some(self.convert_implicitly(value, &DataType::Scalar(Element::U32))?.components[0].to_word())
    }

    pub(super) fn evaluate_bit_function(&self, name: &str, arguments: &[&Constant]) -> Option<Constant> {
        let (values, offset, count) = match (name, arguments) {
            ("extractBits" | "insertBits", [values @ .., offset, count]) => {
                (values, self.convert_to_word(offset)?, self.convert_to_word(count)?)
            }
            ("extractBits" | "insertBits", _) => return None,
            _ => (arguments, 0, 0),
        };
        self.flag_unless_in_range(offset.saturating_add(count) <= 32);
        let offset = offset.min(32);
        let count = count.min(32 - offset);
        let (values, element) =
            self.convert_to_common_element(values, false).filter(|(_, element)| element.is_integer())?;
        let (size, element) = (get_common_size(&values)?, element.concretize());
        let values: Vec<_> = values.iter().map(|value| self.cast_components(value, element)).collect::<Option<_>>()?;
        let is_signed = element == Element::I32;
        let components = (0..size).map(|index| {
            let words: Vec<_> = values.iter().map(|value| value.components[index].to_word()).collect();
            let word = match (name, &words[..]) {
                ("countLeadingZeros", [word]) => word.leading_zeros(),
                ("countOneBits", [word]) => word.count_ones(),
                ("countTrailingZeros", [word]) => word.trailing_zeros(),
                ("firstLeadingBit", &[word]) => {
                    let magnitude = if is_signed && word.cast_signed() < 0 { !word } else { word };
                    magnitude.checked_ilog2().unwrap_or(u32::MAX)
                }
                ("firstTrailingBit", [0]) => u32::MAX,
                ("firstTrailingBit", [word]) => word.trailing_zeros(),
                ("reverseBits", [word]) => word.reverse_bits(),
                ("extractBits", &[word]) => extract_bits(word, offset, count, is_signed) as u32,
                ("insertBits", [word, inserted]) => {
                    let mask = (((1u64 << count) - 1) << offset) as u32;
                    word & !mask | inserted.unbounded_shl(offset) & mask
                }
                _ => return None,
            };
            Some(self.decode_word(word, element))
        });
        Some(Constant::new(values[0].ty.clone(), components.collect::<Option<Vec<_>>>()?))
    }

    pub(super) fn evaluate_packing(&self, name: &str, arguments: &[&Constant]) -> Option<Constant> {
        let encodings_by_name = [
            ("snorm", Encoding::Snorm, Element::F32),
            ("unorm", Encoding::Unorm, Element::F32),
            ("I8", Encoding::Signed, Element::I32),
            ("U8", Encoding::Unsigned, Element::U32),
        ];
        let (_, encoding, element) = encodings_by_name
            .into_iter()
            .find(|(name_part, ..)| name.contains(name_part))
            .unwrap_or(("", Encoding::Half, Element::F32));
        let (size, width) = if name.contains("16") { (2, 16) } else { (4, 8) };
        let ty = DataType::Vector(size, element);
        let unpack_vector = |packed: &Constant| {
            let word = self.convert_to_word(packed)?;
            let decode_component = |index| self.decode_field(word, index as u32 * width, width, encoding);
            Some(Constant::new(ty.clone(), (0..size).map(decode_component)))
        };
        match arguments {
            [left, right] if name.starts_with("dot4") => {
                self.evaluate_builtin("dot", &[&unpack_vector(left)?, &unpack_vector(right)?])
            }
            [packed] if name.starts_with("unpack") => unpack_vector(packed),
            [vector] if name.starts_with("pack") => {
                let is_clamped = name.ends_with("Clamp");
                let word = self.convert_implicitly(vector, &ty)?.components.iter().rev().fold(0, |word, &number| {
                    word << width | self.encode_field(number, width, encoding, is_clamped) & ((1 << width) - 1)
                });
                Some(Constant::new_scalar(Element::U32, Number::Integer(word)))
            }
            [value] if name == "quantizeToF16" => {
                let value =
                    self.convert_implicitly(value, &DataType::new_vector(value.ty.get_vector_size()?, element))?;
                let encode_component = |&number| self.encode_field(number, width, encoding, false) as u32;
                let components =
                    value.components.iter().map(|n| self.decode_field(encode_component(n), 0, width, encoding));
                Some(Constant::new(value.ty.clone(), components))
            }
            _ => None,
        }
    }

    /// The field is the lowest `width` bits of the result.
    fn encode_field(&self, number: Number, width: u32, encoding: Encoding, is_clamped: bool) -> i64 {
        let (max_unsigned, max_signed) = ((1 << width) - 1, (1 << (width - 1)) - 1);
        let float = number.to_f64() as f32;
        match encoding {
            Encoding::Snorm => (0.5 + max_signed as f32 * float.clamp(-1.0, 1.0)).floor() as i64,
            Encoding::Unorm => (0.5 + max_unsigned as f32 * float.clamp(0.0, 1.0)).floor() as i64,
            Encoding::Half => {
                self.flag_unless_in_range(float.abs() <= f16::MAX.to_f32());
                f16::from_f32(float).to_bits().into()
            }
            Encoding::Signed if is_clamped => number.to_i64().clamp(-max_signed - 1, max_signed),
            Encoding::Unsigned if is_clamped => number.to_i64().min(max_unsigned),
            Encoding::Signed | Encoding::Unsigned => number.to_i64(),
        }
    }

    fn decode_field(&self, word: u32, offset: u32, width: u32, encoding: Encoding) -> Number {
        let field = extract_bits(word, offset, width, matches!(encoding, Encoding::Snorm | Encoding::Signed));
        let float = match encoding {
            Encoding::Snorm => (field as f64 / f64::from((1 << (width - 1)) - 1)).max(-1.0),
            Encoding::Unorm => field as f64 / f64::from((1 << width) - 1),
            Encoding::Half => f16::from_bits(field as u16).to_f64(),
            Encoding::Signed | Encoding::Unsigned => return Number::Integer(field),
        };
        Number::Float(self.round_float(float, Element::F32))
    }
}

/// `offset + count` is at most 32. The field is sign-extended if `is_signed`.
fn extract_bits(word: u32, offset: u32, count: u32, is_signed: bool) -> i64 {
    let field = (i64::from(word) >> offset) & ((1 << count) - 1);
    if is_signed && count > 0 && field >> (count - 1) == 1 { field - (1 << count) } else { field }
}
