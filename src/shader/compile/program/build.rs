//! Builds a program's module for one pass, and computes the key under which programs can share a module.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex, OnceLock},
};

use crate::shader::{
    Control, Diagnostic, Params, Pass, Program, Scalar, Span, TextDiagnostic,
    compile::{
        compile_glsl,
        constant::Values,
        lift::{self, SlotKind},
        link, validate,
    },
    interface::dimension,
    ir,
    source::linked::LinkedSource,
    subset_search::find_largest_valid_subset,
};

/// Whether number literals are compiled in or read from a uniform. Sliders are uniforms in both modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LiteralMode {
    /// Literals are constants, which is faster to compile and to render.
    Baked,
    /// Literals are uniforms, so the module also renders any source that differs only in its literals.
    Lifted,
}

/// A module that is ready for the driver. Its entry point is `marchpad_main`.
#[derive(Debug)]
pub struct CompiledModule {
    /// Validated, and without unreachable code.
    pub module: naga::Module,
    /// The span of each of the user's loop keywords. [`Pass::LoopProfile`] numbers the loops from 1.
    pub loop_spans: Vec<Span>,
}

/// Caches which slots naga accepts as uniforms. Finding them takes trial builds, so all programs with the same
/// structure hash share the results.
#[derive(Debug, Default)]
pub(in crate::shader) struct TrialCache {
    /// Indices of the slots that depend on a control and can be lifted.
    control_slots: Option<Arc<[usize]>>,
    /// Indices of the slots that depend only on numbers and can be lifted.
    number_slots: Arc<OnceLock<Vec<usize>>>,
    /// The linked text and module of the last successful trial, which is usually the next module requested.
    last_build: Mutex<Option<(String, CompiledModule)>>,
}

impl TrialCache {
    /// Reuses the results of one of `previous_programs` that has the same `structure_hash`.
    pub fn new(structure_hash: u64, previous_programs: &[&Program]) -> Self {
        previous_programs.iter().find(|program| program.get_structure_hash() == structure_hash).map_or_else(
            Self::default,
            |program| Self {
                control_slots: program.trial_cache.control_slots.clone(),
                number_slots: program.trial_cache.number_slots.clone(),
                last_build: Mutex::default(),
            },
        )
    }

    /// Invalidates the number slots, after the program's literals have all been baked.
    pub fn clear_number_slots(&mut self) {
        self.number_slots = Arc::default();
    }
}

impl Program {
    /// Returns a hash that is equal for sources that differ only in comments, whitespace, unused code and liftable
    /// literals.
    pub fn get_structure_hash(&self) -> u64 {
        self.lifting.structure_hash
    }

    /// Whether the source has literals that [`LiteralMode::Lifted`] might lift.
    pub fn has_liftable_literals(&self) -> bool {
        self.lifting.find_slots(SlotKind::Number).next().is_some()
    }

    /// Returns a cache key that is equal for programs and `params` that build the same modules. It is `None` for
    /// [`LiteralMode::Lifted`] until a program with this structure hash has been built in that mode.
    pub fn compute_module_key(&self, params: &Params, literal_mode: LiteralMode) -> Option<u64> {
        let values = self.evaluate_constants(params);
        let is_lifted = self.select_slots(self.get_number_slots(literal_mode)?, &values);
        let mut hasher = DefaultHasher::new();
        (self.lifting.structure_hash, literal_mode).hash(&mut hasher);
        self.lifting.hash_baked_values(&is_lifted, &values, &mut hasher);
        if let Some(glsl) = &self.glsl {
            let folded_controls = self.find_folded_controls(&values);
            // The translation with those controls folded has all its numbers baked.
            (!folded_controls.is_empty()).then_some(&glsl.text).hash(&mut hasher);
            for control in self.get_controls() {
                let is_constant =
                    glsl.baked_params.contains_key(&control.name) || folded_controls.contains(&control.name.as_str());
                let components = if is_constant { control.get_value(params).get_components() } else { &[] };
                components.iter().map(|number| number.to_bits()).collect::<Vec<_>>().hash(&mut hasher);
            }
        }
        Some(hasher.finish())
    }

