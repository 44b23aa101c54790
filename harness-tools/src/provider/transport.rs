//! Posts JSON to one server, and is the only holder of the key.

use std::sync::OnceLock;
use std::time::Instant;

use harness_core::secret::MASK;
use harness_core::text::decode_utf8_lossy;
use harness_measure::http;
use serde_json::Value;
use ureq::Agent;
use ureq::http::HeaderMap;

use super::Failure;
use crate::runs::FallbackReason;

const LARGEST_REPLY: u64 = 4 * 1024 * 1024;
/// Anything shorter is a local server's placeholder, such as `none`, and masking it would mangle text.
const SHORTEST_KEY: usize = 8;

pub(super) struct Transport {
    base_url: String,
    headers: HeaderMap,
    keys: Vec<String>,
    /// Made on first use, since a run on the rules should not read the system's certificates.
    agent: OnceLock<Agent>,
}

impl Transport {
    pub(super) fn new(base_url: String, headers: HeaderMap, keys: Vec<String>) -> Transport {
        Transport { base_url, headers, keys, agent: OnceLock::new() }
    }

    pub(super) fn post(
        &self,
        path: &str,
        body: &Value,
        deadline: Instant,
    ) -> Result<Value, Failure> {
        let address = format!("{}{path}", self.base_url).parse().unwrap_or_default();
        let agent = self.agent.get_or_init(|| http::config(&address).build().into());
        let request = (self.headers.iter())
            .fold(agent.post(&address), |request, (name, value)| request.header(name, value));
        let time_left = deadline.saturating_duration_since(Instant::now());
        let sent = request.config().timeout_global(Some(time_left)).build().send(body.to_string());
        let (head, mut body) = sent.map_err(|error| Failure::of_transport(&error))?.into_parts();
        let bytes = body.with_config().limit(LARGEST_REPLY).read_to_vec();
        let bytes = bytes.map_err(|error| Failure::of_transport(&error))?;
        // JSON is serialised again, so that no escape hides a secret.
        let json = serde_json::from_slice::<Value>(&bytes);
        let text = json.map_or_else(|_| decode_utf8_lossy(&bytes).into(), |it| it.to_string());
        let text = masked(text, self.keys.iter().map(String::as_str));
        if !head.status.is_success() {
            return Err(Failure::of_status(head.status, &head.headers, &self.mask_headers(text)));
        }
        serde_json::from_str(&text)
            .map_err(|_| self.unusable(format!("the reply is not JSON: {text}")))
    }

    /// The failure of a reply that has a good status and a bad body.
    pub(super) fn unusable(&self, message: String) -> Failure {
        Failure::new(FallbackReason::ProviderError, &self.mask_headers(message))
    }

    /// A custom header may hold a gateway's key, or a plain word that a model also uses. So it is
    /// masked in errors only.
    fn mask_headers(&self, error: String) -> String {
        let custom = self.headers.values().filter(|value| value.is_sensitive());
        masked(error, custom.filter_map(|it| it.to_str().ok()).flat_map(str::split_whitespace))
    }
}

/// Servers quote a key that they refuse.
fn masked<'a>(text: String, secrets: impl IntoIterator<Item = &'a str>) -> String {
    let secrets = secrets.into_iter().filter(|secret| secret.len() >= SHORTEST_KEY);
    secrets.fold(text, |text, secret| text.replace(secret, MASK))
}
