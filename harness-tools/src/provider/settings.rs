//! Chooses the provider from the variables that the vendors' own clients read.
//!
//! No error repeats a key, a header or an address.

use harness_core::finding::suggest;
use harness_core::keyword::Keyword;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Uri};

use super::{Api, Dialect, Format, Provider, Transport};

const PROVIDER: &str = "HARNESS_PROVIDER";
const MODEL: &str = "HARNESS_MODEL";
const AUTHORIZATION: &str = "authorization";

/// Why no model can be asked.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NotConfigured {
    /// Nobody has set one up, so `auto` means the rules.
    #[error(
        "the AI engine is not configured; help: set ANTHROPIC_API_KEY or OPENAI_API_KEY, \
         or OPENAI_BASE_URL and HARNESS_MODEL for a local server"
    )]
    Absent,
    /// A variable is wrong, as this says.
    #[error("the AI engine is not configured: {0}")]
    Mistaken(String),
}

/// A variable, and the header that carries its value.
type Sent = (&'static str, &'static str);

struct Vendor {
    /// The API key comes first.
    credentials: &'static [Sent],
    /// Which part of an organisation pays.
    accounts: &'static [Sent],
    custom_headers: &'static str,
    base_url: &'static str,
    default_base_url: &'static str,
    model: &'static str,
}

/// The environment, in which a blank variable is not set.
struct Variables<'a>(&'a dyn Fn(&str) -> Option<String>);

impl Provider {
    /// The provider that this process's variables name.
    pub fn from_environment() -> Result<Provider, NotConfigured> {
        Provider::from_variables(|name| std::env::var(name).ok())
    }

    /// The provider that these variables name.
    ///
    /// ```
    /// # use harness_tools::provider::{NotConfigured, Provider};
    /// assert_eq!(Provider::from_variables(|_| None).unwrap_err(), NotConfigured::Absent);
    /// ```
    pub fn from_variables(
        read: impl Fn(&str) -> Option<String>,
    ) -> Result<Provider, NotConfigured> {
        let variables = Variables(&read);
        let api = variables.api()?;
        let vendor = api.vendor();
        let given = variables.get(vendor.base_url);
        let given = given.as_deref().unwrap_or(vendor.default_base_url).trim_end_matches('/');
        let Some((base_url, host)) = read_base_url(api, given) else {
            let (name, example) = (vendor.base_url, vendor.default_base_url);
            return Err(mistake(format!("{name} is no base URL; help: write one like {example}")));
        };
        let model = variables.get(MODEL).unwrap_or_else(|| vendor.model.to_owned());
        let is_openai = host == "api.openai.com" || host.ends_with(".api.openai.com");
        let prefers_responses = is_openai
            || given.ends_with(Format::Responses.path())
            || gpt_generation(&model) >= Some(6);
        let keys = Vec::from_iter(variables.set(vendor.credentials).map(|(_, key)| key));
        Ok(Provider {
            api,
            model,
            transport: Transport::new(base_url, variables.headers(api)?, keys),
            dialect: Dialect { prefers_responses, ..Dialect::default() }.into(),
        })
    }
}

