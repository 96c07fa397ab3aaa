//! A model of a device and of the window's render loop, which drives the real scheduler. `benches/scheduler.rs` uses it
//! too. All times are simulated.

use std::time::Duration;

use glam::UVec2;
use marchpad::gpu::scheduler::{
    FRAME_BUDGET_30_FPS, FRAME_BUDGET_60_FPS, FrameCost, FrameCursor, PROBE_PIXEL_COUNT, Scheduler, Timing,
};

pub const MIN_SCALE: f32 = 0.25;
const TIMER_TICK_SECONDS: f64 = 0.0156;
const VSYNC_SECONDS: f64 = 1.0 / 60.0;

/// What delays a submission or its result, besides the round trip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delay {
    None,
    /// A result is seen only at a tick of the system timer.
    TimerTick,
    /// A present that blocks until vsync holds the lock that a submission needs.
    Vsync,
}

#[derive(Clone, Copy, Debug)]
pub struct DeviceModel {
    pub round_trip_seconds: f64,
    pub delay: Delay,
    /// The pixels that are shaded at once. A batch of fewer takes as long.
    pub lane_count: u32,
    pub has_timestamps: bool,
    /// The time of one untiled draw at full scale.
    pub frame_seconds: f64,
    pub size: UVec2,
}

/// Returns every combination of the modeled properties.
pub fn list_device_models() -> Vec<DeviceModel> {
    let mut models = Vec::new();
    for round_trip_seconds in [0.0002, 0.001, 0.004, 0.009, 0.016] {
        for delay in [Delay::None, Delay::TimerTick, Delay::Vsync] {
            for lane_count in [8, 256, 3_000, 16_384, 40_000, 65_536] {
                for frame_seconds in [0.0001, 0.001, 0.008, 0.02, 0.045, 0.11, 0.25, 0.87, 5.0] {
                    for has_timestamps in [true, false] {
                        models.extend([UVec2::new(1280, 720), UVec2::new(2560, 1440)].map(|size| DeviceModel {
                            round_trip_seconds,
                            delay,
                            lane_count,
                            has_timestamps,
                            frame_seconds,
                            size,
                        }));
                    }
                }
            }
        }
    }
    models
}

impl DeviceModel {
    fn get_draw_seconds(&self, pixel_count: u32) -> f64 {
        let count_batches = |pixel_count: u32| f64::from(pixel_count.div_ceil(self.lane_count));
        self.frame_seconds * count_batches(pixel_count) / count_batches(self.size.element_product())
    }

    /// Returns the time from asking to submit a draw until its result is seen. Each draw is asked for when the result
    /// of the last was seen, so waits are whole periods.
    pub fn get_elapsed_seconds(&self, pixel_count: u32) -> f64 {
        let seconds = self.get_draw_seconds(pixel_count) + self.round_trip_seconds;
        match self.delay {
            Delay::None => seconds,
            Delay::TimerTick => (seconds / TIMER_TICK_SECONDS).ceil() * TIMER_TICK_SECONDS,
            Delay::Vsync => (seconds / VSYNC_SECONDS).ceil() * VSYNC_SECONDS,
        }
    }

    /// The time that limits the frame rate. With timestamp queries, frames overlap the round trip.
    fn get_busy_seconds(&self, pixel_count: u32) -> f64 {
        if self.has_timestamps { self.get_draw_seconds(pixel_count) } else { self.get_elapsed_seconds(pixel_count) }
    }

    fn get_render_size(&self, scale: f32) -> UVec2 {
        (self.size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE)
    }

