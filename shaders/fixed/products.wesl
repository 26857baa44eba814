// Products, column by column from the one below the last limb. `engine/fixed/shader.rs` writes
// the same sums without loops for numbers that fit in registers.

import package::column::{Column, carry, low_word, multiply_add};
import package::fixed::number::{Fixed, TOP, low_limb};

fn fixed_multiply(left: Fixed, right: Fixed) -> Fixed {
    var a = left;
    var b = right;
    var result: Fixed;
    var column = Column();
    for (var place = TOP - 1; place < 2 * TOP; place++) {
        for (var at = max(place - TOP, 0); at <= min(place, TOP); at++) {
            column = multiply_add(column, a[at], b[place - at]);
        }
        result[max(place - TOP, 0)] = low_limb(column);
        column = carry(column);
    }
    result[TOP] = low_word(multiply_add(column, a[TOP], b[TOP]));
    return result;
}

fn fixed_square(number: Fixed) -> Fixed {
    var a = number;
    var result: Fixed;
    var column = Column();
    for (var place = TOP - 1; place < 2 * TOP; place++) {
        for (var at = max(place - TOP, 0); 2 * at <= place; at++) {
            column = multiply_add(column, a[at] << u32(2 * at < place), a[place - at]);
        }
        result[max(place - TOP, 0)] = low_limb(column);
        column = carry(column);
    }
    result[TOP] = low_word(multiply_add(column, a[TOP], a[TOP]));
    return result;
}
