//! What a stub does for each kind of parameter.

use super::terms::{Lengths, canonical, evaluate, signature};
use crate::emit::rust::{self, ident};
use crate::function::{Direction, Expression, Function, Param, Shape};
use crate::kind::Class;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub const ARGUMENT_REGISTERS: usize = 6;

/// The statements of one stub, by where they stand.
pub struct Body<'a> {
    pub function: &'a Function,
    /// These may hand the call on, and so leave the parameters as they are.
    pub guards: TokenStream,
    pub prepare: TokenStream,
    pub finish: TokenStream,
    pub lengths: Lengths,
}

fn attempt(step: TokenStream) -> TokenStream {
    quote!(match #step {
        Ok(value) => value,
        Err(error) => return refuse::<O>(error, FUNCTION, object.get()),
    })
}

pub fn unchanged(param: &Param) -> TokenStream {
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

/// Whether the stub can end in a jump although its last argument, a new request, is on the stack.
pub fn is_only_a_jump(function: &Function) -> bool {
    let is_on_stack = function.params.len() == ARGUMENT_REGISTERS + 1;
    function.new_request().is_some() && is_on_stack && function.is_direct_in_hub()
}

impl Body<'_> {
    /// Leaves the stub for a parameter that cannot cross: to the hub, to the code for emulated requests, or with an error.
    fn leave(&self, param: &Param, absent: TokenStream) -> TokenStream {
        let function = self.function;
        let (name, names) = (rust::snake(&function.name), rust::names(function));
        let (types, returns) = signature(function, quote!(O));
        let hand_to = |codec: TokenStream| quote!(return self::#name::<O, #codec>(#(#names),*));
        let (to_hub, to_emulated) = (hand_to(quote!(Canonical)), hand_to(quote!(Emulated)));
        let to_correction = (function.is_direct() && !function.is_direct_in_hub()).then(|| quote!(if I::IS_DIRECT {
            let correction: unsafe extern "C" fn(#(#types),*) -> #returns = transmute(HUB.entry(FUNCTION));
            return correction(#(#names),*);
        }));
        let through_hub = quote!(if !O::Abi::IS_STANDARD { #to_hub } #to_correction);
        let given = ident(&param.name);
        let steps = match param.kind.name.as_str() {
            "request" if param.is_array() => to_emulated,
            "request" => {
                let given = if param.is_by_value() { quote!(#given) } else { quote!((*#given)) };
                // On a vendor's front, a decoding here would cost the usual way an instruction. So the stub for emulated
                // requests does that, and hands the others on.
                let may_be_ours = quote!(!O::Abi::IS_STANDARD || #given.decode().is_emulated());
                let to_backend = hand_to(quote!(Backend<I::Abi>));
                quote!(if I::IS_BACKEND && (#may_be_ours) { #to_emulated } #through_hub #to_backend)
            }
            "datatype" => {
                quote!(#through_hub return refuse_absent::<O>(#absent, FUNCTION, object.get()))
            }
            _ => quote!(#through_hub unreachable!("the standard ABI's handles always cross")),
        };
        quote!({ cold_path(); #steps })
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

    pub fn input(&mut self, param: &Param) -> TokenStream {
        let (name, own, function) = (ident(&param.name), own(param), self.function);
        let significant = self.significant(param);
        if matches!(param.kind.class, Class::Hints | Class::Directives) {
            let strict = param.kind.class == Class::Directives;
            let lent = attempt(quote!(InfoCopy::new::<I>(#name.decode(), #significant, #strict)));
            self.prepare.extend(quote!(let #own = #lent;));
            return quote!(Encoded::encode(#own.handle()));
        }
        if self.may_leave(param) {
            let leave = self.leave(param, quote!(#name));
            let refused = (param.is("datatype") && is_only_a_jump(function)).then(|| {
                quote! {
                    None if only_jumps::<O, I>() => {
                        jump = refusal(#name.decode(), FUNCTION);
                        Encoded::UNWRITTEN
                    }
                }
            });
            self.guards.extend(quote!(let #own = match #name.cross::<I>() { Some(it) => it, #refused None => #leave };));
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

    pub fn output(&mut self, param: &Param) -> TokenStream {
        let (name, own, function) = (ident(&param.name), own(param), self.function);
        let (label, optional) = (&param.name, param.optional);
        let refusal = quote!(refuse_null::<O>(#label, FUNCTION, object.get()));
        let check = quote!(if I::CAN_FAIL && !#optional && #name.is_null() { return #refusal; });
        // Before all else, this leaves one more register for the rest.
        let high_half = (param.is("request") && param.direction == Direction::Out)
            .then(|| quote!(set_high_half::<O, I>(#name);));
        let rest = &self.guards;
        self.guards = if high_half.is_some() {
            quote!(#check #high_half #rest)
        } else {
            quote!(#rest #check)
        };
        if param.direction == Direction::InOut {
            let given = format_ident!("given_{name}");
            self.guards.extend(match self.may_leave(param) {
                true => {
                    let leave = self.leave(param, quote!(*#name));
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
        self.prepare.extend(quote!(let mut #own = Output::<I, _>::new();));
        self.finish.extend(quote!(#own.finish::<O>(#name, code.is_success(), #adjust);));
        quote!(#own.inner::<O>(#name, #optional))
    }

    pub fn array(&mut self, param: &Param) -> TokenStream {
        let (name, own, storage, function) =
            (ident(&param.name), own(param), storage(param), self.function);
        let (length, significant) =
            (param.length().expect("the spec was checked"), self.significant(param));
        let lasts = lasting_arrays(function).next().is_some();
        let scratch = if lasts { quote!(Scratch::lasting()) } else { quote!(Scratch::new()) };

        if param.direction != Direction::Out && (param.is("request") || param.is("datatype")) {
            let length = self.lengths.once(function, length, attempt, &mut self.guards);
            let leave = self.leave(param, quote!(absent_among::<O>(#name, #length)));
            let crossed = match param.is("request") {
                true => quote!(Requests::<O, I>::new(#name, #length, &mut #storage)),
                false => quote!(datatypes::<O, I>(#name, #length, #significant, &mut #storage)),
            };
            self.guards.extend(
                quote!(let mut #storage = #scratch; let Some(#own) = #crossed else #leave;),
            );
            if param.direction == Direction::InOut {
                self.finish.extend(match changed_requests(function) {
                    Some((is_known, indices, count)) => quote! {
                        if code.is_success() && #is_known { #own.finish_listed(#indices, #count) } else { #own.finish() }
                    },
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

    pub fn status(&mut self, param: &Param) -> TokenStream {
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
            let source = ident(self.function.status_source());
            self.prepare.extend(quote!(let mut #storage = MaybeUninit::uninit();));
            self.finish.extend(quote! {
                match code.is_success() {
                    true if #is_filled => take_status::<O, I>(&mut #storage, #name, StatusOf::#source),
                    true => {}
                    false => salvage_status::<O, I>(&mut #storage, #name),
                }
            });
            return quote!(new_status::<O, I>(&mut #storage, #name, StatusOf::#source));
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

    pub fn string(&mut self, param: &Param) -> TokenStream {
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

/// Whether a call says which of its requests it has changed, their indices, and how many those are.
fn changed_requests(function: &Function) -> Option<(TokenStream, TokenStream, TokenStream)> {
    let named = |kind| function.params.iter().find(|it| it.is(kind));
    let filled = named("status").and_then(|it| it.filled.as_deref()).map(ident);
    match named("index").map(unchanged) {
        Some(indices) => Some((
            quote!(true),
            indices,
            filled.map_or(quote!(1), |it| quote!(lengths::length(*#it))),
        )),
        None => named("logical")
            .map(unchanged)
            .map(|flag| (quote!(*#flag == 0), quote!(null()), quote!(0))),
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
