//! Decides whether a program can use the pre-pass.

use std::sync::{Mutex, PoisonError};

use crate::shader::{LiteralMode, Marcher, Params, Pass, PrePassDisabledReason, Program, Span, compile::validate, ir};

/// The last result of [`Program::analyze_marcher`], keyed by [`Program::compute_module_key`].
#[derive(Debug, Default)]
pub(in crate::shader) struct MarcherCache(Mutex<Option<(Option<u64>, Option<Marcher>)>>);

impl Program {
    /// Whether the shader has a marcher of its own that does not call `head_start`. The pre-pass can insert that call.
    pub fn has_automatic_head_start(&self) -> bool {
        self.has_automatic_head_start
    }

    /// Returns the marcher that the pre-pass can accelerate without changing the image, or why there is none. The
    /// result is valid for any value of a slider that is a uniform.
    pub fn analyze_marcher(&self, params: &Params) -> Result<Marcher, PrePassDisabledReason> {
        match self.has_automatic_head_start {
            true => Err(PrePassDisabledReason::NoHeadStart),
            false => self.analyze_marcher_with_automatic_head_start(params),
        }
    }

    /// Like [`Self::analyze_marcher`], but also accepts a marcher that does not call `head_start`.
    pub fn analyze_marcher_with_automatic_head_start(&self, params: &Params) -> Result<Marcher, PrePassDisabledReason> {
        if let Some(reason) = self.pre_pass_disabled_reason {
            return Err(reason);
        }
        let key = self.compute_module_key(params, LiteralMode::Baked);
        let mut cache = self.marcher_cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        cache.take_if(|(cached_key, _)| *cached_key != key);
        let (_, marcher) = cache.get_or_insert_with(|| {
            (key, validate::catch_panic::<_, Span>(|| self.find_marcher(params)).unwrap_or_default())
        });
        marcher.ok_or_else(|| {
            if self.has_automatic_head_start {
                PrePassDisabledReason::NoHeadStart
            } else if self.reads_step_count() {
                PrePassDisabledReason::ReadsStepCount
            } else {
                PrePassDisabledReason::ImageMismatch
            }
        })
    }

    fn find_marcher(&self, params: &Params) -> Option<Marcher> {
        // The modules would be built from another translation than the one that is analyzed here.
        self.retranslate_for_params(params).ok()?.is_none().then_some(())?;
        let source = self.write_baked_source(params, Pass::MarchAnalysis);
        let mut module = validate::parse_source(&source).ok()?;
        ir::link_entry_point(&mut module, &source).ok()?;
        ir::analyze_marcher(&module, &ir::validate::validate_module(&module, &source).ok()?)
    }

    fn reads_step_count(&self) -> bool {
        let mut tokens = self.reachable_items.iter().flat_map(|&index| self.syntax.items[index].tokens.clone());
        tokens.any(|token| self.syntax.get_previous_text(token) == "." && self.syntax.get_text(token) == "steps")
    }
}
