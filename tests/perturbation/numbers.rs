//! Floatexp against rug.

use crate::seeded;
use hadal::unsupported::numeric::{ComplexExp, FloatExp};
use proptest::prelude::*;
use rug::Float;

fn float_exp() -> impl Strategy<Value = FloatExp> {
    let exponent = prop_oneof![-60i64..60, -100_000i64..100_000];
    prop_oneof![
        1 => Just(FloatExp::ZERO),
        20 => (-2.0..2.0, exponent).prop_map(|(value, exponent)| FloatExp::new(value, exponent)),
    ]
}

fn exact(value: FloatExp) -> Float {
    Float::with_val(300, value.to_float())
}

fn is_near(found: FloatExp, truth: Float, scale: &Float) -> bool {
    (exact(found) - truth).abs() <= scale.clone().abs() >> 50
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn floatexp_numbers_follow_rug(a in float_exp(), b in float_exp()) {
        let x = exact(a);
        let y = exact(b);
        let size = x.clone().abs() + y.clone().abs();
        prop_assert!(is_near(a + b, x.clone() + &y, &size));
        prop_assert!(is_near(a - b, x.clone() - &y, &size));
        let product = x.clone() * &y;
        let root = x.clone().abs().sqrt();
        prop_assert!(is_near(a * b, product.clone(), &product));
        prop_assert!(is_near(a.abs().sqrt(), root.clone(), &root));
        prop_assert_eq!(a.partial_cmp(&b), x.partial_cmp(&y));
        if !b.is_zero() {
            let quotient = x / y;
            prop_assert!(is_near(a / b, quotient.clone(), &quotient));
        }
    }

    #[test]
    fn complex_floatexp_products_follow_rug(a in float_exp(), b in float_exp(), c in float_exp(), d in float_exp()) {
        let product = ComplexExp::from_parts(a, b) * ComplexExp::from_parts(c, d);
        let [a, b, c, d] = [a, b, c, d].map(exact);
        let size = a.clone().hypot(&b) * c.clone().hypot(&d);
        prop_assert!(is_near(product.re(), a.clone() * &c - b.clone() * &d, &size));
        prop_assert!(is_near(product.im(), a * d + b * c, &size));
        prop_assert!(is_near(product.norm(), size.clone(), &size));
    }
}