    /// Returns the scale that the policy would choose if it knew the time of every size.
    pub fn find_best_scale(&self) -> f32 {
        let find_scale = |budget: Duration| {
            let get_seconds = |scale| self.get_busy_seconds(self.get_render_size(scale).element_product());
            let limit_seconds = budget.as_secs_f64().max(1.55 * get_seconds(0.0)).max(1.05 * get_seconds(MIN_SCALE));
            let fits = |scale: &f32| get_seconds(*scale) <= limit_seconds;
            (1..=400).rev().map(|step| step as f32 / 400.0).find(fits).unwrap_or(0.0)
        };
        find_scale(FRAME_BUDGET_60_FPS).max(find_scale(FRAME_BUDGET_30_FPS).min(0.5)).max(MIN_SCALE)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FrameRecord {
    pub scale: f32,
    /// Probes included.
    pub elapsed_seconds: f64,
    pub submission_count: u32,
    /// The last tile, which is a remainder, is left out.
    pub min_tile_pixel_count: Option<u32>,
    pub max_draw_seconds: f64,
}

pub struct Simulation {
    pub model: DeviceModel,
    /// Each time is multiplied by a random factor within this fraction of 1.
    pub noise: f64,
    rng: fastrand::Rng,
    scheduler: Scheduler,
    /// The pixel count and scale of a steady frame whose time is not known yet.
    unread_frame: Option<(u32, f32)>,
}

impl Simulation {
    pub fn new(model: DeviceModel) -> Self {
        Self {
            model,
            noise: 0.0,
            rng: fastrand::Rng::with_seed(1),
            scheduler: Scheduler::default(),
            unread_frame: None,
        }
    }

    fn measure_draw(&mut self, pixel_count: u32) -> Timing {
        let (busy, elapsed) = (self.model.get_busy_seconds(pixel_count), self.model.get_elapsed_seconds(pixel_count));
        Timing {
            busy: Duration::from_secs_f64(busy * (1.0 + self.noise * (2.0 * self.rng.f64() - 1.0))),
            latency: self.model.has_timestamps.then(|| Duration::from_secs_f64(elapsed - busy)),
        }
    }

    fn run_due_probes(&mut self, record: &mut FrameRecord, cost: FrameCost, is_animation: bool) {
        while self.scheduler.needs_probe(cost, is_animation) {
            let timing = self.measure_draw(PROBE_PIXEL_COUNT);
            self.scheduler.record_probe(timing);
            record.elapsed_seconds += self.model.get_elapsed_seconds(PROBE_PIXEL_COUNT);
            record.submission_count += 1;
        }
    }

    fn read_late_timing(&mut self) {
        if let Some((pixel_count, scale)) = self.unread_frame.take() {
            let (mut cost, timing) = (FrameCost::default(), Timing { latency: None, ..self.measure_draw(pixel_count) });
            self.scheduler.record_submission(&mut cost, pixel_count, timing);
            self.scheduler.record_frame(cost, self.model.size.element_product(), scale);
        }
    }

    pub fn render_animation_frame(&mut self) -> FrameRecord {
        let mut record = FrameRecord::default();
        self.run_due_probes(&mut record, FrameCost::default(), false);
        record.scale = self.scheduler.choose_animation_scale(self.model.size.element_product(), MIN_SCALE);
        self.render_frame(record, true)
    }

    pub fn render_full_frame(&mut self) -> FrameRecord {
        self.render_frame(FrameRecord { scale: 1.0, ..FrameRecord::default() }, false)
    }

    fn render_frame(&mut self, mut record: FrameRecord, is_animation: bool) -> FrameRecord {
        let pass_sizes = [self.model.get_render_size(record.scale)];
        let (mut cursor, mut cost) = (FrameCursor::default(), FrameCost::default());
        while !cursor.is_finished(&pass_sizes) {
            self.run_due_probes(&mut record, cost, is_animation);
            let frame_pixel_count = pass_sizes[0].element_product();
            let is_steady = is_animation && cost.is_empty() && self.scheduler.is_steady_frame(frame_pixel_count, false);
            let pixel_budget = match is_steady {
                true => frame_pixel_count,
                false => self.scheduler.get_submission_pixel_count(marchpad::gpu::WINDOW_TILE_TIME, false),
            };
            let passes;
            (passes, cursor) = cursor.plan_submission(&pass_sizes, pixel_budget);
            let pixel_count = passes[0].get_pixel_count();
            record.elapsed_seconds += self.model.get_elapsed_seconds(pixel_count);
            record.submission_count += 1;
            record.max_draw_seconds = record.max_draw_seconds.max(self.model.get_draw_seconds(pixel_count));
            if !cursor.is_finished(&pass_sizes) {
                record.min_tile_pixel_count = record.min_tile_pixel_count.into_iter().chain([pixel_count]).min();
            }
            self.read_late_timing();
            if is_steady && self.model.has_timestamps {
                self.unread_frame = Some((pixel_count, record.scale));
                return record;
            }
            let timing = self.measure_draw(pixel_count);
            self.scheduler.record_submission(&mut cost, pixel_count, timing);
        }
        self.scheduler.record_frame(cost, self.model.size.element_product(), record.scale);
        record
    }

    /// Returns how many of the next 50 frames pass before the scale stays within 10% of the best.
    pub fn count_frames_to_settle(&mut self) -> usize {
        let best_scale = self.model.find_best_scale();
        let scales: Vec<_> = (0..50).map(|_| self.render_animation_frame().scale).collect();
        scales.iter().rposition(|scale| (scale / best_scale - 1.0).abs() > 0.1).map_or(0, |index| index + 1)
    }

    /// Returns the time of a full frame after an animation, over that of one untiled draw with its round trip.
    pub fn measure_tiling_overhead(&mut self) -> f64 {
        self.render_full_frame().elapsed_seconds / self.model.get_elapsed_seconds(self.model.size.element_product())
    }
}
