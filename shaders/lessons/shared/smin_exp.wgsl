fn smin_exp(a: f32, b: f32, k: f32) -> f32 {
    let bulge = log(1.0 + exp(-k * abs(a - b))) / k;
    return min(a, b) - bulge;
}
