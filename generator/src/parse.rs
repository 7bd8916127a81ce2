//! The syntax of the `.mpi` files.

use crate::Error;
use crate::function::{Direction, Expression, Fallback, Function, Param, Role, Shape, Traits};
use crate::kind::{Class, Kind, WIDENING};
use std::collections::HashMap;
use std::path::PathBuf;

type Parsed<T> = Result<T, String>;

struct Entry {
    place: String,
    chapter: String,
    tokens: Vec<String>,
}

pub(crate) fn files(files: &[PathBuf], kinds: &[Kind]) -> Result<Vec<Function>, Error> {
    let mut entries: Vec<Entry> = Vec::new();
    for file in files {
        let first_of_file = entries.len();
        for (index, line) in crate::files::read(file)?.lines().enumerate() {
            let tokens = tokens(line.split('#').next().unwrap_or_default());
            match entries[first_of_file..].last_mut() {
                _ if tokens.is_empty() => {}
                Some(entry) if line.starts_with(char::is_whitespace) => entry.tokens.extend(tokens),
                _ => entries.push(Entry {
                    place: format!("{}:{}", file.display(), index + 1),
                    chapter: crate::files::stem(file),
                    tokens,
                }),
            }
        }
    }

    let by_name = entries.iter().map(|entry| (entry.tokens[0].as_str(), entry)).collect();
    let mut functions = Vec::new();
    for entry in &entries {
        let parse = |large| {
            let mut parser = Parser { rest: &entry.tokens, kinds, by_name: &by_name, large };
            parser.function(entry).map_err(|problem| Error {
                place: entry.place.clone(),
                entry: entry.tokens[0].clone(),
                problem,
            })
        };
        let mut small = parse(false)?;
        let large = small.traits.large.then(|| parse(true)).transpose()?.map(large_form);
        if small.traits.fallback == Fallback::FillLarge {
            small.traits.fallback = Fallback::Unsupported;
        }
        functions.push(small);
        functions.extend(large);
    }
    Ok(functions)
}

