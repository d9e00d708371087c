fn main() {
    // The compiler recurses as deeply as its limits allow, which takes more than the usual megabyte.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 16 << 20);
        // Generated code joins the function table.
        println!("cargo::rustc-link-arg=--growable-table");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
