fn main() {
    // Other series lack some of the private symbols that Tine calls, which would show only as a linker's error.
    if let Err(error) = pkg_config::Config::new().range_version("2.50".."2.51").probe("javascriptcoregtk-4.1") {
        let advice = "Run `make setup`, or install libjavascriptcoregtk-4.1-dev from that series";
        panic!("JavaScriptCore 2.50 was not found. {advice}.\n{error}");
    }
}
