//! Where a project's database is found. The support desk's tests open all that is in it.

use std::fs;

use harness_core::text::digest;

use crate::support::Sandbox;

#[test]
fn an_old_database_is_found_by_its_projects_path_and_then_follows_a_move() {
    let mut project = Sandbox::of(&["1/project.toml"]);
    let name = digest(project.root.to_str().unwrap().as_bytes());
    fs::create_dir_all(project.state("databases")).unwrap();
    let database = rusqlite::Connection::open(project.state(&format!("databases/{name}.sqlite")));
    database.unwrap().execute_batch(include_str!("1/database.sql")).unwrap();

    let verify = format!("audit verify --head {}", include_str!("1/audit-head.txt"));
    project.run(&verify).expect(0).says("intact");
    let moved = project.root.with_file_name("moved");
    fs::rename(&project.root, &moved).unwrap();
    project.root = moved;
    project.run(&verify).expect(0).says("intact");
    project.run("approvals").expect(0).says("payment_refund");
}
