//! The location in a video's project, which is our own TOML with the video's tables added.

/// A project's two halves. Each has empty lines in place of the other's, so that its line numbers
/// are the file's.
pub struct ProjectText {
    pub location: String,
    #[cfg_attr(not(feature = "app"), expect(dead_code))]
    pub video: String,
}

impl ProjectText {
    /// Gives `None` unless the text has the table `[video]`.
    pub fn split(text: &str) -> Option<Self> {
        if !text.lines().filter_map(table_begun_by).any(|table| table == "video") {
            return None;
        }
        let mut location = String::new();
        let mut video = String::new();
        let mut is_in_video = false;
        for line in text.lines() {
            if let Some(table) = table_begun_by(line) {
                // A misspelt table stays among the video's, whose reader refuses it.
                is_in_video = match &*table {
                    "video" | "waypoint" | "waypoints" | "look" => true,
                    "colouring" | "picture" => false,
                    _ => is_in_video,
                };
            }
            if is_in_video { &mut video } else { &mut location }.push_str(line);
            location.push('\n');
            video.push('\n');
        }
        Some(Self { location, video })
    }
}

/// The first word of a table's header, in lower case.
fn table_begun_by(line: &str) -> Option<String> {
    let header = line.trim_start().strip_prefix('[')?.trim_start_matches(['[', ' ']);
    let name = header[..header.find([']', '.'])?].trim_end();
    name.starts_with(char::is_alphabetic).then(|| name.to_lowercase())
}