fn large_form(mut function: Function) -> Function {
    function.small = Some(function.name.clone());
    function.name += "_c";
    function.traits.early = false;
    function.traits.fallback = match function.traits.fallback {
        Fallback::FillLarge => Fallback::Fill,
        fill @ (Fallback::Fill | Fallback::FillWithout(_)) => fill,
        _ => Fallback::Narrow,
    };
    function
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn tokens(mut text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match first {
            _ if is_word(first) => text.find(|next| !is_word(next)).unwrap_or(text.len()),
            _ if text.starts_with("..") || text.starts_with("->") => 2,
            _ => first.len_utf8(),
        };
        if !first.is_whitespace() {
            tokens.push(text[..length].to_owned());
        }
        text = &text[length..];
    }
    tokens
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    rest: &'a [String],
    kinds: &'a [Kind],
    by_name: &'a HashMap<&'a str, &'a Entry>,
    /// Whether the entry is read as its large-count form.
    large: bool,
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        let found = self.rest.first().is_some_and(|next| next == token);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        Err(match self.rest.first() {
            Some(found) => format!("expected {wanted}, found `{found}`"),
            None => format!("expected {wanted} before the entry's end"),
        })
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.take(token) { Ok(()) } else { self.unexpected(&format!("`{token}`")) }
    }

    fn word(&mut self) -> Parsed<String> {
        match self.rest.split_first() {
            Some((word, rest)) if word.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                self.rest = rest;
                Ok(word.clone())
            }
            _ => self.unexpected("a name"),
        }
    }

    fn word_after(&mut self, keyword: &str) -> Parsed<Option<String>> {
        self.take(keyword).then(|| self.word()).transpose()
    }

    /// Reads items separated by commas, up to and including `end`.
    fn list(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        while !self.take(end) {
            item(self)?;
            if !self.take(",") {
                return self.expect(end);
            }
        }
        Ok(())
    }

    fn function(&mut self, entry: &Entry) -> Parsed<Function> {
        let name = self.word()?;
        let params = self.params(&[&name])?;
        let returns = match self.word_after("->")?.as_deref() {
            Some("void") => None,
            kind => Some(self.kind(kind.unwrap_or("error_code"))?),
        };
        let mut traits = Traits::default();
        if self.take("[") {
            self.list("]", |parser| parser.one_trait(&mut traits))?;
        }
        if !self.rest.is_empty() {
            return self.unexpected("the entry's end");
        }
        let (chapter, place) = (entry.chapter.clone(), entry.place.clone());
        Ok(Function { name, chapter, place, params, returns, traits, small: None })
    }

    fn params(&mut self, enclosing: &[&str]) -> Parsed<Vec<Param>> {
        let mut params = Vec::new();
        self.expect("(")?;
        self.list(")", |parser| {
            match parser.word_after("..")? {
                None => params.push(parser.param()?),
                Some(name) if enclosing.contains(&name.as_str()) => {
                    return Err(format!("`..{name}` includes itself"));
                }
                Some(name) => {
                    let other = parser.by_name.get(name.as_str());
                    let other = other.ok_or_else(|| format!("`..{name}` names no entry"))?;
                    let mut inner = Parser { rest: &other.tokens[1..], ..*parser };
                    let spliced = inner.params(&[enclosing, &[&name]].concat());
                    params.extend(spliced.map_err(|problem| format!("in {name}: {problem}"))?);
                }
            }
            Ok(())
        })?;
        Ok(params)
    }

    fn param(&mut self) -> Parsed<Param> {
        let name = self.word()?;
        let (mut optional, mut direction, mut kind_name) = (false, Direction::In, name.clone());
        if self.take(":") {
            optional = self.take("optional");
            if self.take("out") {
                direction = Direction::Out;
            } else if self.take("inout") {
                direction = Direction::InOut;
            }
            kind_name = self.word()?;
        }
        let (kind, narrow) = match WIDENING.iter().find(|widening| widening.0 == kind_name) {
            Some((_, small, large)) if self.large => (self.kind(large)?, Some(self.kind(small)?)),
            Some((_, small, _)) => (self.kind(small)?, None),
            None => (self.kind(&kind_name)?, None),
        };
        let shape = self.shape(&kind)?;
        let of = self.word_after("of")?;
        let when = self.take("if").then(|| self.expression()).transpose()?;
        let filled = self.word_after("filled")?;
        Ok(Param { name, kind, narrow, direction, optional, shape, of, when, filled })
    }

    fn shape(&mut self, kind: &Kind) -> Parsed<Shape> {
        if !self.take("[") {
            return Ok(Shape::Scalar);
        }
        if self.take("]") {
            return Ok(Shape::Array(None));
        }
        let shape = match kind.class {
            Class::String => Shape::Limited(self.word()?),
            _ => Shape::Array(Some(self.expression()?)),
        };
        self.expect("]").map(|()| shape)
    }

    fn expression(&mut self) -> Parsed<Expression> {
        let name = self.word()?;
        if !self.take("(") {
            return Ok(Expression::Param(name));
        }
        let mut arguments = Vec::new();
        self.list(")", |parser| parser.word().map(|word| arguments.push(word)))?;
        Ok(Expression::Call(name, arguments))
    }

    fn kind(&self, name: &str) -> Parsed<Kind> {
        let kind = self.kinds.iter().find(|kind| kind.name == name);
        kind.cloned().ok_or_else(|| format!("`{name}` is not a kind"))
    }

    fn one_trait(&mut self, traits: &mut Traits) -> Parsed<()> {
        let earlier = traits.fallback.clone();
        match self.word()?.as_str() {
            "large" => traits.large = true,
            "direct" => (traits.direct, traits.until) = (true, self.word_after("until")?),
            "unhandled" => traits.unhandled = true,
            "early" => traits.early = true,
            "variadic" => traits.variadic = true,
            "extension" => traits.extension = true,
            "vendor" => traits.vendor = true,
            "removed" => (traits.removed, traits.vendor, traits.narrow) = (true, true, true),
            "narrow" => traits.narrow = true,
            "c_only" => traits.c_only = true,
            "file_errors" => traits.file_errors = true,
            "front" => traits.front = true,
            "persistent" => traits.persistent = true,
            "lasting" => traits.lasting = true,
            "piecewise" => traits.piecewise = true,
            "hub" => traits.role = Role::Hub,
            "local" => traits.role = Role::Local,
            "by" => traits.by = Some(self.word()?),
            "as" => traits.fallback = Fallback::As(self.word()?),
            "repeats" => {
                traits.persistent = true;
                traits.fallback = Fallback::Repeats(self.word()?);
            }
            "answers" => traits.fallback = Fallback::Answers(self.word()?),
            "fill" if self.take("large") => traits.fallback = Fallback::FillLarge,
            "fill" => {
                let without = self.word_after("without")?;
                traits.fallback = without.map_or(Fallback::Fill, Fallback::FillWithout);
            }
            other => return Err(format!("`{other}` is not a trait")),
        }
        if earlier != Fallback::Unsupported && earlier != traits.fallback {
            return Err("two traits say what to do when the backend lacks it".into());
        }
        Ok(())
    }
}
