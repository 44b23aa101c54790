//! URLs, references and credentials.

use super::servers::serve_with_password;
use super::{PINS, including, source};
use crate::support::{Sandbox, run};

#[test]
fn no_url_or_reference_is_read_as_an_option_or_a_program() {
    let url = source().url();
    for (url, keys) in [
        ("--upload-pack=touch ran", ""),
        ("ext::sh -c touch% ran", ""),
        ("fd://0", ""),
        ("ssh://-oProxyCommand=touch ran/a", ""),
        ("git@-oProxyCommand=touch ran:a", ""),
        (&url, ", branch = '--upload-pack=touch ran'"),
        (&url, ", branch = 'main:refs/heads/x'"),
        (&url, ", tag = '*'"),
        (&url, ", rev = '--all'"),
        (&url, ", rev = 'main'"),
        (&url, ", path = '../up'"),
        (&url, ", path = '/abs'"),
        (&url, ", branch = 'a', tag = 'b'"),
    ] {
        including(url, keys).leaves_alone("update", 1).says("invalid-value").says("harness.toml:2");
    }
    including(&url, ", brnch = 'a'")
        .run("lint")
        .says("did you mean `branch`?")
        .never_says("unpinned");
    Sandbox::new(&format!("include = '{url}'")).run("lint").expect(1).says("{ git = ");
}

#[test]
fn what_the_source_lacks_is_named() {
    let source = source();
    let absent = "1234567890".repeat(4);
    for (key, name) in [("branch", "next"), ("tag", "main"), ("rev", "1234567"), ("rev", &absent)] {
        let project = including(&source.url(), &format!(", {key} = '{name}'"));
        project.leaves_alone("update", 2).says(&format!("the repository has no {key} {name}"));
    }
    let project = including(&source.url(), "");
    run(project.command("update").env("PATH", &project.home), "").expect(2).says("install git");
}

#[test]
fn a_password_in_a_url_is_refused_and_never_shown() {
    let host = serve_with_password(&source());
    for url in [
        format!("http://ada:sesame@{host}/rules"),
        format!("http://ada:ses/sesame@{host}/rules"),
        format!("http://{host}/rules?token=sesame"),
    ] {
        let project = including(&url, ", brnch = 'main'");
        for command in ["update", "generate", "doctor", "lint --format sarif"] {
            project.leaves_alone(command, 1).says("holds credentials").never_says("sesame");
        }
        project.write("harness.toml", format!("include = '{url}'"));
        project.run("lint").expect(1).never_says("sesame");
    }
}

#[test]
fn the_users_own_git_settings_sign_in_and_no_credential_is_kept() {
    let source = source();
    let host = serve_with_password(&source);
    let project = including(&format!("http://ada-4711@{host}/rules"), "");
    project.git("init").leaves_alone("update", 2).says("git failed").never_says("ada-4711");

    project.write("../home/work", "[credential]\nhelper = \"!f() { echo password=sesame; }; f\"");
    let only_here = format!("[includeIf \"gitdir:{}/\"]\npath = work", project.root.display());
    project.write("../home/.gitconfig", only_here);
    project.run("update").expect(0).never_says("ada-4711");
    project.generate().run("why no-force-push").says(&host).never_says("ada-4711");
    for (path, bytes) in project.contents().into_iter().filter(|(path, _)| path != "harness.toml") {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains("sesame") && !text.contains("ada-4711"), "{path}");
    }

    let project =
        including(&format!("http://{host}/rules"), &format!(", rev = '{}'", source.tip()));
    let rewrite = |password: &str| {
        let settings =
            format!("[url \"http://ada-4711:{password}@{host}/\"]\ninsteadOf = http://{host}/");
        project.write("../home/.gitconfig", settings)
    };
    rewrite("mistyped").leaves_alone("update", 2).never_says("mistyped");
    assert!(!rewrite("sesame").update_pins().read(PINS).contains("sesame"));
}

#[test]
fn an_update_from_a_git_hook_leaves_the_projects_repository_alone() {
    let source = source();
    let project = including(&source.url(), "");
    let before = project.git("init").contents();
    let mut update = project.command("update");
    for (variable, path) in
        [("GIT_DIR", ".git"), ("GIT_WORK_TREE", ""), ("GIT_OBJECT_DIRECTORY", ".git/objects")]
    {
        update.env(variable, project.root.join(path));
    }
    run(&mut update, "").expect(0);
    assert_eq!(project.remove(PINS).contents(), before);
}
