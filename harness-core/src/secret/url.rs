//! The part of a URL that says who signs in. It is a credential whatever it looks like.

use std::ops::Range;

use super::MASK;

/// The bytes of `user` or `user:password` in `scheme://user:password@host`.
pub(crate) fn user_of_url(url: &str) -> Option<Range<usize>> {
    let start = url.find("://")? + "://".len();
    let (user, _) = url[start..].rsplit_once('@')?;
    // People paste passwords with a bare `/`. With no `:` before it, a `/` starts the path.
    let is_path = user.split_once('/').is_some_and(|(host, _)| !host.contains(':'));
    (!is_path).then_some(start..start + user.len())
}

/// The text without the user, the password and the query of any URL. The name of an SSH login stays.
///
/// ```
/// use harness_core::secret::mask_urls;
///
/// assert_eq!(mask_urls("at 'https://ada:pw@host/a?t=1'"), "at 'https://[secret]@host/a?[secret]'");
/// assert_eq!(mask_urls("ssh://git@host/a https://host/@a"), "ssh://git@host/a https://host/@a");
/// ```
pub fn mask_urls(text: &str) -> String {
    let ends_url = |character: char| character.is_whitespace() || "\"'`".contains(character);
    let mask = |piece: &str| {
        let mut url = piece.trim_end_matches(ends_url).to_owned();
        let end = &piece[url.len()..];
        let is_login =
            |user: &Range<usize>| url.starts_with("ssh:") && !url[user.clone()].contains(':');
        if let Some(user) = user_of_url(&url).filter(|user| !is_login(user)) {
            url.replace_range(user, MASK);
        }
        if let Some(query) = url.find('?').filter(|query| url[..*query].contains("://")) {
            url.replace_range(query + 1.., MASK);
        }
        url + end
    };
    text.split_inclusive(ends_url).map(mask).collect()
}
