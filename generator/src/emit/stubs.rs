//! The stubs that carry a call from an outer codec `O` to an inner codec `I`. One generic stub per
//! function serves every pair of ABIs; the hub's `marshal` module does the work for each kind.
//!
//! Where `I` is the backend reached directly from a front, all that is unusual goes through the hub instead,
//! before anything has been changed. Where its errors can only end the job, nothing looks at its result.

use super::rust::{self, ident};
use crate::Spec;
use crate::function::{Direction, Expression, Function, Param, Shape};
use crate::kind::{Class, Kind};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

const ARGUMENT_REGISTERS: usize = 6;

pub fn stubs(spec: &Spec) -> TokenStream {
    spec.functions.iter().map(stub).collect()
}

/// The statements of one stub, by where they stand.
struct Body<'a> {
    function: &'a Function,
    /// These may hand the call on, and so leave the parameters as they are.
    guards: TokenStream,
    prepare: TokenStream,
    finish: TokenStream,
    lengths: Lengths,
}

/// The lengths that have been worked out already.
#[derive(Default)]
pub struct Lengths(Vec<Expression>);

impl Lengths {
    pub fn once(
        &mut self,
        function: &Function,
        length: &Expression,
        attempt: impl Fn(TokenStream) -> TokenStream,
        steps: &mut TokenStream,
    ) -> Ident {
        let index = self.0.iter().position(|known| known == length).unwrap_or(self.0.len());
        let name = format_ident!("length{index}");
        if index == self.0.len() {
            let value = evaluate(function, length, attempt);
            self.0.push(length.clone());
            steps.extend(quote!(let #name = #value;));
        }
        name
    }
}

/// A length or a condition, from parameters in the outer codec. `attempt` wraps a step that can fail.
pub fn evaluate(
    function: &Function,
    expression: &Expression,
    attempt: impl Fn(TokenStream) -> TokenStream,
) -> TokenStream {
    match expression {
        Expression::Param(name) => {
            let name = ident(name);
            quote!(lengths::length(#name))
        }
        Expression::Call(callee, arguments) => {
            let arguments = arguments.iter().flat_map(|name| function.param(name)).map(canonical);
            let callee = ident(callee);
            attempt(quote!(lengths::#callee(#(#arguments),*)))
        }
    }
}

fn canonical(param: &Param) -> TokenStream {
    let name = ident(&param.name);
    if param.kind.is_translated() { quote!(#name.decode()) } else { quote!(#name) }
}

fn attempt(step: TokenStream) -> TokenStream {
    quote!(match #step {
        Ok(value) => value,
        Err(error) => return refuse::<O>(error, FUNCTION, object.bits()),
    })
}

fn in_codec(kind: &Kind, codec: &TokenStream) -> TokenStream {
    let canonical = rust::canonical(kind);
    match kind.class {
        Class::Status => quote!(StatusOn<#codec>),
        _ if kind.is_translated() => quote!(Encoded<#codec, #canonical>),
        _ => canonical,
    }
}

pub fn signature(function: &Function, codec: TokenStream) -> (Vec<TokenStream>, TokenStream) {
    let param = |param: &Param| rust::passed(param, in_codec(&param.kind, &codec));
    let returns = function.returns.as_ref().map_or(quote!(()), |kind| in_codec(kind, &codec));
    (function.params.iter().map(param).collect(), returns)
}

fn stub(function: &Function) -> TokenStream {
    let (name, slot) = (rust::snake(&function.name), rust::slot(&function.name));
    let names = rust::names(function);
    let (outer, outer_return) = signature(function, quote!(O));
    let (inner, inner_return) = signature(function, quote!(I));

    let mut body = Body {
        function,
        guards: quote!(),
        prepare: quote!(),
        finish: quote!(),
        lengths: Lengths::default(),
    };
    let arguments = Vec::from_iter(function.params.iter().map(|param| match param.kind.class {
        Class::Status => body.status(param),
        Class::String => body.string(param),
        _ if !param.kind.is_translated() => unchanged(param),
        _ if param.is_array() => body.array(param),
        _ if param.is_by_value() => body.input(param),
        _ => body.output(param),
    }));
    let object = match function.error_object().map(|param| (param, ident(&param.name))) {
        Some((param, name)) if param.is_by_value() => {
            quote!(let mut object = Object::new(); object.park::<I>(#name);)
        }
        Some((_, name)) => quote!(let mut object = Object::new(); object.park::<I>(peek(#name));),
        None => quote!(let object = NoObject;),
    };
    let Body { guards, prepare, finish, .. } = body;
    let conclusion = match &function.returns {
        // With the rest written twice, the result is tested only once.
        _ if function.returns_code() && function.is_direct() => quote! {
            if may_have_failed::<I>(code) {
                cold_path();
                let code = recovered::<I>(code);
                #finish
                return object.conclude::<O, I>(code, FUNCTION);
            }
            let (returned, code) = (Encoded::new(code.0), Encoded::<I, Code>::new(0));
            #finish
            returned
        },
        _ if function.returns_code() => quote! {
            let code = recovered::<I>(code);
            #finish
            object.conclude::<O, I>(code, FUNCTION)
        },
        Some(kind) if kind.is_translated() => quote!(#finish code.convert()),
        _ => quote!(#finish code),
    };
    let positions = (0..arguments.len()).map(proc_macro2::Literal::usize_unsuffixed);
    let mut call = quote! {
        #prepare
        assert_unlocked();
        let arguments: (#(#inner,)*) = (#(#arguments,)*);
        let callee: unsafe extern "C" fn(#(#inner),*) -> #inner_return = transmute(I::entry(FUNCTION));
        let code = callee(#(arguments.#positions),*);
        #conclusion
    };
    // A call that wants no status needs far less, so the two are written apart. In a function of its own it also
    // needs a smaller frame, but the jump to that is cheap only while all arguments are in registers.
    let is_status =
        |it: &&Param| it.is("status") && it.direction == Direction::Out && !it.is_array();
    let mut status =
        function.params.iter().find(is_status).filter(|_| function.is_direct()).map(unchanged);
    if let Some(status) = status.take_if(|_| names.len() > ARGUMENT_REGISTERS) {
        call = quote!(if I::IS_DIRECT && is_ignored::<O>(#status) { #call } else { #call });
    }
    let apart = rust::apart(function);
    let define = |name: &Ident, start: TokenStream| {
        quote! {
            #apart
            #[inline(never)]
            pub unsafe extern "C" fn #name<O: Codec, I: Codec>(#(#names: #outer),*) -> #outer_return {
                const FUNCTION: Function = #slot;
                #start
                #object
                #guards
                #call
            }
        }
    };
    let start = status.map(|status| {
        let other = ident("with_status");
        let with_status = define(&other, quote!(std::hint::assert_unchecked(!is_ignored::<O>(#status));));
        quote!(#with_status if I::IS_DIRECT && !is_ignored::<O>(#status) { return #other::<O, I>(#(#names),*); })
    });
    define(&name, start.unwrap_or_default())
}

fn unchanged(param: &Param) -> TokenStream {
    let name = ident(&param.name);
    quote!(#name)
}

fn own(param: &Param) -> Ident {
    format_ident!("inner_{}", param.name)
}

fn storage(param: &Param) -> Ident {
    format_ident!("{}_storage", param.name)
}

/// Whether it names one process, so that `MPI_PROC_NULL` is its only special value.
fn is_destination(function: &Function, param: &Param) -> bool {
    param.is("rank") && (param.name == "dest" || function.params.iter().any(|it| it.is("win")))
}

impl Body<'_> {
    /// Leaves the stub for a parameter that cannot cross: to the hub, to the code for emulated requests, or with an error.
    fn leave(&self, param: &Param, absent: TokenStream) -> TokenStream {
        let (name, names) = (rust::snake(&self.function.name), rust::names(self.function));
        let (types, returns) = signature(self.function, quote!(O));
        let through_hub = self.function.is_direct().then(|| quote!(if I::IS_DIRECT {
            let general: unsafe extern "C" fn(#(#types),*) -> #returns =
                transmute(if O::Abi::IS_STANDARD { HUB.entry(FUNCTION) } else { Entry(self::#name::<O, Canonical> as _) });
            return general(#(#names),*);
        }));
        let otherwise = match param.kind.name.as_str() {
            "request" => quote!(return self::#name::<O, Emulated>(#(#names),*)),
            "datatype" => quote!(return refuse::<O>(#absent, FUNCTION, object.bits())),
            _ => quote!(unreachable!("only a direct stub leaves for this")),
        };
        quote!({ cold_path(); #through_hub #otherwise })
    }

    fn may_leave(&self, param: &Param) -> bool {
        let function = self.function;
        match param.kind.name.as_str() {
            "request" => function.given_requests().is_some(),
            "datatype" => function.returns_code(),
            _ => {
                function.is_direct()
                    && (param.is("keyval") || param.kind.is_handle() && param.is_by_value())
            }
        }
    }

    fn significant(&self, param: &Param) -> TokenStream {
        param.when.as_ref().map_or(quote!(true), |it| evaluate(self.function, it, attempt))
    }

    fn input(&mut self, param: &Param) -> TokenStream {
        let (name, own, function) = (ident(&param.name), own(param), self.function);
        let significant = self.significant(param);
        if matches!(param.kind.class, Class::Hints | Class::Directives) {
            let strict = param.kind.class == Class::Directives;
            let lent = attempt(quote!(InfoCopy::new::<I>(#name.decode(), #significant, #strict)));
            self.prepare.extend(quote!(let #own = #lent;));
            return quote!(Encoded::encode(#own.handle()));
        }
        if self.may_leave(param) {
            let leave = self.leave(param, quote!(absence(#name.decode())));
            self.guards.extend(quote!(let Some(#own) = #name.cross::<I>() else #leave;));
            let is_its_count =
                |it: &&Param| it.of.as_ref() == Some(&param.name) && it.when.is_some();
            if let Some(significant) =
                function.params.iter().find(is_its_count).map(|it| self.significant(it))
            {
                let is_ignored = quote!(reads_ignored::<I>() && !#name.decode().is_predefined() && !#significant);
                self.prepare.extend(
                    quote!(let #own = if #is_ignored { Encoded::encode(MPI_BYTE) } else { #own };),
                );
            }
            return quote!(#own);
        }
        let crossed = match param.kind.name.as_str() {
            _ if is_destination(function, param) => quote!(destination::<O, I>(#name)),
            // It is wrong there, which the backend would only say to end the job.
            "collective_buffer"
                if param.direction != Direction::In && !function.depends_on(param) =>
            {
                quote!(if I::CAN_FAIL { #name.convert() } else { Encoded::new(#name.0) })
            }
            _ => quote!(#name.convert()),
        };
        if param.when.is_none() {
            return crossed;
        }
        self.prepare.extend(quote!(let #own = if #significant { #crossed } else { unread() };));
        quote!(#own)
    }

    fn output(&mut self, param: &Param) -> TokenStream {
        let (name, own, function) = (ident(&param.name), own(param), self.function);
        if !param.optional {
            let label = &param.name;
            let refusal = quote!(refuse_null::<O>(#label, FUNCTION, object.bits()));
            self.guards.extend(quote!(if I::CAN_FAIL && #name.is_null() { return #refusal; }));
        }
        if param.direction == Direction::InOut {
            let given = format_ident!("given_{name}");
            self.guards.extend(match self.may_leave(param) {
                true => {
                    let leave = self.leave(param, quote!(absence((*#name).decode())));
                    quote!(let Some(#given) = (*#name).cross::<I>() else #leave;)
                }
                false => quote!(let #given = (*#name).convert::<I>();),
            });
            self.prepare.extend(quote!(let mut #own = Updated::new::<O>(#given);));
            self.finish.extend(quote!(#own.finish::<O>(#name, #given);));
            return quote!(#own.inner::<O>(#name));
        }

        let lasting: Vec<_> = lasting_arrays(function).map(storage).collect();
        let adjust = if param.kind.class == Class::Hints {
            quote!(adopt_info::<O, I>)
        } else if param.is("comm") {
            let makers = ident(match (&param.of, function.new_request()) {
                (None, _) => "NewMembers",
                (_, None) => "Parent",
                _ => "ParentWithoutBlocking",
            });
            let origin = origin(function);
            quote!(|new| note_comm::<I>(new, #origin, Makers::#makers))
        } else if param.is("group") {
            let origin = origin(function);
            quote!(|new| note_group::<I>(new, || #origin))
        } else if param.is("request") && function.is_persistent_collective() {
            let is_operand = |it: &&Param| {
                it.is_by_value() && ["op", "datatype", "comm"].iter().any(|kind| it.is(kind))
            };
            let given = function.params.iter().filter(is_operand).map(canonical);
            quote!(|new| keep_operands::<I, _>(new, |held| { #(held.hold(#given);)* }, [#(#lasting.into_heap()),*]))
        } else if param.is("request") && !lasting.is_empty() {
            let persistent = function.traits.persistent;
            quote!(|new| keep_alive::<I>(new, #persistent, (#(#lasting.into_heap(),)*)))
        } else {
            quote!(identity)
        };
        let optional = param.optional;
        self.prepare.extend(quote!(let mut #own = Output::<I, _>::new();));
        self.finish.extend(quote!(#own.finish::<O>(#name, code.is_success(), #adjust);));
        quote!(#own.inner::<O>(#name, #optional))
    }

    fn array(&mut self, param: &Param) -> TokenStream {
        let (name, own, storage, function) =
            (ident(&param.name), own(param), storage(param), self.function);
        let (length, significant) =
            (param.length().expect("the spec was checked"), self.significant(param));
        let lasts = lasting_arrays(function).next().is_some();
        let scratch = if lasts { quote!(Scratch::lasting()) } else { quote!(Scratch::new()) };

        if param.direction != Direction::Out && (param.is("request") || param.is("datatype")) {
            let length = self.lengths.once(function, length, attempt, &mut self.guards);
            let leave = self.leave(param, quote!(absence_among::<O>(#name, #length)));
            let crossed = match param.is("request") {
                true => quote!(Requests::<O, I>::new(#name, #length, &mut #storage)),
                false => quote!(datatypes::<O, I>(#name, #length, #significant, &mut #storage)),
            };
            self.guards.extend(
                quote!(let mut #storage = #scratch; let Some(#own) = #crossed else #leave;),
            );
            if param.direction == Direction::InOut {
                // A call that gives one index has changed no other request.
                let index =
                    function.params.iter().find(|other| other.is("index") && !other.is_array());
                self.finish.extend(match index.map(|index| ident(&index.name)) {
                    Some(index) => quote!(#own.finish_one(code.is_success().then(|| *#index));),
                    None => quote!(#own.finish();),
                });
            }
            return if param.is("request") { quote!(#own.inner()) } else { quote!(#own) };
        }

        // An array that is ignored may have a length that is garbage.
        let length = evaluate(function, length, attempt);
        let length = quote!(if #significant { Some(#length) } else { None });
        if param.kind.class == Class::Directives {
            let lent = attempt(quote!(InfoCopies::<I>::new::<O>(#name, #length)));
            self.prepare.extend(quote!(let #own = #lent;));
            return quote!(#own.inner());
        }
        self.prepare.extend(quote!(let mut #storage = #scratch;));
        if param.direction == Direction::Out {
            self.prepare.extend(
                quote!(let #own = OutputArray::<O, I, _>::new(#name, #length, &mut #storage);),
            );
            self.finish.extend(quote!(#own.finish();));
            return quote!(#own.inner());
        }
        self.prepare
            .extend(quote!(let #own = input_array::<O, I, _>(#name, #length, &mut #storage);));
        quote!(#own)
    }

    fn status(&mut self, param: &Param) -> TokenStream {
        let (name, own, storage) = (ident(&param.name), own(param), storage(param));
        if param.direction != Direction::Out {
            self.prepare.extend(quote!(let mut #own = GivenStatus::<I>::new::<O>(#name);));
            if param.direction == Direction::InOut {
                self.finish.extend(quote!(#own.finish::<O>(#name);));
            }
            return quote!(#own.inner::<O>(#name));
        }

        let is_filled = match &param.when {
            Some(Expression::Param(flag)) => {
                let flag = ident(flag);
                quote!(*#flag != 0)
            }
            _ => quote!(true),
        };
        let Some(length) = param.length() else {
            self.prepare.extend(quote!(let mut #storage = MaybeUninit::uninit();));
            self.finish.extend(quote! {
                match code.is_success() {
                    true if #is_filled => take_status::<O, I>(&mut #storage, #name),
                    true => {}
                    false => salvage_status::<O, I>(&mut #storage, #name),
                }
            });
            let is_completion = self.function.is_completion();
            return quote!(new_status::<O, I>(&mut #storage, #name, #is_completion));
        };
        let length = evaluate(self.function, length, attempt);
        let filled = param
            .filled
            .as_deref()
            .map(ident)
            .map_or(length.clone(), |it| quote!(lengths::length(*#it)));
        self.prepare.extend(quote! {
            let mut #storage = Scratch::new();
            let #own = NewStatuses::<O, I>::new(#name, #length, &mut #storage);
        });
        self.finish.extend(quote!(#own.finish(code, || #is_filled, || #filled);));
        quote!(#own.inner())
    }

    fn string(&mut self, param: &Param) -> TokenStream {
        let Shape::Limited(limit) = &param.shape else { return unchanged(param) };
        let (name, own, limit) = (ident(&param.name), own(param), rust::snake(limit));
        let length =
            self.function.params.iter().find(|other| other.of.as_ref() == Some(&param.name));
        let length = length.map_or(quote!(null_mut()), unchanged);
        self.prepare.extend(quote! {
            let (room, needed) = (const { limits::<O>().#limit }, const { limits::<I>().#limit });
            let mut #own = LimitedText::new(#name, room, needed);
        });
        self.finish.extend(quote!(#own.finish(code.is_success(), #length);));
        quote!(#own.inner())
    }
}

fn origin(function: &Function) -> TokenStream {
    let first = |kind, null| {
        let given = function.params.iter().find(|it| it.is(kind) && it.is_by_value());
        given.map_or_else(|| quote::ToTokens::into_token_stream(ident(null)), canonical)
    };
    let (comm, group) = (first("comm", "MPI_COMM_NULL"), first("group", "MPI_GROUP_NULL"));
    quote!(Origin { comm: #comm, group: #group })
}

/// The converted arrays that the backend may read for as long as the new request lives.
fn lasting_arrays(function: &Function) -> impl Iterator<Item = &Param> {
    let lasts = function.new_request().is_some();
    let is_converted = |param: &Param| param.is_array() && param.kind.is_translated();
    function.params.iter().filter(move |param| lasts && is_converted(param))
}
