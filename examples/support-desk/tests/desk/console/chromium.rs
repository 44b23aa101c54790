//! Just enough WebDriver to use a page as a person does.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::server::client;

pub const TAB: &str = "\u{E004}";
pub const ENTER: &str = "\u{E007}";
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP desk.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

pub struct Chromium {
    driver: Child,
    session: String,
    home: TempDir,
}

impl Chromium {
    pub fn start() -> Chromium {
        let program = std::env::var_os("HARNESS_TEST_CHROMEDRIVER")
            .expect("HARNESS_TEST_CHROMEDRIVER is not set; see docs/reference/console.md");
        let home = tempfile::tempdir().unwrap();
        let mut command = Command::new(program);
        command.arg("--port=0").env("HOME", home.path()).stdout(Stdio::piped());
        let mut driver = command.spawn().unwrap();
        let lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let mut ports = lines.filter_map(|line| {
            Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        });
        let session = format!("http://127.0.0.1:{}/session", ports.next().unwrap());
        let mut chromium = Chromium { driver, session, home };

        let mut flags = Vec::from(FLAGS);
        flags.extend(chromium.is_root().then_some("--no-sandbox"));
        let wanted = json!({
            "goog:chromeOptions": { "args": flags },
            "acceptInsecureCerts": true,
            "goog:loggingPrefs": { "browser": "SEVERE" },
            // How long a lookup waits for its page.
            "timeouts": { "implicit": 30_000 },
        });
        let opened = chromium.ask("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        chromium.session += &format!("/{}", opened["sessionId"].as_str().unwrap());
        chromium
    }

    pub fn open(&self, url: &str) {
        self.ask("/url", json!({ "url": url }));
    }

    /// Waits for an element whose text holds `text`, and gives its path.
    #[track_caller]
    pub fn find(&self, element: &str, text: &str) -> String {
        let path = format!("//{element}[contains(., \"{text}\")]");
        let found = self.ask("/element", json!({ "using": "xpath", "value": path }));
        format!("/element/{}", found[ELEMENT].as_str().unwrap())
    }

    #[track_caller]
    pub fn click(&self, element: &str, text: &str) {
        self.ask(&format!("{}/click", self.find(element, text)), json!({}));
    }

    /// Types into the field of this name.
    #[track_caller]
    pub fn fill(&self, name: &str, text: &str) {
        let field = self.find(&format!("input[@name='{name}']"), "");
        self.ask(&format!("{field}/value"), json!({ "text": text }));
    }

    /// Presses a key, wherever the focus is.
    pub fn press(&self, key: &str) {
        let strokes = ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key }));
        self.ask(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes }] }),
        );
    }

    pub fn evaluate(&self, expression: &str) -> Json {
        self.ask("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    /// Clicks an element, and after `pause` milliseconds whatever is then in its place.
    #[track_caller]
    pub fn click_twice(&self, element: &str, text: &str, pause: u32) {
        let id = self.find(element, text).replace("/element/", "");
        let script = "arguments[0].scrollIntoView({ block: 'center' })";
        self.ask("/execute/sync", json!({ "script": script, "args": [{ ELEMENT: id }] }));
        let [down, up] = ["pointerDown", "pointerUp"].map(|it| json!({ "type": it, "button": 0 }));
        let reach = json!({ "type": "pointerMove", "origin": { ELEMENT: id }, "x": 0, "y": 0 });
        let actions = json!([reach, down, up, { "type": "pause", "duration": pause }, down, up]);
        let mouse = json!({ "type": "pointer", "id": "mouse", "actions": actions });
        self.ask("/actions", json!({ "actions": [mouse] }));
    }

    pub fn resize(&self, width: u32) {
        let screen =
            json!({ "width": width, "height": 844, "deviceScaleFactor": 1, "mobile": width < 600 });
        self.devtools("Emulation.setDeviceMetricsOverride", screen);
    }

    /// The cookies that it would send to `url`.
    pub fn cookies(&self, url: &str) -> Json {
        self.devtools("Network.getCookies", json!({ "urls": [url] }))["cookies"].take()
    }

    fn devtools(&self, command: &str, parameters: Json) -> Json {
        self.ask("/goog/cdp/execute", json!({ "cmd": command, "params": parameters }))
    }

    /// What the browser has complained of, such as a breach of the content security policy.
    pub fn errors(&self) -> Json {
        self.ask("/se/log", json!({ "type": "browser" }))
    }

    #[track_caller]
    fn ask(&self, path: &str, body: Json) -> Json {
        let mut reply =
            client().post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let text = reply.body_mut().read_to_string().unwrap();
        assert_eq!(reply.status(), 200, "{body}: {text}");
        serde_json::from_str::<Json>(&text).unwrap()["value"].take()
    }

    /// Chromium will not start as root with its sandbox.
    fn is_root(&self) -> bool {
        #[cfg(unix)]
        return std::os::unix::fs::MetadataExt::uid(&self.home.path().metadata().unwrap()) == 0;
        #[cfg(not(unix))]
        false
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        let _ = client().delete(&self.session).call();
        let _ = self.driver.kill().and_then(|()| self.driver.wait());
    }
}
