//! Renders a spiral at a zoom of 1e500, and writes it to `spiral.png`.

fn main() -> Result<(), hadal::Error> {
    let location = hadal::Location::new("0", "1", "1e500")?.with_look("gilt")?;
    let image = location.render(1280, 720)?;
    for notice in image.notices() {
        eprintln!("{notice}");
    }
    image.save_png("spiral.png")
}
