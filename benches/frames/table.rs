//! One variant's medians, location by location.

use crate::variant::Figures;

const COLUMNS: [&str; 8] = [
    "startup_ms",
    "reference_ms",
    "pixels_ms",
    "output_ms",
    "total_ms",
    "wall_ms",
    "cpu_ms",
    "peak_mib",
];

/// NaN where a program does not report the figure.
type Values = [f64; COLUMNS.len()];

struct Row {
    location: String,
    method: String,
    values: Values,
}

pub struct Table {
    title: &'static str,
    rows: Vec<Row>,
}

impl Table {
    pub fn new(title: &'static str) -> Self {
        Self { title, rows: Vec::new() }
    }

    pub fn add(&mut self, location: &str, runs: &[Figures]) {
        let median = |column: &str| {
            let value = |run: &Figures| run.values.get(column).copied().unwrap_or(f64::NAN);
            let mut values: Vec<f64> = runs.iter().map(value).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        let method = runs[0].method.clone();
        self.rows.push(Row { location: location.into(), method, values: COLUMNS.map(median) });
    }

    pub fn print(&self) {
        print_heading(self.title);
        let mut sums = Values::default();
        for Row { location, method, values } in &self.rows {
            print_row(location, values, 1, method);
            sums = std::array::from_fn(|column| sums[column] + values[column]);
        }
        print_row("sum", &sums[..COLUMNS.len() - 1], 1, "");
    }

    pub fn print_ratios_to(&self, other: &Self) {
        print_heading(&format!("{} / {}", self.title, other.title));
        let mut logs = Values::default();
        for (row, other) in self.rows.iter().zip(&other.rows) {
            let ratios: Values = std::array::from_fn(|at| row.values[at] / other.values[at]);
            print_row(&row.location, &ratios, 3, "");
            logs = std::array::from_fn(|column| logs[column] + ratios[column].ln());
        }
        print_row("geometric mean", &logs.map(|sum| (sum / self.rows.len() as f64).exp()), 3, "");
    }
}

fn print_heading(title: &str) {
    println!("\n{title:22}{}", COLUMNS.map(|column| format!("{column:>13}")).concat());
}

fn print_row(name: &str, values: &[f64], decimals: usize, remark: &str) {
    let cell = |value: &f64| match value.is_finite() {
        true => format!("{value:13.decimals$}"),
        false => format!("{:>13}", "-"),
    };
    println!("{name:22}{}  {remark}", values.iter().map(cell).collect::<String>());
}
