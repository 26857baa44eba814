// Complex numbers in double-double: the real part's two limbs, then the imaginary part's.

import package::limbs::double::{dot_limbs, double_add, double_dot, square_limbs};
import package::limbs::exact::two_sum;

alias Complex = vec4<f32>;

fn rough(z: Complex) -> vec2<f32> {
    return z.xz;
}

fn from_rough(z: vec2<f32>) -> Complex {
    return Complex(z.x, 0.0, z.y, 0.0);
}

fn from_site(site: vec2<i32>) -> Complex {
    let high = site & vec2(~0x7f);
    let low = vec2<f32>(site - high);
    return Complex(two_sum(f32(high.x), low.x), two_sum(f32(high.y), low.y));
}

// `power` is a power of two.
fn rescaled(z: Complex, power: f32) -> Complex {
    return z * power;
}

fn plus(a: Complex, b: Complex) -> Complex {
    return Complex(double_add(a.xy, b.xy), double_add(a.zw, b.zw));
}

fn times(a: Complex, b: Complex) -> Complex {
    return Complex(double_dot(a.xy, b.xy, -a.zw, b.zw), double_dot(a.xy, b.zw, a.zw, b.xy));
}

fn times_plus(a: Complex, b: Complex, c: Complex) -> Complex {
    return plus(Complex(dot_limbs(a.xy, b.xy, -a.zw, b.zw), dot_limbs(a.xy, b.zw, a.zw, b.xy)), c);
}

fn square_plus(z: Complex, c: Complex) -> Complex {
    return plus(square_limbs(z.xy, z.zw), c);
}

// `z² + c` in one f32. The low limbs of c join the exact products before those are rounded. So they
// are kept on average, and the error is noise rather than another c.
fn rough_square_plus(z: Complex, c: Complex) -> Complex {
    let low = vec2(fma(z.x, z.x, fma(-z.z, z.z, c.y)), fma(z.x + z.x, z.z, c.w));
    return from_rough(low + rough(c));
}

fn conjugate(z: Complex) -> Complex {
    return Complex(z.xy, -z.zw);
}

// `i·z`
fn turned(z: Complex) -> Complex {
    return Complex(-z.zw, z.xy);
}

fn imaginary_part(z: Complex) -> Complex {
    return Complex(z.zw, 0.0, 0.0);
}

// The floor of the real part, with no imaginary part.
fn floored(z: Complex) -> Complex {
    let high = floor(z.x);
    return Complex(two_sum(high, select(0.0, floor(z.y), high == z.x)), 0.0, 0.0);
}

// A derivative, which needs no more than an f32's precision.
alias Slope = vec2<f32>;

fn as_slope(z: Complex) -> Slope {
    return rough(z);
}

fn rough_slope(slope: Slope) -> vec2<f32> {
    return slope;
}

// `slope·x + addend`
fn slope_step(slope: Slope, x: Complex, addend: Slope) -> Slope {
    return fma(slope.xx, x.xz, fma(slope.yy, vec2(-x.z, x.x), addend));
}

// A squared magnitude.
alias Size = f32;

fn size_of(z: Complex) -> Size {
    return dot(z.xz, z.xz);
}

// The product of the sizes in one leaf, as a mantissa's bits and an exponent.
alias Product = vec2<i32>;
const EMPTY_PRODUCT = Product(0x3f800000, 0);

fn grown(product: Product, size: Size) -> Product {
    let bits = bitcast<i32>(bitcast<f32>(product.x) * size);
    return Product((bits & 0x7fffff) | 0x3f800000, product.y + (bits >> 23u) - 127);
}

// The product as a factor and the exponent of a power of two.
fn factors_of(product: Product) -> vec2<f32> {
    return vec2(bitcast<f32>(product.x), f32(product.y));
}
