//! <https://html.spec.whatwg.org/#the-navigator-object>

use super::user_activation::UserActivation;
use crate::prelude::*;

#[derive(Native)]
pub struct Navigator {
    base: NavigatorCommon,
    pub window: Gc<Window>,
}

/// What a window's navigator and a worker's have in common.
#[derive(Native)]
#[native(transparent)]
pub struct NavigatorCommon {
    pub scope: Gc<GlobalScope>,
}

impl NavigatorCommon {
    fn language_list(&self) -> Vec<String> {
        let tag = |item: &str| item.split(';').next().unwrap_or_default().trim().to_owned();
        self.scope.emulation().languages().split(',').map(tag).collect()
    }
}

#[interface]
impl NavigatorCommon {
    #[get]
    fn user_agent(&self) -> String {
        self.scope.emulation().user_agent().into()
    }

    #[get]
    fn app_version(&self) -> String {
        self.user_agent().split_once('/').map(|(_, version)| version.into()).unwrap_or_default()
    }

    #[get]
    fn platform(&self) -> String {
        self.scope.emulation().platform.unwrap_or_else(|| format!("Linux {}", std::env::consts::ARCH))
    }

    #[get]
    fn language(&self) -> Option<String> {
        self.language_list().into_iter().next()
    }

    #[get]
    fn languages(&self, realm: Realm) -> Object {
        Object::array(realm, self.language_list()).frozen()
    }

    #[get]
    fn on_line(&self) -> bool {
        !self.scope.emulation().is_offline
    }

    #[get]
    fn hardware_concurrency(&self) -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }
}

#[interface]
impl Navigator {
    #[get]
    fn max_touch_points(&self) -> u32 {
        self.scope.emulation().has_touch.into()
    }

    #[get]
    fn user_activation(&self) -> Gc<UserActivation> {
        self.window.user_activation()
    }

    #[get]
    fn plugins(&self) -> Gc<PluginArray> {
        self.window.attached("plugins", || PluginArray)
    }

    #[get]
    fn mime_types(&self) -> Gc<MimeTypeArray> {
        self.window.attached("mimeTypes", || MimeTypeArray)
    }

    fn java_enabled(&self) -> bool {
        false
    }
}

extend!(NavigatorCommon, |members| {
    // The standard fixes these values for a browser that is compatible with Chrome.
    let texts = [
        ("appCodeName", "Mozilla"),
        ("appName", "Netscape"),
        ("product", "Gecko"),
        ("productSub", "20030107"),
        ("vendor", "Google Inc."),
        ("vendorSub", ""),
    ];
    for (name, text) in texts {
        members.getter(name, move |call| call.this::<NavigatorCommon>().map(|_| Value::interned(text)));
    }
});

extend!(Navigator, |members| {
    for (name, flag) in [("cookieEnabled", true), ("webdriver", true), ("pdfViewerEnabled", false)] {
        members.getter(name, move |call| call.this::<Navigator>().map(|_| flag.into()));
    }
});

/// Both lists are empty in a browser without a PDF viewer.
#[derive(Native)]
struct PluginArray;

#[derive(Native)]
struct MimeTypeArray;

fn describe_empty_list(members: &mut Members) {
    members.getter("length", |_| Ok(Value::int(0)));
    ["item", "namedItem"].into_iter().for_each(|name| members.method(name, 1, |_| Ok(Value::NULL)));
    members.indexed_iterator();
}

extend!(PluginArray, describe_empty_list);
extend!(MimeTypeArray, describe_empty_list);

#[interface]
impl Window {
    #[get]
    fn client_information(this: Gc<Self>) -> Gc<Navigator> {
        Window::navigator(this)
    }

    #[get]
    fn navigator(this: Gc<Self>) -> Gc<Navigator> {
        this.attached("navigator", || Navigator {
            base: NavigatorCommon { scope: this.upcast() },
            window: this.clone(),
        })
    }
}

extend!(Window, |members| members.replaceable("clientInformation"));
