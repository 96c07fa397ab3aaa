// @check p -2..2, radius 0.5..1.5
//en At {p} you return {got}, but the ring is {want} away.
fn check(p: vec2f, radius: f32) -> f32 {
    return ring(p, radius);
}

// @starter
return length(p) - radius;

// @right
return max(length(p) - radius, radius - length(p)) - width;

// @wrong
//en That is a line with no thickness. Subtract `width`.
return abs(length(p) - radius);