    /// Encodes the `marchpad_values` uniform for a module built with `literal_mode`.
    pub fn encode_uniform_values(&self, params: &Params, literal_mode: LiteralMode) -> Vec<u32> {
        let mut words: Vec<_> =
            self.get_integrals().iter().map(|integral| Scalar::F32.encode_bits(integral.get_value(params))).collect();
        for control in self.get_controls() {
            words.extend(
                control
                    .get_value(params)
                    .get_components()
                    .iter()
                    .map(|&number| control.get_type().scalar.encode_bits(number)),
            );
        }
        self.lifting.append_words(&self.evaluate_constants(params), literal_mode == LiteralMode::Lifted, &mut words);
        words
    }

    /// Builds the module for `pass`, with loop guards and without unreachable code. `params` affect only the baked
    /// values.
    pub fn build_module(
        &self,
        params: &Params,
        literal_mode: LiteralMode,
        pass: Pass,
    ) -> Result<CompiledModule, Diagnostic> {
        validate::catch_panic(|| {
            let Some(retranslated) = self.retranslate_for_params(params)? else {
                let number_slots = match literal_mode {
                    LiteralMode::Baked => &[][..],
                    LiteralMode::Lifted => self.trial_cache.number_slots.get_or_init(|| self.find_liftable_numbers()),
                };
                let values = self.evaluate_constants(params);
                return self.build_slots(&self.select_slots(number_slots, &values), &values, pass);
            };
            // The module key and uniform values come from `self`, so its hazards also decide what is baked in the
            // retranslated module.
            if literal_mode == LiteralMode::Lifted {
                self.trial_cache.number_slots.get_or_init(|| self.find_liftable_numbers());
            }
            let values = self.evaluate_constants(params);
            let lifted_inputs = self.lifting.list_inputs(&self.select_slots(&[], &values));
            retranslated.build_slots(
                &retranslated.lifting.select_inputs(&lifted_inputs),
                &retranslated.evaluate_constants(params),
                pass,
            )
        })?
    }

    /// Translates a GLSL source again if `params` require a control to be baked differently than in this translation.
    pub(in crate::shader) fn retranslate_for_params(&self, params: &Params) -> Result<Option<Program>, Diagnostic> {
        let Some(glsl) = &self.glsl else { return Ok(None) };
        let has_changed = |control: &Control| {
            glsl.baked_params.get(&control.name).is_some_and(|baked_value| baked_value != control.get_value(params))
        };
        let folded_controls = self.find_folded_controls(&self.evaluate_constants(params));
        if folded_controls.is_empty() && !self.get_controls().iter().any(has_changed) {
            return Ok(None);
        }
        let result = compile_glsl(&self.source, params, &folded_controls, &[]);
        result.map(Some).map_err(|mut errors| self.source.resolve_diagnostic(errors.remove(0)))
    }

    /// Returns the names of the controls that glslang must fold in 64 bits, so that they round as literals would.
    fn find_folded_controls(&self, values: &Values) -> Vec<&str> {
        let inputs = self.lifting.list_inputs(&self.lifting.find_rounding_hazards(values));
        let controls = inputs
            .into_iter()
            .filter_map(|input| self.get_controls().get(input.checked_sub(self.get_integrals().len())?));
        controls.map(|control| control.name.as_str()).collect()
    }

