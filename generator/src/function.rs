//! A function of the spec, after parsing.

use crate::kind::{Class, Kind};

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub chapter: String,
    /// File and line.
    pub place: String,
    pub params: Vec<Param>,
    /// `None` for `void`.
    pub returns: Option<Kind>,
    pub traits: Traits,
    /// For a large-count form, the function that it widens.
    pub small: Option<String>,
}

/// What stands in square brackets after an entry.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    pub large: bool,
    /// Its correction matters only for the arguments that a direct stub passes on to the hub.
    pub direct: bool,
    /// The demand from which on it matters for all.
    pub until: Option<String>,
    /// Some backend returns an error of it without calling the handler.
    pub unhandled: bool,
    pub early: bool,
    pub variadic: bool,
    pub extension: bool,
    /// Only the vendor fronts have it.
    pub vendor: bool,
    /// MPI 3.0 removed it. That also makes it `vendor` and `narrow`.
    pub removed: bool,
    /// In Fortran, its addresses and attributes are default integers, as in MPI-1.
    pub narrow: bool,
    pub c_only: bool,
    /// Its errors go to the handler of `MPI_FILE_NULL`.
    pub file_errors: bool,
    /// The hand-written function takes the caller's front first.
    pub front: bool,
    pub persistent: bool,
    pub piecewise: bool,
    /// Its buffers stay in use after it returns, and no request marks the end of that.
    pub lasting: bool,
    pub role: Role,
    /// The hand-written function's name, where it is not the entry's own.
    pub by: Option<String>,
    pub fallback: Fallback,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    #[default]
    Translated,
    /// Hand-written around the backend's function.
    Hub,
    /// Hand-written, and never reaches the backend's function.
    Local,
}

/// What serves a function that the backend lacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Fallback {
    #[default]
    Unsupported,
    Fill,
    /// A fill-in for the large-count form alone.
    FillLarge,
    /// A fill-in that is also used when the backend lacks this other function.
    FillWithout(String),
    As(String),
    Repeats(String),
    Answers(String),
    /// The function that this large-count form widens.
    Narrow,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub kind: Kind,
    /// For a parameter that a large-count form has widened, its usual kind.
    pub narrow: Option<Kind>,
    pub direction: Direction,
    /// May be a null pointer.
    pub optional: bool,
    pub shape: Shape,
    /// The parameter that this one belongs to: a count's datatype, a length's string, a new
    /// communicator's parent.
    pub of: Option<String>,
    /// When an input is significant, or an output is filled.
    pub when: Option<Expression>,
    /// The output that says how many elements were filled.
    pub filled: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar,
    /// The length is left out where nothing needs it.
    Array(Option<Expression>),
    /// A string of at most this limit.
    Limited(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Param(String),
    /// A function of the hub's `lengths` module, applied to parameters.
    Call(String, Vec<String>),
}

impl Function {
    pub fn param(&self, name: &str) -> Option<&Param> {
        self.params.iter().find(|param| param.name == name)
    }

    pub fn returns_code(&self) -> bool {
        self.returns.as_ref().is_some_and(|kind| kind.rust == "Code")
    }

    pub fn is_tool(&self) -> bool {
        self.returns.as_ref().is_some_and(|kind| kind.name == "tool_code")
    }

    pub fn is_persistent_collective(&self) -> bool {
        self.traits.persistent && self.params.iter().all(|param| param.kind.rust != "Tag")
    }

    /// Whether code is generated for a backend that lacks it. A correction deals with the large counts
    /// that it is to `fill`.
    pub fn has_fallback(&self) -> bool {
        let is_corrected = self.traits.role == Role::Hub && self.small.is_some();
        match self.traits.fallback {
            Fallback::As(_) => false,
            Fallback::Fill if is_corrected => false,
            _ => self.traits.role != Role::Local,
        }
    }

