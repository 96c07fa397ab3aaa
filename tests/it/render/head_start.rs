//! The head start of a marcher that does not call `head_start`.

use marchpad::{
    gpu::{Gpu, OffscreenRenderer},
    shader::{Marcher, Params, PrePassDisabledReason},
};
use pollster::FutureExt;

use super::marchers::{compare_with_direct, generate_shader};
use crate::shader::{compile_valid, run_with_large_stack};

fn analyze(text: &str) -> Result<Marcher, PrePassDisabledReason> {
    run_with_large_stack(|| compile_valid(text).analyze_marcher_with_automatic_head_start(&Params::new()))
}

fn create_renderer() -> OffscreenRenderer {
    OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap())
}

#[test]
fn random_marchers_get_a_head_start_unless_their_path_shows() {
    run_with_large_stack(|| {
        let (mut renderer, mut rng) = (create_renderer(), fastrand::Rng::with_seed(14));
        for index in 0..90 {
            let is_path_dependent = index % 3 == 0;
            let near = ["0.0", "0.5"][index % 2];
            let text =
                generate_shader(&mut rng, is_path_dependent).replace("head_start(ray.origin, ray.direction)", near);
            let uses_pre_pass =
                if index < 6 { compare_with_direct(&mut renderer, &text) } else { analyze(&text).is_ok() };
            assert_eq!(uses_pre_pass, !is_path_dependent, "{text}");
        }
    });
}

#[cfg(feature = "glsl")]
mod glsl {
    use glam::UVec2;
    use marchpad::{
        gpu::{RenderJob, RenderMode},
        shader::FrameInputs,
    };

    use super::*;

    /// The tests replace its capitalized comments.
    const MARCHER: &str = "
        float radius, id, glow;
        vec2 map(vec3 p) {
            float ball = length(p - vec3(0.0, 0.2 * sin(iTime), 0.0)) - radius, ground = p.y + 1.0;
            /*SCENE*/
            return vec2(min(ball, ground), step(ball, ground));
        }
        float march(vec3 origin, vec3 direction, float near) {
            float depth = near;
            for (int i = 0; i < 150 && depth < 30.0; i++) {
                vec3 p = direction * depth + origin;
                float gap = map(p).x;
                if (gap < 0.001) return depth;
                depth += gap;
                /*STEP*/
            }
            return -1.0;
        }
        void mainImage(out vec4 color, in vec2 frag) {
            vec3 origin = vec3(0.0, 0.5, -5.0), direction = normalize(vec3((frag - 0.5 * iResolution.xy) / iResolution.y, 1.0));
            float near = 0.0;
            radius = 1.0 + 0.1 * cos(iTime);
            /*BEFORE*/
            float depth = march(origin, direction, near);
            color = vec4(0.1, 0.2, 0.4, 1.0);
            if (depth > 0.0) {
                vec3 p = origin + depth * direction;
                color.rgb = vec3(0.3 + 0.5 * id, 0.2 + 0.5 * map(p).y, exp(-0.1 * depth));
                if (march(p + vec3(0.0, 0.05, 0.0), vec3(0.6, 0.8, 0.0), 0.05) > 0.0) color *= 0.5;
            }
            /*AFTER*/
        }";

    fn create_marcher(edits: &[(&str, &str)]) -> String {
        edits.iter().fold(MARCHER.into(), |text, (marker, code)| text.replace(&format!("/*{marker}*/"), code))
    }

    #[test]
    fn a_marcher_with_uniform_variables_and_an_object_id_draws_the_same_image_with_a_head_start() {
        // The step limit is a lower bound of the 150 in the source.
        let expected = Marcher { hit_tolerance: [0.001, 0.0], step_scale: 1.0, step_limit: 148 };
        assert_eq!(analyze(MARCHER), Ok(expected));
        run_with_large_stack(|| {
            let mut renderer = create_renderer();
            // The cones must see the radius of the march, and not that at the end of the pixel.
            for edit in [("SCENE", "id = step(ball, ground);"), ("AFTER", "radius = 0.1;")] {
                assert!(compare_with_direct(&mut renderer, &create_marcher(&[edit])), "{edit:?}");
            }
        });
    }

    #[test]
    fn a_field_or_a_color_that_a_head_start_could_change_gets_none() {
        let cases: [&[(&str, &str)]; _] = [
            &[("BEFORE", "radius += 0.001 * frag.x;")],
            &[("BEFORE", "if (frag.x > 99.0) radius = 0.5;")],
            &[("BEFORE", "for (float x = 0.0; x < frag.x; x += 99.0) radius += 0.1;")],
            &[("BEFORE", "near = -2.0;")],
            &[("STEP", "radius += 0.01;")],
            &[("SCENE", "ball += 0.001 * gl_FragCoord.x;")],
            &[("SCENE", "ball += 0.001 * gl_FragCoord.x; id = 1.0;")],
            &[("SCENE", "glow += 0.001; ball -= glow;")],
            &[("SCENE", "glow += 0.01 * exp(-ball);"), ("AFTER", "color += glow;")],
            &[("SCENE", "if (ball < 0.1) id = 1.0;")],
            &[("SCENE", "if (ball < 0.1) discard;")],
        ];
        for edits in cases {
            assert_eq!(analyze(&create_marcher(edits)), Err(PrePassDisabledReason::NoHeadStart), "{edits:?}");
        }
        assert!(analyze(&create_marcher(&[("SCENE", "glow += 0.01 * exp(-ball);")])).is_ok());
    }

    #[test]
    fn a_still_image_is_rendered_without_the_automatic_head_start() {
        run_with_large_stack(|| {
            let job = RenderJob::new(compile_valid(MARCHER), FrameInputs::default(), UVec2::splat(16));
            let (_, disabled_reason) = create_renderer().render_image(&job, RenderMode::PrePass).block_on().unwrap();
            assert_eq!(disabled_reason, Some(PrePassDisabledReason::NoHeadStart));
        });
    }
}
