fn main() {
    harness::build();
}
