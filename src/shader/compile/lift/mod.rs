//! Lifting: a const-expression is evaluated on the CPU, and the shader reads its value from a uniform.
//!
//! Sliders and edits that change only numbers both use it. A value stays baked, and changes by recompiling, where WGSL
//! requires a constant or where a driver would compute a different result from a constant (see `hazards`).

mod hazards;
mod propagation;
mod slots;
mod variables;

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use hazards::Hazards;
use slots::{Slot, assign_offsets, create_slots, write_uniform_read};
pub(in crate::shader) use slots::{SlotKind, explain_integral};
pub(in crate::shader) use variables::{INITIAL_VALUE_SUFFIX, Lifter};

use super::constant::{Constants, Form, NodeId, Usage, Values};
use crate::shader::{
    EntryPointKind, TextDiagnostic,
    interface::annotation::Annotations,
    source::{
        linked::{LinkedSource, Replacements},
        syntax::Syntax,
    },
};

/// The results of analyzing naga's module, in which every site is baked.
pub(in crate::shader) struct ModuleFacts {
    /// For each site, its node after the conversion to the concrete type that its context gives it.
    site_nodes: Vec<NodeId>,
    hazards: Hazards,
}

impl ModuleFacts {
    /// `module` must have one entry point. The first `integral_count` inputs of `constants` are integrals.
    pub fn new(module: &naga::Module, source: &LinkedSource, constants: &mut Constants, integral_count: usize) -> Self {
        let mut elements = vec![None; constants.sites.len()];
        for (_, function) in module.functions.iter() {
            for (handle, expression) in function.expressions.iter() {
                if let naga::Expression::Literal(literal) = expression
                    && let Some(site) = find_site(function.expressions.get_span(handle), source, constants)
                {
                    elements[site] = propagation::convert_scalar(literal.scalar());
                }
            }
        }
        let Constants { graph, sites, .. } = constants;
        let site_nodes = sites.iter().zip(elements).map(|(site, element)| {
            let ty = graph.get_type(site.node);
            let abstract_element =
                ty.get_element().filter(|element| element.is_abstract() && site.usage == Usage::Runtime);
            let concrete_type = abstract_element
                .map(|abstract_element| ty.with_element(element.unwrap_or(abstract_element.concretize())));
            concrete_type.and_then(|ty| graph.add_conversion(site.node, ty)).unwrap_or(site.node)
        });
        let site_nodes: Vec<_> = site_nodes.collect();
        let hazards = propagation::find_hazards(module, source, constants, &site_nodes, integral_count);
        Self { site_nodes, hazards }
    }
}

fn find_site(span: naga::Span, source: &LinkedSource, constants: &Constants) -> Option<usize> {
    constants.find_site(source.get_syntax(), source.map_span_to_user(span.to_range()?)?)
}

/// The slots of a program. The uniform holds each input, then the slots that depend on inputs, then the number slots.
#[derive(Debug)]
pub(in crate::shader) struct Lifting {
    /// A hash of the reachable tokens that ignores the values that may be lifted.
    pub structure_hash: u64,
    pub constants: Constants,
    slots: Vec<Slot>,
    hazards: Hazards,
}

impl Lifting {
    /// Only the sites of `items` get a slot.
    pub fn new(
        syntax: &Syntax,
        entry_point_kind: EntryPointKind,
        items: &BTreeSet<usize>,
        annotations: &Annotations,
        constants: Constants,
        facts: ModuleFacts,
    ) -> Result<Self, TextDiagnostic> {
        let find_first_site = |token| constants.sites.partition_point(|site| site.tokens.start < token);
        let item_tokens = items.iter().map(|&index| &syntax.items[index].tokens);
        let sites = item_tokens.flat_map(|tokens| find_first_site(tokens.start)..find_first_site(tokens.end));
        let sites: Vec<_> = sites.filter(|&site| constants.sites[site].usage != Usage::Declaration).collect();
        let mut slots = create_slots(syntax, annotations, &constants, &sites, &facts.site_nodes)?;
        assign_offsets(annotations, &constants, &mut slots);
        let mut lifting = Self { structure_hash: 0, constants, slots, hazards: facts.hazards };

        let mut hasher = DefaultHasher::new();
        entry_point_kind.hash(&mut hasher);
        annotations.controls.iter().for_each(|control| (&control.name, control.get_type()).hash(&mut hasher));
        annotations.integrals.iter().for_each(|integral| integral.name.hash(&mut hasher));
        lifting.hash_structure(syntax, items, &mut hasher);
        lifting.structure_hash = hasher.finish();
        Ok(lifting)
    }

    fn hash_structure(&self, syntax: &Syntax, items: &BTreeSet<usize>, hasher: &mut impl Hasher) {
        let Constants { graph, sites, .. } = &self.constants;
        let mut site_slots = vec![None; sites.len()];
        for (index, slot) in self.slots.iter().enumerate() {
            slot.sites.iter().for_each(|&site| site_slots[site] = Some(index));
            (slot.kind, slot.offset, graph.get_type(slot.node)).hash(hasher);
            if slot.kind == SlotKind::Baked && !graph.is_dynamic(slot.node) {
                graph.get_nodes()[slot.node].value.components.iter().for_each(|number| number.to_bits().hash(hasher));
            }
        }
        for tokens in items.iter().map(|&index| &syntax.items[index].tokens) {
            let (mut token, mut next_site) =
                (tokens.start, sites.partition_point(|site| site.tokens.start < tokens.start));
            while token < tokens.end {
                let Some(site) = sites.get(next_site).filter(|site| site.tokens.start == token) else {
                    syntax.get_text(token).hash(hasher);
                    token += 1;
                    continue;
                };
                let function = if let Form::Call(function) = site.form { function } else { "" };
                (site_slots[next_site], function).hash(hasher);
                (token, next_site) = (site.tokens.end, next_site + 1);
            }
        }
    }

