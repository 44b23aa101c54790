//! A running console, and a visitor who keeps a cookie and fills in forms.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};

use ureq::http::{HeaderMap, Request};

use crate::desk::Desk;

pub const PASSWORD: &str = "correct-horse";

pub struct Server {
    process: Child,
    /// Without a last slash.
    pub url: String,
}

#[derive(Clone)]
pub struct Visitor<'a> {
    server: &'a Server,
    pub cookie: String,
    pub token: String,
}

pub struct Page {
    pub status: u16,
    headers: HeaderMap,
    pub html: String,
}

pub fn add_account(desk: &Desk, name: &str, role: &str) {
    desk.output(&format!("accounts add {name} --role {role}"), PASSWORD);
}

/// Follows no redirect, and takes every status as an answer.
pub fn client() -> ureq::Agent {
    let config = ureq::Agent::config_builder().proxy(None).max_redirects(0);
    config.http_status_as_error(false).build().into()
}

impl Server {
    pub fn start(desk: &Desk, flags: &str) -> Server {
        Server::of(desk.command(&format!("serve --address 0 {flags}")))
    }

    pub fn of(mut command: Command) -> Server {
        let mut process = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let url = line.split(' ').find(|word| word.starts_with("http://127.0.0.1:"));
        let url = url.unwrap_or_else(|| panic!("{line}")).trim_end_matches('/').to_owned();
        Server { process, url }
    }

    /// Someone who has opened the sign-in page.
    pub fn stranger(&self) -> Visitor<'_> {
        let mut visitor = Visitor { server: self, cookie: String::new(), token: String::new() };
        let page = visitor.get("/sign-in");
        (visitor.cookie, visitor.token) = (page.cookie(), page.token());
        visitor
    }

    pub fn sign_in(&self, name: &str) -> Visitor<'_> {
        let mut visitor = self.stranger();
        visitor.cookie =
            visitor.post("/sign-in", &format!("name={name}&password={PASSWORD}")).cookie();
        visitor.token = visitor.get("/").expect(200).token();
        visitor
    }

    /// The holder of a new account, which is named after its role.
    pub fn person(&self, desk: &Desk, role: &str) -> Visitor<'_> {
        add_account(desk, role, role);
        self.sign_in(role)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Visitor<'_> {
    pub fn get(&self, path: &str) -> Page {
        self.send("GET", path, &[], "")
    }

    /// Sends `form`, which is encoded already, with the token.
    pub fn post(&self, path: &str, form: &str) -> Page {
        self.send("POST", path, &[], &format!("csrf={}&{form}", self.token))
    }

    /// The page that a form leads to.
    #[track_caller]
    pub fn submit(&self, path: &str, form: &str) -> Page {
        self.get(self.post(path, form).expect(303).header("location")).expect(200)
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Page {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.server.url));
        let request = request.header("cookie", &self.cookie);
        let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
        let reply = match body {
            "" => client().run(request.body(()).unwrap()),
            _ => client().run(request.body(body).unwrap()),
        };
        let (head, mut body) = reply.unwrap().into_parts();
        Page {
            status: head.status.as_u16(),
            headers: head.headers,
            html: body.read_to_string().unwrap(),
        }
    }
}

impl Page {
    #[track_caller]
    pub fn expect(self, status: u16) -> Page {
        assert_eq!(self.status, status, "{}", self.html);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Page {
        assert!(self.html.contains(text), "no `{text}` in:\n{}", self.html);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Page {
        assert!(!self.html.contains(text), "`{text}` in:\n{}", self.html);
        self
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    /// The rest of the attribute's value that begins with `start`.
    #[track_caller]
    pub fn after(&self, start: &str) -> String {
        let rest = self.html.split_once(start).unwrap_or_else(|| panic!("{}", self.html)).1;
        rest.split('"').next().unwrap().replace("&amp;", "&")
    }

    /// The hidden fields of the form that is sent to `path`, encoded.
    #[track_caller]
    pub fn form(&self, path: &str) -> String {
        let start = format!(r#"method="post" action="{path}""#);
        let form = self.html.split_once(&start).unwrap_or_else(|| panic!("{}", self.html)).1;
        let inputs = form.split("</form>").next().unwrap().split(r#"type="hidden" name=""#).skip(1);
        let fields = inputs.map(|input| {
            let parts = Vec::from_iter(input.splitn(4, '"'));
            format!("{}={}", parts[0], parts[2].replace("&amp;", "%26"))
        });
        Vec::from_iter(fields).join("&")
    }

    pub fn cookie(&self) -> String {
        self.header("set-cookie").split(';').next().unwrap().to_owned()
    }

    fn token(&self) -> String {
        self.after(r#"name="csrf" value=""#)
    }
}
