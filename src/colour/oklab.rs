//! Björn Ottosson's Oklab, in which even steps look even.

type Matrix = [[f64; 3]; 3];

const CONES_FROM_LINEAR: Matrix = [
    [0.4122214708, 0.5363325363, 0.0514459929],
    [0.2119034982, 0.6806995451, 0.1073969566],
    [0.0883024619, 0.2817188376, 0.6299787005],
];
const OKLAB_FROM_CONES: Matrix = [
    [0.2104542553, 0.7936177850, -0.0040720468],
    [1.9779984951, -2.4285922050, 0.4505937099],
    [0.0259040371, 0.7827717662, -0.8086757660],
];
const CONES_FROM_OKLAB: Matrix = [
    [1.0, 0.3963377774, 0.2158037573],
    [1.0, -0.1055613458, -0.0638541728],
    [1.0, -0.0894841775, -1.2914855480],
];
const LINEAR_FROM_CONES: Matrix = [
    [4.0767416621, -3.3077115913, 0.2309699292],
    [-1.2684380046, 2.6097574011, -0.3413193965],
    [-0.0041960863, -0.7034186147, 1.7076147010],
];

pub fn from_linear(linear: [f32; 3]) -> [f64; 3] {
    apply(&OKLAB_FROM_CONES, apply(&CONES_FROM_LINEAR, linear.map(f64::from)).map(f64::cbrt))
}

pub fn to_linear(oklab: [f64; 3]) -> [f32; 3] {
    let cones = apply(&CONES_FROM_OKLAB, oklab).map(|cone| cone.powi(3));
    apply(&LINEAR_FROM_CONES, cones).map(|channel| channel as f32)
}

fn apply(matrix: &Matrix, [x, y, z]: [f64; 3]) -> [f64; 3] {
    matrix.map(|row| row[0] * x + row[1] * y + row[2] * z)
}