impl Variables<'_> {
    fn get(&self, name: &str) -> Option<String> {
        Some(self.0(name)?.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn api(&self) -> Result<Api, NotConfigured> {
        let has_key = |api: &&Api| self.get(api.vendor().credentials[0].0).is_some();
        // A base URL alone may well be meant for another program.
        let is_local = |api: &&Api| self.get(api.vendor().base_url).and(self.get(MODEL)).is_some();
        let is_usable =
            |api: &&Api| is_local(api) || self.set(api.vendor().credentials).next().is_some();
        let all = || Api::ALL.iter();
        let found = match self.get(PROVIDER) {
            Some(name) => {
                let api = Api::from_word(&name).ok_or_else(|| {
                    let help = suggest(&name, Api::words());
                    mistake(format!("{PROVIDER} names no provider; help: {help}"))
                })?;
                all().find(|it| **it == api).filter(is_usable)
            }
            // A gateway's token comes last, since it is often there for a coding agent.
            None => all().find(has_key).or(all().rfind(is_local)).or(all().find(is_usable)),
        };
        found.copied().ok_or(NotConfigured::Absent)
    }

    /// Those of `variables` that are set, with their values.
    fn set(&self, variables: &[Sent]) -> impl Iterator<Item = (Sent, String)> {
        variables.iter().filter_map(|sent| Some((*sent, self.get(sent.0)?)))
    }

    /// A custom header replaces any other of its name.
    fn headers(&self, api: Api) -> Result<HeaderMap, NotConfigured> {
        let (vendor, mut headers) = (api.vendor(), HeaderMap::new());
        headers.insert("content-type", HeaderValue::from_static("application/json"));
        if api == Api::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        for ((variable, header), value) in
            self.set(vendor.credentials).chain(self.set(vendor.accounts))
        {
            let scheme = if header == AUTHORIZATION { "Bearer " } else { "" };
            let is_plain = value.bytes().all(|byte| byte.is_ascii_graphic());
            let value = HeaderValue::try_from(format!("{scheme}{value}")).ok().filter(|_| is_plain);
            let problem = "has a character that no key or id has; help: copy it again";
            headers.insert(header, value.ok_or_else(|| mistake(format!("{variable} {problem}")))?);
        }
        let custom = self.get(vendor.custom_headers).unwrap_or_default();
        for (name, value) in custom.lines().filter_map(|line| line.split_once(':')) {
            let (Ok(name), Ok(mut value)) =
                (HeaderName::try_from(name.trim()), HeaderValue::try_from(value.trim()))
            else {
                return Err(mistake(format!(
                    "{} has a line that is no header; help: write `Name: value` on each",
                    vendor.custom_headers
                )));
            };
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(headers)
    }
}

impl Api {
    fn vendor(self) -> Vendor {
        match self {
            Api::Anthropic => Vendor {
                credentials: &[
                    ("ANTHROPIC_API_KEY", "x-api-key"),
                    ("ANTHROPIC_AUTH_TOKEN", AUTHORIZATION),
                ],
                accounts: &[("ANTHROPIC_WORKSPACE_ID", "anthropic-workspace-id")],
                custom_headers: "ANTHROPIC_CUSTOM_HEADERS",
                base_url: "ANTHROPIC_BASE_URL",
                default_base_url: "https://api.anthropic.com",
                model: "claude-sonnet-5",
            },
            Api::OpenAi => Vendor {
                credentials: &[("OPENAI_API_KEY", AUTHORIZATION)],
                accounts: &[
                    ("OPENAI_ORG_ID", "openai-organization"),
                    ("OPENAI_PROJECT_ID", "openai-project"),
                ],
                custom_headers: "OPENAI_CUSTOM_HEADERS",
                base_url: "OPENAI_BASE_URL",
                default_base_url: "https://api.openai.com/v1",
                model: "gpt-5.4-mini",
            },
        }
    }
}

fn mistake(message: String) -> NotConfigured {
    NotConfigured::Mistaken(message)
}

/// What a format's path is appended to, and its host. People paste a whole address, or give
/// Anthropic the `/v1` that OpenAI wants.
fn read_base_url(api: Api, given: &str) -> Option<(String, String)> {
    let endings = match api {
        Api::Anthropic => [Format::Messages.path(), "/v1"],
        Api::OpenAi => [Format::Chat.path(), Format::Responses.path()],
    };
    let base_url = endings.iter().find_map(|ending| given.strip_suffix(ending)).unwrap_or(given);
    let address: Uri = base_url.parse().ok()?;
    let host = address.host().filter(|host| !host.is_empty())?;
    let is_plain =
        !base_url.contains(['?', '#']) && matches!(address.scheme_str(), Some("http" | "https"));
    is_plain.then(|| (base_url.to_owned(), host.to_ascii_lowercase()))
}

/// 6 for `gpt-6.1-sol`. Azure spells GPT-3.5 `gpt-35`, so one digit is read.
fn gpt_generation(model: &str) -> Option<u32> {
    model.strip_prefix("gpt-")?.chars().next()?.to_digit(10)
}
