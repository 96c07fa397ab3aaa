//! Groups the sites of a program by value, and lays those values out in the uniform.

use std::collections::HashMap;

use crate::shader::{
    TextDiagnostic, Type,
    compile::constant::{Constants, DataType, Element, NodeId, Operation, Usage},
    interface::annotation::Annotations,
    source::syntax::Syntax,
};

/// The capacity of `marchpad_values`, in 32-bit words.
const PRIMARY_WORD_COUNT: usize = 64;
/// The total capacity of `marchpad_values` and `marchpad_more_values`.
const MAX_WORD_COUNT: usize = 4096;

/// What the value of a slot depends on. If several variants apply, the first takes priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotKind {
    /// Always compiled in as a constant.
    Baked,
    /// Depends on an integral, and is always lifted.
    Integral,
    /// Depends on a control.
    Control,
    /// Depends only on number literals.
    Number,
}

/// One value, and the sites that have it.
#[derive(Debug)]
pub struct Slot {
    pub kind: SlotKind,
    pub node: NodeId,
    pub sites: Vec<usize>,
    /// If the value is an input itself: the index of that input, whose words the slot shares.
    pub input: Option<usize>,
    /// The index of its first word in the uniform.
    pub offset: usize,
}

/// Groups `sites` by their values. `site_nodes` has the value of each site in its concrete type.
pub fn create_slots(
    syntax: &Syntax,
    annotations: &Annotations,
    constants: &Constants,
    sites: &[usize],
    site_nodes: &[NodeId],
) -> Result<Vec<Slot>, TextDiagnostic> {
    let graph = &constants.graph;
    let is_required = |site: usize| constants.sites[site].usage == Usage::Required;
    // A control that is baked at one site needs a recompile for every change, so it is baked at all sites.
    let is_baked =
        graph.mark_dependencies(sites.iter().filter(|&&site| is_required(site)).map(|&site| site_nodes[site]));
    let has_integral = graph.mark_integral_dependents(annotations.integrals.len());
    let has_control = graph.mark_dependents(|id, node| matches!(node.operation, Operation::Input(_)) && !is_baked[id]);
    let has_number = graph.mark_dependents(|_, node| {
        matches!(node.operation, Operation::Literal) && node.value.ty != DataType::Scalar(Element::Bool)
    });

    let (mut slots, mut slot_indices) = (Vec::<Slot>::new(), HashMap::new());
    for &site in sites {
        let node = site_nodes[site];
        let ty = graph.get_type(node);
        let kind = match (is_required(site) || ty.is_abstract(), has_integral[node]) {
            (true, true) => {
                let message = tr_static!("this value must be a constant", "この値は定数である必要があります");
                let span = syntax.get_span(constants.sites[site].tokens.clone());
                return Err(TextDiagnostic::new_error(message).with_span(span).with_hint(explain_integral()));
            }
            (false, true) => SlotKind::Integral,
            (false, false) if has_control[node] => SlotKind::Control,
            (false, false) if has_number[node] && !graph.is_dynamic(node) => SlotKind::Number,
            _ => SlotKind::Baked,
        };
        let index = *slot_indices.entry((graph.skip_conversions(node), ty, kind)).or_insert(slots.len());
        if index == slots.len() {
            slots.push(Slot { kind, node, sites: Vec::new(), input: None, offset: 0 });
        }
        slots[index].sites.push(site);
    }
    Ok(slots)
}

/// Assigns offsets in the order of [`super::Lifting::append_words`]. A slot that exceeds the capacity is baked.
pub fn assign_offsets(annotations: &Annotations, constants: &Constants, slots: &mut [Slot]) {
    let graph = &constants.graph;
    let integral_types = annotations.integrals.iter().map(|_| Type::FLOAT);
    let mut word_count = 0;
    let mut inputs = Vec::new();
    for ty in integral_types.chain(annotations.controls.iter().map(|control| control.get_type())) {
        inputs.push((word_count, ty.to_string()));
        word_count += ty.len;
    }
    for kind in [SlotKind::Integral, SlotKind::Control, SlotKind::Number] {
        for slot in slots.iter_mut().filter(|slot| slot.kind == kind) {
            let ty = graph.get_type(slot.node);
            match graph.get_nodes()[graph.skip_conversions(slot.node)].operation {
                Operation::Input(input) if inputs[input].1 == ty.to_string() => {
                    (slot.input, slot.offset) = (Some(input), inputs[input].0);
                }
                _ if word_count + ty.count_components() > MAX_WORD_COUNT => slot.kind = SlotKind::Baked,
                _ => {
                    slot.offset = word_count;
                    word_count += ty.count_components();
                }
            }
        }
    }
}

/// Returns an expression that reads a value of type `ty` from the uniform, starting at the word `offset`.
pub fn write_uniform_read(ty: &DataType, mut offset: usize) -> String {
    let mut expression = String::new();
    ty.write_constructor(&mut expression, &mut |element, output| {
        let bits = match offset.checked_sub(PRIMARY_WORD_COUNT) {
            None => format!("marchpad_values[{}][{}]", offset / 4, offset % 4),
            // The index must not be a constant: see `ir/varyings.rs`.
            Some(word) => format!("marchpad_more_values[marchpad_pass.zero + {}][{}]", word / 4, word % 4),
        };
        *output += &match element {
            Element::Bool => format!("({bits} != 0u)"),
            _ => format!("bitcast<{}>({bits})", DataType::Scalar(element)),
        };
        offset += 1;
    });
    expression
}

/// Returns the hint for an integral that is used where a constant is required.
pub fn explain_integral() -> &'static str {
    tr_static!(
        "A value marked `@integrate` changes as the shader runs, so it can't be used here.",
        "`@integrate` を付けた値は実行中に変わるため、ここでは使えません。"
    )
}
