//! <https://urlpattern.spec.whatwg.org/>
//!
//! The crate turns a pattern into regular expressions. They may use all of JavaScript's syntax, so its engine runs them.

use urlpattern::quirks::{self, StringOrInit, UrlPatternComponent, UrlPatternInit};
use urlpattern::regexp::RegExp;
use urlpattern::{RegexSyntax, UrlPatternOptions};

use crate::prelude::*;

/// Defines `COMPONENTS`, and `components!`, which makes an array of a struct's fields of these names.
macro_rules! component_names {
    ($($name:ident)*) => {
        const COMPONENTS: [&str; 8] = [$(stringify!($name)),*];

        macro_rules! components {
            ($parts:ident) => { [$($parts.$name),*] };
        }

        fn read_init(realm: Realm, source: Object) -> Result<UrlPatternInit> {
            Ok(UrlPatternInit { base_url: source.get(realm, "baseURL")?, $($name: source.get(realm, stringify!($name))?),* })
        }
    };
}

component_names!(protocol username password hostname port pathname search hash);

struct Input(StringOrInit<'static>);

impl FromJs for Input {
    const OPTIONAL: bool = true;

    fn from_js(realm: Realm, value: Value) -> Result<Input> {
        Ok(Input(match value.as_object().or_else(|| value.is_nullish().then(|| Object::new(realm))) {
            Some(source) => StringOrInit::Init(read_init(realm, source)?),
            None => StringOrInit::String(value.to_text(realm)?.into()),
        }))
    }
}

impl ToJs for Input {
    fn to_js(self, realm: Realm) -> Value {
        let init = match self.0 {
            StringOrInit::String(text) => return text.to_js(realm),
            StringOrInit::Init(init) => init,
        };
        let members = COMPONENTS.into_iter().zip(components!(init)).chain([("baseURL", init.base_url)]);
        let given = members.filter_map(|(name, text)| Some((name, text?)));
        given.fold(Object::new(realm), |object, (name, text)| object.with(realm, name, text)).value()
    }
}

#[derive(Dictionary)]
struct URLPatternOptions {
    ignore_case: bool,
}

#[derive(Trace)]
struct Component {
    source: UrlPatternComponent,
    regexp: Held<Object>,
}

#[derive(Native)]
struct URLPattern {
    components: Vec<Component>,
    has_regexp_groups: bool,
}

fn compile_regexp(source: &str, flags: &str) -> Result<Object> {
    Realm::shared_glue("RegExp")?.construct(Realm::pristine(), &[source, flags].map(Value::string))
}

/// A regular expression while the crate parses. It asks only whether a protocol matches, and needs no groups.
struct Expression(String);

impl RegExp for Expression {
    fn syntax() -> RegexSyntax {
        RegexSyntax::EcmaScript
    }

    fn parse(source: &str, _flags: &str, _must_compile: bool) -> Result<Expression, ()> {
        Ok(Expression(source.into()))
    }

    fn matches<'a>(&self, text: &'a str) -> Option<Vec<Option<&'a str>>> {
        let verdict = compile_regexp(&self.0, "u").ok()?.call_method(Realm::pristine(), "test", &[Value::string(text)]);
        verdict.ok()?.to_boolean().then(Vec::new)
    }

    fn pattern_string(&self) -> &str {
        &self.0
    }
}

fn invalid(error: urlpattern::Error) -> Throw {
    Throw::type_error(format!("Invalid pattern: {error}."))
}

#[interface]
impl URLPattern {
    #[constructor]
    fn construct(call: &Call, input: Input) -> Result<URLPattern> {
        let (base, options) = match call.convert::<Either<URLPatternOptions, String>>(1) {
            Ok(Either::Left(options)) if call.count() < 3 => (None, options),
            _ => (call.convert::<Option<String>>(1)?, call.convert(2)?),
        };
        let init = quirks::process_construct_pattern_input(input.0, base.as_deref()).map_err(invalid)?;
        let settings = UrlPatternOptions { regex_syntax: RegexSyntax::EcmaScript, ignore_case: options.ignore_case };
        let pattern = quirks::parse_pattern::<Expression>(init, settings).map_err(invalid)?;
        let compile = |source: UrlPatternComponent| {
            let regexp = compile_regexp(&source.regexp_string, if options.ignore_case { "ui" } else { "u" });
            let regexp =
                regexp.map_err(|_| Throw::type_error(format!("Invalid pattern '{}'.", source.pattern_string)))?;
            Ok(Component { source, regexp: Held::new(regexp) })
        };
        let components = components!(pattern).into_iter().map(compile).collect::<Result<_>>()?;
        Ok(URLPattern { components, has_regexp_groups: pattern.has_regexp_groups })
    }

    #[get("hasRegExpGroups")]
    fn has_regexp_groups(&self) -> bool {
        self.has_regexp_groups
    }

    fn test(&self, realm: Realm, input: Input, base: Option<String>) -> Result<bool> {
        Ok(self.exec(realm, input, base)?.is_some())
    }

    fn exec(&self, realm: Realm, input: Input, base: Option<String>) -> Result<Option<Object>> {
        let Some((url, (input, base))) = quirks::process_match_input(input.0, base.as_deref()).map_err(invalid)? else {
            return Ok(None);
        };
        let Some(url) = quirks::parse_match_input(url) else { return Ok(None) };
        let inputs =
            Object::array(realm, [Input(input).to_js(realm)].into_iter().chain(base.map(|base| base.to_js(realm))));
        let result = Object::new(realm).with(realm, "inputs", inputs);
        for ((name, text), component) in COMPONENTS.into_iter().zip(components!(url)).zip(&self.components) {
            let Some(found) = component.regexp.get().call_method(realm, "exec", &[Value::string(&text)])?.as_object()
            else {
                return Ok(None);
            };
            let groups = Object::new(realm);
            for (index, group) in (1..).zip(&component.source.group_name_list) {
                groups.with(realm, group, found.get_index(realm, index)?);
            }
            result.with(realm, name, Object::new(realm).with(realm, "groups", groups).with(realm, "input", text));
        }
        Ok(Some(result))
    }
}

extend!(URLPattern, |members| {
    for (index, name) in COMPONENTS.into_iter().enumerate() {
        members.getter(name, move |call| {
            Ok(Value::string(&call.this::<URLPattern>()?.components[index].source.pattern_string))
        });
    }
});
