fn main() {
    if let Err(error) = pkg_config::probe_library("javascriptcoregtk-4.1") {
        panic!("JavaScriptCore was not found. Run `make setup`, or install libjavascriptcoregtk-4.1-dev.\n{error}");
    }
}
