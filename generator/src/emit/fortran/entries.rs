//! The functions that Fortran calls, for any binding `B`. Each takes its arguments by reference, and calls
//! a C function of the front. The crate's modules do the work for each kind.

use super::rules::{bound, has_ierror, is_choice, is_omitted, is_text, params};
use crate::Spec;
use crate::emit::rust::{self, ident};
use crate::function::{Direction, Expression, Function, Param};
use crate::kind::Class;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub fn entries(spec: &Spec) -> TokenStream {
    bound(spec).map(|function| entry(spec, function)).collect()
}

pub fn entry_name(function: &Function) -> Ident {
    rust::snake(&function.name)
}

/// The length of a string, which follows all other arguments.
fn text_length(param: &Param) -> Ident {
    format_ident!("{}_length", param.name)
}

/// The entry's own parameters, and its result with the arrow.
pub fn declared(function: &Function) -> (Vec<Ident>, TokenStream) {
    let given = params(function).map(|param| ident(&param.name));
    let ierror = has_ierror(function).then(|| ident("ierror"));
    let lengths = params(function).filter(|param| is_text(param)).map(text_length);
    let result = function.returns.iter().filter(|_| !function.returns_code()).map(rust::canonical);
    (given.chain(ierror).chain(lengths).collect(), quote!(#(-> #result)*))
}

struct Steps<'a> {
    function: &'a Function,
    /// Whether a number that C cannot hold is one that the program may mean.
    has_large_form: bool,
    prepare: TokenStream,
    finish: TokenStream,
}

fn entry(spec: &Spec, function: &Function) -> TokenStream {
    let (name, (names, returns)) = (entry_name(function), declared(function));
    let has_large_form = spec.function(&format!("{}_c", function.name)).is_some();
    let mut steps = Steps { function, has_large_form, prepare: quote!(), finish: quote!() };
    let arguments = Vec::from_iter(function.params.iter().map(|param| steps.argument(param)));
    let (Steps { prepare, finish, .. }, types) = (steps, arguments.iter().map(|_| quote!(_)));
    let in_c = if function.returns_code() { quote!(-> c_int) } else { returns.clone() };
    let result = match function.returns_code() {
        true => has_ierror(function).then(|| quote!(set_ierror::<B>(ierror, code);)),
        false => Some(quote!(code)),
    };
    // This comes before any call that could go wrong for want of the sentinels.
    let start = function.param("argc").map(|_| quote!(sentinels::refresh::<B>();));
    quote! {
        #[inline(always)]
        pub unsafe fn #name<B: Binding>(callee: unsafe extern "C" fn(), #(#names: Address),*) #returns {
            #start
            #prepare
            let callee: unsafe extern "C" fn(#(#types),*) #in_c = transmute(callee);
            let code = callee(#(#arguments),*);
            #finish
            #result
        }
    }
}

impl Steps<'_> {
    /// Makes an object that stands between Fortran's argument and C's.
    fn through(
        &mut self,
        param: &Param,
        made: TokenStream,
        finish: Option<TokenStream>,
    ) -> TokenStream {
        let own = format_ident!("own_{}", param.name);
        self.prepare.extend(quote!(let mut #own = #made;));
        self.finish.extend(finish.map(|arguments| quote!(#own.finish(#arguments);)));
        quote!(#own.inner())
    }

    /// The type that converts the parameter's values, unless they are the same in every binding.
    fn conversion(&self, param: &Param) -> Option<TokenStream> {
        let name = match param.kind.name.as_str() {
            _ if param.kind.is_handle() => &param.kind.rust,
            "aint" if self.function.traits.narrow => "NarrowAddress",
            "status" | "callers_status" => "Status",
            "logical" => "Logical",
            "index" => "Index",
            "keyval" => "Keyval",
            "int" if self.has_large_form => "Exact",
            "ranges" => "Integer",
            _ if param.kind.c == "int" || param.is("fint") => "Integer",
            _ => return None,
        };
        let name = ident(name);
        Some(quote!(kinds::#name))
    }

    fn argument(&mut self, param: &Param) -> TokenStream {
        let (name, function) = (ident(&param.name), self.function);
        let (is_input, narrow) = (param.direction == Direction::In, function.traits.narrow);
        let callbacks = || function.params.iter().filter(|it| it.kind.class == Class::Callback);
        match param.kind.name.as_str() {
            _ if is_omitted(function, param) => quote!(0usize),
            _ if is_text(param) => self.text(param),
            _ if param.kind.class == Class::Callback => {
                let adapter = rust::snake(&param.kind.name);
                let position = callbacks().position(|it| it.name == param.name);
                let position =
                    position.filter(|_| function.param("extra_state").is_some()).into_iter();
                quote!(callbacks::#adapter::<B>(#name #(, #position)*))
            }
            // Where a call may receive in place, its count depends on that. The vendors' bindings look
            // for it nowhere else.
            "collective_buffer" if is_input || function.depends_on(param) => {
                quote!(sentinels::collective_buffer::<B>(#name))
            }
            "attached_buffer" => quote!(sentinels::attached_buffer::<B>(#name)),
            _ if is_choice(param) => quote!(sentinels::buffer::<B>(#name)),
            "detached_buffer" => {
                self.through(param, quote!(sentinels::Detached::<B>::new()), Some(quote!(#name)))
            }
            "pointer" if param.name == "extra_state" => {
                let procedures = callbacks().map(|other| ident(&other.name));
                match function.new_request() {
                    Some(_) => quote!(callbacks::context_of_request([#(#procedures),*], #name)),
                    None => quote!(callbacks::context::<B>(&[#(#procedures),*], #name, #narrow)),
                }
            }
            "pointer" => quote!(#name),
            "op" if is_input && function.param("datatype").is_some() => {
                quote!(wide_integers::operation::<B>(#name, datatype))
            }
            "attribute" if is_input => quote!(attributes::given::<B>(#name, #narrow)),
            "attribute" => {
                let keyval = ident(&function.params[1].name);
                self.through(
                    param,
                    quote!(attributes::Wanted::<B>::new()),
                    Some(quote!(#name, #keyval, #narrow)),
                )
            }
            _ => self.value(param),
        }
    }

    fn value(&mut self, param: &Param) -> TokenStream {
        let name = ident(&param.name);
        let Some(kind) = self.conversion(param) else {
            let c_type = rust::canonical(&param.kind);
            return if param.is_by_value() {
                quote!(*#name.cast::<#c_type>())
            } else {
                quote!(#name)
            };
        };
        let finish = (param.direction != Direction::In).then(|| quote!());
        let is_output = param.direction == Direction::Out;
        let sentinel = match param.kind.name.as_str() {
            "status" if is_output => Some(if param.is_array() { "statuses" } else { "status" }),
            "error_code" if param.is_array() => Some("error_codes"),
            "weights" => Some("weights"),
            _ => None,
        };
        if !param.is_array()
            && param.kind.c != "MPI_Status"
            && !param.is("weights")
            && !param.is("ranges")
        {
            return match finish {
                None => quote!(given::<B, #kind>(#name)),
                _ => {
                    let own = format_ident!("own_{}", param.name);
                    self.through(
                        param,
                        quote!(Scalar::<B, #kind>::new(#name, #is_output)),
                        Some(quote!(#name, #is_output)),
                    );
                    quote!(#own.inner(#name))
                }
            };
        }
        let (room, length) = (format_ident!("{name}_room"), self.length(param));
        let sentinel =
            sentinel.map(ident).map_or(quote!(None), |it| quote!(sentinels::#it::<B>(#name)));
        self.prepare.extend(quote!(let mut #room = Room::new();));
        let made =
            quote!(Array::<B, #kind>::new(#name, #sentinel, || #length, #is_output, &mut #room));
        self.through(param, made, finish)
    }

    /// An `Option<usize>`, with `None` for an array that is ignored.
    fn length(&self, param: &Param) -> TokenStream {
        let before = self.function.params.iter().take_while(|it| it.name != param.name).last();
        let length = match (param.length(), before) {
            (Some(length), _) => self.evaluate(length),
            (_, Some(before)) if param.is("weights") => return self.length(before),
            (_, Some(before)) if param.is("ranges") => {
                let count = self.evaluate(&Expression::Param(before.name.clone()));
                quote!(3 * #count)
            }
            _ if param.is("fint") => quote!(size_of::<B::Status>() / size_of::<B::Int>()),
            _ if param.is_array() => {
                panic!("{} needs the length of {}", self.function.name, param.name)
            }
            _ => quote!(1),
        };
        // Counts are converted only for wide integers, which call the large form and so leave them as they are.
        let when = param.when.as_ref().filter(|_| !param.is("status") && param.of.is_none());
        match when.map(|condition| self.evaluate(condition)) {
            Some(significant) => quote!(#significant.then(|| #length)),
            None => quote!(Some(#length)),
        }
    }

    fn evaluate(&self, expression: &Expression) -> TokenStream {
        match expression {
            Expression::Param(name) => {
                let is_large = self.function.param(name).is_some_and(|it| it.kind.c != "int");
                let (name, number) =
                    (ident(name), if is_large { quote!(i64) } else { quote!(B::Int) });
                quote!(lengths::of::<#number>(#name))
            }
            Expression::Call(function, arguments) => {
                let (function, arguments) = (ident(function), arguments.iter().map(|it| ident(it)));
                quote!(lengths::#function::<B>(#(#arguments),*))
            }
        }
    }

    fn text(&mut self, param: &Param) -> TokenStream {
        let (name, length, function) = (ident(&param.name), text_length(param), self.function);
        // Leading blanks count only in the names of objects and in error strings, which come without info.
        let strips = function.params.iter().any(|other| other.kind.rust == "Info");
        let at_root = match function.param("root") {
            Some(_) => quote!(lengths::is_rank::<B>(root, comm)),
            None => quote!(true),
        };
        let count = function.param("count").map(|_| quote!(lengths::of::<B::Int>(count)));
        let made = match (param.kind.name.as_str(), count) {
            ("argument_lists", count) => {
                quote!(texts::Lists::of_arguments::<B>(#name, #length, #count, #at_root))
            }
            ("arguments", Some(count)) => {
                quote!(texts::List::of_commands(#name, #length, #count, #at_root))
            }
            ("arguments", None) => quote!(texts::List::of_arguments::<B>(#name, #length, #at_root)),
            _ if param.direction == Direction::In => {
                quote!(texts::Given::new(#name, #length, #strips))
            }
            _ => quote!(texts::Written::new()),
        };
        if param.direction != Direction::Out {
            return self.through(param, made, None);
        }
        // In C, a length that goes in and out counts the terminator.
        let is_length = |other: &&Param| other.is("int") && other.direction == Direction::InOut;
        if let Some(size) = function.params.iter().find(is_length).map(|size| ident(&size.name)) {
            let before = quote!(texts::count_terminator::<B>(#size, 1););
            self.prepare = [before, std::mem::take(&mut self.prepare)].into_iter().collect();
            self.finish.extend(quote!(texts::count_terminator::<B>(#size, -1);));
        }
        self.through(param, made, Some(quote!(#name, #length)))
    }
}
