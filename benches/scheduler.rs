//! Runs the scheduler against simulated devices. The figures are simulated, so they are the same on every machine.

#[path = "../tests/it/render/simulated_device.rs"]
mod simulated_device;

use simulated_device::{Delay, Simulation, list_device_models};

fn main() {
    println!("{:34} {:>8} {:>24} {:>24}", "", "devices", "frames to settle", "full frame / one draw");
    println!("{:43} {:>24} {:>24}", "", "median, worst", "median, worst");
    for has_timestamps in [true, false] {
        for delay in [Delay::None, Delay::TimerTick, Delay::Vsync] {
            let (mut frame_counts, mut ratios): (Vec<_>, Vec<_>) = (list_device_models().into_iter())
                .filter(|model| (model.has_timestamps, model.delay) == (has_timestamps, delay))
                .map(Simulation::new)
                .map(|mut simulation| (simulation.count_frames_to_settle(), simulation.measure_tiling_overhead()))
                .unzip();
            frame_counts.sort();
            ratios.sort_by(f64::total_cmp);
            let (median, last) = (ratios.len() / 2, ratios.len() - 1);
            println!(
                "{:34} {:8} {:21}, {} {:18.2}, {:.2}",
                format!("timestamps: {has_timestamps}, delay: {delay:?}"),
                ratios.len(),
                frame_counts[median],
                frame_counts[last],
                ratios[median],
                ratios[last]
            );
        }
    }
}