    /// Bakes every number slot, and hashes all of `text`. This is for GLSL that is translated again when a slider
    /// moves, after which any part of its text may be reachable.
    pub fn bake_numbers(&mut self, text: &str) {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        self.structure_hash = hasher.finish();
        self.slots.iter_mut().filter(|slot| slot.kind == SlotKind::Number).for_each(|slot| slot.kind = SlotKind::Baked);
    }

    pub fn find_slots(&self, kind: SlotKind) -> impl Iterator<Item = usize> {
        (0..self.slots.len()).filter(move |&index| self.slots[index].kind == kind)
    }

    /// For each slot, whether it depends on an integral or is in one of `groups`.
    pub fn select_slots(&self, groups: &[&[usize]]) -> Vec<bool> {
        let mut is_lifted: Vec<_> = self.slots.iter().map(|slot| slot.kind == SlotKind::Integral).collect();
        groups.iter().copied().flatten().for_each(|&index| is_lifted[index] = true);
        is_lifted
    }

    /// Lists the inputs that are themselves one of the selected slots.
    pub fn list_inputs(&self, is_selected: &[bool]) -> Vec<usize> {
        self.slots
            .iter()
            .zip(is_selected)
            .filter_map(|(slot, &is_selected)| slot.input.filter(|_| is_selected))
            .collect()
    }

    /// For each slot, whether it is itself one of `inputs`.
    pub fn select_inputs(&self, inputs: &[usize]) -> Vec<bool> {
        self.slots.iter().map(|slot| slot.input.is_some_and(|input| inputs.contains(&input))).collect()
    }

    /// Clears `is_lifted` for the slots that a driver must see as constants while they have `values`.
    pub fn bake_hazards(&self, values: &Values, is_lifted: &mut [bool]) {
        let is_hazard = self.select_sites(&self.hazards.find_active_sites(values, false), values);
        is_lifted.iter_mut().zip(is_hazard).for_each(|(is_lifted, is_hazard)| *is_lifted &= !is_hazard);
    }

    /// For each slot, whether the precision of arithmetic on it decides a rounding or a comparison.
    pub fn find_rounding_hazards(&self, values: &Values) -> Vec<bool> {
        self.select_sites(&self.hazards.find_active_sites(values, true), values)
    }

    /// For each slot, whether it contains one of `sites` and is finite, so that a literal can represent it.
    fn select_sites(&self, sites: &BTreeSet<usize>, values: &Values) -> Vec<bool> {
        let has_site = |slot: &Slot| slot.sites.iter().any(|site| sites.contains(site));
        self.slots.iter().map(|slot| has_site(slot) && values.get(slot.node).is_finite()).collect()
    }

    /// Hashes the parts of a module that `structure_hash` omits: which slots are lifted, and the values of the others.
    pub fn hash_baked_values(&self, is_lifted: &[bool], values: &Values, hasher: &mut impl Hasher) {
        is_lifted.hash(hasher);
        for (slot, _) in self.slots.iter().zip(is_lifted).filter(|(_, is_lifted)| !**is_lifted) {
            values.get(slot.node).components.iter().for_each(|number| number.to_bits().hash(hasher));
        }
    }

    /// Appends the slots' values to `words`, which must already hold the inputs' values.
    pub fn append_words(&self, values: &Values, includes_numbers: bool, words: &mut Vec<u32>) {
        let kinds =
            [SlotKind::Integral, SlotKind::Control].into_iter().chain(includes_numbers.then_some(SlotKind::Number));
        for kind in kinds {
            for slot in self.slots.iter().filter(|slot| slot.kind == kind && slot.input.is_none()) {
                words.extend(values.get(slot.node).components.iter().map(|number| number.to_word()));
            }
        }
    }

    /// Returns the replacement of every site, and the declarations that those need, including `marchpad_load`.
    pub fn rewrite_sites(&self, is_lifted: &[bool], values: &Values) -> (Replacements, String) {
        let mut replacements = self.constants.fold(values);
        let (mut variables, mut assignments) = (String::new(), String::new());
        for (index, slot) in self.slots.iter().enumerate().filter(|(index, _)| is_lifted[*index]) {
            let ty = self.constants.graph.get_type(slot.node);
            let mut expression = write_uniform_read(ty, slot.offset);
            // A variable is loaded once per pixel, and can be indexed without a copy.
            if slot.kind != SlotKind::Number || slot.sites.len() > 1 || ty.is_aggregate() {
                let name = format!("marchpad_lifted_{index}");
                variables += &format!("var<private> {name}: {ty};\n");
                assignments += &format!("{name} = {expression};\n");
                expression = name;
            }
            slot.sites
                .iter()
                .for_each(|&site| self.constants.sites[site].insert_replacement(&expression, &mut replacements));
        }
        (replacements, format!("{variables}fn marchpad_load() {{\n{assignments}}}\n"))
    }
}
