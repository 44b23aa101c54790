//! Random settings files, spelt in all the ways that people and programs spell them.

use fastrand::Rng;

/// A file that has none of our entries, in the format that `path` has by its extension.
pub(crate) fn random_settings(path: &str, random: &mut Rng) -> String {
    let text = if path.ends_with(".toml") { toml(random) } else { json(random) };
    let text = if random.bool() { text.trim_end_matches('\n') } else { &text };
    let line_ends = [&["\n"][..], &["\n"], &["\r\n"], &["\n", "\r\n"]][random.usize(..4)];
    let mark = pick(random, &["", "", "\u{FEFF}"]).to_owned();
    let lines = text.split_inclusive('\n').map(|line| line.replace('\n', pick(random, line_ends)));
    mark + &String::from_iter(lines)
}

fn json(random: &mut Rng) -> String {
    let style = random.usize(..4);
    let gaps =
        [&[""][..], &["\n  "], &["", " ", "\n", "\n\t"], &[" ", "\n ", " /* , */", " // }\n"]];
    Speller { random, gaps: gaps[style], has_trailing_commas: style == 3 }.file() + "\n"
}

struct Speller<'a> {
    random: &'a mut Rng,
    gaps: &'a [&'a str],
    has_trailing_commas: bool,
}

impl Speller<'_> {
    fn file(&mut self) -> String {
        let events = ["PreToolUse", "preToolUse", "BeforeTool", "Stop", "Other"];
        let events = events.map(|event| {
            let groups = [r#"{"command": "./a"}"#, r#"{"hooks": [{"command": "./b"}]}"#];
            format!("\"{event}\": {}", self.some_of('[', groups.map(str::to_owned).into(), ']'))
        });
        let mut members = vec![format!("\"hooks\":{}", self.some_of('{', events.into(), '}'))];
        for table in ["mcpServers", "mcp", "servers"] {
            let servers = vec![r#""mine": {"args": [1.50, "\u00e9"]}"#.to_owned()];
            members.push(format!("\"{table}\" : {}", self.some_of('{', servers, '}')));
        }
        let plain = [r#""outputStyle": "mine""#, r#""version": 1"#, r#""//": "}""#];
        members.extend(plain.map(str::to_owned));
        self.some_of('{', members, '}')
    }

    fn some_of(&mut self, open: char, mut members: Vec<String>, close: char) -> String {
        self.random.shuffle(&mut members);
        members.truncate(self.random.usize(..=members.len()));
        let mut text = String::from(open);
        for (index, member) in members.iter().enumerate() {
            let has_comma =
                index + 1 < members.len() || self.has_trailing_commas && self.random.bool();
            text.extend([pick(self.random, self.gaps), member]);
            if has_comma {
                text.extend([pick(self.random, &["", "", self.gaps[self.gaps.len() - 1]]), ","]);
            }
        }
        format!("{text}{}{close}", pick(self.random, self.gaps))
    }
}

fn toml(random: &mut Rng) -> String {
    let (mut pairs, mut sections) = (vec!["model   =\t'x'".to_owned()], Vec::new());
    pairs.push("note = \"\"\"\n[features]\n\n# text\"\"\"".to_owned());
    for table in ["features", "mcp_servers", "other"] {
        match random.usize(..8) {
            0 => pairs.push(format!("{table} = {}", pick(random, &["{}", "{ }", "{a.b=1 }"]))),
            1 => pairs.push(format!("{table} = {{\n  mine = {{}}, # why\n}}")),
            2 => pairs.extend([format!("{table}.a.b = 1"), format!("'{table}' . c = {{}}")]),
            3 => sections.push(format!("[{table}]")),
            4 => sections.push(format!("[ \"{table}\" ]\n\tmine = [\n  1, # one\n]")),
            5 => sections.push(format!("[{table}.a]\ncommand = \"x\"")),
            6 => sections.extend([format!("[{table} . a]"), format!("[[{table}.b]]\nc = 1")]),
            _ => {}
        }
    }
    random.shuffle(&mut pairs);
    random.shuffle(&mut sections);
    let ends = ["\n", "\n", "\n\n", " # beside\n", "\n\n# below\n"];
    pairs.iter().chain(&sections).map(|part| part.clone() + pick(random, &ends)).collect()
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}