    /// The graph's inputs are the integrals, and then the controls.
    fn evaluate_constants(&self, params: &Params) -> Values<'_> {
        self.lifting.constants.graph.evaluate(|input| {
            Some(match input.checked_sub(self.get_integrals().len()) {
                None => vec![self.get_integrals()[input].get_value(params)],
                Some(index) => self.get_controls()[index].get_value(params).get_components().to_vec(),
            })
        })
    }

    fn get_number_slots(&self, literal_mode: LiteralMode) -> Option<&[usize]> {
        match literal_mode {
            LiteralMode::Baked => Some(&[]),
            LiteralMode::Lifted => self.trial_cache.number_slots.get().map(Vec::as_slice),
        }
    }

    fn get_control_slots(&self) -> &[usize] {
        self.trial_cache.control_slots.as_deref().unwrap_or_default()
    }

    /// Returns, for each slot, whether a module with these `values` reads it from the uniform.
    fn select_slots(&self, number_slots: &[usize], values: &Values) -> Vec<bool> {
        let mut is_lifted = self.lifting.select_slots(&[self.get_control_slots(), number_slots]);
        self.lifting.bake_hazards(values, &mut is_lifted);
        is_lifted
    }

    fn build_slots(&self, is_lifted: &[bool], values: &Values, pass: Pass) -> Result<CompiledModule, Diagnostic> {
        let source = self.write_source(is_lifted, values, pass);
        let cached_build = self
            .trial_cache
            .last_build
            .lock()
            .ok()
            .and_then(|mut last_build| last_build.take_if(|(text, _)| *text == source.text));
        let result = cached_build.map_or_else(|| self.compile_linked_source(&source), |(_, build)| Ok(build));
        result.map_err(|error| match &self.glsl {
            Some(glsl) => self.source.resolve_diagnostic(glsl.remap_diagnostic(error)),
            None => self.source.resolve_diagnostic(error),
        })
    }

    fn compile_linked_source(&self, source: &LinkedSource) -> Result<CompiledModule, TextDiagnostic> {
        let mut module = validate::parse_source(source)?;
        let loop_ranges = ir::finalize_module(&mut module, source)?;
        Ok(CompiledModule {
            module,
            loop_spans: loop_ranges.into_iter().map(|range| self.resolve_range(range)).collect(),
        })
    }

    /// Returns the linked source that [`Self::build_module`] compiles for [`LiteralMode::Baked`].
    pub(in crate::shader) fn write_baked_source(&self, params: &Params, pass: Pass) -> LinkedSource<'_> {
        let values = self.evaluate_constants(params);
        self.write_source(&self.select_slots(&[], &values), &values, pass)
    }

    fn write_source(&self, is_lifted: &[bool], values: &Values, pass: Pass) -> LinkedSource<'_> {
        let syntax = &self.syntax;
        let start_march =
            if self.has_automatic_head_start && pass.uses_head_start() { &["start_march"][..] } else { &[] };
        let mut linked_items = link::resolve_items(
            syntax,
            self.entry_point_kind,
            &[
                pass.get_engine_files(self.has_feedback(), self.scene_has_state),
                dimension::get_engine_files(syntax),
                start_march,
            ]
            .concat(),
            link::list_root_items(syntax),
        );
        let (replacements, loader) = self.lifting.rewrite_sites(is_lifted, values);
        let mut source = link::create_linked_source(syntax);
        for directive in linked_items.user_items.extract_if(.., |&index| syntax.items[index].name.is_none()) {
            source.push_user_tokens(syntax.items[directive].tokens.clone(), &replacements);
        }
        source.push_library_items(
            linked_items.library_items.iter().filter(|(file, item)| file.get_name(item) != "marchpad_load"),
        );
        linked_items
            .user_items
            .iter()
            .for_each(|&index| source.push_user_tokens(syntax.items[index].tokens.clone(), &replacements));
        source.text += &loader;
        source
    }

    fn try_lifting(&self, control_slots: &[usize], number_slots: &[usize]) -> Result<(), TextDiagnostic> {
        let is_lifted = self.lifting.select_slots(&[control_slots, number_slots]);
        let source = self.write_source(&is_lifted, &self.evaluate_constants(&Params::new()), Pass::Image);
        let build = validate::catch_panic(|| self.compile_linked_source(&source))??;
        if let Ok(mut last_build) = self.trial_cache.last_build.lock() {
            *last_build = Some((source.text, build));
        }
        Ok(())
    }

    /// Returns the limit on trial builds per search, which is lower for a long source to keep the total time linear.
    fn get_max_trial_count(&self) -> usize {
        (200_000 / self.syntax.tokens.len().max(1)).clamp(24, 200)
    }

    /// Finds the control slots that can be uniforms, and stores them in the trial cache.
    pub(in crate::shader) fn find_liftable_controls(&mut self) -> Result<(), TextDiagnostic> {
        if self.trial_cache.control_slots.is_some() {
            return Ok(());
        }
        let candidates: Vec<_> = self.lifting.find_slots(SlotKind::Control).collect();
        let slots = find_largest_valid_subset(&[&candidates], self.get_max_trial_count(), |slots| {
            self.try_lifting(slots, &[]).is_ok()
        });
        if slots.is_empty() && !self.get_integrals().is_empty() {
            self.try_lifting(&[], &[]).map_err(|error| error.with_hint(lift::explain_integral()))?;
        }
        self.trial_cache.control_slots = Some(slots.into());
        Ok(())
    }

    fn find_liftable_numbers(&self) -> Vec<usize> {
        let candidates: Vec<_> = self.lifting.find_slots(SlotKind::Number).collect();
        find_largest_valid_subset(&[&candidates], self.get_max_trial_count(), |slots| {
            self.try_lifting(self.get_control_slots(), slots).is_ok()
        })
    }
}