    /// Whether a front can call the backend's function without the hub between them. What makes or takes an
    /// info object, a file, a text or a communicator costs the backend far more than the hub adds.
    pub fn is_direct(&self) -> bool {
        let is_plain = |param: &Param| match param.kind.class {
            Class::Hints | Class::Directives | Class::String | Class::Callback => false,
            _ if param.is("file") || param.is("session") => false,
            _ if param.is("comm") || param.is("win") => param.is_by_value(),
            _ => !(param.is_array() && param.kind.is_translated() && self.new_request().is_some()),
        };
        let is_translated = self.traits.role == Role::Translated || self.traits.direct;
        is_translated && !self.is_tool() && self.params.iter().all(is_plain)
    }

    /// Whether the hub's own calls can take the direct stub, which then has nothing to leave to a correction.
    pub fn is_direct_in_hub(&self) -> bool {
        let takes_keyval = self.params.iter().any(|it| it.is("keyval"));
        self.is_direct() && self.traits.role == Role::Translated && !takes_keyval
    }

    /// Whether the program must have ordered the call after an init, and so after the loading of the backend.
    pub fn follows_init(&self) -> bool {
        self.is_direct_in_hub()
            && self.returns_code()
            && self.params.iter().any(|it| it.kind.is_handle())
    }

    /// Whether a call can lead to an error that is returned: through a handler, a callback that sets one, or a file.
    pub fn lets_errors_return(&self) -> bool {
        let lets = |it: &Param| {
            it.kind.class == Class::Callback || it.is("errhandler") && it.is_by_value()
        };
        self.traits.file_errors || self.returns_code() && self.params.iter().any(lets)
    }

    pub fn gives_datatype(&self) -> bool {
        self.params.iter().any(|param| param.is("datatype") && param.direction == Direction::Out)
    }

    /// The request that the function creates.
    pub fn new_request(&self) -> Option<&Param> {
        self.params.iter().find(|param| param.is("request") && param.direction == Direction::Out)
    }

    /// The existing request or requests that the function works on.
    pub fn given_requests(&self) -> Option<&Param> {
        let is_given = |param: &&Param| param.is("request") && param.direction != Direction::Out;
        self.params.iter().find(is_given).filter(|_| self.traits.role != Role::Local)
    }

    /// The variant of the hub's `StatusOf` that says where its status comes from.
    pub fn status_source(&self) -> &'static str {
        let has = |kind| self.params.iter().any(|param| param.is(kind));
        match () {
            _ if has("request") => "Request",
            _ if has("file") => "Other",
            _ if has("buffer") => "Receive",
            _ if has("comm") => "Probe",
            _ => "Other",
        }
    }

    /// Whether a condition of another parameter looks at this one.
    pub fn depends_on(&self, param: &Param) -> bool {
        self.params.iter().any(|other| {
            matches!(&other.when, Some(Expression::Call(_, names)) if names.contains(&param.name))
        })
    }

    /// The parameter whose error handler takes the function's errors.
    pub fn error_object(&self) -> Option<&Param> {
        let given = |kind| {
            (self.params.iter()).find(|param| param.is(kind) && param.direction != Direction::Out)
        };
        ["comm", "win", "file", "session", "errhandler"].into_iter().find_map(given)
    }
}

impl Param {
    pub fn is(&self, kind: &str) -> bool {
        self.kind.name == kind
    }

    pub fn is_array(&self) -> bool {
        matches!(self.shape, Shape::Array(_))
    }

    pub fn length(&self) -> Option<&Expression> {
        match &self.shape {
            Shape::Array(length) => length.as_ref(),
            _ => None,
        }
    }

    /// Whether C passes the value itself, which may be an address.
    pub fn is_by_value(&self) -> bool {
        match self.kind.class {
            Class::Sentinel if self.kind.is_address() => true,
            _ => !self.kind.is_address() && !self.is_array() && self.direction == Direction::In,
        }
    }

    /// The C type, with an array as the pointer that it decays to.
    pub fn c_type(&self) -> String {
        let element = &self.kind.c;
        if self.kind.is_address() || self.is_array() {
            let qualifier = if self.direction == Direction::In { "const " } else { "" };
            format!("{qualifier}{element} *")
        } else if self.direction == Direction::In || element == "void *" {
            // The standard writes `void *` for `void **`.
            element.clone()
        } else if element.ends_with('*') {
            format!("{element}*")
        } else {
            format!("{element} *")
        }
    }
}
