// Complex numbers in the adapter's own f64.

import package::sample::power_of_two;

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

fn conjugate(z: Complex) -> Complex {
    return Complex(z.x, -z.y);
}

// `i·z`
fn turned(z: Complex) -> Complex {
    return Complex(-z.y, z.x);
}

fn imaginary_part(z: Complex) -> Complex {
    return Complex(z.y, 0.0);
}

// The floor of the real part, with no imaginary part.
fn floored(z: Complex) -> Complex {
    return Complex(floor(z.x), 0.0);
}

// A derivative. Converting it to f32 would cost more than it saves.
alias Slope = Complex;

fn as_slope(z: Complex) -> Slope {
    return z;
}

fn rough_slope(slope: Slope) -> vec2<f32> {
    return rough(slope);
}

// `slope·x + addend`
fn slope_step(slope: Slope, x: Complex, addend: Slope) -> Slope {
    return times_plus(slope, x, addend);
}

// A squared magnitude. Converting to f32 at each step would cost more than the step.
alias Size = f64;

fn size_of(z: Complex) -> Size {
    return fma(z.x, z.x, z.y * z.y);
}

// The product of the sizes in one leaf.
alias Product = f64;
const EMPTY_PRODUCT = Product(1.0);

fn grown(product: Product, size: Size) -> Product {
    return product * size;
}

// The product as a factor and the exponent of a power of two.
fn factors_of(product: Product) -> vec2<f32> {
    let exponent = select(select(0, -120, product < 1e-18), 120, product > 1e18);
    return vec2(f32(product * f64(power_of_two(-exponent))), f32(exponent));
}
