// Complex numbers in the adapter's own f64.

alias Complex = vec2<f64>;

fn rough(z: Complex) -> vec2<f32> {
    return vec2<f32>(z);
}

fn from_rough(z: vec2<f32>) -> Complex {
    return Complex(z);
}

fn from_site(site: vec2<i32>) -> Complex {
    return Complex(site);
}

// `power` is a power of two.
fn rescaled(z: Complex, power: f32) -> Complex {
    return z * f64(power);
}

fn plus(a: Complex, b: Complex) -> Complex {
    return a + b;
}

fn times(a: Complex, b: Complex) -> Complex {
    return Complex(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}

fn times_plus(a: Complex, b: Complex, c: Complex) -> Complex {
    return Complex(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y)));
}

fn square_plus(z: Complex, c: Complex) -> Complex {
    return Complex(fma(z.x, z.x, fma(-z.y, z.y, c.x)), fma(z.x + z.x, z.y, c.y));
}
