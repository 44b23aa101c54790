//! Draws a terminal's text as an SVG picture.

/// In pixels, for a monospace font of 14.
const LETTER_WIDTH: f64 = 8.5;
const LINE_HEIGHT: usize = 19;
const MARGIN: usize = 20;

pub(crate) fn of_terminal(text: &str) -> String {
    let columns = text.lines().map(|line| line.chars().count()).max().unwrap_or_default();
    let width = (columns as f64 * LETTER_WIDTH) as usize + 2 * MARGIN;
    let height = text.lines().count() * LINE_HEIGHT + 2 * MARGIN;
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.is_empty());
    let rows = String::from_iter(lines.map(|(line, number)| row(line, number)));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<rect width="100%" height="100%" rx="8" fill="#161b22"/>
<g font-family="Menlo, 'DejaVu Sans Mono', Consolas, monospace" font-size="14">
{rows}</g>
</svg>
"##
    )
}

/// Captions, commands and errors each have a colour.
fn row(line: &str, number: usize) -> String {
    let colour = match line {
        _ if line.starts_with("# ") => "#79c0ff",
        _ if line.starts_with("$ ") => "#7ee787",
        _ if line.starts_with("error[") => "#ff7b72",
        _ => "#d1d7e0",
    };
    let baseline = MARGIN + number * LINE_HEIGHT - LINE_HEIGHT / 4;
    let text = line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(
        "<text x=\"{MARGIN}\" y=\"{baseline}\" fill=\"{colour}\" xml:space=\"preserve\">{text}</text>\n"
    )
}
