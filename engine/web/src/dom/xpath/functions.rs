//! <https://www.w3.org/TR/xpath-10/#corelib>

use std::ops::RangeInclusive;

use super::evaluation::{Context, Item, Outcome, sorted};
use crate::html::microsyntax::collapse_whitespace;
use crate::prelude::*;

/// How many arguments a function takes, if there is one of this name.
pub fn arity(name: &str) -> Option<RangeInclusive<usize>> {
    Some(match name {
        "last" | "position" | "true" | "false" => 0..=0,
        "local-name" | "namespace-uri" | "name" | "string" | "string-length" | "normalize-space" | "number" => 0..=1,
        "count" | "id" | "boolean" | "not" | "lang" | "sum" | "floor" | "ceiling" | "round" => 1..=1,
        "starts-with" | "contains" | "substring-before" | "substring-after" => 2..=2,
        "substring" => 2..=3,
        "translate" => 3..=3,
        "concat" => 2..=usize::MAX,
        _ => return None,
    })
}

fn round(number: f64) -> f64 {
    (number + 0.5).floor()
}

impl Context<'_> {
    pub fn call(self, name: &str, mut arguments: Vec<Outcome>) -> Result<Outcome> {
        use Outcome::{Boolean, Nodes, Number, Text};
        if arguments.is_empty() {
            arguments.push(Nodes(vec![self.item]));
        }
        let dom = self.dom;
        let (text, number) = (|index: usize| arguments[index].text(dom), |index: usize| arguments[index].number(dom));
        let nodes = || arguments[0].clone().nodes();
        let first_name = || nodes().map(|items| items.first().and_then(|item| item.name(dom)));
        Ok(match name {
            "last" => Number(self.size as f64),
            "position" => Number(self.position as f64),
            "count" => Number(nodes()?.len() as f64),
            "id" => {
                let lists =
                    nodes().map_or_else(|_| vec![text(0)], |items| items.iter().map(|item| item.text(dom)).collect());
                let ids = lists.iter().flat_map(|list| list.split_ascii_whitespace());
                Nodes(sorted(
                    dom,
                    ids.filter_map(|id| Some(Item(dom.element_by_id(dom[self.item.0].root, id)?, None))).collect(),
                ))
            }
            "local-name" => Text(first_name()?.map_or("", |name| &name.local).into()),
            "namespace-uri" => Text(first_name()?.map_or("", |name| &name.ns).into()),
            "name" => Text(first_name()?.map(tine_dom::qualified_name).unwrap_or_default().into()),
            "string" | "concat" => Text((0..arguments.len()).map(text).collect()),
            "starts-with" => Boolean(text(0).starts_with(&text(1))),
            "contains" => Boolean(text(0).contains(&text(1))),
            "substring-before" => Text(text(0).split_once(&text(1)).unwrap_or_default().0.into()),
            "substring-after" => Text(text(0).split_once(&text(1)).unwrap_or_default().1.into()),
            "substring" => {
                let start = round(number(1));
                let end = if arguments.len() > 2 { start + round(number(2)) } else { f64::INFINITY };
                Text(
                    text(0)
                        .chars()
                        .zip(1..)
                        .filter(|&(_, at)| (start..end).contains(&f64::from(at)))
                        .map(|pair| pair.0)
                        .collect(),
                )
            }
            "string-length" => Number(text(0).chars().count() as f64),
            "normalize-space" => Text(collapse_whitespace(&text(0))),
            "translate" => {
                let (from, to) = (text(1), text(2));
                let replace = |c| from.chars().position(|own| own == c).map_or(Some(c), |index| to.chars().nth(index));
                Text(text(0).chars().filter_map(replace).collect())
            }
            "boolean" | "not" => Boolean(arguments[0].boolean() == (name == "boolean")),
            "true" | "false" => Boolean(name == "true"),
            "lang" => {
                let language = |id: NodeId| dom[id].as_element()?.attribute_ns(&ns!(xml), &local_name!("lang"));
                let own = dom.inclusive_ancestors(self.item.0).find_map(language);
                Boolean(
                    own.is_some_and(|own| {
                        format!("{own}-").to_lowercase().starts_with(&(text(0).to_lowercase() + "-"))
                    }),
                )
            }
            "sum" => Number(nodes()?.iter().map(|item| Text(item.text(dom)).number(dom)).sum()),
            "floor" => Number(number(0).floor()),
            "ceiling" => Number(number(0).ceil()),
            "round" => Number(round(number(0))),
            "number" => Number(number(0)),
            _ => unreachable!("the parser checks the name"),
        })
    }
}
