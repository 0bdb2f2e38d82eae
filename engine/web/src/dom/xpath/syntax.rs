//! <https://www.w3.org/TR/xpath-10/#section-Expressions>

use crate::prelude::*;

const MAX_DEPTH: usize = 200;

#[derive(Enumeration, Clone, Copy, PartialEq)]
pub enum Axis {
    Ancestor,
    AncestorOrSelf,
    Attribute,
    Child,
    Descendant,
    DescendantOrSelf,
    Following,
    FollowingSibling,
    Namespace,
    Parent,
    Preceding,
    PrecedingSibling,
    #[value("self")]
    Own,
}

pub enum Test {
    /// The namespace of a prefix, and the local name or `*`.
    Name(Option<String>, String),
    Node,
    Text,
    Comment,
    Instruction(Option<String>),
}

pub struct Step {
    pub axis: Axis,
    pub test: Test,
    pub predicates: Vec<Expression>,
}

pub enum Expression {
    Number(f64),
    Text(String),
    Root,
    Context,
    Call(String, Vec<Expression>),
    /// Operators of one precedence, applied from the left.
    Chain(Box<Expression>, Vec<(&'static str, Expression)>),
    /// A start, the predicates that filter it, and the steps from there.
    Path(Box<Expression>, Vec<Expression>, Vec<Step>),
}

/// Loosest first.
const OPERATORS: [&[&str]; 7] =
    [&["or"], &["and"], &["=", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "div", "mod"], &["|"]];

pub struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    depth: usize,
    resolve: &'a dyn Fn(&str) -> Option<String>,
}

pub fn parse(source: &str, resolve: &dyn Fn(&str) -> Option<String>) -> Result<Expression> {
    let mut parser = Parser { source, rest: source, depth: 0, resolve };
    let expression = parser.expression()?;
    if parser.rest.trim().is_empty() { Ok(expression) } else { parser.fail() }
}

fn any_node(axis: Axis) -> Step {
    Step { axis, test: Test::Node, predicates: Vec::new() }
}

impl<'a> Parser<'a> {
    fn fail<T>(&self) -> Result<T> {
        Err(Throw::dom("SyntaxError", format!("The string '{}' is not a valid XPath expression.", self.source)))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { self.fail() }
    }

    fn take(&mut self, continues: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !continues(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn name(&mut self) -> Option<&'a str> {
        self.rest = self.rest.trim_start();
        let starts = self.rest.starts_with(|c: char| c.is_alphabetic() || c == '_');
        starts.then(|| self.take(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.')))
    }

    fn literal(&mut self) -> Result<Option<String>> {
        let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.eat(quote)) else { return Ok(None) };
        let text = self.take(|c| !quote.contains(c));
        self.expect(quote).map(|()| Some(text.into()))
    }

    fn expression(&mut self) -> Result<Expression> {
        self.depth += 1;
        let expression = if self.depth > MAX_DEPTH { self.fail() } else { self.chain(0) };
        self.depth -= 1;
        expression
    }

    fn chain(&mut self, level: usize) -> Result<Expression> {
        let Some(operators) = OPERATORS.get(level) else { return self.path() };
        let signs = std::iter::from_fn(|| (level == OPERATORS.len() - 1 && self.eat("-")).then_some(())).count();
        let (first, mut others) = (self.chain(level + 1)?, Vec::new());
        while let Some(&operator) = operators.iter().find(|operator| self.eat(operator)) {
            others.push((operator, self.chain(level + 1)?));
        }
        others.extend((0..signs).map(|_| ("*", Expression::Number(-1.0))));
        Ok(if others.is_empty() { first } else { Expression::Chain(first.into(), others) })
    }

    fn primary(&mut self) -> Result<Option<Expression>> {
        if let Some(text) = self.literal()? {
            return Ok(Some(Expression::Text(text)));
        }
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| Some(inner));
        }
        if self.rest.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) {
            let number = self.take(|c| c.is_ascii_digit() || c == '.').parse();
            return number.map_or_else(|_| self.fail(), |number| Ok(Some(Expression::Number(number))));
        }
        let before = self.rest;
        let name = self.name().filter(|name| !matches!(*name, "node" | "text" | "comment" | "processing-instruction"));
        let Some(name) = name.filter(|_| self.eat("(")) else {
            self.rest = before;
            return Ok(None);
        };
        let mut arguments = Vec::new();
        while !self.eat(")") {
            self.expect(if arguments.is_empty() { "" } else { "," })?;
            arguments.push(self.expression()?);
        }
        match super::functions::arity(name).is_some_and(|range| range.contains(&arguments.len())) {
            true => Ok(Some(Expression::Call(name.into(), arguments))),
            false => self.fail(),
        }
    }

    fn predicates(&mut self) -> Result<Vec<Expression>> {
        let mut predicates = Vec::new();
        while self.eat("[") {
            predicates.push(self.expression()?);
            self.expect("]")?;
        }
        Ok(predicates)
    }

    fn path(&mut self) -> Result<Expression> {
        let (start, filters, mut steps) = match self.primary()? {
            Some(primary) => (primary, self.predicates()?, Vec::new()),
            None if self.rest.starts_with('/') => (Expression::Root, Vec::new(), Vec::new()),
            None => (Expression::Context, Vec::new(), vec![self.step()?]),
        };
        while self.eat("/") {
            let is_bare = matches!(start, Expression::Root) && steps.is_empty();
            if let Some(rest) = self.rest.strip_prefix('/') {
                self.rest = rest;
                steps.push(any_node(Axis::DescendantOrSelf));
            } else if is_bare && !self.rest.trim_start().starts_with(|c: char| c.is_alphabetic() || "_*@.".contains(c))
            {
                break;
            }
            steps.push(self.step()?);
        }
        Ok(if filters.is_empty() && steps.is_empty() { start } else { Expression::Path(start.into(), filters, steps) })
    }

    fn step(&mut self) -> Result<Step> {
        if self.eat(".") {
            return Ok(any_node(if self.rest.starts_with('.') && self.eat(".") { Axis::Parent } else { Axis::Own }));
        }
        let before = self.rest;
        let axis = self.name().and_then(Axis::parse).filter(|_| self.eat("::")).unwrap_or_else(|| {
            self.rest = before;
            if self.eat("@") { Axis::Attribute } else { Axis::Child }
        });
        Ok(Step { axis, test: self.test()?, predicates: self.predicates()? })
    }

    fn name_or_any(&mut self) -> Result<&'a str> {
        if self.eat("*") { Ok("*") } else { self.name().map_or_else(|| self.fail(), Ok) }
    }

    fn test(&mut self) -> Result<Test> {
        let name = self.name_or_any()?;
        if self.rest.starts_with(':') && self.eat(":") {
            let local = self.name_or_any()?;
            let unknown = || Throw::dom("NamespaceError", format!("The prefix '{name}' has no namespace."));
            return Ok(Test::Name(Some((self.resolve)(name).ok_or_else(unknown)?), local.into()));
        }
        let test = match name {
            _ if !self.eat("(") => return Ok(Test::Name(None, name.into())),
            "node" => Test::Node,
            "text" => Test::Text,
            "comment" => Test::Comment,
            "processing-instruction" => Test::Instruction(self.literal()?),
            _ => return self.fail(),
        };
        self.expect(")").map(|()| test)
    }
}
